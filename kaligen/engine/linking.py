"""Compiling an inner kernel only as far as its callers need.

numba optimises every function and turns it into machine code, and then does both again in each
caller that takes it in. Only entry points are ever run, so for the others that work is left out.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_OVERRIDDEN = (
    "_optimize_final_module",
    "_finalize_final_module",
    "_finalize_dynamic_globals",
    "get_pointer_to_function",
    "codegen",
)


class _NoMachine:
    """Stands for the code generator, in whose machine code there is nothing to set."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, _name: str, _environment: Any) -> None:
        pass


class _ForLinking(JITCodeLibrary):  # type: ignore[misc]
    @property
    def codegen(self) -> Any:
        return _NoMachine(self._codegen)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        self._ensure_finalized()
        return 0


class _InnerCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _ForLinking(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


def inner_options() -> dict[str, Any]:
    """For numba's `jit`. Empty if its private parts have changed, which only costs time."""
    is_known = all(hasattr(JITCodeLibrary, name) for name in _OVERRIDDEN)
    return {"pipeline_class": _InnerCompiler} if is_known else {}
