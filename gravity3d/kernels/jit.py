"""The numba settings that every kernel shares."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar, cast

import numba
from numba.core import errors, event
from numba.core.ccallback import CFunc

from .claims import WAITING, claim_before_compiling
from .code_cache import folder_for
from .pipeline import KernelCompiler, PartCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

_configuring = threading.Lock()  # the window imports kernels on two threads at once
_ARITHMETIC: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}}
_KERNEL = {"nogil": True, "cache": True, "no_cfunc_wrapper": True, "pipeline_class": KernelCompiler}
_PART = {"_nrt": False, "cache": False, "no_cpython_wrapper": True, "pipeline_class": PartCompiler}
#: What compiling a user's function can raise.
COMPILE_ERRORS = (errors.NumbaError, errors.UnsupportedBytecodeError, TypeError)


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Compile on first use, release the GIL, and keep the machine code on disk.

    Multiplications and additions may fuse, but sums keep their order unless `fastmath` says
    otherwise: compensated summation depends on it.
    """
    settings = _ARITHMETIC | _KERNEL | options

    def decorate(function: Function) -> Function:
        with _cache_of(function.__module__ if settings["cache"] else None) as cache:
            dispatcher = numba.njit(**settings | {"cache": cache})(function)
        if cache:
            claim_before_compiling(dispatcher)
        # A call with a constant, such as 0 or True, would compile a copy for that very value.
        template, general = dispatcher.get_call_template, numba.types.unliteral
        dispatcher.get_call_template = lambda args, named: template([*map(general, args)], named)
        return cast(Function, dispatcher)

    return decorate


def is_compiled(function: object) -> bool:
    """Whether a user's function is numba's, and one that a kernel can call."""
    dispatcher: Any = function
    return numba.extending.is_jitted(function) and not dispatcher.targetoptions.get("forceobj")


def c_function(function: Callable[..., Any], signature: Any, module: str | None) -> Any:
    """Compile now, with C's calling convention, and keep the machine code with a module's."""
    with _cache_of(module) as cache:
        options = _ARITHMETIC | {"_nrt": False}
        entry = CFunc(function, (signature.args, signature.return_type), {}, options)
        if cache:
            entry.enable_caching()
            claim_before_compiling(entry)
    entry.compile()
    return entry


@contextmanager
def _cache_of(module: str | None) -> Iterator[bool]:
    """Point numba at a module's folder. Yields whether it has one."""
    with _configuring:
        folder, configured = module and folder_for(module), numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(folder or configured)
        try:
            yield bool(folder)
        finally:
            numba.config.CACHE_DIR = configured


#: An entry point that may allocate arrays.
kernel = compiled()
#: An entry point that allocates nothing, and so is spared reference counting on its arrays.
lean_kernel = compiled(_nrt=False)
#: A piece of a kernel that allocates nothing. Python cannot call it.
part = compiled(**_PART)
#: The same, always inlined.
inline = compiled(**_PART, forceinline=True)


def watch_compiler(report: Callable[[bool], object]) -> Callable[[], None]:
    """Report when numba starts and stops compiling. Returns the function that ends the watch."""

    class Watcher(event.Listener):
        depth = 0

        def on_start(self, _: object) -> None:
            self.depth += 1
            if self.depth == 1:
                report(True)

        def on_end(self, _: object) -> None:
            self.depth = max(self.depth - 1, 0)
            if self.depth == 0:
                report(False)

    watcher, listening = Watcher(), ExitStack()
    for kind in ("numba:compile", WAITING):
        listening.enter_context(event.install_listener(kind, watcher))
    return listening.close
