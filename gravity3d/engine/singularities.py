"""What a person is told when a force becomes infinite."""

import numpy as np

from ..model.errors import SimulationError
from ..model.orbits import lengths
from ..physics.integrators.base import Integrator, Stop
from .world import World


class SingularityError(SimulationError):
    """Two points meet. `time` is the last at which the state is good."""

    def __init__(self, message: str, time: float) -> None:
        super().__init__(message, time)
        self.time = time

    def __str__(self) -> str:
        return str(self.args[0])


def singularity(start: World, integrator: Integrator, stop: Stop, size: float) -> SingularityError:
    bodies, row = start.bodies, stop.pairs[0, 0]
    x = integrator.unsorted(integrator.x)
    others = ((bodies.masses > 0) | (bodies.masses[row] > 0)) & (bodies.ids != bodies.ids[row])
    distances = np.where(others, lengths(x - x[row]), np.inf)
    other, when = distances.argmin(), f"t = {start.units.time_text(stop.time)}"
    added = start.python_forces or start.physics.forces
    if not others.any() or (added and distances[other] > 1e-6 * size):
        text = f'the force on "{bodies.names[row]}" becomes infinite at {when}'
        return SingularityError(text, stop.time)
    first, second = bodies.names[sorted((row, other))]
    return SingularityError(
        f'"{first}" and "{second}" meet at {when}, where the force between two points is '
        "infinite. Give both a radius so that they collide, or set a softening",
        stop.time,
    )
