"""One pool of threads for every large kernel.

The kernels release the GIL, so ordinary threads run them side by side. numba's `parallel=True` is
no use here: without OpenMP or TBB it aborts the process when two simulations enter it at once.

Cut work by the size of the problem, never by `thread_count()`, and let each chunk write to its own
memory. The result then has the same bits on any number of threads.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any

import numba

from ..model.errors import SceneError

MAX_THREADS = 256

_chosen: int | None = None


def thread_count() -> int:
    """The threads that one kernel may use: `set_threads`, GRAVITY3D_THREADS, or one per core."""
    if _chosen is not None:
        return _chosen
    asked = os.environ.get("GRAVITY3D_THREADS", "").strip()
    if asked:
        return _checked(int(asked) if asked.isdecimal() else asked, "GRAVITY3D_THREADS")
    return min(numba.config.NUMBA_NUM_THREADS, MAX_THREADS)


def set_threads(count: int | None) -> None:
    """Limit the threads of each large kernel from now on. Results do not depend on it.

    Parameters
    ----------
    count : int or None
        None goes back to the default.
    """
    global _chosen
    _chosen = None if count is None else _checked(count, "set_threads")


def run_chunks(function: Callable[[int], object], count: int) -> None:
    """Call `function(k)` for each k in `range(count)`, in any order, and wait for them all.

    The caller works too, so a call makes progress even when others have filled the pool.
    """
    helpers = min(thread_count(), count) - 1 if count > 1 else 0
    if helpers == 0:
        for chunk in range(count):
            function(chunk)
        return
    waiting: SimpleQueue[int] = SimpleQueue()
    for chunk in range(count):
        waiting.put(chunk)

    def work() -> None:
        while True:
            try:
                chunk = waiting.get_nowait()
            except Empty:
                return
            function(chunk)

    futures = [_pool(thread_count() - 1).submit(work) for _ in range(helpers)]
    try:
        work()
    finally:
        # Even after an error, no helper may go on writing to arrays that the caller gets back.
        started = [future for future in futures if not future.cancel()]
        wait(started)
    for future in started:
        future.result()


def side_by_side(*jobs: Callable[[], Any]) -> list[Any]:
    """The results of jobs that do not depend on each other. Put the longest first."""
    results: list[Any] = [None] * len(jobs)
    run_chunks(lambda k: results.__setitem__(k, jobs[k]()), len(jobs))
    return results


def chunk_bounds(size: int, chunk: int, count: int) -> tuple[int, int]:
    """The start and stop of one of `count` nearly equal parts of `range(size)`."""
    return size * chunk // count, size * (chunk + 1) // count


def _checked(count: object, source: str) -> int:
    if not isinstance(count, int) or not 1 <= count <= MAX_THREADS:
        raise SceneError(
            f"{source}: expected a whole number from 1 to {MAX_THREADS}, not {count!r}"
        )
    return count


@cache
def _pool(size: int) -> ThreadPoolExecutor:
    """Calls within calls share it: a thread that has finished one job joins in another."""
    return ThreadPoolExecutor(size, thread_name_prefix="gravity3d")


if hasattr(os, "register_at_fork"):  # a forked child inherits the pool but none of its threads
    os.register_at_fork(after_in_child=_pool.cache_clear)
