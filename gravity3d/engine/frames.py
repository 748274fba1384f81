"""Frames of reference: where one is now, and where it was."""

from collections.abc import Callable

import numpy as np

from ..model.orbits import Floats, unit_vectors
from ..model.table import BodyTable
from ..model.view import Frame
from .snapshot import Pose


def anchors(bodies: BodyTable, frame: Frame) -> list[int]:
    """The rows that carry a frame. If one is gone there are none, and the frame is inertial."""
    names = {"body": [frame.body], "rotating": [frame.body, frame.partner]}.get(frame.kind, [])
    rows = [row for name in names if name and (row := bodies.find(name)) is not None]
    return rows if len(set(rows)) == len(names) else []


def _mean(masses: Floats, vectors: Floats) -> Floats:
    weights = masses if masses.any() else np.ones_like(masses)
    return np.einsum("i,i...->...", weights, vectors) / (weights.sum() or 1.0)


def _axes(line: Floats, up: Floats) -> Floats:
    """Rotations (..., 3, 3) whose first column lies along `line` and whose third is near `up`."""
    x = unit_vectors(line)
    y = unit_vectors(np.cross(up, x))
    return np.stack([x, y, np.cross(x, y)], axis=-1)


def pose_of(bodies: BodyTable, frame: Frame) -> Pose:
    if frame.kind == "center-of-mass":
        return Pose(_mean(bodies.masses, bodies.positions))
    rows = anchors(bodies, frame)
    if not rows:
        return Pose()
    x, v = bodies.positions[rows], bodies.velocities[rows]
    origin, line = _mean(bodies.masses[rows], x), x[-1] - x[0]
    if not line.any():
        return Pose(origin)
    ups = np.cross(line, v[-1] - v[0]), np.array([0.0, 0.0, 1.0]), np.array([0.0, 1.0, 0.0])
    return Pose(
        origin, _axes(line, next(unit_vectors(up) for up in ups if np.cross(up, line).any()))
    )


def redraw(
    points: Floats,
    ago: Floats,
    bodies: BodyTable,
    frame: Frame,
    path_of: Callable[[int], Floats],
    pose: Pose,
) -> Floats:
    """Points that were passed `ago`, as they lie in the frame when it has `pose`.

    `path_of(row)` gives a body's positions at the same times as the points.
    """
    if frame.kind == "center-of-mass":
        centre, drift = (_mean(bodies.masses, u) for u in (bodies.positions, bodies.velocities))
        return points - centre + ago[..., None] * drift + pose.origin
    rows = anchors(bodies, frame)
    if not rows:
        return points
    paths = np.array([path_of(row) for row in rows])
    offsets = points - _mean(bodies.masses[rows], paths)
    if len(rows) == 2:
        axes = _axes(paths[1] - paths[0], pose_of(bodies, frame).rotation[:, 2])
        offsets = np.einsum("...i,...ij->...j", offsets, axes) @ pose.rotation.T
    return offsets + pose.origin
