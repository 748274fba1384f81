"""A stand on a body, resolved to a place and a horizon. All of it is float64."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gravity3d.engine.snapshot import Snapshot
from gravity3d.model.orbits import Floats
from gravity3d.model.rotation import body_axes
from gravity3d.model.view import Stand

from .camera import Eye, angles_of, direction, focal_length, lengths, unit_vectors

#: In degrees. A wider field of view would tilt its horizon if it turned aside.
LONG_LENS = 10.0


@dataclass(frozen=True, eq=False)
class Standpoint:
    """Where a `Stand` is in a snapshot, and where it looks. See `Shot.standpoint`.

    Attributes
    ----------
    stand : Stand
    row : int
        Of the body that is stood on.
    target : int or None
        The row of the body that is looked at.
    position : ndarray, shape (3,)
        Inertial, in the scene's unit of length.
    compass : ndarray, shape (3, 3)
        Inertial unit vectors, as rows: north, east and up. At the centre: x, y and z.
    reach : float
        The distance of the target, or else of the heaviest other body.
    azimuth, elevation : float
        Of the middle of the picture, in degrees.
    """

    stand: Stand
    row: int
    target: int | None
    position: Floats
    compass: Floats
    reach: float
    azimuth: float
    elevation: float

    @classmethod
    def of(cls, snapshot: Snapshot, stand: Stand | None) -> Self | None:
        """None if the body is not there. Without its target, it goes by its own angles."""
        if stand is None or (row := snapshot.row_of(stand.on)) is None:
            return None
        bodies, target = snapshot.bodies, snapshot.row_of(stand.target)
        position, compass = bodies.positions[row], np.eye(3)
        if stand.grounded:
            latitude, longitude = stand.latitude or 0.0, stand.longitude or 0.0
            compass = direction(
                longitude + np.array([0, 90, 0]), np.array([latitude + 90, 0, latitude])
            )
            # The latitude is geodetic: that of the vertical, on an ellipsoid.
            shape = np.array([1, 1, 1 - bodies.flattenings[row]])
            place = bodies.radii[row] * shape**2 * compass[2] / lengths(shape * compass[2])
            (axes,) = body_axes(snapshot, [row])
            position, compass = position + place @ axes, compass @ axes
        azimuth, elevation, far = stand.azimuth, stand.elevation, target
        if target is None:
            far = int(np.argmax(np.where(np.arange(len(bodies)) == row, -1, bodies.masses)))
        else:
            azimuth, elevation = angles_of(compass @ (bodies.positions[target] - position))
        reach = float(lengths(bodies.positions[far] - position)) or 1.0
        return cls(stand, row, target, position, compass, reach, azimuth % 360, elevation)

    @property
    def up(self) -> Floats:
        return self.compass[2]

    def eye(self, size: tuple[int, int], frame: tuple[float, float], aside: float = 0.0) -> Eye:
        """The horizon is level, and the field of view fits `frame`.

        A long lens turns, so that what it is aimed at lies `aside` pixels right of the middle.
        """
        forward, up = direction(self.azimuth, self.elevation + np.array([0, 90])) @ self.compass
        focal = focal_length(self.stand.fov, frame[1])
        if aside and self.stand.fov < LONG_LENS:
            forward = unit_vectors(forward - aside / focal * np.cross(forward, up))
        axes = np.array([np.cross(forward, up), up, forward])
        middle = self.position + self.reach * forward
        return Eye(middle, self.reach, axes, size, focal, self.reach * frame[1] / focal)
