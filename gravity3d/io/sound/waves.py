"""Follow the gravitational waves of a run, at times that suit them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...engine.protocols import Editable, Playable
from ...engine.snapshot import LogKind
from ...model.errors import SceneError
from ...model.orbits import Floats
from ...model.view import BARE
from ...physics.diagnostics.conserved import Quadrupole, quadrupole
from ...physics.system import System
from ..recording.recorder import advance, go_to
from ..source import Progress, part_of

#: The samples for one cycle of a circular orbit's wave.
PER_CYCLE = 32
#: Without an end, so many cycles are followed. About half of them may lie in the past.
USUAL_CYCLES = 100
MOST_CYCLES = 5000
_FEWEST = 200  # samples, so that a brief pass is not stepped over
#: Without an end, waves have ceased once they are this much slower than they were.
_CEASED = 1e-3

Sample = tuple[float, Quadrupole]


class Waves(NamedTuple):
    times: Floats  # ascending
    strain: NDArray[np.complex128]  # plus + i cross, seen from +z, times the distance
    phase: Floats  # it grows, however the source is turned


def follow(run: Playable, start: float, end: float, progress: Progress | None = None) -> Waves:
    """The waves between two times. The run is moved."""
    start, end = sorted((start, end))
    found: list[Sample] = []
    waiting = part_of(progress, 0, 0)
    if not isinstance(run, Editable):  # so that a recording says at once that it is too short
        go_to(run, end)
    go_to(run, start, waiting)
    for time, source in _samples(run, end, (end - start) / _FEWEST, waiting):
        found.append((time, source))
        done = (time - start) / (end - start) if end > start else 1.0
        # Ten cycles tell the pace well enough to refuse what is far too long.
        expected = len(found) / done / 10 if len(found) > 10 * PER_CYCLE else 0
        if max(len(found), expected) > MOST_CYCLES * PER_CYCLE:
            raise SceneError(
                f"until: a sound holds at most {MOST_CYCLES:,} cycles of the waves. "
                "Take a shorter stretch of the run"
            )
        part_of(progress, 0, 1)(done)
    return _waves(found)


def follow_present(run: Playable, start: float | None, progress: Progress | None = None) -> Waves:
    """The usual number of cycles, or as many as there are before the waves cease."""
    waiting, found, quickest = part_of(progress, 0, 0), list[Sample](), 0.0
    end = math.inf if isinstance(run, Editable) else run.span[1]
    go_to(run, _lead_in(run, waiting) if start is None else start, waiting)
    for time, source in _samples(run, end, math.inf, waiting):
        found.append((time, source))
        quickest = max(quickest, source.rate)
        done = len(found) / (USUAL_CYCLES * PER_CYCLE)
        if done >= 1 or source.rate <= _CEASED * quickest:
            break
        part_of(progress, 0, 1)(done)
    return _waves(found)


def _lead_in(run: Playable, waiting: Progress) -> float:
    """A time some cycles before now, or before the merger that ended the waves."""
    earliest, now = run.span[0], run.time
    if not (rate := _source(run).rate):
        mergers = (e.time for e in run.snapshot(BARE).events if e.kind == LogKind.MERGE)
        now = max(mergers, default=now)
        go_to(run, max(earliest, now - 1e-9 * (now - earliest)), waiting)
        rate = _source(run).rate
    if not rate:
        return earliest
    # A chirp was slower before, so its last cycles reach further back than their pace says.
    go_to(run, max(earliest, now - math.pi * USUAL_CYCLES / rate), waiting)
    return max(earliest, now - math.pi * USUAL_CYCLES / (_source(run).rate or rate))


def _samples(run: Playable, end: float, longest: float, waiting: Progress) -> Iterator[Sample]:
    step = math.inf
    while True:
        yield run.time, (source := _source(run))
        if run.time >= end:
            return
        own = math.tau / PER_CYCLE / source.rate if source.rate else math.inf
        step = min(own, longest, 1.2 * step)
        later = max(run.time + step, math.nextafter(run.time, math.inf))
        advance(run, min(later, end), waiting)


def _source(run: Playable) -> Quadrupole:
    now = run.snapshot(BARE)
    law = now.choice.method, now.choice.softening
    rest = np.zeros(0, np.int64), now.choice.smooth_only
    return quadrupole(System(now, (), now.units.G, None, *law, 1.0, 1.0, *rest))


def _waves(samples: list[Sample]) -> Waves:
    """The phase is the angle through which the trace-free tensor has turned among all such."""
    times = np.array([time for time, _ in samples])
    strain = np.array([complex(*source.strain) for _, source in samples])
    tensors = np.array([source.tensor for _, source in samples]).reshape(-1, 9)
    tensors[:, ::4] -= tensors[:, ::4].mean(axis=1, keepdims=True)
    tensors /= np.abs(tensors).max() or 1.0
    sizes = np.linalg.norm(tensors, axis=1)
    units = tensors / np.where(sizes > 0, sizes, 1.0)[:, None]
    turns = 2 * np.arcsin(np.minimum(np.linalg.norm(np.diff(units, axis=0), axis=1) / 2, 1.0))
    # Across a merger or an edit the angle means nothing, so the wave keeps its pace.
    rates = np.array([source.rate for _, source in samples[:-1]])
    turns = np.where(turns < 1.0, turns, np.minimum(rates * np.diff(times), 1.0))
    return Waves(times, strain, np.append(0.0, np.cumsum(turns)))
