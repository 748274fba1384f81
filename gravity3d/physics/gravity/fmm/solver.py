"""One evaluation: sort the bodies into trees, and run the passes on the thread pool."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ....kernels.threads import run_chunks
from ..direct import direct_sum, direct_sum_on
from ..pairs import Law, sum_rows
from ..tree import build_forest, partitions
from .cells import downward_pass, make_cell_tree, set_error_weights
from .outskirts import add_outskirts, find_outskirts
from .walk import interact

LEAF_SIZE = 18
#: Up to this many bodies that far outweigh the rest act exactly, as a star does on its disk.
MAX_DOMINANT = 32
MAX_PARTITIONS = 32
#: The field on so few bodies, or of so few, costs less pair by pair than the tree alone does.
MOST_DIRECT = 100


def multipole_sum(positions: np.ndarray, gm: np.ndarray, law: Law, potential: bool) -> np.ndarray:
    """Accelerations (N, 3), or with `potential` potentials (N, 1)."""
    if np.count_nonzero(gm) <= MAX_DOMINANT:
        return direct_sum(positions, gm, law, potential)
    return _evaluate(positions, gm, law, potential, np.ones(len(gm), bool))


def multipole_sum_on(
    positions: np.ndarray, gm: np.ndarray, law: Law, potential: bool, wanted: np.ndarray
) -> np.ndarray:
    """The rows of `multipole_sum` that a mask selects. Cells with none of them only pull."""
    if min(np.count_nonzero(wanted), np.count_nonzero(gm)) <= MOST_DIRECT:
        return direct_sum_on(positions, gm, law, potential, wanted)
    clump = positions.compress(wanted, axis=0)
    centre, far = find_outskirts(positions, gm, clump, law[1])
    if np.count_nonzero(gm[~far]) <= MOST_DIRECT or not far.any():
        return _evaluate(positions, gm, law, potential, wanted).compress(wanted, axis=0)
    near, wanted = (positions.compress(~far, axis=0), gm[~far]), wanted[~far]
    result = _evaluate(*near, law, potential, wanted).compress(wanted, axis=0)
    add_outskirts(positions, gm, far, centre, clump, law, result)
    return result


def _evaluate(
    positions: np.ndarray, gm: np.ndarray, law: Law, potential: bool, wanted: np.ndarray
) -> np.ndarray:
    dominant = gm > 4 * np.partition(gm, -MAX_DOMINANT - 1)[-MAX_DOMINANT - 1]
    masks = dominant, (gm != 0) & ~dominant, (gm == 0) & wanted
    groups = [np.flatnonzero(mask) for mask in masks]
    points, nodes, roots = build_forest(positions, groups, LEAF_SIZE)
    tree = make_cell_tree(nodes, points, gm, wanted)
    heavy, massive, tracers = (
        partitions(nodes, roots[k], roots[k + 1], _partition_count(len(group)))
        for k, group in enumerate(groups)
    )
    if heavy:  # the exact pairs between the first tree of the forest and all bodies
        sum_rows(tree.bodies, tree.field, (0, tree.spans[0, 1]), len(tree.bodies), law, potential)
    _for_each(lambda part: set_error_weights(tree, part, roots[1], law[0]), massive + tracers)
    idle = {id(part) for part in massive if not tree.wanted[part].any()}
    for pairs in _rounds(massive, tracers):
        tasks = [pair for pair in pairs if not {*map(id, pair)} <= idle]
        _for_each(lambda pair: interact(tree, pair[0], pair[1], law, potential), tasks)
    result = np.empty((len(gm), 1 if potential else 3))
    _for_each(lambda part: downward_pass(tree, part, points, result), heavy + massive + tracers)
    return result


def _partition_count(bodies: int) -> int:
    """A power of two that gives a few hundred bodies for each task, as each is a Python call."""
    return min(1 << (bodies // 256).bit_length() // 2, MAX_PARTITIONS)


def _for_each(function: Callable[[Any], object], items: Sequence[Any]) -> None:
    run_chunks(lambda k: function(items[k]), len(items))


def _rounds(
    massive: list[np.ndarray], tracers: list[np.ndarray]
) -> Iterator[list[tuple[np.ndarray, np.ndarray]]]:
    """A task for every pair of partitions, in rounds in which no partition appears twice.

    A task writes to both, so this needs no locks and fixes the order of every sum. Partitions
    near each other in the list are near in space and have the most work. Pairing by i ^ j gathers
    those tasks into the same few rounds, which keeps the threads equally busy.
    """
    count = len(massive)
    for key in range(1 << (count - 1).bit_length()):
        yield [(massive[i], massive[i ^ key]) for i in range(count) if i <= i ^ key < count]
    size = max(count, len(tracers))
    for turn in range(size if tracers else 0):
        partners = ((i, (i + turn) % size) for i in range(count))
        yield [(massive[i], tracers[j]) for i, j in partners if j < len(tracers)]
