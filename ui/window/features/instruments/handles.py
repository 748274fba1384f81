"""Dragging the ends of the ruler and the protractor, and the observer."""

import numpy as np
from PyQt6.QtCore import Qt

from gravity3d.model.instruments import Instruments
from gravity3d.model.orbits import Floats

from .... import render
from ....render import Shot
from ....render.camera import angles_of, lengths
from ....render.navigation import in_frame
from ....render.overlays.rulers import GRIP, ends_of, sight_line
from ...shell.context import AppContext
from ...viewport.widget import Pointer, Tool

#: From a lower elevation, in degrees, a handle moves across the view and not in the x-y plane.
STEEP = 12.0


def point_under(shot: Shot, x: float, y: float, near: Floats) -> Floats:
    """The point at a pixel that is level with another, or from edge-on as far off."""
    steep = abs(shot.camera.elevation) > STEEP
    level = shot.eye.point_on_plane(x, y, near, shot.snapshot.frame.rotation[:, 2])
    found = level if steep and level is not None else shot.eye.point_on_plane(x, y, near)
    return near if found is None else found


class Handles(Tool):
    """An end that is dropped on a body stays on it. The clock runs on meanwhile."""

    def __init__(self, app: AppContext) -> None:
        self._viewport, self._viewing = app.viewport, app.session.viewing
        #: The instrument, its end, and where that was taken hold of.
        self._held: tuple[str, str, Floats] | None = None
        self._before = Instruments()

    def press(self, pointer: Pointer) -> bool:
        self._held = (
            self._handle_at(pointer) if pointer.button == Qt.MouseButton.LeftButton else None
        )
        self._before = self._viewing.view.instruments
        return self._held is not None

    def drag(self, pointer: Pointer) -> None:
        if self._held is None:
            return
        (name, end, taken), shot = self._held, pointer.shot
        tool = getattr(self._viewing.view.instruments, name)
        point = point_under(shot, pointer.x, pointer.y, taken)
        if name == "observer":
            azimuth, elevation = angles_of(point - sight_line(shot)[0])
            steep = abs(shot.camera.elevation) > STEEP
            change = {"azimuth": round(azimuth)} if steep else {"elevation": round(elevation, 1)}
            self._viewing.set_instruments(observer=tool.replace(**change))
        elif tool is not None:
            row = shot.snapshot.row_of(render.pick(self._viewport.seen(shot), pointer.x, pointer.y))
            body = None if row is None else str(shot.snapshot.bodies.names[row])
            free = body is None or body in (place for key, place in tool if key != end)
            moved = tool.replace(**{end: in_frame(shot, point) if free else body})
            self._viewing.set_instruments(**{name: moved})

    def release(self, pointer: Pointer) -> None:
        self._held = None
        if not pointer.moved:  # a click is for the body under the handle
            self._viewing.select(render.pick(pointer.shot, pointer.x, pointer.y))

    def cancel(self) -> None:
        if self._held is not None:
            self._viewing.set_view(instruments=self._before)
        self._held = None

    def _handle_at(self, pointer: Pointer) -> tuple[str, str, Floats] | None:
        shot, handles = self._viewport.seen(pointer.shot), []
        for name in ("ruler", "protractor"):
            tool = getattr(pointer.shot.view.instruments, name)
            if (ends := ends_of(shot.snapshot, tool)) is not None:
                handles += [(name, key, at) for (key, _), at in zip(tool, ends, strict=True)]
        if "observer" in shot.view.overlays:
            handles.append(("observer", "", sight_line(shot)[1]))
        if not handles:
            return None
        gaps = lengths(shot.eye.project([at for *_, at in handles]) - (pointer.x, pointer.y))
        nearest = int(np.nan_to_num(gaps, nan=np.inf).argmin())
        return handles[nearest] if gaps[nearest] <= (GRIP + 4) * shot.unit else None
