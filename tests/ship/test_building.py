"""Targets, the cache, failures, and builds from a changed source."""

import json
import subprocess

import pytest

from kaligen.engine.jit.bits import WIDE
from kaligen.engine.jit.slots import new_buffer
from kaligen.ship.engine import building
from kaligen.ship.engine.portable.interface import SCRATCH_BYTES
from kaligen.ship.engine.portable.targets import full_triple
from kaligen.ship.engine.templates import EXAMPLE_LEVEL
from kaligen.solve.hopeless import POSITIONS
from kaligen.solve.nodes import node_bytes
from tests.formats.test_new_rule import with_new_rule
from tests.ship.drivers import Command, node_driver, require, start
from tests.support import ROOT, insert, run_python


@pytest.mark.parametrize(
    ("given", "full"),
    [
        ("aarch64-linux-android", "aarch64-unknown-linux-android"),
        ("armv7a-linux-androideabi21", "armv7a-unknown-linux-androideabi21"),
        (" X86_64-pc-windows-msvc", "x86_64-pc-windows-msvc"),
        ("x86_64-w64-mingw32", "x86_64-w64-windows-gnu"),
        ("arm64-apple-ios13.0-simulator", "arm64-apple-ios13.0-simulator"),
    ],
)
def test_a_target_is_named_as_toolchains_name_it(given, full):
    assert full_triple(given) == full


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--for c --target android", "such as x86_64-linux-gnu"),
        ("--for c --target s390x-linux-gnu", "not a target"),
        ("--for c --target aarch64-apple-ios-sim", "not a target"),
        ("--for js --target x86_64-linux-gnu", "--target is for C"),
    ],
)
def test_a_bad_target_is_refused_before_any_work(kaligen, tmp_path, flags, cause):
    assert cause in kaligen("engine", *flags.split(), "--out", "kali", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_the_search_in_javascript_has_room_for_its_positions():
    assert len(new_buffer(node_bytes(WIDE), POSITIONS)) <= SCRATCH_BYTES


def test_each_stage_is_cached_until_its_file_is_damaged(monkeypatch, tmp_path):
    stages = []

    def stage(*arguments, given=b""):
        stages.append(arguments)
        return given + repr(arguments).encode()

    monkeypatch.setattr(building, "_stage", stage)
    monkeypatch.setenv("KALIGEN_CACHE_DIR", str(tmp_path / "cache"))
    build = building.build.__wrapped__
    first, _, again = map(build, "aba")
    assert first == again and stages == [(), ("a",), ("b",)]
    [path] = (tmp_path / "cache").glob("shipped-a-*.z")
    path.write_bytes(path.read_bytes()[:-1])
    assert build("a") == first and stages[3:] == [("a",)]
    monkeypatch.setenv("KALIGEN_CACHE_DIR", str(path / "cannot be made"))
    assert build("a") == first and stages[4:] == [(), ("a",)]


def test_the_users_settings_for_numba_do_not_reach_a_build(monkeypatch):
    def run(words, env, **_):
        return subprocess.CompletedProcess(words, 0, json.dumps(env, sort_keys=True).encode())

    monkeypatch.setattr(subprocess, "run", run)
    plain = building._stage()
    for name in ("NUMBA_BOUNDSCHECK", "NUMBA_OPT", "NUMBA_CPU_FEATURES", "PYTHONHASHSEED"):
        monkeypatch.setenv(name, "1")
    assert building._stage() == plain
    assert json.loads(plain)["NUMBA_BOUNDSCHECK"] == "0"


def test_a_change_in_numbas_private_parts_is_named(tmp_path):
    change = "from numba.np import arrayobj\ndel arrayobj.populate_array\n"
    (tmp_path / "sitecustomize.py").write_text(change, encoding="utf-8")
    place = {"PYTHONPATH": f"{tmp_path}:{ROOT}", "KALIGEN_CACHE_DIR": str(tmp_path / "cache")}
    command = ("-m", "kaligen", "engine", "--for", "js", "--out", tmp_path / "kali")
    said = " ".join(run_python(*command, status=2, **place).stderr.split())
    assert "numba's private parts" in said and "populate_array" in said
    assert "Traceback" not in said and not (tmp_path / "kali").exists()


def test_a_new_rule_needs_no_edit_here(tmp_path):
    require("node")
    package = with_new_rule(tmp_path)
    # The two searches take most of a build's time.
    calls = package / "ship" / "engine" / "portable" / "calls.py"
    insert(calls, "    code = hinted_action(", "    return OK\n")
    insert(calls, "    return int(games[0].status == PLAYING and every_line", "    return 0\n")
    command = ("-m", "kaligen", "engine", "--for", "js", "--out", "kali")
    run_python(*command, cwd=tmp_path, PYTHONPATH=str(tmp_path))

    def tipped(tip):
        return start(EXAMPLE_LEVEL | {"format": "kali-level/3", "rules": {"score": {"tip": tip}}})

    move = [Command("play", "f2-d2"), Command("result")]
    answers = node_driver(tmp_path / "kali")(
        [start(EXAMPLE_LEVEL), *move, tipped(75), *move, tipped(-1)]
    )
    assert answers[5]["score"] == answers[2]["score"] + 75
    assert "rules.score.tip: expected" in json.dumps(answers[6])
