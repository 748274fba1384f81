"""One cell of a map: the engine's own run of its scene, with MEGNO measured along it."""

from contextlib import suppress
from typing import Any

from ..engine.chaos import Advance, measure_megno, refined
from ..engine.run import Run
from ..engine.saving import initial_world
from ..engine.singularities import SingularityError
from ..engine.world import World
from ..model.errors import SceneError, SimulationError
from ..physics.diagnostics.megno import Megno
from ..physics.integrators.table import integrator_class
from .budget import StepBudget
from .outcomes import CellResult, outcome_of
from .parameters import PartialScene, with_values
from .plan import Template
from .prescreen import prescreen


def run_cell(template: Template, values: Any) -> CellResult:
    """Run one cell until it is decided. Whatever goes wrong stops that cell alone."""
    return decide(template, values)[0]


def decide(template: Template, values: Any) -> tuple[CellResult, Run | None]:
    """A cell's result, and its run as it was then, unless it was stopped or never needed."""
    origin = template.scene.time
    end = origin + template.until
    budget = StepBudget(template, end)
    try:
        world = _world(template, values)
        physics = world.physics
        screened = physics.integrator == physics.method == "auto" and not template.wishes
        if screened and (found := prescreen(world, template.until, budget.allows)):
            return CellResult("survived", template.until, found), None
        run = Run(world)
        system = run.system(world)
        if len(world.bodies):
            integrator_class(run.choice.integrator).check(system)
    except SceneError as error:
        return CellResult("stopped", 0.0, 0.0, str(error)), None

    def new_advance() -> Advance:
        return StepBudget(template, end).advance

    megno, fine, stopped = Megno.of(system), refined(run), None
    try:
        if fine is run:
            measure_megno(run, end, megno, new_advance)
        else:
            budget.advance(run, end)
    except SimulationError as error:
        stopped = error
    if fine is not run:
        with suppress(SimulationError):
            measure_megno(fine, run.time, megno, new_advance)
    if stopped is not None:
        time = stopped.time if isinstance(stopped, SingularityError) else run.time
        return CellResult("stopped", time - origin, megno.value, str(stopped)), None
    if (upset := run.first_upset) is not None:
        return CellResult(outcome_of(upset.kind), upset.time - origin, megno.value, upset.text), run
    return CellResult("survived", template.until, megno.value), run


def _world(template: Template, values: Any) -> World:
    scene = template.scene
    generated = scene.groups or any(body.fluid for body in scene.bodies)
    if generated or any(param.row is None for param in template.params):
        return initial_world(template.scene_for(values))
    partial = PartialScene(scene.bodies, scene.expand(), scene.unit_system.G, scene.background)
    bodies = with_values(partial, template.params, [*map(float, values)]).table
    return initial_world(scene).replace(bodies=bodies)
