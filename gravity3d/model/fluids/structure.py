"""Spheres in hydrostatic balance: polytropes of gas, and planets of iron, rock and ice."""

import math
from typing import NamedTuple

import numpy as np

from ..errors import SceneError
from ..groups.quantiles import running_sum
from ..materials import CONDENSED, GAS, MATERIALS
from ..orbits import Floats
from ..units import G_SI, UnitSystem
from .adiabats import adiabat

_CELLS = 400
_BALL = 4 * math.pi / 3


class Profile(NamedTuple):
    """Thin cells from the centre outwards, each (K,)."""

    masses: Floats
    densities: Floats
    energies: Floats  # internal, for each unit of mass
    materials: np.ndarray
    gamma: float = 5 / 3  # of a gas
    n: float = 0.0  # its polytropic index

    @property
    def edges(self) -> Floats:
        """The radii between the cells, (K + 1,)."""
        return np.cbrt(running_sum(self.masses / self.densities) / _BALL)

    @property
    def radius(self) -> float:
        return float(self.edges[-1])

    @property
    def inertia(self) -> float:
        """About any axis."""
        return float(2 / 3 * self.masses @ _middles(self.edges) ** 2)

    def in_units(self, units: UnitSystem) -> "Profile":
        """From SI."""
        return self._replace(
            masses=self.masses / units.in_si("mass"),
            densities=self.densities / units.in_si("density"),
            energies=self.energies / units.in_si("specific energy"),
        )


def _middles(values: Floats) -> Floats:
    return 0.5 * (values[1:] + values[:-1])


def _from_outside(values: Floats) -> Floats:
    """For the middle of each cell, the sum of what lies beyond."""
    return np.cumsum(values[::-1])[::-1] - 0.5 * values


def _pressures(masses: Floats, edges: Floats, G: float, omega: float, grip: float) -> Floats:
    """The weight of all above each cell. Spin takes off its mean over a sphere."""
    r = _middles(edges)
    pull = np.maximum(grip * G * _pulls(masses, edges) - 2 / 3 * omega**2 * r, 0)
    return _from_outside(pull * masses / (4 * math.pi * r**2))


def _pulls(masses: Floats, edges: Floats) -> Floats:
    """Gravity in the middle of each cell, with G = 1."""
    r = _middles(edges)
    return (np.cumsum(masses) - masses * (edges[1:] ** 3 - r**3) / np.diff(edges**3)) / r**2


def polytrope(
    mass: float, radius: float, G: float, index: float, gamma: float, omega: float, grip: float
) -> Profile:
    """The Lane-Emden sphere, found by letting density and potential follow each other.

    `omega` is its spin, and `grip` the share of its own gravity that its particles will feel.
    """
    edges, theta = np.linspace(0, radius, _CELLS + 1), np.ones(_CELLS)
    volumes = _BALL * np.diff(edges**3)
    for _ in range(100):
        masses = theta**index * volumes
        masses *= mass / masses.sum()
        theta = _from_outside(_pulls(masses, edges))
        theta /= theta[0]
    densities = masses / volumes
    energies = _pressures(masses, edges, G, omega, grip) / ((gamma - 1) * densities)
    return Profile(masses, densities, energies, np.full(_CELLS, GAS), gamma, index)


def planet(mass: float, shares: Floats, kelvin: float, omega: float, grip: float) -> Profile:
    """In SI, with a share of the mass for each of CONDENSED. Its radius is what they give."""
    limits = running_sum(shares)
    cuts = np.union1d(np.linspace(0, 1, _CELLS + 1) ** 3, limits.clip(0, 1))
    cuts = cuts[np.append(True, np.diff(cuts) > 1e-12)]
    masses, layer = mass * np.diff(cuts), np.searchsorted(limits[1:-1], _middles(cuts))
    layers = [(layer == k, adiabat(name, kelvin)) for k, name in enumerate(CONDENSED)]
    densities, energies = (
        np.array([m.density for m in CONDENSED.values()], float)[layer],
        masses * 0,
    )
    materials = np.array([*map(MATERIALS.index, CONDENSED)])[layer]
    profile = Profile(masses, densities, energies, materials)
    for _ in range(500):
        pressures, before = _pressures(masses, profile.edges, G_SI, omega, grip), densities.copy()
        for cells, curve in layers:
            densities[cells] = np.interp(pressures[cells], curve.pressures, curve.densities)
            energies[cells] = np.interp(densities[cells], curve.densities, curve.energies)
        if np.abs(densities / before - 1).max() < 1e-6:
            break
    if any(pressures[cells].max(initial=0) > curve.pressures[-1] for cells, curve in layers):
        raise SceneError('it is too heavy for rock, iron or ice. Use the material "gas"')
    return profile
