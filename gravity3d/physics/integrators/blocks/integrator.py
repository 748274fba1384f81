"""Block steps for a smooth crowd, and for the exact bodies in it."""

import math
from typing import Any

import numpy as np

from ....kernels.jit import lean_kernel
from ....kernels.vectors import load3
from ....model.errors import SceneError
from ....model.orbits import Floats
from ...system import Rows, System
from ...trail_buffer import TrailBuffer, record
from ..base import BUSY, CONTACT, REACHED, Integrator, Moment, Stop
from ..gauss.integrator import Gauss
from . import ladder as stepping
from .field import Field
from .ladder import NEXT, NOW, ROUND, ROUNDS, Ladder
from .listed import Listed
from .paces import suit_medium, suit_passes
from .roles import bridged_rows, in_medium, obstacle

#: A merger costs a new start. So points that are swallowed wait until the steps since the last
#: start have cost this many sums over all bodies. The tree alone costs this share of one.
_SUMS_BEFORE_MERGING, _TREE_SHARE = 2.0, 0.125


class Blocks(Integrator):
    """`dt` is the longest step. A state between ticks is predicted, and never stepped to."""

    steps_per_radian = 8
    #: How many times shorter its steps are than those of `paces.py`.
    caution = 1.0

    def __init__(self, system: System) -> None:
        super().__init__(system)
        count, medium = len(self.x), in_medium(system.state)
        rows = bridged_rows(system.state, medium)
        self.listed = Listed(system, rows) if len(rows) else None
        self.medium, self.inner = medium[self.order], self.ranks[rows]
        self.bridged = np.zeros(count, bool)
        self.bridged[self.inner] = True
        self.field = Field(self.model, self.bridged)
        self.tick = system.direction * (system.dt or 0.0) / ROUND
        self.ladder = stepping.new_ladder(self.x, self.v)
        self.pulls, self.rates = np.zeros((count if system.forces else 0, 3)), self.transfer.copy()
        #: The solid that each body has entered, or -1; and the sums since the start.
        self.touched, self.work = np.full(count, -1), np.zeros(1)
        self.state |= self.ladder._asdict() | {"pulls": self.pulls, "rates": self.rates}
        self.state |= {"touched": self.touched, "work": self.work}
        if self.listed:
            self.state |= {f"listed_{k}": array for k, array in self.listed.gauss.state.items()}
        self._first_jerks: tuple[float, Floats] | None = None

    @classmethod
    def check(cls, system: System) -> None:
        if what := obstacle(system.state, system.forces):
            raise SceneError(
                f'physics.integrator: "blocks" cannot follow {what}. Use the integrator "auto"'
            )

    @classmethod
    def start(cls, system: System) -> Integrator:
        """Without a crowd, nothing is left but what `gauss` does in any case."""
        return cls(system) if in_medium(system.state).any() else Gauss.start(system)

    def _needs_gravity_callback(self, massive: int) -> bool:
        return True

    def follow(self, trails: TrailBuffer) -> None:
        super().follow(trails)
        if self.listed:
            places = np.full(len(self.x) + 1, -1)
            places[self.inner] = np.arange(len(self.inner))
            own = places[self.trails.rows]
            self.listed.gauss.follow(trails._replace(rows=own))
            self.trails = trails._replace(rows=np.where(own < 0, self.trails.rows, -1))

    def _time(self, slot: int) -> float:
        clock = self.ladder.clock
        return float(self.system.time + (clock[ROUNDS] + clock[slot] / ROUND) * ROUND * self.tick)

    def time_taken(self) -> float:
        return self.listed.gauss.time_taken() if self.listed else self._time(NOW)

    def advance(self, target: float, steps: int) -> Stop:
        """One tick at most, as any may be a sum over all bodies."""
        if len(merging := self._merging()):
            return Stop(CONTACT, self._time(NOW), self.system_pairs(merging))
        time = self._time(NEXT)
        early = (target - time) * self.tick < 0
        if self.listed and self.ladder.clock[NEXT]:
            stop = self.listed.gauss.advance(target if early else time, steps)
            if stop.reason != REACHED:
                pairs = np.append(self.inner, -1)[stop.pairs]
                return Stop(stop.reason, stop.time, self.system_pairs(pairs))
        if early:
            return Stop(REACHED, target)
        if (culprit := self._take_tick()) is not None:
            return self.singular_at(time, culprit)
        if len(merging := self._merging()):
            return Stop(CONTACT, time, self.system_pairs(merging))
        whole_round = self.ladder.clock[ROUNDS] and not self.ladder.clock[NOW]
        return Stop(self.look_for_escapes() if whole_round else BUSY, time)

    def _merging(self) -> Rows:
        rows = np.flatnonzero(self.touched >= 0)
        ripe = self.work[0] >= _SUMS_BEFORE_MERGING or self.gravity.solid[rows].any()
        return np.column_stack([rows, self.touched[rows]])[: None if ripe else 0]

    def _predicted(self, ladder: Ladder, time: float, elapsed: float) -> Moment:
        """At a time, which is `elapsed` after the last tick."""
        x, v = np.empty_like(self.x), np.empty_like(self.x)
        stepping.predict(ladder, self.tick, elapsed, x, v)
        transfer, inner = self.transfer.copy(), self.inner
        if self.listed and elapsed:
            x[inner], own, given = self.listed.gauss.moment(time)
            v[inner] += own - self._kicked()
            transfer += given
        return Moment(x, v, transfer)

    def _kicked(self) -> Floats:
        """The velocities with which the listed bodies left the last tick."""
        ladder = self.ladder
        h = (ladder.clock[NEXT] - ladder.clock[NOW]) * self.tick
        return self.v[self.inner] + 0.5 * h * ladder.a[self.inner]

    def _forces(self, time: float, x: Floats, v: Floats, due: np.ndarray) -> tuple[Floats, ...]:
        """As `Field.at`, without what the listed bodies do to each other."""
        a, pulls, rates = self.field.at(time, x, v, due, self.pulls)
        if self.listed and due[self.inner[0]]:
            own, own_rates = self.listed.own_forces(time, x[self.inner], v[self.inner])
            a[np.searchsorted(np.flatnonzero(due), self.inner)] -= own
            rates = rates - own_rates
        return a, pulls, rates

    def _forces_and_steps(self, time: float, x: Floats, v: Floats, due: np.ndarray) -> Any:
        return *self._forces(time, x, v, due), *self._next_steps(np.flatnonzero(due), x, v)

    def _take_tick(self) -> int | None:
        """Returns a row that is singular. Then, or if a force raises, nothing has changed."""
        ladder, time = self.ladder, self._time(NEXT)
        h, due = (
            (ladder.clock[NEXT] - ladder.clock[NOW]) * self.tick,
            ladder.due == ladder.clock[NEXT],
        )
        rows, (x, v, transfer) = np.flatnonzero(due), self._predicted(ladder, time, h)
        a, pulls, rates, lengths, touched = self._forces_and_steps(time, x, v, due)
        if not (np.isfinite(a).all() and (lengths >= 1).all()):
            return int(rows[(np.isfinite(a).all(axis=1) & (lengths >= 1)).argmin()])
        stepping.take_steps(ladder, self.tick, rows, x, v, a, lengths)
        self.transfer[:] = transfer + 0.5 * h * (self.rates + rates)
        self.pulls[:], self.rates[:], self.touched[rows] = pulls, rates, touched
        self.work += _TREE_SHARE + len(rows) / len(x)
        if self.listed:
            ladder.due[self.inner] = ladder.clock[NEXT]
            self.listed.restart(time, x[self.inner], self._kicked())
        _report(self.trails, ladder, time)
        return None

    def _next_steps(self, rows: Rows, x: Floats, v: Floats) -> tuple[Floats, Rows]:
        """For the rows that are due: their steps in ticks, and the solids that they are in."""
        lengths, touched, system = np.empty(len(rows)), self.touched[rows], self.system
        stepping.longest_steps(self.ladder, rows, lengths)
        softening = max(system.softening, system.crowd_softening, system.min_distance)
        gm = self.gravity.gm[rows] * self.medium[rows]
        # Judged where they begin, steps are too long on the way in, and a crowd loses energy.
        last = (self.ladder.due[rows] - self.ladder.began[rows]) * self.tick
        tick = self.caution * self.tick
        halfway = x.take(rows, axis=0) + 0.5 * last[:, None] * v.take(rows, axis=0)
        suit_medium(halfway, gm, softening, tick, lengths)
        if self.medium.all():
            return lengths, touched
        exact, pulling = ~self.medium, self.gravity.gm > 0
        free = exact & ~self.bridged
        for passing, others, contact in (
            (~self.bridged, exact, True),
            (free, self.medium & pulling, False),
            (self.bridged, ~self.bridged & pulling, False),
        ):
            some = np.flatnonzero(passing[rows])
            found = lengths[some], touched[some]
            pairs = rows[some], np.flatnonzero(others)
            suit_passes(self.gravity, x, v, *pairs, contact, tick, *found)
            lengths[some], touched[some] = found
        return lengths, touched

    def moment(self, time: float) -> Moment:
        ladder, now = self.ladder, self._time(NOW)
        if not ladder.clock[ROUNDS] and time != self.system.time:
            ladder = ladder._replace(jerk=self._jerks(now if ladder.clock[NOW] else time))
        x, v, transfer = self._predicted(ladder, time, time - now)
        return Moment(self.unsorted(x), self.unsorted(v), transfer + (time - now) * self.rates)

    def _jerks(self, time: float) -> Floats:
        """A body in its first step has no past to go by, so its acceleration is found again."""
        if self._first_jerks is None or self._first_jerks[0] != time:
            ladder, jerks = self.ladder, self.ladder.jerk.copy()
            x, v, _ = self._predicted(ladder, time, time - self._time(NOW))
            if (first := ladder.began == 0).any():
                change = self._forces(time, x, v, first)[0] - ladder.a[first]
                change[~np.isfinite(change)] = 0
                jerks[first] = change / ((time - self.system.time) or math.inf)
            self._first_jerks = time, jerks
        return self._first_jerks[1]


@lean_kernel
def _report(trails: TrailBuffer, ladder: Ladder, time: float) -> None:
    for m, i in enumerate(trails.rows):
        if i >= 0 and ladder.began[i] == ladder.clock[NOW]:
            record(trails, m, time, load3(ladder.x, i), load3(ladder.v, i), load3(ladder.a, i))
