"""Where batches run: processes on this machine, or a Dask cluster. Both are plain executors."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from ...model.errors import SceneError

MAX_WORKERS = 1024
#: Behind the window, but not starved by its drawing.
NICENESS = 2
_CONNECT_SECONDS = 10


class Pool(NamedTuple):
    executor: Executor
    size: Callable[[], int]  # how many batches can run at once; a cluster may grow


def core_count() -> int:
    import loky

    return int(loky.cpu_count())


class _Processes(Executor):
    """Unlike multiprocessing, loky does not run the user's script again in each worker."""

    def __init__(self, count: int, background: bool) -> None:
        import loky

        alone = dict.fromkeys(("GRAVITY3D_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        alone["LOKY_MAX_MEMORY_LEAK_SIZE"] = "2e9"  # the compiler's own memory is no leak
        settling = {"initializer": _settle, "initargs": (os.getpid(), background)}
        self._make = partial(loky.ProcessPoolExecutor, count, env=alone, **settling)
        self._inner = self._make()

    def submit(self, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
        try:
            return self._inner.submit(function, *args, **keywords)
        except BrokenExecutor:  # a worker was killed, which ends them all
            self.kill()
            self._inner = self._make()
            return self._inner.submit(function, *args, **keywords)

    def kill(self) -> None:
        self._inner.shutdown(kill_workers=True)


@contextmanager
def local_pool(workers: int | None = None, background: bool = False) -> Iterator[Pool]:
    """By default one process a core. In the `background` they give way to other programs."""
    if workers is not None and not (isinstance(workers, int) and 1 <= workers <= MAX_WORKERS):
        raise SceneError(f"workers: must be a whole number from 1 to {MAX_WORKERS}, not {workers}")
    count = workers or core_count()
    processes = _Processes(count, background)
    try:
        yield Pool(processes, lambda: count)
    finally:
        processes.kill()


def _settle(parent_id: int, background: bool) -> None:
    """In a new worker: leave Ctrl-C to the parent, and never outlive it."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        if parent and parent.sentinel is not None:  # on Windows, where getppid never changes
            parent.join()
        else:  # elsewhere loky gives no sentinel
            while os.getppid() == parent_id:
                time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    if background:
        give_way()


def give_way() -> None:
    """Put this process behind the others, for good."""
    if hasattr(os, "nice"):
        os.nice(max(NICENESS - os.nice(0), 0))


@contextmanager
def dask_pool(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError:
        raise SceneError(
            'a scheduler needs Dask. Install it with: pip install "gravity3d[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SceneError(
            f"no Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, "
            "and give its address, as in tcp://127.0.0.1:8786"
        ) from None
    with client:
        yield Pool(client.get_executor(pure=False), lambda: sum(client.nthreads().values()))
