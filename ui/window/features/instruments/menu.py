"""The one menu of all instruments, and their entries in a body's menu."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import QObject, Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QDockWidget, QMenu

from gravity3d.model.instruments import Chart

from ....render.navigation import in_frame
from ....render.overlays.kepler import orbit_at, orbiting
from ....render.overlays.tides import stretched_row
from ...shell.body_menu import Clicked
from ...shell.context import AppContext
from ...shell.menus import add_entry, dress
from ...widgets.basics import menu_button
from ...widgets.forms.wording import choice_label
from .. import measure
from .handles import point_under

OVERLAYS = {
    "sectors": "Cut an orbit into sectors that take equal times, and give their areas",
    "foci": "Mark an orbit's two foci, and its nearest and farthest points",
    "tides": "Show how the other bodies stretch and squeeze one",
    "roche": "How near a satellite can come before tides tear it apart",
    "hill": "How far from a body its moons can stay",
    "observer": "The direction from which radial velocities and light curves are seen",
}
#: Those that are about one body.
OF_A_BODY = {"sectors", "foci", "tides"}
#: Where a new tool's ends lie, as shares of the view's width and height.
LAID_OUT = {
    "ruler": {"start": (0.35, 0.72), "end": (0.65, 0.72)},
    "protractor": {"start": (0.5, 0.4), "vertex": (0.28, 0.4), "end": (0.42, 0.18)},
}
TABLE_WIDTH = 410


class InstrumentMenu(QObject):
    def __init__(self, app: AppContext) -> None:
        super().__init__(app.window)
        self._app, self._viewing = app, app.session.viewing
        self._page = app.require(measure.install)
        self._dock: QDockWidget | None = None
        self._last_chart: Chart | None = None
        self.menu = menu = QMenu("&Instruments", app.window)
        menu.setToolTipsVisible(True)
        self._ticks: dict[str, QAction] = {}
        for name in LAID_OUT:
            tip = "Drag its ends. One that is dropped on a body stays on it"
            self._tick(name, name.capitalize(), partial(self._toggle_tool, name), tip)
        menu.addSeparator()
        for name, tip in OVERLAYS.items():
            self._tick(name, choice_label(name), partial(self._toggle_overlay, name), tip)
        menu.addSeparator()
        tip = "Every body's numbers, and a plot of any column against any other"
        self._tick("chart", "Table of all bodies", self._toggle_table, tip)
        menu.addAction(self._page.action)
        app.menus.place("Tools", "look", menu.menuAction())
        tip = "Instruments: a ruler, sectors, tides, plots and more"
        button = menu_button(menu, "Instruments", tip, "mdi6.ruler")
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        app.menus.toolbar.addWidget(button)
        app.body_menu.add("measure", self._offer)
        app.session.opened.connect(self._forget)
        self._viewing.view_changed.connect(self._show)
        self._viewing.selection_changed.connect(self._follow_selection)
        self._show()

    def _tick(self, name: str, text: str, slot: Callable[[], object], tip: str) -> None:
        self._ticks[name] = add_entry(self.menu, text, slot, checked=False)
        dress(self._ticks[name], None, None, tip)

    def _forget(self) -> None:
        self._last_chart = None

    def _show(self) -> None:
        view = self._viewing.view
        for name, action in self._ticks.items():
            on = name in view.overlays if name in OVERLAYS else getattr(view.instruments, name)
            action.setChecked(bool(on))
        chart = view.instruments.chart
        self._last_chart = chart or self._last_chart
        if chart and self._dock is None:
            from .table import TablePage

            page, left = TablePage(self._app), Qt.DockWidgetArea.LeftDockWidgetArea
            self._dock = self._app.panels.add_dock("table", "Table of all bodies", page, left)
            self._dock.setVisible(True)
            self._app.panels.set_width(self._dock, TABLE_WIDTH)
            if toggle := self._dock.toggleViewAction():
                toggle.toggled.connect(self._follow_dock)
        if self._dock is not None and self._dock.isHidden() == bool(chart):
            self._dock.setVisible(bool(chart))

    def _follow_dock(self) -> None:
        if self._dock and self._dock.isHidden() == bool(self._viewing.view.instruments.chart):
            self._toggle_table()

    def _toggle_table(self) -> None:
        if self._viewing.view.instruments.chart:
            self._viewing.set_instruments(chart=None)
            return
        bodies = self._app.session.snapshot.bodies
        heaviest = int(bodies.masses.argmax()) if len(bodies) else None
        rules = heaviest is not None and bodies.masses[heaviest] > 0.5 * bodies.masses.sum()
        first = Chart(around=str(bodies.names[heaviest]) if rules else None)
        self._viewing.set_instruments(chart=self._last_chart or first)

    def _toggle_tool(self, name: str) -> None:
        self._app.viewport.rise()
        shot, ends = self._app.viewport.bare_shot(), None
        if getattr(self._viewing.view.instruments, name) is None:
            (width, height), middle = shot.size, shot.eye.target
            ends = {
                key: in_frame(shot, point_under(shot, x * width, y * height, middle))
                for key, (x, y) in LAID_OUT[name].items()
            }
        self._viewing.set_instruments(**{name: ends})

    def _toggle_overlay(self, name: str) -> None:
        shown = self._viewing.view.overlays
        self._viewing.set_view(
            overlays=[other for other in shown if other != name] + [name] * (name not in shown)
        )
        if name in OF_A_BODY and name not in shown:
            self._follow_selection()
            shot = self._app.viewport.bare_shot()
            found = orbiting(shot)
            self._put_on(stretched_row(shot) if name == "tides" else found and found.row)

    def _follow_selection(self) -> None:
        """The instruments move to a body that is clicked, if they can measure it."""
        shown, row = OF_A_BODY & {*self._viewing.view.overlays}, self._app.session.selected_row
        if shown == {"tides"} or (shown and orbit_at(self._app.viewport.bare_shot(), row)):
            self._put_on(row)

    def _put_on(self, row: int | None) -> None:
        if row is not None:
            self._viewing.set_instruments(body=str(self._app.session.snapshot.bodies.names[row]))

    def _offer(self, menu: QMenu, body: Clicked) -> None:
        snapshot, viewing = self._app.session.snapshot, self._viewing
        if (other := snapshot.row_of(body.other)) is not None:
            ends = {"start": str(snapshot.bodies.names[other]), "end": body.name}
            lay = partial(viewing.set_instruments, ruler=ends)
            add_entry(menu, f"Ruler from {ends['start']}", lay)
        instruments, orbits = (
            QMenu("Measure", menu),
            orbit_at(self._app.viewport.bare_shot(), body.row),
        )
        for name in ("sectors", "foci", "tides") if orbits else ("tides",):
            toggle = partial(self._toggle_overlay, name)
            add_entry(instruments, choice_label(name), toggle, name in viewing.view.overlays)
        instruments.addSeparator()
        plots = {"speed": "speed"} | ({"distance": "distance"} if orbits else {})
        plots |= {"radial_velocity": "radial velocity", "brightness": "light curve"}
        for key, words in plots.items():
            add_entry(instruments, f"Plot its {words}", partial(self._page.measure, key, body.id))
        menu.addMenu(instruments)
