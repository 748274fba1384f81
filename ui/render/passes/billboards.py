"""The meshes that bodies are traced through: squares, or arcs and patches where they are lensed."""

import math
from dataclasses import dataclass, fields

import numpy as np

from gravity3d.model.orbits import Floats

from ..camera import lengths, unit_vectors
from ..lensing.lenses import (
    Lens,
    among,
    direct_images,
    distortions,
    einstein_squares,
    images_by,
    untorn,
    with_brightness,
)
from ..lensing.spinning import SpinningLens
from ..stage import Stage

MOST_ARCS, MOST_PATCHES = 48, 6
#: Vertices along and across an arc, and along the side of a patch.
ALONG, ACROSS, PATCH = 41, 5, 90
#: About the size of the caustic behind a hole of spin 1, in radians, with room to spare.
CAUSTIC = 0.05
CORNERS = np.array([[-1.0, -1], [1, -1], [-1, 1], [1, 1]])
UNIT_SQUARE = (CORNERS + 1) / 2


def grid_triangles(grids: int, rows: int, columns: int) -> np.ndarray:
    """Indices that cover each of so many grids of rows × columns vertices with triangles."""
    corners = np.arange(grids * rows * columns, dtype=np.uint32).reshape(grids, rows, columns)
    steps = np.array([0, 1, columns, 1, columns + 1, columns], np.uint32)
    return (corners[:, :-1, :-1, None] + steps).ravel()


@dataclass(frozen=True)
class Mesh:
    places: Floats  # (V, 3)
    discs: Floats  # (V, 2), 1 at the limb
    across: Floats  # (V, 3), the directions at the body in which `discs` grow
    along: Floats
    owners: np.ndarray  # (V,), among the stage's spheres
    triangles: np.ndarray


def billboards_of(stage: Stage, spheres: np.ndarray, extents: Floats, round: bool = False) -> Mesh:
    """Meshes that reach `extents` radii from the middle of some spheres, back to front.

    Unless they are to be `round`, squares are squeezed to the outlines of flattened bodies.
    """
    meshes: list[Mesh | None] = []
    plain = np.ones(len(spheres), bool)
    if stage.lenses and len(spheres):
        points, sizes = stage.points[spheres], stage.sizes[spheres] * extents[spheres]
        radii = stage.pixel_radii[spheres] / stage.unit
        bends = np.array([distortions(lens, points) for lens in stage.lenses])
        if len(bends) > 1:
            shared = np.sort(bends, axis=0)[-2]
            for index in _strongest(shared * (shared > 0.2) * (sizes < 0.3))[:MOST_PATCHES]:
                meshes.append(_patch(stage, spheres[index], extents[spheres[index]]))
                plain[index] = meshes[-1] is None
            bends *= plain
        for lens, bend in zip(stage.lenses, bends, strict=True):
            beyond = (points[:, :3] - lens.place) @ lens.axis
            off_axis = lengths(np.cross(points[:, :3], lens.axis))
            # Arcs are laid out around the lens, which makes no sense for a body that covers it.
            clear = (beyond > 0) | (off_axis > 2 * sizes * lengths(points[:, :3]))
            bend *= clear & (sizes < 0.5) & (spheres != lens.index)
            if lens in stage.splitting:
                split = _strongest(bend * (bend * radii > 0.3) * (bend > 0.03))
                meshes.append(_arcs(stage, lens, spheres[split], extents, second=True))
        errors = bends.max(axis=0) * radii
        bent = _strongest(errors * (errors > 0.4))
        plain[bent] = False
        for index, lens in enumerate(stage.lenses):
            own = bent[bends[:, bent].argmax(axis=0) == index]
            meshes.append(_arcs(stage, lens, spheres[own], extents, second=False))
    squares = spheres[plain]
    squares = squares[np.argsort(-lengths(stage.images[squares, :3]), kind="stable")]
    return _join([*filter(None, meshes), _squares(stage, squares, extents, round)])


def _strongest(values: Floats) -> np.ndarray:
    return np.argsort(-values, kind="stable")[: min(MOST_ARCS, np.count_nonzero(values))]


def _join(meshes: list[Mesh]) -> Mesh:
    if len(meshes) == 1:
        return meshes[0]
    starts = np.cumsum([0] + [len(mesh.owners) for mesh in meshes[:-1]], dtype=np.uint32)
    columns = [np.concatenate([getattr(m, f.name) for m in meshes]) for f in fields(Mesh)]
    columns[-1] += np.repeat(starts, [len(mesh.triangles) for mesh in meshes])
    return Mesh(*columns)


def _billboard_radii(stage: Stage, spheres: np.ndarray) -> Floats:
    """The radius of each outline, on a billboard through the middle of the body."""
    return stage.pixel_radii[spheres] / stage.eye.focal * lengths(stage.points[spheres, :3])


def _facing(places: Floats) -> tuple[Floats, Floats]:
    """The directions to the right and up on a billboard that faces the camera."""
    ahead = unit_vectors(places)
    across = unit_vectors(ahead[..., ::-1] * (1, 0, -1) + (1e-30, 0, 0))
    return across, np.cross(ahead, across)


def _patch(stage: Stage, sphere: int, extent: float) -> Mesh | None:
    """A body behind several lenses has up to five images. A fine grid over all of them is traced
    back to the body, by the deflections of `geodesics.combine`. None if they are too far apart.
    """
    point, size = stage.points[sphere : sphere + 1], stage.pixel_radii[sphere] / stage.eye.focal
    source, distance = unit_vectors(point[0, :3]), lengths(point[0, :3])
    squares = np.array([einstein_squares(lens, point)[0] for lens in stage.lenses])
    axes = np.array([lens.axis for lens in stage.lenses])
    near = squares > 0.02 * lengths(axes - source) ** 2
    middle = unit_vectors(np.vstack([axes[near], source]).mean(axis=0))
    reach = lengths(np.vstack([axes[near], source]) - middle).max()
    reach += np.sqrt(squares[near].sum()) + size * extent
    if reach > 1:
        return None
    steps, (right, up) = np.linspace(-1.2 * reach, 1.2 * reach, PATCH), _facing(middle)
    rays = unit_vectors(middle + steps[:, None] * right + steps[:, None, None] * up).reshape(-1, 3)
    traced, clear = rays.copy(), np.ones(len(rays), bool)
    for lens, square in zip(stage.lenses, squares, strict=True):
        gaps = lens.axis - rays
        angles = lengths(gaps) + 1e-12
        traced += gaps * (square / angles**2)[:, None]
        clear &= angles > min(2 * lens.rays.edge + 2 * reach / PATCH, 0.5 * np.sqrt(square))
    across, along = _facing(source)
    discs = unit_vectors(traced) @ np.array([across, along]).T / size
    corners = grid_triangles(1, PATCH, PATCH).reshape(-1, 3)
    # A bit for each side of the body that a vertex is beyond. A triangle that shares one misses.
    sides = np.hstack([discs > extent + 0.5, discs < -extent - 0.5]) @ (1, 2, 4, 8)
    a, b, c = corners.T
    corners = corners[(sides[a] & sides[b] & sides[c] == 0) & clear[a] & clear[b] & clear[c]]
    used, triangles = np.unique(corners.ravel(), return_inverse=True)
    across, along = (np.tile(axis, (len(used), 1)) for axis in (across, along))
    owners = np.full(len(used), sphere)
    return Mesh(
        distance * rays[used], discs[used], across, along, owners, triangles.astype(np.uint32)
    )


def _squares(stage: Stage, spheres: np.ndarray, extents: Floats, round: bool) -> Mesh:
    centers = stage.images[spheres, :3]
    across, along = _facing(centers)
    # Room for the smooth edge, also in a buffer of lower resolution.
    reach = np.maximum(extents[spheres], 1 + (1 + 1.5 * stage.unit) / stage.pixel_radii[spheres])
    discs = CORNERS * reach[:, None, None]
    offsets = discs[..., :1] * across[:, None] + discs[..., 1:] * along[:, None]
    if not round and (flattenings := stage.spheres.flattenings[spheres]).any():
        ahead, poles = unit_vectors(centers), stage.turns[spheres, 2]
        poles = poles - ahead * (poles * ahead).sum(axis=1, keepdims=True)
        minor = np.sqrt(1 - flattenings * (2 - flattenings) * lengths(poles) ** 2)
        poles = unit_vectors(poles)[:, None]
        offsets -= (offsets @ poles.mT) * poles * (1 - minor)[:, None, None]
    places = centers[:, None] + offsets * _billboard_radii(stage, spheres)[:, None, None]
    across, along, owners = (np.repeat(column, 4, axis=0) for column in (across, along, spheres))
    triangles = grid_triangles(len(spheres), 2, 2)
    return Mesh(places.reshape(-1, 3), discs.reshape(-1, 2), across, along, owners, triangles)


def _image_slopes(lens: Lens, places: Floats, side: Floats, step: Floats, order: int) -> Floats:
    """How fast (N, 2) images leave the lens as places move along its axis, and to their side."""
    probes = with_brightness(np.stack([places, places + step * lens.axis, places + step * side]))
    seen = lens.bend(probes, order)[:, :3].reshape(3, -1, 3)
    angles = np.arctan2(lengths(np.cross(seen, lens.axis)), seen @ lens.axis)
    return (angles[1:] - angles[0]).T / step


def _arcs(
    stage: Stage, lens: Lens, spheres: np.ndarray, extents: Floats, second: bool
) -> Mesh | None:
    """Light stays in a plane through the camera and the lens. Each row of a mesh is the slice of
    the body in one such plane, so a body on the axis closes into a ring by itself.
    """
    if not len(spheres):
        return None
    if isinstance(lens, SpinningLens):
        return _dragged_arcs(stage, lens, spheres, extents, second)
    axis, centers, radii = lens.axis, stage.points[spheres, :3], _billboard_radii(stage, spheres)
    feet = (centers @ axis)[:, None] * axis
    outward = centers - feet + 1e-9 * radii[:, None] * np.cross(axis, (0.6, 0.8, 0.01))
    off_axis = lengths(outward)
    side = unit_vectors(outward) * (-1 if second else 1)  # of the axis, on which the image lies

    # The image moves fastest when the body moves across the arriving ray.
    step = 1e-3 * np.minimum(lengths(centers - lens.place), lengths(centers))[:, None]
    base = feet + unit_vectors(outward) * np.maximum(off_axis[:, None], 2 * step)
    slopes = _image_slopes(lens, base, side, step, int(second))
    thickness = lengths(slopes) * radii * stage.eye.focal + 1e-9

    reach = np.maximum(extents[spheres], 1 + (1 + stage.unit) / stage.pixel_radii[spheres])
    widest = np.arcsin(np.minimum(reach * radii / off_axis, 1))
    turns = (widest[:, None] * np.linspace(-1, 1, ALONG))[..., None]
    sideways = np.cross(axis, side)[:, None]
    planes = np.cos(turns) * side[:, None] + np.sin(turns) * sideways
    along = np.cos(turns) * sideways - np.sin(turns) * side[:, None]
    normal, wide = np.repeat(unit_vectors(slopes)[:, None], ALONG, axis=1), widest > 0.15
    if wide.any():  # the two images meet at the slices on the axis, and must agree there
        probes = (feet + 2 * step * side)[wide], side[wide], step[wide]
        on_axis = unit_vectors(_image_slopes(lens, *probes, 0))[:, None]
        normal[wide] = unit_vectors(on_axis + (normal[wide] - on_axis) * np.cos(turns[wide]))
    across = normal[..., :1] * axis + normal[..., 1:] * planes
    offsets = (off_axis * (-1 if second else 1))[:, None, None]
    slices = feet[:, None] + offsets * np.cos(turns) * planes

    discs = np.empty((len(spheres), ALONG, ACROSS, 2))
    reach = np.maximum(reach, np.minimum(1 + 1.5 / thickness, 4))
    discs[..., 0] = reach[:, None, None] * np.linspace(-1, 1, ACROSS)
    discs[..., 1] = offsets * np.sin(turns) / radii[:, None, None]
    sources = slices[:, :, None] + across[:, :, None] * discs[..., :1] * radii[:, None, None, None]
    heights = np.einsum("sack,sak->sac", sources, planes)
    # A point on the axis would forget its plane.
    nudges = np.copysign(1e-9, heights) * lengths(centers)[:, None, None]
    sources += planes[:, :, None] * nudges[..., None]
    crossed = np.signbit(heights).ravel()
    points = with_brightness(sources)
    points[~crossed] = direct_images(stage.lenses, points[~crossed])
    points[crossed] = images_by(stage.lenses, lens, points[crossed], 1)
    # A short arc needs only some of its vertices.
    grids = np.arange(len(points), dtype=np.uint32).reshape(-1, ALONG, ACROSS)
    short = ~wide & (reach * thickness < 20)
    parts = grids[~short].ravel(), grids[short, ::10, ::2].ravel()
    triangles = np.concatenate(
        [
            parts[0][grid_triangles(np.sum(~short), ALONG, ACROSS)],
            parts[1][grid_triangles(np.sum(short), ALONG // 10 + 1, ACROSS // 2 + 1)],
        ]
    )
    if len(stage.lenses) > 1:
        triangles = untorn(triangles, sources.reshape(-1, 3), points[:, :3])
    return Mesh(
        points[:, :3],
        discs.reshape(-1, 2),
        np.repeat(across.reshape(-1, 3), ACROSS, axis=0),
        np.repeat(along.reshape(-1, 3), ACROSS, axis=0),
        np.repeat(spheres, ALONG * ACROSS),
        triangles,
    )


def _dragged_arcs(
    stage: Stage, lens: SpinningLens, spheres: np.ndarray, extents: Floats, second: bool
) -> Mesh | None:
    """Each row of a mesh is the slice of the body that the rays of one spoke make. A body near the
    caustic has up to four images, so its direct mesh goes all round the hole, and it has no other.
    """
    points, radii = stage.points[spheres], _billboard_radii(stage, spheres)
    ranges, pixels = lengths(points[:, :3] - lens.place), stage.pixel_radii[spheres]
    reaches = np.maximum(extents[spheres], 1 + (1 + stage.unit) / pixels)
    direct = lens.aims(points, 0)
    close = direct[:, 3] < 2.5 * reaches * radii / ranges + CAUSTIC * lens.spin**2
    rings = close & ((points[:, :3] - lens.place) @ lens.axis > 0)
    meshes = []
    for i, aim in enumerate(lens.aims(points, 1) if second else direct):
        if second and (rings[i] or aim[3] == 0):
            continue
        thickness, subtended = aim[4] * pixels[i] + 1e-9, reaches[i] * radii[i] / ranges[i]
        widest = math.pi if rings[i] else min(1.3 * subtended / (abs(aim[3]) + 1e-9), 1.2)
        rows = 3 * ALONG if rings[i] else ALONG if widest > 0.15 else 9
        reach = max(reaches[i], min(1 + 1.5 / thickness, 4))
        offsets = reach * radii[i] * np.linspace(-1, 1, ACROSS)
        turns = widest * np.linspace(-1, 1, rows)
        images, passing, rays, across = lens.slices(points[i, :3], aim, turns, offsets)
        along = unit_vectors(np.cross(rays, across))
        across, misses = np.cross(along, rays), (passing - points[i, :3]) / radii[i]
        discs = np.column_stack([(misses * across).sum(axis=1), (misses * along).sum(axis=1)])
        # A search that went astray has not come abreast of the body.
        astray = np.abs((misses * rays).sum(axis=1)) > 2 * reach + lengths(discs)
        corners = grid_triangles(1, rows, ACROSS).reshape(-1, 3)
        triangles = corners[~astray[corners].any(axis=1)].ravel()
        if len(stage.lenses) > 1:
            images = among(stage.lenses, lens, with_brightness(passing), with_brightness(images))
            triangles = untorn(triangles, passing, images[:, :3])
        owners = np.full(len(images), spheres[i])
        meshes.append(Mesh(images[:, :3], discs, across, along, owners, triangles))
    return _join(meshes) if meshes else None
