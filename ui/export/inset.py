"""The plots that are drawn in a corner of the frame."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from gravity3d.engine.measuring.curves import latest_dip
from gravity3d.engine.measuring.measurement import Measurement
from gravity3d.engine.measuring.series import Series
from gravity3d.engine.snapshot import Totals
from gravity3d.fonts import elided, own_font
from gravity3d.model.display_units import DisplayUnits, figures, round_step
from gravity3d.model.orbits import Floats
from gravity3d.model.table import BodyTable

from ..render.shot import NOMINAL_SIDE
from .conserved import PLOTS
from .job import Size

#: No more samples are kept than a plot has room to show.
SAMPLES = 300
#: Panel, text, rules, and three curves.
_THEMES = {
    "dark": ("#0d1119d9", "#c9d1e0", "#39425a", ("#ffb454", "#59b8ff", "#f2f4f8")),
    "light": ("#f6f7fae6", "#2a3142", "#b9c0d0", ("#c96a00", "#1670c0", "#1a1d26")),
}
_WIDTH, _HEIGHT = 230, 104  # of one plot, in the units that it is laid out in
_FINE = 2  # Pillow's lines have hard edges, so they are drawn larger and averaged down


class Panel(NamedTuple):
    """One plot: `values` (T, K) of the curves `names` at some times, across a `span` of time."""

    title: str
    dimension: str | None
    names: Sequence[str]
    times: Floats
    values: Floats
    span: tuple[float, float]
    now: float
    #: The axis has zero and at least this much on each side. With None it fits the values.
    floor: float | None = None

    @classmethod
    def of(
        cls,
        measured: Measurement,
        title: str,
        series: Series,
        span: tuple[float, float],
        now: float,
    ) -> Self:
        values = series.rows[:, 1:].reshape(len(series), 1)
        dip = latest_dip(series.times, values[:, 0], now) if measured.zoom else None
        rows, origin = series.covering(dip), sum(dip or (0, 0)) / 2
        first, last = dip or span
        times, span = series.times[rows] - origin, (first - origin, last - origin)
        dimension = measured.quantity.dimension
        return cls(title, dimension, [title], times, values[rows], span, now - origin)

    def so_far(self) -> Self:
        """From the beginning of its span to now, as a film has drawn it."""
        first, last = sorted((self.span[0], self.now))
        drawn = (first <= self.times) & (self.times <= last)
        return self._replace(times=self.times[drawn], values=self.values[drawn])


class Inset:
    """Plots from the time `start` to `end`, or with None to the latest, that grow as they go.

    Those of the totals come first, and then any `measured`.
    """

    def __init__(
        self, plots: Sequence[str], start: float, end: float | None, units: DisplayUnits, theme: str
    ) -> None:
        self.measured: Iterable[Panel] = ()
        self._plots, self._units = tuple(dict.fromkeys(plots)), units
        self._start, self._end, self._growing = start, start if end is None else end, end is None
        self._panel, self._ink, self._rule, self._colors = _THEMES[theme]
        self._samples: list[Totals] = []
        self._noise, self._wanted = 0.0, math.nan
        # Faces of its own, as the renderer may be using the shared ones on another thread.
        self._font = cache(lambda size, bold: ImageFont.truetype(own_font(bold), max(1, size)))

    def wants(self, time: float) -> bool:
        """Whether the curves would be seen to grow. If so, the caller is to add to them."""
        wanted = not abs(time - self._wanted) <= 0.999 * abs(self._end - self._start) / SAMPLES
        self._wanted = time if wanted else self._wanted
        return wanted

    def add(self, totals: Totals, bodies: BodyTable) -> None:
        if self._growing:
            self._start, self._end = min(self._start, totals.time), totals.time
            self._samples = [sample for sample in self._samples if sample.time < totals.time]
            step = (self._end - self._start) / SAMPLES
            if len(self._samples) > 1 and self._samples[-1].time - self._samples[-2].time < step:
                self._samples.pop()
            if len(self._samples) > 2 * SAMPLES:
                del self._samples[1::2]
        self._samples.append(totals)
        if "momentum" in self._plots and not self._noise:
            # A total that is only rounding should lie flat, not fill the plot.
            self._noise = 1e-3 * float(bodies.masses @ np.linalg.norm(bodies.velocities, axis=1))

    def image(self, frame: Size, scale: float | None = None) -> NDArray[np.uint8] | None:
        """RGBA pixels to suit a frame of this size, and `scale` pixels to a logical one."""
        panels = [*self._totals(), *self.measured]
        if not (count := len(panels)):
            return None
        unit = (
            min(1.15 * (scale or min(frame) / NOMINAL_SIDE), 0.8 * frame[1] / (count * _HEIGHT))
            * _FINE
        )
        size = [_FINE * math.ceil(side * unit / _FINE) for side in (_WIDTH, count * _HEIGHT + 4)]
        picture = Image.new("RGBA", (size[0], size[1]), self._panel[:7] + "00")
        pen = ImageDraw.Draw(picture)
        pen.rounded_rectangle((0, 0, size[0] - 1, size[1] - 1), 7 * unit, self._panel)
        for row, panel in enumerate(panels):
            self._draw(pen, panel, row * _HEIGHT * unit, unit)
        return np.array(picture.reduce(_FINE))

    def _totals(self) -> Iterator[Panel]:
        times = np.array([totals.time for totals in self._samples])
        span, now = (self._start, self._end), times[-1] if len(times) else self._start
        for plot in self._plots:
            title, dimension, names, read = PLOTS[plot]
            values = np.array([read(totals) for totals in self._samples]).reshape(-1, len(names))
            if plot == "energy" and any(heat := [totals.heat for totals in self._samples]):
                names, values = (*names, "heat"), np.column_stack([values, heat])
            floor = self._noise if plot == "momentum" else 0.0
            yield Panel(title, dimension, names, times, values, span, now, floor)

    def _draw(self, pen: ImageDraw.ImageDraw, panel: Panel, top: float, unit: float) -> None:
        title, dimension, names, times, values, (start, end), now, floor = panel
        small, large = self._font(round(8.5 * unit), False), self._font(round(10 * unit), True)
        left, right = 50 * unit, (_WIDTH - 10) * unit
        high, low = top + 28 * unit, top + (_HEIGHT - 16) * unit
        if (excess := large.getlength(title) / (right - 10 * unit)) > 1:
            large = self._font(int(10 * unit / min(excess, 1.3)), True)
        title = elided(title, large, right - 10 * unit)
        pen.text((10 * unit, top + 17 * unit), title, self._ink, large, "ls")
        edge, legend = right, names if len(names) > 1 else ()
        for name, color in reversed(list(zip(legend, self._colors, strict=False))):
            pen.text((edge, top + 17 * unit), name, color, small, "rs")
            edge -= small.getlength(name) + 7 * unit
        units = self._units.suited([start, end], "time").suited(values, dimension)
        for x, time, anchor in ((left, start, "ls"), (right, end, "rs")):
            pen.text((x, low + 12 * unit), units.text(time, "time"), self._ink, small, anchor)
        if label := units.label(dimension):
            pen.text((left - 5 * unit, (high + low) / 2), label, self._ink, small, "rm")

        values = units.shown(values, dimension)
        least, most = _limits(values, floor and units.shown(floor, dimension))
        for y, value in ((high, most), (low, least)):
            pen.text((left - 5 * unit, y), figures(value, 7), self._ink, small, "rm")
        zero = low + (high - low) * min(max(-least / (most - least), 0), 1)
        for y in (high, zero, low):
            pen.line((left, y, right, y), self._rule, max(1, round(0.6 * unit)))
        shares = (times - start) / (end - start) if end != start else np.ones(len(times))
        xs = left + (right - left) * np.clip(shares, 0, 1)
        for curve, color in zip(values.T, self._colors, strict=False):
            points = np.column_stack([xs, low + (high - low) * (curve - least) / (most - least)])
            for part in np.ma.clump_unmasked(np.ma.masked_invalid(curve)) if len(curve) else ():
                pen.line(points[part].ravel().tolist(), color, max(1, round(1.3 * unit)))
            if len(curve) and np.isfinite(head := points[np.abs(times - now).argmin()]).all():
                pen.circle(head.tolist(), 2 * unit, color)


def _limits(values: Floats, floor: float | None) -> tuple[float, float]:
    """Round ends for an axis."""
    values = values[np.isfinite(values)]
    if floor is not None or not values.any():
        least = -_round_up(max(-values.min(initial=0.0), floor or 0.0))
        return least, _round_up(max(values.max(initial=0.0), floor or 0.0)) or float(not least)
    low, high = float(values.min()), float(values.max())
    spread = max(high - low, 1e-4 * max(abs(low), abs(high)))  # so that round-off lies flat
    step = round_step(spread / 10)
    first, last = math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6)
    return (first - 5 * (last - first < 2)) * step, (last + 5 * (last - first < 2)) * step


def _round_up(value: float) -> float:
    """The next round number, so that an axis changes seldom as its curves grow."""
    if not value > 1e-300:
        return 0.0
    power = 10.0 ** math.floor(math.log10(value))
    return power * next(step for step in (1, 1.5, 2, 3, 5, 7.5, 10, 15) if step * power >= value)
