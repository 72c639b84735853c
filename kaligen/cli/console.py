"""Standard output and error: results as JSON, progress and warnings."""

import errno
import io
import json
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

import click

from kaligen.progress import Progress

if TYPE_CHECKING:
    import rich.progress


# Windows reports a closed pipe as an invalid argument.
_READER_GONE = (errno.EPIPE, errno.EINVAL)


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


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in _READER_GONE:
                raise
            return len(data)


def sturdy(stream: TextIO) -> TextIO:
    """The stream, escaping what it cannot encode, and dropping what no one is left to read.

    So `| head` neither leaves a run unfinished nor turns a failure into a pass.
    """
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    stream.reconfigure(errors="backslashreplace")
    if not _is_pipe(stream):
        return stream
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    prompt = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(pipe, stream.encoding, stream.errors, line_buffering=prompt)


def _is_pipe(stream: TextIO) -> bool:
    """Asked of the system, because on Windows a pipe says that it is seekable."""
    try:
        mode = os.fstat(stream.fileno()).st_mode
    except (OSError, ValueError):
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)
