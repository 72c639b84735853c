"""What users of the release have on disk still works. The release wrote all of `workspace/`.

Results may gain keys and columns. Whatever else is meant to differ from the release is listed in
`since/`. After a deliberate change, run these tests with KALIGEN_RECORD=1, and read the diff.
"""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from tests.release.transcript import (
    HERE,
    WORKSPACE,
    Edit,
    comparable,
    differences,
    printed,
    run,
    snapshot,
    transcript,
)
from tests.support import run_python

PRINTED = WORKSPACE / "printed"
SINCE = HERE / "since"
UPGRADE = Edit("configs/workshop.yaml", "extends: normal", "extends: normal@1")

READING = {
    "validate": [
        "validate configs tuned.yaml attempts.csv fresh/configs reports/baseline.json",
        "validate levels/mid.jsonl levels/measured levels/ranked levels/plain levels/daily",
        "validate levels/story reports/run reports/harder reports/recorded reports/solved",
        "validate reports/sweep/sweep.json reports/tune/tune.json reports/analysis/analysis.json",
        "validate reports/compare/comparison.json reports/calibration/calibration.json",
        "validate reports/gate/check.json reports/farming/fitted-farmer.yaml",
    ],
    "show": [
        "show levels/ranked",
        "show levels/plain --level 2",
        "show levels/daily --level 2027-01-02",
        "show tuned.yaml --count 1",
    ],
    "gate": ["check configs/gate.yaml"],
    "gate-after-an-edit": [
        Edit("configs/workshop.yaml", "[2.5, 3.5]", "[4.5, 5.5]"),
        "check configs/gate.yaml",
    ],
    "campaign-after-an-edit": [
        Edit("configs/story.yaml", "[0.85, 0.5]", "{1: 0.85, 3: 0.62, 4: 0.2}"),
        "campaign configs/story.yaml --out levels/story --no-plots",
        "campaign configs/story.yaml --out levels/story --no-plots --force",
    ],
    "stale-after-an-edit": [
        Edit("levels/mid.jsonl", '"max_moves":60', '"max_moves":61'),
        "validate levels/mid.jsonl",
    ],
    "outdated-after-an-edit": [
        Edit("configs/workshop.yaml", "max_moves: 60", "max_moves: 61"),
        "simulate levels/measured --players casual --games 2 --no-plots --no-solve --out new",
    ],
    "report": ["report reports/recorded --no-plots", "report reports/harder --no-plots --json"],
    "compare": [
        "compare reports/run reports/harder --no-plots --out new",
        "compare reports/recorded levels/mid.jsonl --games 6 --no-plots --out newer",
    ],
    "replay": [
        "replay reports/run/replays.jsonl --json",
        "replay reports/run/replays.jsonl --level 4",
        "replay levels/story/replays.jsonl reports/farming/replays.jsonl --json",
        "replay reports/solved/solutions.jsonl --level 1",
    ],
    "calibrate": ["calibrate reports/recorded/replays.jsonl --games 20"],
}

WORKSHOP = "configs/workshop.yaml"
# For each folder: the command that wrote it, flags that change its output, and files in it whose
# place a user's own file may have taken.
FOLDERS = {
    "levels/measured": (
        f"generate {WORKSHOP} --count 3 --seed 8 --win-rate 0.4:0.9 --player configs/hoarder.yaml",
        "--count 2 --seed 9 --win-rate 0.5:1",
        ["workshop-0001.json"],
    ),
    "levels/plain": (
        "generate configs/every-rule.yaml --count 3",
        "--count 2 --seed 1",
        ["every-rule-0001.json", "every-rule-0003.json"],
    ),
    "levels/daily": (
        f"generate {WORKSHOP} --dates 2027-01-01:2027-01-03",
        "--dates 2027-01-03:2027-01-04 --seed 1",
        ["2027-01-03.json"],
    ),
    "levels/ranked": (
        "pack levels/story/levels.jsonl",
        "--level 1 --set max_moves=70",
        ["story-01.json", "story-03.json"],
    ),
    "levels/story": (
        "campaign configs/story.yaml",
        "--set max_moves=70 --no-plots",
        ["report.md", "slots.csv", "replays.jsonl", "levels.jsonl"],
    ),
    "reports/run": (
        "simulate levels/mid.jsonl --players casual,configs/hoarder.yaml --games 12",
        "--games 2 --table none --no-plots --no-solve",
        ["report.md", "games.csv"],
    ),
    "reports/gate": (
        "check configs/gate.yaml --junit reports/junit.xml",
        "--seed 2 --no-plots",
        ["report.md", "check.json"],
    ),
    "reports/solved": (
        "solve levels/mid.jsonl --budget 20000",
        "--level 1",
        ["solutions.jsonl"],
    ),
    "reports/sweep": (
        f"sweep {WORKSHOP} --vary spawn.rate=2:4 --steps 2 --count 30",
        "--seed 1 --no-plots",
        ["report.md", "sweep.csv", "report.html", "plots/score.png"],
    ),
    "reports/tune": (
        f"tune {WORKSHOP} --win-rate 0.4:0.6 --vary spawn.rate=2:6 --count 300 --out tuned.yaml",
        "--win-rate 0.3:1 --no-plots",
        ["report.md", "tune.json"],
    ),
    "reports/analysis": (
        f"analyze {WORKSHOP} --only limits --count 10 --games 4",
        "--seed 1 --no-plots",
        ["report.md", "levels.csv"],
    ),
    "reports/compare": (
        "compare reports/run reports/harder",
        "--no-plots",
        ["report.md", "comparison.json"],
    ),
    "reports/calibration": (
        "calibrate attempts.csv --levels levels/mid.jsonl --games 20",
        "--seed 1 --no-plots",
        ["report.md", "calibration.json"],
    ),
    "fresh": (
        "init --git-url https://example.com/team/kaligen.git --revision v0.1.0",
        "--revision v0.2.0",
        ["configs/easy.yaml"],
    ),
    "schemas": ("schema", None, ["level.schema.json"]),
    # The farmer's fit differs between machines, so this folder only meets another analysis.
    "reports/farming": (
        f"analyze {WORKSHOP} --only limits --count 10 --games 4 --no-plots",
        "",
        ["fitted-farmer.yaml"],
    ),
}
REPEATABLE = [folder for folder in FOLDERS if folder != "reports/farming"]
MINE = b"My own notes.\n"


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    shutil.copytree(WORKSPACE, tmp_path / "workspace")
    monkeypatch.chdir(tmp_path / "workspace")
    # A run is compared with the newest one before it, and git does not keep the times of files.
    Path("reports/harder/counts.zip").touch()
    UPGRADE.apply()


def command_for(folder, *flags):
    place = {"fresh": "", "reports/tune": "--report"}.get(folder, "--out")
    return " ".join(filter(None, [FOLDERS[folder][0], place, folder, *flags]))


def stored(kind, folder):
    return PRINTED / f"{kind}-{Path(folder).name}.txt"


def assert_as_released(stored, found, files=""):
    """`files` is what `changed_results` gives."""
    diff = differences(stored.read_text(encoding="utf-8"), found, context=0)
    assert_listed(stored.stem, "\n".join(filter(None, [diff, files])))


def assert_listed(name, diff):
    listed = SINCE / f"{name}.diff"
    if os.environ.get("KALIGEN_RECORD"):
        SINCE.mkdir(exist_ok=True)
        listed.write_bytes(f"{diff}\n".encode()) if diff else listed.unlink(missing_ok=True)
    expected = listed.read_text(encoding="utf-8") if listed.exists() else ""
    assert not differences(expected, diff), f"{name} differs from the release:\n{diff}"


def changed_results(before, after):
    """How the data files differ. Reports are for people, and the signature holds their wording."""
    parts = [f"removed {name}" for name in before if name not in after]
    for name, content in before.items():
        if after.get(name, content) != content and not name.endswith((".md", ".html")):
            diff = differences(*comparable(name, after[name], content), context=0)
            parts += [f"=== {name}", diff] if diff else []
    return "\n".join(parts)


def effect(command):
    """What a command does to the files. Of a refusal only the kind counts, not the wording."""
    before = snapshot()
    result = run(command)
    after = snapshot()
    lines = [f"=== kaligen {command}", f"exit {result.exit_code}"]
    if result.exit_code == 2:
        offer = re.search(r"(use|add|give|with) --force", result.stderr, re.IGNORECASE)
        lines.append("refused, and --force is offered" if offer else "refused outright")
    for name in sorted(before.keys() | after.keys()):
        whose = "the user's " if before.get(name) == MINE else ""
        if name not in after:
            lines.append(f"removed {whose}{name}")
        elif name not in before:
            lines.append(f"added {name}")
        elif before[name] != after[name] and (whose or result.exit_code == 2):
            lines.append(f"replaced {whose}{name}")
    return lines


def replacing(folder):
    """Other output goes to the folder: beside a user's files, and then onto each of them."""
    _, flags, places = FOLDERS[folder]
    original = Path.cwd().with_name("original")
    shutil.copytree(".", original)
    lines = []
    if flags is not None:
        strangers = [Path(folder, name) for name in ("notes.txt", "copy.md", "plots/mine.png")]
        for path in strangers:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(MINE)
        lines += effect(command_for(folder, flags))
        before = snapshot(folder)
        lines += effect(command_for(folder, flags, "--force"))
        assert snapshot(folder) != before
        assert all(path.read_bytes() == MINE for path in strangers)
    for name in places:
        shutil.rmtree(folder)
        shutil.copytree(original, ".", dirs_exist_ok=True)
        Path(folder, name).write_bytes(MINE)
        lines += [f"### {name} is the user's", *effect(command_for(folder, flags, "--force"))]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("name", READING)
def test_stored_files_read_as_under_the_release(name):
    assert_as_released(PRINTED / f"{name}.txt", transcript(READING[name], files=False))


def test_the_gate_passes_and_sees_no_change_but_to_the_code():
    result = run("check configs/gate.yaml --json")
    verdict = json.loads(result.stdout)
    assert (result.exit_code, verdict["verdict"], verdict["faults"]) == (0, "pass", [])
    for change in verdict["changes"].values():
        assert not any(found for kind, found in change.items() if kind != "code")


@pytest.mark.parametrize("flags", ["", "--seed 99"])
def test_the_campaign_keeps_its_levels(flags):
    # With another seed, a level that was dropped and searched for again could not come back.
    before = snapshot("levels/story")
    result = run(command_for("levels/story", "--no-plots --force", flags))
    assert result.exit_code == 0, result.output
    for name in ("levels/story/levels.jsonl", "levels/story/replays.jsonl"):
        assert Path(name).read_bytes() == before[name]


@pytest.mark.parametrize("pack", ["mid.jsonl", "measured", "ranked", "plain", "daily", "story"])
def test_stored_levels_are_neither_stale_nor_outdated(pack):
    playing = f"simulate levels/{pack} --players casual --games 1 --no-plots --no-solve --out new"
    for command in (f"validate levels/{pack}", playing):
        result = run(command)
        assert result.exit_code == 0, result.output
        assert "Warning" not in result.output


@pytest.mark.parametrize(
    ("pack", "flags"),
    [("mid.jsonl", ""), ("ranked", ""), ("measured", "--player configs/hoarder.yaml")],
)
def test_measuring_again_gives_the_stored_figures(pack, flags):
    before = snapshot("levels")
    result = run(f"pack levels/{pack} --remeasure --out levels/{pack} --force {flags}")
    assert result.exit_code == 0, result.output
    assert snapshot("levels") == before


@pytest.mark.parametrize("folder", ["reports/run", "reports/harder"])
def test_a_run_gives_its_reports_again_from_its_counts(folder):
    before = snapshot(folder)
    for name in ("report.md", "levels.csv"):
        Path(folder, name).unlink()
    result = run(f"report {folder}" + " --no-plots" * (f"{folder}/report.html" not in before))
    assert result.exit_code == 0, result.output
    assert_listed(f"report-{Path(folder).name}", changed_results(before, snapshot(folder)))


def test_a_program_on_the_public_api_prints_the_same():
    for name in ("easy", "normal"):
        text = Path("program.py").read_text(encoding="utf-8")
        Path("program.py").write_text(text.replace(f'"{name}"', f'"{name}@1"'), encoding="utf-8")
    found = run_python("program.py", cwd=Path.cwd(), PYTHONUTF8="1").stdout
    assert_as_released(PRINTED / "program.txt", found)


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("check configs/gate.yaml", 1),
        ("campaign configs/story.yaml --out levels/story --no-plots", 2),
        ("show levels/ranked", 0),
    ],
)
def test_before_the_upgrade_step_each_command_names_it(command, status):
    Edit(UPGRADE.path, UPGRADE.new, UPGRADE.old).apply()
    before, result = snapshot(), run(command)
    assert result.exit_code == status and snapshot() == before
    assert "rite normal@1 in its place" in " ".join(result.output.split())


@pytest.mark.parametrize("folder", REPEATABLE)
def test_the_same_command_again_gives_the_same_folder(folder):
    before = snapshot()
    result = run(command_for(folder))
    if folder == "fresh":  # the built-in profiles have other scores now, which is other data
        assert "--force" in result.stderr and snapshot() == before
        result = run(command_for(folder, "--force"))
    elif f"{folder}/counts.zip" not in before:  # only a run had checksums
        after = snapshot()
        for name in (name for name in before if after.get(name) != before[name]):
            assert after[f"{name}.old"] == before[name]
    # Which plots are drawn anew, and so what the note on them says, depends on matplotlib.
    found = re.sub(r"Warning: \S+ was renewed.*\n?", "", printed(command_for(folder), result))
    found = found.removesuffix("--- standard error\n")
    assert_as_released(stored("again", folder), found, changed_results(before, snapshot()))


@pytest.mark.parametrize("folder", FOLDERS)
def test_its_own_files_are_replaced_and_a_users_are_treated_as_by_the_release(folder):
    assert_as_released(stored("replacing", folder), replacing(folder))
