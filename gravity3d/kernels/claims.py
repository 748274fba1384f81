"""Let one process at a time compile a kernel, while the others wait and then load it.

That saves work, and is also needed: when two processes save variants of one kernel at once, numba
can give both the same file.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

#: The kind of numba event that lasts while this process waits.
WAITING = "gravity3d:waiting"
#: A process that holds a claim for longer has been suspended.
PATIENCE_SECONDS = 60


def claim_before_compiling(function: Any) -> None:
    """Change a cached numba dispatcher or C function in place."""
    cache, usual = function._cache, function.compile

    def load(signature: Any, context: Any) -> Any:
        # numba's `load_overload` first imports all of its compiler, and scipy: a fifth of a second.
        rtsys.initialize(context)
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)

    def compile(*signature: Any) -> Any:
        def load_or_claim(*key: Any) -> Any:
            if (found := load(*key)) is not None:
                return found
            held.enter_context(_claim(Path(cache.cache_path, function.__name__ + ".lock")))
            return load(*key)

        with global_compiler_lock, ExitStack() as held:
            cache.load_overload = load_or_claim
            return usual(*signature)

    function.compile = compile


@contextmanager
def _claim(path: Path) -> Iterator[None]:
    from filelock import FileLock  # which takes a tenth of a second

    with ExitStack() as held:
        # Past the patience, or on a disk that has no locks, compiling twice is the lesser harm.
        with suppress(OSError, NotImplementedError), event.trigger_event(WAITING):
            held.enter_context(FileLock(path, timeout=PATIENCE_SECONDS))
        yield
