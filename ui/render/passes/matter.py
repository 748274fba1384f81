"""Draws fluids. Their skins go through the shaders of globes, and so have each world's own look."""

from functools import cached_property
from typing import Any

import numpy as np

from ..gl.gpu import Device
from ..lighting import KEY_LIGHT
from ..matter import palette
from ..matter.haze import Layer
from ..matter.sight import Image, Sight
from ..stage import Region
from ..worlds.images import Images
from .billboards import UNIT_SQUARE
from .globes import Globe
from .points import draw_points
from .spheres import SpherePass


class FluidGlobe(Globe):
    """The part of a skin that came from one body. Its axes are those that fit the body best."""

    def wrap(self, image: Image, triangles: np.ndarray, axes: np.ndarray, glow: Any) -> None:
        self._turn, self._image, self._glow = axes @ self.stage.eye.axes.T, image, glow
        used, self._triangles = np.unique(triangles, return_inverse=True)
        self._used, self._axes, self._edges = used, axes, None

    @cached_property
    def _vertices(self) -> dict[str, np.ndarray]:
        stage, image, patch, used = self.stage, self._image, self._image.patch, self._used
        radius = stage.spheres.radii[self.index] / stage.eye.distance
        offsets = image.sources[used] - stage.points[self.index, :3]
        return {
            "a_place": image.places[used],
            "a_start": offsets @ self._turn.T / radius,
            "a_sight": np.column_stack([image.rays[used] @ self._turn.T, image.kept[used]]),
            "a_normal": np.column_stack([patch.normals[used] @ self._axes.T, patch.heats[used]]),
            "a_born": np.column_stack([patch.birthplaces[used], patch.crust[used]]),
            "a_paint": patch.paints[used],
        }

    def _draw(
        self, device: Device, shader: str, extent: float, defines: dict[str, Any], **rest: Any
    ) -> None:
        stage, vertices, triangles = self.stage, self._vertices, self._triangles.reshape(-1, 3)
        if extent > 1:  # air, which shows only near the limb
            normals = vertices["a_normal"][:, :3]
            limb = np.abs((normals * vertices["a_sight"][:, :3]).sum(axis=1)) < np.sqrt(
                3 * (extent - 1)
            )
            triangles = triangles[(limb & (vertices["a_born"][:, 3] > 0))[triangles].any(axis=1)]
            height = (extent - 1) * stage.spheres.radii[self.index] / stage.eye.distance
            vertices = vertices | {"a_place": vertices["a_place"] + height * normals @ self._turn}
        device.draw(
            shader, vertices, triangles.astype(np.uint32).ravel(),
            defines=defines | self._counts | {"FLUID": 1}, u_extent=extent, u_glow=self._glow,
            u_heats=palette.GLOW_ENDS, u_outside=0.0, **self._lighting, **rest,
        )  # fmt: skip


class MatterPass:
    def __init__(self, device: Device, images: Images) -> None:
        self._device, self._images = device, images
        self._layers = [device.texture(shape=(1, 1, 4), internalformat="rgba32f") for _ in range(2)]
        self._globes: list[FluidGlobe] = []

    def draw_behind(self, sight: Sight, region: Region) -> None:
        """All the haze, before anything opaque is drawn over it."""
        self._draw_haze(sight, region, sight.haze.whole, self._layers[0], "test")

    def draw_skins(self, sight: Sight, spheres: SpherePass, region: Region) -> None:
        device, stage = self._device, sight.stage
        glow = self._images.made("glow", lambda: [palette.glow_table()], "clamp_to_edge")
        self._globes = []
        for image in sight.images:
            if image.is_face or stage.view.fluid_color != "natural":
                self._draw_plain(sight, image, glow)
                continue
            owners = image.patch.owners[image.triangles[:, 0]]
            indices = stage.rows.searchsorted(sight.fluids.hearts)
            for owner in sorted(np.unique(owners), key=lambda k: -stage.points[indices[k], 2]):
                globe = spheres.globe(indices[owner], FluidGlobe)
                globe.wrap(image, image.triangles[owners == owner], sight.skin.axes[owner], glow)
                globe.draw_ground(device, self._images, region, 0.0)
                self._globes.append(globe)

    def draw_front(self, sight: Sight, region: Region) -> None:
        """Air, and the haze that lies before whatever is opaque."""
        for globe in self._globes:
            globe.draw_air(self._device, self._images)
        self._globes = []
        self._draw_haze(sight, region, sight.haze.front, self._layers[1], "over")
        if sight.haze.embers is not None:
            draw_points(self._device, region, *sight.haze.embers)

    def _draw_plain(self, sight: Sight, image: Image, glow: Any) -> None:
        patch = image.patch
        attributes = {
            "a_place": image.places,
            "a_sight": np.column_stack([image.rays, image.kept]),
            "a_normal": np.column_stack([patch.normals @ sight.stage.eye.axes.T, patch.heats]),
            "a_born": np.column_stack([patch.birthplaces, patch.crust]),
            "a_paint": patch.paints,
        }
        self._device.draw(
            "plain_skin", attributes, image.triangles.astype(np.uint32).ravel(), depth="write",
            defines={"NATURAL": sight.stage.view.fluid_color == "natural"}, u_glow=glow,
            u_heats=palette.GLOW_ENDS, u_lamp=sight.stage.eye.turn @ KEY_LIGHT,
        )  # fmt: skip

    def _draw_haze(
        self, sight: Sight, region: Region, layer: Layer | None, texture: Any, depth: str
    ) -> None:
        if layer is not None:
            texture.set_data(layer.light)
            pixels = layer.box[:2] + UNIT_SQUARE * (layer.box[2:] - layer.box[:2])
            pixels = pixels * np.divide(region.picture, sight.stage.shot.size)  # it may have fewer
            attributes = {"a_pixel": pixels, "a_texel": UNIT_SQUARE}
            self._device.draw("haze", attributes, depth=depth, u_picture=texture)
