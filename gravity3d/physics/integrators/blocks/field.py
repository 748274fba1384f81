"""The accelerations of the bodies that are due, from gravity and every force."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....model.orbits import Floats
from ...accelerations import evaluate_forces
from ...forces.model import ForceModel
from ...gravity.mixed import gravity_in


class Field:
    """Arrays are in the order of the model's rows. It changes nothing of a run."""

    def __init__(self, model: ForceModel, precise: NDArray[np.bool_]) -> None:
        """The few `precise` rows get a sum of their own, which is then a direct one."""
        self.model, self.precise = model, precise
        self.pinned = model.system.pinned[model.rows]
        if model.system.forces:
            assert model.params is not None
            self.ws = model.workspace(*np.zeros((2, len(model.rows), 3)))
            self.forces = model.params._replace(kernels=model.params.kernels[1:])  # not gravity

    def at(
        self, time: float, x: Floats, v: Floats, due: NDArray[np.bool_], pulls: Floats
    ) -> tuple[Floats, Floats, Any]:
        """The accelerations of the rows that are due, `pulls` brought up to date, and the rates.

        `pulls` is gravity alone, as each body last felt it. Only other forces have a use for it.
        """
        model, system = self.model, self.model.system
        pulls = pulls.copy() if system.forces else np.empty_like(x)
        wanted = due | self.pinned  # a pin's force is booked at every tick
        for some in (wanted & ~self.precise, wanted & self.precise):
            if some.any():
                pulls[some] = gravity_in(system, x, model.gravity.gm, model.rows, False, some)
        if not system.forces:
            return pulls.compress(due, axis=0), pulls[:0], 0.0
        ws = self.ws
        ws.x[:], ws.v[:], ws.v_stage[:], ws.a[:], ws.clock[0] = x, v, v, pulls, time
        evaluate_forces(model.gravity, self.forces, ws)
        model.raise_pending()
        return ws.a[due], pulls, ws.rates.copy()
