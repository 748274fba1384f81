"""Energy, momentum and angular momentum, under the same laws as the forces."""

from typing import Any, NamedTuple

import numpy as np

from ...kernels.jit import kernel
from ...kernels.vectors import between, dot
from ...model.orbits import Floats
from ...model.table import BodyTable
from ..gravity.law import inverse_r
from ..gravity.mixed import gravity_in
from ..system import Rows, System

#: The pairs of at most this many bodies are summed one by one, which is far quicker to compile.
_FEW = 32


class Conserved(NamedTuple):
    kinetic: float
    potential: float
    momentum: Floats
    angular_momentum: Floats
    heat: float

    @property
    def energy(self) -> float:
        return self.kinetic + self.potential + self.heat


def measure(system: System, mutual: bool = True) -> Conserved:
    """Without `mutual`, the Newtonian energy of pairs is left out."""
    rows = slice(None) if system.masses.all() else np.flatnonzero(system.masses)
    m, x, v = system.masses[rows], system.positions[rows], system.velocities[rows]
    kinetic, potential = 0.5 * _sum(m, np.einsum("ij,ij->i", v, v)), 0.0
    if mutual and len(m) <= _FEW:
        potential = _mutual_energy(system, np.flatnonzero(system.masses))
    elif mutual and system.G:
        phi = gravity_in(system, x, system.G * m, rows, potential=True)[:, 0]
        phi[~np.isfinite(phi)] = 0  # points at one place: the run stops at once, and says so
        potential = 0.5 * _sum(m, phi)
    for force in system.forces:
        more = force.conserved(system.state, system.softening)
        kinetic, potential, v = kinetic + more[0], potential + more[1], v + more[2]
    moments = np.einsum("i,ij,ik->jk", m, x, v)
    spin = (moments - moments.T)[[1, 2, 0], [2, 0, 1]]
    return Conserved(float(kinetic), float(potential), _sum(m, v), spin, _heat(system.state.bodies))


def _heat(bodies: BodyTable) -> float:
    if not (fluid := bodies.is_fluid).any():
        return 0.0
    return float(_sum(bodies.masses[fluid], bodies.internal_energies[fluid]))


def _sum(weights: Floats, values: Floats) -> Any:
    # Not `@`: a threaded BLAS would fight the kernels' threads for the cores.
    return np.einsum("i,i...->...", weights, values)


def lost_between(
    before: System, after: System, changed: tuple[Rows, Rows] | None
) -> tuple[float, Floats, Floats]:
    """The energy, momentum and angular momentum that an edit or collision took.

    `changed` has for both systems the rows whose mass or place differs, if gravity's law does not.
    """
    few = changed is not None and sum(map(len, changed)) <= _FEW
    old, new = measure(before, mutual=not few), measure(after, mutual=not few)
    energy = old.energy - new.energy
    if few and changed:
        for sign, system, rows in zip((1, -1), (before, after), changed, strict=True):
            energy += sign * _mutual_energy(system, rows)
    return energy, old.momentum - new.momentum, old.angular_momentum - new.angular_momentum


def _mutual_energy(system: System, rows: Rows) -> float:
    """Of all pairs that include one of `rows`."""
    soft2 = np.where(system.smooth, system.crowd_softening, 0.0) ** 2 + system.softening**2
    shares = system.masses.copy()
    shares[rows] *= 0.5  # a pair of two of them comes up twice
    depths = _depths(system.positions, shares, rows, soft2, system.min_distance)
    return -system.G * float(_sum(system.masses[rows], depths))


@kernel
def _depths(x: Floats, masses: Floats, rows: Rows, soft2: Floats, clamp: float) -> Floats:
    """Minus the potential at some rows, with G = 1. A pair has the lesser of its `soft2`."""
    depths = np.empty(len(rows))
    for k, i in enumerate(rows):
        depth = 0.0
        for j in range(len(masses)):
            r = between(x, i, j)
            s2 = dot(r, r) + min(soft2[i], soft2[j])
            if i != j and s2 + clamp > 0.0:
                depth += masses[j] * inverse_r(s2, clamp)
        depths[k] = depth
    return depths


class Quadrupole(NamedTuple):
    tensor: Floats  # (3, 3): G / c⁴ times d²/dt² of Σ m x x
    rate: float  # about the angular frequency of the waves; for a circular orbit exactly

    @property
    def strain(self) -> tuple[float, float]:
        """Plus and cross, seen from +z, times the distance."""
        return float(self.tensor[0, 0] - self.tensor[1, 1]), float(2 * self.tensor[0, 1])


def quadrupole(system: System) -> Quadrupole:
    """The source of gravitational waves, about the centre of mass."""
    rows = np.flatnonzero(system.masses)
    m, x, v = system.masses[rows], system.positions[rows], system.velocities[rows]
    a = np.nan_to_num(gravity_in(system, x, system.G * m, rows))
    x, v = (u - _sum(m, u) / (m.sum() or 1.0) for u in (x, v))
    pulled, moving = np.einsum("i,ij,ik->jk", m, x, a), np.einsum("i,ij,ik->jk", m, v, v)
    if not (forcing := _sum(m, np.vecdot(a, a))):
        rate = 0.0
    else:
        rate = float(np.sqrt(8 * forcing / (np.trace(moving) + abs(np.trace(pulled)))))
    return Quadrupole(system.G / system.state.units.c**4 * (2 * moving + pulled + pulled.T), rate)
