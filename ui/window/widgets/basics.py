"""Small pieces that many parts of the window are made of."""

from collections.abc import Callable
from time import monotonic

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QAction, QShowEvent
from PyQt6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ..session.controller import Session
from ..timers import timer
from . import theme
from .dialogs import plain


def label(
    text: str = "", role: str = "", wrap: bool = False, copyable: bool = False, tip: str = ""
) -> QLabel:
    """A label that never reads its text as HTML. The roles are in style.qss."""
    made = QLabel(text.upper() if role == "heading" else text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    made.setToolTip(plain(tip))
    if copyable:
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


class ErrorLine(QLabel):
    """Says what is wrong, and takes no room while nothing is."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", "error")
        self.setWordWrap(True)
        self.hide()

    def say(self, fault: object = "") -> None:
        self.setText(str(fault))
        self.setVisible(bool(self.text()))


def button(text: str, slot: Callable[[], object], tip: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(plain(tip))
    made.setAutoDefault(False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that Space still pauses after a click
    made.clicked.connect(lambda: slot())
    return made


def icon_button(icon: str, tip: str, slot: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    made.setIcon(theme.icon(icon))
    made.setIconSize(QSize(16, 16))
    made.setToolTip(plain(tip))
    made.setAccessibleName(tip)
    made.clicked.connect(lambda: slot())
    return made


def menu_button(menu: QMenu, name: str, tip: str, icon: str | None = None) -> QToolButton:
    made = QToolButton()
    made.setMenu(menu)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setAccessibleName(name)
    made.setToolTip(plain(tip))
    if icon:
        made.setIcon(theme.icon(icon))
    return made


def action_button(action: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setIconSize(QSize(16, 16))
    return made


#: A widget or a layout, alone or with its share of the spare room. None is an empty stretch.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
#: The same on every side, or left, top, right and bottom.
Margin = int | tuple[int, int, int, int]


def _fill(box: QBoxLayout, parts: tuple[Part, ...], margin: Margin, spacing: int) -> QBoxLayout:
    box.setContentsMargins(*(margin if isinstance(margin, tuple) else (margin,) * 4))
    box.setSpacing(spacing)
    for given in parts:
        part, stretch = given if isinstance(given, tuple) else (given, 0)
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, stretch)
        else:
            box.addWidget(part, stretch)
    return box


def row(*parts: Part, margin: Margin = 0, spacing: int = 4) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: Margin = 0, spacing: int = 5) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, margin, spacing)


def holder(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


class Card(QFrame):
    """A panel that lies over the scene, and keeps the mouse from it."""

    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self.setObjectName("notice")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)


class Fold(QWidget):
    """A heading that shows and hides what is under it. It starts closed."""

    def __init__(self, title: str, content: QLayout) -> None:
        super().__init__()
        self._content, self.toggle = holder(content), QToolButton()
        self.toggle.setText(title)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.setAutoRaise(True)
        self.toggle.clicked.connect(self._switch)
        self.setLayout(column(row(self.toggle, None), self._content, spacing=3))
        self._laid_out = timer(self, self._scroll_into_view)
        self.set_open(False)

    def _switch(self) -> None:
        self.set_open(self._content.isHidden())
        self._laid_out.start(50)

    def _scroll_into_view(self) -> None:
        area = self.parentWidget()
        while area is not None and not isinstance(area, QScrollArea):
            area = area.parentWidget()
        if area is not None:
            area.ensureWidgetVisible(self, 0, 0)

    def set_open(self, shown: bool) -> None:
        self._content.setVisible(shown)
        self.toggle.setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


class Page(QWidget):
    """A panel that follows the session while it can be seen: a few times a second in playback."""

    #: Pages keep a common beat and refresh along with the scene, since the whole window is
    #: composed anew for each repaint. So choose a multiple of 100.
    INTERVAL_MS = 200

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._beat = 0
        self._timer = timer(self, self.refresh_now)  # for when no later snapshot comes
        session.changed.connect(self.refresh_soon)
        session.viewing.display_changed.connect(self.refresh_now)
        session.edited.connect(self._skip_the_wait)

    def refresh(self) -> None:
        """Show the session's present state."""
        raise NotImplementedError

    def refresh_now(self) -> None:
        self._timer.stop()
        if self.session.ready and self.isVisible():
            self.refresh()

    def refresh_soon(self) -> None:
        last, self._beat = self._beat, int(1000 * monotonic()) // self.INTERVAL_MS
        if self._beat != last or not self.session.playback.playing:
            self.refresh_now()
        elif not self._timer.isActive():
            self._timer.start(self.INTERVAL_MS + 200)

    def _skip_the_wait(self) -> None:
        """An edit or an undo shows at once, or the next one would start from stale fields."""
        self._beat = 0

    def showEvent(self, event: QShowEvent | None) -> None:
        self.refresh_now()
