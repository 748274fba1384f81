"""Edits that read the state in which they land, since the bodies move on while a person types."""

from dataclasses import dataclass

import numpy as np

from gravity3d.engine.edits import Add, Edit, Update
from gravity3d.engine.orbit_edits import satellites_of
from gravity3d.engine.world import World
from gravity3d.model.body import Body, Orbit
from gravity3d.model.errors import SceneError
from gravity3d.model.orbits import Elements, Floats, hill_radius, parent_of
from gravity3d.model.parents import centre_of, orbit_of
from gravity3d.model.table import BodyTable
from gravity3d.model.wholes import as_wholes

#: Turning each new body on by this many degrees keeps any number of them apart.
GOLDEN_ANGLE = 137.5


def free_name(bodies: BodyTable, base: str) -> str:
    """`base`, or "base 2", "base 3" and so on if that is taken."""
    taken = set(bodies.names[np.strings.startswith(bodies.names, base)].tolist())
    names = (f"{base} {number}" if number > 1 else base for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


class Move(Update):
    """A new position, velocity or orbit for a body, which takes its moons along."""

    def apply(self, world: World) -> World:
        old, new = world.bodies, super().apply(world).bodies
        row = old.row(self.body)
        moons = satellites_of(world, row)[:, None]
        positions = new.positions + moons * (new.positions[row] - old.positions[row])
        velocities = new.velocities + moons * (new.velocities[row] - old.velocities[row])
        return world.replace(bodies=new.replace(positions=positions, velocities=velocities))


@dataclass(frozen=True)
class SetComponent(Edit):
    """Change x, y or z of a body's position or velocity."""

    body: int
    field: str
    axis: int
    value: float

    def apply(self, world: World) -> World:
        vector = list(getattr(world.bodies.body(world.bodies.row(self.body)), self.field))
        vector[self.axis] = self.value
        return Move(self.body, {self.field: vector}).apply(world)

    def describe(self, bodies: BodyTable) -> str:
        return Update(self.body, {self.field: None}).describe(bodies)


def parent_velocity(bodies: BodyTable, orbit: Elements | None) -> Floats:
    """That of what a body orbits, from which its speed is counted. With no orbit, rest."""
    if orbit is None:
        return np.zeros(3)
    return centre_of(bodies, [bodies.row(name) for name in orbit.parents], 0.0, 1.0)[2]


@dataclass(frozen=True)
class SetSpeed(Edit):
    """Change how fast a body goes past what it orbits, and keep its direction."""

    body: int
    speed: float

    def apply(self, world: World) -> World:
        bodies, row = as_wholes(world.bodies), world.bodies.row(self.body)
        base = parent_velocity(bodies, orbit_of(bodies, row, world.units.G))
        relative = bodies.velocities[row] - base
        if self.speed < 0:
            raise SceneError("a speed cannot be negative")
        if self.speed and not relative.any():
            raise SceneError("it is at rest, and so has no direction. Drag the ring beside it")
        velocity = base + relative * (self.speed / (np.linalg.norm(relative) or 1.0))
        return Move(self.body, {"velocity": velocity.tolist()}).apply(world)

    def describe(self, bodies: BodyTable) -> str:
        return Update(self.body, {"velocity": None}).describe(bodies)


@dataclass(frozen=True)
class SetElement(Edit):
    """Change one orbital element of a body, and keep the others."""

    body: int
    element: str
    value: float

    def apply(self, world: World) -> World:
        now = orbit_of(world.bodies, world.bodies.row(self.body), world.units.G)
        if now is None:
            raise SceneError("this body has nothing to orbit")
        kept = ("around", "e", "i", "node", "periapsis", "true_anomaly")
        given = {name: getattr(now, name) for name in kept} | {self.element: self.value}
        if self.element not in ("a", "q", "period"):
            # Between an ellipse and an open curve, a has no value that suits both.
            same_shape = (1 - given["e"]) * now.a > 0 and np.isfinite(now.a)
            given |= {"a": now.a} if same_shape else {"q": now.q}
        return Move(self.body, {"orbit": Orbit(**given)}).apply(world)

    def describe(self, bodies: BodyTable) -> str:
        return Update(self.body, {"orbit": None}).describe(bodies)


@dataclass(frozen=True)
class Duplicate(Edit):
    """A copy further along the same orbit, or beside a body that has none."""

    body: int
    reach: float  # about the size of what is in view

    def apply(self, world: World) -> World:
        bodies = world.bodies
        row = bodies.row(self.body)
        if len(bodies.whole(row)) > 1:
            raise SceneError("a fluid body cannot be duplicated. Gather it first")
        original = bodies.body(row)
        copy = dict(original) | {"name": free_name(bodies, f"{str(original.name)[:180]} copy")}
        now = orbit_of(bodies, row, world.units.G)
        if now is None or now.e >= 1 or now.q == 0:
            aside = max(0.1 * self.reach, 4 * original.radius)
            return Add(Body(**copy | {"position": original.position + (0, aside, 0)})).apply(world)  # noqa: RUF005
        shape = {key: getattr(now, key) for key in ("around", "q", "e", "i", "node", "periapsis")}
        ahead = now.mean_anomaly + GOLDEN_ANGLE * (world.next_id - self.body)
        del copy["position"], copy["velocity"]
        return Add(Body(**copy | {"orbit": Orbit(**shape, mean_anomaly=ahead)})).apply(world)

    def describe(self, bodies: BodyTable) -> str:
        return f"Duplicate {bodies.names[bodies.row(self.body)]}"


@dataclass(frozen=True)
class AddSatellite(Edit):
    """A light body on a circle about a parent, by default the heaviest. With none, a star."""

    parent: int | None
    reach: float  # about the size of what is in view

    def apply(self, world: World) -> World:
        bodies = as_wholes(world.bodies)
        masses, positions = bodies.masses, bodies.positions
        if not masses.any():
            star = Body(free_name(bodies, "Star"), kind="star", mass=1, radius=0.01 * self.reach)
            return Add(star).apply(world)
        row = int(np.argmax(masses)) if self.parent is None else bodies.row(self.parent)
        row = row if masses[row] > 0 else int(np.argmax(masses))
        a = self.reach * (0.12 + 0.2 * (world.next_id * GOLDEN_ANGLE / 360 % 1))
        above = parent_of(row, masses, positions)
        is_moon = above is not None and masses[above] > 20 * masses[row]
        if is_moon:  # well inside the parent's Hill sphere
            distance = np.linalg.norm(positions[row] - positions[above])
            a = min(a, 0.3 * float(hill_radius(distance, masses[row], masses[above])))
        body = Body(
            free_name(bodies, "Moon" if is_moon else "Planet"),
            kind="moon" if is_moon else "planet",
            mass=masses[row] * (1e-2 if is_moon else 1e-3),
            radius=0.2 * min(bodies.radii[row], 0.1 * a),
            orbit=Orbit(
                around=str(bodies.names[row]),
                a=max(a, 3 * bodies.radii[row]),
                mean_anomaly=world.next_id * GOLDEN_ANGLE,
            ),
        )
        return Add(body).apply(world)

    def describe(self, bodies: BodyTable) -> str:
        return "Add a body"
