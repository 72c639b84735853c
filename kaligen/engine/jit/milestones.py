"""How far the compiling of an entry point has come, by the kernels that it still lacks."""

from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from numba.core import event

from kaligen.progress import CompileProgress, compile_progress

Function = Callable[..., Any]

ENTRIES: set[Function] = set()
KERNELS: set[Function] = set()

# The rest of the time goes to optimising the whole and making machine code, which has no steps.
_KERNELS_SHARE = 0.6


def _callees(function: Function) -> Iterator[Function]:
    names = function.__code__.co_names
    for value in map(function.__globals__.get, names):
        # A kernel is named alone, or by its module, as in `rules.play`.
        found = map(vars(value).get, names) if isinstance(value, ModuleType) else [value]
        yield from (each for each in found if callable(each) and each in KERNELS)


def _reached_from(function: Function) -> set[Function]:
    reached = [function]
    for caller in reached:
        reached += {*_callees(caller)}.difference(reached)
    return set(reached[1:])


class _Milestones(event.Listener):  # type: ignore[misc]
    """numba compiles under one lock, and compiles a function's callees in the midst of it."""

    def __init__(self) -> None:
        self._progress = CompileProgress()
        self._entry: Function | None = None
        self._needed: set[Function] = set()
        self._done: set[Function] = set()
        self._share = 0.0

    def on_start(self, started: Any) -> None:
        function = started.data["dispatcher"].py_func
        if not self._entry and function in ENTRIES:
            self._entry, self._progress = function, compile_progress()
            self._needed, self._done, self._share = set(), set(), 0.0
            self._progress.start(function.__name__.replace("_", " ").strip())
        if self._entry and function not in self._needed:
            # Which player an `overload` calls is known only now, so the list can grow on the way.
            self._needed |= _reached_from(function)

    def on_end(self, ended: Any) -> None:
        function = ended.data["dispatcher"].py_func
        if function is self._entry:
            self._entry = None
            self._progress.end()
        elif self._entry and (lacking := self._needed - self._done):
            # Callees that were compiled earlier make no event, and are counted with their caller.
            self._done |= {function, *_reached_from(function)}
            self._share += (1 - self._share) * len(lacking & self._done) / len(lacking)
            self._progress.reach(self._share * _KERNELS_SHARE)


event.register("numba:compile", _Milestones())
