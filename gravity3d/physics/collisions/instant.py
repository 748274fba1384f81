"""Contact at one instant: the bounces there, what rests, and overlaps that a scene starts with."""

from typing import NamedTuple

import numpy as np

from ...model.errors import SimulationError
from ...model.orbits import Floats
from ..system import Rows, System
from .constraints import part_overlaps, stop_closing
from .detect import no_pairs
from .impacts import play_impacts
from .solids import Gaps, Solids, isolated, measure_gaps, near_solids, solids_of, with_floor

#: An overlap of more skins than this was put there, and is not the error of a step.
_DEEP = 100
#: Equal balls touch 12 others at most. With more pairs than this for each, they lie in a heap.
_MOST_NEIGHBOURS = 30
_MOST_ROUNDS = 200


def _pair_limit(count: int) -> int:
    return _MOST_NEIGHBOURS * count + 20_000


def touching(solids: Solids, v: Floats, a: Floats | None = None) -> tuple[Rows, Gaps]:
    """The pairs that are at most a last hop apart. In a heap, only `_pair_limit` of them."""
    pairs, none = near_solids(solids, most=_pair_limit(len(v))), np.zeros(len(v))
    if not len(pairs):  # most runs, which then need not wait for the compiler
        return pairs, Gaps(*np.zeros((4, 0)), *np.zeros((2, 0), bool))
    return pairs, measure_gaps(solids, pairs, v, np.zeros_like(v) if a is None else a, none)


def resting_pairs(system: System) -> Rows:
    """The pairs that lie still on each other, and on nothing else."""
    if not system.collisions.bouncing or np.count_nonzero(system.radii) < 2:
        return no_pairs()
    solids = solids_of(system)
    pairs, gaps = touching(solids, with_floor(system.velocities))
    still = np.abs(gaps.closings) <= 1e-5 * system.rest_speed + gaps.rests
    on_bodies = pairs[:, 1] < len(system.radii)
    return pairs[still & on_bodies & ~gaps.merging & isolated(solids, pairs)]


class Bounce(NamedTuple):
    positions: Floats
    velocities: Floats
    bounced: Rows  # the floor is -1
    piled: bool  # whether some contacts last and depend on each other


def bounce(system: System, accelerations: Floats) -> Bounce:
    """Bounce all that touches, and stop what is too slow to bounce."""
    solids, floor = solids_of(system), len(system.masses)
    v, a = with_floor(system.direction * system.velocities), with_floor(accelerations)
    pairs, gaps = touching(solids, v, a)
    pairs, none = pairs[~gaps.merging], np.zeros(len(v))
    impacts = play_impacts(solids, pairs, v, a, none, 0.0, np.inf)
    v = v + impacts.kicks
    gaps = measure_gaps(solids, pairs, v, a, none)
    lasting = (gaps.gaps <= gaps.skins) & (gaps.lasting | impacts.ended)
    held, loads = pairs[lasting], np.zeros((lasting.sum(), 3))
    v += stop_closing(solids, held, gaps.rests[lasting], v, np.zeros_like(v), loads)[0]
    # Whether a body lies on the floor, and is still there, is told by exact equality.
    x = solids.x.copy()
    lying = held[(held[:, 1] == floor) & (v[held[:, 0], 2] < system.rest_speed), 0]
    x[lying, 2], v[lying, 2] = x[floor, 2] + solids.radii[lying], 0.0
    sunk = np.minimum(gaps.gaps, 0) - measure_gaps(solids._replace(x=x), pairs, v, a, none).gaps
    crushing = pairs[sunk > gaps.skins]  # a far smaller body may lie in that last gap
    x[crushing] = solids.x[crushing]
    if solids.friction:
        v[lying[np.hypot(*v[lying, :2].T) < 4 * system.rest_speed]] = 0.0
    piled = not isolated(solids, pairs)[gaps.lasting | impacts.ended].all()
    bounced = pairs[impacts.bounces > 0]
    bounced[bounced == floor] = -1
    return Bounce(x[:-1], system.direction * v[:-1], bounced, piled)


def moved_apart(system: System) -> tuple[Floats, Rows]:
    """Places at which nothing that bounces lies deep in another body or in the floor.

    Also returns the pairs that did, with -1 for the floor.
    """
    solids, found = solids_of(system), no_pairs()
    solids = solids._replace(solid=solids.solid * solids.bouncing, capture=0 * solids.capture)
    still = np.zeros_like(solids.x)
    for _ in range(_MOST_ROUNDS):
        pairs, gaps = touching(solids, still)
        deep = ~gaps.merging & (gaps.gaps < -(2 if len(found) else _DEEP) * gaps.skins)
        if not deep.any():
            return solids.x[:-1], np.where(found == len(system.masses), -1, found)
        if len(pairs) > _pair_limit(len(still)):
            break
        found = found if len(found) else pairs[deep]
        pairs = pairs[~gaps.merging]
        solids.x[:] += part_overlaps(solids, pairs, np.zeros((len(pairs), 3)))[0]
    raise SimulationError(
        "the bodies lie so deep inside each other that they cannot be moved apart to bounce. "
        'Give them smaller radii or more room, or set collisions = "merge"'
    )
