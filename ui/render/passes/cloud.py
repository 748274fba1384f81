"""Large groups, as points of light that add up."""

import math
from typing import TYPE_CHECKING

import numpy as np

from gravity3d.model.frozen import read_only
from gravity3d.model.orbits import Floats
from gravity3d.model.table import STAR

from ..camera import SAMPLE, lengths, smoothstep
from ..embers import heated
from ..lighting import lights_on
from ..stage import Region, Stage
from ..theme import RAMP
from .billboards import UNIT_SQUARE
from .splats import gather, splat

if TYPE_CHECKING:
    from ..gl.gpu import Device

#: Crowding is counted in squares of this many logical pixels.
CELL = 6.0
MOST_BLOCKERS = 6
#: Second images with less than this share of their point's light are left out.
FAINTEST = 0.003
#: Below full quality, points are thinned to this many times the quality; fewer if they are lensed.
LIVE_POINTS = 1_000_000
#: The light of a point that stands alone, and the light that a typical crowd adds up to.
LONE_LIGHT, CROWD_LIGHT = 3.2, 0.38
_SPARKLE = np.random.default_rng(1).standard_normal(251)
NO_BLOCKERS = np.zeros((0, 7))


def _add_up(
    layers: list[Floats], colors: np.ndarray, blockers: Floats, screen: Floats, radius: float,
    sums: np.ndarray,
) -> None:  # fmt: skip
    colors = read_only(np.ascontiguousarray(colors))  # one compiled kernel serves every caller
    work = np.empty((2, math.ceil(2 * radius)))
    for points in layers:
        splat(points, colors, blockers, screen, radius, sums, work)


class Cloud:
    """The bodies that are not spheres. A low `quality` draws an even sample of them, brighter."""

    def __init__(
        self, stage: Stage, quality: float = 1.0, unseen: np.ndarray | None = None
    ) -> None:
        self.stage, bodies = stage, stage.snapshot.bodies
        work = len(bodies) * (1 + 2 * len(stage.lenses))
        self.stride = stride = math.ceil(work / (LIVE_POINTS * quality)) if quality < 1 else 1
        points = stage.relative(bodies.positions[::stride])
        points[stage.rows[stage.rows % stride == 0] // stride, 3] = 0
        if stage.fluids:
            points[bodies.is_fluid[::stride], 3] = 0
        if unseen is not None:
            points[unseen[::stride], 3] = 0
        # Points that can be told apart look like stars only if they differ in brightness.
        if spread := float(np.interp(math.log10(len(bodies)), [3.8, 4.7], [1.1, 0.0])):
            points[:, 3] *= np.exp(spread * (_SPARKLE[bodies.ids[::stride] % 251] - spread / 2))
        self.layers = stage.all_images(points, FAINTEST)
        self.colors = heated(bodies, stage.embers, stride)
        #: The spheres that are large enough to be seen behind points, and to shade them.
        self.backdrop = np.zeros(len(stage.rows), bool)
        largest = np.argsort(-stage.pixel_radii, kind="stable")[:MOST_BLOCKERS]
        self.backdrop[largest] = stage.pixel_radii[largest] > 6 * stage.unit
        #: More bloom stands in for a galaxy's countless faint stars, but would fog a planet.
        planets = stage.pixel_radii[stage.spheres.kinds != STAR].max(initial=0) / stage.unit
        self.haze = 3.2 - 2.2 * float(smoothstep(6, 20, planets))
        #: The values at the ends of the colour ramp, unless colours are the bodies' own.
        self.limits: tuple[float, float] | None = None
        self._lit: tuple[Region, np.ndarray] | None = None

        dense = stage.view.color_by == "density"
        skip = 1 if dense else 1 + len(points) // (2 * SAMPLE)
        sample = np.ascontiguousarray(self.layers[0][::skip])
        shown = crowding = self._crowding(sample, skip)
        if stage.shot.face:  # all the faces of a panorama are exposed as the one in front
            turned = np.column_stack([sample[:, :3] @ stage.eye.turn, sample[:, 3]])
            shown = self._crowding(turned, skip)
        shown = shown[:: 1 + len(shown) // SAMPLE]
        shown = shown[shown > 0]
        #: Points in a logical pixel, where a typical point is.
        self.typical = float(np.exp(np.log(shown).mean())) if shown.size else 0.0
        if dense:
            self._paint(np.log10(np.maximum(crowding, 1e-3)), np.log10(shown))
        elif stage.view.color_by == "speed":
            speeds = lengths(bodies.velocities[::stride])
            self._paint(speeds, speeds[:: 1 + len(speeds) // SAMPLE])

    def _crowding(self, sample: Floats, skip: int) -> Floats:
        """Counted over the whole picture in logical pixels, so that every size and tile agrees."""
        coarse = Region.of(self.stage.shot, 1 / (CELL * self.stage.unit))
        counts = np.zeros((*coarse.size[::-1], 4), np.float32)
        _add_up([sample], self.colors[::skip], NO_BLOCKERS, coarse.screen, 1.0, counts)
        crowding = np.empty(len(sample))
        gather(sample, coarse.screen, counts, crowding)
        return crowding * (skip * self.stride / CELL**2)

    def _paint(self, values: Floats, sample: Floats) -> None:
        low, high = np.quantile(sample, [0.02, 0.98]) if sample.size else (0.0, 1.0)
        self.limits = float(low), float(high)
        shades = np.clip((values - low) * (255 / (high - low or 1.0)), 0, 255).astype(np.uint8)
        self.colors = RAMP.take(shades, axis=0)

    def light(self, region: Region, spare: np.ndarray | None = None) -> np.ndarray:
        """The sums of `splat` over a region. They go into `spare`, or else are kept for later."""
        if self._lit is None or self._lit[0] != region:
            left, top, width, height = region.rect
            sums = np.empty((height, width, 4), np.float32) if spare is None else spare
            sums.fill(0)
            count = math.log10(len(self.stage.snapshot.bodies))
            radius = region.unit * float(np.interp(count, [3, 5, 6], [1.9, 1.5, 0.8]))
            radius = radius if radius > 1.25 else 1.0
            screen = region.screen - (0, 0, left, top)
            _add_up(self.layers, self.colors, self._blockers(), screen, radius, sums)
            if spare is not None:
                return sums
            self._lit = region, sums
        return self._lit[1]

    def _blockers(self) -> Floats:
        """The spheres of the backdrop, as rows for `splat`."""
        stage, chosen = self.stage, self.backdrop
        suns = lights_on(stage, np.flatnonzero(chosen)).directions[:, 0]
        places = stage.images[chosen, :3]
        lit = (stage.spheres.kinds[chosen] != STAR) & (stage.spheres.kinds == STAR).any()
        rows = np.column_stack([places, stage.sizes[chosen] * lengths(places), suns * lit[:, None]])
        exact = np.isin(np.flatnonzero(chosen), [lens.index for lens in stage.lenses])
        # No image falls behind the shadow of a lens, and points may pass close in front of it.
        return rows[~(stage.holes[chosen] & exact) & (stage.sizes[chosen] < 1)]


class CloudPass:
    def __init__(self, device: "Device") -> None:
        self._device = device
        self._texture = device.texture(
            shape=(1, 1, 4), internalformat="rgba32f", interpolation="nearest"
        )
        self._spare = np.zeros((0, 0, 4), np.float32)

    def draw(self, cloud: Cloud, region: Region) -> None:
        left, top, width, height = region.rect
        if self._spare.shape != (height, width, 4):
            self._spare = np.empty((height, width, 4), np.float32)
        sums = cloud.light(region, self._spare)
        self._texture.set_data(sums)
        light = 1 / (1 / LONE_LIGHT + cloud.typical / CROWD_LIGHT)
        self._device.draw(
            "cloud",
            {"a_pixel": UNIT_SQUARE * (width, height) + (left, top), "a_texel": UNIT_SQUARE},
            u_sums=self._texture,
            u_exposure=light * cloud.stride * region.unit**2 * cloud.stage.view.exposure,
        )
