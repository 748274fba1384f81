"""Kepler's first two laws, on one body's osculating orbit: its foci, and sectors of equal time."""

import math
from typing import NamedTuple

import numpy as np

from gravity3d.model.display_units import DisplayUnits, grouped
from gravity3d.model.orbits import Elements, Floats, plane_axes
from gravity3d.model.parents import centre_of, orbit_of, parents_in
from gravity3d.model.sectors import sectors_of
from gravity3d.model.wholes import as_wholes

from ..camera import lengths, unit_vectors
from ..shot import Shot
from ..theme import screen
from .drawing import Drawing
from .labels import shortened
from .readings import WARM, beside, footnote

#: With no body named or selected, one of so many of the heaviest is taken.
MOST_CANDIDATES = 16
#: An orbit that is rounder than this has no apsides to speak of.
CIRCULAR = 1e-4


class Orbiting(NamedTuple):
    row: int
    orbit: Elements
    gm: float
    centre: Floats


def orbit_at(shot: Shot, row: int | None) -> Orbiting | None:
    bodies, G = as_wholes(shot.snapshot.bodies), shot.snapshot.G
    if row is None or bodies.pinned[row]:
        return None
    parents = parents_in(bodies, row, G)
    if (orbit := orbit_of(bodies, row, G, parents)) is None or not orbit.q > 0:
        return None
    return Orbiting(row, orbit, *centre_of(bodies, parents, bodies.masses[row], G)[:2])


def orbiting(shot: Shot) -> Orbiting | None:
    """The instruments' body, the selected one, or else the one whose orbit best fills the view."""
    for body in (shot.view.instruments.body, shot.extras.selected):
        if found := orbit_at(shot, shot.snapshot.row_of(body)):
            return found
    bodies = shot.snapshot.bodies
    rows = np.flatnonzero(bodies.is_individual)
    rows = rows[np.argsort(-bodies.masses[rows], kind="stable")[:MOST_CANDIDATES]]

    def misfit(found: Orbiting) -> float:
        size = found.orbit.a if found.orbit.period else 3 * found.orbit.q
        return round(abs(math.log(size / (0.35 * shot.eye.height))), 6)

    # Of a pair, the lighter comes first.
    return min(filter(None, (orbit_at(shot, row) for row in rows[::-1])), key=misfit, default=None)


def sectors(drawing: Drawing) -> None:
    """The sector that the body is in fills up as it is swept."""
    stage, theme = drawing.stage, drawing.stage.theme
    found = orbiting(stage.shot)
    if not found or not (cut := sectors_of(found.orbit, found.gm, stage.view.instruments.sectors)):
        footnote(drawing, "Sectors need a body that orbits another")
        return
    bodies, units = stage.snapshot.bodies, DisplayUnits(stage.snapshot.units)
    apex, arcs = stage.eye.relative(found.centre), stage.eye.relative(found.centre + cut.arcs)
    inks = np.array([screen(theme.accent), theme.ink(WARM)])[np.arange(len(arcs)) % 2]
    drawing.lines.fill(apex, arcs, inks, 0.1 if theme.paper else 0.04)
    spokes = np.stack([np.broadcast_to(apex, arcs[:, 0].shape), arcs[:, 0]], axis=1)
    drawing.lines.add(spokes, screen(theme.guide), width=1.0, opacity=0.6)
    drawing.lines.add(arcs, inks, width=1.8, opacity=0.9)
    if 0 <= (now := math.floor(cut.progress)) < len(arcs):
        place, arc = bodies.positions[found.row], cut.arcs[now]
        passed = lengths(arc - (place - found.centre)).argmin()
        swept = np.vstack([arcs[now, : max(passed, 1)], stage.eye.relative(place)])
        drawing.lines.fill(apex, swept[None], inks[now], 0.25 if theme.paper else 0.22)
        drawing.lines.add(np.array([[apex, swept[-1]]]), inks[now], width=1.8)
    units = units.suited(math.sqrt(cut.areas[0]), "length")
    unit, scale = units.label("length"), units.shown(1.0, "length") ** 2
    middle = arcs.shape[1] // 2
    for area, arc, ink in zip(cut.areas, stage.eye.pixels(arcs), inks, strict=True):
        words = f"{grouped(area * scale, 4)} {unit}{'²' * bool(unit)}".strip()
        (dx, dy), spoke = arc[middle + 1] - arc[middle - 1], arc[middle] - stage.eye.pixels(apex)
        outward = np.array([dy, -dx]) * np.sign(dy * spoke[0] - dx * spoke[1])
        if lengths(spoke) > 8 * stage.unit:
            beside(drawing, words, arc[middle], outward, ink, 11.5)
    name, each = shortened(str(bodies.names[found.row])), units.text(cut.duration, "time")
    footnote(drawing, f"{name} sweeps each sector in {each}")


def foci(drawing: Drawing) -> None:
    """With the two distances from the foci to the body, whose sum never changes."""
    stage, found = drawing.stage, orbiting(drawing.stage.shot)
    if found is None:
        footnote(drawing, "Foci need a body that orbits another")
        return
    orbit, centre, eye = found.orbit, found.centre, stage.eye
    place, units = stage.snapshot.bodies.positions[found.row], DisplayUnits(stage.snapshot.units)
    cool, warm, text = screen(stage.theme.accent), stage.theme.ink(WARM), screen(stage.theme.text)
    if "sectors" not in stage.view.overlays:
        reach = math.inf if orbit.period else 3 * max(float(lengths(place - centre)), eye.distance)
        drawing.lines.add_paths([centre + orbit.curve(360, reach)], text, width=1.3, opacity=0.5)
    if orbit.e < CIRCULAR:
        radius = units.text(orbit.a, "length")
        footnote(drawing, f"A circle of radius {radius}: both foci are at its centre")
        return
    towards = plane_axes(orbit.i, orbit.node, orbit.periapsis)[0]
    apsides = {"periapsis": orbit.q} | ({"apoapsis": orbit.q - 2 * orbit.a} if orbit.period else {})
    ends = centre + np.outer([*apsides.values(), 0.0], towards)
    drawing.lines.add_paths([ends[:2]], screen(stage.theme.faint), width=1.1, dashed=True)
    for (name, distance), end in zip(apsides.items(), ends, strict=False):
        drawing.marker(end, text, "dot", f"{name}, {units.text(abs(distance), 'length')}")
    if orbit.period is None:
        footnote(drawing, f"An open orbit, with an eccentricity of {orbit.e:.3f}")
        return
    empty = centre - 2 * orbit.a * orbit.e * towards
    drawing.marker(empty, warm, "cross", "empty focus")
    units, reaches = units.suited(orbit.a, "length"), lengths(place - np.array([centre, empty]))
    for focus, other, reach, ink in zip(
        (centre, empty), (empty, centre), reaches, (cool, warm), strict=True
    ):
        drawing.lines.add_paths([[focus, place]], ink, width=1.8)
        a, b, c = eye.project([focus, place, other])
        across = unit_vectors(b - a)[::-1] * (1, -1)
        if lengths(b - a) > 50 * stage.unit:
            away = -across if across @ (c - a) > 0 else across
            beside(drawing, units.text(reach, "length"), (a + b) / 2, away, ink)
    first, second, total = (units.text(value, "length") for value in (*reaches, reaches.sum()))
    footnote(drawing, f"From the foci: {first} + {second} = {total}. Eccentricity {orbit.e:.3f}")
