"""Gas, vapour and dust: whatever no skin holds. It shines, and hides what is behind it.

It is summed for the whole picture, in cells that suit the size of its puffs, so that tiles agree
and the cost does not grow with the pixels.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from gravity3d.model.materials import SMOOTHING
from gravity3d.model.orbits import Floats

from ..camera import lengths, smoothstep, unit_vectors
from ..embers import luck
from ..fluids import Fluids
from ..lensing.lenses import direct_images
from ..lighting import lights_on
from ..stage import Stage
from ..theme import screen
from . import palette, puffs
from .skin import Cut

#: A puff's radius in smoothing lengths, and the most that it is in those of its body's typical one.
PUFF, WIDEST = 1.8, 8.0
#: These scale the optical depth of a whole star, and of one particle of a planet.
STAR_DEPTH, DUST_DEPTH = 1.1, 0.6
#: The `Fluids.inflation` from which a star's gas grows clear.
INFLATED = 4.0
#: The cells that all puffs together may cover at full quality, and that each may in any case.
BUDGET, LEAST_AREA = 8e6, 50.0
#: A cell is at least this many logical pixels, and a picture at most this many cells.
FINEST, MOST_CELLS = 1.4, 500_000
#: Second images with less than this share of their particle's light are left out.
FAINTEST = 0.01
MOST_STRETCH = 5.0
#: Of more particles than this, only some may be embers.
EMBERS_AMONG = 40_000
_WAVES = np.random.default_rng(3).normal(size=(4, 9)) * np.geomspace(4, 14, 9)


class Layer(NamedTuple):
    """Premultiplied light (height, width, 4), and its left, top, right and bottom in pixels."""

    light: np.ndarray
    box: Floats


class Puffs(NamedTuple):
    """The images of particles."""

    places: Floats
    sizes: Floats  # as for `outline`
    sideways: Floats
    depths: Floats
    lights: Floats
    radii: Floats
    ids: np.ndarray


@cache
def _wisps() -> np.ndarray:
    """Tiling noise, swirled into filaments. It is above −1, and 0 on average."""
    side, random = puffs.PATTERN, np.random.default_rng(4)
    waves = np.hypot(*np.meshgrid(np.fft.rfftfreq(side, 1 / side), np.fft.fftfreq(side, 1 / side)))

    def noise(finest: float) -> Floats:
        phases = np.exp(2j * np.pi * random.random(waves.shape))
        made = np.fft.irfft2(phases * waves / (waves + 2) ** 2.9 * np.exp(-((waves / finest) ** 2)))
        return made / made.std()

    rows, columns = (np.indices((side, side)) + 9 * np.array([noise(9), noise(9)])).astype(int)
    wisps = np.exp(0.7 * noise(18)[rows % side, columns % side]).clip(max=4)
    wisps = np.fft.irfft2(np.fft.rfft2(wisps) * np.exp(-((waves / 55) ** 2)))
    return (wisps / wisps.mean() - 1).astype(np.float32)


def _mottling(birthplaces: Floats) -> Floats:
    """A pattern that rides with the matter, so that the flow draws it out into streaks."""
    x, y, z = birthplaces.T.astype(np.float32, order="C")
    waves = [np.sin(a * x + b * y + c * z + phase) for a, b, c, phase in _WAVES.T.tolist()]
    return np.sum(waves, axis=0) * math.sqrt(2 / len(waves))


def _matter(stage: Stage, fluids: Fluids, loose: np.ndarray) -> tuple[Floats, Floats, Floats]:
    """The radii, optical depths and light of some particles."""
    view, owners, luminous = stage.view, fluids.owners[loose], fluids.luminous[loose]
    spacings, counts = np.array([(o.spacing, len(o.members)) for o in fluids.origins])[owners].T
    radii = PUFF * fluids.parts.smoothing_lengths[loose]
    swelling = radii / (PUFF * SMOOTHING * spacings)
    radii /= np.where(luminous, np.sqrt(1 + (swelling / WIDEST) ** 2), swelling**0.1)
    # True optical depths are vast. These fall slowly as matter thins, so that all of it shows.
    gas, dust = (
        STAR_DEPTH / np.cbrt(counts) / np.minimum(swelling, swelling**0.5),
        DUST_DEPTH * (spacings / radii) ** 1.9,
    )
    gas /= (1 + fluids.inflation[loose] / INFLATED) ** 0.7  # or a hot cloud would hide everything
    depths = np.where(luminous, gas, dust) * (1 + 2 * stage.theme.paper * ~luminous)
    if view.fluid_color != "natural":
        return radii, 2 * depths, palette.paints(view, fluids)[loose]
    lights = np.empty((len(loose), 3))
    for owner, origin in enumerate(fluids.origins):
        own = np.flatnonzero(owners == owner)
        if origin.luminous:
            warmth = fluids.warmth[loose[own]] + 0.09 * _mottling(
                fluids.parts.birthplaces[loose[own]]
            )
            lights[own] = palette.starlight(warmth, screen(fluids.bodies.colors[origin.heart]))
        elif own.size:
            lights[own] = _dust_light(stage, fluids, origin.heart, loose[own], swelling[own])
    if stage.theme.paper:  # where white heat would not show, so it is the deepest ink
        peaks = lights.max(axis=1, keepdims=True)
        return (
            radii,
            depths,
            lights
            / (peaks + 0.15)
            * (0.9 - 0.5 * lights.min(axis=1, keepdims=True) / (peaks + 0.15)),
        )
    return radii, depths, lights * view.exposure


def _dust_light(
    stage: Stage, fluids: Fluids, heart: int, loose: np.ndarray, swelling: Floats
) -> Floats:
    """What a planet's debris reflects, and its own glow."""
    sphere, heats = np.flatnonzero(stage.rows == heart), palette.heat_of(fluids.glowing[loose])
    sun = lights_on(stage, sphere).directions[0, 0]
    phase = 0.75 - 0.25 * sun @ unit_vectors(stage.points[sphere[0], :3])
    bare = (screen(palette.BARE) ** 2)[fluids.parts.materials[loose]]
    # As in a flame, thin vapour is redder than its heart.
    glow = 1.7 * palette.glow(heats - 0.12 * np.log10(swelling))
    return glow + 1.3 * phase * bare * smoothstep(3.7, 3.2, heats)[:, None]


def _images(
    stage: Stage, points: Floats, radii: Floats, depths: Floats, lights: Floats, ids: np.ndarray
) -> Puffs:
    """A lens draws a puff out along the circle about it. No image is brighter than its source, area
    for area, so what a puff cannot gain in size it gains in depth."""
    ranges, found = lengths(points[:, :3]) + 1e-300, []
    angles = radii / ranges
    depths = depths * smoothstep(1.0, 0.4, angles)  # what the camera is in would only blind it
    strongest = max(stage.lenses, key=lambda lens: lens.mass / lens.distance, default=None)
    for images, lens in zip(
        stage.all_images(points, FAINTEST), [strongest, *stage.splitting], strict=True
    ):
        places, gains = images[:, :3], images[:, 3]
        seen = np.flatnonzero((places[:, 2] > 0.2 * lengths(places)) & (gains * depths > 1e-7))
        places, gains, size = places[seen], gains[seen], angles[seen]
        sideways, stretch = np.zeros_like(places), np.ones((len(seen), 2))
        if lens is not None:
            sideways = np.cross(unit_vectors(places), lens.axis)
            off = lengths(np.cross(points[seen, :3], lens.axis)) / ranges[seen]
            ring = lengths(sideways) + 1e-12
            along = np.minimum(ring / np.hypot(off, 0.4 * size), MOST_STRETCH)
            along = np.minimum(along, np.maximum(0.5 * ring / size, np.minimum(gains, 1.0)))
            stretch = np.column_stack([np.clip(gains * off / ring, 0.05, 1.0), along + 1e-6])
            sideways /= ring[:, None]
        gained = np.minimum(gains / stretch.prod(axis=1), 6.0)
        sizes = size[:, None] * stretch
        found.append(
            (places, sizes, sideways, depths[seen] * gained, lights[seen], radii[seen], ids[seen])
        )
    return Puffs(*map(np.concatenate, zip(*found, strict=True)))


class Haze:
    """`whole` is all of it. `front` is what lies before the surfaces, near where there are any."""

    def __init__(
        self, stage: Stage, fluids: Fluids, shares: Floats, cut: Cut | None,
        meshes: list[tuple[Floats, np.ndarray]], quality: float,
    ) -> None:  # fmt: skip
        """`shares` say how much of each particle is loose. `meshes` are places and triangles."""
        self._stage = stage
        self.whole: Layer | None = None
        self.front: Layer | None = None
        #: Droplets that spray from hot rock: their places, their light and their tints.
        self.embers: tuple[Floats, Floats, Floats] | None = None
        loose = np.flatnonzero(shares > 0.01)
        if not loose.size:
            return
        radii, depths, lights = _matter(stage, fluids, loose)
        depths, positions = depths * shares[loose], fluids.parts.positions[loose]
        if cut is not None:  # denser just under the cut, so that it shows what is there
            heights = cut.heights(positions) / radii
            depths *= smoothstep(0.25, 0.0, heights) * (1 + 4 * smoothstep(-0.7, 0.0, heights))
        self._strike_embers(fluids, loose, shares[loose], cut)
        seen = _images(
            stage,
            stage.relative(positions),
            radii / stage.eye.distance,
            depths,
            lights,
            fluids.parts.ids[loose],
        )
        self._cell = self._choose_cell(seen, quality)
        self._sum(seen, meshes)

    def _strike_embers(
        self, fluids: Fluids, loose: np.ndarray, shares: Floats, cut: Cut | None
    ) -> None:
        stage, parts = self._stage, fluids.parts
        chosen = ~fluids.gas[loose] & (parts.ids[loose] % (1 + len(parts) // EMBERS_AMONG) == 0)
        if cut is not None:
            chosen &= cut.heights(parts.positions[loose]) < 0
        if stage.view.fluid_color != "natural" or stage.theme.paper or not chosen.any():
            return
        loose, shares = loose[chosen], shares[chosen]
        places = direct_images(stage.lenses, stage.relative(parts.positions[loose]))[:, :3]
        glow = palette.glow(palette.heat_of(fluids.glowing[loose]) + 0.1)
        pixels = np.cbrt(fluids.volumes[loose]) / stage.eye.distance * stage.eye.focal / stage.unit
        rare = luck(parts.ids[loose]) ** 4
        light = 2.0 * rare * shares * np.minimum(pixels / lengths(places) / 6, 1) ** 2
        shown = (places[:, 2] > 0) & (light * glow[:, 0] > 0.01)
        self.embers = places[shown], light[shown] * stage.view.exposure, glow[shown]

    def _choose_cell(self, seen: Puffs, quality: float) -> float:
        """In pixels. It changes in steps, since a grid that crept would make the haze crawl."""
        eye, unit = self._stage.eye, self._stage.unit
        sample = np.s_[:: 1 + len(seen.places) // 5000]
        sizes, middle = seen.sizes[sample] * eye.focal, np.divide(eye.size, 2)
        off = np.abs(eye.pixels(seen.places[sample]) - middle) - sizes.max(axis=1, keepdims=True)
        areas = np.minimum(math.pi * sizes.prod(axis=1), math.prod(eye.size))
        covered = areas[(off < middle).all(axis=1)].sum() * sample.step
        afforded = max(BUDGET * quality, LEAST_AREA * len(seen.places))
        cell = math.sqrt(max(covered / afforded, math.prod(eye.size) / MOST_CELLS / quality))
        return FINEST * unit * 1.25 ** math.ceil(math.log(max(cell / (FINEST * unit), 1.0), 1.25))

    def _sum(self, seen: Puffs, meshes: list[tuple[Floats, np.ndarray]]) -> None:
        eye, cell, outlines = self._stage.eye, self._cell, np.empty((len(seen.places), 6))
        lens = np.array([eye.focal, eye.size[0] / 2, eye.size[1] / 2]) / cell
        puffs.outline(*seen[:4], lens, outlines)
        middles, reaches = outlines[:, :2], np.sqrt(outlines[:, [puffs.XX, puffs.YY]]) + 1
        limit = np.ceil(np.divide(eye.size, cell)) + 2
        order = np.flatnonzero(((middles + reaches > 0) & (middles - reaches < limit)).all(axis=1))
        if not order.size:
            return
        order = order[np.argsort(seen.places[order, 2].astype(np.float32))]
        low = np.floor(np.maximum((middles - reaches)[order].min(axis=0), -2))
        high = np.ceil(np.minimum((middles + reaches)[order].max(axis=0), limit))
        extents = np.column_stack([seen.places[:, 2], seen.radii, seen.ids])

        def layer(corner: Floats, shape: tuple[int, ...], surfaces: np.ndarray | None) -> Layer:
            picture, moved = np.zeros((*shape, 4), np.float32), outlines.copy()
            picture[..., 3], moved[:, :2] = 1.0, middles - corner
            puffs.lay(order, moved, seen.lights, extents, _wisps(), surfaces, picture)
            picture[..., 3] = 1 - picture[..., 3]
            return Layer(picture, cell * np.append(corner, corner + shape[::-1]))

        shape = tuple((high - low).astype(int)[::-1])
        self.whole, surfaces = layer(low, shape, None), self._surfaces(low, shape, meshes)
        rows, columns = (np.flatnonzero((surfaces < puffs.NOTHING).any(axis=k)) for k in (1, 0))
        if rows.size:
            surfaces = surfaces[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
            self.front = layer(low + (columns[0], rows[0]), surfaces.shape, surfaces)  # noqa: RUF005

    def _surfaces(
        self, corner: Floats, shape: tuple[int, ...], meshes: list[tuple[Floats, np.ndarray]]
    ) -> np.ndarray:
        """The depth of the nearest opaque thing in each cell, or else in those around it."""
        stage, cell, surfaces = (
            self._stage,
            self._cell,
            np.full(shape, 2 * puffs.NOTHING, np.float32),
        )

        def cells(places: Floats) -> Floats:
            return np.nan_to_num(stage.eye.pixels(places)) / cell - corner

        for places, triangles in meshes:
            puffs.stamp_triangles(
                np.column_stack([cells(places), places[:, 2]]), triangles, surfaces
            )
        solid = ~stage.melted & (stage.sizes < 1) & (stage.images[:, 2] > 0)
        places = stage.images[solid, :3]
        # Light that comes from behind a hole is bent around it, and so all of that is to be hidden.
        thick = stage.sizes[solid] * lengths(places) * ~stage.holes[solid]
        radii = stage.pixel_radii[solid] / cell * (lengths(places) / places[:, 2]) ** 2
        balls = np.column_stack([cells(places), radii, places[:, 2], thick])
        puffs.stamp_balls(balls[(lengths(balls[:, :2]) - radii < 1e6)], surfaces)
        for _ in range(2):
            wide = np.pad(surfaces, 1, mode="edge")
            rows = np.minimum(np.minimum(wide[:-2], wide[2:]), wide[1:-1])
            around = np.minimum(np.minimum(rows[:, :-2], rows[:, 2:]), rows[:, 1:-1])
            surfaces = np.where(surfaces < puffs.NOTHING, surfaces, around)
        return surfaces
