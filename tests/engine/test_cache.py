"""The disk cache of compiled kernels, on a copy of the engine with one small kernel of its own."""

import inspect
import pkgutil
from importlib import import_module

import pytest
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target

import kaligen
from tests.support import copy_of_package, run_python

PROBE = """
from kaligen.engine.jit.compiler import entry
from kaligen.engine.stream import scale

@entry
def halfway(bound):
    return scale(1 << 31, bound)
"""


@pytest.fixture
def probe(tmp_path):
    (copy_of_package(tmp_path) / "players" / "probe.py").write_text(PROBE, encoding="utf-8")

    def run(cache=tmp_path / "cache", first="pass"):
        script = f"{first}; from kaligen.players.probe import halfway; print(halfway(10))"
        done = run_python("-Bc", script, cwd=tmp_path, KALIGEN_CACHE_DIR=str(cache))
        return int(done.stdout), "Compiling" in done.stderr

    return run


def test_it_compiles_once_and_again_when_a_called_function_changes(probe, tmp_path):
    assert [probe(), probe()] == [(5, True), (5, False)]
    source = tmp_path / "kaligen" / "engine" / "stream.py"
    source.write_bytes(source.read_bytes().replace(b"bound) >> 32", b"bound) >> 31"))
    assert probe() == (10, True)


def test_it_compiles_again_when_the_compiler_s_own_folder_changes(probe, tmp_path):
    probe()
    with (tmp_path / "kaligen" / "engine" / "jit" / "bits.py").open(
        "a", encoding="utf-8"
    ) as source:
        source.write("# edited\n")
    assert [probe(), probe()] == [(5, True), (5, False)]


def test_a_damaged_cache_is_compiled_anew(probe, tmp_path):
    probe()
    [stored] = (tmp_path / "cache").iterdir()
    stored.write_bytes(stored.read_bytes()[:-100])
    assert [probe(), probe()] == [(5, True), (5, False)]


def test_it_runs_where_no_cache_can_be_written(probe, tmp_path):
    (tmp_path / "a file").touch()
    assert probe(tmp_path / "a file" / "cache") == (5, True)


def test_it_runs_uncached_where_numba_s_private_parts_have_changed(probe):
    probe()
    gone = "from numba.core.compiler import CompileResult as C; del C._rebuild, C._reduce"
    assert probe(first=gone) == (5, True)


def test_kernels_call_only_kernels_whose_sources_the_cache_watches():
    modules = [
        import_module(found.name) for found in pkgutil.walk_packages(kaligen.__path__, "kaligen.")
    ]
    context = cpu_target.typing_context
    context.refresh()

    def is_kernel(value):
        is_ours = callable(value) and getattr(value, "__module__", "").startswith("kaligen")
        return is_ours and (isinstance(value, Dispatcher) or context._get_global_type(value))

    def package(function):
        return function.__module__.rpartition(".")[0].removesuffix(".jit")

    kernels = {getattr(v, "py_func", v) for m in modules for v in vars(m).values() if is_kernel(v)}
    calls = {
        (package(kernel), package(callee))
        for kernel in kernels
        # The engine for games has no entry point, and a cache of its own.
        if inspect.isfunction(kernel) and not package(kernel).startswith("kaligen.ship.engine")
        for name in kernel.__code__.co_names
        if is_kernel(callee := kernel.__globals__.get(name))
    }
    assert ("kaligen.players", "kaligen.engine") in calls
    assert {(own, other) for own, other in calls if other not in (own, "kaligen.engine")} == set()
