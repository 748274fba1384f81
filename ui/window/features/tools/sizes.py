"""Masses and radii that suit a scene, whatever its units. Nothing here touches Qt."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from gravity3d.engine.snapshot import Snapshot
from gravity3d.engine.world import World
from gravity3d.model.columns.looks import Kind
from gravity3d.model.orbits import Floats, hill_radius, plane_axes
from gravity3d.model.parents import dominant_bodies, orbit_of, parents_in
from gravity3d.model.table import BLACK_HOLE, MOON, PARTICLE, PLANET, STAR, BodyTable
from gravity3d.model.units import SOLAR_MASS
from gravity3d.model.wholes import as_wholes
from gravity3d.physics.forces.table import outside_pull

from ....render import Shot

SOLAR_RADIUS = 6.957e8
#: A satellite's share of its parent's mass. Ten Jupiters is heavy, but a lighter planet could keep
#: a moon only so close that the two would be one dot on the screen.
SATELLITE = 0.01
#: A new planet is made light enough to be this many mutual Hill radii from its neighbours.
SPACING = 5.0
#: A moon that goes round the same way as its planet stays for good within this share of the Hill
#: radius. It is a margin, not a fit: tests/window/test_window_placing.py runs placed moons.
STABLE = 0.36
#: As shares of half the view's height: three radii, and GM/c² of a black hole in an empty scene.
STAR_RADIUS, PLANET_RADIUS, MOON_RADIUS, HOLE_SIZE = 0.045, 0.016, 0.008, 0.008
HEAVIEST_HOLE = 1e10  # solar masses


def half_height(shot: Shot) -> float:
    """Half the length that the view spans from top to bottom, at its target."""
    return shot.eye.distance * shot.size[1] / 2 / shot.eye.focal


@dataclass(frozen=True)
class Surroundings:
    """What a new body has to fit in with. Rows are those of `heavy`, the bodies that matter."""

    snapshot: Snapshot
    heavy: BodyTable
    reach: float

    @classmethod
    def of(cls, shot: Shot) -> Self:
        bodies = as_wholes(shot.snapshot.bodies)
        return cls(shot.snapshot, bodies.take(dominant_bodies(bodies)), half_height(shot))

    @property
    def sun(self) -> float:
        """The Sun's mass, or less in a view so small that a star of its density would not fit."""
        units, radius = self.snapshot.units, STAR_RADIUS * self.reach
        if units.sizes is None:  # well outside its own horizon
            return min(1.0, 0.01 * radius * units.c**2 / units.G) if units.G else 1.0
        shrunk = min(1.0, radius * units.in_si("length") / SOLAR_RADIUS)
        return SOLAR_MASS / units.in_si("mass") * shrunk**3

    def mass(self, kind: Kind, parent: int | None, distance: float) -> float:
        if kind == "spacecraft":
            return 0.0
        if kind in ("star", "black-hole"):
            return self._star_mass() if kind == "star" else self._hole_mass()
        heavy, own = self.heavy, PLANET if kind == "planet" else MOON
        peers = heavy.masses[heavy.kinds == own]
        if peers.size and not orbits_matter(self.snapshot):
            return float(np.median(peers))
        if parent is None:
            return self._star_mass() * SATELLITE ** (1 + (own == MOON))
        usual = SATELLITE * heavy.masses[parent]
        if heavy.kinds[parent] == BLACK_HOLE:
            usual = min(usual, SATELLITE * self._star_mass())
        if own == MOON and heavy.kinds[parent] != PLANET:
            usual = SATELLITE * self.mass("planet", parent, distance)
        usual = min(usual, peers.max()) if peers.size else usual
        return float(np.clip(self._room(parent, distance, usual), SATELLITE * usual, usual))

    def radius(self, kind: Kind, mass: float, parent: int | None, distance: float) -> float:
        """Large enough to see, but no larger than its like, and small beside its Hill sphere."""
        heavy, snapshot = self.heavy, self.snapshot
        if kind == "spacecraft":
            return 0.0
        if kind == "black-hole":
            return 2 * snapshot.G * mass / snapshot.c**2
        own, share = {
            "star": (STAR, STAR_RADIUS),
            "planet": (PLANET, PLANET_RADIUS),
            "moon": (MOON, MOON_RADIUS),
        }[kind]
        peers = heavy.radii[(heavy.kinds == own) & (heavy.radii > 0)]
        limits = [share * self.reach, np.median(peers) if peers.size else 0.0]
        if parent is not None and own != STAR and orbits_matter(snapshot):
            hill = hill_radius(distance, mass, heavy.masses[parent])
            limits.append(hill * (0.1 if own == PLANET else 0.3))
            limits.append(0.4 * heavy.radii[parent] * (heavy.kinds[parent] != BLACK_HOLE))
        return float(min(limit for limit in limits if limit > 0))

    def moon_zone(self, row: int) -> tuple[float, Floats | None]:
        """How far from a body a moon can circle for good, and the axis of that body's own orbit."""
        heavy = self.heavy
        G = self.snapshot.G
        parents = parents_in(heavy, row, G)
        orbit, central = orbit_of(heavy, row, G, parents), heavy.masses[parents].sum()
        if orbit is None or central < heavy.masses[row]:
            return math.inf, None
        distance = float(np.linalg.norm(heavy.positions[row] - heavy.positions[parents[0]]))
        hill = float(hill_radius(orbit.q or distance, heavy.masses[row], central))
        return STABLE * hill, np.cross(*plane_axes(orbit.i, orbit.node, 0.0))

    def _star_mass(self) -> float:
        heavy, total = self.heavy, float(self.snapshot.bodies.masses.sum())
        if (stars := heavy.masses[heavy.kinds == STAR]).size:
            return float(np.median(stars))
        if not total:
            return self.sun
        heaviest = heavy.kinds[heavy.masses.argmax()] if len(heavy) else PARTICLE
        if heaviest in (PLANET, MOON):
            return float(heavy.masses.max()) / SATELLITE
        crowded = heavy.masses.sum() < total / 2
        return SATELLITE * total if crowded else min(SATELLITE * total, self.sun)

    def _hole_mass(self) -> float:
        heavy, units = self.heavy, self.snapshot.units
        if (holes := heavy.masses[heavy.kinds == BLACK_HOLE]).size:
            return float(np.median(holes))
        total = float(self.snapshot.bodies.masses.sum())
        imposing = float(max(5 * heavy.masses.max(initial=0), 0.1 * total))
        if not units.G:
            return imposing or self.sun
        visible = HOLE_SIZE * self.reach * units.c**2 / units.G
        if total:  # where light is slow, its horizon could fill the view
            return min(imposing, 3 * visible)
        heaviest = HEAVIEST_HOLE * SOLAR_MASS / units.in_si("mass") if units.sizes else math.inf
        return min(visible, heaviest)

    def _room(self, parent: int, distance: float, usual: float) -> float:
        """The most mass that keeps its distance from its like. Beside a giant it would not help."""
        masses, positions = self.heavy.masses, self.heavy.positions
        others = masses < 2 * usual
        orbits: Floats = np.linalg.norm(positions[others] - positions[parent], axis=1)
        gaps = 2 * np.abs(orbits - distance) / (orbits + distance + 1e-300)
        rooms = 3 * masses[parent] * (gaps / SPACING) ** 3 - masses[others]
        return float(rooms.min(initial=np.inf))


def orbits_matter(now: Snapshot | World) -> bool:
    """Whether bodies circle each other here, rather than fall in a field or feel nothing."""
    return now.units.G > 0 and not outside_pull(now)
