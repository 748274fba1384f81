"""Compile what the presets need before anyone opens them, by trying each in another process."""

import gc
import logging
import threading
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gravity3d
from gravity3d.io.presets import DEFAULT_PRESET, preset_names

#: Each takes about 300 MB, and a few long kernels limit the gain from more.
MOST_PROCESSES = 4
#: Seconds of playback that each preset is tried for.
TRIAL_SECONDS = 0.02
_LOOK_SECONDS = 0.1


@contextmanager
def rehearsing(opening: object) -> Iterator[None]:
    """Go through the presets meanwhile, unless that has been done. `opening` is on its way."""
    names, stop = [*preset_names()], threading.Event()
    first = opening if isinstance(opening, str) and opening in names else DEFAULT_PRESET
    order = [first, *(name for name in names if name != first)]
    thread = threading.Thread(target=rehearse_once, args=(order, stop), name="rehearsal")
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def rehearse_once(names: Sequence[str], stop: threading.Event) -> None:
    """The first has the other cores to itself, since the window is waiting for it."""
    from gravity3d.kernels.code_cache import installation_mark

    done = installation_mark(Path(gravity3d.__file__).parent, Path(__file__).parents[1] / "render")
    if done is None or done.exists():
        return
    from gravity3d.sweeps.execution.pools import core_count, local_pool

    def finished(jobs: Sequence[Future[Any]]) -> bool:
        while wait(jobs, _LOOK_SECONDS).not_done:
            if stop.is_set():
                return False
        for error in filter(None, (job.exception() for job in jobs)):
            logging.getLogger(__name__).info("A preset could not be tried", exc_info=error)
        return True

    count = min(core_count(), MOST_PROCESSES)
    with local_pool(count) as (executor, _):
        if finished([executor.submit(rehearse, names[0])]) and finished(
            [executor.submit(_rehearse_quietly, name) for name in names[1:]]
        ):
            done.touch()


def _rehearse_quietly(name: str) -> None:
    from gravity3d.sweeps.execution.pools import give_way

    give_way()
    rehearse(name)


def rehearse(name: str) -> None:
    """Do with a preset what the window does, but begin with stepping, which it comes to last."""
    gc.set_threshold(200_000)  # the compiler makes objects by the million
    from gravity3d.engine.simulation import Simulation

    from ..render.warm import warm_up, warm_up_for

    sim = Simulation(scene := gravity3d.load(name))
    sim.trails.keep()
    with warnings.catch_warnings(action="ignore"):
        sim.advance_to(sim.time + TRIAL_SECONDS * (scene.view.speed or sim.natural_speed()))
        sim.totals()
    warm_up()
    warm_up_for(sim.snapshot().bodies)
