"""A time limit on each move of a user's player. A player that is stopped is named with its move."""

import ctypes
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from numba.core import event

from kaligen.caller import argument, caller
from kaligen.errors import InputError, PlayerError
from kaligen.formats.syntax.document import plain_data
from kaligen.formats.values import Number

Result = TypeVar("Result")

DEFAULT_MOVE_TIMEOUT = 60
TIMEOUT_VARIABLE = "KALIGEN_MOVE_TIMEOUT"

# On Windows, Ctrl-C cannot break a wait that has no timeout.
_POLL_SECONDS = 0.05

_chosen_timeout: ContextVar[float | None] = ContextVar("move_timeout", default=None)


def _seconds(value: object, name: str) -> float:
    try:
        seconds: float = Number().read(plain_data(value))
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    return seconds


def move_timeout() -> float:
    """The limit in seconds for a player that is loaded now, or 0 for none."""
    if (chosen := _chosen_timeout.get()) is not None:
        return chosen
    text = os.environ.get(TIMEOUT_VARIABLE, "").strip()
    return _seconds(text, TIMEOUT_VARIABLE) if text else DEFAULT_MOVE_TIMEOUT


@contextmanager
def limit_moves(seconds: object) -> Iterator[None]:
    """Give this limit to the players that are loaded inside the block."""
    token = _chosen_timeout.set(_seconds(seconds, argument("move_timeout")))
    try:
        yield
    finally:
        _chosen_timeout.reset(token)


@cache
def _backstop() -> "subprocess.Popen[bytes] | None":
    """Start `backstop.py`, but only for a command: it must not end a notebook or a Dask worker."""
    if not caller().owns_process:
        return None
    script = Path(__file__).with_name("backstop.py")
    command = [sys.executable, "-I", "-S", str(script), str(os.getpid())]
    try:
        return subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    except OSError:
        return None


def _tell_backstop(line: str) -> None:
    if (process := _backstop()) and process.stdin:
        with suppress(OSError):
            process.stdin.write(" ".join(line.split()).encode(errors="replace") + b"\n")


class _GivenUp(BaseException):
    """Raised inside a player that has been given up on. `except Exception` does not catch it."""


class _Compiling(event.Listener):  # type: ignore[misc]
    """Notes when numba compiles, so that this time is not counted against the player."""

    depth, ended = 0, 0.0

    def __init__(self, thread: threading.Thread) -> None:
        self._thread = thread

    def on_start(self, _event: Any) -> None:
        self.depth += threading.current_thread() is self._thread

    def on_end(self, _event: Any) -> None:
        if threading.current_thread() is self._thread:
            self.depth, self.ended = self.depth - 1, time.monotonic()


class Watchdog:
    """The thread on which users' players run, so that the caller can abandon one that hangs."""

    def __init__(self) -> None:
        self.move: tuple[str, float] | None = None
        self.timeout = 0.0
        self._given_up = False
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self.thread = threading.Thread(target=self._serve, name="kaligen player", daemon=True)
        self._compiling = _Compiling(self.thread)
        self.thread.start()

    def begin(self, place: str) -> None:
        """Start the clock for a move."""
        if self._given_up:
            raise _GivenUp
        self.move = place, time.monotonic()
        _tell_backstop(f"{self.timeout:g} {place}")

    def check(self) -> None:
        if not (move := self.move):
            return
        timeout = 0 if self._compiling.depth else self.timeout
        _tell_backstop(f"{timeout:g} {move[0]}")
        if 0 < timeout < time.monotonic() - max(move[1], self._compiling.ended):
            raise PlayerError(
                f"{move[0]}: it gave no answer within {timeout:g} s. If it needs longer, raise "
                f"{argument('move_timeout')} or {TIMEOUT_VARIABLE}; 0 sets no limit"
            )

    def submit(self, work: Callable[["Watchdog"], Result]) -> Future[Result]:
        context, future = copy_context(), Future[Result]()
        self._jobs.put((lambda: context.run(work, self), future))
        return future

    def give_up(self) -> None:
        # Python cannot end a thread, but this stops a loop that would go on taking the core.
        self._given_up = True
        ident, error = ctypes.c_ulong(self.thread.ident or 0), ctypes.py_object(_GivenUp)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, error)

    def _serve(self) -> None:
        with suppress(_GivenUp), event.install_listener("numba:compiler_lock", self._compiling):
            while not self._given_up:
                work, future = self._jobs.get()
                try:
                    future.set_result(work())
                except BaseException as error:
                    future.set_exception(error)


# Users' functions run one at a time. They need not be thread-safe, and would share the GIL anyway.
_ONE_AT_A_TIME = threading.Lock()
_watch: Watchdog | None = None
_last_timeout: tuple[str, PlayerError] | None = None


def watched(work: Callable[[Watchdog], Result], player: str, timeout: float) -> Result:
    """Run `work`, which tells the watch of each move that it begins."""
    global _watch, _last_timeout
    if _watch and threading.current_thread() is _watch.thread:
        return work(_watch)  # one player is asking another
    earlier = _last_timeout
    with _ONE_AT_A_TIME:
        # Batches that queued behind a game that hung must not each wait out the limit in turn.
        if _last_timeout and _last_timeout is not earlier and _last_timeout[0] == player:
            raise PlayerError(str(_last_timeout[1]))
        if not (_watch and _watch.thread.is_alive()):
            _watch = Watchdog()
        watch, _watch.timeout = _watch, timeout
        future = watch.submit(work)
        try:
            while not wait([future], _POLL_SECONDS).done:
                watch.check()
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt):
                note_player(error)
            elif isinstance(error, PlayerError):
                _last_timeout = player, error
            _watch = None
            watch.give_up()
            raise
        finally:
            _tell_backstop("")
        watch.move = None
        return future.result()


def note_player(interrupt: KeyboardInterrupt) -> None:
    """Add to an interrupt the move that a user's player is on, if one is playing."""
    if _watch and (move := _watch.move):
        place, began = move
        interrupt.add_note(f"It was waiting for {place}, for {time.monotonic() - began:.1f} s.")
