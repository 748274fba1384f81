"""The declaration of a quantity, and what it is read from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from ..errors import SceneError
from ..orbits import Floats, Orbits, orbits_through, plane_axes
from ..settings import Angle, Model, setting
from ..table import BodyTable
from ..wholes import States, centre_of_mass


class Observer(Model):
    """Someone far away, at rest in the inertial frame, who sees a star's speed and its light."""

    azimuth: Angle = setting(0.0, "About z. At 0 the observer is on the +x side.")
    elevation: Angle = setting(0.0, "Above the x-y plane.", ge=-90, le=90)
    u1: float = setting(
        0.44, "Limb darkening: I = 1 - u1 (1 - μ) - u2 (1 - μ)². The default is like the Sun's."
    )
    u2: float = setting(0.23, "The second coefficient. With both at 0 a disk is uniform.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.u1 >= 0 and self.u1 + 2 * self.u2 >= 0 and self.u1 + self.u2 <= 1):
            raise SceneError(
                "u1, u2: a disk must darken outwards and still shine, so u1 and u1 + 2 u2 must be "
                "0 or more, and u1 + u2 at most 1"
            )
        return self

    @property
    def toward(self) -> Floats:
        """The unit vector (3,) from the scene to the observer."""
        return plane_axes(90.0, self.azimuth, self.elevation)[0]


@dataclass(frozen=True, eq=False)
class Subject:
    """R rows of a table, measured from the centre of mass of its `parents`, or else from rest.

    `states` may lead with an axis of times. So a number of each row is (..., R), and a vector is
    (..., R, 3): the same code serves a plot of one body and a table of all.
    """

    bodies: BodyTable
    states: States
    G: float
    rows: NDArray[np.int64]
    parents: Sequence[int]
    observer: Observer

    @cached_property
    def _centre(self) -> States:
        (m, x, v), rows = self.states, list(self.parents)
        if not rows:
            return np.zeros(1), np.zeros(3), np.zeros(3)
        return centre_of_mass(m[..., rows], x[..., rows, :], v[..., rows, :])

    @property
    def mass(self) -> Floats:
        return self.states[0][..., self.rows]

    @property
    def radius(self) -> Floats:
        return self.bodies.radii[self.rows] + 0 * self.mass

    @property
    def central_mass(self) -> Floats:
        return self._centre[0]

    @cached_property
    def position(self) -> Floats:
        return self.states[1][..., self.rows, :] - self._centre[1]

    @cached_property
    def velocity(self) -> Floats:
        return self.states[2][..., self.rows, :] - self._centre[2]

    @property
    def pair_mass(self) -> Floats:
        """A pinned parent does not recoil, so the body's own mass then plays no part."""
        return self.central_mass + self.mass * (not self.bodies.pinned[list(self.parents)].all())

    @cached_property
    def orbits(self) -> Orbits:
        return orbits_through(self.G * self.pair_mass, self.position, self.velocity)


class Quantity(NamedTuple):
    """Something that plots, insets, tables and Python can all read of a body."""

    name: str  # in files, on the command line and in Python
    title: str
    dimension: str | None
    #: Its values (..., R). Where there is none, anything that is not finite.
    read: Callable[[Subject], Floats]
    #: What it is measured from, unless bodies are named for that. With "nothing", none can be.
    reference: Literal["parent", "rest", "observer", "nothing"] = "parent"
    #: In its title, between the names of the body and of those that it is measured from.
    link: str = "around"
    #: For one that can change between two frames: the time until it must be read again.
    pace: Callable[[Subject], float] | None = None
    #: Whether it reads radii, which a merger changes.
    needs_radii: bool = False
