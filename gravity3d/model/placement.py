"""Turn listed bodies into rows of a table: names, kinds, colours and orbits are settled here."""

from collections.abc import Sequence
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from .background import NO_BACKGROUND, Background
from .body import Body, Orbit
from .columns.base import Column
from .columns.looks import KINDS
from .columns.table import COLUMNS
from .errors import SceneError, located
from .frozen import writable
from .orbits import Floats
from .parents import centre_of
from .settings import rgb
from .table import BodyTable, default_colors, free_names, guess_kinds, kilograms_in_unit


def orbit_state(
    orbit: Orbit, mass: float, table: BodyTable, parents: list[int], G: float, field: Background
) -> tuple[Floats, Floats]:
    """Where an orbit about the given rows puts a body, their own motion included."""
    if not (parents or field):
        raise SceneError("orbit.around: is missing")
    gm, centre, drift = (
        centre_of(table, parents, mass, G) if parents else (0.0, field.centre, np.zeros(3))
    )
    pulled = bool(table.masses[parents].any() and G > 0)
    if field and not (pulled and orbit.e >= 1):
        size = orbit.q or abs(orbit.a or 0) or (gm * (orbit.period or 0) ** 2 / 40) ** (1 / 3)
        if field := field.about(centre, size or 1e-300):
            x, v = field.orbit_state(orbit, gm * pulled)
            return x + centre, v + drift
    if not pulled:
        raise SceneError(f'orbit.around: "{orbit.parents[0]}" has no gravity to orbit in')
    x, v = _relative_state(orbit, gm)
    return x + centre, v + drift


@lru_cache(maxsize=64)  # a sweep places most bodies on the same orbit again and again
def _relative_state(orbit: Orbit, gm: float) -> tuple[Floats, Floats]:
    with np.errstate(all="ignore"):
        x, v = orbit.relative_state(np.float64(gm))
    if not np.isfinite([x, v]).all():
        raise SceneError("orbit: these elements are too extreme to give a position")
    return x, v


def kinds_of(bodies: Sequence[Body], others: BodyTable, unit: float | None = None) -> list[int]:
    """Each body's stated kind, or a guess: see `guess_kinds`."""
    masses = np.array([body.mass for body in bodies], dtype=float)
    guessed = guess_kinds(masses, max(masses.max(initial=0), others.masses.max(initial=0)), unit)
    return [KINDS.index(b.kind) if b.kind else k for b, k in zip(bodies, guessed, strict=True)]


def _cells(bodies: Sequence[Body], column: Column) -> Any:
    return [column.storage.to_cell(getattr(body, column.name)) for body in bodies]


def place(
    bodies: Sequence[Body],
    others: BodyTable,
    G: float,
    by_rank: bool = False,
    field: Background = NO_BACKGROUND,
) -> BodyTable:
    """Rows for `bodies`. Their orbits may be about each other, in any order, or about `others`.

    With `by_rank`, kinds are guessed as for pure numbers: the heaviest are stars.
    """
    kinds = kinds_of(bodies, others, None if by_rank else kilograms_in_unit(G))
    given = (column for column in COLUMNS if column.default is not None)
    cells = {column.plural: _cells(bodies, column) for column in given}
    own = BodyTable.from_arrays(**cells, names=[body.name or "?" for body in bodies], kinds=kinds)
    own = own.replace(groups=np.full(len(own), -1, np.int32), group_names=())
    writable(own.velocities)[own.pinned] = 0
    table = BodyTable.join([own, others])
    serials = np.bincount(others.kinds, minlength=len(KINDS))
    colors, names = writable(table.colors), writable(table.names)
    for row, (body, kind) in enumerate(zip(bodies, kinds, strict=True)):
        colors[row] = rgb(body.color) if body.color else default_colors(kind, serials[kind])
        serials[kind] += 1
        if body.name is None:
            name = f"{KINDS[kind]} {serials[kind]}"
            few = len(bodies) < 100  # a search for each of very many would be quadratic
            names[row] = free_names(KINDS[kind], 1, table)[0] if few else name
    _follow_orbits(bodies, table, G, field)
    return table.take(slice(len(bodies))).replace(group_names=())


def place_again(bodies: Sequence[Body], table: BodyTable, G: float, field: Background) -> BodyTable:
    """A table whose first rows are `bodies`, once their numbers have changed. Looks are kept."""
    arrays = {
        column: getattr(table, column.plural).copy() for column in COLUMNS if column.is_numeric
    }
    for column, array in arrays.items():
        array[: len(bodies)] = _cells(bodies, column)
    table = table.replace(**{column.plural: array for column, array in arrays.items()})
    writable(table.velocities)[table.pinned] = 0
    _follow_orbits(bodies, table, G, field)
    return table


def _follow_orbits(bodies: Sequence[Body], table: BodyTable, G: float, field: Background) -> None:
    rows = {body.name: row for row, body in enumerate(bodies)}
    parents: dict[int, list[int]] = {}
    row, positions, velocities = 0, writable(table.positions), writable(table.velocities)
    try:
        for row, body in enumerate(bodies):
            if body.orbit is not None:
                parents[row] = [_find(name, rows, table) for name in body.orbit.parents]
        for row in TopologicalSorter(parents).static_order():
            if row in parents and (orbit := bodies[row].orbit) is not None:
                x, v = orbit_state(orbit, bodies[row].mass, table, parents[row], G, field)
                positions[row], velocities[row] = x, v * (not bodies[row].pinned)
    except CycleError as error:
        names = [f'"{table.names[k]}"' for k in reversed(error.args[1])]
        raise SceneError(
            f"body {names[0]}: orbit.around: the parents go in a circle "
            f"({' around '.join(names)}). Give one of them a position instead"
        ) from None
    except SceneError as error:
        raise SceneError(f'body "{table.names[row]}": {error}') from None


def _find(name: str, rows: dict[str | None, int], table: BodyTable) -> int:
    with located("orbit.around"):
        return rows[name] if name in rows else table.row(name)
