"""Everything that one picture depends on. The same shot always gives the same pixels."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gravity3d.engine.snapshot import Snapshot
from gravity3d.model.film import Cue
from gravity3d.model.view import Camera, View

from .camera import Eye
from .standpoint import Standpoint

#: With no scale given, a picture looks like one with this many pixels on its shorter side.
NOMINAL_SIDE = 600
#: An inset is drawn in one piece, so in a vast picture it has this many pixels, enlarged.
WIDEST_CORNER = 4096
#: The share of a film's width or height, at each edge, outside its safe areas for action and text.
ACTION_MARGIN, TEXT_MARGIN = 0.035, 0.05


@dataclass(frozen=True, eq=False)
class Polyline:
    """A path through space.

    Parameters
    ----------
    points : array_like, shape (K, 3)
        Inertial, in the scene's unit of length.
    color : str
    opacity : float
        From 0 to 1.
    width : float
        In logical pixels.
    dashed : bool
    lensed : bool
        Whether masses bend its light. A guide should not be lensed.
    """

    points: ArrayLike
    color: str = "#ffffff"
    opacity: float = 0.6
    width: float = 1.5
    dashed: bool = False
    lensed: bool = True


@dataclass(frozen=True, eq=False)
class Marker:
    """A small sign at a point, with words beside it if there is room.

    Parameters
    ----------
    position : array_like, shape (3,)
        Inertial, in the scene's unit of length.
    color : str
    shape : {"cross", "ring", "dot"}
    label : str
    """

    position: ArrayLike
    color: str = "#ffffff"
    shape: Literal["cross", "ring", "dot"] = "cross"
    label: str = ""


@dataclass(frozen=True, eq=False)
class PreviewBody:
    """A see-through body.

    Parameters
    ----------
    position : array_like, shape (3,)
        Inertial, in the scene's unit of length.
    radius : float
        In the same unit. It is drawn no smaller than 5 logical pixels.
    color : str
    """

    position: ArrayLike
    radius: float = 0.0
    color: str = "#ffffff"


#: Kinds of arrow differ in shape as well as in colour, which not everyone can tell apart.
ArrowShape = Literal["solid", "open", "dashed", "hollow", "double", "diamond"]


@dataclass(frozen=True, eq=False)
class Arrow:
    """An arrow between two points.

    Parameters
    ----------
    start, end : array_like, shape (3,)
        Inertial, in the scene's unit of length.
    color : str
    handle : bool
        Whether its tip has a ring to take hold of.
    meaning : str
        What the legend calls it. With none it is not in the legend.
    shape : {"solid", "open", "dashed", "hollow", "double", "diamond"}
    """

    start: ArrayLike
    end: ArrayLike
    color: str = "#ffffff"
    handle: bool = False
    meaning: str = ""
    shape: ArrowShape = "solid"


@dataclass(frozen=True, eq=False)
class Extras:
    """What editing tools and films add to a picture.

    Parameters
    ----------
    selected : int, optional
        The id of the body that gets a ring.
    paths, markers, previews, arrows : tuple
        Of `Polyline`, `Marker`, `PreviewBody` and `Arrow`.
    title, caption : str
        Written at the top and at the foot.
    inset : ndarray of uint8, shape (height, width, 4), optional
        RGBA, drawn pixel for pixel at the bottom right.
    pointed : tuple of int
        The ids of bodies that get a pointer at the edge while they are out of view.
    cues : tuple of (Cue, float)
        Timed captions, each with its opacity.
    covered : (left, top, right, bottom), optional
        Pixels at the top left that something else hides. The camera and the words make way.
    """

    selected: int | None = None
    paths: tuple[Polyline, ...] = ()
    markers: tuple[Marker, ...] = ()
    previews: tuple[PreviewBody, ...] = ()
    arrows: tuple[Arrow, ...] = ()
    title: str = ""
    caption: str = ""
    inset: np.ndarray | None = None
    pointed: tuple[int, ...] = ()
    cues: tuple[tuple[Cue, float], ...] = ()
    covered: tuple[float, float, float, float] | None = None

    def with_more(self, **more: Iterable[object]) -> "Extras":
        """A copy with more `paths`, `markers`, `previews` or `arrows`."""
        joined: dict[str, Any] = {key: (*getattr(self, key), *new) for key, new in more.items()}
        return replace(self, **joined)


@dataclass(frozen=True, eq=False)
class Shot:
    """Everything that one picture depends on.

    Parameters
    ----------
    snapshot : Snapshot
        From `Simulation.snapshot(view)`, so that it has the view's trails and frame.
    camera : Camera
    view : View
    size : (width, height)
        In pixels.
    scale : float, optional
        Pixels to a logical pixel; lines and text grow with it. By default the shorter side is 600
        logical pixels.
    extras : Extras, optional
    shape : float, optional
        Width over height. The middle of the picture is then laid out just as a film of that shape
        is, and the rest shows what lies around it.
    transparent : bool
        Whether to leave out the sky. The pixels are then RGBA, with the colours premultiplied.
    safe_area : bool
        Whether all text and insets keep 5% away from the edges.
    face : Eye, optional
        For one face of a panorama, which is seen through this and has no text.
    """

    snapshot: Snapshot
    camera: Camera
    view: View
    size: tuple[int, int]
    scale: float | None = None
    extras: Extras = field(default_factory=Extras)
    shape: float | None = None
    transparent: bool = False
    safe_area: bool = False
    face: Eye | None = None

    @property
    def channels(self) -> int:
        return 4 if self.transparent else 3

    @property
    def frame_size(self) -> tuple[float, float]:
        """The width and height in pixels of the part that has the film's `shape`."""
        width, height = self.size
        if self.shape is None:
            return width, height
        return min(width, height * self.shape), min(height, width / self.shape)

    @property
    def frame(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of the part that text keeps to."""
        return self.within(TEXT_MARGIN * self.safe_area)

    def within(self, margin: float) -> tuple[float, float, float, float]:
        """The same of the part that has the film's `shape`, less a share of it at each edge."""
        width, height = self.size
        wide, tall = (side * (1 - 2 * margin) for side in self.frame_size)
        return (width - wide) / 2, (height - tall) / 2, (width + wide) / 2, (height + tall) / 2

    @property
    def unit(self) -> float:
        """Pixels of the picture in one logical pixel."""
        if self.scale and self.shape is None:
            return self.scale
        return min(self.frame_size) / NOMINAL_SIDE

    @cached_property
    def standpoint(self) -> Standpoint | None:
        """The view's stand, resolved to a place. None if it has none, or its body is not there."""
        return Standpoint.of(self.snapshot, self.view.stand)

    @property
    def standing(self) -> Standpoint | None:
        """The standpoint, if the whole picture is seen from it."""
        return self.standpoint if self.standpoint and not self.standpoint.stand.inset else None

    @cached_property
    def camera_eye(self) -> Eye:
        """The camera, resolved to a place and three axes."""
        return Eye.of(self.snapshot, self.camera, self.size, self.frame_size)

    @cached_property
    def eye(self) -> Eye:
        """Where the picture is seen from: the camera, or else the standpoint."""
        if self.face:
            return self.face
        card = self.extras.covered[2] if self.extras.covered else 0
        if self.standing:
            return self.standing.eye(self.size, self.frame_size, 0.45 * card)
        if not (self.corner or self.extras.covered) or self.frame_size[0] < self.frame_size[1]:
            return self.camera_eye
        # The camera steps aside, so that its target is beside an inset or a card and not under it.
        eye, (left, _, right, _) = self.camera_eye, self.corner.box if self.corner else (0,) * 4
        (wide, tall), pixels = self.frame_size, 0.45 * (right - left - card)
        if card:  # and back, on a small screen, until what fitted the height fits beside the card
            back = min(max(1.05 * tall / max(wide - 2 * abs(pixels), 1), 1), 2)
            eye = replace(eye, distance=back * eye.distance, height=back * eye.height)
        return replace(eye, target=eye.target + pixels * eye.distance / eye.focal * eye.right)

    @cached_property
    def corner(self) -> "Corner | None":
        """The view from the standpoint, if that is an inset: at the top right, below any text."""
        if self.standpoint is None or self.standing or self.face:
            return None
        (_, top, right, _), (wide, tall) = self.frame, self.frame_size
        free = max(wide - self.extras.covered[2], 0.6 * wide) if self.extras.covered else wide
        height = max(1, round(min(0.42 * tall, 0.34 * free)))
        width = round(height * 4 / 3)
        lines = ("clock" in self.view.overlays or bool(self.extras.title)) + (self.view.lensing > 1)
        x, y = (
            round(right - 14 * self.unit),
            round(top + (14 + 28 * lines * self.view.text_scale) * self.unit),
        )
        view = self.view.replace(
            stand=self.standpoint.stand.replace(inset=False),
            overlays=[name for name in self.view.overlays if name != "clock"],
        )
        density = min(1.0, WIDEST_CORNER / width)
        size = round(width * density), round(height * density)
        shot = Shot(self.snapshot, self.camera, view, size, 0.85 * self.unit * density)
        return Corner(shot, (x - width, y, x, y + height))


class Corner(NamedTuple):
    """A picture within a picture, and its left, top, right and bottom there."""

    shot: Shot
    box: tuple[int, int, int, int]

    def holds(self, x: float, y: float) -> bool:
        left, top, right, bottom = self.box
        return left <= x < right and top <= y < bottom
