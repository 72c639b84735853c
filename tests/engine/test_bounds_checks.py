"""`make test-bounds` relies on NUMBA_BOUNDSCHECK=1 reaching every kind of index in a kernel."""

from tests.support import run_python

PROBE = """
import sys

import numpy as np

from kaligen.engine.jit.compiler import entry, kernel
from kaligen.engine.jit.slots import in_buffer, new_buffer, on_stack


@kernel
def put(places, index):
    places[index] = 1


@entry
def write(where, index, array, buffer):
    if where == 0:
        put(array, index)
    elif where == 1:
        put(on_stack(0, 4), index)
    else:
        put(in_buffer(0, buffer), index)


for index in map(int, sys.argv[1:]):
    for where in range(3):
        try:
            write(where, index, np.zeros(4), new_buffer(8, 4))
            print("ok")
        except IndexError:
            print("caught")
"""


def test_a_stray_index_is_caught_and_the_two_builds_are_cached_apart(tmp_path):
    (tmp_path / "probe.py").write_text(PROBE, encoding="utf-8")

    def run(checks, *indexes):
        variables = {"KALIGEN_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_BOUNDSCHECK": checks}
        done = run_python(tmp_path / "probe.py", *indexes, **variables)
        return done.stdout.split(), "Compiling" in done.stderr

    assert run("0", 3) == (["ok"] * 3, True)
    assert run("1", 3, 4) == (["ok"] * 3 + ["caught"] * 3, True)
    assert run("0", 3) == (["ok"] * 3, False)
    assert len(list((tmp_path / "cache").iterdir())) == 2
