"""What a picture of a map holds, for the PNG and the window alike: scales, colours and a key."""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ...model.display_units import round_step
from ...model.orbits import Floats
from ...model.settings import rgb
from ...model.sweep import Sweep
from ..outcomes import OUTCOMES, PENDING
from ..plan import Axis, Cells, Plan

TITLES = {"survival_time": "Survival time", "megno": "MEGNO", "outcome": "Outcome"}
OUTCOME_COLORS = {
    "survived": "#2f9e8f",
    "collision": "#e4572e",
    "escape": "#f3c969",
    "stopped": "#8a8f99",
}
#: A ramp gets lighter from end to end, and keeps clear of the colours that stand beside it.
_RAMPS = {
    "survival_time": ("#10082b", "#451077", "#932667", "#dd513a", "#fca50a", "#fbefb5"),
    "megno": ("#141c4d", "#24509e", "#2a95b8", "#86d4c4", "#f1fbe6"),
}
#: The outcomes that keep their own colour under each quantity. An early end cuts MEGNO short.
_SET_APART = {"survival_time": ("survived", "stopped"), "megno": OUTCOMES[1:], "outcome": OUTCOMES}


class Results(Protocol):
    """What is drawn of a `StabilityMap`: an entry of each array for each cell."""

    plan: Plan
    codes: NDArray[np.int8]
    times: Floats
    megnos: Floats

    def summary(self) -> str: ...


class Tick(NamedTuple):
    share: float
    text: str


class Chart:
    """Places are shares of the plot, from its bottom left. A scale's `name` is its title.

    A grid of two ranges is an image. Other maps are dots: over the first two numbers, or with
    the result up the side and the outcome as the colour if only one number varies.
    """

    def __init__(self, result: Results, show: str) -> None:
        plan = self.plan = result.plan
        self.show, self.codes = show, result.codes.copy()  # the map may be filling in meanwhile
        self.cells = np.flatnonzero(self.codes != PENDING)
        self.is_image = plan.is_grid and len(plan.axes) == 2
        self._numbers = result.megnos if show == "megno" else result.times
        self._apart = np.isin(self.codes, [OUTCOMES.index(word) for word in _SET_APART[show]])
        scale = self._result_scale()
        self.bar = None if show == "outcome" or len(plan.axes) == 1 else scale
        self.x = self._value_scale(0)
        self.y = self._value_scale(1) if len(plan.axes) > 1 else _padded(scale, 0.04)
        present = {OUTCOMES[code] for code in np.unique(self.codes[self.cells])}
        keyed = _SET_APART[show] if self.bar else OUTCOMES
        self.key = {word: OUTCOME_COLORS[word] for word in keyed if word in present}

    def ramp(self, shares: Any) -> NDArray[np.uint8]:
        stops = np.array([rgb(color) for color in _RAMPS.get(self.show, _RAMPS["megno"])])
        places = np.linspace(0, 1, len(stops))
        channels = [np.interp(shares, places, channel) for channel in stops.T]
        return np.stack(channels, axis=-1).round().astype(np.uint8)

    def colors(self, cells: Cells) -> NDArray[np.uint8]:
        own = np.array([rgb(color) for color in OUTCOME_COLORS.values()])[self.codes[cells]]
        if self.bar is None:
            return own
        shares = self.bar.share(np.clip(self._numbers[cells], self.bar.low, self.bar.high))
        return np.where(self._apart[cells, None], own, self.ramp(shares))

    def image(self) -> NDArray[np.uint8]:
        """RGBA by [x, y]. A cell that has not run looks like the coarser one that covers it."""
        cells = self._covering(np.arange(len(self.plan)))
        opacity = np.where(self.codes[cells] == PENDING, 0, 255).astype(np.uint8)
        return np.column_stack([self.colors(cells), opacity]).reshape(*self.plan.shape, 4)

    def _covering(self, cells: Cells) -> Cells:
        index, shown = np.array(np.unravel_index(cells, self.plan.shape)), cells.copy()
        for level in range(1, max(self.plan.shape).bit_length() + 1):
            if not (waiting := self.codes[shown] == PENDING).any():
                break
            coarser = tuple(index[:, waiting] >> level << level)
            shown[waiting] = np.ravel_multi_index(coarser, self.plan.shape)
        return shown

    def places(self, cells: Any) -> Floats:
        values = self.plan.values[cells]
        if len(self.plan.axes) > 1:
            up = values[..., 1]
        else:
            inner = self.y.at(np.array([0.04, 1.04]) / 1.08)
            up = np.clip(self._numbers[cells], *inner)
        return np.stack([self.x.share(values[..., 0]), self.y.share(up)], axis=-1)

    def cell_at(self, x: float, y: float) -> int | None:
        """The finished cell whose colour shows at a place, or the nearest dot."""
        if not (0 <= x < 1 and 0 <= y < 1):
            return None
        if self.is_image:
            columns, rows = self.plan.shape
            (cell,) = self._covering(np.array([int(x * columns) * rows + int(y * rows)]))
            return None if self.codes[cell] == PENDING else int(cell)
        if not len(self.cells):
            return None
        offsets = (self.places(self.cells) - (x, y)) * (1, 0 if self.plan.is_grid else 1)
        return int(self.cells[np.square(offsets).sum(axis=1).argmin()])

    def zoomed(self, across: tuple[float, float], up: tuple[float, float]) -> Sweep:
        """The sweep with as many cells, over a part of the plot."""
        axes = list(self.plan.axes)
        for column, (scale, shares) in enumerate([(self.x, across), (self.y, up)][: len(axes)]):
            old, ends = axes[column], scale.at(np.sort(shares))
            if old.size == 1:
                continue
            if old.sigma is None:  # the plot's margins may lie outside what makes sense
                ends = np.clip(ends, min(old.low, old.high), max(old.low, old.high))
            if ends[0] != ends[1]:
                digits = 4 + int(math.log10(np.abs(ends).max() / abs(ends[1] - ends[0]) + 1))
                low, high = (float(f"{end:.{digits}g}") for end in ends)
                axes[column] = old._replace(low=low, high=high, sigma=None)
        return self.plan.settings.replace(vary=tuple(map(str, axes)))

    def _value_scale(self, column: int) -> Axis:
        axis, values = self.plan.axes[column], self.plan.values[:, column]
        axis = axis._replace(name=_with_unit(axis.name, self.plan.unit(column)))
        if axis.sigma is not None:
            axis = axis._replace(low=float(values.min()), high=float(values.max()))
        if axis.size == 1 or axis.low == axis.high:
            half = 0.05 * abs(axis.low) or 0.5
            return axis._replace(low=axis.low - half, high=axis.low + half, log=False)
        return _padded(axis, 0.5 / (axis.size - 1) if axis.size else 0.03)

    def _result_scale(self) -> Axis:
        template, numbers = self.plan.template, self._numbers[self.cells]
        if self.show == "megno":
            ramped = numbers[~self._apart[self.cells]]
            top = max(float(np.quantile(ramped, 0.97)) if ramped.size else 0.0, 8.0)
            return Axis(TITLES["megno"], 1.5, 2.0 ** math.ceil(math.log2(top)), log=True)
        early = numbers[numbers > 0]
        least = float(np.quantile(early, 0.01)) if early.size else template.until
        title = _with_unit(TITLES["survival_time"], template.scene.unit_system.label("time"))
        least = min(max(least, 1e-6 * template.until), 0.1 * template.until)
        return Axis(title, least, template.until, log=True)


def _with_unit(name: str, unit: str) -> str:
    return f"{name} [{unit}]" if unit else name


def _padded(axis: Axis, share: float) -> Axis:
    return axis._replace(low=float(axis.at(-share)), high=float(axis.at(1 + share)))


def ticks(scale: Axis, most: int = 7) -> list[Tick]:
    """Round values along a scale, `most` at most."""
    low, high = sorted((scale.low, scale.high))
    if scale.log and low > 0 and high > 5 * low:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        for leads in ((1, 2, 5), (1, 3), (1,)):
            values = [v for p in powers for lead in leads if low <= (v := lead * 10.0**p) <= high]
            if len(values) <= most:
                break
        values, digits = values[:: max(-(-len(values) // most), 1)], 6
    else:
        step = round_step((high - low) / most)
        values = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
        digits = min(max(2 + int(math.log10(max(abs(low), abs(high)) / step)), 6), 16)
    texts = (f"{value:.{digits}g}".replace("e-0", "e-").replace("e+0", "e") for value in values)
    return [
        Tick(float(scale.share(v)), t.replace("e+", "e"))
        for v, t in zip(values, texts, strict=True)
    ]
