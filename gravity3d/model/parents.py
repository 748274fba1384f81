"""What a body orbits: one parent, or a close pair or triple that pulls it as one.

The thresholds are rules of thumb, with no fit or paper behind them.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from .orbits import Elements, Floats, elements_of, lengths, parent_of, tides
from .table import PEER_SHARE, BodyTable
from .wholes import as_wholes

Rows = NDArray[np.int64]

_MOST_PARENTS = 4
#: A body is outside a pair from this many of its widths on. Trojans are at 1, and the closest
#: stable orbits about both are beyond 1.5.
_OUTSIDE = 1.3


def dominant_bodies(bodies: BodyTable, most: int = 100) -> NDArray[np.int64]:
    """Massive bodies that matter by themselves: those listed singly, and the heavy ones."""
    masses = bodies.masses
    rows = np.flatnonzero((masses > 0) & (bodies.is_individual | (masses > 0.003 * masses.sum())))
    return np.sort(rows[np.argsort(-masses[rows], kind="stable")[:most]])


def parents_of(row: int, masses: Floats, x: Floats, v: Floats, G: float) -> list[int]:
    """The dominant body, with the peers that are bound to it well inside the orbit.

    The heaviest comes first. There are none if the body has nothing to orbit.
    """
    parent = parent_of(row, masses, x)
    if parent is None:
        return []
    peers = np.flatnonzero(masses >= PEER_SHARE * masses[parent])
    groups = _close_groups(parent, peers[peers != row], masses, x, v, G, x[[row]])
    return next((rows for rows, outside in groups if outside[0]), [parent])


def parents_in(bodies: BodyTable, row: int, G: float) -> list[int]:
    """`parents_of` in a table, where a fluid body counts as one."""
    bodies = as_wholes(bodies)
    return parents_of(row, bodies.masses, bodies.positions, bodies.velocities, G)


def _close_groups(
    parent: int, peers: Rows, masses: Floats, x: Floats, v: Floats, G: float, places: Floats
) -> Iterator[tuple[list[int], NDArray[np.bool_]]]:
    """Each bound group of a body and its nearest peers, the largest first.

    With each comes which of some places (K, 3) are well outside it.
    """
    apart = lengths(x[peers] - x[parent])
    # Even a heavy companion on the far side must be this close, for a place to be outside both.
    near = apart * (_OUTSIDE - 1) < lengths(places - x[parent]).max()
    nearest = peers[near][np.argsort(apart[near], kind="stable")[:_MOST_PARENTS]]
    for count in range(len(nearest), 1, -1):
        rows = nearest[:count]
        m, (first, second) = masses[rows], (rows[side] for side in np.triu_indices(count, 1))
        widths = lengths(x[first] - x[second])
        outside = _OUTSIDE * widths.max() < lengths(places - m @ x[rows] / m.sum())
        if not (widths.all() and outside.any()):
            continue
        kinetic = m @ ((v[rows] - m @ v[rows] / m.sum()) ** 2).sum(axis=1) / 2
        if kinetic < G * (masses[first] * masses[second] / widths).sum():
            yield sorted(rows.tolist(), key=lambda other: (-masses[other], other)), outside


def families(bodies: BodyTable, G: float) -> Iterator[tuple[Rows, list[int]]]:
    """`parents_of` for all bodies, but among the dominant ones alone: some rows, and their parents.

    So the members of a belt orbit the star even while they pass one another.
    """
    heavy = dominant_bodies(bodies := as_wholes(bodies))
    m, x, v = bodies.masses[heavy], bodies.positions[heavy], bodies.velocities[heavy]
    for k, row in enumerate(heavy):
        if parents := parents_of(k, m, x, v, G):
            yield np.array([row]), heavy[parents].tolist()
    light = np.delete(np.arange(len(bodies)), heavy)
    places, strongest, hosts = (
        bodies.positions[light],
        np.zeros(len(light)),
        np.full(len(light), -1),
    )
    for k in range(len(heavy)):
        tide = tides(m[k], places - x[k])
        strongest, hosts = np.maximum(tide, strongest), np.where(tide > strongest, k, hosts)
    for host in np.flatnonzero(np.bincount(hosts + 1)[1:]).tolist():
        left, peers = hosts == host, np.flatnonzero(m >= PEER_SHARE * m[host])
        for rows, outside in _close_groups(host, peers, m, x, v, G, places):
            yield light[left & outside], heavy[rows].tolist()
            left &= ~outside
        yield light[left], [heavy[host]]


def centre_of(
    bodies: BodyTable, parents: Sequence[int], mass: float, G: float
) -> tuple[float, Floats, Floats]:
    """The GM of an orbit of a mass about some rows, and their centre's position and velocity."""
    rows = list(parents)
    bodies = as_wholes(bodies) if bodies.materials[rows].any() else bodies
    masses = bodies.masses[rows]
    shares = masses / masses.sum() if masses.any() else np.full(len(rows), 1 / len(rows))
    # A pinned parent does not recoil, so the body's own mass plays no part.
    gm = G * (masses.sum() + (0.0 if bodies.pinned[rows].all() else mass))
    return float(gm), shares @ bodies.positions[rows], shares @ bodies.velocities[rows]


def orbit_of(
    bodies: BodyTable, row: int, G: float, parents: Sequence[int] | None = None
) -> Elements | None:
    """The osculating orbit of a row about others, by default those that it orbits."""
    bodies = as_wholes(bodies)
    if parents is None:
        parents = parents_in(bodies, row, G)
    if not parents:
        return None
    gm, x, v = centre_of(bodies, parents, bodies.masses[row], G)
    offset, names = bodies.positions[row] - x, bodies.names[list(parents)].tolist()
    if not (gm > 0 and offset.any()):
        return None
    around = tuple(names) if len(names) > 1 else names[0]
    return elements_of(gm, offset, bodies.velocities[row] - v, around)
