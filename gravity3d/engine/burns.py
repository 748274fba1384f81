"""What a burn does to a velocity, and when a body reaches the apsis that a burn waits for."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..model.body import Burn
from ..model.errors import SceneError, located
from ..model.events import Event
from ..model.orbits import Floats, conic_of, lengths
from ..model.parents import centre_of, dominant_bodies, parents_in
from ..model.wholes import as_wholes
from .snapshot import Snapshot
from .world import World

if TYPE_CHECKING:
    from ..physics.system import System

#: A waiting burn is looked at again after at most this many radians of its body's motion.
_STRIDE = 0.2
#: In the same measure, how far before or after an apsis counts as being there.
_EARLY, _LATE = 1e-10, 1e-6
#: An orbit with a smaller eccentricity has an apsis everywhere.
_ROUND = 1e-9


class Relative(NamedTuple):
    """A body's motion about some rows, whose GM is `gm`. With no rows it is about the origin."""

    parents: list[int]
    gm: float
    x: Floats
    v: Floats

    @property
    def period(self) -> float | None:
        """None for an open orbit."""
        a = float(conic_of(self.gm, self.x, self.v).a) if self.gm else 0.0
        return math.tau * math.sqrt(a**3 / self.gm) if 0 < a < math.inf else None

    @property
    def axes(self) -> Floats:
        """The prograde, radial and normal directions, as the rows of (3, 3)."""
        x, y, z = np.eye(3)
        prograde = _first_direction(self.v, np.cross(z, self.x), y)
        spins = np.cross([self.x / (lengths(self.x) or 1), np.cross(prograde, z), x], prograde)
        normal = _first_direction(*(spin * (lengths(spin) > 1e-12) for spin in spins))
        return np.array([prograde, np.cross(prograde, normal), normal])


def _first_direction(*vectors: Floats) -> Floats:
    """The later ones serve a body that is at rest, or falls straight."""
    return next(vector / size for vector in vectors if (size := lengths(vector)))


def relative(world: World | Snapshot, row: int, around: str | None = None) -> Relative:
    """About a named body, or else about what the row orbits."""
    bodies, G = as_wholes(world.bodies), world.units.G
    if around is None:
        parents = parents_in(bodies, row, G)
    else:
        with located("burn.around"):
            if (parents := [bodies.row(around)]) == [row]:
                raise SceneError("a body cannot orbit itself")
    gm, x, v = centre_of(bodies, parents, bodies.masses[row], G) if parents else (0.0, 0.0, 0.0)
    return Relative(parents, gm, bodies.positions[row] - x, bodies.velocities[row] - v)


def velocity_change(burn: Burn, world: World, row: int) -> Floats:
    return [burn.prograde, burn.radial, burn.normal] @ relative(world, row, burn.around).axes


def radian_time(world: World, row: int, motion: Relative) -> float:
    """The least time in which a body turns a radian about its parent, or passes a heavy body."""
    bodies, r = world.bodies, float(lengths(motion.x))
    others = np.setdiff1d(dominant_bodies(bodies), [row])
    x, v = (
        lengths(np.vstack([own, values[others] - values[row]]))
        for own, values in ((motion.x, bodies.positions), (motion.v, bodies.velocities))
    )
    passing = np.divide(x, v, out=np.full(len(x), np.inf), where=x * v > 0).min()
    return min(float(passing), math.sqrt(r**3 / motion.gm) if motion.gm * r else math.inf)


def wait_for_apsis(event: Event, world: World, system: "System") -> float:
    """How long until a waiting burn is looked at again; 0 if it is due, or can never be.

    A run cannot step back, so it closes in on r·v = 0 from before, by halves of Newton's step.
    That reads the run without disturbing it, at times that depend on the run alone.
    """
    from ..physics.accelerations import accelerations_now

    bodies, burn = world.bodies, event.burn
    assert burn is not None
    try:
        motion = relative(world, row := bodies.row(str(event.change)), burn.around)
    except SceneError:  # the edit will be skipped, and say why
        return 0.0
    if (radian := radian_time(world, row, motion)) == math.inf:
        return 0.0
    pulls = accelerations_now(system)
    pull = pulls[row]
    if motion.parents:
        pull = pull - centre_of(bodies.replace(velocities=pulls), motion.parents, 0.0, 0.0)[2]
    sign, (_, _, x, v) = (1 if burn.apsis == "periapsis" else -1), motion
    rate, growth = sign * float(x @ v), sign * float(v @ v + x @ pull)
    if math.hypot(rate / radian, growth) <= _ROUND * (v @ v):
        return 0.0
    tick, left = 4 * math.ulp(world.time), -rate / growth if growth > 0 else -math.inf
    if -_LATE * radian - tick <= left <= _EARLY * radian + tick:
        return 0.0
    return max(min(_STRIDE * radian, left / 2 if left > 0 else math.inf), tick / 2)
