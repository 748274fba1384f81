"""The osculating orbits of all bodies at once, at one time or at many."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .errors import SceneError
from .orbits import Floats, Orbits, orbits_through
from .parents import families
from .table import BodyTable
from .wholes import States, as_wholes, centre_of_mass, whole_states

#: What the bodies orbit: a name, a row, several of those, "jacobi", or None for each one's own.
Around = str | int | Sequence[str | int] | None


def orbits_of(bodies: BodyTable, G: float, around: Around, states: States | None = None) -> Orbits:
    """Of a table's bodies, in their own states or in others. NaN where there is no orbit."""
    m, x, v = whole_states(bodies, states)
    if isinstance(around, str) and around == "jacobi" and around not in bodies.names:
        counted = np.nan_to_num(m) * ~(bodies.is_fluid & (as_wholes(bodies).masses == 0))
        gm, centres, drifts = _jacobi(counted, x, v, bodies.pinned)
    else:
        gm, centres, drifts = np.full(m.shape, np.nan), np.zeros(x.shape), np.zeros(x.shape)
        for rows, parents in families(bodies, G) if around is None else _one_family(bodies, around):
            total, centre, drift = centre_of_mass(
                m[..., parents], x[..., parents, :], v[..., parents, :]
            )
            # A pinned parent does not recoil, so the body's own mass plays no part.
            gm[..., rows] = total + m[..., rows] * (not bodies.pinned[parents].all())
            centres[..., rows, :], drifts[..., rows, :] = centre, drift
    return orbits_through(G * gm, x - centres, v - drifts)


def _one_family(bodies: BodyTable, around: Any) -> list[tuple[Any, Any]]:
    parents = np.unique(bodies.select(around))
    if not parents.size:
        raise SceneError("name one or more bodies")
    return [(np.delete(np.arange(len(bodies)), parents), parents)]


def _jacobi(m: Floats, x: Floats, v: Floats, pinned: Any) -> States:
    """Each body orbits the centre of mass of those before it."""
    totals = np.cumsum(m, axis=-1)
    inner = np.roll(totals, 1, axis=-1)
    inner[..., :1] = 0.0
    inner[inner == 0] = np.nan
    centre, drift = (
        np.roll(np.cumsum(np.nan_to_num(y) * m[..., None], axis=-2), 1, axis=-2) / inner[..., None]
        for y in (x, v)
    )
    return inner + m * ~np.roll(np.logical_and.accumulate(pinned), 1), centre, drift
