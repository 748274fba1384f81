"""A camera's settings, resolved to a place and three axes. All of it is float64."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gravity3d.engine.snapshot import Snapshot
from gravity3d.model.background import Background
from gravity3d.model.columns.looks import HALO
from gravity3d.model.orbits import Floats
from gravity3d.model.orbits import lengths as lengths
from gravity3d.model.orbits import unit_vectors as unit_vectors
from gravity3d.model.table import BLACK_HOLE, FEW_BODIES
from gravity3d.model.view import Camera

from .easing import smoothstep as smoothstep
from .fluids import fluids_of

#: Without spin, the inner edge of an accretion disk and the radius of a shadow, in GM/c².
DISK_INNER, SHADOW = 6.0, math.sqrt(27)
#: Crowds are measured on an even sample of about this many.
SAMPLE = 20_000


def direction(longitude: ArrayLike, latitude: ArrayLike) -> Floats:
    """Unit vectors (..., 3) from angles in degrees: about z from x, and above the x-y plane."""
    around, above = np.radians(longitude), np.radians(latitude)
    parts = np.cos(above) * np.cos(around), np.cos(above) * np.sin(around), np.sin(above)
    return np.stack(np.broadcast_arrays(*parts), axis=-1)


def angles_of(vector: Floats) -> tuple[float, float]:
    """The longitude and latitude of a vector of any length: the inverse of `direction`."""
    x, y, z = vector
    return math.degrees(math.atan2(y, x)), math.degrees(math.atan2(z, math.hypot(x, y)))


def focal_length(fov: float, height: float) -> float:
    """Pixels per radian in the middle of a picture whose `height` spans `fov` degrees."""
    return height / 2 / math.tan(math.radians(fov) / 2)


def body_sizes(snapshot: Snapshot, rows: np.ndarray | int) -> Floats:
    """Radii that a camera should stay outside of: a black hole's is at least its horizon."""
    bodies = snapshot.bodies
    horizons = 2 * snapshot.G * bodies.masses[rows] / snapshot.c**2
    radii = bodies.radii[rows]
    if fluids := fluids_of(snapshot):
        for origin in fluids.origins:
            radii = np.where(rows == origin.heart, origin.radius, radii)
    return np.maximum(radii, horizons * (bodies.kinds[rows] == BLACK_HOLE))


def visible_sizes(snapshot: Snapshot, rows: np.ndarray) -> Floats:
    """Radii that take in a body's shadow or disk."""
    bodies = snapshot.bodies
    holes = bodies.kinds[rows] == BLACK_HOLE
    disks = np.maximum(bodies.disk_radii[rows] / 3, SHADOW)
    halo = np.where(bodies.disks[rows], disks, np.where(holes, SHADOW, 1.0))
    return body_sizes(snapshot, rows) * halo


def bounding_sphere(snapshot: Snapshot, center: Floats | None = None) -> tuple[Floats, float]:
    """The middle of the scene, and a radius about it or `center` that leaves out only strays."""
    bodies, floor = snapshot.bodies, snapshot.physics.floor
    if not len(bodies):
        return snapshot.frame.origin if center is None else center, 1.0
    rows = np.arange(0, len(bodies), 1 + len(bodies) // SAMPLE)
    if (bodies.populations[rows] != HALO).any():
        rows = rows[bodies.populations[rows] != HALO]
    rows = np.union1d(rows, np.flatnonzero(bodies.is_individual)[:SAMPLE])
    places, masses = bodies.positions[rows], bodies.masses[rows]
    sizes = visible_sizes(snapshot, rows)
    if floor is not None:
        below = places * (1, 1, 0) + (0, 0, floor.height)
        places, sizes, rows = np.vstack([places, below]), np.tile(sizes, 2), np.tile(rows, 2)
    if center is None and (field := Background.of(snapshot.physics, snapshot.units)):
        center = field.centre
    elif center is None and floor is None and masses.any():
        center = masses @ places / masses.sum()
    elif center is None:
        center = (places.min(axis=0) + places.max(axis=0)) / 2
    reach = lengths(places - center) + sizes
    crowd = ~bodies.is_individual[rows]
    if crowd.sum() > FEW_BODIES:
        reach[crowd] = np.minimum(reach[crowd], np.quantile(reach[crowd], 0.95))
    return center, float(max(reach.max(), 2 * sizes.max())) or 1.0


@dataclass(frozen=True, eq=False)
class Eye:
    """A camera, resolved to a place and three axes in the inertial frame. See `Shot.eye`.

    Lengths are in the scene's unit, and pixels count from the top left. Nothing here is lensed.

    Attributes
    ----------
    target : ndarray, shape (3,)
    distance : float
        From the camera to the target.
    axes : ndarray, shape (3, 3)
        The unit vectors `right`, `up` and `forward`, as rows.
    size : (width, height)
        Of the picture, in pixels.
    focal : float
        Pixels per radian in the middle of the picture.
    height : float
        The length that the field of view spans, at the target.
    turn : ndarray, shape (3, 3)
        In a face of a panorama, `axes` in those that point at the target. Otherwise the identity.
    """

    target: Floats
    distance: float
    axes: Floats
    size: tuple[int, int]
    focal: float
    height: float
    turn: Floats = field(default_factory=lambda: np.eye(3))

    @classmethod
    def of(
        cls,
        snapshot: Snapshot,
        camera: Camera,
        size: tuple[int, int],
        frame: tuple[float, float] | None = None,
    ) -> Self:
        """The field of view fits `frame`, by default all of `size`.

        A target that no longer exists gives the middle of the scene.
        """
        frame = frame or size
        pose, target, distance = snapshot.frame, None, camera.distance
        focal = focal_length(camera.fov, frame[1])
        if isinstance(camera.target, str):
            row = snapshot.row_of(camera.target)
            target = None if row is None else snapshot.bodies.positions[row]
        elif camera.target is not None:
            target = pose.origin + pose.rotation @ np.array(camera.target)
        if target is None or distance is None:
            target, radius = bounding_sphere(snapshot, target)
            distance = distance or 1.08 * radius * math.hypot(1, 2 * focal / min(frame))
        azimuth, elevation = math.radians(camera.azimuth), math.radians(camera.elevation)
        ca, sa = math.cos(azimuth), math.sin(azimuth)
        ce, se = math.cos(elevation), math.sin(elevation)
        axes = np.array([[-sa, ca, 0], [-se * ca, -se * sa, ce], [-ce * ca, -ce * sa, -se]])
        height = distance * frame[1] / focal
        return cls(np.array(target), float(distance), axes @ pose.rotation.T, size, focal, height)

    def turned(self, turn: Floats, size: tuple[int, int], focal: float) -> Self:
        """From the same place, along other axes (3, 3), which are rows in its own."""
        return replace(self, axes=turn @ self.axes, turn=turn, size=size, focal=focal)

    @property
    def right(self) -> Floats:
        return self.axes[0]

    @property
    def up(self) -> Floats:
        return self.axes[1]

    @property
    def forward(self) -> Floats:
        return self.axes[2]

    @property
    def position(self) -> Floats:
        """The camera's own inertial position, shape (3,)."""
        return self.target - self.distance * (self.turn[:, 2] @ self.axes)

    def relative(self, points: ArrayLike) -> Floats:
        """Inertial points (..., 3) in the camera's axes and distance: the target is (0, 0, 1)."""
        return (np.asarray(points) - self.target) @ self.axes.T / self.distance + self.turn[:, 2]

    def pixels(self, places: np.ndarray) -> Floats:
        """The pixels (..., 2) of points (..., 3) from `relative`; NaN behind the camera."""
        depth = np.where(places[..., 2:3] > 0, places[..., 2:3], np.nan)
        return places[..., :2] / depth * (self.focal, -self.focal) + np.divide(self.size, 2)

    def project(self, points: ArrayLike) -> Floats:
        """The pixels (..., 2) of inertial points (..., 3); NaN behind the camera."""
        return self.pixels(self.relative(points))

    def ray(self, x: float, y: float) -> Floats:
        """The inertial unit vector, shape (3,), from the camera through a pixel."""
        offset = np.array([x - self.size[0] / 2, self.size[1] / 2 - y, self.focal])
        return unit_vectors(offset @ self.axes)

    def pixel_size(self, point: ArrayLike) -> float:
        """The length that one pixel covers at an inertial point, shape (3,)."""
        return abs(float(self.relative(point)[2])) * self.distance / self.focal

    def point_on_plane(
        self, x: float, y: float, point: ArrayLike, normal: ArrayLike | None = None
    ) -> Floats | None:
        """Find where the ray through a pixel meets a plane.

        Parameters
        ----------
        x, y : float
            Pixels from the top left.
        point : array_like, shape (3,)
            An inertial point of the plane.
        normal : array_like, shape (3,), optional
            By default the plane faces the camera.

        Returns
        -------
        ndarray of shape (3,), or None
            Inertial. None if they do not meet ahead of the camera.
        """
        normal = self.forward if normal is None else np.asarray(normal)
        ray = self.ray(x, y)
        approach = float(ray @ normal)
        reach = float((np.asarray(point) - self.position) @ normal) / approach if approach else 0
        return self.position + reach * ray if reach > 0 else None
