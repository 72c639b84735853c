"""How long work tells its caller how far it is, without knowing about terminals."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache


class Progress:
    """The base class shows nothing."""

    def start(self, label: str, total: int | None = None) -> None:
        """Begin a stage of `total` steps, which ends the stage before it."""

    def advance(self, steps: int = 1) -> None:
        """Count steps of the current stage as done."""

    def warn(self, message: str) -> None:
        """Tell the user of something that does not stop the work."""


SILENT = Progress()


class CompileProgress:
    """Hears of compiling, which any work may set off on any thread, one entry point at a time.

    The base class says so once, on standard error.
    """

    def start(self, name: str) -> None:
        _announce_compiling()

    def reach(self, share: float) -> None:
        """The share of this entry point that is done, from 0 to 1."""

    def end(self) -> None:
        """It is compiled, or has failed."""


_compile_progress = [CompileProgress()]


def compile_progress() -> CompileProgress:
    return _compile_progress[-1]


@contextmanager
def following_compiles(progress: CompileProgress) -> Iterator[None]:
    """Within the block, `progress` hears of all compiling in this process."""
    _compile_progress.append(progress)
    try:
        yield
    finally:
        _compile_progress.remove(progress)


@cache
def _announce_compiling() -> None:
    print(
        "Compiling the engine for this machine. Each part is compiled when first needed, and kept.",
        file=sys.stderr,
        flush=True,
    )
