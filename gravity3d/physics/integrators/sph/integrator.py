"""Block steps on which the particles of fluids also push and heat each other."""

from functools import partial
from typing import Any

import numpy as np

from ....kernels.jit import lean_kernel
from ....kernels.threads import side_by_side
from ....model.errors import SceneError
from ....model.materials import FIRST_CONDENSED, MATERIALS
from ....model.orbits import Floats
from ...system import Rows, System
from ..base import Integrator
from ..blocks.integrator import Blocks
from ..blocks.ladder import NEXT, NOW, Ladder
from ..blocks.roles import obstacle
from .flow import Flow, Found
from .parcels import DENSITY, ENERGY, HEATING, PARCEL_COLUMNS, REACH, carry_all


class Sph(Blocks):
    """Each particle's parcel is as it was at the start of its own step, like its motion."""

    caution = 2.0  # a fluid falls and collapses as one, so its particles' errors add up

    def __init__(self, system: System) -> None:
        super().__init__(system)
        self.flow = Flow(system, self.order)
        self.parcels = self.state["parcels"] = self.flow.first
        self._found: Found | None = None  # by the last call for forces

    @classmethod
    def check(cls, system: System) -> None:
        bodies = system.state.bodies
        if not (fluid := bodies.is_fluid).any():
            return Blocks.check(system)
        if what := obstacle(system.state, ()):  # relativity passes over pairs of particles
            raise SceneError(f"a fluid cannot be followed in a scene with {what}")
        last = bodies.materials[fluid].max()
        if last >= FIRST_CONDENSED and not system.state.units.sizes:
            raise SceneError(f'material: "{MATERIALS[last]}" needs real units, such as "si"')

    @classmethod
    def start(cls, system: System) -> Integrator:
        return cls(system) if system.state.bodies.is_fluid.any() else Blocks.start(system)

    def _elapsed(self, time: float) -> Floats:
        """How far each body is into its step."""
        ladder = self.ladder
        return (ladder.clock[NOW] - ladder.began) * abs(self.tick) + abs(time - self._time(NOW))

    def _pressure(self, time: float, x: Floats, v: Floats, due: np.ndarray) -> Found | None:
        if not due[self.flow.rows].any():
            return None
        left = np.maximum(self.ladder.due - self.ladder.clock[NEXT], 1) * abs(self.tick)
        return self.flow.at(x, v, self.parcels, self._elapsed(time), left * ~due)

    def _forces(self, time: float, x: Floats, v: Floats, due: np.ndarray) -> tuple[Floats, ...]:
        return self._forces_and_steps(time, x, v, due)[:3]

    def _forces_and_steps(self, time: float, x: Floats, v: Floats, due: np.ndarray) -> Any:
        # Each has work for the threads while another builds its tree.
        self._found, (a, pulls, rates), (lengths, touched) = side_by_side(
            partial(self._pressure, time, x, v, due),
            partial(super()._forces, time, x, v, due),
            partial(self._next_steps, np.flatnonzero(due), x, v),
        )
        if self._found:
            a = a + self._found.accelerations.compress(due, axis=0)
            lengths = np.minimum(lengths, self._found.longest[due] / abs(self.tick))
        # A step that was cut short may have been no power of two.
        return a, pulls, rates, _power_of_two(lengths), touched

    def _take_tick(self) -> int | None:
        elapsed = self._elapsed(self._time(NEXT))
        culprit = super()._take_tick()
        if culprit is None and (found := self._found):
            _end_steps(self.parcels, found.rows, found.parcels, elapsed)
            lengths = _power_of_two(found.woken[:, 1] / abs(self.tick)).clip(1).astype(np.int64)
            _wake(self.ladder, found.woken[:, 0].astype(np.int64), lengths)
        return culprit

    def flowing(self, time: float) -> dict[str, Floats]:
        now = self.parcels[:, :3].copy()
        carry_all(self.parcels, self.flow.rows, self._elapsed(time), now)
        return {
            "internal_energies": now[self.ranks, ENERGY],
            "fluid_densities": now[self.ranks, DENSITY],
            "smoothing_lengths": now[self.ranks, REACH] / 2,
        }


def _power_of_two(ticks: Floats) -> Floats:
    """Rounded down. What is not above 0 gives 0."""
    return np.ldexp(0.5 * (ticks > 0), np.frexp(ticks)[1])


@lean_kernel
def _end_steps(parcels: Floats, rows: Rows, found: Floats, steps: Floats) -> None:
    """The heat of a step is the mean of the rates at its ends, as the leapfrog's kick is."""
    for k, i in enumerate(rows):
        energy = parcels[i, ENERGY] + 0.5 * steps[i] * (parcels[i, HEATING] + found[k, HEATING])
        for column in range(PARCEL_COLUMNS):
            parcels[i, column] = found[k, column]
        parcels[i, ENERGY] = max(energy, 0.0)


@lean_kernel
def _wake(ladder: Ladder, rows: Rows, lengths: Rows) -> None:
    """Cut steps short, at the next multiple of a length. They have had no kick to undo."""
    for k, i in enumerate(rows):
        due = (ladder.clock[NOW] // lengths[k] + 1) * lengths[k]
        ladder.due[i] = min(ladder.due[i], max(due, ladder.clock[NEXT]))
