"""The recipe for a new rule setting, followed on a copy of the source."""

import json
import shutil

import pytest

from tests.release.transcript import WORKSPACE
from tests.support import copy_of_package, insert, run_python

DECLARATION = '    tip: int = _rule("score.tip", POINTS, 0, "Paid for each move.", since=3)\n'
GATE = "{sources: [mine.yaml, mine.jsonl], players: [random], tolerance: {mean_score: 300}}"


def with_new_rule(folder):
    package = copy_of_package(folder)
    insert(package / "engine" / "level.py", "\n\nRULE_SETTINGS = {", DECLARATION)
    insert(package / "engine" / "rules.py", " - rules.move_cost, counters.moves", " + rules.tip")
    return package


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return with_new_rule(tmp_path_factory.mktemp("source")).parent


@pytest.fixture
def changed(source, tmp_path):
    def run(command, status=0):
        arguments = ("-m", "kaligen", *command.split())
        return run_python(*arguments, cwd=tmp_path, status=status, PYTHONPATH=str(source)).stdout

    return run


def test_at_its_default_it_changes_no_file_and_no_hash(kaligen, changed, tmp_path):
    for command, name in (
        ("generate normal --count 2 --out {}/pack.jsonl", "pack.jsonl"),
        ("init {}", "configs/normal.yaml"),
    ):
        kaligen(*command.format("before").split())
        changed(command.format("after"))
        assert (tmp_path / "after" / name).read_bytes() == (tmp_path / "before" / name).read_bytes()
    shutil.copy(WORKSPACE / "levels" / "mid.jsonl", tmp_path)
    assert "ok" in changed("validate mid.jsonl")
    changed("pack mid.jsonl --set score.tip=1 --out tipped.jsonl")
    assert "stale" in changed("validate tipped.jsonl", status=1)


def test_files_flags_schemas_and_the_engine_all_follow(kaligen, changed, tmp_path):
    changed("generate normal --set score.tip=70 --out one.json")
    level = json.loads((tmp_path / "one.json").read_bytes())
    assert (level["format"], level["rules"]["score"]["tip"]) == ("kali-level/3", 70)
    assert "Upgrade kaligen" in kaligen("show", "one.json", status=2).stderr
    changed("pack one.json --set score.tip=-1 --out other.json", status=2)
    for kind in ("level", "profile"):
        tip = json.loads(changed(f"schema {kind}"))["$defs"]["Score"]["properties"]["tip"]
        assert (tip["default"], tip["description"]) == (0, "Paid for each move.")


def test_a_gate_recorded_before_it_existed_names_it_as_the_cause(kaligen, changed, tmp_path):
    (tmp_path / "mine.yaml").write_text("max_moves: 20", encoding="utf-8")
    (tmp_path / "gate.yaml").write_text(GATE, encoding="utf-8")
    kaligen("generate", "normal", "--count", 2, "--set", "max_moves=20", "--out", "mine.jsonl")
    kaligen("check", "gate.yaml", "--update-baseline")
    changed("check gate.yaml")
    (tmp_path / "mine.yaml").write_text("{max_moves: 20, score: {tip: 70}}", encoding="utf-8")
    changed("pack mine.jsonl --set score.tip=60 --out mine.jsonl --force")
    verdict = changed("check gate.yaml", status=1)
    assert "Cause: score.tip 0 -> 70" in verdict and "score.tip 0 -> 60" in verdict
