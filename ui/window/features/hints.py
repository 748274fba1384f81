"""The Help menu, and the hints of a first start."""

from functools import partial
from importlib.metadata import version

from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QDialog, QLayout, QMenu, QMessageBox

from ..shell.context import AppContext
from ..shell.notices import MARGIN
from ..widgets.basics import Card, button, column, holder, label, row, scrolling
from ..widgets.dialogs import open_dialog
from ..widgets.forms.form import form_layout

HINTS = {
    "Drag the sky": "look around",
    "Wheel": "zoom; F shows everything",
    "Click a body": "change it, or drag it",
    "Right-click it": "fly there, stand on it, and more",
    "Space": "pause; Ctrl+Z undoes",
}
IN_THE_SCENE = {
    "Drag the sky, or arrow keys": "Orbit",
    "Right, middle or Shift drag": "Pan",
    "Wheel, pinch, or + and -": "Zoom; faster with Ctrl",
    "Click": "Select a body",
    "Double click": "Follow a body; again, fly to it",
    "Right click": "All that a body can do",
    "Drag a body or its arrow": "Move it; Shift keeps to an axis",
    "Up, Down in a number": "Nudge it",
}


def _two_columns(lines: dict[str, str]) -> QLayout:
    layout = form_layout()
    layout.setHorizontalSpacing(14)
    for keys, meaning in lines.items():
        layout.addRow(label(keys), label(meaning, "muted"))
    return layout


class Hints(Card):
    """A card in the corner of the scene, until it is dismissed."""

    def __init__(self, app: AppContext) -> None:
        super().__init__(app.viewport)
        self._app = app
        last = row(label("F1 lists all keys", "muted"), None, button("Got it", self._dismiss))
        self.setLayout(column(_two_columns(HINTS), last, margin=10, spacing=6))
        app.viewport.resized.connect(self._place)
        app.session.viewing.view_changed.connect(self._place)
        app.viewport.cards_moved.connect(self._make_way)
        app.panels.presenting_changed.connect(self.hide)
        self.hide()

    def appear(self) -> None:
        self.show()
        self._place()

    def _place(self) -> None:
        self.adjustSize()
        # On the right, clear of the legends, and above the buttons of a stand.
        lift = 44 * (self._app.session.viewing.view.stand is not None)
        room = self._app.viewport.size() - self.size()
        self.move(room.width() - MARGIN, room.height() - MARGIN - lift)

    def _make_way(self) -> None:
        viewport, middle = self._app.viewport, self.geometry().center()
        if viewport.covered or any(card.contains(middle) for card in viewport.cards()):
            self.hide()

    def _dismiss(self) -> None:
        self._app.settings.setValue("hints_dismissed", True)
        self.hide()


def _shortcuts(menu: QMenu) -> dict[str, str]:
    found: dict[str, str] = {}
    for action in menu.actions():
        if (submenu := action.menu()) is not None:
            found |= _shortcuts(submenu)
        elif keys := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
            found[keys] = action.iconText()
    return found


def _show_keys(app: AppContext) -> None:
    menus = {name: _shortcuts(menu) for name, menu in app.menus.menus.items()}
    groups = [(name, lines) for name, lines in {"Scene": IN_THE_SCENE, **menus}.items() if lines]
    sides, heights = [column() for _ in range(3)], [0, 0, 0]
    for name, lines in sorted(groups, key=lambda group: (group[0] != "Scene", -len(group[1]))):
        shortest = heights.index(min(heights))
        heights[shortest] += len(lines) + 1
        sides[shortest].addWidget(label(name, "heading"))
        sides[shortest].addLayout(_two_columns(lines))
    for side in sides:
        side.addStretch()
    dialog = QDialog(app.window)
    dialog.setWindowTitle("Mouse and keys")
    content = scrolling(holder(row(*sides, spacing=30)))
    dialog.setLayout(column(content, row(None, button("Close", dialog.accept)), margin=14))
    dialog.resize(1040, 560)
    open_dialog(dialog)


ABOUT = """A gravity lab. Free software under the GPL 3.0.

Maps: NASA Earth Observatory (Earth); NASA GSFC and NOAA NGDC (city lights); NASA's Scientific \
Visualization Studio (the Moon); NASA/USGS (Mercury, Mars); NASA/JPL/USGS (Io, Europa); \
NASA/JPL/Space Science Institute (Jupiter, and with LPI Enceladus); NASA/JHUAPL/SwRI (Pluto). \
Other worlds and all clouds are painted.

Sky: the Bright Star Catalogue (Hoffleit and Warren); constellations after Olaf Frohn; the Milky \
Way by ESA/Gaia/DPAC, with thanks to A. Moitinho, under CC BY-SA 3.0 IGO.

Orbits, poles and figures: NASA/JPL, and zonal harmonics as collected by Principia.

Licence notices are installed beside the data, with a file CREDITS.txt."""


def _show_about(app: AppContext) -> None:
    text = f"gravity3d {version('gravity3d')}\n\n{ABOUT}"
    open_dialog(QMessageBox(QMessageBox.Icon.NoIcon, "About gravity3d", text, parent=app.window))


def install(app: AppContext) -> None:
    hints = Hints(app)
    app.menus.add("Help", "Mouse and &keys", partial(_show_keys, app), "F1")
    app.menus.add("Help", "Show the &hints", hints.appear)
    app.menus.add("Help", "&About gravity3d", partial(_show_about, app))
    if not app.settings.value("hints_dismissed", False, type=bool) and not app.viewport.covered:
        hints.appear()
