"""Particles on concentric shells, evenly spread, that stand for a profile."""

import math
from typing import NamedTuple

import numpy as np

from ..groups.quantiles import running_sum
from ..materials import GAS, SMOOTHING
from ..orbits import Floats
from .structure import Profile

#: The distance between shells, in spacings. It is about that between layers of stacked balls.
_THICKNESS = 0.92
#: Kernels make too little of the fall of pressure at the edge of a gas. So the outermost shell
#: gets this share, times n², of the heat by which the next exceeds it. It then stays where it is.
_PROP = 0.125
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


class Particles(NamedTuple):
    """The first is at the centre."""

    x: Floats
    masses: Floats
    fluid_densities: Floats
    internal_energies: Floats
    smoothing_lengths: Floats
    materials: np.ndarray


def particles_of(profile: Profile, count: int) -> Particles:
    """Those of a gas have equal masses. A planet's have equal volumes, which keeps layers sharp."""
    volumes = profile.masses / profile.densities
    weights = profile.masses if profile.materials[0] == GAS else volumes
    within = running_sum(weights) * (count / weights.sum())
    bounds = _shell_bounds(profile, within)
    counts = np.diff(np.rint(bounds)).astype(int)

    def total(values: Floats) -> Floats:
        return np.diff(np.interp(bounds, within, running_sum(values)))

    masses, middles = total(profile.masses), 0.5 * (bounds[1:] + bounds[:-1])
    cells, edges = np.searchsorted(within, middles) - 1, profile.edges
    radii = total(profile.masses * 0.5 * (edges[1:] + edges[:-1])) / masses
    radii[0] = 0
    densities = profile.densities[cells]
    energies = profile.energies[cells]
    if profile.materials[0] == GAS:
        energies = total(profile.masses * profile.energies) / masses  # keeps the virial theorem
        energies[-1] += min(_PROP * profile.n**2, 1) * (energies[-2] - energies[-1])
    random = np.random.default_rng(0)
    x = np.concatenate([r * _spiral(n, random) for r, n in zip(radii, counts, strict=True)])
    lengths = SMOOTHING * np.cbrt(masses / counts / densities)
    shells = masses / counts, densities, energies, lengths, profile.materials[cells]
    return Particles(x, *(np.repeat(values, counts) for values in shells))


def _shell_bounds(profile: Profile, within: Floats) -> Floats:
    """The number of particles inside each shell's edge. Shells end where materials do."""
    edges, count = profile.edges, within[-1]
    spacings = np.cbrt(profile.masses / profile.densities / np.diff(within))
    depths = running_sum(np.diff(edges) / spacings) / _THICKNESS
    bounds = [0.0, 1.0]
    for end in (*within[1 + np.flatnonzero(np.diff(profile.materials))], count):
        start, stop = np.interp([bounds[-1], end], within, depths)
        # A layer of less than half a shell is left out. A thin skin goes to the shell beneath.
        if shells := round(stop - start):
            bounds += np.interp(np.linspace(start, stop, shells + 1)[1:], depths, within).tolist()
    bounds[-1] = count
    return np.array(bounds)


def _spiral(count: int, random: np.random.Generator) -> Floats:
    """Fibonacci points on the unit sphere, turned at random so that no two shells line up."""
    k = np.arange(count)
    z, angles = 1 - (2 * k + 1) / count, _GOLDEN_ANGLE * k
    points = np.column_stack([np.cos(angles), np.sin(angles), z])
    points[:, :2] *= np.sqrt(1 - z * z)[:, None]
    return points @ np.linalg.qr(random.normal(size=(3, 3)))[0]
