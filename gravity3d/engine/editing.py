"""The methods of a `Simulation` that change its bodies or its laws."""

import copy
import numbers
from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from ..model.body import Body
from ..model.errors import SceneError
from ..model.groups import Group
from ..model.scene import table_of_arrays
from ..model.table import numbered
from ..physics.force import ForceFunction
from . import edits
from .analysis import Analysis
from .bulk_edits import AddMany, RemoveMany, UpdateMany
from .smooth_crowds import SetSmooth


class Editing(Analysis):
    def _is_one(self, which: Any) -> bool:
        bodies = self.playhead.run.start.bodies
        if isinstance(which, str):
            return which not in bodies.group_names or which in bodies.names
        return isinstance(which, numbers.Integral)

    def apply(self, edit: edits.Edit, keep_future: bool = False) -> bool:
        """Make an edit now.

        Parameters
        ----------
        edit : Edit
            One of `gravity3d.engine.edits`.
        keep_future : bool
            Let a change of name or looks keep what was run after this moment.

        Returns
        -------
        bool
            Whether it started a new branch.

        Raises
        ------
        SceneError
            If the edit is refused. Nothing has changed then.
        """
        return self.playhead.apply(edit, keep_future)

    def add(self, new: Body | Group | Sequence[Body]) -> None:
        """Add bodies now, as the last rows.

        Parameters
        ----------
        new : Body, Group or a list of Body
            Bare numbers are in the scene's units, and vectors in the inertial frame.

        Raises
        ------
        SceneError
            If the edit is refused. Nothing has changed then.
        """
        if isinstance(new, Body | Group):
            self.apply(edits.Add(new) if isinstance(new, Body) else edits.AddGroup(new))
        elif isinstance(new, list | tuple) and all(isinstance(body, Body) for body in new):
            self.apply(AddMany(tuple(new)))
        else:
            raise SceneError(
                f"add takes a Body, a list of them or a Group, not {type(new).__name__}. "
                "For arrays, use add_arrays"
            )

    def add_arrays(
        self,
        masses: ArrayLike,
        positions: ArrayLike,
        velocities: ArrayLike,
        *,
        names: ArrayLike | None = None,
        radii: ArrayLike = 0.0,
        smooth: ArrayLike | None = None,
    ) -> None:
        """Add K bodies now, as the last rows.

        Parameters
        ----------
        masses, positions, velocities, names, radii, smooth : array_like
            As for `Scene.from_arrays`: (K,) or (K, 3), in the scene's units unless they bring
            their own. Without names, the bodies are numbered on from those so far.

        Raises
        ------
        SceneError
            If the edit is refused. Nothing has changed then.
        """
        given, world = (masses, positions, velocities), self.playhead.run.start
        table = table_of_arrays(world.units, *given, names=names, radii=radii, smooth=smooth)
        if names is None:
            table = table.replace(names=numbered("body", len(table), world.next_id + 1))
        heaviest = world.bodies.masses.max(initial=0)
        self.apply(edits.AddTable(table.with_kinds_for(world.units.G, heaviest)))

    def set_smooth(self, smooth: bool, group: str | None = None) -> None:
        """Make a crowd smooth or exact from now on.

        Parameters
        ----------
        smooth : bool
            Whether its points stand for a medium, and are softened.
        group : str, optional
            The name of one group; by default all of them.
        """
        self.apply(SetSmooth(smooth, group))

    def gather(self) -> None:
        """Turn each clump of fluid that holds together into a solid body, and the rest into debris.

        Raises
        ------
        SceneError
            If there is no fluid. `update(body, fluid=True)` makes one.
        """
        self.apply(edits.Gather())

    def update(self, body: Any, /, **changes: Any) -> None:
        """Change one body now, or many.

        Parameters
        ----------
        body : str, int, slice or array_like
            A name or a row. For many: a list of those, a slice, a mask (N,) or a group's name.
        **changes
            Any of Body's fields, or a `kick`, (3,), that is added to the velocity. Bare numbers are
            in the scene's units, and vectors in the inertial frame. Many bodies take one value for
            all or one for each, and no `name`, `orbit` or `burn`.

        Raises
        ------
        SceneError
            If the edit is refused. Nothing has changed then.
        """
        changes = copy.deepcopy(changes)
        if self._is_one(body):
            self.apply(edits.Update(self._id(body), changes))
        elif len(ids := self._ids(body)):
            self.apply(UpdateMany(ids, changes))

    def remove(self, body: Any, at_light_speed: bool = False) -> None:
        """Remove one body now, or many.

        Parameters
        ----------
        body : str, int, slice or array_like
            As for `update`.
        at_light_speed : bool
            Let each body go on feeling it until light from the removal arrives.

        Raises
        ------
        SceneError
            If the edit is refused. Nothing has changed then.
        """
        if self._is_one(body):
            self.apply(edits.Remove(self._id(body), at_light_speed))
        elif at_light_speed:
            raise SceneError("at_light_speed: remove one body at a time")
        elif len(ids := self._ids(body)):
            self.apply(RemoveMany(ids))

    def set_physics(self, **changes: Any) -> None:
        """Change the laws or the method now.

        Parameters
        ----------
        **changes
            Any of the fields of Physics. Bare numbers are in the scene's units.

        Raises
        ------
        SceneError
            If the edit is refused. Nothing has changed then.
        """
        self.apply(edits.SetPhysics(self.playhead.run.start.physics.replace(**changes)))

    def add_force(self, force: ForceFunction) -> None:
        """Add a force that is written in Python. A file cannot hold it.

        Parameters
        ----------
        force : callable
            `force(t, x, v, m)` gets a time, positions and velocities (N, 3) and masses (N,), and
            gives accelerations (N, 3), all bare numbers in the scene's units and the inertial
            frame. It is asked about trial states and times in any order. One that is compiled
            with `numba.njit` is called from the integrator without a return to Python.
        """
        self.apply(edits.AddForce(force))
