"""Keyframes: setting them from the view, going to a moment of the film, and previewing it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import Any

from PyQt6.QtCore import QObject, pyqtSignal

from gravity3d.engine.protocols import Playable
from gravity3d.model.errors import SceneError
from gravity3d.model.film import Film, Keyframe
from gravity3d.model.measures import Display
from gravity3d.model.scene import Scene
from gravity3d.model.view import Camera

from ....export.script import Script
from ....render import settle
from ...session.controller import Session
from ...shell.context import AppContext
from ...timers import timer
from ..timeline.bar import Timeline
from ..timeline.track import Flag

#: A keyframe that is added with the clock stopped comes this many seconds after the last.
PAUSE = 3.0
#: Moments of a film that are no more seconds apart than this count as one.
APART = 0.05
_BUDGET = 0.1  # seconds of stepping between two looks at a preview, or before progress is shown


def staging(session: Session, film: Film) -> Callable[[Playable], Scene]:
    """For any thread: a run's scene with the view now on screen, whose bodies may join later."""
    viewing = session.viewing
    own = {"title": session.scene.title, "camera": viewing.camera, "view": viewing.view}
    own["display"] = Display(**{key: unit for key, unit in viewing.display.chosen.items() if unit})
    film = film.replace(start=session.start_time) if film.start is None else film
    return lambda run: run.scene.model_copy(update=own | {"film": film})


class Director(QObject):
    """`seconds` is the moment of the film that is on screen, or the nearest to it."""

    moved = pyqtSignal()

    def __init__(self, app: AppContext, timeline: Timeline) -> None:
        super().__init__(app.window)
        self.seconds, self.page_open = 0.0, False
        self._app, self._session, self._timeline = app, app.session, timeline
        self._script: Script | None = None
        self._shown_time: float | None = None
        self._began = self._floating_start = self._last_time = 0.0
        self._home: tuple[float, Camera] | None = None  # where a preview returns to
        self._home_moment: tuple[float, float | None] = 0.0, None
        self._seeking = False
        self._latest: object = None  # the last seek, which outdates those before it
        self._timer = timer(self, self._tick, every_ms=16)
        tip = "Keep this view and this moment as a point on the film's camera path"
        add = partial(app.menus.add, "Tools", section="film")
        add("Add keyframe", self.add, "K", tip=tip)
        tip, preview = "Play the film's camera path in the window", self.toggle_preview
        self.preview_action = add("Preview film", preview, "Shift+K", tip=tip, checkable=True)
        session = self._session
        self._path: object = None
        session.scene_changed.connect(self._follow_film)
        for signal in (session.viewing.view_changed, session.edited):
            signal.connect(self._forget)
        # To go home would take the run back to before the edit.
        session.edited.connect(lambda: self._stop(go_home=False))
        session.changed.connect(self._follow_clock)
        session.opened.connect(self._begin_anew)
        session.playback.changed.connect(self._yield_to_playback)
        self._forget()

    @property
    def film(self) -> Film:
        return self._session.scene.film

    @property
    def previewing(self) -> bool:
        return self._timer.isActive()

    @property
    def start(self) -> float:
        """The first frame's time. A film that nothing ties down starts where the user left it."""
        film, now = self.film, self._session.snapshot.time
        if film.start is not None:
            return film.start
        if film.is_timed:
            return self._session.start_time
        return self._floating_start if self._seeking or now == self._shown_time else now

    def span(self) -> tuple[float, float] | None:
        """The simulated times of the film's two ends, while the view shows a moment of it."""
        if not (self.previewing or (self.page_open and self.film.is_timed)):
            return None
        times = self._timing()
        return times.start, times.time(self.film.duration)

    def key_times(self) -> list[float]:
        return [key.at / self._stretch for key in self.film.keyframes]

    @property
    def _stretch(self) -> float:
        """A path that is longer than the film is played so many times faster."""
        keys = self.film.keyframes
        return max(1.0, keys[-1].at / self.film.duration) if keys else 1.0

    def set_page_open(self, is_open: bool) -> None:
        self.page_open = is_open
        self._follow_clock()
        self.moved.emit()

    def add(self) -> None:
        """Where the film shows this moment; or, if a keyframe has it already, after the last."""
        session, keys, now = self._session, self.film.keyframes, self._session.snapshot.time
        if not keys:
            at = self.seconds if now == self._shown_time else None
            at = self._timing().seconds_at(now) if at is None and self.film.cues else at
            start = now if at is None else self.start
            self._place(
                round(at or 0.0, 2), "Add keyframe", start=start, until=None, turntable=False
            )
            return
        times, stretch = self._timing(), self._stretch

        def is_free(seconds: float) -> bool:
            return all(abs(seconds - at) > APART for at in times.key_times)

        if now == self._shown_time and is_free(self.seconds):  # the bodies may be frozen there
            self._place(round(self.seconds * stretch, 2), "Add keyframe")
            return
        if (at := times.seconds_at(now)) is not None and is_free(at):
            self._place(round(at * stretch, 2), "Add keyframe")
            return
        # Between two keys the speed goes smoothly from one's to the other's.
        speed = session.viewing.speed
        speeds = [key.speed for key in keys if key.speed is not None] or [speed]
        if (lead := round((times.start - now) / ((speeds[0] + speed) / 2), 2)) > APART:
            later = [key.replace(at=round(key.at + lead, 2)) for key in keys]
            self._place(0.0, "Add keyframe", later, start=now, seconds=None, until=None)
            return
        ahead = (now - times.time(times.key_times[-1])) / ((speeds[-1] + speed) / 2)
        at = keys[-1].at + (round(ahead, 2) if ahead > 2 * APART else PAUSE)
        seconds = self.film.seconds if at <= self.film.duration else None
        self._place(at, "Add keyframe", seconds=seconds, until=None)

    def retake(self, index: int) -> None:
        """Give a keyframe the view on screen."""
        self._place(self.film.keyframes[index].at, "Change keyframe")

    def edit(self, index: int) -> None:
        from .keyframe_dialog import edit_keyframe

        key, title = self.film.keyframes[index], f"Keyframe {index + 1}"
        edit_keyframe(self._app.window, title, key, self._session, partial(self.change, index))

    def move(self, index: int, seconds: float) -> None:
        key = self.film.keyframes[index]
        self.change(index, key.replace(at=round(seconds * self._stretch, 2)))
        self.show(self.key_times()[index])

    def change(self, index: int, key: Keyframe | None) -> None:
        """Replace a keyframe, or with None remove it."""
        keys = [old for number, old in enumerate(self.film.keyframes) if number != index]
        keys = sorted([*keys, key] if key else keys, key=lambda key: key.at)
        self.amend("Change keyframe" if key else "Remove keyframe", keyframes=keys)

    def _place(
        self, at: float, text: str, keys: list[Keyframe] | None = None, **settings: Any
    ) -> None:
        camera = settle(self._app.viewport.shot())
        others = [key for key in keys or self.film.keyframes if key.at != at]
        turned = [key.azimuth for key in others if key.at < at and key.azimuth is not None][::-1]
        turned += [key.azimuth for key in others if key.azimuth is not None]
        # The view's azimuth wraps around, and the path should take the short way.
        turns = round((turned[0] - camera.azimuth) / 360) if turned else 0
        pose = dict(camera) | {"azimuth": camera.azimuth + 360 * turns}
        key = Keyframe(at=at, speed=self._session.viewing.speed, **pose)
        self.amend(text, keyframes=sorted([*others, key], key=lambda key: key.at), **settings)
        self.seconds, self._shown_time = at, None
        self._app.panels.parameters.show_page("Film")
        self.moved.emit()

    def amend(self, text: str, **settings: Any) -> None:
        """Change the film. While it has keyframes or cues, it keeps its start."""
        session, self._floating_start = self._session, self.start
        film = self.film.replace(**{"start": self.start} | settings)
        if not film.is_timed or film.start == session.start_time:
            film = film.replace(start=None)
        session.set_metadata(text, film=film)

    def _timing(self) -> Script:
        """A script that is good for times, which need no run to the film's start."""
        return Script(self.film, Camera(distance=1), self._session.viewing.speed, self.start)

    def show(self, seconds: float) -> None:
        """Go to a moment of the film, with its camera."""
        self.seconds = seconds
        self._stop(go_home=False)
        self._session.playback.pause()
        self._with_script(lambda: self._seek(seconds))

    def toggle_preview(self) -> None:
        if self._home is not None:
            self._stop(go_home=True)
            return
        session = self._session
        session.playback.pause()
        self._home = session.snapshot.time, session.viewing.camera
        self._home_moment = self.seconds, self._shown_time
        self.preview_action.setChecked(True)
        self._script = None if not self.film.keyframes else self._script

        def begin() -> None:
            if self._home is not None:
                self._began, self._seeking = perf_counter(), False
                self._timer.start()

        self._with_script(begin)

    def _with_script(self, then: Callable[[], None]) -> None:
        if self._script is not None and self._script.start == self.start:
            then()
            return
        from ....export.footage import write_script

        session, self._floating_start = self._session, self.start
        staged, self._seeking = staging(session, self.film.replace(start=self.start)), True

        def written(script: Script) -> None:
            self._script, self._seeking, self._shown_time = script, False, session.snapshot.time
            then()

        session.run.advance(lambda sim: write_script(sim, staged(sim)), written, self._fail)

    def _seek(self, seconds: float, in_preview: bool = False) -> None:
        from gravity3d.io.recording.recorder import go_to

        script, session = self._script, self._session
        if script is None:
            return
        time, leaps = script.time(seconds), session.run.editable and not in_preview

        def step(sim: Playable) -> None:
            if time < sim.time or not (leaps or in_preview):
                go_to(sim, time)
            else:
                sim.advance_to(time, budget=_BUDGET)

        def stepped(_: None) -> None:
            if leaps and session.snapshot.time < time and self._latest is step:
                text = f"Going to second {seconds:.3g} of the film"
                self._timeline.fast_forward.go_to(time, text, arrived)
            else:
                arrived(False)

        def arrived(short: bool) -> None:
            if self._latest is not step:
                return
            self._seeking, self._shown_time = False, session.snapshot.time
            if short:
                self.seconds = script.seconds_at(session.snapshot.time) or 0.0
                self.moved.emit()
            elif self.previewing or not in_preview:
                self.seconds = seconds
                if script.film.keyframes or script.film.turntable:
                    session.viewing.set_camera(script.camera(seconds, session.snapshot))
                self.moved.emit()

        self._seeking, self._latest = True, step
        self._timeline.fast_forward.cancel()
        session.run.advance(step, stepped, self._fail, key="film")

    def _tick(self) -> None:
        if self._seeking:
            return
        duration, seconds = self.film.duration, perf_counter() - self._began
        if self._script is None or (seconds > duration and self.seconds == duration):
            self._stop(go_home=True)
        else:
            self._seek(min(seconds, duration), in_preview=True)

    def _stop(self, go_home: bool) -> None:
        def back(camera: Camera) -> None:
            (self.seconds, self._shown_time), self._seeking = self._home_moment, False
            self._session.viewing.set_camera(camera)
            self.moved.emit()

        home, self._home = self._home, None
        self._timer.stop()
        self.preview_action.setChecked(False)
        if home is not None and go_home:
            run, self._seeking = self._session.run, True
            run.rewind_to(home[0])
            run.advance(lambda _: None, lambda _: back(home[1]))
        self.moved.emit()

    def _follow_clock(self) -> None:
        """When something else moves the run, find the moment of the film that shows it."""
        now = self._session.snapshot.time
        if not self.page_open or now == self._last_time:
            return
        self._last_time = now
        if not (self._seeking or self.previewing or now == self._shown_time):
            with suppress(SceneError):
                found = self._timing().seconds_at(now)
                self.seconds = self.film.duration * (now > self.start) if found is None else found
                self.moved.emit()

    def _begin_anew(self) -> None:
        self.seconds, self._shown_time, self._seeking, self._latest = 0.0, None, False, None
        self._forget()
        self._stop(go_home=False)

    def _yield_to_playback(self) -> None:
        if self._session.playback.playing:
            self._stop(go_home=False)

    def _follow_film(self) -> None:
        """A new script takes the run back to the start, which is needless after a new caption."""
        film = self.film
        path = film.keyframes, film.duration, film.start, film.until, film.turntable, film.size
        if path != self._path:
            self._path = path
            self._forget()

    def _forget(self) -> None:
        self._script, flags = None, []
        if self.film.keyframes and not self.film.turntable:
            with suppress(SceneError):  # an export will say what is wrong with the film
                script = self._timing()
                flags = [
                    Flag(script.time(at), f"Keyframe {number}", partial(self.show, at))
                    for number, at in enumerate(script.key_times, start=1)
                ]
        self._timeline.set_flags("film", flags)

    def _fail(self, error: BaseException) -> None:
        self._seeking = False
        self._stop(go_home=False)
        self._session.report(error)
