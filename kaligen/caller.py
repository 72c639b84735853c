"""Who asked for the work, a Python program or the command line, and how to speak to them."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from os import PathLike, fspath

from kaligen.progress import Progress

NO_VALUE = object()


class Caller:
    """A Python program. The command line has a subclass."""

    is_command_line = False
    owns_process = False
    """Whether the process may be forked, or ended to stop a user's player that freezes Python."""

    def argument(self, keyword: str, value: object) -> str:
        if value is NO_VALUE:
            return keyword
        return f"{keyword}={fspath(value) if isinstance(value, PathLike) else value!r}"

    def warn(self, message: str) -> None:
        warnings.warn(message, stacklevel=_frames_to_the_user())

    @contextmanager
    def progress(self) -> Iterator[Progress]:
        yield CallerWarnings()

    def start_compiling(self, name: str) -> None:
        """Any work may set this off, on any thread, for one entry point at a time."""
        _announce_compiling()

    def end_compiling(self) -> None:
        """The entry point is compiled, or has failed."""


class CallerWarnings(Progress):
    """It shows no progress, but passes warnings on."""

    def warn(self, message: str) -> None:
        caller().warn(message)


# Not a context variable, since the threads that play games must find the same caller.
_callers = [Caller()]


def caller() -> Caller:
    return _callers[-1]


@contextmanager
def called_by(new: Caller) -> Iterator[None]:
    _callers.append(new)
    try:
        yield
    finally:
        _callers.remove(new)


def argument(keyword: str, value: object = NO_VALUE) -> str:
    """An argument as the caller writes it: `--level 3` on the command line, `level=3` in Python.

    It is for errors and warnings. Reports and stored data read the same whoever asked for them.
    """
    return caller().argument(keyword, value)


def _frames_to_the_user() -> int:
    """A warning should point at the user's line, however deep in kaligen it arose."""
    frame, count = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        frame, count = frame.f_back, count + 1
    return count


@cache
def _announce_compiling() -> None:
    print(
        "Compiling the engine for this machine. Each part is compiled when first needed, and kept.",
        file=sys.stderr,
        flush=True,
    )
