"""The plots of energy, momentum, angular momentum and gravitational waves."""

from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, cast

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QBoxLayout, QMenu, QWidget

from gravity3d.engine.measuring.series import CAPACITY
from gravity3d.engine.snapshot import Snapshot, Totals

from ...export.conserved import PLOTS
from ..shell.context import AppContext
from ..shell.menus import add_entry
from ..widgets.basics import holder, menu_button, row
from .plots.plot import TimePlot
from .plots.saving import ExportablePlot

if TYPE_CHECKING:
    from gravity3d.io.recording.player import Player


class ConservedPlots(QObject):
    """What collisions, pins, edits and the like took is drawn dashed, under its own name."""

    def __init__(self, app: AppContext) -> None:
        super().__init__(app.window)
        session, self._dock = app.session, app.panels.plots
        self._session = session
        self.energy, self.error = _plot(app, "energy"), _plot(app, "energy-error", log=True)
        self.error.zero_at = 1e-16  # just below round-off
        self.momentum = _plot(app, "momentum")
        self.angular_momentum = _plot(app, "angular-momentum")
        self.strain = ExportablePlot(
            app, "Wave strain × distance, seen from +z", ("plus", "cross"), "length"
        )
        for title, plots in {
            "Energy": (self.energy, self.error),
            "Momentum": (self.momentum, self.angular_momentum),
            "Waves": (self.strain,),
        }.items():
            self._dock.add_page(title, partial(_side_by_side, plots))
            self._dock.page(title)
        self._dock.set_page_visible("Waves", False)
        self.waves_row = cast(QBoxLayout, self._dock.page("Waves").layout())
        names = "energy", "error", "momentum", "angular_momentum", "strain"
        self._plots: dict[str, TimePlot] = {name: getattr(self, name) for name in names}
        session.plot_samples |= {name: plot.samples for name, plot in self._plots.items()}
        self._restore()
        session.opened.connect(self._restore)
        session.opened.connect(self._hide_waves)
        session.changed.connect(self._follow)
        session.playback.sampled.connect(self._record)
        self._follow(session.first_snapshot)
        self._follow(session.snapshot)
        session.opened.connect(self._read_recording)
        self._read_recording()

    def _restore(self) -> None:
        for name, plot in self._plots.items():
            if samples := self._session.saved_samples(name):
                plot.restore(samples)

    def _read_recording(self) -> None:
        """Plot a recording whole, as scrubbing would visit only a few of its moments."""
        session, opening = self._session, self._session.run.openings

        def fill(history: list[Totals]) -> None:
            if history and session.run.openings == opening:
                with ExitStack() as stack:
                    for plot in self._plots.values():
                        stack.enter_context(plot.refilled())
                    for totals in history:
                        self._record(totals)

        if not session.run.editable:
            session.run.query(lambda run: cast("Player", run).recording.history(CAPACITY - 2), fill)

    def _hide_waves(self) -> None:
        if self._dock.current_page() is self._dock.page("Waves"):
            self._dock.tabs.setCurrentIndex(0)
        self._dock.set_page_visible("Waves", False)

    def _follow(self, snapshot: Snapshot) -> None:
        if snapshot.totals is None:
            return
        if snapshot.totals.strain is not None:
            radiating = snapshot.physics.relativity == "2.5pn"
            if radiating and not self.strain.series.names and self._dock.isVisible():
                self._dock.show_page("Waves")
            self._dock.set_page_visible("Waves", True)
        self._record(snapshot.totals)

    def _record(self, totals: Totals) -> None:
        energies = _values("energy", totals)
        if totals.heat:
            self.energy.declare("heat")
            energies["heat"] = totals.heat
        for cause, booked in totals.booked.items():
            if booked.energy:
                self.energy.declare(f"lost to {cause}", dashed=True)
                energies[f"lost to {cause}"] = booked.energy
        self.energy.add(totals.time, energies)
        self.error.add(totals.time, _values("energy-error", totals))
        _record_vector(self.momentum, totals, "momentum")
        _record_vector(self.angular_momentum, totals, "angular-momentum")
        if totals.strain is not None:
            self.strain.add(totals.time, dict(zip(("plus", "cross"), totals.strain, strict=True)))


def _plot(app: AppContext, key: str, log: bool = False) -> TimePlot:
    return ExportablePlot(app, PLOTS[key].title, PLOTS[key].curves, PLOTS[key].dimension, log)


def _values(key: str, totals: Totals) -> dict[str, float]:
    return dict(zip(PLOTS[key].curves, PLOTS[key].read(totals), strict=True))


def _record_vector(plot: TimePlot, totals: Totals, key: str) -> None:
    values, quantity = _values(key, totals), key.replace("-", "_")
    for cause, booked in totals.booked.items():
        for axis, lost in zip("xyz", getattr(booked, quantity), strict=True):
            if lost:
                name = f"{axis} lost to {cause}"
                plot.declare(name, f"lost to {cause}", like=axis, dashed=True)
                values[name] = lost
    plot.add(totals.time, values)


def _side_by_side(plots: tuple[TimePlot, ...]) -> QWidget:
    return holder(row(*((plot, 1) for plot in plots), spacing=1))


def _fill_exports(app: AppContext, menu: QMenu) -> None:
    for plot in app.panels.plots.findChildren(ExportablePlot):
        if len(plot.series):
            add_entry(menu, f"{plot.title}…", partial(plot.ask_and_save, app.window))


def install(app: AppContext) -> ConservedPlots:
    plots = ConservedPlots(app)
    menu = app.menus.submenu("File", "export", "Export a p&lot", partial(_fill_exports, app))
    tip, icon = "Export a plot as CSV, PNG or SVG", "mdi6.tray-arrow-down"
    app.panels.plots.add_to_title(menu_button(menu, "Export a plot", tip, icon))
    return plots
