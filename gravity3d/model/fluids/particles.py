"""A body becomes the particles of a fluid."""

import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from ..body import Body, Changes, Fluid
from ..columns.fluid import FLUID
from ..errors import SceneError, located
from ..orbits import Floats, parent_of
from ..rotation import Moment, body_axes
from ..table import BLACK_HOLE, MOON, PARTICLE, BodyTable, check_count, free_names
from ..units import UnitSystem
from .layers import structure_of
from .shells import particles_of

#: ω² R³ / GM, beyond which a body that turns as one sheds its equator.
_FASTEST_SPIN = 0.3
#: What the body's own row takes from the particle at its centre, and what it gives up.
_TAKEN = ("masses", "radii", "positions", "velocities", "smooth", *(c.plural for c in FLUID))
_GIVEN_UP = ("j2", "j4", "j6", "flattenings")


def with_fluids(moment: Moment, given: Iterable[Body | Changes], first_row: int = 0) -> BodyTable:
    """The bodies of a moment, once each row from `first_row` on has had the `fluid` given for it.

    A body's row becomes the particle at its centre, and keeps its id, name and looks, so whatever
    followed the body follows that. The others come last, and all are a group of the same name.
    """
    bodies = moment.bodies
    for row, body in enumerate(given, first_row):
        if body.fluid is not None:
            with located(f'body "{bodies.names[row]}": fluid'):
                check_count(len(bodies) + body.fluid.count - 1)
                bodies = _replaced(bodies, row, _particles(moment, row, body.fluid))
    return bodies


def _replaced(bodies: BodyTable, row: int, made: BodyTable) -> BodyTable:
    names = free_names(str(bodies.names[row]), len(made), bodies)
    made = made.replace(names=np.roll(names, 1))
    joined = BodyTable.join([bodies, made.take(slice(1, None))])
    arrays = {name: getattr(joined, name).copy() for name in (*_TAKEN, *_GIVEN_UP, "groups")}
    for name in (*_TAKEN, *_GIVEN_UP):
        arrays[name][row] = getattr(made, name)[0]
    arrays["groups"][row] = joined.groups[-1]
    ids = np.append(bodies.ids, bodies.ids[-1] + np.arange(1, len(made)))
    return joined.replace(**arrays, ids=ids)


def obstacle(bodies: BodyTable, row: int) -> str | None:
    """Why a body cannot be made fluid, in words."""
    if bodies.materials[row] and bodies.is_fluid[row]:
        return "it is fluid already"
    if bodies.kinds[row] == BLACK_HOLE:
        return "a black hole cannot be fluid"
    if not (bodies.masses[row] and bodies.radii[row]):
        return "it needs a mass and a radius"
    return "a pinned body cannot be fluid" if bodies.pinned[row] else None


def _particles(moment: Moment, row: int, fluid: Fluid) -> BodyTable:
    bodies, units = moment.bodies, moment.units
    if why := obstacle(bodies, row) or (
        not units.G and "with G = 0 nothing would hold it together"
    ):
        raise SceneError(why)
    body, (axes,) = bodies.body(row), body_axes(moment, [row])
    omega = _spin(bodies, row, axes[2])
    if (whirl := omega**2 * body.radius**3 / (units.G * body.mass)) > _FASTEST_SPIN:
        slowest = math.tau / abs(omega) * math.sqrt(whirl / _FASTEST_SPIN)
        raise SceneError(
            "it turns too fast to hold together. Its rotation_period must be at least "
            + units.time_text(1.005 * slowest, 3)
        )
    bare = Body(mass=body.mass, radius=body.radius, kind=body.kind, flattening=body.flattening)
    own, arrays = _in_own_axes(bare, fluid, omega, units)
    x = own @ axes
    made = BodyTable.from_arrays(
        positions=x + body.position,
        velocities=np.cross(omega * axes[2], x) + body.velocity,
        kinds=PARTICLE,
        smooth=True,
        colors=bodies.colors[row],
        group=body.name,
        **arrays,
    )
    return made.replace(surfaces=np.full(fluid.count, body.surface, made.surfaces.dtype))


@lru_cache(4)  # an edit is tried before it is made, and a scene is checked at each change
def _in_own_axes(body: Body, fluid: Fluid, omega: float, units: UnitSystem) -> tuple[Floats, dict]:
    """The places about the centre of mass, and the other columns."""
    profile = structure_of(body, fluid, omega, units)
    arrays = particles_of(profile, fluid.count)._asdict()
    x, radius = arrays.pop("x"), profile.radius
    x -= arrays["masses"] @ x / body.mass
    # The Darwin-Radau relation gives the flattening.
    whirl, inertia = omega**2 * radius**3 / (units.G * body.mass), profile.inertia / body.mass
    polar = 1 - 2.5 * whirl / (1 + (2.5 - 3.75 * inertia / radius**2) ** 2)
    arrays |= {"birthplaces": x / radius, "adiabatic_indices": profile.gamma}
    return x * np.array([1, 1, polar]) / np.cbrt(polar), arrays


def _spin(bodies: BodyTable, row: int, north: Floats) -> float:
    """Radians in a unit of time, about its pole. A locked moon turns with its orbit."""
    if period := bodies.rotation_periods[row]:
        return float(math.tau / period)
    locked = bodies.kinds[row] == MOON and bodies.is_individual[row]
    if not locked or (planet := parent_of(row, bodies.masses, bodies.positions)) is None:
        return 0.0
    x, v = (part[row] - part[planet] for part in (bodies.positions, bodies.velocities))
    return float(np.cross(x, v) @ north / (x @ x))
