"""What the maps that move all bodies about the heaviest need of a system."""

import numpy as np

from ..force import State
from ..forces.potential import Potential


def centre_refusal(state: State) -> str | None:
    """Why its heaviest body can be no centre, as the end of a sentence; or None."""
    gm = state.units.G * state.bodies.masses
    if state.physics.floor is not None:
        return "follows orbits and can't have a floor"
    if not gm.any() or gm.max() < 0.25 * gm.sum():
        return "needs one dominant mass for the rest to orbit"
    if np.delete(state.bodies.pinned, gm.argmax()).any():
        return "lets only the heaviest body be pinned"
    potentials = [force for force in state.physics.forces if isinstance(force, Potential)]
    if any(force.traps(state, int(gm.argmax())) for force in potentials):
        return "can't hold the heaviest body on the cusp of a potential, unless it is pinned"
    return None
