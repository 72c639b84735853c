"""Output with the same data is renewed without force, and a command keeps to its own files."""

import json
import shutil
from pathlib import Path

import pytest

from kaligen.store.manifest import checksum, manifest_text, read_manifest
from kaligen.store.sameness import is_same_level, is_same_result
from tests.support import ROOT, files_in

RELEASES = ROOT / "tests" / "release"
SWEEP = "sweep easy --vary spawn.rate=1:2 --steps 2 --count 2 --no-plots --out out"
RESULT = {
    "request": {"seed": 1, "aim": {"low": 0.4}, "players": [{"version": 1}, {"version": "ab12"}]},
    "win_rate": 0.5,
    "win_rate_low": 0.4,
    "message": "It is won half the time.",
    "verdict": "pass",
}


@pytest.fixture
def run(kaligen):
    return lambda command, status=0: kaligen(*command.split(), status=status)


def as_by_another_release(file, content):
    """Change a file, and its checksum with it."""
    file = Path(file)
    file.write_bytes(content)
    (manifest,) = Path(file.parts[0]).glob(".*.manifest")
    listed = read_manifest(manifest) | {"/".join(file.parts[1:]): checksum(file)}
    manifest.write_text(manifest_text(listed), encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ('"verdict"', '"drag": 3, "verdict"', True),
        ('"win_rate_low": 0.4', '"win_rate_low": 0.3', True),
        ("half the time", "in half of its games", True),
        ('"version": 1', '"version": 2', True),
        ("ab12", "cd34", False),
        ('"low": 0.4', '"low": 0.3', False),
        ("0.5", "0.51", False),
        ('"pass"', '"fail"', False),
        ('"verdict"', '"outcome"', False),
    ],
)
def test_what_counts_as_the_same_result(old, new, is_same):
    assert is_same_result(RESULT, json.loads(json.dumps(RESULT).replace(old, new))) == is_same


def test_a_level_may_gain_notes_but_no_rule_and_may_lose_nothing():
    level = {"rules": {"max_moves": 9}, "measured": {"par": 3}, "origin": {"seed": 1, "index": 2}}
    assert is_same_level(level, level | {"measured": {"par": 3, "ranks": [1]}, "title": "Go"})
    for change in ({"rules": {"max_moves": 9, "win": 1}}, {"measured": {}}, {"ranks": [1]}):
        assert not is_same_level(level, level | change)
    assert not is_same_level(level, level | {"origin": {"seed": 2, "index": 2}})


def test_reports_and_tables_are_renewed_unless_edited_or_of_other_figures(run):
    run(SWEEP)
    now, data = files_in("out"), json.loads(Path("out/sweep.json").read_bytes())
    data.popitem()
    as_by_another_release("out/sweep.json", json.dumps(data).encode())
    as_by_another_release("out/sweep.csv", b"fewer,columns\n")
    as_by_another_release("out/dropped.csv", b"no longer written\n")
    Path("out/report.md").write_bytes(b"My notes\n" + now["report.md"])
    assert "report.md, which was edited" in run(SWEEP, 2).stderr
    as_by_another_release("out/report.md", b"other words")
    run(SWEEP)
    assert files_in("out") == now
    as_by_another_release("out/sweep.json", json.dumps(data | {"figure": 1}).encode())
    assert "--force" in run(SWEEP, 2).stderr


def test_without_a_checksum_the_old_file_is_kept_and_no_kept_one_is_replaced(run):
    run(SWEEP)
    now = Path("out/report.md").read_bytes()
    for words, kept in ((b"one", "report.md.old"), (b"two", "report.md.old2")):
        Path("out/.kaligen-sweep.manifest").unlink()
        Path("out/report.md").write_bytes(words + now)
        assert kept in run(SWEEP).stderr
        assert Path("out", kept).read_bytes() == words + now
    run(f"{SWEEP} --seed 1 --force")
    assert Path("out/report.md.old").read_bytes() == b"one" + now


def test_a_replays_page_and_a_schema_are_renewed_only_by_their_like(run):
    shutil.copy(RELEASES / "workspace/reports/run/replays.jsonl", ".")
    for command, other, file in (
        ("replay replays.jsonl --level 1", "replay replays.jsonl --level 2", Path("game.html")),
        ("schema level", "schema gate", Path("schema.json")),
    ):
        run(f"{command} --out {file}")
        now = file.read_bytes()
        file.write_bytes(now + b" \n")
        assert "--force" in run(f"{other} --out {file}", 2).stderr
        run(f"{command} --out {file}")
        assert (file.read_bytes(), Path(f"{file}.old").read_bytes()) == (now, now + b" \n")


@pytest.mark.parametrize("file", [Path("board.png"), Path("board.svg")])
def test_a_picture_is_renewed_only_if_it_may_show_the_same_boards(run, file):
    run(f"show easy --level 1 --out {file}")
    now = file.read_bytes()
    assert "--force" in run(f"show easy --level 2 --out {file}", 2).stderr
    file.write_bytes(now.replace(b"kaligen", b"another").replace(b"Kali", b"Mine"))
    assert "--force" in run(f"show easy --level 1 --out {file}", 2).stderr
    file.write_bytes(unstamped := now.replace(b"Kali boards", b"           "))
    assert "--force" in run(f"show easy --level 1:2 --out {file}", 2).stderr
    run(f"show easy --level 1 --out {file}")
    assert (file.read_bytes(), Path(f"{file}.old").read_bytes()) == (now, unstamped)


@pytest.mark.parametrize("release", ["workspace", "workspace-bc84d5a"])
def test_no_command_takes_the_report_of_another(run, release):
    shutil.copytree(RELEASES / release / "levels/story", "story")
    before = files_in("story")
    run("conformance --out story --force")
    assert before.items() <= files_in("story").items()
    shutil.copytree(RELEASES / "workspace-bc84d5a/configs", "configs")
    for command in (
        "compare easy hard --count 2",
        "funnel story --audience configs/audience.yaml",
        "sweep easy --vary spawn.rate=1:2",
    ):
        assert "report.md is in the way" in run(f"{command} --out story --force", 2).stderr


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("analyze easy --only losses --out out", "losses.jsonl"),
        ("tune easy --level 1 --win-rate 0.5 --out t.json --report out", "closest.json"),
    ],
)
def test_a_users_file_in_the_way_is_refused_before_any_game(run, write, monkeypatch, command, name):
    write(f"out/{name}", "mine")
    monkeypatch.delattr("kaligen.options.Options.working")
    assert f"{name} is in the way" in run(command, 2).stderr
