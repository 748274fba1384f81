"""Edits that work out new velocities from the orbits that the bodies have."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..model.errors import SceneError
from ..model.orbits import hill_radius, parent_of
from ..model.parents import parents_in
from ..model.table import BodyTable
from ..model.wholes import as_wholes
from .edits import Edit
from .world import World


def satellites_of(world: World, row: int) -> NDArray[np.bool_]:
    """Which rows a body holds as moons: bound to it, and inside its Hill sphere."""
    bodies = as_wholes(world.bodies)
    masses, x, v = bodies.masses, bodies.positions, bodies.velocities
    parent = parent_of(row, masses, x)
    if parent is None:
        return np.zeros(len(bodies), bool)
    distances = np.linalg.norm(x - x[row], axis=1)
    hill = hill_radius(distances[parent], masses[row], masses[parent])
    bound = distances * ((v - v[row]) ** 2).sum(axis=1) < 2 * world.units.G * (masses + masses[row])
    held: NDArray[np.bool_] = bound & (distances < hill) & (masses < masses[row]) & ~bodies.pinned
    held[world.bodies.whole(parent)] = held[world.bodies.whole(row)] = False
    return held


@dataclass(frozen=True)
class Circularise(Edit):
    """Put a body on a circle about its parent, in the same plane. Its moons come along."""

    body: str | int

    def apply(self, world: World) -> World:
        bodies = as_wholes(world.bodies)
        x, v, row = bodies.positions, bodies.velocities, bodies.row(self.body)
        parents = parents_in(bodies, row, world.units.G)
        field = world.background
        free = bool(parents or (field and (x[row] - field.centre).any()))
        if not free or bodies.pinned[row]:
            reason = "is pinned" if free else "has nothing to orbit"
            raise SceneError(f'body "{bodies.names[row]}" {reason}')
        gm, centre, drift = field.attractor(bodies, row, parents, world.units.G)
        offset, motion = x[row] - centre, v[row] - drift
        r = float(np.linalg.norm(offset))
        gm += r * field.about(centre, r).circular_speed2(offset)
        axes = np.cross(offset, motion), [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]
        forward = next(ahead for axis in axes if (ahead := np.cross(axis, offset)).any())
        kick = forward * np.sqrt(gm / r) / np.linalg.norm(forward) - motion
        carried = satellites_of(world, row)
        carried[world.bodies.whole(row)] = True
        velocities = world.bodies.velocities + carried[:, None] * kick
        return world.replace(bodies=world.bodies.replace(velocities=velocities))

    def describe(self, bodies: BodyTable) -> str:
        return f"Circularise {bodies.name_of(self.body)}"


@dataclass(frozen=True)
class ZeroMomentum(Edit):
    """Stop the drift of the whole system."""

    def apply(self, world: World) -> World:
        bodies = world.bodies
        masses = bodies.masses * ~bodies.pinned
        drift = masses @ bodies.velocities / (masses.sum() or 1.0)
        velocities = bodies.velocities - ~bodies.pinned[:, None] * drift
        return world.replace(bodies=bodies.replace(velocities=velocities))

    def describe(self, bodies: BodyTable) -> str:
        return "Zero the total momentum"
