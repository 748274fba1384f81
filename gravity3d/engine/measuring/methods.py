"""The methods of a `Simulation` that read its instruments."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...model.errors import SceneError, located
from ...model.instruments import Chart, Instruments
from ...model.measures import Measure
from ...model.orbits import Floats
from ...model.parents import centre_of, orbit_of, parents_in
from ...model.quantities.base import Observer
from ...model.sectors import Sectors, sectors_of
from ...model.view import BARE
from ...model.wholes import as_wholes
from ..analysis import Analysis
from .curves import Curve, trace, values_at
from .measurement import Measurement
from .survey import Fit, Survey, fit_line

Asked = str | Measure | Mapping[str, Any]


class Measuring(Analysis):
    def _measurement(self: Any, what: Asked) -> Measurement:
        return Measurement.of(self.snapshot(BARE), Measure.given(what))

    def _observer(self, changes: Mapping[str, Any]) -> Observer:
        return self.scene.view.instruments.observer.replace(**changes)

    def measure(self: Any, what: Asked, times: ArrayLike | None = None, **observer: Any) -> Any:
        """Read a quantity of a body, now or at many times.

        Parameters
        ----------
        what : str or dict
            As in "speed of Earth" or "distance of Moon from Earth", or the keys of a [[measure]].
        times : array_like, (T,), optional
            As for `sample`. The simulation ends at the last.
        **observer
            Changes to the scene's observer: `azimuth`, `elevation`, `u1` and `u2`.

        Returns
        -------
        float or ndarray, (T,)
            In the scene's units and degrees. NaN while a body is gone, or has no such value.
        """
        measurement, seen_by = self._measurement(what), self._observer(observer)
        if times is None:
            return measurement.value(self.snapshot(BARE), seen_by)
        with located("times"):
            times = self._times(times)
        return values_at(self.playhead, [measurement], seen_by, times)[:, 0]

    def trace(self: Any, what: Asked, until: float | str, **observer: Any) -> Curve:
        """A quantity from now on, at times that suit it. The simulation stays as it is.

        There are 600 even samples, and a light curve has more wherever it could change.

        Parameters
        ----------
        what : str or dict
            As for `measure`.
        until : float or str
            A later or an earlier time, as for `advance_to`.
        **observer
            As for `measure`.

        Returns
        -------
        Curve
            `times` and `values`, (T,), in the scene's units and degrees.
        """
        with located("until"):
            span = self.time, self.scene.time_of(until)
        rows = trace(self.fork(), [self._measurement(what)], self._observer(observer), span)
        return Curve(*rows.T)

    def survey(self) -> dict[str, Floats]:
        """The table of all bodies, each measured from what it orbits.

        Returns
        -------
        dict of ndarray, (N,)
            `name`, `around`, and each quantity that needs no observer, in the scene's units and
            degrees. It is NaN for a body that has no such value.
        """
        world = self.playhead.run.now
        found = Survey.of(world.bodies, world.units.G)
        around = np.array(found.centre_names())[found.orbited]
        return {"name": world.bodies.names.astype(object), "around": around, **found.columns}

    def fit(self, y: str, x: str, *, log: bool = True, around: str | None = None) -> Fit:
        """Fit a straight line to one column of `survey` against another.

        Parameters
        ----------
        y, x : str
            Quantities, such as "period" and "a".
        log : bool
            Fit their logarithms, so that the slope is a power. Only positive values then count.
        around : str, optional
            Take only the bodies that orbit this one.

        Returns
        -------
        Fit
            `slope`, `intercept`, the slope's `error` and the number of `bodies`.
        """
        world, chart = self.playhead.run.now, Chart(x=x, y=y, log_x=log, log_y=log, around=around)
        if around is not None:
            with located("around"):
                world.bodies.row(around)
        found = Survey.of(world.bodies, world.units.G, (chart.x, chart.y))
        return fit_line(*found.points(chart)[1:], chart)

    def sectors(self, body: str | int, count: int = 12) -> Sectors:
        """Cut a body's osculating orbit into sectors that take equal times.

        Parameters
        ----------
        body : str or int
            A name or a row.
        count : int
            From 2 to 60.

        Returns
        -------
        Sectors
            Their `duration`, `areas` and `arcs`, in the scene's units.
        """
        world, count = self.playhead.run.now, Instruments(sectors=count).sectors
        bodies, G = as_wholes(world.bodies), world.units.G
        row = bodies.row(self._id(body))
        parents = parents_in(bodies, row, G)
        if orbit := orbit_of(bodies, row, G, parents):
            gm = centre_of(bodies, parents, bodies.masses[row], G)[0]
            if found := sectors_of(orbit, gm, count):
                return found
        raise SceneError(f'"{bodies.names[row]}" orbits nothing, or falls straight in')
