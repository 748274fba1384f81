"""A 360° or dome film's frame, over the live view. It is drawn in the background."""

from dataclasses import replace

import numpy as np
from PIL import Image
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from gravity3d.model.film import Film

from ....export.drawing import draw
from ....export.job import Pixels
from ....export.panorama import card_of
from ....render import Extras, Offscreen, Shot
from ...session.worker import Worker
from ...shell.context import AppContext
from ...widgets import theme
from .exports import qt_image

TALLEST = 900


class RoundView(QWidget):
    """A drag on it moves the camera. The tools, which work on the flat view beneath, rest."""

    def __init__(self, app: AppContext) -> None:
        super().__init__(viewport := app.viewport)
        self._viewport, self._worker = viewport, Worker("panorama", self)
        self._offscreen: Offscreen | None = None
        self._image, self._last, self._outdated = QImage(), QPointF(), False
        self.setGeometry(viewport.rect())
        self.stackUnder(viewport.loading_overlay)
        viewport.resized.connect(lambda: self.resize(viewport.size()))
        viewport.drawn.connect(self._renew)
        app.closing.connect(self._close)

    def _renew(self) -> None:
        film, self._outdated = self._viewport.film, True
        if film is None or film.projection == "flat" or self._worker.pending:
            return
        live, across, self._outdated = self._viewport.shot(), 1 + (film.projection == "360"), False
        height = min(live.size[1], live.size[0] // across, TALLEST)
        extras = live.extras
        extras = Extras(
            title=extras.title, caption=extras.caption, inset=extras.inset, cues=extras.cues
        )
        shot = Shot(live.snapshot, live.camera, live.view, (across * height, height), extras=extras)
        share = card_of(height)[1] / live.unit
        work = film.replace(transparent=False)
        self._worker.submit(lambda: self._draw(shot, work, share), self._show, self._fail)

    def _draw(self, shot: Shot, film: Film, share: float) -> Pixels:
        """`share` takes the inset from its size in the live view to that on the card."""
        if shot.extras.inset is not None:
            inset = Image.fromarray(shot.extras.inset)
            inset = inset.resize((1 + int(inset.width * share), 1 + int(inset.height * share)))
            shot = replace(shot, extras=replace(shot.extras, inset=np.array(inset)))
        self._offscreen = self._offscreen or Offscreen()
        return draw(self._offscreen, shot, film)

    def _show(self, pixels: Pixels) -> None:
        self._image = qt_image(pixels)
        self.update()
        if self._outdated:
            self._renew()

    def _fail(self, error: BaseException) -> None:
        self.hide()
        self._viewport.session.report(error)

    def _close(self) -> None:
        self._worker.close(wait=True)
        if self._offscreen is not None:
            self._offscreen.close()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        self._last = event.position() if event else self._last

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event is not None:
            step, self._last = event.position() - self._last, event.position()
            shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            pan = shifted or event.buttons() != Qt.MouseButton.LeftButton
            self._viewport.move_camera(step.x(), step.y(), pan)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        size = self._image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        box = QRectF(0, 0, size.width(), size.height())
        box.moveCenter(QRectF(self.rect()).center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(self.rect(), QColor(theme.colors().hover))
            painter.drawImage(box, self._image)
