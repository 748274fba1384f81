"""Galaxies as a telescope sees them: soft light, dust that dims and reddens it, and no halo.

It is a picture, and no calculation of how light travels. The constants were chosen by eye.
"""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gravity3d.model.columns.looks import BULGE, DUST, HALO, OLD_DISK, YOUNG
from gravity3d.model.orbits import Floats

from ..galaxies import Galaxies
from ..stage import Region, Stage
from ..theme import screen as on_screen
from . import exposing
from .billboards import UNIT_SQUARE
from .cloud import FAINTEST
from .exposing import LUCK
from .points import draw_points
from .pyramid import Pyramid

if TYPE_CHECKING:
    from ..gl.gpu import Device


class Look(NamedTuple):
    #: Its light or optical depth, at the usual galaxy's mean density of old stars.
    shine: float
    #: How many points of its sort a blur spans, in a picture of USUAL_COUNT.
    neighbours: float
    #: Whether it lies in clouds that shear draws out.
    cold: bool = False
    #: What is left of it once its galaxy has no disk, and so has used up its gas.
    left: float = 1.0


LOOKS = {
    DUST: Look(64.0, 2.4, cold=True, left=0.08),
    BULGE: Look(0.8, 50.0),
    OLD_DISK: Look(0.47, 35.0),
    YOUNG: Look(8.0, 6.0, cold=True, left=0.35),
    HALO: Look(0.1, 40.0),
}
USUAL_COUNT = 20_000
LEVELS = 7
#: Points are thinned to this many, and to this many times the quality where that is below 1.
MOST_POINTS, LIVE_POINTS = 1_500_000, 130_000
#: For the clusters that stand out as points: at most how many, and their usual light.
CLUSTERS = {YOUNG: (5000, 0.13), OLD_DISK: (4000, 0.02)}
#: One young cluster in this many still lights up the hydrogen around it.
NEBULA_EVERY, NEBULA = 9, on_screen("#ff6f9e") ** 2
#: The factor on the light of a disk's stars once no new ones form.
AGED = np.array([1.1, 0.92, 0.62])
_LIGHT = on_screen(np.arange(256)) ** 2
_NONE = np.zeros((0, 3))


class Starlight:
    """The bodies in `rows`, all of which have a population. Some must be stars."""

    def __init__(self, stage: Stage, rows: np.ndarray, quality: float = 1.0) -> None:
        self.stage, bodies = stage, stage.snapshot.bodies
        self.galaxies = galaxies = Galaxies(bodies, rows)
        populations = bodies.populations[rows]
        shown = (key for key in LOOKS if key != HALO or stage.view.dark_matter)
        self._rows = {key: rows[populations == key] for key in shown}
        count = sum(map(len, self._rows.values()))
        most = LIVE_POINTS * quality if quality < 1 else MOST_POINTS
        self._stride = math.ceil(count * (1 + 2 * len(stage.lenses)) / most)
        self._quality = quality
        self._plenty = count / self._stride / USUAL_COUNT

        # The light has no finer detail than the points give it, whatever the size of the picture.
        share = min(max(340 * self._plenty**0.3, 600), 1080) / min(stage.shot.size)
        self._grid = Region.of(stage.shot, (share if share < 0.8 else 1.0) * math.sqrt(quality))
        #: The usual galaxy's radius in logical pixels. A far one is exposed as if it were larger.
        self._apparent = max(galaxies.radius / stage.eye.distance * stage.eye.focal / stage.unit, 3)
        self._dust, light = Pyramid(self._grid.size, LEVELS), Pyramid(self._grid.size, LEVELS)
        self._expose([key for key in self._rows if key != HALO], light)
        if HALO in self._rows:
            self._expose([HALO], light)
        light.collapse()
        #: Premultiplied light, over the whole picture.
        self.picture = np.empty((*self._grid.size[::-1], 4), np.float32)
        exposing.develop(light.finest, self._dust.finest, stage.theme.paper, self.picture)
        self.clusters = None if stage.theme.paper else self._clusters()

    def _expose(self, populations: list[int], light: Pyramid) -> None:
        """Add the light of populations that are counted together. Dust must come first."""
        screen, dust = self._grid.screen, self._dust
        counts = Pyramid([-(-side // exposing.COARSER) for side in self._grid.size], LEVELS)
        rows = {key: self._rows[key][:: self._stride] for key in populations}
        layers = {key: self._images(own) for key, own in rows.items() if len(own)}
        for key, images in layers.items():
            for points in images:
                exposing.count(points, LOOKS[key].cold, screen, counts.finest)
        counts.estimate(np.array([6, 3, 8 + 5 * self._plenty, 30 + 220 * self._plenty]))
        for key, images in layers.items():
            weights, marks = self._weights(key, rows[key]), self._marks(key, rows[key])
            into = (dust.cells, dust.layout) if key == DUST else (light.cells, light.layout)
            for points in images:
                points[:, 3] *= weights
                exposing.spread(points, marks, screen, counts.finest, dust.finest, *into)
            if key == DUST:
                dust.collapse()

    def _weights(self, population: int, rows: np.ndarray) -> Floats:
        """The light or optical depth of each body, times the cells that it covers."""
        look, galaxies = LOOKS[population], self.galaxies
        area = 2 * np.pi * (self._apparent * self._grid.unit) ** 2
        exposure = 1.0 if population == DUST else self.stage.view.exposure
        gain = look.shine * exposure * self._stride * area / galaxies.mass
        return galaxies.masses(rows) * gain * self._left(look, rows)

    def _left(self, look: Look, rows: np.ndarray) -> Floats | float:
        return look.left + (1 - look.left) * self.galaxies.order(rows) if look.cold else 1.0

    def _marks(self, population: int, rows: np.ndarray) -> exposing.Marks:
        look, bodies, plenty = LOOKS[population], self.stage.snapshot.bodies, self._plenty
        tints = _NONE if population == DUST else _LIGHT.take(bodies.colors.take(rows, axis=0))
        if population in (OLD_DISK, YOUNG) and self.galaxies.any_broken:
            tints *= 1 + (1 - self.galaxies.order(rows))[:, None] * (AGED - 1)
        return exposing.Marks(
            dusty=population == DUST,
            ids=bodies.ids[rows],
            tints=tints,
            flows=self.galaxies.flows(rows) @ self.stage.eye.axes.T if look.cold else _NONE,
            neighbours=look.neighbours * plenty ** (0.1 if look.cold else 0.3),
            least_blur=0.03 * self._apparent * self._grid.unit * max(plenty, 0.2) ** -0.4,
            pieces=min(int(12 * self._quality / plenty**0.7), 14),
        )

    def _images(self, rows: np.ndarray) -> list[Floats]:
        stage = self.stage
        points = stage.relative(stage.snapshot.bodies.positions.take(rows, axis=0))
        return stage.all_images(points, FAINTEST)

    def _clusters(self) -> tuple[Floats, Floats, Floats]:
        """The places (K, 3), light (K,) and tints (K, 3) of the sharp points."""
        stage, bodies = self.stage, self.stage.snapshot.bodies
        chosen = [
            self._rows[k][:: 1 + len(self._rows[k]) // most] for k, (most, _) in CLUSTERS.items()
        ]
        rows = np.concatenate(chosen)
        points, light = self._images(rows)[0], np.empty(len(rows))
        exposing.dim(points, self._grid.screen, self._dust.finest, light)
        ids = bodies.ids[rows]
        light *= np.repeat([usual for _, usual in CLUSTERS.values()], [*map(len, chosen)])
        light *= np.exp(LUCK[ids % len(LUCK)]) * stage.view.exposure
        light *= min(self._apparent / 45, 1.3) ** 1.5
        light *= self._left(LOOKS[YOUNG], rows)
        tints = _LIGHT.take(bodies.colors[rows])
        nebulae = (bodies.populations[rows] == YOUNG) & (ids % len(LUCK) % NEBULA_EVERY == 0)
        tints[nebulae] = 1.5 * NEBULA
        shown = light > 0.012 / self._quality**2
        return points[shown, :3], light[shown], tints[shown]


class StarlightPass:
    def __init__(self, device: "Device") -> None:
        self._device = device
        self._texture = device.texture(shape=(1, 1, 4), internalformat="rgba32f")

    def draw(self, starlight: Starlight, region: Region) -> None:
        self._texture.set_data(starlight.picture)
        # Reading it pixel for pixel is much cheaper without a GPU.
        fits = starlight.picture.shape[1::-1] == region.picture
        self._texture.interpolation = "nearest" if fits else "linear"
        attributes = {"a_pixel": UNIT_SQUARE * region.picture, "a_texel": UNIT_SQUARE}
        self._device.draw("starlight", attributes, u_picture=self._texture)
        if starlight.clusters is not None:
            draw_points(self._device, region, *starlight.clusters)
