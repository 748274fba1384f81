"""A fluid body orbits, and is orbited, as one: its heart stands for its centre of mass."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .orbits import Floats
from .table import BodyTable

#: Masses (..., N), positions and velocities (..., N, 3).
States = tuple[Floats, Floats, Floats]


def centre_of_mass(m: Floats, x: Floats, v: Floats) -> States:
    """The total mass and the centre of mass, with an axis of one in place of the bodies'."""
    m = np.nan_to_num(m)  # a parent that another has swallowed
    total = m.sum(axis=-1, keepdims=True)
    with np.errstate(all="ignore"):
        shares = np.where(total > 0, m / total, 1 / m.shape[-1])[..., None]
    centre, drift = (np.where(shares > 0, shares * y, 0).sum(-2, keepdims=True) for y in (x, v))
    return total, centre, drift


def _fluid_bodies(bodies: BodyTable) -> Iterator[NDArray[np.int64]]:
    """The rows of each that still has its heart, which is the first."""
    if (fluid := bodies.is_fluid).any():
        for group in np.flatnonzero(np.bincount(bodies.groups[fluid] + 1)[1:]):
            rows = np.flatnonzero(fluid & (bodies.groups == group))
            if bodies.names[rows[0]] == bodies.group_names[group]:
                yield rows


def whole_states(bodies: BodyTable, states: States | None = None) -> States:
    """A table's own states or others, with the mass and motion of a whole body at each heart."""
    m, x, v = states = states or (bodies.masses, bodies.positions, bodies.velocities)
    if not (fluids := [*_fluid_bodies(bodies)]):
        return states
    m, x, v = m.copy(), x.copy(), v.copy()
    for rows in fluids:
        whole = centre_of_mass(m[..., rows], x[..., rows, :], v[..., rows, :])
        m[..., rows[:1]], x[..., rows[:1], :], v[..., rows[:1], :] = whole
    return m, x, v


def as_wholes(bodies: BodyTable) -> BodyTable:
    """The same rows, with each heart as a single body, and the rest of its fluid as tracers."""
    if not (fluids := [*_fluid_bodies(bodies)]):
        return bodies
    (m, x, v), groups = whole_states(bodies), bodies.groups.copy()
    for rows in fluids:
        m[rows[1:]], groups[rows[0]] = 0, -1
    none = np.zeros_like(bodies.materials)
    return bodies.replace(masses=m, positions=x, velocities=v, groups=groups, materials=none)
