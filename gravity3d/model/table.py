"""Many bodies as columns, so that a million bodies are never a million Python objects."""

import dataclasses
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .body import Body
from .columns.base import TEXT, Column
from .columns.looks import KIND, KINDS, NAME
from .columns.merging import Clumps, survivor
from .columns.motion import MASS
from .columns.table import COLUMNS
from .errors import SceneError, UnknownBodyError, suggestion
from .frozen import is_repeated, read_only, repeated
from .orbits import Floats
from .settings import LONGEST_NAME, rgb
from .smoothness import smooth_by_default
from .units import SOLAR_MASS, UNIT_SYSTEMS

MAX_BODIES = 5_000_000
STAR, PLANET, MOON, BLACK_HOLE, PARTICLE, SPACECRAFT = range(len(KINDS))
#: Beyond this many, bodies given as arrays are drawn as one cloud of points.
FEW_BODIES = 300
#: In kilograms: the least masses that burn hydrogen and deuterium.
LIGHTEST_STAR, LIGHTEST_BROWN_DWARF = 0.075 * SOLAR_MASS, 0.0124 * SOLAR_MASS
#: In kilograms, between the Moon's mass and Mercury's. Lighter members of a group are bare rock.
LIGHTEST_PLANET = 2e23
#: A body with less than this share of another's mass is its satellite. A convention only.
PEER_SHARE = 0.05

_PALETTES = np.array(
    [
        [0xFFE9A8, 0x9EC5FF, 0xFFAB7A, 0xF4F1FF, 0xFF8F8F, 0x9FF0E4],
        [0x5AA9F0, 0xE8915A, 0x6FD6A8, 0xC79BF2, 0xE8CF7A, 0xF28BB1],
        [0xC9CCD4, 0xD8C7AE, 0xAEC3D8, 0xD4B8B8, 0xB8D0BC, 0xC6BDD8],
        [0xFFB066] * 6,
        [0x9CC4FF, 0xFFC48A, 0x9BE8C4, 0xE6A8F0, 0xF5E49C, 0xFF9FA8],
        [0xF5C451, 0x7FE0D2, 0xF29BD0, 0xB4E07A, 0xFF9D6B, 0xB7B2FF],
    ]
)
_RGB = rgb(_PALETTES.ravel())
_BLANK = Body.model_construct(mass=0.0)


def check_count(count: float, what: str = "bodies") -> None:
    if count > MAX_BODIES:
        raise SceneError(f"{count:,.0f} {what} are more than the limit of {MAX_BODIES:,}")


def default_colors(kinds: ArrayLike, serials: ArrayLike) -> NDArray[np.uint8]:
    each = _PALETTES.shape[1]
    return _RGB.take(each * np.asarray(kinds, int) + np.asarray(serials) % each, axis=0)


def kilograms_in_unit(G: float) -> float | None:
    """The unit of mass that a value of G implies. Pure numbers with nature's G are SI."""
    for system in UNIT_SYSTEMS.values():
        if system.sizes is not None and math.isclose(G, system.G, rel_tol=0.01):
            return system.in_si("mass")
    return None


def guess_kinds(masses: Floats, heaviest: float, unit: float | None = None) -> NDArray[np.uint8]:
    """Stars are what is heavy enough to shine or, with no `unit` in kilograms, the heaviest."""
    stars = masses >= PEER_SHARE * heaviest
    if unit is not None:
        stars = masses >= np.where(stars, LIGHTEST_BROWN_DWARF, LIGHTEST_STAR) / unit
    return np.where(masses > 0, np.where(stars, STAR, PLANET), PARTICLE).astype(np.uint8)


def guess_group_kind(masses: Floats, host_mass: float, unit: float | None) -> int:
    """One kind for a whole small group. In pure numbers, what is slight beside its host is rock."""
    if unit is None:
        return MOON if masses.sum() < PEER_SHARE * host_mass else STAR
    heaviest = masses.max() * unit
    if heaviest >= LIGHTEST_BROWN_DWARF:
        return STAR
    return PLANET if heaviest >= LIGHTEST_PLANET else MOON


def numbered(prefix: str, count: int, first: int = 1) -> NDArray[Any]:
    """The names "prefix 1", "prefix 2" and so on."""
    return np.strings.add(f"{prefix} ", np.arange(first, first + count).astype(TEXT))


#: The arrays of a table: one for each column, and two that are no property of a Body.
ARRAYS = ("ids", *(column.plural for column in COLUMNS), "groups")
_Arrays: Any = dataclasses.make_dataclass(
    "_Arrays", [(name, Any) for name in ARRAYS], frozen=True, eq=False, kw_only=True
)


@dataclass(frozen=True, eq=False)
class BodyTable(_Arrays):
    """One row a body. The arrays are read-only, as tables, scenes and runs share them.

    Attributes
    ----------
    masses, radii : ndarray, (N,)
        In the scene's units. Every other field of `Body` has an array too, such as `names`.
    positions, velocities : ndarray, (N, 3)
        In the scene's units, in the inertial frame.
    kinds, colors : ndarray of uint8, (N,) and (N, 3)
        Indices into KINDS, and sRGB.
    ids : ndarray of int64, (N,)
        Ascending; a body keeps its id for the whole run.
    groups : ndarray of int32, (N,)
        Indices into `group_names`; -1 for a body that is listed by itself.
    """

    if TYPE_CHECKING:  # the numbers that most code computes with
        ids: NDArray[np.int64]
        masses: Floats
        radii: Floats
        positions: Floats
        velocities: Floats

    group_names: tuple[str, ...] = ()
    kinds_guessed: bool = False  # with no units to go by, so a scene guesses again

    def __post_init__(self) -> None:
        self.__dict__.update({name: read_only(getattr(self, name)) for name in ARRAYS})

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.__post_init__()

    @classmethod
    def from_arrays(
        cls,
        masses: ArrayLike,
        positions: ArrayLike,
        velocities: ArrayLike,
        *,
        group: str | None = None,
        **columns: Any,
    ) -> Self:
        """Check and copy arrays, given by their plurals. One value may stand for all rows.

        With `group`, or many bodies, the rows form one named group.
        """
        check_count(count := np.size(masses := MASS.numbers(masses)))
        if group is None and count > FEW_BODIES:
            group = "body"
        given: dict[str, Any] = columns | {
            "masses": masses,
            "positions": positions,
            "velocities": velocities,
        }
        kinds, names = given.get("kinds"), given.pop("names", None)
        guessed = kinds is None and not group
        if kinds is None:
            kinds = PARTICLE if group else guess_kinds(masses, masses.max(initial=0))
        given["kinds"] = kinds = KIND.array(kinds, count)
        if given.get("colors") is None:
            given["colors"] = default_colors(kinds, 0 if group else np.arange(count))
        names = numbered(group or "body", count) if names is None else _names(names, count)
        for column in COLUMNS:
            if column is not NAME:
                given[column.plural] = values = column.array(given.get(column.plural), count)
                column.check_range(values, names)
        return cls(
            **given,
            ids=np.arange(count),
            names=names,
            groups=np.full(count, 0 if group else -1, dtype=np.int32),
            group_names=(group,) if group else (),
            kinds_guessed=guessed,
        )

    @classmethod
    def join(cls, tables: Sequence["BodyTable"]) -> Self:
        """The rows of several tables, with ids counted from zero."""
        tables = tables or [cls.from_arrays([], [], [])]
        group_names = tuple(dict.fromkeys(name for table in tables for name in table.group_names))
        number = {name: index for index, name in enumerate(group_names)}
        columns = {name: _joined(name, [getattr(t, name) for t in tables]) for name in ARRAYS}
        columns["ids"] = np.arange(len(columns["ids"]))
        columns["groups"] = np.concatenate(
            [np.array([*map(number.get, t.group_names), -1], np.int32)[t.groups] for t in tables]
        )
        return cls(**columns, group_names=group_names, kinds_guessed=False)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def is_individual(self) -> NDArray[np.bool_]:
        """Which bodies are listed by themselves, and not as members of a group, (N,)."""
        return self.groups < 0

    @property
    def is_smooth(self) -> NDArray[np.bool_]:
        """Which bodies are softened among themselves, (N,). A solid never is."""
        return self.smooth & (self.radii == 0)

    @property
    def is_fluid(self) -> NDArray[np.bool_]:
        """Which bodies are the particles of a fluid, (N,)."""
        if not (made := self.materials != 0).any():
            return made
        return made & self.is_smooth & (self.smoothing_lengths > 0) & (self.masses > 0)

    @property
    def is_heart(self) -> NDArray[np.bool_]:
        """Which particles of fluids have the name and the row of the body that they came from."""
        hearts = self.is_fluid & ~self.is_individual
        rows = np.flatnonzero(hearts)
        hearts[rows] = self.names[rows] == np.array(self.group_names, TEXT)[self.groups[rows]]
        return hearts

    def whole(self, row: int) -> NDArray[np.int64]:
        """The row itself; but for the heart of a fluid body, the rows of all its particles."""
        if not (self.materials[row] and self.take([row]).is_heart[0]):
            return np.array([row])
        return np.flatnonzero(self.is_fluid & (self.groups == self.groups[row]))

    @property
    def has_smooth_mass(self) -> bool:
        """Whether some of the mass is a smooth medium."""
        return bool(self.smooth.any() and self.masses[self.is_smooth].any())

    @property
    def has_smooth_crowd(self) -> bool:
        """Whether some of that is no fluid, and so could be made exact."""
        return self.has_smooth_mass and bool(self.masses[self.is_smooth & ~self.is_fluid].any())

    def with_default_smoothness(self) -> Self:
        """For rows that did not say: a large crowd of points is smooth, and all else is exact."""
        return self.replace(smooth=smooth_by_default(self.masses, self.radii))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, BodyTable)
            and self.group_names == other.group_names
            and all(np.array_equal(getattr(self, name), getattr(other, name)) for name in ARRAYS)
        )

    def replace(self, **columns: Any) -> Self:
        assert columns.keys() <= vars(self).keys(), "a table has no such array"
        table = object.__new__(type(self))  # each moment of a run needs one, so spare the others
        arrays = {name: read_only(columns[name]) for name in columns if name in ARRAYS}
        table.__dict__.update(vars(self) | columns | arrays)
        return table

    def with_kinds_for(self, G: float, beside: float = 0.0) -> Self:
        """The guessed kinds and their colours, put right for the units that G implies.

        `beside` is the greatest mass among the bodies that these are to join.
        """
        if not self.kinds_guessed:
            return self
        heaviest, serials = self.masses.max(initial=0), np.arange(len(self))
        better = guess_kinds(self.masses, max(heaviest, beside), kilograms_in_unit(G))
        kinds = np.where(self.kinds == guess_kinds(self.masses, heaviest), better, self.kinds)
        plain = (self.colors == default_colors(self.kinds, serials)).all(axis=1, keepdims=True)
        colors = np.where(plain, default_colors(kinds, serials), self.colors)
        return self.replace(kinds=kinds, colors=colors, kinds_guessed=False)

    def take(self, rows: Any) -> Self:
        """The rows that a mask, slice or list of rows selects."""
        count, arrays = len(self.ids[rows]), ((name, getattr(self, name)) for name in ARRAYS)
        return self.replace(
            **{k: repeated(a[:1], count) if is_repeated(a) else a[rows] for k, a in arrays}
        )

    def used(self) -> dict[Column, NDArray[Any]]:
        """The columns in which some body has other than the default, with their arrays."""
        arrays = {column: getattr(self, column.plural) for column in COLUMNS}
        return {column: array for column, array in arrays.items() if not column.is_default(array)}

    def merged(self, rows: NDArray[np.int64], into: NDArray[np.int64]) -> Self:
        """With each of the ascending `rows` merged into a survivor, which is among them too."""
        kept, clump = np.unique(into, return_inverse=True)
        clumps = Clumps(self.take(rows), clump, np.searchsorted(rows, kept))
        left, arrays = np.ones(len(self), bool), {}
        left[rows[rows != into]] = False
        for column in (column for column in COLUMNS if column.merge is not survivor):
            arrays[column.plural] = array = getattr(self, column.plural).copy()
            array[kept] = column.merge(array[rows], clumps)
        return self.replace(**arrays).take(left)

    def find(self, body: str | int) -> int | None:
        """The row of a body, given its name or id; None if it is not there."""
        if isinstance(body, str):
            (rows,) = (self.names == body).nonzero()
            return int(rows[0]) if rows.size else None
        row = int(self.ids.searchsorted(body))
        return row if row < len(self) and self.ids[row] == body else None

    def row(self, body: str | int) -> int:
        """As `find`, but a body that is not there is an error."""
        if (row := self.find(body)) is not None:
            return row
        if isinstance(body, str):
            raise UnknownBodyError(f'no body named "{body}".{suggestion(body, self.names)}')
        raise UnknownBodyError(f"no body has the id {body}")

    def select(self, which: Any) -> NDArray[np.int64]:
        """The rows of a name, a row, a list of those, a slice, a mask (N,) or a group's name.

        A negative row counts from the end.
        """
        if isinstance(which, slice):
            return np.arange(len(self))[which]
        if isinstance(which, str):
            if which in self.group_names and self.find(which) is None:
                return np.flatnonzero(self.groups == self.group_names.index(which))
            return np.array([self.row(which)])
        if isinstance(which, list | tuple) and any(isinstance(part, str) for part in which):
            return np.concatenate([self.select(part) for part in which])
        rows = np.atleast_1d(which)
        if rows.dtype.kind in "UT" and rows.ndim == 1:
            return self.select(rows.tolist())
        if rows.dtype == bool and rows.shape == (len(self),):
            return np.flatnonzero(rows)
        if rows.ndim > 1 or (rows.size and rows.dtype.kind not in "iu"):
            raise SceneError(
                f"bodies are chosen by name, row, slice or a mask of {len(self):,}, "
                f"not by {str(which)[:60]}"
            )
        if (beyond := rows[(rows < -len(self)) | (rows >= len(self))]).size:
            raise UnknownBodyError(f"there is no row {beyond[0]} among {len(self):,} bodies")
        return np.where(rows < 0, rows + len(self), rows).astype(np.int64)

    def name_of(self, body: str | int) -> str:
        return str(self.names[self.row(body)])

    def id_of(self, body: str | int) -> int:
        return int(self.ids[self.row(body)])

    def rows_of(self, ids: NDArray[np.int64]) -> NDArray[np.int64]:
        """The row of each of some ids (M,); -1 where no body has it."""
        rows = np.searchsorted(self.ids, ids)
        return np.where(len(self) and self.ids.take(rows, mode="clip") == ids, rows, -1)

    def body(self, row: int) -> Body:
        fields = {c.name: c.value(getattr(self, c.plural), row) for c in COLUMNS}
        return _BLANK.model_copy(update=fields)  # quicker than model_construct

    def check_names(self) -> None:
        """Raise if two bodies share a name."""
        names = self.names.tolist()
        if len(set(names)) < len(names):
            name = next(name for name, count in Counter(names).items() if count > 1)
            raise SceneError(f'body "{name}": name: two bodies have this name. Rename one')


def free_names(base: str, count: int, bodies: BodyTable) -> NDArray[Any]:
    """The first of "base 1", "base 2"... that no body has."""
    base = base[:190]
    taken = set(bodies.names[np.strings.startswith(bodies.names, base)].tolist())
    names = numbered(base, count + len(taken))
    return names[[name not in taken for name in names.tolist()]][:count]


def _joined(name: str, parts: list[NDArray[Any]]) -> NDArray[Any]:
    if any(map(is_repeated, parts)):
        column = next(column for column in COLUMNS if column.plural == name)
        if all(map(column.is_default, parts)):
            return column.defaults(sum(map(len, parts)))
    return np.ascontiguousarray(np.concatenate(parts))


def _names(given: ArrayLike, count: int) -> NDArray[Any]:
    names = np.array(given, dtype=TEXT)
    if names.shape != (count,):
        raise SceneError(f"names: expected {count} names, not the shape {names.shape}")
    lengths = np.strings.str_len(names)
    if (bad := np.flatnonzero((lengths == 0) | (lengths > LONGEST_NAME))).size:
        raise SceneError(f"names: body {bad[0] + 1} needs a name of 1 to {LONGEST_NAME} characters")
    return names
