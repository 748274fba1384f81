"""One run going forward: the integrator, and the jumps between its stretches.

Every jump (an edit, a collision, a scheduled event) takes the state at its own time and starts a
new integrator from the result. So the run depends on the jumps alone, never on who looked when.
"""

import bisect
import copy
import dataclasses
import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..model.columns.fluid import FLUID
from ..model.columns.table import COLUMNS
from ..model.errors import SceneError, SimulationError
from ..model.references import renamed
from ..physics.integrators.base import (
    CONTACT,
    ESCAPE,
    REACHED,
    SINGULAR,
    SWITCH,
    Integrator,
    Stop,
    Swallowed,
)
from ..physics.integrators.table import integrator_class, start_integrator
from ..physics.system import Rows, System
from . import ledger, log
from .auto.choice import choose
from .auto.scales import scene_size
from .auto.softening import Before
from .burns import wait_for_apsis
from .collisions import tides
from .collisions.bounce import bounce, move_apart
from .collisions.result import CollisionResult, merging_among, merging_now, resolve
from .edits import AddTable, Edit, edit_for
from .ledger import Ledger
from .singularities import singularity
from .snapshot import LogEntry, LogKind, SolverConfig
from .trails.recorder import TrailRecorder
from .world import World

MOST_EVENTS = 1000
#: The arrays of the bodies that change between jumps.
FLOWING = tuple(column.plural for column in FLUID if column.varies)
EVOLVING = ("positions", "velocities", "masses", *FLOWING)
_MOTION = ("ids", *(column.plural for column in COLUMNS if column.affects_motion))


class Run:
    """Apart from the integrator and the trails, its attributes are replaced and never changed.

    Only its own methods do that. Other code asks for a copy, with `replace`.
    """

    def __init__(self, world: World, choice: SolverConfig | None = None) -> None:
        self.start = world  # of the present stretch
        self.time = world.time
        self.direction = 1.0
        self.under_way = False  # until time moves, edits only set the scene
        self.untangled = False  # whether overlaps that a person made have been dealt with
        self.choice = choice or choose(world)
        self.size = scene_size(world)
        self.escaped: Rows = np.zeros(0, np.int64)  # ids
        self.ledger: Ledger = {}  # at the start of the stretch
        self.reference = ledger.ReferenceEnergy(self.system(world))
        self.events: tuple[LogEntry, ...] = ()
        self.first_upset: LogEntry | None = None
        self.new_upset: LogEntry | None = None  # the first that the last `step_towards` met
        self.last_fired: LogEntry | None = None  # time cannot run back past a scheduled event
        self.next_look: float | None = None  # for a body inside its Roche limit; None is at once
        self.successors: dict[int, int] = {}
        self.trails: TrailRecorder | None = None
        self.saved: dict[str, NDArray[Any]] | None = None  # the state for the next integrator
        self._integrator: Integrator | None = None
        self._present: tuple[World, Ledger] | None = None

    def copy(self) -> Self:
        """An independent copy, which builds its integrator only when it needs one."""
        copied = copy.copy(self)
        copied.trails = self.trails and self.trails.copy()
        return copied

    def replace(self, **changes: Any) -> Self:
        """A copy with other attributes, as a saved run or a revised history has them."""
        assert changes.keys() <= vars(self).keys()
        copied = self.copy()
        vars(copied).update(changes, _present=None)
        return copied

    def __getstate__(self) -> dict[str, Any]:
        """An integrator holds addresses and views of its own arrays, which no copy can keep."""
        return self.__dict__ | {"saved": self.integrator_state(), "_integrator": None}

    def integrator_state(self) -> dict[str, NDArray[Any]] | None:
        if self._integrator is None:
            return self.saved
        return {name: array.copy() for name, array in self._integrator.state.items()}

    def keep_trails(self, keep_lost: bool = False, earlier: TrailRecorder | None = None) -> None:
        """Start new trails from here, or go on from `earlier` ones that end here."""
        self.trails = earlier.copy() if earlier else TrailRecorder(self.start.bodies, keep_lost)
        if not earlier:
            self.trails.note(self.time, self.now.bodies)
        self.saved, self._integrator = self.integrator_state(), None

    @property
    def integrator(self) -> Integrator:
        if self._integrator is None:
            integrator = start_integrator(
                self.choice.integrator, self.system(self.start), self.choice.contact_steps
            )
            if self.saved:
                integrator = integrator.restored(self.saved)
            if self.trails is not None:
                integrator.follow(self.trails.buffer)
            self._integrator, self.saved = integrator, None
        return self._integrator

    @property
    def now(self) -> World:
        return self.present()[0]

    def present(self) -> tuple[World, Ledger]:
        """The world at this time, and the ledger of what has been lost up to it."""
        if self._present is None:
            world, booked = self.start, self.ledger
            if self.time != world.time:
                bodies = world.bodies
                if len(bodies):
                    x, v, transfer = self.integrator.moment(self.time)
                    flowing = self.integrator.flowing(self.time)
                    bodies = bodies.replace(positions=x, velocities=v, **flowing)
                    booked = ledger.with_transfer(booked, self.integrator.system.accounts, transfer)
                world, booked = self._aged(world.replace(time=self.time, bodies=bodies), booked)
            self._present = world, booked
        return self._present

    @property
    def masses_change(self) -> bool:
        """Whether they do so between jumps."""
        return any(force.mass_changes(self.start, 0.0) is not None for force in self.start.acting)

    def _aged(self, world: World, booked: Ledger) -> tuple[World, Ledger]:
        """With its present masses. An integrator keeps, and books by, those of its start."""
        for force in self.start.acting:
            if (changes := force.mass_changes(self.start, self.time - self.start.time)) is not None:
                before, bodies = self.system(world), world.bodies
                world = world.replace(bodies=bodies.replace(masses=bodies.masses + changes))
                booked = ledger.with_jump(booked, force.account, before, self.system(world))
        return world, booked

    def system(self, world: World, choice: SolverConfig | None = None) -> System:
        choice = choice or self.choice
        laws = world.acting, world.units.G, choice.dt, choice.method, choice.softening
        return System(world, *laws, self.direction, self.size, self.escaped, choice.smooth_only)

    def step_towards(self, target: float, steps: int) -> int:
        """Go part or all of the way. Returns why it paused, as the integrator's reason."""
        schedule = self.start.schedule if self.direction > 0 else ()
        goal = min(target, max(schedule[0].at, self.time)) if schedule else target
        if self.direction < 0 and self.last_fired:
            goal = self._limit_backwards(self.last_fired, target)
        expiry = self._expiry()
        goal = expiry if (goal - expiry) * self.direction > 0 else goal
        stop, self.new_upset = Stop(REACHED, goal), None
        if len(self.start.bodies) and goal != self.time:
            if not self.untangled and self.untangle():
                return CONTACT
            if self.direction > 0 and self.start.physics.collision_rule.breaking:
                if self._tear():
                    return CONTACT
                goal = goal if self.next_look is None else min(goal, self.next_look)
            try:
                stop = self.integrator.advance(goal, steps)
            except BaseException:  # from a Python force, or Ctrl-C: stay with the steps taken
                if self._integrator is not None:
                    self._move_to(self._integrator.time_taken())
                raise
        if (stop.time - goal) * self.direction > 0:  # by round-off; the next call meets it again
            stop = Stop(REACHED, goal)
        if stop.reason == SINGULAR:
            raise singularity(self.start, self.integrator, stop, self.size)
        self._move_to(stop.time)
        if stop.swallowed is not None:
            self._drop(stop.swallowed)
        if len(stop.bounced):
            self._log(log.describe_bounces(self.now, stop.bounced))
        if stop.reason in (ESCAPE, CONTACT, SWITCH):
            self._log_escapes()
        if stop.reason == CONTACT:
            self._collide(stop.pairs)
        elif stop.reason == SWITCH:
            self._jump(self.now, None, self._stepping(not self.choice.contact_steps))
        elif self.time == expiry:
            self._jump(self.now, None, self.choice)
        while schedule and self.start.schedule and self.start.schedule[0].at <= self.time:
            self._fire()
        return stop.reason

    def _tear(self) -> bool:
        """Look at the tides, if that is due. True if they tore a body apart."""
        if self.next_look is not None and self.time < self.next_look:
            return False
        wait, torn = tides.look(self.now)
        self.next_look = max(self.time + wait, math.nextafter(self.time, math.inf))
        if torn:
            self._settle(tides.tear(self.now, *torn))
        return torn is not None

    def _expiry(self) -> float:
        """When the integrator must be made anew, because masses have changed."""
        if not self.start.physics.forces:
            return self.direction * math.inf
        began, system = self.start.time, self.system(self.start)
        lasts = min((force.lasts(system) for force in system.forces), default=math.inf)
        return began + self.direction * max(lasts, math.ulp(began))

    def _limit_backwards(self, event: LogEntry, target: float) -> float:
        if target < self.time <= event.time:
            when = self.start.units.time_text(event.time)
            raise SimulationError(
                f'the scheduled event "{event.text}" at t = {when} cannot be run backwards. '
                "Rewind to a time before it, and go on from there"
            )
        return max(target, event.time)

    def _move_to(self, time: float) -> None:
        if (time - self.time) * self.direction > 0:
            self.time, self._present, self.under_way = time, None, True

    def apply(self, edit: Edit, kind: LogKind = LogKind.EDIT) -> None:
        """Make an edit now. If it raises, nothing has changed."""
        before = self.now
        after = edit.apply(before)
        line = LogEntry(self.time, kind, edit.describe(before.bodies))
        if _moves_alike(before, after):  # a new name or colour must not disturb a chaotic run
            old = self.start.bodies
            bodies = after.bodies.replace(**{name: getattr(old, name) for name in EVOLVING})
            self.start = after.replace(time=self.start.time, bodies=bodies)
            self._present = after, self.present()[1]
            if not np.array_equal(before.bodies.kinds, after.bodies.kinds):
                self.next_look = None
        else:
            choice = choose(after, Before(before, self.choice))
            if len(after.bodies):
                integrator_class(choice.integrator).check(self.system(after, choice))
            self._jump(after, "edits" if self.under_way else None, choice)
            if not self.under_way or _accuracy(before) != _accuracy(after):
                # Or an accurate integrator would inherit the error of a crude one.
                self.reference = ledger.ReferenceEnergy(self.system(after), self.ledger)
            self.size, self.untangled = scene_size(after), False
        self._log([line])

    def replay(self, edit: Edit, kind: LogKind = LogKind.EDIT) -> bool:
        """Make an edit that was planned. If its body has gone in the meantime, log that instead."""
        try:
            self.apply(edit, kind)
        except SceneError as error:
            self._log([LogEntry(self.time, kind, f"Skipped: {error}")])
            return False
        return True

    def nudge(self, row: int, share: float) -> None:
        """Move a body by a share of the scene's size, and change nothing else.

        Fixed steps that began afresh in mid-step would differ by far more than the nudge, so
        time goes back to the start of the step.
        """
        if self.choice.dt:
            step, began = self.direction * self.choice.dt, self.start.time
            self.time, self._present = began + (self.time - began) // step * step, None
        bodies = self.now.bodies
        positions = bodies.positions.copy()
        positions[row] += share * scene_size(self.now) * np.array([0.6, 0.8, 0.0])
        self._jump(self.now.replace(bodies=bodies.replace(positions=positions)), None, self.choice)
        if self.trails is not None:
            self.keep_trails(self.trails.keep_lost)

    def reverse(self) -> None:
        self._jump(self.now, None, self.choice)
        self.direction = -self.direction
        if self.trails is not None:
            self.keep_trails(self.trails.keep_lost)

    def _jump(self, after: World, account: str | None, choice: SolverConfig) -> None:
        before, booked = self.present()
        if account is not None:
            systems = self.system(before), self.system(after, choice)
            booked = ledger.with_jump(booked, account, *systems)
        if self.trails is not None:
            self.trails.note(self.time, before.bodies)
            self.trails.follow(after.bodies)
        self.start, self.ledger, self.choice, self._present = after, booked, choice, None
        self.saved = self._integrator = self.next_look = None

    def _collide(self, pairs: Rows) -> None:
        system = self.system(self.now)
        merging = merging_among(system, pairs)
        if len(pairs) == 1:  # others may touch at the very same time
            merging = np.vstack([merging, merging_now(system)])
        if len(merging):
            self._settle(resolve(self.now, merging, impact=self.direction > 0))
            self._settle(move_apart(self.system(self.now), "collisions"))
        else:
            self._settle(bounce(system, pairs))

    def untangle(self) -> bool:
        """Merge or part bodies that begin inside each other. True if there were any."""
        start = self.start
        while len(pairs := merging_now(self.system(self.now))):
            self._settle(resolve(self.now, pairs, impact=False))
        self._settle(move_apart(self.system(self.now), "edits"))
        self.untangled = True
        return self.start is not start

    def _settle(self, result: CollisionResult | None) -> None:
        if result is None:
            return
        after = self.now.replace(bodies=result.bodies)
        choice = self._stepping(self.choice.contact_steps or result.piled)
        if result.created is not None:
            after = AddTable(result.created).apply(after)
        if len(after.bodies) > len(self.start.bodies):  # they may be too many for the method
            choice = choose(after, Before(self.now, self.choice))
        self._jump(after, result.account, choice)
        for account, loss in result.transfers:
            self.ledger = ledger.with_loss(self.ledger, account, loss)
        self._succeed(dict(result.successors))
        self._log(result.log)

    def _stepping(self, contact_steps: bool) -> SolverConfig:
        return dataclasses.replace(self.choice, contact_steps=contact_steps)

    def _succeed(self, successors: dict[int, int]) -> None:
        if successors:
            self.successors = self.successors | successors

    def _drop(self, swallowed: Swallowed) -> None:
        """Tracers weigh nothing, so losing them is no jump: the rest keep their steps."""
        bodies, rows = self.start.bodies, swallowed.pairs[:, 1]
        self._log(log.describe_swallowed(bodies, swallowed))
        self._succeed(dict(bodies.ids[swallowed.pairs[:, ::-1]].tolist()))
        self.saved, self._integrator = self.integrator.state_without(rows), None
        left = bodies.take(~np.isin(np.arange(len(bodies)), rows))
        self.start, self._present = self.start.replace(bodies=left), None
        if self.trails is not None:
            self.trails.follow(left)

    def _fire(self) -> None:
        event, *rest = self.start.schedule
        waiting = event.burn and event.burn.apsis
        if wait := waiting and wait_for_apsis(event, self.now, self.system(self.now)):
            later = event.model_copy(update={"at": self.time + wait})
            bisect.insort(rest, later, key=lambda other: other.at)
        self.start, self._present = self.start.replace(schedule=tuple(rest)), None
        if not wait and self.replay(edit_for(event), LogKind.SCHEDULED):
            self.last_fired = self.events[-1]

    def _log_escapes(self) -> None:
        integrator, ids = self.integrator, self.start.bodies.ids
        rows = np.flatnonzero(integrator.unsorted(integrator.escaped))
        if rows.size:
            rows = rows[~np.isin(ids[rows], self.escaped)]
        for force in self.start.acting:  # the kernels go by gravity alone
            rows = np.delete(rows, force.holds(self.now, rows)) if rows.size else rows
        if rows.size:
            self.escaped = np.concatenate([self.escaped, ids[rows]])
            self._log(log.describe_escapes(self.now, rows, len(self.escaped)))

    def _log(self, lines: list[LogEntry]) -> None:
        if lines:
            self.events = (*self.events, *lines)[-MOST_EVENTS:]
        upsets = (line for line in lines if line.kind.is_upset)
        self.new_upset = self.new_upset or next(upsets, None)
        self.first_upset = self.first_upset or self.new_upset


def _accuracy(world: World) -> tuple[object, ...]:
    return world.physics.integrator, world.physics.dt, world.physics.tolerance


def _by_rows(world: World) -> object:
    """The physics, with rows for the names in its forces, which a renaming leaves alike."""
    return renamed(world.physics, lambda n: n if (row := world.bodies.find(n)) is None else row)


def _moves_alike(before: World, after: World) -> bool:
    laws = _by_rows(before) == _by_rows(after) and before.python_forces == after.python_forces
    return laws and all(
        np.array_equal(getattr(before.bodies, name), getattr(after.bodies, name))
        for name in _MOTION
    )
