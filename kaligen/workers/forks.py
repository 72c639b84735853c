"""Work that holds Python's global lock and cannot be pickled, done in a copy of the process."""

import atexit
import ctypes
import gc
import io
import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn, TypeVar

Reply = TypeVar("Reply")

_SET_PARENT_DEATH_SIGNAL = 1
_NICENESS = 2


@contextmanager
def forked(work: Callable[[], Reply], wanted: bool = True) -> Iterator[Callable[[], Reply]]:
    """Start the work, and give a function that waits for its result.

    If there is no copy, or it fails, that function does the work itself, so errors are raised as
    usual. The work may change nothing and run no kernel, since the copy has no other threads.
    """
    # Windows cannot fork, and macOS's own libraries do not survive it.
    if not wanted or sys.platform != "linux" or not (started := _start(work)):
        yield work
        return
    child, pipe = started

    def result() -> Reply:
        try:
            reply: Reply = pickle.load(pipe)
        except (EOFError, pickle.UnpicklingError):
            return work()
        return reply

    try:
        yield result
    finally:
        pipe.close()
        # Both fail if the program that started kaligen ignores SIGCHLD: the copy is gone by then.
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _start(work: Callable[[], object]) -> tuple[int, io.BufferedReader] | None:
    parent, (reading, writing) = os.getpid(), os.pipe()
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            child = os.fork()
        if not child:
            _serve(work, parent, writing)
    except OSError:  # too many processes, or too little memory
        os.close(reading)
        return None
    finally:
        if os.getpid() != parent:  # Ctrl-C came before the copy was ready for it
            os._exit(1)
        os.close(writing)
    return child, os.fdopen(reading, "rb")


def _serve(work: Callable[[], object], parent: int, writing: int) -> NoReturn:
    try:
        # The copy holds its parent's file locks, so it must not outlive it.
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
        # The parent's own work cannot be shared out, so it should have a core to itself.
        os.nice(_NICENESS)
        # A finaliser or a stream may need a lock that was another thread's at the fork.
        gc.freeze()
        sys.stdout = sys.stderr = io.StringIO()
        if os.getppid() == parent:
            with os.fdopen(writing, "wb") as pipe:
                pipe.write(pickle.dumps(_tidily(work)))
    finally:
        os._exit(0)


def _tidily(work: Callable[[], Reply]) -> Reply:
    """Run the exit handlers that the work adds, such as matplotlib's for its temporary folder.

    They run now because the copy is killed once it has replied. The parent's handlers are not run.
    """
    atexit._clear()
    try:
        return work()
    finally:
        atexit._run_exitfuncs()
