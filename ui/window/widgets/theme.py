"""The colours, style sheet and icons of the whole application."""

from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template

from PyQt6.QtCore import QRect, QSize
from PyQt6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPalette, QPixmap, QPixmapCache
from PyQt6.QtWidgets import QAbstractButton, QApplication


@dataclass(frozen=True)
class Colors:
    panel: str
    field: str
    raised: str
    hover: str
    selection: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    error: str
    curves: tuple[str, ...]


THEMES = {
    "dark": Colors(
        panel="#14171f",
        field="#0c0e14",
        raised="#1d212c",
        hover="#272c3a",
        selection="#25395f",
        border="#272c39",
        text="#dfe3ec",
        muted="#929bb0",
        faint="#4d566b",
        accent="#4285f4",
        error="#ff7a7a",
        curves=("#ffb454", "#5eb1ff", "#7ee0a8", "#f78fc0", "#b9a0ff", "#f0e17a", "#6fe0e0"),
    ),
    "light": Colors(
        panel="#f2f4f8",
        field="#ffffff",
        raised="#fbfcfe",
        hover="#e3e7ef",
        selection="#d3e2fc",
        border="#d3d8e2",
        text="#1b2130",
        muted="#566076",
        faint="#a3abbc",
        accent="#2568d8",
        error="#c42b2b",
        curves=("#c96a00", "#1766c9", "#12854a", "#c22a78", "#6b45d1", "#857200", "#00808a"),
    ),
}
_PROPERTY = "gravity3d-theme"


def colors() -> Colors:
    """The colours of the theme in use."""
    app = QApplication.instance()
    return THEMES[(app and app.property(_PROPERTY)) or "dark"]


def apply(name: str) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if app.property(_PROPERTY) == name:
        return
    if app.property(_PROPERTY) is None:
        app.setStyle("Fusion")
        font = app.font()
        font.setPixelSize(12)
        app.setFont(font)
    app.setProperty(_PROPERTY, name)
    app.setPalette(_palette(THEMES[name]))
    folder = Path(__file__).parent
    sheet = Template((folder / "style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet("")  # Qt takes four times as long to put one sheet in place of another
    app.setStyleSheet(sheet.substitute(asdict(THEMES[name]), folder=folder.as_posix()))


def _palette(theme: Colors) -> QPalette:
    palette, role = QPalette(QColor(theme.raised), QColor(theme.panel)), QPalette.ColorRole
    texts = role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText
    for part, color in {
        **dict.fromkeys(texts, theme.text),
        role.Base: theme.field,
        role.AlternateBase: theme.panel,
        role.ToolTipBase: theme.raised,
        role.Highlight: theme.selection,
        role.PlaceholderText: theme.muted,
        role.Link: theme.accent,
    }.items():
        palette.setColor(part, QColor(color))
    for part in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(theme.faint))
    return palette


class _Glyph(QIconEngine):
    """Draws a QtAwesome icon in the colour of whichever theme is in use."""

    #: QtAwesome takes a tenth of a second to load, so icons stay blank until `reveal_icons`.
    revealed = False

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name

    def clone(self) -> QIconEngine:
        return _Glyph(self._name)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        if not self.revealed:
            return QPixmap()
        color = colors().faint if mode == QIcon.Mode.Disabled else colors().text
        key = f"{self._name} {color} {size.width()} {size.height()}"
        if (pixmap := QPixmapCache.find(key)) is None:
            import qtawesome

            pixmap = qtawesome.icon(self._name, color=color).pixmap(size, 1.0)
            QPixmapCache.insert(key, pixmap)
        return pixmap

    def paint(
        self, painter: QPainter | None, rect: QRect, mode: QIcon.Mode, state: QIcon.State
    ) -> None:
        if painter is not None and (device := painter.device()) is not None:
            size = rect.size() * device.devicePixelRatioF()
            painter.drawPixmap(rect, self.pixmap(size, mode, state))


def icon(name: str) -> QIcon:
    """An icon by its QtAwesome name, such as "mdi6.play"."""
    return QIcon(_Glyph(name))


def reveal_icons() -> None:
    if not _Glyph.revealed:
        _Glyph.revealed = True
        for button in QApplication.allWidgets():
            if isinstance(button, QAbstractButton):
                button.update()
