"""A map as a labelled picture, drawn with Pillow alone."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...fonts import elided, own_font
from ..plan import Axis
from .chart import Chart, Results, ticks

_PAPER, _PLOT, _INK, _MUTED = "#ffffff", "#eceff4", "#1b2130", "#566076"
_SIDE, _TOP, _BOTTOM, _BAR, _RIGHT = 768, 112, 84, 26, 190
_TICK = 6


def _font(size: int, bold: bool = False) -> Any:
    """The face of the 3D view's labels. Pillow's own has no Greek, and few accents."""
    return ImageFont.truetype(own_font(bold), size)


def draw(result: Results, show: str) -> Image.Image:
    chart, small, large = Chart(result, show), _font(17), _font(20)
    plot = _image(chart) if chart.is_image else _dots(chart)
    rises = ticks(chart.y)
    left = 66 + round(max((small.getlength(tick.text) for tick in rises), default=0))
    right, bottom = left + plot.width, _TOP + plot.height
    picture = Image.new("RGB", (right + _RIGHT, bottom + _BOTTOM), _PAPER)
    picture.paste(plot, (left, _TOP))
    pen = ImageDraw.Draw(picture)
    pen.rectangle((left - 1, _TOP - 1, right, bottom), outline=_MUTED)

    template, room = result.plan.template, picture.width - left - 16
    title = elided(template.scene.title or "Stability map", bold := _font(26, bold=True), room)
    pen.text((left, 48), title, _INK, bold, "ls")
    length = template.scene.unit_system.time_text(template.until, 6)
    line = f"{len(result.plan):,} runs of {length}: {result.summary()}"
    pen.text((left, 86), elided(line, small, room), _MUTED, small, "ls")

    widest = max(small.getlength(tick.text) for tick in ticks(chart.x, 9))
    for share, text in ticks(chart.x, int(np.clip(plot.width / (widest + 24), 3, 9))):
        x = left + share * (plot.width - 1)
        pen.line((x, bottom, x, bottom + _TICK), _MUTED)
        pen.text((x, bottom + _TICK + 4), text, _INK, small, "ma")
    name = elided(chart.x.name, large, plot.width)
    pen.text(((left + right) / 2, bottom + 64), name, _INK, large, "ms")
    for share, text in rises:
        y = bottom - 1 - share * (plot.height - 1)
        pen.line((left - _TICK - 1, y, left - 1, y), _MUTED)
        pen.text((left - _TICK - 6, y), text, _INK, small, "rm")
    _upright(picture, chart.y.name, 14, (_TOP, bottom))

    x, y = right + 28, _TOP
    for word, color in chart.key.items():
        pen.rectangle((x, y, x + _BAR - 1, y + 19), color)
        pen.text((x + _BAR + 12, y + 10), word, _INK, small, "lm")
        y += 30
    if chart.bar is not None:
        _color_bar(picture, chart, chart.bar, x, (y + 8 * bool(chart.key), bottom))
    return picture


def _image(chart: Chart) -> Image.Image:
    """Every cell gets the same whole number of pixels."""
    cells = Image.fromarray(chart.image().transpose(1, 0, 2)[::-1])
    width, height = (count * max(round(_SIDE / count), 1) for count in cells.size)
    size = min(width, 2048), min(height, 2048)
    plot = Image.new("RGBA", size, _PLOT)
    plot.alpha_composite(cells.resize(size, Image.Resampling.NEAREST))
    return plot


def _dots(chart: Chart) -> Image.Image:
    fine = 3  # Pillow's circles have hard edges, so they are drawn larger and averaged down
    size = np.array([_SIDE, 2 * _SIDE // 3 if len(chart.plan.axes) == 1 else _SIDE]) * fine
    plot = Image.new("RGB", tuple(size), _PLOT)
    pen, radius = ImageDraw.Draw(plot), fine * np.clip(150 / np.sqrt(len(chart.plan)), 1, 6)
    rim = _MUTED if radius > 3 * fine else None
    places = (chart.places(chart.cells) * (1, -1) + (0, 1)) * size
    for place, color in zip(places.tolist(), chart.colors(chart.cells).tolist(), strict=True):
        pen.circle(place, radius, tuple(color), rim, fine - 1)
    return plot.reduce(fine)


def _color_bar(
    picture: Image.Image, chart: Chart, scale: Axis, x: int, span: tuple[int, int]
) -> None:
    top, bottom = span
    colors = chart.ramp(np.linspace(1, 0, bottom - top))[:, None].repeat(_BAR, axis=1)
    picture.paste(Image.fromarray(colors), (x, top))
    pen = ImageDraw.Draw(picture)
    pen.rectangle((x, top, x + _BAR - 1, bottom), outline=_MUTED)
    for share, text in ticks(scale, 9):
        y = bottom - share * (bottom - top)
        pen.line((x + _BAR, y, x + _BAR + _TICK, y), _MUTED)
        pen.text((x + _BAR + 12, y), text, _INK, _font(17), "lm")
    _upright(picture, scale.name, picture.width - 48, span)


def _upright(picture: Image.Image, text: str, x: int, span: tuple[int, int]) -> None:
    """Text that reads upwards, centred between two heights."""
    strip, font = Image.new("RGB", (span[1] - span[0], 32), _PAPER), _font(20)
    text = elided(text, font, strip.width)
    ImageDraw.Draw(strip).text((strip.width / 2, 16), text, _INK, font, "mm")
    picture.paste(strip.rotate(90, expand=True), (x, span[0]))
