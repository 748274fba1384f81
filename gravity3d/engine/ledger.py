"""The account of what has left the bodies, so that the error curve shows only the integrator's."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from ..model.forces import FORCE_KINDS, account_of
from ..model.frozen import read_only
from ..model.orbits import Floats
from ..physics.diagnostics.conserved import lost_between, measure, quadrupole
from ..physics.forces.table import FORCES
from ..physics.system import Rows, System
from .snapshot import Booked, Totals

#: What has been lost, by account. It is replaced and never changed.
Ledger = Mapping[str, Booked]
#: The account that pays for the waves of a merger, since the bodies' energy leaves out m c².
REST_MASS = "rest mass"
_NOTHING = Booked(0.0, np.zeros(3), np.zeros(3))


def accounts() -> list[str]:
    """All that a ledger can have, in the order in which they are shown."""
    others = *map(account_of, FORCE_KINDS), "forces", "edits", "collisions", REST_MASS
    return [*dict.fromkeys([*(force.account for force in FORCES), *others])]


class ReferenceEnergy:
    """The energy from which the error counts, worked out only if someone asks.

    `lost` is what had been booked before `start`.
    """

    def __init__(self, start: System | float, lost: Ledger | None = None) -> None:
        self._start, self._lost = start, _lost_energy(lost or {})

    @cached_property
    def energy(self) -> float:
        start = self._start
        return (start if isinstance(start, float) else measure(start).energy) + self._lost


def _lost_energy(ledger: Ledger) -> float:
    return math.fsum(entry.energy for entry in ledger.values())


def with_loss(ledger: Ledger, account: str, loss: Booked) -> Ledger:
    if not (loss.energy or loss.momentum.any() or loss.angular_momentum.any()):
        return ledger
    old = ledger.get(account, _NOTHING)
    vectors = old.momentum + loss.momentum, old.angular_momentum + loss.angular_momentum
    return {**ledger, account: Booked(float(old.energy + loss.energy), *map(read_only, vectors))}


def with_transfer(ledger: Ledger, names: Iterable[str], transfer: Floats) -> Ledger:
    """After forces have given the bodies an integrator's `transfer`, in its system's accounts."""
    for name, (work, impulse, turn) in zip(names, -transfer.reshape(-1, 3, 3), strict=True):
        ledger = with_loss(ledger, name, Booked(work[0], impulse, turn))
    return ledger


def with_jump(ledger: Ledger, account: str, before: System, after: System) -> Ledger:
    """After an edit or collision."""
    same = before.G == after.G and before.law == after.law
    same &= before.crowd_softening == after.crowd_softening
    changed = (_changed(before, after), _changed(after, before)) if same else None
    return with_loss(ledger, account, Booked(*lost_between(before, after, changed)))


def _changed(these: System, those: System) -> Rows:
    """The massive rows of `these` that are not in `those` with the same mass, place and law."""
    if not len(those.masses):
        return np.flatnonzero(these.masses)
    matches = those.state.bodies.rows_of(these.state.bodies.ids)
    same = (matches >= 0) & (those.masses[matches] == these.masses)
    same &= (those.positions[matches] == these.positions).all(axis=1)
    same &= those.smooth[matches] == these.smooth
    return np.flatnonzero(~same & (these.masses > 0))


def totals(system: System, ledger: Ledger, reference: float) -> Totals:
    now, expected = measure(system), reference - _lost_energy(ledger)
    wave = None if system.physics.relativity == "off" else quadrupole(system).strain
    # Near zero total energy, as on a parabola, the parts give the scale. A fluid gets more of
    # them, since its steps are of second order.
    least = 0.1 if now.heat else 1e-3
    scale = max(abs(reference), abs(expected), least * (now.kinetic + abs(now.potential)))
    error = (now.energy - expected) / scale if scale else 0.0
    booked = {name: ledger[name] for name in accounts() if name in ledger} | dict(ledger)
    return Totals(system.time, *now[:4], booked, float(error), wave, now.heat)


def from_rows(rows: Iterable[tuple[str, Floats]]) -> Ledger:
    """From a file's accounts, each with energy, momentum and angular momentum in a row (7,)."""
    return {k: Booked(float(row[0]), *row[1:].reshape(2, 3)) for k, row in rows if row.any()}
