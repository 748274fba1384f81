"""Whether a system is one for the hybrid map, and the step that suits it.

Large systems are judged by a sample. The limits are round numbers, which the tests hold to account.
"""

import math
from collections.abc import Iterable

import numpy as np

from ....model.orbits import Floats, conic_of, lengths
from ....model.parents import dominant_bodies
from ....model.table import BodyTable
from ...force import Force, Rows, State
from ..centre import centre_refusal

#: A step is this many radians of the crowd's quicker orbits: 25 steps in a turn.
RADIANS = 0.25
#: The share of the crowd that may be quicker than that, and the bodies by which it is judged.
_QUICKER, _SAMPLE = 0.02, 500
#: So many of the heaviest bodies are looked at as planets.
_PLANETS = 16
#: Moons set the step only if there are more than this: a ring. Fewer move in their planet's group.
_FEW_MOONS = 30
#: The error that kicks may make in the pull of a planet which is quicker than the crowd.
_ALIASING = 1e-8
#: `auto` wants all but a few bodies, which the core can hold, to be this light together beside the
#: centre. The error of the map goes as the square of that share.
_FEW_HEAVY, _LIGHT = 4, 0.02


def refusal(state: State) -> str | None:
    """Why the map cannot follow a system at all, as the end of a sentence; or None."""
    if state.physics.collision_rule.breaking:
        return "sticks bodies together as they touch, and so can't tell how they would break"
    return centre_refusal(state)


def suits(state: State, forces: Iterable[Force]) -> bool:
    """Whether the map follows a system closely enough to stand in for an adaptive integrator."""
    masses = state.bodies.masses
    if refusal(state) or any(force.limit_step for force in forces):
        return False
    return bool(np.sort(masses[masses > 0])[:-_FEW_HEAVY].sum() < _LIGHT * masses.max())


def count_moons(state: State) -> float:
    """About how many masses and solids orbit a planet, and not the centre."""
    bodies = state.bodies
    return _rulers(bodies, np.flatnonzero((bodies.masses > 0) | (bodies.radii > 0)))[2]


def _rulers(bodies: BodyTable, rows: Rows) -> tuple[Rows, Rows, float]:
    """A sample of some rows, the body with the strongest tide on each, and how many are moons."""
    centre, stride = int(bodies.masses.argmax()), -(-len(rows) // _SAMPLE)
    rows, hosts = rows[::stride], np.union1d(dominant_bodies(bodies, _PLANETS), [centre])
    distances = np.linalg.norm(bodies.positions[rows, None] - bodies.positions[hosts], axis=2)
    distances[(distances == 0) | (bodies.masses[hosts] < bodies.masses[rows, None])] = np.inf
    rulers = hosts[(bodies.masses[hosts] / distances**3).argmax(axis=1)]
    rulers[rows == centre] = centre
    return rows, rulers, stride * int(np.count_nonzero(rulers != centre))


def natural_step(state: State) -> float:
    """The `dt` that gravity asks for. The map halves it by itself where that is better."""
    bodies, planets = state.bodies, dominant_bodies(state.bodies, _PLANETS)
    if not bodies.masses.any():
        return math.inf
    centre, (rows, rulers, moons) = bodies.masses.argmax(), _rulers(bodies, np.arange(len(bodies)))
    if moons <= _FEW_MOONS:
        rulers[:] = centre
    times = _radian_times(state, rows, rulers)
    if not len(times := times[np.isfinite(times)]):
        return math.inf
    usual = float(np.quantile(times, _QUICKER, method="lower"))
    # A planet's pull on the crowd varies twice an orbit, by its mass times (a / r)². The error of
    # two Gauss points is that, times the fourth power of the angle over 4320.
    own = _radian_times(state, planets, np.full(len(planets), centre))
    swings = bodies.masses[planets] / bodies.masses[centre] * np.minimum(own / usual, 1) ** (4 / 3)
    angles = np.maximum(0.5 * (4320 * _ALIASING / swings) ** 0.25, RADIANS)
    return float((angles * own)[swings > _ALIASING].min(initial=RADIANS * usual))


def _radian_times(state: State, rows: Rows, centres: Rows) -> Floats:
    """The time for a radian at periapsis. A plunge counts as turning half-way: the core has it."""
    bodies = state.bodies
    r, v = (u[rows] - u[centres] for u in (bodies.positions, bodies.velocities))
    gm = state.units.G * (bodies.masses[rows] + bodies.masses[centres])
    orbits, distances = conic_of(gm, r, v), lengths(r)
    with np.errstate(all="ignore"):
        size = np.where(orbits.a > 0, np.minimum(orbits.a, 2 * distances), distances)
        nearest = np.maximum(orbits.periapsis, size / 2)
        times = nearest / np.sqrt(gm * (2 / nearest - 1 / orbits.a))
    return np.where(times > 0, times, np.inf)
