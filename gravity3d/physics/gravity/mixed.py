"""Gravity by a system's own law, under which a pair may be softened only if both are smooth."""

import numpy as np
from numpy.typing import NDArray

from ...model.orbits import Floats
from ..system import Rows, System
from .solver import sum_gravity


def gravity_in(
    system: System,
    x: Floats,
    gm: Floats,
    rows: Rows | slice,
    potential: bool = False,
    wanted: NDArray[np.bool_] | None = None,
) -> Floats:
    """`sum_gravity` among some `rows` of a system, which are at x (M, 3) and have gm (M,)."""
    if not system.crowd_softening:
        return sum_gravity(x, gm, *system.law, potential, wanted)
    smooth, result = system.smooth[rows], np.zeros((len(gm), 1 if potential else 3))
    wanted = np.ones(len(gm), bool) if wanted is None else wanted
    for sources, softening, feeling in (
        (gm * smooth, system.crowd_softening, smooth),
        (gm * ~smooth, 0.0, smooth),
        (gm, 0.0, ~smooth),
    ):
        if sources.any() and (targets := wanted & feeling).any():
            law = softening, system.min_distance, system.method
            result[targets] += sum_gravity(x, sources, *law, potential, targets)
    return result.compress(wanted, axis=0)
