"""Gets the drawing kernels compiled or loaded away from the thread that draws."""

from functools import cache

import numpy as np

from gravity3d.engine.snapshot import Snapshot
from gravity3d.model.columns.looks import DUST
from gravity3d.model.materials import MATERIALS
from gravity3d.model.table import BLACK_HOLE, FEW_BODIES, BodyTable
from gravity3d.model.units import UNIT_SYSTEMS
from gravity3d.model.view import Camera, View

from .lensing.kerr_crowds import CROWD
from .lensing.lenses import with_brightness
from .lensing.spinning import SpinningLens
from .overlays import compose
from .passes.cloud import Cloud
from .shot import Shot
from .stage import Region


def warm_up() -> None:
    """Compile or load the drawing kernels, so that the first picture need not wait for them.

    Any thread may call it, with no OpenGL. Two lenses and a line reach all that a few bodies need.
    """
    bodies = BodyTable.from_arrays([1e3, 1e3], np.eye(2, 3), np.zeros((2, 3)), kinds=BLACK_HOLE)
    _prepare(_shot_of(bodies, View(overlays=("axes", "labels"))))


def warm_up_to_show(snapshot: Snapshot, camera: Camera, view: View) -> None:
    """No more than one picture needs, so that the very first one comes early."""
    warm_up_for(snapshot.bodies)
    _prepare(Shot(snapshot, camera, view, (64, 64), 1.0))


def _shot_of(bodies: BodyTable, view: View | None = None) -> Shot:
    return Shot(Snapshot(0.0, bodies, UNIT_SYSTEMS["nbody"]), Camera(), view or View(), (64, 64))


def _prepare(shot: Shot) -> None:
    compose(shot).lines.vertices(Region.of(shot))


def warm_up_for(bodies: BodyTable) -> None:
    """The same for the kernels that only some bodies need. Only the first time costs."""
    if len(bodies) > FEW_BODIES:
        _warm_up_cloud()
    if bodies.populations.any():
        _warm_up_starlight()
    if bodies.spins.any():
        _warm_up_spin()
    if bodies.materials.any():
        _warm_up_matter()


@cache
def _warm_up_cloud() -> None:
    bodies = BodyTable.from_arrays([1.0], np.zeros((1, 3)), np.zeros((1, 3)))
    Cloud(compose(_shot_of(bodies)).stage)


@cache
def _warm_up_matter() -> None:
    """A block of rock, with some dust in front of it."""
    places = np.indices((6, 5, 5)).reshape(3, -1).T * 1.0
    places[places[:, 0] == 5] *= 3
    masses, rock = np.full(len(places), 1e4), MATERIALS.index("rock")
    bodies = BodyTable.from_arrays(
        masses, places, places, materials=rock, smooth=True, smoothing_lengths=1.2
    )
    compose(_shot_of(bodies))


@cache
def _warm_up_spin() -> None:
    place, pole = np.array([[0.0, 0, 1], [0, 0.8, -0.6]])
    lens = SpinningLens(0, place, 0.02, spin=0.5, pole=pole, tolerance=1e-3)
    points = with_brightness(np.array([0.0, 0.3, 1.4]))
    lens.slices(points[0, :3], lens.aims(points, 0)[0], np.zeros(1), np.zeros(1))
    lens.bend_disk(points, lens.pole, 0, np.empty((1, 1)))
    lens.bend(np.repeat(points, CROWD, axis=0))
    _ = lens.sky


@cache
def _warm_up_starlight() -> None:
    places = np.random.default_rng(0).normal(size=(FEW_BODIES + 1, 3))
    populations = np.arange(len(places)) % DUST + 1
    bodies = BodyTable.from_arrays(np.ones(len(places)), places, places, populations=populations)
    compose(_shot_of(bodies))
