"""What every command prints besides its result: progress and warnings, on standard error."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from kaligen.progress import Progress

if TYPE_CHECKING:
    import rich.progress


def warn(message: str) -> None:
    # Looked up now, because a live progress bar swaps the stream to keep itself tidy.
    print(f"Warning: {message}", file=sys.stderr)


def print_json(result: Any, *, indent: int | None = 2) -> None:
    click.echo(json.dumps(result, indent=indent, allow_nan=False))


class _Warnings(Progress):
    def warn(self, message: str) -> None:
        warn(message)


class _Bar(_Warnings):
    def __init__(self, bar: "rich.progress.Progress") -> None:
        self._bar = bar
        self._stage = bar.add_task("", visible=False)

    def start(self, label: str, total: int | None = None) -> None:
        self._bar.remove_task(self._stage)
        self._stage = self._bar.add_task(label, total=total)

    def advance(self, steps: int = 1) -> None:
        self._bar.advance(self._stage, steps)


@contextmanager
def progress() -> Iterator[Progress]:
    """A bar with the time left on a terminal; elsewhere, warnings only."""
    if not sys.stderr.isatty():
        yield _Warnings()
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        yield _Bar(bar)
