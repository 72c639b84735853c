"""The decorators that turn Python into machine code."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from kaligen.engine.cache import KernelCache
from kaligen.engine.linking import inner_options

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never divide by zero, and the check would put a branch on every division.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INNER = _OPTIONS | inner_options()
INLINED = _INNER | {"forceinline": True}
"""The options of a kernel, for one that is declared with numba's `overload`."""


def kernel(function: Function) -> Function:
    """A function for other compiled code to call. It is inlined, so unused results cost nothing.

    It may call only kernels of the engine or of its own package: the cache watches no others.
    """
    return cast(Function, register_jitable(**INLINED)(function))


def routine(function: Function) -> Function:
    """A kernel too large to copy into each of its callers."""
    return cast(Function, register_jitable(**_INNER)(function))


def entry(function: Function) -> Function:
    """A kernel for Python to call. It is cached on disk, and runs without the GIL."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    if hasattr(dispatcher, "_cache"):
        dispatcher._cache = KernelCache(function, dispatcher._cache)
    return cast(Function, dispatcher)
