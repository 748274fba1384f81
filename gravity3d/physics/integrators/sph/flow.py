"""One evaluation of a fluid: sort its particles into a tree, and run the passes on the threads."""

from typing import NamedTuple

import numpy as np

from ....kernels.threads import chunk_bounds, run_chunks
from ....model.materials import SMOOTHING, usual_densities
from ....model.orbits import Floats
from ...gravity.tree import AFTER, START, build_forest
from ...system import Rows, System
from .density import find_densities
from .neighbours import BOXED, LEAF_SIZE, Crowd, measure_boxes, room_for
from .parcels import (
    DENSITY,
    ENERGY,
    EXTENT,
    PARCEL_COLUMNS,
    REACH,
    ROW_COLUMNS,
    Stuff,
    lay_out,
)
from .pressure import find_forces

#: A drop of rock counts as no thinner than this share of its usual density, so that it does not
#: spread its kernel over a whole planet.
_THINNEST = 0.003
_ROWS_PER_CHUNK, _LEAVES_PER_CHUNK, _MOST_CHUNKS = 3000, 24, 64


class Found(NamedTuple):
    """For the particles that were due. The arrays (N, ...) have a row for every body."""

    accelerations: Floats  # (N, 3)
    longest: Floats  # (N,), the time that a step may take
    rows: Rows  # (K,)
    parcels: Floats  # (K, PARCEL_COLUMNS), with the energy that was foreseen
    woken: Floats  # (W, 2): a row, and the time within which it must be due


class Flow:
    """Arrays are in the integrator's `order`. It changes nothing of a run."""

    def __init__(self, system: System, order: Rows) -> None:
        bodies, units = system.state.bodies, system.state.units
        self.rows, self.direction = np.flatnonzero(bodies.is_fluid[order]), system.direction
        self.first = np.zeros((len(order), PARCEL_COLUMNS))
        self.first[:, ENERGY] = bodies.internal_energies[order]
        self.first[:, DENSITY] = bodies.fluid_densities[order]
        self.first[:, REACH] = 2 * bodies.smoothing_lengths[order]
        sizes = map(units.in_si, ("density", "specific energy")) if units.sizes else (1.0, 1.0)
        masses, materials = system.masses[order], bodies.materials[order]
        self.stuff = Stuff(masses, materials, bodies.adiabatic_indices[order], masses * 0, *sizes)
        thinnest = _THINNEST * usual_densities(materials, units)
        # Gas spreads without limit, unless too few particles are left to be neighbours.
        widest = np.where(len(self.rows) < 20, self.first[:, REACH], np.inf)
        volumes = np.divide(masses, thinnest, out=masses + np.inf, where=thinnest > 0)
        self.stuff.widest[:] = np.minimum(2 * SMOOTHING * np.cbrt(volumes), widest)

    def at(self, x: Floats, v: Floats, parcels: Floats, elapsed: Floats, waits: Floats) -> Found:
        """Each particle is `elapsed` into its step, and is due if it `waits` no time, (N,).

        Both count along the run, so a run backwards makes heat too.
        """
        points, nodes, _ = build_forest(x, [self.rows], LEAF_SIZE)
        order, count = points[:, 3].astype(np.int64), len(points)
        arrays = np.empty((count, ROW_COLUMNS)), np.empty((count, PARCEL_COLUMNS))
        crowd = Crowd(nodes, np.empty((len(nodes), 2, BOXED)), *arrays, order)
        v = v if self.direction > 0 else -v
        shares = min(1 + count // _ROWS_PER_CHUNK, _MOST_CHUNKS)

        def rows(chunk: int) -> None:
            part = slice(*chunk_bounds(count, chunk, shares))
            out = crowd.rows[part], crowd.parcels[part]
            lay_out(order[part], x, v, parcels, self.stuff, elapsed, waits, *out)

        run_chunks(rows, shares)
        measure_boxes(crowd, 0, BOXED)
        leaves = np.flatnonzero(nodes[:, AFTER] == np.arange(len(nodes)) + 1)
        due = waits[order] == 0
        leaves = leaves[np.logical_or.reduceat(due, nodes[leaves, START])]
        chunks = min(1 + len(leaves) // _LEAVES_PER_CHUNK, _MOST_CHUNKS)
        parts = [leaves[slice(*chunk_bounds(len(leaves), k, chunks))] for k in range(chunks)]
        a, longest, woken = np.zeros_like(x), np.full(len(x), np.inf), [np.empty(0)] * chunks

        def densities(chunk: int) -> None:
            find_densities(crowd, parts[chunk], self.stuff, elapsed, room_for(count))

        def forces(chunk: int) -> None:
            woken[chunk] = find_forces(crowd, parts[chunk], room_for(count), a, longest)

        run_chunks(densities, chunks)
        measure_boxes(crowd, EXTENT, EXTENT + 1)
        run_chunks(forces, chunks)
        parcels = crowd.parcels.compress(due, axis=0)
        return Found(a, longest, order[due], parcels, np.concatenate(woken))
