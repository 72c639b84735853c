"""Standard output and error: results as JSON, progress and warnings."""

import errno
import io
import json
import os
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TextIO

import click

from kaligen.caller import NO_VALUE, Caller, CallerWarnings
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


class _Terminal:
    """The rows in which bars are drawn. Work and compiling share them, from any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._bars: rich.progress.Progress | None = None
        self._users = 0

    def is_there(self) -> bool:
        # While bars are drawn, rich replaces standard error with a proxy that is no terminal.
        return self._users > 0 or sys.stderr.isatty()

    @contextmanager
    def bars(self) -> Iterator["rich.progress.Progress"]:
        with self._lock:
            bars = self._bars = self._bars or _started_bars()
            self._users += 1
        try:
            yield bars
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._bars = None
                    bars.stop()


def _started_bars() -> "rich.progress.Progress":
    import rich.progress
    from rich.console import Console

    bars = rich.progress.Progress(
        rich.progress.SpinnerColumn(),
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bars.start()
    return bars


_TERMINAL = _Terminal()


class _Bar(CallerWarnings):
    def __init__(self, bars: "rich.progress.Progress") -> None:
        self._bars = bars
        self._stage = bars.add_task("", visible=False)

    def start(self, label: str, total: int | None = None) -> None:
        self._bars.remove_task(self._stage)
        self._stage = self._bars.add_task(label, total=total)

    def advance(self, steps: int = 1) -> None:
        self._bars.advance(self._stage, steps)


class CommandLine(Caller):
    """It names arguments as flags, and on a terminal shows a spinner while a part is compiled."""

    is_command_line = True

    def __init__(self, owns_process: bool = False) -> None:
        self.owns_process = owns_process
        self._lock = threading.Lock()
        self._spinner = ExitStack()
        self._may_spin = _TERMINAL.is_there()
        self._warnings: set[str] = set()

    def argument(self, keyword: str, value: object) -> str:
        flag = "--set" if keyword == "settings" else f"--{keyword.replace('_', '-')}"
        return flag if value is NO_VALUE or value is True else f"{flag} {value}"

    def warn(self, message: str) -> None:
        # A command may read a file or an argument several times.
        if message not in self._warnings:
            self._warnings.add(message)
            warn(message)

    @contextmanager
    def progress(self) -> Iterator[Progress]:
        """A bar with the time left on a terminal; elsewhere, warnings only."""
        if not _TERMINAL.is_there():
            yield CallerWarnings()
            return
        with _TERMINAL.bars() as bars:
            yield _Bar(bars)

    def start_compiling(self, name: str) -> None:
        super().start_compiling(name)
        with self._lock:
            if self._may_spin:
                bars = self._spinner.enter_context(_TERMINAL.bars())
                task = bars.add_task(f"Compiling: {name}", total=None)
                self._spinner.callback(bars.remove_task, task)

    def end_compiling(self) -> None:
        with self._lock:
            self._spinner.close()

    def close(self) -> None:
        """Give the terminal back, though after Ctrl-C a thread may still be compiling."""
        self._may_spin = False
        self.end_compiling()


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
