"""The numbers of a scene that a sweep can vary, found by names such as "Moon.orbit.a"."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..model.background import Background
from ..model.body import Body, Orbit
from ..model.errors import SceneError, suggestion
from ..model.parents import orbit_of, parents_in
from ..model.physics import Physics
from ..model.placement import place_again
from ..model.scene import Scene
from ..model.settings import Model, describe
from ..model.table import BodyTable
from ..model.vector import Vector3

Steps = tuple[str | int, ...]

#: An orbit takes one of each group, so setting one drops the others.
_RIVALS = (("a", "q", "period"), ("mean_anomaly", "true_anomaly"))


@dataclass(frozen=True)
class Parameter:
    """One number. `steps` lead to it from the scene; "speed" and "mass_ratio" are derived."""

    name: str
    steps: Steps
    dimension: str | None  # of units.DIMENSIONS, "angle", or None for a pure number
    whole: bool = False

    @property
    def row(self) -> int | None:
        """Its body's place in the scene's list."""
        return int(self.steps[1]) if self.steps[0] == "bodies" else None

    @property
    def places(self) -> bool:
        return self.row is not None and self.steps[2] in ("position", "velocity", "speed")

    def inside(self, key: str) -> "Parameter":
        """The same number, from the model that has its own under a key."""
        return replace(self, name=f"{key}.{self.name}", steps=(key, *self.steps))

    def value_in(self, scene: Scene) -> float:
        """The scene's own value; 0 where it leaves the number to a default."""
        if self.row is None:
            found = _follow(scene, self.steps)
            if found is None and self.steps[1] in ("G", "c"):
                return float(getattr(scene.unit_system, str(self.steps[1])))
            return float(found or 0.0)
        body, field = scene.expand().body(self.row), self.steps[2:]
        if scene.bodies[self.row].fluid and not self.places:  # its row is only a particle
            body = scene.bodies[self.row]
        if field == ("speed",):
            return math.hypot(*body.velocity)
        if field == ("mass_ratio",):
            return body.mass / (body.mass + scene.bodies[_partner(scene, self.row)].mass)
        if field[0] != "orbit":
            return float(_follow(body, field))
        given = _follow(scene.bodies[self.row], field)
        return float(
            getattr(_elements(scene, self.row), str(field[1])) or 0 if given is None else given
        )


def body_fields() -> dict[str, Parameter]:
    """By name, with steps that start at the body."""
    declared = _numbers(Body)
    found = [declared["mass"], Parameter("mass_ratio", ("mass_ratio",), None)]
    found += [p for p in declared.values() if p.steps[0] not in ("position", "velocity", "orbit")]
    for prefix, vector in (("", "position"), ("v", "velocity")):
        found += [replace(declared[f"{vector}.{axis}"], name=prefix + axis) for axis in "xyz"]
    found.append(Parameter("speed", ("speed",), "velocity"))
    found += [p for p in declared.values() if p.steps[0] == "orbit"]
    return {param.name: param for param in found}


def physics_fields() -> list[str]:
    return list(_numbers(Physics))


def force_fields(physics: Physics) -> list[str]:
    forces = enumerate(physics.forces, start=1)
    return [f"force{k}.{name}" for k, force in forces for name in _numbers(type(force))]


def _numbers(model: type[Model]) -> dict[str, Parameter]:
    """Each number that a model declares, by its dotted name, with steps that start at the model."""
    found = []
    for s in describe(model):
        if s.type in (float, int):
            found.append(Parameter(s.name, (s.name,), s.meaning, s.type is int))
        elif s.type is Vector3:
            found += [Parameter(c, (k,), s.meaning).inside(s.name) for k, c in enumerate("xyz")]
        elif isinstance(s.type, type) and issubclass(s.type, Model):
            found += [param.inside(s.name) for param in _numbers(s.type).values()]
    return {param.name: param for param in found}


def spelled_out(scene: Scene, name: str) -> list[str]:
    """The single numbers behind "Earth.position", or behind "*.vx" for every listed body."""
    owner, _, field = name.rpartition(".")
    fields = {"position": ("x", "y", "z"), "velocity": ("vx", "vy", "vz")}.get(field)
    bodies = scene.expand()
    if name.startswith("*."):
        owners, field = bodies.names[bodies.is_individual].tolist(), name[2:]
        return [f"{owner}.{part}" for owner in owners for part in fields or (field,)]
    is_body = fields and (bodies.names == owner).any()
    return [f"{owner}.{part}" for part in fields] if fields and is_body else [name]


def prepare(scene: Scene, names: Sequence[str]) -> tuple[Scene, tuple[Parameter, ...]]:
    """The parameters, and the same scene in a form that has those very numbers in it."""
    for name in names:
        scene = _listed(scene, name)
    params = tuple(_find(scene, name) for name in names)
    seen: dict[Steps, str] = {}
    for param in params:
        last = next((rivals[0] for rivals in _RIVALS if param.steps[-1] in rivals), param.steps[-1])
        if (key := (*param.steps[:-1], last)) in seen:
            raise SceneError(f"{seen[key]} and {param.name} set the same thing. Vary only one")
        seen[key] = param.name
    for param in params:
        if param.row is not None and param.steps[2] == "orbit":
            if rival := next((k for k in params if k.places and k.row == param.row), None):
                raise SceneError(
                    f"{param.name} and {rival.name} conflict: a body is placed either by its "
                    "orbit, or by its position and velocity"
                )
            scene = _on_orbit(scene, param.row)
        param.value_in(scene)  # raises if the scene gives it no meaning
    return scene, params


class PartialScene(NamedTuple):
    """Stands in for a scene of which only listed bodies change, at a third of the cost."""

    bodies: tuple[Body, ...]
    table: BodyTable
    G: float
    field: Background

    def expand(self) -> BodyTable:
        return self.table

    def replace(self, bodies: tuple[Body, ...]) -> "PartialScene":
        return self._replace(
            bodies=bodies, table=place_again(bodies, self.table, self.G, self.field)
        )


def with_values(scene: Any, params: Sequence[Parameter], values: Sequence[float]) -> Any:
    """A prepared Scene or PartialScene with values set. Raises SceneError for senseless ones."""
    changes: dict[str, Any] = {}
    late = []
    for param, value in zip(params, values, strict=True):
        if param.row is not None and param.places:
            late.append((param, value))
        elif param.row is not None and param.steps[2] == "mass_ratio":
            pair = param.row, _partner(scene, param.row)
            bodies = changes.get("bodies", scene.bodies)
            mass = sum(bodies[row].mass for row in pair)
            for row, share in zip(pair, (value, 1 - value), strict=True):
                bodies = _with(bodies, (row, "mass"), share * mass)
            changes["bodies"] = bodies
        else:
            part = str(param.steps[0])
            old = changes.get(part, getattr(scene, part))
            changes[part] = _with(old, param.steps[1:], round(value) if param.whole else value)
    if changes:
        scene = scene.replace(**changes)
    if not late:
        return scene
    # These come last, because an orbit gives the rest of the state and depends on the masses.
    bodies = scene.bodies
    for param, value in sorted(late, key=lambda pair: pair[0].steps[2] == "speed"):
        row = param.row or 0
        body, steps = bodies[row], param.steps[2:]
        if body.orbit is not None:
            state = scene.expand().body(row)
            body = body.replace(orbit=None, position=state.position, velocity=state.velocity)
        if steps == ("speed",):
            speed = math.hypot(*body.velocity)
            if not speed:
                raise SceneError(
                    f"{param.name}: the body is at rest, so its speed has no direction"
                )
            new = body.replace(velocity=[part / speed * value for part in body.velocity])
        else:
            new = _with(body, steps, value)
        bodies = _with(bodies, (row,), new)
    return scene.replace(bodies=bodies)


def _with(part: Any, steps: Steps, value: Any) -> Any:
    """A copy of a model, list or vector with one value deep inside it replaced."""
    if not steps:
        return value
    key, rest = steps[0], steps[1:]
    if isinstance(key, int):
        items = list((0.0, 0.0, 0.0) if part is None else part)
        items[key] = _with(items[key], rest, value)
        return tuple(items)
    if part is None:
        return {key: _with(None, rest, value)}
    rivals = next((r for r in _RIVALS if key in r and isinstance(part, Orbit)), ())
    return part.replace(**dict.fromkeys(rivals) | {key: _with(getattr(part, key), rest, value)})


def _follow(part: Any, steps: Steps) -> Any:
    for key in steps:
        if part is not None:
            part = part[key] if isinstance(key, int) else getattr(part, key)
    return part


def _owner(scene: Scene, name: str) -> tuple[int, str] | None:
    """The row of the body that a name starts with, and the field. Names may hold dots."""
    names = scene.expand().names
    for dot in reversed([match.start() for match in re.finditer(r"\.", name)]):
        if (rows := np.flatnonzero(names == name[:dot])).size:
            return int(rows[0]), name[dot + 1 :]
    return None


def _find(scene: Scene, name: str) -> Parameter:
    if found := _owner(scene, name):
        row, field = found
        fields = body_fields()
        short = re.sub(r"^position\.", "", re.sub(r"^velocity\.", "v", field.replace("-", "_")))
        if not (entry := fields.get(short) or fields.get(f"orbit.{short}")):
            raise SceneError(f'{name}: a body has no "{field}".{suggestion(field, fields, True)}')
        return replace(entry, name=name, steps=("bodies", row, *entry.steps))
    parts: dict[str, tuple[Steps, type[Model]]] = {"physics": (("physics",), Physics)}
    for k, group in enumerate(scene.groups):
        for label in filter(None, (f"group{k + 1}", group.name)):
            parts[label] = ("groups", k), type(group)
    for k, force in reversed([*enumerate(scene.physics.forces)]):  # a kind names its first
        parts[f"force{k + 1}"] = parts[force.kind] = ("physics", "forces", k), type(force)
    parts |= {f"event{k + 1}": (("events", k), type(e)) for k, e in enumerate(scene.events)}
    full = f"physics.{name}" if name in physics_fields() else name
    for label, (steps, model) in parts.items():
        if full.startswith(f"{label}."):
            field = full[len(label) + 1 :].replace("-", "_")
            numbers = _numbers(model)
            if field not in numbers:
                hint = suggestion(field, numbers, list_all=True)
                raise SceneError(f'{name}: {label} has no number "{field}".{hint}')
            return replace(numbers[field], name=name, steps=(*steps, *numbers[field].steps))
    if "." not in name:
        raise SceneError(f'"{name}" names no number. Write NAME.FIELD, as in Jupiter.mass')
    owner = re.sub(r"(\.orbit)?\.[^.]*$", "", name)
    known = [*parts, *scene.expand().names[:1000]]
    raise SceneError(f'{name}: no body named "{owner}".{suggestion(owner, known)}')


def _listed(scene: Scene, name: str) -> Scene:
    """The scene with the named body, and all before it in a short table, among the listed ones."""
    found, table, listed = _owner(scene, name), scene.table, len(scene.bodies)
    if found is None:
        return scene
    row = found[0]
    if row >= listed + len(table or ()):
        raise SceneError(
            f"{name}: this body is generated by a group. Vary the group's numbers, as in "
            "group1.radius"
        )
    if table is None or not (row >= listed or found[1] == "mass_ratio"):
        return scene
    moved = np.arange(len(table)) == row - listed
    moved[:100] |= table.is_individual[:100]  # a small system keeps its order, and so its rounding
    rest = table.take(~moved)
    return scene.replace(
        bodies=(*scene.bodies, *map(table.body, np.flatnonzero(moved).tolist())),
        table=rest.replace(ids=np.arange(len(rest))) if len(rest) else None,
    )


def _parents(scene: Scene | PartialScene, row: int) -> list[int]:
    bodies, orbit = scene.expand(), scene.bodies[row].orbit
    if orbit is not None and orbit.parents:
        return [bodies.row(name) for name in orbit.parents]
    G = scene.G if isinstance(scene, PartialScene) else scene.unit_system.G
    parents = parents_in(bodies, row, G)
    if not parents:
        raise SceneError(f'"{bodies.names[row]}" orbits nothing. Vary its mass, x or vy instead')
    return parents


def _partner(scene: Scene, row: int) -> int:
    """The body with which another shares its mass, for "mass_ratio"."""
    partner = _parents(scene, row)[0]
    if partner >= len(scene.bodies):
        raise SceneError("mass_ratio needs a parent that is listed by itself. Vary the mass")
    return partner


def _elements(scene: Scene, row: int) -> Any:
    bodies = scene.expand()
    if (orbit := orbit_of(bodies, row, scene.unit_system.G, _parents(scene, row))) is None:
        raise SceneError(f'"{bodies.names[row]}" has no gravity to orbit in')
    return orbit


def _on_orbit(scene: Scene, row: int) -> Scene:
    """The scene with a body given by its orbital elements."""
    body: Body = scene.bodies[row]
    if body.orbit is not None:
        return scene
    now = _elements(scene, row)
    kept = ("around", "q" if now.e == 1 else "a", "e", "i", "node", "periapsis", "mean_anomaly")
    orbit = {name: getattr(now, name) for name in kept}
    body = body.replace(orbit=orbit, position=Vector3(), velocity=Vector3())
    return scene.replace(bodies=_with(scene.bodies, (row,), body))
