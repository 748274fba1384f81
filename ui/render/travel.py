"""Going to a body: the camera that frames it, and the way there."""

import math

import numpy as np

from gravity3d.engine.snapshot import Snapshot
from gravity3d.model.orbits import Floats
from gravity3d.model.rotation import unit_poles
from gravity3d.model.table import BLACK_HOLE, STAR
from gravity3d.model.view import Camera

from .camera import angles_of, lengths, smoothstep, unit_vectors, visible_sizes
from .navigation import CLOSEST, FARTHEST, in_frame
from .shot import Shot
from .worlds.ring_profiles import ring_edges

#: The share of the picture's shorter side that the body spans.
FILLED = 0.72
#: The camera is this far to the side of the light, and over the equator, in radians. Seen from the
#: light itself, a ball would look flat.
ASIDE, OVER = 0.6, 0.3


def close_up(shot: Shot, body: int | str) -> Camera:
    """Follow a body from near enough to fill the view, on its lit side.

    Parameters
    ----------
    shot : Shot
        The present picture.
    body : int or str
        Its id or name.

    Returns
    -------
    Camera
        The shot's own if there is no such body. A body with no size is seen from a tenth of the
        way to its nearest neighbour.
    """
    snapshot, eye = shot.snapshot, shot.camera_eye
    if (row := snapshot.row_of(body)) is None:
        return shot.camera
    bodies = snapshot.bodies
    shining = bodies.kinds[row] in (STAR, BLACK_HOLE)
    size = float(visible_sizes(snapshot, np.array([row]))[0]) * (1.5 if shining else 1)
    if edges := ring_edges(bodies.rings[row], bodies.radii[row]):
        size *= max(0.8 * edges[1], 1.0)  # they may reach further out than a globe
    distance = size * math.hypot(1, 2 * eye.focal / (FILLED * min(shot.frame_size)))
    if not distance:
        gaps = lengths(bodies.positions - bodies.positions[row])
        distance = 0.1 * float(gaps[gaps > 0].min(initial=10 * eye.distance))
    distance = min(max(distance, CLOSEST * float(lengths(bodies.positions[row]))), FARTHEST)
    camera = shot.camera.replace(target=str(bodies.names[row]), distance=distance)
    if shining or (light := toward_light(snapshot, row)) is None:
        return camera
    (pole,) = unit_poles(bodies.poles[[row]])
    # On the side of the equator that has summer, which is the lit face of any rings.
    side = light + math.tan(ASIDE) * np.cross(pole, light)
    side += math.copysign(math.tan(OVER), light @ pole + 1e-9) * pole
    azimuth, elevation = angles_of(side @ snapshot.frame.rotation)
    return camera.replace(azimuth=azimuth, elevation=elevation)


def toward_light(snapshot: Snapshot, row: int) -> Floats | None:
    """The unit vector from a body to the star that lights it most, if there is any."""
    bodies = snapshot.bodies
    stars = np.flatnonzero((bodies.kinds == STAR) | bodies.disks)
    if not (stars := stars[stars != row]).size:
        return None
    offsets = bodies.positions[stars] - bodies.positions[row]
    return unit_vectors(offsets[np.argmax(bodies.masses[stars] / (lengths(offsets) ** 2 + 1e-99))])


def on_the_way(shot: Shot, goal: Camera, share: float) -> Camera:
    """The camera at a share of the way from the shot's to another. Both may follow bodies.

    It backs away until both targets are in view, crosses over, and closes in. The crossing keeps
    pace with the zoom, so that the nearer target is always in the picture.
    """
    start, end = shot.camera_eye, Shot(shot.snapshot, goal, shot.view, shot.size).camera_eye
    farthest = max(start.distance, end.distance, 1.5 * float(lengths(end.target - start.target)))
    out, back = (math.log(farthest / eye.distance) for eye in (start, end))
    turn = (out + 1e-9) / (out + back + 2e-9)
    eased = float(smoothstep(0, 1, share))
    if share < turn:
        zoom = math.exp(-out * smoothstep(turn, 0, share))
        target = start.target + (end.target - start.target) * eased * zoom
    else:
        zoom = math.exp(-back * smoothstep(turn, 1, share))
        target = end.target + (start.target - end.target) * (1 - eased) * zoom
    camera = shot.camera
    return camera.replace(
        target=in_frame(shot, target),
        distance=farthest * zoom,
        azimuth=camera.azimuth + eased * ((goal.azimuth - camera.azimuth + 180) % 360 - 180),
        elevation=camera.elevation + eased * (goal.elevation - camera.elevation),
    )
