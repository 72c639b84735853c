"""What users of the second release have on disk still works. It wrote all of its workspace."""

import json
import re
import shutil
from pathlib import Path

import pytest

import kaligen
from tests.release.transcript import HERE, Edit, comparable, differences, run, snapshot

WORKSPACE = HERE / "workspace-bc84d5a"
SCRIPT = (WORKSPACE / "README.md").read_text("utf-8").split("```")[1]
COMMANDS = re.findall(r"^kaligen (.*)", SCRIPT, re.MULTILINE)
SHIPPED = "levels/shipped.jsonl"
FIT = "reports/calibration/calibration.json"
PACKS = ["levels/mid.jsonl", "levels/desks", "levels/daily", "levels/story", "maps"]


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    shutil.copytree(WORKSPACE, tmp_path / "workspace")
    monkeypatch.chdir(tmp_path / "workspace")


def lines_of(name):
    return Path(name).read_text("utf-8").splitlines()


def succeeded(command):
    result = run(command)
    assert result.exit_code == 0, result.output
    return result


def test_every_stored_file_is_valid_and_current():
    results = [path.as_posix() for path in Path("reports").glob("*/*.json")]
    files = [*PACKS, *(name for name in results if not name.endswith("manifest.json"))]
    others = (
        "configs events.csv tuned.yaml tuned-boss.tmj levels/shipped.jsonl reports/baseline.json"
    )
    assert "Warning" not in succeeded(f"validate {others} {' '.join(files)}").output


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.split()[-1])
def test_the_same_command_again_needs_no_force_and_gives_the_same_files(command):
    """Only reports, kaligen's own version, the hashes of its code, and additions may differ."""
    before = snapshot()
    succeeded(command)
    after = snapshot()
    if command.endswith(SHIPPED):  # a single file has no checksum, and a lesson gains its words
        assert after.pop(f"{SHIPPED}.old") == before[SHIPPED]
        after[SHIPPED] = re.sub(rb'"title":"[^"]*","idea":"[^"]*",', b"", after[SHIPPED])
    if command.startswith("calibrate"):  # the release's intervals for patience were too narrow
        then, now = (json.loads(files[FIT]) for files in (before, after))
        for low, high in ((f"{it}_low", f"{it}_high") for it in ("patience", "patience_spread")):
            assert now[low] <= then[low] < then[high] <= now[high]
            now |= {low: then[low], high: then[high]}
        after[FIT] = json.dumps(now).encode()
    assert {name for name in after if name in before or "/plots/" not in name} == before.keys()
    changed = (name for name in before if before[name] != after[name])
    for name in (name for name in changed if not name.endswith((".md", ".html"))):
        old, new = comparable(name, after[name], before[name])
        if name.startswith("kit/"):  # it gains cases
            assert {*old.splitlines()} <= {*new.splitlines()}
        else:
            assert not differences(old, new), name


def test_a_report_that_was_edited_is_not_renewed_without_force():
    Edit("reports/run/report.md", "# ", "# My notes on ").apply()
    before = snapshot()
    result = run(next(command for command in COMMANDS if command.endswith("reports/run")))
    assert result.exit_code == 2 and "report.md was edited" in result.stderr
    assert snapshot() == before


def test_a_stored_run_differs_in_no_setting_from_the_same_games_played_now():
    played = "compare reports/run levels/mid.jsonl --players casual --games 12 --no-plots"
    assert "version" not in succeeded(f"{played} --out new").stdout
    again = "simulate levels/mid.jsonl --players casual --games 12 --no-plots --no-solve"
    assert "version" not in succeeded(f"{again} --out reports/new").stdout


def test_the_gate_passes_and_sees_no_change_but_to_the_code():
    verdict = json.loads(succeeded("check configs/gate.yaml --json").stdout)
    assert (verdict["verdict"], verdict["faults"]) == ("pass", [])
    for change in verdict["changes"].values():
        assert not any(found for kind, found in change.items() if kind != "code")


def test_the_campaign_keeps_its_levels_under_another_seed():
    stored = kaligen.load_levels("levels/story")
    assert kaligen.campaign("configs/story.yaml", out="levels/story", seed=99).levels == stored


def test_the_maps_hold_the_campaigns_levels():
    by_name = [
        {level.name: level for level in kaligen.load_levels(path)}
        for path in ("maps", "levels/story")
    ]
    assert by_name[0] == by_name[1] and len(by_name[0]) == 5


def test_the_stored_replays_and_solutions_still_play():
    files = ["levels/story/replays.jsonl", "reports/run/replays.jsonl"]
    stored = [json.loads(line)["result"] for name in files for line in lines_of(name)]
    printed = succeeded(f"replay {' '.join(files)} --json").stdout.splitlines()
    assert [json.loads(line) for line in printed] == stored != []
    solved = succeeded("replay reports/solved/solutions.jsonl --json").stdout.splitlines()
    assert [json.loads(line)["status"] for line in solved] == ["won"] * 3
