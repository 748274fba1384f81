"""A run's place in its history: stepping, rewinding and editing, with the history kept in step."""

import copy
import itertools
import math
from dataclasses import replace
from time import perf_counter
from typing import Self

import numpy as np

from ..model.errors import SceneError
from ..physics.integrators.base import BUSY
from .accuracy import EnergyWatch
from .edits import Edit, Update
from .history import HistorySegment, SavePoint, connected
from .singularities import SingularityError
from .stored_edits import canonical

#: Kernels return about this often, in seconds, so that budgets and Ctrl-C are heeded.
_SLICE = 0.003
#: The most steps in such a slice.
MOST_STEPS = 1_000_000
#: Each reversal of time starts a new segment of history; the first and the latest are kept.
_MOST_SEGMENTS = 8
_revisions = itertools.count(1)


class Playhead:
    """`run` has made the first `edits_done` edits of the last of `segments`.

    Times are bare numbers, and a `budget` is the seconds after which a call may stop short.
    """

    def __init__(self, start: SavePoint, aliases: dict[str, int]) -> None:
        self.run, self.segments, self.edits_done = start
        self.aliases = aliases  # of all times, also those ahead or undone
        self.revision = next(_revisions)
        self.watch = EnergyWatch.of(self.run.start.bodies.masses)
        self._steps = 1  # that fit in a slice
        self._unsaved_work = 0.0  # seconds of stepping since the last checkpoint
        self._unsaved_since = self.run.time

    @property
    def current(self) -> HistorySegment:
        return self.segments[-1]

    @property
    def first(self) -> HistorySegment:
        return min(self.segments, key=lambda segment: segment.number)

    @property
    def span(self) -> tuple[float, float]:
        ends = [time for segment in self.segments for time in segment.span]
        return min(ends), max(ends)

    @property
    def has_later_edits(self) -> bool:
        """Whether `reset` would drop an edit."""
        first = self.first
        return any(s is not first or at != s.start for s in self.segments for at, _ in s.edits)

    def fork(self) -> Self:
        fork = copy.copy(self)
        fork.run, fork.watch = self.run.copy(), replace(self.watch)
        return fork

    def nudge(self, row: int, share: float) -> None:
        """Move a body, and begin the history afresh. The edits ahead are worked out anew."""
        time, later = self.run.time, self.current.edits[self.edits_done :]
        ahead = tuple((at, getattr(edit, "recipe", None) or edit) for at, edit in later)
        self.run.nudge(row, share)
        self.segments, self.edits_done = (replace(HistorySegment.begin(self.run), edits=ahead),), 0
        self.advance(time)

    def mark(self) -> SavePoint:
        return SavePoint(self.run.copy(), self.segments, self.edits_done)

    def restore(self, mark: SavePoint) -> None:
        self.run, self.segments, self.edits_done = mark._replace(run=mark.run.copy())
        self.revision = next(_revisions)

    def advance(self, target: float, budget: float | None = None, stop: bool = False) -> None:
        """With `stop`, no farther than the next upset."""
        if (target - self.run.time) * self.run.direction < 0:
            self.run.reverse()
            first, new = self.first, 1 + max(segment.number for segment in self.segments)
            kept = (s for s in self.segments if s is first or s.number > new - _MOST_SEGMENTS)
            self.segments = (*kept, HistorySegment.begin(self.run, new))
            self.edits_done, self.revision = 0, next(_revisions)
        try:
            self._play(target, budget, stop)
        except SingularityError as error:  # come to rest just before it, on a good state
            self._end_at(self.current, error.time - 1e-10 * (error.time - self.run.start.time))
            raise

    def rewind(self, target: float, budget: float | None = None) -> None:
        segment = next((s for s in self.segments[::-1] if s.span[0] <= target <= s.span[1]), None)
        if segment is None:
            raise SceneError(
                f"cannot rewind to t = {target:g}: this run has covered "
                f"{self.span[0]:g} to {self.span[1]:g}"
            )
        nearest, sign = segment.latest(target).run.time, segment.direction
        on_the_way = sign * nearest <= sign * self.run.time <= sign * target
        if not (segment is self.current and on_the_way):
            self._load(segment, target)
        self.revision = next(_revisions)
        self._play(target, budget)

    def reset(self) -> None:
        self.segments = (self.first,)
        self._end_at(self.first, self.first.start)
        self.revision = next(_revisions)

    def apply(self, edit: Edit, keep_future: bool = False) -> bool:
        run, segment, done = self.run, self.current, self.edits_done
        edit, reference = canonical(edit, run.now), run.reference
        later = segment.edits_after(edit, run, done) if keep_future else None
        before = None if later is None else self.mark()
        run.apply(edit)
        self.watch.warned &= run.reference is reference  # or the error counts afresh
        if later is None:
            self.segments = connected((*self.segments[:-1], segment.branched(run, done, edit)))
        else:
            assert isinstance(edit, Update) and before is not None
            made = replace(segment, edits=(*segment.edits[:done], (run.time, edit), *later))
            self._update(segment.restyled(edit, before, SavePoint(run, (made,), done + 1)))
        self.edits_done, self.revision = done + 1, next(_revisions)
        self._note_names()
        return later is None

    def revise(self, old: SavePoint, new: SavePoint, time: float, budget: float | None) -> None:
        """Undo or redo an edit that did not branch, and be at a time of the run.

        The save points are from both sides of the edit, and the run goes from `old` to `new`.
        """
        number, made = new.segments[-1].number, max(old, new, key=lambda mark: mark.edits_done)
        edit = made.segments[-1].edits[made.edits_done - 1][1]
        assert isinstance(edit, Update)
        body = new.run.start.bodies.body(new.run.start.bodies.row(edit.body))
        change = Update(edit.body, {name: getattr(body, name) for name in edit.changes})

        def revised(segment: HistorySegment) -> HistorySegment:
            if segment.number == number:
                return segment.restyled(change, old, new).with_checkpoint(new.run, new.edits_done)
            younger = all(segment.number > other.number for other in new.segments)
            return segment.restarted(change) if younger else segment

        self._update(self.current.with_checkpoint(self.run, self.edits_done))
        self.segments, self.revision = tuple(map(revised, self.segments)), next(_revisions)
        self._load(self.current, time)
        self._play(time, budget)

    def _play(self, target: float, budget: float | None, stop: bool = False) -> None:
        """Step, making again any edits that were made here before a rewind."""
        run, logged, last = self.run, self.current.edits, perf_counter()
        deadline = math.inf if budget is None else last + budget
        try:
            while True:
                goal = target
                if self.edits_done < len(logged):
                    when, edit = logged[self.edits_done]
                    if when == run.time:
                        run.replay(edit)
                        self.edits_done += 1
                        continue
                    goal = when if (target - when) * run.direction > 0 else target
                if run.time == target or last > deadline:
                    return
                before = run.copy() if stop else None
                busy = run.step_towards(goal, self._steps) == BUSY
                spent, last = perf_counter() - last, perf_counter()
                if busy or spent > _SLICE:
                    self._steps = int(np.clip(self._steps * min(_SLICE / spent, 8), 1, MOST_STEPS))
                if before and run.new_upset:
                    target, stop = run.new_upset.time, False
                    if (target - before.time) * run.direction < 0:  # by round-off
                        target = run.time
                    if target != run.time:  # a tracer on its own steps was swallowed on the way
                        run = self.run = before
                        continue
                self._unsaved_work += spent
                if self._unsaved_work > (segment := self.current).interval:
                    self._update(segment.with_checkpoint(run, self.edits_done, self._unsaved_since))
                    self._unsaved_work, self._unsaved_since = 0.0, run.time
                if self.watch.due(spent, arrived=run.time == target):
                    self.watch.totals(run)
                    last = perf_counter()
        finally:
            self._update(self.current.reached(run))
            self._note_names()

    def _end_at(self, segment: HistorySegment, time: float) -> None:
        """Go to a time of a segment, and forget what followed it."""
        self._load(segment, time)
        self._play(time, None)
        self._update(self.current.cut(self.run, self.edits_done))

    def _load(self, segment: HistorySegment, time: float) -> None:
        checkpoint, trails = segment.latest(time), self.run.trails
        self.run, self.edits_done = checkpoint.run.copy(), checkpoint.edits_done
        self.segments = (*(s for s in self.segments if s.number != segment.number), segment)
        self._unsaved_work, self._unsaved_since = 0.0, self.run.time
        if trails is not None and self.run.trails is None:
            self.run.keep_trails(trails.keep_lost)

    def _update(self, segment: HistorySegment) -> None:
        self.segments = (*self.segments[:-1], segment)

    def _note_names(self) -> None:
        if not self.run.start.aliases.items() <= self.aliases.items():
            self.aliases = {**self.aliases, **self.run.start.aliases}
