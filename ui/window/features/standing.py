"""Going to bodies and standing on them: the menus, and the buttons shown while standing."""

from functools import partial
from typing import cast

from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtWidgets import QMenu

from gravity3d.model.view import Stand

from ...render.looking import stand_inside, stand_on
from ..shell.body_menu import Clicked
from ..shell.context import AppContext
from ..shell.menus import add_entry, add_note
from ..shell.notices import MARGIN
from ..widgets.basics import Card, button, row
from .view import ViewPage

#: The menu lists this many bodies, in the scene's order.
MOST_LISTED = 40


class StandBar(Card):
    """In the corner of the scene, while the view has a stand."""

    def __init__(self, app: AppContext) -> None:
        super().__init__(app.viewport)
        self._viewport, self._viewing = app.viewport, app.session.viewing
        self._swap = button("", app.viewport.swap_inset, "Swap with the view from above")
        leave = button("Step off", app.viewport.step_off, "Back to the view from above")
        self._pages = app.panels.parameters
        place = button("Place…", self._ask_for_place, "Type the latitude and longitude")
        for made in (place, self._swap, leave):
            made.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Space must go on pausing
        self.setLayout(row(place, self._swap, leave, margin=4))
        self.stackUnder(app.viewport.loading_overlay)
        app.viewport.add_card(self)
        app.viewport.resized.connect(self._follow)
        self._viewing.view_changed.connect(self._follow)
        self._follow()

    def _ask_for_place(self) -> None:
        cast(ViewPage, self._pages.show_page("View")).ask_for_place()

    def _follow(self) -> None:
        stand = self._viewing.view.stand
        self.setVisible(stand is not None)
        if stand is not None:
            self._swap.setText("Fill the view" if stand.inset else "As an inset")
            self.adjustSize()
            self.move(
                self._viewport.rect().bottomRight()
                - QPoint(MARGIN, MARGIN)
                - self.rect().bottomRight()
            )


class Standing:
    def __init__(self, app: AppContext) -> None:
        self._app, self._session, self._viewport = app, app.session, app.viewport
        self.bar = StandBar(app)
        app.menus.submenu("View", "camera", "Go to a &body", self._list_bodies)
        tip = "See the sky from the selected body, at true sizes; or step off"
        self.action = app.menus.add(
            "View", "Sta&nd on the selected body", self._toggle, "S", tip=tip, checkable=True,
            section="camera",
        )  # fmt: skip
        app.body_menu.add("stand", self._offer)
        app.viewport.flight.slowed.connect(self._tell)
        app.session.viewing.view_changed.connect(self._show)
        app.session.viewing.selection_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        viewing = self._session.viewing
        self.action.setChecked(viewing.view.stand is not None)
        self.action.setEnabled(viewing.view.stand is not None or viewing.selected is not None)

    def _toggle(self) -> None:
        if self._session.viewing.view.stand is not None:
            self._viewport.step_off()
        elif (chosen := self._session.selected_row) is not None:
            self._take(stand_on(self._viewport.bare_shot(), chosen))

    def _take(self, stand: Stand) -> None:
        self._viewport.cancel()
        self._session.viewing.set_view(stand=stand)
        if stand.grounded and (chosen := self._session.snapshot.row_of(stand.on)) is not None:
            self._viewport.flight.slow_for(chosen)

    def _tell(self, name: str) -> None:
        self._app.status_bar.showMessage(f"Slowed to show a day on {name}; F goes back", 8000)

    def _list_bodies(self, menu: QMenu) -> None:
        if not self._session.ready:
            return
        bodies = self._session.snapshot.bodies
        for chosen in bodies.is_individual.nonzero()[0][:MOST_LISTED]:
            go = partial(self._viewport.go_to, int(bodies.ids[chosen]))
            add_entry(menu, str(bodies.names[chosen]), go)
        if menu.isEmpty():
            add_note(menu, "Right-click a body to go to it")

    def _offer(self, menu: QMenu, body: Clicked) -> None:
        pointer, name = body.pointer, body.name
        shot = self._viewport.bare_shot()
        here = stand_on(shot, body.row, (pointer.x, pointer.y) if pointer else None)
        add_entry(menu, f"Stand on {name}", partial(self._take, here))
        inside = stand_inside(shot.snapshot, body.row).replace(inset=True)
        add_entry(menu, f"Inset from the centre of {name}", partial(self._take, inside))


def install(app: AppContext) -> Standing:
    return Standing(app)
