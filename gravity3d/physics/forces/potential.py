"""What the fixed potentials share. Each is symmetric about an axis, and no body moves it."""

import math
from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np

from ...kernels.jit import inline
from ...kernels.lanes import sqrt, where_less
from ...kernels.vectors import Vec, add, add_scaled, dot, length, load3, sub, times
from ...model.orbits import Floats, lengths
from ...model.parents import dominant_bodies
from ...model.settings import Position, setting
from ...model.units import UnitSystem
from ...model.vector import Vector3
from ..force import ListedForce, Rows, Shortcut, State
from ..system import Gravity, Workspace
from .booking import Account, add_acceleration, limit_fall

#: A cusp is rounded off within this share of the potential's radius, so that a body can fall
#: straight through it. At that radius the change is below round-off.
_SPECK = 1e-9
#: The timescale is judged by about this many bodies.
_SAMPLE = 500


class _Placed(NamedTuple):
    centre: Vec
    pole: Vec
    speck2: float
    constants: Any


def _named_after(law: Any, kernel: Any) -> Any:
    """Machine code is kept under a kernel's module and name."""
    kernel.__module__, kernel.__qualname__ = law.__module__, f"{law.__name__}_{kernel.__name__}"
    return staticmethod(inline(kernel))


def pulling(law: Any) -> tuple[Any, Any]:
    """A potential's `accelerate` and `limit_step`, from a kernel `law(constants, r², z)`.

    That gives (f, g), and the acceleration is -(f r + g z ẑ), with z along the axis.
    """

    def accelerate(
        placed: _Placed, account: Account, _: Gravity, ws: Workspace, first: int, last: int
    ) -> None:
        for i in range(first, last):
            start = sub(load3(ws.x, i), placed.centre)
            r = add(load3(ws.dx, i), start)
            z = dot(r, placed.pole)
            f, g = law(placed.constants, dot(r, r) + placed.speck2, z)
            a = add_scaled(times(-f, r), -g * z, placed.pole)
            if dot(start, start) + dot(load3(ws.v, i), load3(ws.v, i)) == 0.0:
                # A cusp holds what rests on its point, against any pull that is less than its own.
                others = load3(ws.a, i)
                hold = law(placed.constants, placed.speck2, 0.0)[0] * sqrt(placed.speck2)
                held = where_less(hold, length(others), 0.0, 1.0)
                a = add_scaled(times(1.0 - held, a), -held, others)
            add_acceleration(ws, account, i, a)

    def limit_step(
        placed: _Placed, account: Account, _: Gravity, ws: Workspace, first: int, last: int
    ) -> None:
        """The pull turns round in a cusp, which could lie unseen beyond a step's last stage."""
        for i in range(first, last):
            r = sub(load3(ws.x, i), placed.centre)
            r2 = dot(r, r) + placed.speck2
            pull = law(placed.constants, r2, dot(r, placed.pole))[0] * length(r)
            limit_fall(ws, r, load3(ws.v, i), pull, 0.7 * sqrt(r2))

    return _named_after(law, accelerate), _named_after(law, limit_step)


def scales(state: State) -> tuple[float, float]:
    """A mass and a radius about the origin for which a potential matters to the bodies."""
    bodies = state.bodies
    radius = float(np.quantile(lengths(bodies.positions), 0.9)) if len(bodies) else 0.0
    speed = float(np.median(lengths(bodies.velocities))) if len(bodies) else 0.0
    radius = radius or 1.0
    mass = max(float(bodies.masses.sum()), speed**2 * radius / (state.units.G or 1.0))
    return mass or 1.0, radius


class Potential(ListedForce):
    shortcuts = Shortcut.TEST_PARTICLES | Shortcut.TRACING_BACK | Shortcut.ROW_BY_ROW
    velocity_dependent = False

    position: Position = setting(Vector3(), "Its centre, which stays fixed.")

    @property
    def pole(self) -> Floats:
        return np.array([0.0, 0.0, 1.0])

    @abstractmethod
    def constants(self, units: UnitSystem) -> Any:
        """The first argument of its law."""

    @abstractmethod
    def profile(self, units: UnitSystem, r2: Floats, z: Floats) -> Floats:
        """The potential at a squared distance r² from the centre and a height z."""

    @abstractmethod
    def size(self, units: UnitSystem) -> float:
        """A length that is typical of it."""

    def _speck2(self, units: UnitSystem) -> float:
        return max(_SPECK * self.size(units), 1e-60) ** 2

    def at(self, units: UnitSystem, r: Floats) -> Floats:
        """The potential at offsets (..., 3) from its centre."""
        return self.profile(
            units, (r * r).sum(axis=-1) + self._speck2(units), (r * self.pole).sum(axis=-1)
        )

    def traps(self, state: State, row: int) -> bool:
        """Whether a free body lies on its cusp. In a core, the depth goes as the square of r."""
        r = 1e-4 * self.size(state.units) * np.array([1.0, 2.0, 4.0])
        inner, outer = np.diff(self.profile(state.units, r * r, 0 * r))
        near = math.dist(state.bodies.positions[row], self.position) <= r[0]
        return bool(near and outer < 3 * inner and not state.bodies.pinned[row])

    def sources(self, state: State) -> Rows:
        return np.zeros(0, np.int64)

    def parameters(self, state: State, rows: Rows) -> Any:
        return _Placed(
            (*self.position,),
            (*self.pole.tolist(),),
            self._speck2(state.units),
            self.constants(state.units),
        )

    def potential(self, state: State) -> float:
        masses = state.bodies.masses
        depths = self.at(state.units, state.bodies.positions[masses > 0] - self.position)
        return float(np.einsum("i,i", masses[masses > 0], depths))

    def timescale(self, state: State, usual: float) -> float:
        """The time for a radian about the centre, or through the plane, at the periapsis.

        That is found as if the potential were spherical. The quickest few of a crowd are passed
        over, unless they are dominant or listed singly.
        """
        bodies, units = state.bodies, state.units
        singles = np.union1d(dominant_bodies(bodies), np.flatnonzero(bodies.is_individual)[:100])
        rows = np.append(singles, np.arange(0, len(bodies), 1 + len(bodies) // _SAMPLE))
        r, v = bodies.positions[rows] - self.position, bodies.velocities[rows]
        # A plunge has no shortest time, so it counts as reaching a thirtieth of its distance.
        shares = np.geomspace(1, 1 / 30, 24)
        depths = self.at(units, shares[:, None, None] * r)
        radii, speeds2 = shares[:, None] * lengths(r), lengths(v) ** 2 + 2 * (depths[0] - depths)
        reached = speeds2 * radii**2 >= 0.999 * lengths(np.cross(r, v)) ** 2
        with np.errstate(all="ignore"):
            z = 1e-3 * radii
            rise = self.profile(units, radii**2 + z * z, z) - self.profile(units, radii**2, 0 * z)
            squares = np.nan_to_num(2 * rise / z**2, posinf=0.0)
            turning = np.nan_to_num(lengths(np.cross(r, v)) / radii**2, posinf=0.0)
        # A body that the potential hardly bends needs no short steps for its pass.
        rates = np.maximum(np.minimum(turning**2, 4 * squares), squares)
        rates = np.sqrt(np.where(reached, rates, 0.0).max(axis=0).clip(0))
        rate = rates[: len(singles)].max(initial=np.quantile(rates, 0.95))
        return 1 / float(rate) if rate else math.inf
