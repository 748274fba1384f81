"""The strip of tools beside the scene, and their entries in the Tools menu."""

from functools import partial
from typing import TYPE_CHECKING

from PyQt6.QtCore import QEvent, QObject, QSize, Qt
from PyQt6.QtGui import QAction, QColor, QMouseEvent
from PyQt6.QtWidgets import QFrame, QMenu, QSizePolicy, QSlider, QToolButton

from gravity3d.model.columns.looks import Kind
from gravity3d.model.dates import J2000

from ...shell.context import AppContext
from ...shell.menus import add_entry, dress
from ...shell.notices import MARGIN
from ...viewport.widget import Pointer
from ...widgets import theme
from ...widgets.basics import Card, column, holder, label, menu_button, row
from ...widgets.dialogs import plain
from ...widgets.forms.choices import swatch
from .aiming import TITLES
from .drag import Constraint, Dragger
from .place import Placer
from .predict import PredictionController

if TYPE_CHECKING:
    from gravity3d.io.ephemeris.known_bodies import KnownBody

_ICONS: dict[Kind, str] = {
    "star": "mdi6.white-balance-sunny",
    "planet": "mdi6.earth",
    "moon": "mdi6.moon-waning-crescent",
    "black-hole": "mdi6.circle-double",
    "spacecraft": "mdi6.satellite-variant",
}
#: Each one's words in the menu and on the button, its key and its icon.
_TRACKS: dict[Constraint, tuple[str, str, str, str]] = {
    "view": ("Drag in the plane of the view", "Free drag", "V", "mdi6.arrow-all"),
    "level": ("Drag level, in the x-y plane", "Level drag", "H", "mdi6.axis-arrow"),
    "x": ("Drag along x", "Along x", "X", "mdi6.axis-x-arrow"),
    "y": ("Drag along y", "Along y", "Y", "mdi6.axis-y-arrow"),
    "z": ("Drag along z", "Along z", "Z", "mdi6.axis-z-arrow"),
}
BUTTON = QSize(64, 46)
#: The mass slider reaches this many powers of ten each way, with this many notches in each.
DECADES, NOTCHES = 2, 10


def _dress_button(button: QToolButton) -> QToolButton:
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    button.setIconSize(QSize(20, 20))
    button.setFixedSize(BUTTON)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # each has a key of its own
    button.setStyleSheet("font-size: 10px; padding: 3px 0 1px 0;")
    return button


def _button(action: QAction, text: str, button: QToolButton | None = None) -> QToolButton:
    action.setIconText(text)
    button = button or QToolButton()
    button.setDefaultAction(action)
    return _dress_button(button)


class KindButton(QToolButton):
    """Click it and then the scene, or pull a body straight out of it."""

    def __init__(self, placer: Placer, kind: Kind) -> None:
        super().__init__()
        self._placer, self._kind = placer, kind

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        super().mouseMoveEvent(event)
        if (pointer := self._over_scene(event)) is None:
            self._placer.leave()
        elif event is not None and event.buttons() == Qt.MouseButton.LeftButton:
            if self._placer.kind != self._kind or self._placer.real:
                self._placer.choose(self._kind)
            self._placer.hover(pointer)

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        super().mouseReleaseEvent(event)
        if (pointer := self._over_scene(event)) is not None and self._placer.press(pointer):
            self._placer.release(pointer)

    def _over_scene(self, event: QMouseEvent | None) -> Pointer | None:
        viewport = self._placer.viewport
        if event is None:
            return None
        at = viewport.mapFromGlobal(event.globalPosition().toPoint())
        if not viewport.rect().contains(at):
            return None
        x, y = (part * viewport.devicePixelRatioF() for part in (at.x(), at.y()))
        return Pointer(x, y, viewport.shot(), event.button(), event.modifiers(), False)


class PlacingCard(Card):
    """Says how to place the chosen body, and makes it lighter or heavier."""

    def __init__(self, placer: Placer) -> None:
        super().__init__(placer.viewport)
        self._placer = placer
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(-DECADES * NOTCHES, DECADES * NOTCHES)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setAccessibleName("Mass")
        self.slider.setToolTip(plain("From a hundredth to a hundred times the usual mass"))
        self.slider.valueChanged.connect(self._slide)
        self._factor = label("×1")
        self._factor.setFixedWidth(44)
        words = label("Click to orbit, drag to throw. Shift places several.", "muted")
        self._mass = holder(row(label("Mass"), self.slider, self._factor, spacing=8))
        self.setLayout(column(words, self._mass, margin=8))
        self._keep_clear()
        placer.viewport.cards_moved.connect(self._keep_clear)
        self.hide()
        placer.kind_changed.append(self._follow)

    def _keep_clear(self) -> None:
        lesson = self._placer.viewport.covered
        self.move(MARGIN + (lesson.right() if lesson else 0), MARGIN)

    def _slide(self, notch: int) -> None:
        self._placer.heft = float(f"{10 ** (notch / NOTCHES):.2g}")
        self._factor.setText(f"×{self._placer.heft:g}")

    def _follow(self) -> None:
        self.slider.setValue(0)
        self._mass.setVisible(self._placer.kind != "spacecraft")
        self.adjustSize()
        self.setVisible(self._placer.kind is not None)


class Palette(QFrame):
    def __init__(
        self, app: AppContext, placer: Placer, dragger: Dragger, predictor: PredictionController
    ) -> None:
        super().__init__()
        self.placer, self.dragger, self.predictor = placer, dragger, predictor
        self._app = app
        self.card = PlacingCard(placer)
        add = partial(app.menus.add, "Tools", section="place")
        tip = "Drag a body or the tip of its arrow; drag the sky to look around"
        icon = "mdi6.cursor-default-outline"
        move = add("Mo&ve bodies", partial(placer.choose, None), "0", icon, tip, checkable=True)
        self.buttons: dict[str | None, QToolButton] = {None: _button(move, "Move")}
        self._kinds: dict[Kind | None, QAction] = {None: move}
        for key, (kind, title) in enumerate(TITLES.items(), start=1):
            tip = f"Place a {title.lower()}: click for a circular orbit, or drag to throw it"
            text = "Place a pr&obe" if kind == "spacecraft" else f"Place a &{title.lower()}"
            choose = partial(placer.choose, kind)
            action = self._kinds[kind] = add(text, choose, str(key), _ICONS[kind], tip, True)
            self.buttons[kind] = _button(action, title, KindButton(placer, kind))
        self.buttons["real"] = self._real_button()
        tip = "Add a ring, a disk, a star cluster or a random ball"
        group = add("Add a &group…", self._add_group, "G", "mdi6.scatter-plot-outline", tip)
        self.buttons["group"] = _button(group, "Group")
        self.buttons["track"] = self._track_button()
        tip = "Show what will happen, as dashed paths, while you place, drag or edit"
        add = partial(add, checkable=True, toolbar=True, section="look")
        icon = "mdi6.map-marker-path"
        self._predict = add("Pre&dict paths", self._toggle_prediction, "P", icon, tip)
        self._predict.setChecked(app.settings.value("predict", True, type=bool))
        predictor.enabled = self._predict.isChecked()
        self.setLayout(column(*self.buttons.values(), None, margin=3, spacing=1))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)
        placer.kind_changed.append(self._show_kind)
        app.session.opened.connect(self._show_kind)
        app.viewport.installEventFilter(self)
        self.card.installEventFilter(self)
        self._show_kind()

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        leaving = QEvent.Type.Enter if watched is self.card else QEvent.Type.Leave
        if event is not None and event.type() == leaving:
            self.placer.leave()
        return False

    def _real_button(self) -> QToolButton:
        menu = self._reals = QMenu("Place a real &body", self._app.window)
        menu.aboutToShow.connect(self._list_real_bodies)
        self._app.menus.place("Tools", "place", menu.menuAction())
        tip = "Place the Sun, a planet or a moon, at its true size. The scene needs physical units"
        button = _dress_button(menu_button(menu, "Real body", tip, "mdi6.orbit"))
        button.setText("Real body")
        return button

    def _list_real_bodies(self) -> None:
        """When the menu is first opened, so that no start waits for it."""
        from gravity3d.io.ephemeris.known_bodies import known_bodies

        if not self._reals.isEmpty():
            return
        menus = dict.fromkeys(("", "Sun", "Earth"), self._reals)
        for known in known_bodies().values():
            if known.parent not in menus:
                menus[known.parent] = QMenu(f"Moons of {known.parent}", self._reals)
            entry = add_entry(menus[known.parent], known.name, partial(self._choose_real, known))
            entry.setIcon(swatch(QColor(known.color)))
        self._reals.addSeparator()
        for menu in list(menus.values())[3:]:
            self._reals.addMenu(menu)

    def _choose_real(self, known: "KnownBody") -> None:
        now = self._app.session.snapshot
        body = known.body(now.units, now.epoch or J2000)
        self.placer.choose(body.kind, body)

    def _track_button(self) -> QToolButton:
        menu, self._tracks = QMenu("D&rag", self._app.window), {}
        for track, (text, _, key, _) in _TRACKS.items():
            action = self._tracks[track] = add_entry(
                menu, text, partial(self._set_track, track), False
            )
            dress(action, key, None, "")
            self._app.window.addAction(action)
        self._app.menus.place("Tools", "place", menu.menuAction())
        tip = "The way that a drag goes. Shift in a drag keeps to the nearest axis."
        button = self._track = _dress_button(menu_button(menu, "The way that a drag goes", tip))
        self._set_track("view")
        return button

    def _set_track(self, track: Constraint) -> None:
        """Choosing the same one again frees the drag."""
        track = "view" if track == self.dragger.track else track
        self.dragger.set_track(track)
        for other, action in self._tracks.items():
            action.setChecked(other == track)
        self._track.setText(_TRACKS[track][1])
        self._track.setIcon(theme.icon(_TRACKS[track][3]))

    def _show_kind(self) -> None:
        editable = self._app.session.run.editable
        for kind, action in self._kinds.items():
            action.setChecked(kind == self.placer.kind and not self.placer.real)
        for button in self.buttons.values():
            (button.defaultAction() or button).setEnabled(editable)
        for way in (self.buttons["real"], self._reals):
            way.setEnabled(editable and self._app.session.snapshot.units.sizes is not None)

    def _toggle_prediction(self) -> None:
        self._app.settings.setValue("predict", self._predict.isChecked())
        self.predictor.set_enabled(self._predict.isChecked())

    def _add_group(self) -> None:
        from .group_dialog import GroupDialog

        self.placer.choose(None)
        GroupDialog(self._app).open()
