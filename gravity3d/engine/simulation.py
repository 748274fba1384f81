"""A running system, as Python, the window and the command line all use it."""

import numbers
from collections.abc import Sequence
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from ..model.body import Body
from ..model.errors import SceneError
from ..model.events import Event
from ..model.orbits import Elements, Floats
from ..model.parents import orbit_of
from ..model.physics import Physics
from ..model.references import renamed
from ..model.scene import Scene, for_notebook
from ..model.table import BodyTable
from ..model.units import UnitSystem
from ..model.view import View
from ..physics.accelerations import accelerations_now
from ..physics.diagnostics.conserved import measure
from ..physics.integrators.table import integrator_class
from .auto.scales import natural_speed
from .chaos import megno_until
from .editing import Editing
from .flight.piloting import Piloting
from .frames import pose_of
from .history import HistorySegment, SavePoint
from .measuring.methods import Measuring
from .playhead import Playhead
from .resume import MISFITS
from .run import Run
from .saving import UNREADABLE, checked, noted, scene_of, seal_timeline, start_run
from .snapshot import LogEntry, Snapshot, SolverConfig, Totals, name_now
from .timeline import resumed_history, timeline_of
from .trail_display import TrailDisplay


class Simulation(Editing, Measuring, Piloting):
    """Owns a scene's changing state. Use one from one thread at a time.

    Numbers are in the scene's units, angles in degrees, and vectors in the scene's inertial frame.
    The N rows of every array are in the order of `names`. A body is given by its name or its row,
    and a negative row counts from the end.

    Parameters
    ----------
    scene : Scene
        Where the run starts. A saved run goes on with the same bits.

    Attributes
    ----------
    scene : Scene
        As it was given, with notes on any saved state that could not be used.
    playhead : Playhead
        The run's place in its history. It serves the window, and may change between releases.
    """

    def __init__(self, scene: Scene) -> None:
        if not isinstance(scene, Scene):
            raise SceneError('a Simulation needs a Scene, as in Simulation(load("solar-system"))')
        scene, notes = checked(scene), list[str]()
        run, start, aliases = start_run(scene, notes), None, {}
        if len(run.start.bodies) and run.time == run.start.time:  # a resumed run was checked
            integrator_class(run.choice.integrator).check(run.system(run.start))
        if scene.timeline is not None:
            try:
                start = resumed_history(scene.timeline.data, run, notes)
                aliases = scene.timeline.data.get("aliases", {})
            except MISFITS as error:
                scene = noted(scene, [UNREADABLE.format("timeline", error)], timeline=None)
        self.scene = noted(scene, notes)
        start = start or SavePoint(run, (HistorySegment.begin(run, 0, scene),), 0)
        self.playhead = Playhead(start, aliases)

    @property
    def _run(self) -> Run:
        return self.playhead.run

    # The present state

    @property
    def time(self) -> float:
        """The present time, in the scene's units."""
        return self._run.time

    @property
    def bodies(self) -> BodyTable:
        """The present state as a table of read-only arrays, (N,) and (N, 3)."""
        return self._run.now.bodies

    @property
    def names(self) -> list[str]:
        """The names of the N bodies, in the order of the rows."""
        return self._run.start.bodies.names.tolist()

    @property
    def masses(self) -> Floats:
        """A copy of the masses, (N,), in the scene's units."""
        return self.bodies.masses.copy()

    @masses.setter
    def masses(self, values: ArrayLike) -> None:
        self.update(slice(None), mass=values)

    @property
    def radii(self) -> Floats:
        """A copy of the radii, (N,), in the scene's units."""
        return self._run.start.bodies.radii.copy()

    @radii.setter
    def radii(self, values: ArrayLike) -> None:
        self.update(slice(None), radius=values)

    @property
    def positions(self) -> Floats:
        """A copy of the positions, (N, 3), in the scene's units and the inertial frame."""
        return self.bodies.positions.copy()

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self.update(slice(None), position=values)

    @property
    def velocities(self) -> Floats:
        """A copy of the velocities, (N, 3), in the scene's units and the inertial frame."""
        return self.bodies.velocities.copy()

    @velocities.setter
    def velocities(self, values: ArrayLike) -> None:
        self.update(slice(None), velocity=values)

    @property
    def units(self) -> UnitSystem:
        """The scene's units, with the G and c in force."""
        return self._run.start.units

    @property
    def physics(self) -> Physics:
        """The laws in force, as they were set. `choice` tells what `auto` made of them."""
        return self._run.start.physics

    @property
    def choice(self) -> SolverConfig:
        """The integrator, method, step and softening in use."""
        return self._run.choice

    @property
    def events(self) -> tuple[LogEntry, ...]:
        """The latest thousand merges, bounces, escapes and edits."""
        return self._run.events

    @property
    def first_upset(self) -> LogEntry | None:
        """The first collision or escape, if there has been one."""
        return self._run.first_upset

    @property
    def start_time(self) -> float:
        """Where the run began. For one that was saved with its timeline, that is before saving."""
        return self.playhead.first.start

    @property
    def schedule(self) -> tuple[Event, ...]:
        """The scheduled events that are still to come."""
        return self._run.start.schedule

    def __len__(self) -> int:
        return len(self._run.start.bodies)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._run.start.bodies.names

    def __iter__(self) -> Any:
        return map(self.bodies.body, range(len(self)))

    @overload
    def __getitem__(self, which: str | int) -> Body: ...
    @overload
    def __getitem__(self, which: slice | ArrayLike) -> list[Body]: ...
    def __getitem__(self, which: Any) -> Body | list[Body]:
        bodies = self.bodies
        found = [bodies.body(row) for row in bodies.select(which).tolist()]
        return found[0] if self._is_one(which) else found

    def __repr__(self) -> str:
        return f"<Simulation of {len(self):,} bodies at t = {self.time:g}: {self.choice}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return for_notebook(self)

    def energy(self) -> float:
        """The total energy under the laws in force.

        Returns
        -------
        float
            Kinetic, potential and the heat of fluids, in the scene's units and the inertial frame.
        """
        return measure(self._run.system(self._run.now)).energy

    def momentum(self) -> Floats:
        """The total momentum.

        Returns
        -------
        ndarray, (3,)
            In the scene's units and the inertial frame.
        """
        return measure(self._run.system(self._run.now), mutual=False).momentum

    def angular_momentum(self) -> Floats:
        """The total angular momentum about the origin.

        Returns
        -------
        ndarray, (3,)
            In the scene's units and the inertial frame.
        """
        return measure(self._run.system(self._run.now), mutual=False).angular_momentum

    def accelerations(self) -> Floats:
        """Every body's acceleration from all forces.

        Returns
        -------
        ndarray, (N, 3)
            In the scene's units and the inertial frame.
        """
        return accelerations_now(self._run.system(self._run.now))

    def totals(self) -> Totals:
        """The conserved quantities, what was booked against them, and the energy error.

        Returns
        -------
        Totals
            In the scene's units and the inertial frame. Its vectors are (3,).
        """
        return self.playhead.watch.totals(self._run)

    def elements(
        self, body: str | int, around: str | int | Sequence[str | int] | None = None
    ) -> Elements | None:
        """A body's osculating orbit.

        Parameters
        ----------
        body : str or int
            A name or a row.
        around : str, int or a sequence of them, optional
            The parent, or several for their centre of mass. By default it is the body or close pair
            that dominates it.

        Returns
        -------
        Elements or None
            Lengths and the period in the scene's units; angles in degrees, from the x-y plane and
            the x axis. None if it has nothing to orbit.
        """
        bodies, parents = self.bodies, None
        row = bodies.row(self._id(body))
        if around is not None:
            parents = list(dict.fromkeys(bodies.select(around).tolist()))
            if not parents or (row in parents and len(parents) > 1):
                raise SceneError(f'around: name one or more bodies other than "{self[body].name}"')
        return orbit_of(bodies, row, self.units.G, parents)

    def megno(self, until: float | str) -> float:
        """The chaos indicator MEGNO of the motion from now on. The simulation stays as it is.

        Parameters
        ----------
        until : float or str
            A later time, as for `advance_to`. A collision or an escape ends the measurement sooner.

        Returns
        -------
        float
            A pure number. Over some tens of orbits it tends to 2 on regular motion, and grows as
            λ t / 2 on chaotic motion with the Lyapunov exponent λ.
        """
        return megno_until(self._run, self.scene.time_of(until))

    def natural_speed(self) -> float:
        """The pace at which the motion is easy to follow.

        Returns
        -------
        float
            Simulated time, in the scene's units, for each second of playback.
        """
        return natural_speed(self._run.now)

    @property
    def trails(self) -> TrailDisplay:
        """The paths that the bodies leave. Snapshots show them after `sim.trails.keep()`."""
        return TrailDisplay(self._run)

    def snapshot(self, view: View | None = None, totals: bool = False) -> Snapshot:
        """The present state, immutable and safe to hand to another thread.

        Parameters
        ----------
        view : View, optional
            Decides the frame, and whether trails and accelerations come too. By default the
            scene's.
        totals : bool
            Whether to measure the conserved quantities, which can cost as much as a step.

        Returns
        -------
        Snapshot
            Its arrays are in the scene's units and the inertial frame, whatever the view's.
        """
        head, run, then = self.playhead, self._run, None if view else self.scene.expand()
        view, world = view or self.scene.view, run.now
        frame, riding = renamed(
            (view.frame, view.track_frame),
            lambda name: name_now(name, world.bodies, head.aliases, then),
        )
        gone, c = world.retarded_sources, world.units.c
        return Snapshot(
            time=self.time,
            bodies=world.bodies,
            units=world.units,
            physics=world.physics,
            epoch=self.scene.epoch,
            choice=run.choice,
            trails=self.trails.draw(frame, view.trail) if "trails" in view.overlays else None,
            tracks=self.trails.draw(riding, view.trail) if riding else None,
            frame=pose_of(world.bodies, frame),
            events=run.events,
            schedule=world.schedule,
            span=self.span,
            timeline_events=head.current.log,
            first_upset=run.first_upset,
            successors=run.successors,
            aliases=head.aliases,
            fronts=tuple((np.array(s.position), c * (self.time - s.time)) for s in gone),
            vanished=tuple(source.gm for source in gone),
            revision=head.revision,
            accelerations=self.accelerations() if "forces" in view.overlays else None,
            totals=self.totals() if totals else None,
        )

    def to_scene(self, without_forces: bool = False) -> Scene:
        """The present state as a scene.

        Parameters
        ----------
        without_forces : bool
            Leave out the forces of `add_force`, which a scene cannot hold.

        Returns
        -------
        Scene
            A simulation of it goes on with the same bits.

        Raises
        ------
        SceneError
            If a force was added and `without_forces` is not set.
        """
        if self._run.start.python_forces and not without_forces:
            raise SceneError(
                "a scene cannot hold a force that was added in Python. Use fork() for a copy that "
                "keeps it, or to_scene(without_forces=True) for the bodies without it"
            )
        head = self.playhead
        untouched = self.time == self.scene.time and not head.edits_done and len(head.segments) == 1
        return self.scene if untouched and not self.scene.timeline else self._moment()

    def to_document(self) -> Scene:
        """The present state with the whole timeline, which is what `save` writes.

        Edits alone, before the clock has moved, only set the scene and leave no timeline.

        Returns
        -------
        Scene
            A simulation of it is at this moment, rewinds to the start and repeats the later edits.
        """
        head, (earliest, latest) = self.playhead, self.span
        ahead = head.current.edits[head.edits_done :]
        if earliest == latest and not (ahead or self._run.start.python_forces):
            return self.to_scene()
        scene = self._moment(always_resume=True)
        data = timeline_of(head, scene)
        return scene.model_copy(update={"timeline": seal_timeline(scene, data)})

    def _moment(self, always_resume: bool = False) -> Scene:
        now, then = self._run.start.bodies, self.scene.expand()

        def name_or_id(name: str) -> str | int:
            gone = name in then.names and then.id_of(name) not in now.ids
            return then.id_of(name) if gone else name

        scene = self.scene.model_copy(update={"measures": renamed(self.scene.measures, name_or_id)})
        scene = scene.renamed(lambda name: name_now(name, now, self.playhead.aliases, then))
        return scene_of(self._run, scene, always_resume)

    # Moving in time

    def advance_to(
        self, time: float | str, budget: float | None = None, stop_at_upset: bool = False
    ) -> None:
        """Run to a time; to an earlier one, run backwards.

        Parameters
        ----------
        time : float or str
            A number in the scene's units, text such as "1 yr", or a date if the scene has an epoch.
        budget : float, optional
            Seconds of computing after which it stops short. The next call goes on from there.
        stop_at_upset : bool
            Stop at the next collision or escape.

        Raises
        ------
        SimulationError
            At a singularity, or going backwards at a scheduled event that has happened. The
            simulation stays on its last good state.
        """
        self.playhead.advance(self.scene.time_of(time), budget, stop_at_upset)

    @property
    def span(self) -> tuple[float, float]:
        """The earliest and latest time that `rewind_to` reaches, in the scene's units."""
        return self.playhead.span

    def rewind_to(self, time: float | str, budget: float | None = None) -> None:
        """Go to the state that this run had at a time, edits made at that time included.

        Playing on repeats the run; an edit starts a new branch.

        Parameters
        ----------
        time : float or str
            A number in the scene's units, text such as "1 yr", or a date if the scene has an epoch.
        budget : float, optional
            Seconds of computing after which it stops short. The next call goes on from there.

        Raises
        ------
        SceneError
            If the time is outside `span`.
        """
        self.playhead.rewind(self.scene.time_of(time), budget)

    def mark(self) -> SavePoint:
        """Note the present state and history.

        Returns
        -------
        SavePoint
            For `restore`.
        """
        return self.playhead.mark()

    def restore(self, mark: SavePoint) -> None:
        """Return to the state and history of a mark.

        Parameters
        ----------
        mark : SavePoint
            From `mark`. It can be used many times.
        """
        self.playhead.restore(mark)

    def reset(self) -> None:
        """Go back to the start, and forget all that came after. Edits made at the start stay."""
        self.playhead.reset()

    def fork(self) -> Self:
        """An independent copy.

        Returns
        -------
        Simulation
            It has the same history, and goes on with the same bits.
        """
        fork = object.__new__(type(self))
        fork.__dict__.update(self.__dict__, playhead=self.playhead.fork())
        return fork

    __copy__ = fork

    def twin(self, body: str | int, nudge: float = 1e-9) -> Self:
        """A copy with one body moved a little, to show how fast nearby runs part.

        Parameters
        ----------
        body : str or int
            A name or a row.
        nudge : float
            The distance, as a share of the system's size, from -1 to 1. It is in the x-y plane.

        Returns
        -------
        Simulation
            Its history starts here. It repeats the edits that lie ahead.
        """
        if not (isinstance(nudge, numbers.Real) and abs(nudge) <= 1):
            raise SceneError(f"nudge: a share of the system's size is from -1 to 1, not {nudge!r}")
        twin = self.fork()
        twin.playhead.nudge(self.bodies.row(self._id(body)), nudge)
        return twin
