"""Telling the caller which entry point is being compiled."""

from collections.abc import Callable
from typing import Any

from numba.core import event

from kaligen.caller import Caller, caller

ENTRIES: set[Callable[..., Any]] = set()


class _Listener(event.Listener):  # type: ignore[misc]
    """It follows one entry point at a time, since numba compiles under one lock."""

    def __init__(self) -> None:
        self._current: tuple[Callable[..., Any], Caller] | None = None

    def on_start(self, started: Any) -> None:
        function = started.data["dispatcher"].py_func
        if not self._current and function in ENTRIES:
            self._current = function, caller()
            caller().start_compiling(function.__name__.replace("_", " ").strip())

    def on_end(self, ended: Any) -> None:
        if self._current and self._current[0] is ended.data["dispatcher"].py_func:
            told, self._current = self._current[1], None
            told.end_compiling()


event.register("numba:compile", _Listener())
