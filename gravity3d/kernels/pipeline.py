"""Spare numba the work that is done twice, or whose result is never used."""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _KernelLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """The passes over the whole module, which follow, include those over each function."""
        module.data_layout = self._codegen._data_layout


class _PartLibrary(_KernelLibrary):
    """A part is linked into kernels as LLVM's IR, so it needs no machine code of its own."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        # Once it is final, numba asks for this only to call `set_env` on the machine code.
        return self if self._finalized else self._codegen

    def set_env(self, *_: object) -> None:
        pass


class KernelCompiler(Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), "kernel")
        self.state.library.enable_object_caching()


class PartCompiler(Compiler):
    """For functions that kernels call, and Python does not."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _PartLibrary(self.state.targetctx.codegen(), "part")
