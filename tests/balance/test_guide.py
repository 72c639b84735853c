"""The guide's files and commands, in order, at a small size."""

import random
import re
import shlex
from pathlib import Path

from kaligen.balance.campaign import mending, outlook, survey
from kaligen.formats.level_reading import load_levels
from tests.support import ROOT

COMMIT = "0123456789abcdef0123456789abcdef01234567"
SMALL_FLAGS = {
    "simulate": "--count 3 --games 3 --no-plots --no-solve",
    "sweep": "--count 10 --steps 3 --no-plots",
    "tune": "--count 600 --no-plots",
    "analyze": "--count 20 --games 2 --quick",
    "campaign": "--no-plots",
    "calibrate": "--games 100 --no-plots",
    "funnel": "--games 50 --no-plots",
}
SMALL_FILES = {
    "levels: 30": "levels: 4",
    "frozen: [1, 30]": "frozen: [1, 4]",
    "levels: 40": "levels: 5",
    "{31: 0.8, 40: 0.5}": "{5: 0.8}",
    "    par: 5\n": "",  # the guide's gentler lesson takes 2,000 candidates to find
    "pieces: 9": "pieces: 10",
    "levels: [28, 30]": "levels: 4",
    "tolerance: 0.05": "tolerance: 0.15",
    "{win_rate: 0.15}": "{win_rate: 0.3}",
    "{win_rate: 0.03}": "{win_rate: 0.1}",
}
PACK = Path("levels/story/levels.jsonl")


def save(block):
    """The first line names the file. After "In", the block's keys join those that it has."""
    path = Path(block.splitlines()[0].split()[-1])
    if block.startswith("# In "):
        keys = "|".join(re.findall(r"^\w+:", block, re.MULTILINE))
        block = re.sub(rf"(?m)^({keys}).*\n", "", path.read_text(encoding="utf-8")) + block
    path.write_text(block, encoding="utf-8")


def export_analytics(levels):
    """Made-up players, who find level 1 easy and the last hard, and leave after six losses."""
    chance, rows = random.Random(0), ["user_id,level,success"]
    rates = [0.95, *(level.measured["win_rate"] for level in levels[1:-1]), 0.3]
    for player in range(300):
        for level, rate in zip(levels, rates, strict=True):
            for _ in range(6):
                rows.append(f"{player},{level.name},{(won := chance.random() < rate)}")
                if won:
                    break
            else:
                break
    Path("analytics.csv").write_text("\n".join(rows), encoding="utf-8")


def test_the_guide_works(kaligen, monkeypatch):
    monkeypatch.setattr(survey, "_MOST_GAMES", 30)
    monkeypatch.setattr(outlook, "_MOST_GAMES", 1000)
    monkeypatch.setattr(mending, "_GAMES", 1000)
    guide = (ROOT / "docs" / "guide.md").read_text(encoding="utf-8")
    for full, small in SMALL_FILES.items():
        assert full in guide
        guide = guide.replace(full, small)

    # The guide starts in a clone of kaligen, whose commit the shell fills in.
    guide = guide.replace("$(git rev-parse HEAD)", COMMIT)
    Path("clone").mkdir()
    monkeypatch.chdir("clone")

    failures = []
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", guide, re.MULTILINE | re.DOTALL):
        if language == "yaml":
            save(block)
            continue
        for line in block.replace("\\\n", "").splitlines():
            program, *arguments = shlex.split(line, comments=True)
            if program == "cd":
                monkeypatch.chdir(*arguments)
                continue
            if arguments[0] == "calibrate":
                export_analytics(shipped := load_levels(PACK))
            fails = line.endswith("# exits 1")
            result = kaligen(*arguments, *SMALL_FLAGS.get(arguments[0], "").split(), status=fails)
            failures += [result.stdout] * fails

    assert COMMIT in Path(".github/workflows/balance.yml").read_text(encoding="utf-8")
    lesson, *others = levels = load_levels(PACK)
    assert len(others) == 4 and lesson.needs == ("group",)
    assert [level.name for level in levels[:4]] == [level.name for level in shipped]
    mended = ["mends" in level.origin for level in levels[:4]]
    assert mended == [old != new for old, new in zip(shipped, levels, strict=False)] and mended[3]
    assert lesson.measured["win_rate"] > 0.3  # or the funnel loses everyone at the first level
    assert levels[3].measured["expect"] and levels[3].name in Path("playtest.html").read_text(
        "utf-8"
    )
    (failure,) = failures
    assert re.search(r"Cause.*spawn\.rate", failure)
