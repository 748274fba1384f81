"""One plot against simulated time, with the cursor that all plots share."""

import html
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QPoint, QSize, Qt
from PyQt6.QtGui import QHelpEvent, QMouseEvent, QResizeEvent
from PyQt6.QtWidgets import QGraphicsTextItem, QToolTip

from gravity3d.engine.measuring.series import Series
from gravity3d.model.display_units import DisplayUnits, figures, grouped, round_step
from gravity3d.model.orbits import Floats
from gravity3d.model.plain import plain as plain_data

from ...session.controller import Session
from ...shell.transport import moment_text
from ...widgets import theme
from ...widgets.basics import Page, column
from ...widgets.dialogs import plain

AXIS_WIDTH = 58
HINT = "Click to go to that moment. Right-click to export."
#: The time axis grows by this share at a time, so that it does not creep.
HEADROOM = 0.3
_PATTERNS = (
    (Qt.PenStyle.SolidLine, "━"),
    (Qt.PenStyle.DashLine, "– –"),
    (Qt.PenStyle.DotLine, "···"),
    (Qt.PenStyle.DashDotLine, "–·–"),
)


@dataclass
class _Curve:
    item: Any
    legend: str
    color: int
    pattern: int  # index into _PATTERNS
    shares_color: bool

    def shade(self, colors: theme.Colors) -> str:
        return colors.curves[self.color % len(colors.curves)]


class Axis(pg.AxisItem):
    #: However short it is, it is cut into about this many steps, or fewer round ones.
    least_steps = 1.5

    def __init__(self, side: str, log: bool = False) -> None:
        super().__init__(side, maxTickLength=3)
        self._log, self.unit = log, ""
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, hideOverlappingLabels=False)

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        room = size / (17 if self.orientation == "left" else 85)
        wanted = abs(high - low) / min(max(room, self.least_steps), 10)
        if not wanted > 0:
            return []
        spacing = round_step(0.999 * wanted)
        return [(max(spacing, 1.0) if self._log else spacing, 0.0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self._log:
            return [f"1e{round(value)}" for value in values]
        largest = max(map(abs, values), default=0) or spacing
        digits = max(math.ceil(math.log10(largest / spacing + 1)) + 1, 4 * (largest < 1e4))
        write = grouped if 1e4 <= largest < 1e7 else figures
        texts = (write(value if abs(value) > spacing / 2 else 0, digits) for value in values)
        return [f"{text} {self.unit}".strip() for text in texts]

    def show_unit(self, unit: str) -> None:
        if unit != self.unit:
            self.unit, self.picture = unit, None  # pyqtgraph keeps the drawn axis there
            self.update()


class TimePlot(Page):
    """Curves of one dimension. A click goes to that moment."""

    new_series: Callable[[], Series] = Series
    #: The room that the caption leaves at the right, for buttons.
    corner_width = 0
    #: If set, only this stretch of time is shown, and times count from its middle.
    stretch: tuple[float, float] | None = None

    def __init__(
        self,
        session: Session,
        title: str,
        curves: Iterable[str] = (),
        dimension: str | None = None,
        log: bool = False,
    ) -> None:
        super().__init__(session)
        self.title, self.dimension, self.log = title, dimension, log
        #: Where a log scale draws an exact zero. NaN leaves a gap.
        self.zero_at = math.nan
        self._standing = tuple(curves)
        self._curves: dict[str, _Curve] = {}
        self._caption_html, self._refilling = "", False
        self._line_width, self._headroom = 1.0, HEADROOM  # wider lines are far slower to draw
        self._colors: theme.Colors | None = None
        self._ranges = [(0.0, 0.0), (0.0, 0.0)]
        axes = {"left": Axis("left", log), "bottom": Axis("bottom")}
        axes["left"].setWidth(AXIS_WIDTH)
        self.graph = pg.PlotWidget(axisItems=axes, enableMenu=False)
        self.graph.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.graph.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.item = self.graph.getPlotItem()
        self.item.hideButtons()
        self.item.disableAutoRange()
        self.cursor_line = pg.InfiniteLine(angle=90)
        self.item.addItem(self.cursor_line, ignoreBounds=True)
        self._caption = QGraphicsTextItem(self.item)
        self._caption.setPos(4, -1)
        self.setLayout(column(self.graph))
        self.setMinimumWidth(160)
        self.setAccessibleName(title)
        self.setToolTip(plain(HINT))
        self.setMouseTracking(True)
        self.clear()
        session.opened.connect(self.clear)
        session.branched.connect(self._drop_future)
        session.viewing.view_changed.connect(self._follow_theme)

    def declare(
        self, name: str, legend: str | None = None, like: str | None = None, dashed: bool = False
    ) -> None:
        """Choose how a curve looks: its words in the legend, and whose colour it shares."""
        if name not in self._curves:
            self._declared.append({"name": name, "legend": legend, "like": like, "dashed": dashed})
            color = self._curves[like].color if like else len(self._curves)
            item = pg.PlotCurveItem(connect="finite", antialias=True)
            self.item.addItem(item)
            # Curves that share colours are told apart by a pattern for each entry of the legend.
            kinds = {
                curve.legend: curve.pattern for curve in self._curves.values() if curve.pattern
            }
            pattern = kinds.get(legend or name, 1 + len(kinds) % 3) if like else 1
            self._curves[name] = _Curve(item, legend or name, color, pattern * dashed, bool(like))
            self._colors = None

    def add(self, time: float, values: Mapping[str, float]) -> None:
        """Add a sample, in the scene's units. A new name starts a new curve."""
        self.heed_direction()
        for name in values:
            self.declare(name)
        self.series.add(time, values)
        if self.session.playback.playing or self._refilling:  # the next snapshot refreshes
            return
        if time == self.session.snapshot.time:
            self.refresh_now()
        elif not self._timer.isActive():  # a leap in time brings hundreds in a row
            self._timer.start(self.INTERVAL_MS)

    def heed_direction(self) -> None:
        """Time that runs the other way is a new run, not a replay."""
        playback = self.session.playback
        if playback.playing and playback.direction != self._direction and self.session.run.editable:
            self._drop_future()

    @contextmanager
    def refilled(self) -> Iterator[None]:
        """Start afresh, and draw once after many samples have been added in order of time."""
        self.clear()
        self._refilling = True
        try:
            yield
        finally:
            self._refilling = False
        self.refresh_now()

    def samples(self) -> dict[str, Any] | None:
        """The curves as plain data, for a saved file."""
        if not len(self.series):
            return None
        data = {"curves": self._declared, "columns": ["time", *self.series.names]}
        return plain_data(data) | {"rows": self.series.rows.copy()}

    def restore(self, samples: Any) -> bool:
        """Show what `samples` gave. False if there are none that can be used."""
        try:
            with self.refilled():
                for curve in samples["curves"]:
                    self.declare(**curve)
                for time, *values in samples["rows"].tolist():
                    self.series.add(time, dict(zip(samples["columns"][1:], values, strict=True)))
                for name in self.series.names:
                    self.declare(name)
        except (LookupError, TypeError, ValueError, AttributeError):
            self.clear()
        return len(self.series) > 0

    def clear(self) -> None:
        for curve in self._curves.values():
            self.item.removeItem(curve.item)
        self.series, self._curves, self._direction = type(self).new_series(), {}, 1
        self._declared: list[dict[str, Any]] = []
        self._ranges = [(0.0, 0.0), (0.0, 0.0)]
        for name in self._standing:
            self.declare(name)

    def units(self) -> DisplayUnits:
        """With the units that suit the two axes."""
        session, series = self.session, self.series
        span = np.append(series.times, [session.snapshot.time, session.viewing.speed])
        span = span if self.stretch is None else np.subtract(self.stretch, self._origin)
        values = [series.column(name) for name in series.names]
        # A time is shown as the axis has it.
        return session.viewing.display.suited(span, "time").suited(values, self.dimension)

    def table(self) -> tuple[Floats, dict[str, Floats]]:
        """The times and each curve's values, in the display's units."""
        shown, series = self.units().shown, self.series
        rows = series.covering(self.stretch)
        values = {name: shown(series.column(name)[rows], self.dimension) for name in series.names}
        return shown(series.times[rows] - self._origin, "time"), values

    @property
    def _origin(self) -> float:
        return 0.0 if self.stretch is None else sum(self.stretch) / 2

    def copy_for_print(self, size: QSize, line_width: float) -> "TimePlot":
        """The same curves laid out at another size, off screen and without the cursor."""
        copy = TimePlot(self.session, self.title, (), self.dimension, self.log)
        for name, curve in self._curves.items():
            copy.declare(name)
            copy._curves[name] = replace(curve, item=copy._curves[name].item)
        copy.series, copy._line_width, copy._headroom = self.series, line_width, 0.0
        copy.zero_at, copy.stretch = self.zero_at, self.stretch
        copy.cursor_line.hide()
        copy.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        copy.resize(size)
        copy.show()
        copy.item.layout.activate()
        copy.hide()
        return copy

    def refresh(self) -> None:
        self._restyle()
        times, values = self.table()
        low, high = math.inf, -math.inf
        for name, heights in values.items():
            if self.log:
                heights = np.log10(np.where(heights != 0, np.abs(heights), self.zero_at))
            self._curves[name].item.setData(times.copy(), heights.copy())
            if (finite := heights[np.isfinite(heights)]).size:
                low, high = min(low, finite.min()), max(high, finite.max())
        display = self.units()
        now = display.shown(self.session.snapshot.time - self._origin, "time")
        second = display.shown(self.session.viewing.speed, "time")
        self.cursor_line.setPos(now)
        first, last = times.min(initial=now), times.max(initial=now)
        self.item.getAxis("bottom").least_steps = 5.0 if self.stretch else Axis.least_steps
        if self.stretch is None:
            self._fit(0, first, max(last, first + second), 0.0, self._headroom)
        else:
            half = display.shown(self.stretch[1] - self._origin, "time")
            self._fit(0, -half, half, 0.0, 0.0)
        if low > high:
            low, high = (-16, -16) if self.log else (-1, 1)
        if self.log:  # round-off must look like a flat line at the bottom, not like a storm
            high = max(high, low + 6)
        least = 1e-5 * max(abs(low), abs(high)) or 2.0
        spare = max(least - (high - low), 0) / 2
        self._fit(1, low - spare, high + spare, 0.1, 0.1)
        self._write_caption(display)

    def _fit(self, axis: int, low: float, high: float, below: float, above: float) -> None:
        """Change an axis only when the data leave it, or fill too little of it."""
        (start, end), span = self._ranges[axis], high - low
        if not (start <= low and high <= end and span > 0.6 * (end - start)):
            self._ranges[axis] = limits = low - below * span, high + above * span
            self.item.setRange(**{"yRange" if axis else "xRange": limits}, padding=0)

    def _restyle(self) -> None:
        colors = theme.colors()
        if colors is self._colors:
            return
        self._colors = colors
        self.graph.setBackground(colors.field)
        font = self.font()
        font.setPixelSize(10)
        for side in ("left", "bottom"):
            axis = self.item.getAxis(side)
            axis.setPen(colors.faint)
            axis.setTextPen(colors.muted)
            axis.setTickFont(font)
        self.cursor_line.setPen(pg.mkPen(colors.faint))
        for curve in self._curves.values():
            style = _PATTERNS[curve.pattern][0]
            curve.item.setPen(pg.mkPen(curve.shade(colors), style=style, width=self._line_width))

    def _write_caption(self, display: DisplayUnits) -> None:
        colors = theme.colors()

        def words(text: str, color: str) -> str:
            return f'<span style="color:{color}">{html.escape(text).replace(" ", "&nbsp;")}</span>'

        self.item.getAxis("bottom").show_unit(display.label("time"))
        parts = [f"<b>{words(self.title, colors.text)}</b>"]
        if unit := display.label(self.dimension):
            parts.append(words(f"[{unit}]", colors.muted))
        legend = {
            curve.legend: curve
            for name, curve in self._curves.items()
            if name in self._standing or self.series.has_values(name)  # undo may have taken them
        }
        for text, curve in legend.items() if len(legend) > 1 else ():
            color = colors.muted if curve.shares_color else curve.shade(colors)
            parts.append(words(f"{_PATTERNS[curve.pattern][1]} {text}", color))
        caption = f'<div style="font-size:11px">{" &nbsp;".join(parts)}</div>'
        if caption != self._caption_html:
            self._caption_html = caption
            self._caption.setHtml(caption)
            self._fit_caption()

    def _fit_caption(self) -> None:
        self._caption.setTextWidth(self.width() - 8 - self.corner_width)
        self.item.layout.setContentsMargins(0, self._caption.boundingRect().height() + 2, 16, 0)

    def _follow_theme(self) -> None:
        if theme.colors() is not self._colors:
            self.refresh_now()

    def _drop_future(self) -> None:
        now, self._direction = self.session.snapshot.time, self.session.playback.direction
        self.series.trim(*sorted((now, -self._direction * math.inf)))

    def time_at(self, point: QPoint) -> float:
        """The simulated time under a point of this widget."""
        shown = self.item.vb.mapSceneToView(self.graph.mapToScene(point)).x()
        return self._origin + float(shown / self.units().shown(1.0, "time"))

    def reading_at(self, point: QPoint) -> str:
        """The moment under a point and the value of each curve then, if there is one."""
        time, series, display = self.time_at(point), self.series, self.units()
        if not len(series) or not series.times.min() <= time <= series.times.max():
            return ""
        lines, order = [moment_text(self.session, time)], np.argsort(series.times, kind="stable")
        for name in series.names:
            value = np.interp(time, series.times[order], series.column(name)[order])
            if np.isfinite(value):
                words = name if len(series.names) > 1 else self.title
                lines.append(f"{words}: {display.text(float(value), self.dimension, 5)}")
        return "\n".join(lines)

    def _tell(self, point: QPoint) -> None:
        words = f"{self.reading_at(point)}\n{HINT}".lstrip()
        lines = f'<div style="white-space:pre">{html.escape(words)}</div>'
        QToolTip.showText(self.mapToGlobal(point), f"<qt>{lines}</qt>", self)

    def event(self, event: QEvent | None) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            self._tell(event.pos())
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._fit_caption()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event is not None and event.buttons() == Qt.MouseButton.LeftButton:
            self.session.playback.go_to(self.time_at(event.position().toPoint()))
        elif event is not None and QToolTip.isVisible():  # once it is up, the reading follows
            self._tell(event.position().toPoint())
