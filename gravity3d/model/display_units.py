"""The units in which numbers are shown and typed. The physics never sees them."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .measures import Display
from .settings import describe
from .units import (
    AU,
    DAY,
    DIMENSIONS,
    G_SI,
    PARSEC,
    SOLAR_MASS,
    UNIT_SYSTEMS,
    YEAR,
    Measured,
    UnitSystem,
    parse,
    unit_in_si,
)

#: For each dimension, the units that a person can fix. "own" is the scene's.
CHOICES = {setting.name: setting.choices for setting in describe(Display)}
#: From the nominal GM of IAU 2015 Resolution B3, as in astropy.
_EARTH, _JUPITER = 3.986004e14 / G_SI, 1.2668653e17 / G_SI
#: For each dimension: a unit, its size in SI, and the value in that unit from which it is used.
LADDERS = {
    "length": (
        ("m", 1.0, 0), ("km", 1e3, 1), ("au", AU, 0.02), ("pc", PARSEC, 0.1),
        ("kpc", 1e3 * PARSEC, 1), ("Mpc", 1e6 * PARSEC, 1),
    ),
    "mass": (
        ("kg", 1.0, 0), ("Mearth", _EARTH, 1e-3), ("Mjup", _JUPITER, 0.5),
        ("Msun", SOLAR_MASS, 0.05),
    ),
    "time": (
        ("ms", 1e-3, 0), ("s", 1.0, 0.5), ("min", 60.0, 5), ("h", 3600.0, 3), ("days", DAY, 1),
        ("years", YEAR, 2), ("Myr", 1e6 * YEAR, 1), ("Gyr", 1e9 * YEAR, 10),
    ),
    "velocity": (("m/s", 1.0, 0), ("km/s", 1e3, 1)),
    "acceleration": (("m/s²", 1.0, 0),),
    # Those of planets are beyond all prefixes that are commonly known.
    "energy": (("J", 1.0, 0), ("kJ", 1e3, 10), ("MJ", 1e6, 1), ("GJ", 1e9, 1), ("J", 1.0, 1e14)),
    "momentum": (("kg m/s", 1.0, 0),),
    "angular momentum": (("kg m²/s", 1.0, 0),),
    "GM": (("km³/s²", 1e9, 0),),
    "density": (("kg/m³", 1.0, 0),),
    "specific energy": (("J/kg", 1.0, 0),),
    "area per mass": (("m²/kg", 1.0, 0),),
    "power": (("Lsun", 3.828e26, 0),),
}  # fmt: skip
#: These need no astropy, which is slow to load.
_SIZES = {unit: size for ladder in LADDERS.values() for unit, size, _ in ladder}
_SINGULAR = {"days": "day", "years": "year"}
#: Commas that can only be between thousands. Any others are refused, as they may be decimal.
_THOUSANDS = re.compile(r"^\s*[-+−]?[1-9]\d{0,2}(,\d{3})+(?![\d,])")


def round_step(least: float) -> float:
    """For ticks: 1, 2 or 5 times a power of ten, the smallest that is at least so long."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * lead for lead in (1, 2, 5, 10) if power * lead >= least)


def figures(value: float, digits: int) -> str:
    """A number as short as it can be written, such as "1.5e-7"."""
    text = f"{value + 0.0:.{digits}g}"
    if "e+" in text and abs(float(text)) < 1e5:  # 26300 is easier than 2.63e4, and no longer
        return f"{float(text):.0f}"
    return re.sub(r"e\+?(-?)0?", r"e\1", text)


def grouped(value: float, digits: int) -> str:
    """The same for reading, with commas between the thousands: "384,400"."""
    rounded = float(f"{value:.{digits}g}")
    return (
        f"{rounded:,}".removesuffix(".0") if 1e3 <= abs(rounded) < 1e8 else figures(value, digits)
    )


def ungrouped(text: str) -> str:
    """Typed text without the commas that `grouped` writes."""
    return _THOUSANDS.sub(lambda number: number[0].replace(",", ""), text)


@dataclass(frozen=True)
class DisplayUnits:
    """How a scene's numbers are shown: in a `chosen` unit, or else in one that suits each.

    `text` words one number. For a column, an axis or a field, `suited` fixes a unit, in which
    `label`, `shown`, `number` and `read` then agree.
    """

    system: UnitSystem = UNIT_SYSTEMS["nbody"]
    chosen: Mapping[str, str] = field(default_factory=dict)

    def suited(self, values: ArrayLike | None, dimension: str | None) -> Self:
        """With the unit that suits the largest of some values, unless one is chosen."""
        if dimension not in LADDERS or self.system.sizes is None or self.chosen.get(dimension):
            return self
        sizes = np.abs(np.asarray(values, float))
        typical = float(sizes[np.isfinite(sizes)].max(initial=0.0))
        return replace(self, chosen={**self.chosen, dimension: self._suiting(typical, dimension)})

    def label(self, dimension: str | None, after: str = "") -> str:
        """The unit, as it is written `after` a number. Pure numbers have none."""
        if dimension not in DIMENSIONS:
            return "°" if dimension == "angle" else ""
        unit = self._unit(dimension) or self.system.label(dimension)
        return _SINGULAR.get(unit, unit) if after == "1" else unit

    def shown(self, value: Any, dimension: str | None) -> Any:
        """A number or array in the scene's units, in the display's."""
        if dimension not in DIMENSIONS or not (unit := self._unit(dimension)):
            return value
        size = _SIZES.get(unit) or unit_in_si(unit, dimension)
        return value * (self.system.in_si(dimension) / size)

    def number(self, value: float, dimension: str | None, digits: int = 7) -> str:
        return grouped(float(self.shown(value, dimension)), digits)

    def text(self, value: float, dimension: str | None, digits: int = 4) -> str:
        """A number with a unit that suits it, such as "29.78 km/s". `read` takes it back."""
        units = self.suited(value, dimension)
        number = units.number(value, dimension, digits)
        return f"{number}{' ' * (dimension != 'angle')}{units.label(dimension, number)}".strip()

    def read(self, text: str, dimension: str) -> float:
        """What was typed, in the scene's units. A bare number is in the display's."""
        number = parse(ungrouped(text), dimension)
        if isinstance(number, Measured):
            return self.system.value(number, dimension)
        return float(number / self.shown(1.0, dimension))

    def _unit(self, dimension: str) -> str | None:
        """None for the scene's own."""
        unit = self.chosen.get(dimension)
        if self.system.sizes is None or unit == "own" or not (unit or dimension in LADDERS):
            return None
        return unit or self._suiting(0.0, dimension)

    def _suiting(self, value: float, dimension: str) -> str:
        """Zero gets what suits the scene's own unit."""
        in_si = (value or 1.0) * self.system.in_si(dimension) * (1 + 1e-9)
        return [unit for unit, size, least in LADDERS[dimension] if in_si >= least * size][-1]
