"""The few controls of the instruments that are in use, at the foot of the scene."""

from functools import partial
from typing import Any

from PyQt6.QtCore import QPoint, QRect

from gravity3d.model.errors import SceneError
from gravity3d.model.quantities.base import Observer
from gravity3d.model.view import Frame

from ...shell.context import AppContext
from ...shell.notices import MARGIN
from ...widgets.basics import Card, column, holder, icon_button, label, row
from ...widgets.dialogs import plain
from ...widgets.forms.choices import FlagField
from ...widgets.forms.fields import NumberField


class InstrumentBar(Card):
    def __init__(self, app: AppContext) -> None:
        super().__init__(app.viewport)
        self._app, self._viewing = app, app.session.viewing
        self.count = self._field("Sectors", "How many sectors of equal time", "sectors")
        self.azimuth = self._field("Observer's azimuth", "About z, from the x axis", "azimuth")
        tip = "Above the x-y plane. At 0 a flat system is seen edge-on"
        self.elevation = self._field("Observer's elevation", tip, "elevation")
        self.darkened = FlagField("Limb darkening")
        self.darkened.setToolTip(
            plain("Let a star's disk be dimmer towards its edge, as the Sun is")
        )
        self.darkened.committed.connect(self._darken)
        self.look = icon_button("mdi6.eye-outline", "Look from the observer's side", self._look)
        self._sectors = holder(row(label("Sectors", "muted"), self.count, None))
        captions = (label(text, "muted") for text in ("Observer at", "up"))
        angles = next(captions), self.azimuth, next(captions), self.elevation
        self._observer = holder(row(*angles, self.darkened, self.look))
        self.setLayout(column(self._sectors, self._observer, margin=(8, 4, 4, 4), spacing=3))
        self.stackUnder(app.viewport.loading_overlay)
        app.viewport.resized.connect(self._place)
        app.viewport.cards_moved.connect(self._place)
        self._viewing.view_changed.connect(self._follow)
        self._follow()

    def _field(self, name: str, tip: str, key: str) -> NumberField:
        whole = key == "sectors"
        field = NumberField(self._app.session, None if whole else "angle", whole=whole, digits=4)
        field.setFixedWidth(40 if whole else 60)
        field.setAccessibleName(name)
        field.setToolTip(plain(tip))
        field.committed.connect(partial(self._set, key))
        field.refused.connect(self._app.refuse)
        return field

    def _set(self, key: str, value: Any) -> None:
        try:
            if key != "sectors":
                key, value = (
                    "observer",
                    self._viewing.view.instruments.observer.replace(**{key: value}),
                )
            self._viewing.set_instruments(**{key: value})
        except SceneError as error:
            self._app.session.report(error)
            self._follow()

    def _darken(self, on: bool) -> None:
        usual, observer = Observer(), self._viewing.view.instruments.observer
        self._viewing.set_instruments(observer=observer.replace(u1=on * usual.u1, u2=on * usual.u2))

    def _look(self) -> None:
        viewing, observer = self._viewing, self._viewing.view.instruments.observer
        self._app.viewport.rise()
        if viewing.view.frame.kind == "rotating":  # the observer does not turn with it
            viewing.set_frame(Frame())
        angles = {"azimuth": observer.azimuth, "elevation": observer.elevation}
        viewing.set_camera(viewing.camera.replace(**angles))

    def _follow(self) -> None:
        view = self._viewing.view
        observer, standing = view.instruments.observer, view.stand and not view.stand.inset
        self._sectors.setVisible("sectors" in view.overlays)
        self._observer.setVisible("observer" in view.overlays)
        self.setVisible(not standing and bool({"sectors", "observer"} & {*view.overlays}))
        self.count.show_value(view.instruments.sectors)
        self.azimuth.show_value(observer.azimuth)
        self.elevation.show_value(observer.elevation)
        self.darkened.show_value(observer.u1 or observer.u2)
        self.adjustSize()
        self._place()

    def _place(self) -> None:
        """In the middle of the foot, or else at the nearest place that no card covers."""
        room, cards = self._app.viewport.rect(), self._app.viewport.cards()
        x, y = (room.width() - self.width()) // 2, room.height() - self.height() - MARGIN
        lefts = [x, *(card.left() - MARGIN - self.width() for card in cards)]
        lefts += [card.right() + MARGIN for card in cards]
        tops = [y, *(card.top() - MARGIN - self.height() for card in cards)]
        places = (QRect(QPoint(left, top), self.size()) for top in tops for left in lefts)
        free = (p for p in places if room.contains(p) and not any(map(p.intersects, cards)))
        self.move(next((place.topLeft() for place in free), QPoint(x, y)))
