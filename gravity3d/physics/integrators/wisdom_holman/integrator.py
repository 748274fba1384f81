"""The Wisdom-Holman map, for many orbits about one dominant body (Wisdom and Holman 1991).

A step is half a drift, a kick and half a drift. The halves of successive steps are joined, so the
stored state lies at a kick, and `moment` finishes a copy of it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....kernels.closure import Callback, Closure
from ....kernels.lanes import LANES
from ....kernels.threads import chunk_bounds, run_chunks
from ....model.errors import SceneError
from ....model.orbits import Floats
from ...collisions.detect import near_pairs, sags
from ...diagnostics.megno import Megno
from ...gravity.mixed import gravity_in
from ...system import Rows, System
from ..base import BUSY, CONTACT, ESCAPE, REACHED, SINGULAR, SWITCH, Integrator, Moment, Stop
from ..centre import centre_refusal
from . import step as kernels
from .jacobi import broken_rows, chain_depths, disturbance, heavy_orbits_meet, make_chain, to_jacobi
from .shadow import shadow_observer
from .step import Map, Phase

#: A step of this many blocks of test particles is worth a thread of its own.
BLOCKS_PER_CHUNK = 512
#: Moons get nothing from the drift about the central body, and need as many steps as in leapfrog.
STEPS_WITH_MOONS = 40
_ADVICE = 'Use the integrator "auto"'


class WisdomHolman(Integrator):
    steps_per_radian = 5
    motion = tuple(f"{name}_{turn}" for name in Phase._fields for turn in (0, 1))

    def __init__(self, system: System, depths: Floats | None = None) -> None:
        gm = system.G * system.masses
        if depths is None:
            depths = chain_depths(gm, system.positions, system.velocities)
        super().__init__(system, np.lexsort((depths, gm == 0)))
        self.h = system.direction * (system.dt or 0.0)
        # Test particles feel plain gravity only. With any other force, tracers are links.
        linked = self.gravity.massive if self.forces is None else len(gm)
        self.chain = make_chain(system, self.gravity.gm, depths[self.order], linked)
        start = to_jacobi(self.chain, self.x, self.v, self.transfer)
        self.phases = start, Phase(*map(np.copy, start))
        self.ws = self.model.workspace(self.x[:linked].copy(), self.v[:linked])
        self.taken = np.zeros(1, np.int64)
        self.state = {"taken": self.taken, "escaped": self.escaped, "depths": depths}
        for turn, phase in enumerate(self.phases):
            self.state |= {f"{name}_{turn}": array for name, array in phase._asdict().items()}
        self.pairs = self.listed_pairs(len(self.x))
        self.chunks = max(len(self.chain.anchors) // BLOCKS_PER_CHUNK, 1)
        self._threads = Callback(self._step_particles_now)
        threads = self._threads.address if self.chunks > 1 else 0
        self.map = Map(self.chain, self.ws, self.phases, self.taken, system.time, self.h, threads)

    @classmethod
    def check(cls, system: System) -> None:
        where = 'physics.integrator: "wisdom-holman"'
        if reason := centre_refusal(system.state):
            raise SceneError(f"{where} {reason}. {_ADVICE}")
        share = disturbance(system)
        if not share <= 0.1:
            found = f"{share:.0%} of" if share < 1 else "stronger than"
            raise SceneError(
                f"{where} needs nearly Keplerian orbits about the heaviest body, but here the "
                f"other forces are {found} its pull, and the limit is 10%. {_ADVICE}"
            )
        if heavy_orbits_meet(system):
            raise SceneError(f"{where} can't follow heavy bodies that come close. {_ADVICE}")

    @classmethod
    def resolution(cls, masses: Floats, positions: Floats) -> float:
        if len(masses) < 3:
            return cls.steps_per_radian
        heavy = np.argsort(-masses, kind="stable")[:2000]
        hosts = heavy[:100]
        distances = np.linalg.norm(positions[heavy, None] - positions[hosts], axis=2)
        distances[distances == 0] = np.inf
        rulers = (masses[hosts] / distances**3).argmax(axis=1)  # by the quickest orbit
        return STEPS_WITH_MOONS if rulers[1:].any() else cls.steps_per_radian

    def restored(self, saved: dict[str, NDArray[Any]]) -> Integrator:
        """A run from a file knows only its present positions, which may suggest another chain."""
        if np.array_equal(saved["depths"], self.state["depths"]):
            return super().restored(saved)
        return WisdomHolman(self.system, saved["depths"].copy()).restored(saved)

    def _needs_gravity_callback(self, massive: int) -> bool:
        return massive**2 > self.inner_pair_limit

    @property
    def pauses_each_step(self) -> bool:
        return self.pairs is None or self.chunks > 1

    def megno_observer(self, megno: Megno) -> Closure | None:
        in_python = self.model.calls_python or self.pauses_each_step
        if in_python or (self.gravity.bouncing and len(self.monitor.pairs)):  # it may give way
            return None
        return shadow_observer(megno, self.map, self.gravity, self.forces, self.monitor)

    def advance(self, target: float, steps: int) -> Stop:
        system, parts = self.system, (self.map, self.gravity, self.forces, self.monitor)
        if not self.taken[0]:  # a drift would part bodies at one place by a hair, and hide them
            if (
                broken := broken_rows(gravity_in(system, self.x, self.gravity.gm, self.order))
            ).size:
                return self.singular_at(system.time, broken[0])
            if self._may_bounce(self.phases[0]):
                return Stop(SWITCH, system.time)
        calls, each = (steps, 1) if self.pairs is None else (1, steps)
        for _ in range(calls):
            status = kernels.advance(*parts, target, each)
            if self.pairs is None and status in (BUSY, ESCAPE):
                status = SWITCH if self._may_bounce(self._phases_of(0)[1]) else status
                status = CONTACT if len(self._mergers()) else status
            if status != BUSY:
                break
        self._threads.raise_pending()
        self.model.raise_pending()
        if status == SINGULAR:
            return self._singularity()
        if status == CONTACT:
            return Stop(CONTACT, float(self.ws.clock[0]), self.system_pairs(self._mergers()))
        return Stop(status, target if status == REACHED else float(self.ws.clock[0]))

    def time_taken(self) -> float:
        return float(self.system.time + max(self.taken[0] - 0.5, 0) * self.h)

    def moment(self, time: float) -> Moment:
        """Finish the stored step, and go on or back from its end by a short step of its own."""
        taken = int(self.taken[0])
        stored = self.phases[taken % 2]
        rest = time - (self.system.time + taken * self.h)
        phase = Phase(*map(np.copy, stored))
        self.ws.clock[0] = time - rest / 2
        status = self._step(stored, phase, (self.h * (taken > 0) + rest) / 2, rest)
        self.model.raise_pending()
        if status == SINGULAR:  # show the orbits without the kick; `advance` will name the cause
            self._step(stored, phase, self.h / 2 * (taken > 0) + rest, 0.0)
        elif rest:
            self._step(phase, phase, rest / 2, 0.0)
        return Moment(self.unsorted(phase.x), self.unsorted(phase.v), phase.transfer)

    def _step(self, old: Phase, new: Phase, drift: float, kick: float) -> int:
        parts = self.chain, self.gravity, self.forces, self.ws
        status = kernels.step_chain(*parts, old, new, drift, kick)
        if status == BUSY and len(self.chain.anchors):
            self._step_particles(old, new, drift, kick)
        return SINGULAR if np.isnan(new.centre).any() else status

    def _phases_of(self, ahead: int) -> tuple[Phase, Phase, float]:
        """The phases at both ends of the last step (0) or the next (1), and its drift."""
        step = int(self.taken[0]) + ahead
        return self.phases[1 - step % 2], self.phases[step % 2], self.h if step > 1 else self.h / 2

    def _step_particles_now(self) -> None:
        self._step_particles(*self._phases_of(1), self.h)

    def _step_particles(self, old: Phase, new: Phase, drift: float, kick: float) -> None:
        def step_chunk(chunk: int) -> None:
            blocks = chunk_bounds(len(self.chain.anchors), chunk, self.chunks)
            kernels.step_test_particles(self.chain, self.gravity, old, new, drift, kick, *blocks)

        run_chunks(step_chunk, self.chunks)

    def _mergers(self) -> Rows:
        """What met in the last step."""
        (old, new, h), pairs = self._phases_of(0), self.pairs
        if pairs is None:
            shift, rows = new.x - old.x, np.arange(1, len(self.x))
            pairs = near_pairs(self.gravity, old.x, shift, sags(shift - h * old.v))
            pairs = np.vstack([np.column_stack([0 * rows, rows]), pairs[pairs[:, 0] > 0]])
        return pairs[: kernels.find_mergers(self.gravity, old, new, self.chain.shift, pairs, h)]

    def _may_bounce(self, now: Phase) -> bool:
        pairs = self.pairs
        if pairs is None and self.gravity.bouncing:
            reach = 2 * abs(self.h) * np.linalg.norm(now.v, axis=1)
            pairs = near_pairs(self.gravity, now.x, None, reach)
        return pairs is not None and kernels.may_bounce(self.gravity, now, pairs, self.h)

    def _singularity(self) -> Stop:
        good, failed, _ = self._phases_of(1)
        self.x[:] = good.x
        # The chain spreads a NaN to every body, so look at where it first shows.
        links = np.pad(self.chain.rows, (0, -len(self.chain.rows) % LANES))
        slots = np.append(links, np.arange(len(self.ws.x), len(self.x)))
        drifted, kicked = (slots[broken_rows(_rows(b)[: len(slots)])] for b in (failed.q, failed.p))
        culprits = np.concatenate([drifted, broken_rows(self.ws.a[1:]) + 1, kicked, [0]])
        return self.singular_at(self.time_taken(), culprits[0])


def _rows(blocks: Floats) -> Floats:
    return blocks.transpose(0, 2, 1).reshape(-1, 3)
