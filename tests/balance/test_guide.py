"""The guide's files and commands, in order, at a small size."""

import re
import shlex
from pathlib import Path

from kaligen.formats.level_reading import load_levels
from tests.support import ROOT

COMMIT = "0123456789abcdef0123456789abcdef01234567"
SMALL_FLAGS = {
    "simulate": "--count 3 --games 3 --no-plots --no-solve",
    "sweep": "--count 10 --steps 3 --no-plots",
    "tune": "--count 600 --no-plots",
    "analyze": "--count 20 --games 2 --quick",
    "campaign": "--no-plots",
    "funnel": "--games 50 --no-plots",
}
SMALL_FILES = {
    "levels: 30": "levels: 4",
    "    par: 5\n": "",  # the guide's gentler lesson takes 2,000 candidates to find
    "pieces: 9": "pieces: 10",
    "tolerance: 0.05": "tolerance: 0.15",
    "{win_rate: 0.15}": "{win_rate: 0.3}",
    "{win_rate: 0.03}": "{win_rate: 0.1}",
}


def test_the_guide_works(kaligen, monkeypatch):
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
            Path(block.splitlines()[0].removeprefix("# ")).write_text(block, encoding="utf-8")
            continue
        for line in block.replace("\\\n", "").splitlines():
            program, *arguments = shlex.split(line, comments=True)
            if program == "cd":
                monkeypatch.chdir(*arguments)
                continue
            fails = line.endswith("# exits 1")
            result = kaligen(*arguments, *SMALL_FLAGS.get(arguments[0], "").split(), status=fails)
            failures += [result.stdout] * fails

    assert COMMIT in Path(".github/workflows/balance.yml").read_text(encoding="utf-8")
    lesson, *others = load_levels(Path("levels/story/levels.jsonl"))
    assert len(others) == 3 and lesson.needs == ("group",)
    assert lesson.measured["win_rate"] > 0.3  # or the funnel loses everyone at the first level
    (failure,) = failures
    assert re.search(r"Cause.*spawn\.rate", failure)
