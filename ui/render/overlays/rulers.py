"""The ruler, the protractor, and the line of sight to the observer."""

import math

import numpy as np

from gravity3d.engine.snapshot import Snapshot
from gravity3d.model.display_units import DisplayUnits, round_step
from gravity3d.model.instruments import Protractor, Ruler
from gravity3d.model.orbits import Floats

from ..camera import lengths, unit_vectors
from ..shot import Shot
from ..theme import screen
from .drawing import CIRCLE, Drawing
from .readings import WARM, reading

#: In logical pixels.
BAND, DIAL, GRIP = 15.0, 80.0, 9.0
#: The length of the line of sight, as a share of the view's height.
SIGHT = 0.4


def ends_of(snapshot: Snapshot, tool: Ruler | Protractor | None) -> Floats | None:
    """Its places (K, 3) in the inertial frame. None while one of its bodies is not there."""
    ends = []
    for _, place in tool or ():
        if not isinstance(place, str):
            ends.append(snapshot.frame.origin + snapshot.frame.rotation @ np.array(place))
        elif (row := snapshot.row_of(place)) is None:
            return None
        else:
            ends.append(snapshot.bodies.positions[row])
    return np.array(ends) if ends else None


def sight_line(shot: Shot) -> Floats:
    """Two points (2, 3): the heaviest body, and one on its way to the observer."""
    bodies = shot.snapshot.bodies
    start = bodies.positions[bodies.masses.argmax()] if len(bodies) else shot.eye.target
    return start + np.outer((0, SIGHT * shot.eye.height), shot.view.instruments.observer.toward)


def ruler(drawing: Drawing) -> None:
    stage = drawing.stage
    if (
        ends := ends_of(stage.snapshot, stage.view.instruments.ruler)
    ) is None or stage.shot.standing:
        return
    places, ink, length = (
        stage.eye.relative(ends),
        stage.theme.ink(WARM),
        lengths(ends[1] - ends[0]),
    )
    units = DisplayUnits(stage.snapshot.units).suited(length, "length")
    pixels = stage.eye.pixels(places)
    side = unit_vectors(np.nan_to_num(pixels[1] - pixels[0]) + np.array([1e-9, 0]))[::-1] * (1, -1)
    side *= -1 if side[1] < 0 else 1  # the band hangs below the line, and the reading is above it
    across = np.array([side[0], -side[1], 0])
    drawing.lines.add(places[None], ink, width=1.8, on_top=True)
    drawing.outline(CIRCLE, places, GRIP, ink, width=1.6)
    if (span := lengths(pixels[1] - pixels[0]) / stage.unit) > 2 * GRIP:
        edge = places + BAND * drawing.pixel_lengths(places) * across
        drawing.lines.fill(places[0], np.vstack([places[1], edge[::-1]])[None], ink, 0.08, True)
        shown = units.shown(length, "length")
        step = round_step(shown / min(span / 6, 200))
        marks = np.arange(0, shown, step)
        feet = places[0] + np.outer(marks / shown, places[1] - places[0])
        major = np.arange(len(marks)) % (10 if f"{step:e}"[0] == "5" else 5) == 0
        heights = np.where(major, 0.8, 0.4)[:, None] * BAND * drawing.pixel_lengths(feet)
        ticks = np.stack([feet, feet + heights * across], axis=1)
        drawing.lines.add(ticks, ink, width=1.1, on_top=True)
    if (places[:, 2] > 0).any():
        reading(
            drawing, units.text(float(length), "length"), np.nanmean(pixels, axis=0), -side, ink
        )


def protractor(drawing: Drawing) -> None:
    """It lies in the plane of its arms, and reads the true angle in space."""
    stage = drawing.stage
    if (
        ends := ends_of(stage.snapshot, stage.view.instruments.protractor)
    ) is None or stage.shot.standing:
        return
    places, ink = stage.eye.relative(ends), screen(stage.theme.accent)
    drawing.lines.add(np.stack([places[[1, 0]], places[[1, 2]]]), ink, width=1.8, on_top=True)
    drawing.outline(CIRCLE, places, GRIP, ink, width=1.6)
    vertex, (first, second) = places[1], unit_vectors(ends[::2] - ends[1]) @ stage.eye.axes.T
    if not (first.any() and second.any() and vertex[2] > 0):
        return
    normal = np.cross(first, second)
    angle = math.atan2(lengths(normal), first @ second)
    onward = unit_vectors(np.cross(normal if lengths(normal) > 1e-9 else (0, 0, 1), first))
    radius = DIAL * drawing.pixel_lengths(vertex)

    def dial(angles: Floats | float) -> Floats:
        return radius * (np.outer(np.cos(angles), first) + np.outer(np.sin(angles), onward))

    wedge, half = (vertex + dial(np.linspace(0, end, 60)) for end in (angle, math.pi))
    drawing.lines.fill(vertex, wedge[None], ink, 0.1, True)
    drawing.lines.add(wedge[None], ink, width=2.2, on_top=True)
    drawing.lines.add(half[None], ink, width=1.0, opacity=0.6, on_top=True)
    degrees = np.arange(0, 181, 10)
    tips, inner = dial(np.radians(degrees)), np.where(degrees % 30, 0.92, 0.82)[:, None]
    ticks = vertex + np.stack([tips * inner, tips], axis=1)
    drawing.lines.add(ticks, ink, width=1.1, opacity=0.8, on_top=True)
    at = stage.eye.pixels(vertex + dial(angle / 2)[0])
    reading(drawing, f"{math.degrees(angle):.1f}°", at, at - stage.eye.pixels(vertex), ink)


def observer(drawing: Drawing) -> None:
    stage = drawing.stage
    places, ink = stage.eye.relative(sight_line(stage.shot)), screen(stage.theme.text)
    start, end = stage.eye.pixels(places)
    if not lengths(end - start) > 2 * GRIP * stage.unit:  # it would hide what the observer sees
        return
    drawing.lines.add(places[None], ink, width=1.4, opacity=0.7, dashed=True)
    eye = CIRCLE * (1, 0.62, 0) * np.where([0, 1, 0], np.abs(CIRCLE[:, 1:2]) ** 0.7, 1)
    drawing.outline(eye, places[1:], 13, ink, width=1.7)
    drawing.outline(CIRCLE, places[1:], 2.2, ink, width=4.4)
    drawing.label("to the observer", places[1], 13, ink)
