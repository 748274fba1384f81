"""The table of all bodies, and the straight line through two of its columns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...model.instruments import Chart
from ...model.orbits import Floats
from ...model.parents import families
from ...model.quantities.base import Observer, Subject
from ...model.quantities.table import COLUMNS, QUANTITIES
from ...model.table import BodyTable
from ...model.wholes import whole_states
from .measurement import read


class Fit(NamedTuple):
    """The line y = slope × x + intercept by least squares. On a log axis, x or y is a log10.

    Attributes
    ----------
    slope, intercept : float
        NaN unless there are two different values of x.
    error : float
        The standard error of the slope. NaN with fewer than three bodies.
    bodies : int
        How many were fitted.
    """

    slope: float
    intercept: float
    error: float
    bodies: int


@dataclass(frozen=True, eq=False)
class Survey:
    """Quantities (N,) of all bodies, each measured from what it orbits, or else from rest."""

    bodies: BodyTable
    columns: dict[str, Floats]
    #: The rows that are orbited together, and the index among those for each body, or -1.
    centres: list[list[int]]
    orbited: NDArray[np.int64]

    @classmethod
    def of(cls, bodies: BodyTable, G: float, names: Iterable[str] = COLUMNS) -> Self:
        centres, orbited = list[list[int]](), np.full(len(bodies), -1)
        for rows, parents in families(bodies, G):
            if rows.size and parents not in centres:
                centres.append(parents)
            orbited[rows] = centres.index(parents) if rows.size else -1
        columns = {name: np.full(len(bodies), np.nan) for name in names}
        states, observer = whole_states(bodies), Observer()
        for index, parents in enumerate([[], *centres], start=-1):
            subject = Subject(
                bodies, states, G, np.flatnonzero(orbited == index), parents, observer
            )
            for name, column in columns.items():
                if parents or QUANTITIES[name].reference != "parent":
                    column[subject.rows] = read(QUANTITIES[name], subject)
        return cls(bodies, columns, centres, orbited)

    def centre_names(self) -> list[str]:
        """For each value of `orbited`, so the last is for those that orbit nothing."""
        return [*(" + ".join(self.bodies.names[rows].tolist()) for rows in self.centres), ""]

    def points(self, chart: Chart) -> tuple[NDArray[np.int64], Floats, Floats]:
        """The rows that a chart can show, with their x and y. A log axis needs positive values."""
        x, y = self.columns[chart.x], self.columns[chart.y]
        shown = np.isfinite(x + y) & ((x > 0) | (not chart.log_x)) & ((y > 0) | (not chart.log_y))
        if chart.around is not None:
            row = self.bodies.find(chart.around)
            shown &= np.array([*(row in rows for rows in self.centres), False])[self.orbited]
        return np.flatnonzero(shown), x[shown], y[shown]


def fit_line(x: Floats, y: Floats, chart: Chart) -> Fit:
    x, y = np.log10(x) if chart.log_x else x, np.log10(y) if chart.log_y else y
    count = len(x)
    if count < 2 or np.ptp(x) <= 1e-12 * max(np.abs(x).max(), chart.log_x):  # or it is round-off
        return Fit(np.nan, np.nan, np.nan, count)
    dx, dy = x - x.mean(), y - y.mean()
    slope = float(dx @ dy / (dx @ dx))
    misses = dy - slope * dx
    error = np.sqrt(misses @ misses / (count - 2) / (dx @ dx)) if count > 2 else np.nan
    return Fit(slope, float(y.mean() - slope * x.mean()), float(error), count)
