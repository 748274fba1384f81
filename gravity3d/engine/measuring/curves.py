"""Measurements against time: at given times, or wherever they change."""

import math
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import NamedTuple

import numpy as np

from ...model.orbits import Floats
from ...model.quantities.base import Observer
from ...model.table import BodyTable
from ...model.view import BARE
from ..playhead import Playhead
from ..protocols import Playable
from ..sampling import sample
from .measurement import Measurement

#: A stretch of a run gets at least this many samples, with those at its two ends.
SAMPLES = 600
#: Seconds of stepping between two reports of progress.
_SLICE = 0.1
#: Times × bodies that are held at once.
_MOST_STATES = 200_000


class Curve(NamedTuple):
    """What `Simulation.trace` gives, in the scene's units and degrees.

    Attributes
    ----------
    times, values : ndarray, (T,)
    """

    times: Floats
    values: Floats


class Tracer:
    """Takes a run along, and reads measurements as often as each asks. So no transit is missed.

    It begins at `start`, which is the run's time or in its past. No two readings are more than
    `stride` apart. A row is a time and a value for each measurement.
    """

    def __init__(
        self,
        run: Playable,
        measurements: Sequence[Measurement],
        observer: Observer,
        start: float,
        stride: float = math.inf,
        past: tuple[float, float] | None = None,
    ) -> None:
        self._run, self._measurements, self._observer = run, measurements, observer
        self._start, self._stride = start, stride
        #: Here the run's own past is played again, with its edits and reversals.
        self._past = past or (min(start, run.time), max(start, run.time))
        #: The time of the last reading, and how long the next may wait.
        self.reached: float | None = None
        self._wait = 0.0

    def read_until(self, goal: float, budget: float = math.inf) -> list[list[float]]:
        """The rows on the way to a time, or on as much of it as some seconds allow."""
        run, rows, deadline = self._run, [], perf_counter() + budget
        while self.reached != goal and (left := deadline - perf_counter()) > 0:
            time = self._next_time(goal)
            known = self._past[0] <= time <= self._past[1]
            (run.rewind_to if known else run.advance_to)(time, min(left, _SLICE))
            if run.time == time:
                snapshot, observer = run.snapshot(BARE), self._observer
                rows.append([time, *(m.value(snapshot, observer) for m in self._measurements)])
                waits = (m.pace(snapshot, observer) for m in self._measurements)
                self.reached, self._wait = time, min([self._stride, *waits])
        return rows

    def read_all(self, goal: float, progress: Callable[[float], object] | None = None) -> Floats:
        """The same with no limit. `progress` hears of the share done, and may raise to cancel."""
        rows: list[list[float]] = []
        while self.reached != goal:
            rows += self.read_until(goal, _SLICE)
            if progress:
                done = 0.0 if self.reached is None else self.reached - self._start
                progress(done / ((goal - self._start) or 1.0))
        return np.reshape(rows, (-1, 1 + len(self._measurements)))

    def _next_time(self, goal: float) -> float:
        if self.reached is None:
            return self._start
        wait, left = max(self._wait, 4 * math.ulp(self.reached)), goal - self.reached
        return goal if abs(left) <= wait * (1 + 1e-9) else self.reached + math.copysign(wait, left)


def trace(
    run: Playable,
    measurements: Sequence[Measurement],
    observer: Observer,
    span: tuple[float, float],
    progress: Callable[[float], object] | None = None,
) -> Floats:
    """The rows of a `Tracer` from one time to another, with enough of them for a plot."""
    stride = abs(span[1] - span[0]) / (SAMPLES - 1)
    past = span if span == run.span else None
    return Tracer(run, measurements, observer, span[0], stride, past).read_all(span[1], progress)


def values_at(
    head: Playhead, measurements: Sequence[Measurement], observer: Observer, times: Floats
) -> Floats:
    """Run through some times (T,), which are in order, and give the values (T, K)."""
    sized = any(measurement.quantity.needs_radii for measurement in measurements)
    named = np.unique([body for m in measurements for body in (m.body, *m.around)])
    start = head.run.start.bodies
    wholes = (start.ids[start.whole(row)] for row in start.rows_of(named) if row >= 0)
    named = np.unique(np.concatenate([named, *wholes]))
    count = max(1, _MOST_STATES // (1 + len(start if sized else named)))

    def part(some: Floats) -> Floats:
        if sized:
            head.advance(float(some[0]))
            before = head.mark()
        found = sample(head, some, None if sized else named)
        if sized and len(some) > 1 and not _same_radii(before.run.start.bodies, head):
            head.restore(before)  # samples hold one radius for each body
            return np.vstack([part(half) for half in np.array_split(some, 2)])
        states = found.masses, found.positions, found.velocities
        return np.column_stack(
            [m.values(found.bodies, states, found.G, observer) for m in measurements]
        )

    parts = [part(times[at : at + count]) for at in range(0, len(times), count)]
    return np.vstack([np.empty((0, len(measurements))), *parts])


def _same_radii(then: BodyTable, head: Playhead) -> bool:
    return np.array_equal(then.radii, head.run.start.bodies.radii)


def latest_dip(times: Floats, values: Floats, now: float) -> tuple[float, float] | None:
    """The stretch about a light curve's last dip that began by some time, with margins."""
    dimmed = np.concatenate([[False], values < 1, [False]])
    starts, ends = np.flatnonzero(np.diff(dimmed)).reshape(-1, 2).T
    if not (begun := np.flatnonzero(times[starts] <= now)).size:
        return None
    first, last = times[np.clip([starts[begun[-1]] - 1, ends[begun[-1]]], 0, len(times) - 1)]
    room = 0.3 * (last - first)
    return (float(first - room), float(last + room)) if room else None
