"""Finding the lumps of a fluid that hold together, and making solid bodies of them."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..columns.fluid import FLUID
from ..materials import GAS, usual_densities
from ..orbits import Floats, conic_of, lengths
from ..table import (
    LIGHTEST_BROWN_DWARF,
    LIGHTEST_PLANET,
    MOON,
    PARTICLE,
    PLANET,
    STAR,
    BodyTable,
    free_names,
)
from ..units import UnitSystem

#: Fewer particles than this are not resolved as a body.
FEWEST = 20
_MOST_SEEDS, _MOST_ROUNDS = 100, 60
#: The debris of rock, iron and ice becomes moonlets if there are no more of them than this.
MOST_MOONLETS = 2000
#: A γ = 5/3 polytrope has 90% of its mass within this share of its radius.
_NINE_TENTHS = 0.774
_BALL = 4 * math.pi / 3


class Clump(NamedTuple):
    rows: NDArray[np.int64]
    mass: float
    radius: float
    position: Floats
    velocity: Floats


def find_clumps(bodies: BodyTable, units: UnitSystem) -> list[Clump]:
    """The lumps that their own gravity holds against their motion, their heat and the tides.

    Each grows from the densest particle that is left. It takes what lies inside it, and what is
    within two radii and falling into it, but not what orbits it. The heaviest comes first.
    """
    free, clumps = bodies.is_fluid, list[Clump]()
    others = ~free & (bodies.masses > 0)
    sources = np.column_stack([bodies.positions[others], bodies.masses[others]])
    untried, volumes = np.where(free, bodies.fluid_densities, -1.0), _volumes(bodies, units)
    for _ in range(_MOST_SEEDS):
        if free.sum() < FEWEST or untried[seed := untried.argmax()] < 0:
            break
        rows = np.flatnonzero(free)
        distances = lengths(bodies.positions[rows] - bodies.positions[seed])
        start = rows[np.argsort(distances, kind="stable")[: 2 * FEWEST]]
        clump, untried[start] = _grown(bodies, volumes, rows, start, units.G), -1
        if clump is None:
            continue
        untried[clump.rows] = -1
        if _is_bound(bodies, clump, units.G) and _bears_tides(bodies, rows, clump, sources):
            clumps.append(clump)
            free[clump.rows], sources = False, np.vstack([sources, [*clump.position, clump.mass]])
    return sorted(clumps, key=lambda clump: -clump.mass)


def _volumes(bodies: BodyTable, units: UnitSystem) -> Floats:
    """Those of rock, iron and ice, once any vapour has condensed; 0 for gas."""
    usual = usual_densities(bodies.materials, units)
    densities = np.maximum(bodies.fluid_densities, usual)
    return np.divide(bodies.masses, densities, out=np.zeros(len(bodies)), where=usual > 0)


def _measured(bodies: BodyTable, volumes: Floats, rows: NDArray[np.int64]) -> Clump:
    masses = bodies.masses[rows]
    mass, x, v = masses.sum(), bodies.positions[rows], bodies.velocities[rows]
    centre, radius = np.average(x, 0, masses), np.cbrt(volumes[rows].sum() / _BALL)
    if masses @ (bodies.materials[rows] == GAS) > mass / 2:
        distances = lengths(x - centre)
        radius = np.quantile(distances, 0.9, weights=masses, method="inverted_cdf") / _NINE_TENTHS
    return Clump(rows, float(mass), float(radius), centre, np.average(v, 0, masses))


def _grown(
    bodies: BodyTable, volumes: Floats, free: NDArray[np.int64], rows: NDArray[np.int64], G: float
) -> Clump | None:
    places = bodies.positions[free]
    for _ in range(_MOST_ROUNDS):
        clump = _measured(bodies, volumes, rows)
        near = free[lengths(places - clump.position) < 2 * clump.radius]
        x, v = bodies.positions[near] - clump.position, bodies.velocities[near] - clump.velocity
        gm, r = G * clump.mass, lengths(x)
        bound = 0.5 * lengths(v) ** 2 * np.maximum(r, clump.radius) < gm
        rows = near[bound & (conic_of(np.full(len(r), gm), x, v).periapsis < clump.radius)]
        if len(rows) < FEWEST:
            return None
        if np.array_equal(rows, clump.rows):
            break
    return clump


def _is_bound(bodies: BodyTable, clump: Clump, G: float) -> bool:
    part = bodies.take(clump.rows)
    r, v = lengths(part.positions - clump.position), lengths(part.velocities - clump.velocity)
    order = np.argsort(r, kind="stable")
    masses = part.masses[order]
    depths = G * np.cumsum(masses)[:-1] / np.maximum(r[order][1:], 1e-3 * clump.radius)
    energies = 0.5 * v**2 + part.internal_energies * (part.materials == GAS)
    return bool(part.masses @ energies < masses[1:] @ depths)


def _bears_tides(bodies: BodyTable, free: NDArray[np.int64], clump: Clump, sources: Floats) -> bool:
    """Those of some sources (K, 4). Within Roche's limit, a piece of a stream does not count."""
    distances = np.maximum(lengths(sources[:, :3] - clump.position), clump.radius)
    tide = (sources[:, 3] / distances**3).max(initial=0)
    around = free[lengths(bodies.positions[free] - clump.position) < 4 * clump.radius]
    stands_out = clump.mass > 2 / 3 * bodies.masses[around].sum()
    return bool(clump.mass / clump.radius**3 > (2 if stands_out else 2.44**3) * tide)


def gathered(bodies: BodyTable, units: UnitSystem) -> BodyTable:
    """With each clump as one solid body, and no fluid left. Mass and momentum are kept."""
    arrays = {name: getattr(bodies, name).copy() for name in _CHANGED}
    fluid, volumes = bodies.is_fluid, _volumes(bodies, units)
    arrays["kinds"][fluid], debris, kept = PARTICLE, fluid.copy(), np.ones(len(bodies), bool)
    for clump in find_clumps(bodies, units):
        row, values = _solid(bodies.replace(names=arrays["names"]), clump, units)
        debris[clump.rows] = kept[clump.rows] = False
        kept[row] = True
        for name, value in values.items():
            arrays[name][row] = value
    if np.count_nonzero(moonlets := debris & (volumes > 0)) <= MOST_MOONLETS:
        arrays["radii"][moonlets] = np.cbrt(volumes[moonlets] / _BALL)
        arrays["smooth"][moonlets] = False
    for column in FLUID:
        arrays[column.plural][fluid] = column.storage.to_cell(column.default)
    return bodies.replace(**arrays).take(kept)


_CHANGED = (
    *("names", "kinds", "masses", "radii", "positions", "velocities", "smooth", "groups"),
    *("poles", "rotation_periods", *(column.plural for column in FLUID)),
)


def _solid(bodies: BodyTable, clump: Clump, units: UnitSystem) -> tuple[int, dict[str, Any]]:
    """The row that lives on, and its values: the body which gave most, if its centre is in."""
    part = bodies.take(clump.rows)
    x, v = part.positions - clump.position, part.velocities - clump.velocity
    origin = part.groups == np.bincount(part.groups + 1, part.masses).argmax() - 1
    hearts = origin & part.is_heart
    chosen = int(hearts.argmax() if hearts.any() else np.where(origin, lengths(x), np.inf).argmin())
    name, kind = str(part.names[chosen]), part.kinds[chosen]
    if not hearts.any():
        name = free_names(f"{name.rpartition(' ')[0] or name} remnant", 1, bodies)[0]
    if kind == PARTICLE:
        kind = STAR if part.materials[chosen] == GAS else MOON
        if units.sizes and (kilograms := clump.mass * units.in_si("mass")) >= LIGHTEST_PLANET:
            kind = STAR if kilograms >= LIGHTEST_BROWN_DWARF else PLANET
    values = {"names": name, "kinds": kind, "masses": clump.mass, "radii": clump.radius}
    values |= {"positions": clump.position, "velocities": clump.velocity}
    values |= {"smooth": False, "groups": -1, "rotation_periods": 0.0}
    spin = part.masses @ np.cross(x, v)
    pole = spin / (np.linalg.norm(spin) or 1.0)
    omega = spin @ pole / (part.masses @ lengths(np.cross(x, pole)) ** 2 or 1.0)
    if omega**2 * clump.radius**3 > 1e-8 * units.G * clump.mass:  # less is noise
        values |= {"poles": pole, "rotation_periods": math.tau / omega}
    return int(clump.rows[chosen]), values
