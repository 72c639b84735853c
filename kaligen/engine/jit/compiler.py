"""The decorators that turn Python into machine code."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import types
from numba.core.typing.templates import AbstractTemplate, infer_global

from kaligen.engine.jit.cache import KernelCache
from kaligen.engine.jit.notices import ENTRIES

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never divide by zero, and the check would put a branch on every division.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_ENTRY = _OPTIONS | {"nogil": True}
_ROUTINE = _OPTIONS | {"no_cpython_wrapper": True}
try:
    from kaligen.engine.jit.pipeline import EntryCompiler, KernelCompiler
except (ImportError, AttributeError):
    pass
else:
    _ENTRY["pipeline_class"], _ROUTINE["pipeline_class"] = EntryCompiler, KernelCompiler

INLINED = _ROUTINE | {"forceinline": True}
"""The options of `@kernel`, for a kernel that is declared with numba's `overload` instead."""


def kernel(function: Function) -> Function:
    """A function for other compiled code to call. It is inlined, so unused results cost nothing.

    It may call only kernels of the engine or of its own package: the cache watches no others.
    """
    return _declared(function, INLINED)


def routine(function: Function) -> Function:
    """A large kernel. It is inlined only if the first caller to be compiled is inlined itself."""
    return _declared(function, _ROUTINE)


def outlined(function: Function) -> Function:
    """A kernel that is never forced inline, because each copy would take seconds to compile."""
    return _declared(function, _ROUTINE | {"forceinline": False})


def entry(function: Function) -> Function:
    """A kernel for Python to call. It is cached on disk, and runs without the GIL."""
    dispatcher = numba.njit(**_ENTRY)(function)
    if hasattr(dispatcher, "_cache"):
        dispatcher._cache = KernelCache(function, dispatcher._cache)
    ENTRIES.add(function)
    return cast(Function, dispatcher)


def _declared(function: Function, options: dict[str, Any]) -> Function:
    """Let compiled code call a function, which stays callable from Python.

    numba's `register_jitable` does so too, but compiles the function anew for each kind of caller.
    """
    dispatcher = cache(lambda: numba.njit(**options)(function))

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return types.Dispatcher(dispatcher()).get_call_type(self.context, arguments, keywords)

        def get_impl_key(self, signature: Any) -> Any:
            return dispatcher().get_overload(signature.args)

    infer_global(function, types.Function(Template))
    return function
