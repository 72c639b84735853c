import json
from pathlib import Path

import pytest

from tests.support import read_cases

PROFILE = """\
name: mine
board: {width: 6, height: 6, pieces: 8}
targets: {count: [1, 2], six_square_share: 0}
spawn: {rate: 2}
"""


@pytest.fixture
def simulate(kaligen):
    """A small run on mine.yaml or pack.jsonl. Later flags override earlier ones."""
    Path("mine.yaml").write_text(PROFILE, encoding="utf-8")
    lines = [json.dumps(level) + "\n" for level in read_cases("medium")[:4]]
    Path("pack.jsonl").write_text("".join(lines), encoding="utf-8")

    def run(*arguments, status=0, solve=False, plots=False):
        flags = ["--count", 4, "--games", 10, "--players", "random,casual"]
        flags += ["--no-solve"] * (not solve) + ["--no-plots"] * (not plots)
        return kaligen("simulate", *flags, *arguments, status=status)

    return run


@pytest.fixture
def contents():
    def read(folder):
        paths = (path for path in Path(folder).rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}

    return read
