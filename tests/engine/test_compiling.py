"""The shortened compiler against numba's own, and what the user sees of compiling."""

import io
import threading
from contextlib import closing, contextmanager

import numba
import numpy as np
import pytest

from kaligen.caller import Caller, called_by, caller
from kaligen.cli import console
from kaligen.engine.jit.compiler import entry, kernel, routine
from kaligen.engine.jit.pipeline import EntryCompiler
from kaligen.engine.state import Counters
from kaligen.engine.stream import below
from tests.support import run_python

FIRST_OF_SPLITMIX = 0xE220A8397B1DCDAF  # from the state 0


@kernel
def _longer(one, other):
    return one if len(one) > len(other) else other


@routine
def _grown(numbers, counters):
    for _ in range(counters.moves):
        numbers = _longer(np.ones(len(numbers) + 1, np.int64), numbers)
    return numbers


class _Heard(Caller):
    def __init__(self):
        self.heard = []

    def start_compiling(self, name):
        self.heard.append(name)

    def end_compiling(self):
        self.heard.append("end")


def test_arrays_outlive_the_kernels_that_pass_them_and_the_caller_hears_once(tmp_path, monkeypatch):
    monkeypatch.setenv("KALIGEN_CACHE_DIR", str(tmp_path))

    @entry
    def grow_twice(numbers, steps):
        counters = Counters(0, steps, 0, 0, 0, 0)
        return _longer(_grown(_grown(numbers, counters), counters), numbers)

    progress, numbers = _Heard(), np.arange(3)
    with called_by(progress):
        same, grown = grow_twice(numbers, 0), grow_twice(numbers, 2)
    assert (same.tolist(), grown.tolist()) == ([0, 1, 2], [1] * 7)
    assert grown.base.refcount == 1
    assert grow_twice._compiler.pipeline_class is EntryCompiler
    assert progress.heard == ["grow twice", "end"]


def test_a_function_that_numba_compiles_in_its_own_way_can_call_kernels():
    progress = _Heard()
    with called_by(progress):
        drawn = numba.njit(lambda stream: below(stream, 1000)[1])(0)
    assert drawn == FIRST_OF_SPLITMIX * 1000 >> 64
    assert progress.heard == []


PLAIN = """
from numba.core.lowering import Lower

storevar = Lower.storevar
Lower.storevar = lambda *arguments, **keywords: storevar(*arguments, **keywords)

from kaligen.engine.jit.compiler import entry
from kaligen.engine.stream import scale

half = entry(lambda bound: scale(1 << 31, bound))
print(half(10), half(True), half._compiler.pipeline_class.__name__)
"""


def test_numba_s_own_compiler_steps_in_where_its_private_parts_have_changed(tmp_path):
    (tmp_path / "plain.py").write_text(PLAIN, encoding="utf-8")
    done = run_python(tmp_path / "plain.py", KALIGEN_CACHE_DIR=str(tmp_path / "cache"))
    assert done.stdout.split() == ["5", "0", "Compiler"]
    # Two builds were compiled, and one line says so.
    [notice] = done.stderr.splitlines()
    assert notice.startswith("Compiling the engine")


class _Screen(io.StringIO):
    def isatty(self):
        return True


HIDE_CURSOR, SHOW_CURSOR = "\x1b[?25l", "\x1b[?25h"


@pytest.fixture
def terminal(monkeypatch):
    """Called in the test itself, since pytest swaps the streams after its fixtures."""
    monkeypatch.setenv("TERM", "xterm")
    for name in ("TTY_COMPATIBLE", "TTY_INTERACTIVE", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)

    def switch_on():
        monkeypatch.setattr("sys.stderr", screen := _Screen())
        return screen

    return switch_on


@contextmanager
def _command_line():
    with closing(console.CommandLine()) as terminal, called_by(terminal):
        yield


def _start_compiling():
    thread = threading.Thread(target=caller().start_compiling, args=("run games",))
    thread.start()
    thread.join()


def test_compiling_shares_the_terminal_with_the_bar_of_the_work(terminal):
    screen = terminal()
    with _command_line(), caller().progress() as progress:
        _start_compiling()
        progress.start("Playing", 10)
        caller().end_compiling()
        assert SHOW_CURSOR not in screen.getvalue()
    shown = screen.getvalue()
    assert "Playing" in shown and "Compiling: run games" in shown
    assert (shown.count(HIDE_CURSOR), shown.count(SHOW_CURSOR)) == (1, 1)


def test_an_interrupt_gives_the_terminal_back_while_a_thread_still_compiles(terminal):
    screen = terminal()
    with pytest.raises(KeyboardInterrupt), _command_line():
        _start_compiling()
        bar = caller()
        raise KeyboardInterrupt
    shown = screen.getvalue()
    assert shown.rindex(SHOW_CURSOR) > shown.rindex(HIDE_CURSOR)
    bar.end_compiling()
    bar.start_compiling("advance")
    assert screen.getvalue() == shown


def test_a_terminal_shows_nothing_where_nothing_is_compiled(terminal):
    screen = terminal()
    with _command_line():
        pass
    assert screen.getvalue() == ""
