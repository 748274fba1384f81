"""The film's own timeline, in seconds: the moment on screen, the keyframes and the cues."""

import math
from dataclasses import dataclass
from typing import Literal

from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PyQt6.QtWidgets import QApplication, QWidget

from gravity3d.model.display_units import round_step
from gravity3d.model.errors import SceneError
from gravity3d.model.film import Cue

from ...widgets import theme
from ...widgets.dialogs import plain
from ...widgets.scrubbing import KEY_SHARES
from .captions import Captions
from .director import APART, Director

#: In pixels: the room at each end, the height of the ruler and of a lane, and a handle's reach.
END, RULER, LANE, NEAR = 14, 30, 22, 6
KEY_Y, MOST_LANES = 22, 4
#: Drags go in tenths of a second.
STEP = 0.1
_KEY_SHARES = KEY_SHARES | {Qt.Key.Key_Home: -1.0, Qt.Key.Key_End: 1.0}
_TIP = "Drag to see a moment of the film. Drag a keyframe, a caption or its ends to move them."
_HINT = "Double-click here to add a caption"
Part = Literal["moment", "key", "cue", "start", "end"]


@dataclass
class _Grip:
    part: Part
    row: int
    x: float
    shift: float | None = None  # in seconds, once it has been dragged


def _lanes(cues: tuple[Cue, ...]) -> list[int]:
    """For each cue, the lane that was free first."""
    lanes, ends = [0] * len(cues), [0.0] * MOST_LANES
    for index in sorted(range(len(cues)), key=lambda index: cues[index].start):
        lanes[index] = lane = min(range(MOST_LANES), key=lambda n: max(ends[n], cues[index].start))
        ends[lane] = max(ends[lane], cues[index].end)
    return lanes


class FilmStrip(QWidget):
    def __init__(self, director: Director, captions: Captions) -> None:
        super().__init__()
        self._director, self._captions = director, captions
        self._grip: _Grip | None = None
        self._lanes: list[int] = []
        self.setAccessibleName("Timeline of the film")
        self.setToolTip(plain(_TIP))
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        director.moved.connect(self.update)
        captions.changed.connect(self._lay_out)
        self._lay_out()

    def x_of(self, seconds: float) -> float:
        return END + seconds / self._span * (self.width() - 2 * END)

    def box_of(self, index: int) -> QRectF:
        cue = self._cue(index)
        left, right = self.x_of(cue.start), self.x_of(cue.end)
        return QRectF(left, RULER + LANE * self._lanes[index], max(right - left, 3), LANE - 3)

    @property
    def _span(self) -> float:
        """It takes in cues that lie beyond the film's end, so that they can be brought back."""
        film = self._director.film
        return max([film.duration, *(cue.end for cue in film.cues)])

    def _seconds(self, pixels: float) -> float:
        return pixels / (self.width() - 2 * END) * self._span

    def _stepped(self, pixels: float) -> float:
        return round(STEP * round(self._seconds(pixels) / STEP), 6)

    def _lay_out(self) -> None:
        self._lanes, self._grip = _lanes(self._director.film.cues), None
        self.setFixedHeight(RULER + LANE * (max(self._lanes, default=0) + 1) + 1)
        self.update()

    def _cue(self, index: int) -> Cue:
        """As far as it has been dragged."""
        cue, grip = self._director.film.cues[index], self._grip
        if grip is None or grip.row != index or not grip.shift or grip.part == "key":
            return cue
        start, end, least = cue.start, cue.end, min(STEP, cue.end - cue.start)
        if grip.part == "cue":
            start = max(0.0, start + grip.shift)
            end = start + cue.end - cue.start
        elif grip.part == "start":
            start = min(max(0.0, start + grip.shift), end - least)
        else:
            end = max(end + grip.shift, start + least)
        return cue.model_copy(update={"start": round(start, 6), "end": round(end, 6)})

    def _key_times(self) -> list[float]:
        """As far as one has been dragged, which is never past a neighbour."""
        times, grip = self._director.key_times(), self._grip
        if grip and grip.part == "key" and grip.shift:
            before, _, after = [-2 * APART, *times, math.inf][grip.row : grip.row + 3]
            low, high = before + 2 * APART, after - 2 * APART
            if low <= high:
                times[grip.row] = min(max(times[grip.row] + grip.shift, low), high)
        return times

    def _under(self, at: QPointF) -> _Grip:
        x = at.x()
        for index, seconds in enumerate(self._key_times()):
            if abs(self.x_of(seconds) - x) <= NEAR and abs(at.y() - KEY_Y) <= NEAR + 1:
                return _Grip("key", index, x)
        for index in reversed(range(len(self._lanes))):
            if (box := self.box_of(index)).contains(at):
                edge = min(NEAR, box.width() / 3)
                if x < box.left() + edge:
                    return _Grip("start", index, x)
                return _Grip("end" if x > box.right() - edge else "cue", index, x)
        return _Grip("moment", -1, x)

    def _show(self, seconds: float) -> None:
        self._director.show(min(max(seconds, 0.0), self._director.film.duration))

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event is None or event.button() != Qt.MouseButton.LeftButton:
            return
        grip = self._under(event.position())
        self._captions.choose(None if grip.part in ("moment", "key") else grip.row)
        self._grip = grip
        if grip.part == "moment":
            self._show(self._stepped(grip.x - END))
        elif grip.part == "key":
            self._show(self._key_times()[grip.row])

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event is None:
            return
        grip, x, shapes = self._grip, event.position().x(), Qt.CursorShape
        if grip is None:
            part = self._under(event.position()).part
            usual = shapes.PointingHandCursor if part == "moment" else shapes.OpenHandCursor
            self.setCursor(shapes.SizeHorCursor if part in ("start", "end") else usual)
        elif grip.part == "moment":
            self._show(self._stepped(x - END))
        elif grip.shift is not None or abs(x - grip.x) >= QApplication.startDragDistance() / 2:
            grip.shift = self._stepped(x - grip.x)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        grip = self._grip
        try:
            if grip and grip.shift and grip.part == "key":
                self._director.move(grip.row, self._key_times()[grip.row])
            elif grip and grip.shift:
                self._captions.change(grip.row, self._cue(grip.row).replace())
        except SceneError as error:
            self._captions.refuse(str(error))
        self._grip = None
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        if event is None or event.button() != Qt.MouseButton.LeftButton:
            return
        grip = self._under(event.position())
        if grip.part == "key":
            self._director.edit(grip.row)
        elif grip.part != "moment":
            self._captions.edit()
        elif event.position().y() >= RULER:
            self._captions.add(max(0.0, self._seconds(grip.x - END)))

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        share = _KEY_SHARES.get(event.key()) if event else None
        if share is None:
            super().keyPressEvent(event)
        else:
            self._show(self._director.seconds + share * self._director.film.duration)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        colors, duration = theme.colors(), self._director.film.duration
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            lanes = QRectF(END, RULER - 1, self.x_of(duration) - END, self.height() - RULER - 1)
            painter.fillRect(lanes, QColor(colors.field))
            painter.setPen(QColor(colors.muted))
            if not self._lanes:
                painter.drawText(lanes, Qt.AlignmentFlag.AlignCenter, _HINT)
            for index in range(len(self._lanes)):
                self._paint_cue(painter, colors, index)
            self._paint_ruler(painter, colors)
            x = self.x_of(min(self._director.seconds, duration))
            painter.setPen(QPen(QColor(colors.accent if self.hasFocus() else colors.text), 1.5))
            painter.drawLine(QLineF(x, 13, x, self.height()))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors.curves[4]))
            for x in map(self.x_of, self._key_times()):
                corners = (x, KEY_Y - 6), (x + 6, KEY_Y), (x, KEY_Y + 6), (x - 6, KEY_Y)
                painter.drawPolygon(QPolygonF(QPointF(*corner) for corner in corners))

    def _paint_ruler(self, painter: QPainter, colors: theme.Colors) -> None:
        font, least = self.font(), self._seconds(46)
        font.setPixelSize(10)
        painter.setFont(font)
        step = round_step(least)
        for number in range(int(self._span / step + 1e-9) + 1):
            x, words = self.x_of(number * step), f"{number * step:g} s"
            painter.setPen(QColor(colors.muted))
            painter.drawText(QRectF(x - 25, 0, 50, 13), Qt.AlignmentFlag.AlignCenter, words)
            painter.setPen(QColor(colors.faint))
            painter.drawLine(QLineF(x, 14, x, RULER - 2))

    def _paint_cue(self, painter: QPainter, colors: theme.Colors, index: int) -> None:
        box, cue, chosen = self.box_of(index), self._cue(index), index == self._captions.chosen
        painter.setPen(QColor(colors.accent if chosen else colors.faint))
        painter.setBrush(QColor(colors.selection if chosen else colors.raised))
        painter.drawRoundedRect(box, 3, 3)
        dragged = chosen and self._grip is not None and self._grip.shift is not None
        words = f"{cue.start:g} – {cue.end:g} s" if dragged else " ".join(cue.text.split())
        box.adjust(NEAR, 0, -NEAR, 0)
        words = self.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, int(box.width()))
        painter.setPen(QColor(colors.text))
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, words)
