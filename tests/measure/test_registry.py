"""A figure is declared once, and all that reports or guards figures follows."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from kaligen.engine.records import encode_levels
from kaligen.figures import SCORE_PARTS
from kaligen.formats.level_reading import load_levels
from kaligen.formats.level_settings import apply_settings
from kaligen.players import load_player
from kaligen.players.games import play_games
from tests.support import CASES, copy_of_package, insert

GATE = """\
sources: [pack.jsonl]
players: [random]
tolerance: {}
level_tolerance: {}
expect: [{source: pack.jsonl, mean_actions: %s}]
"""


def test_the_parts_add_up_to_the_score():
    levels = load_levels(CASES / "medium.jsonl")[:10]
    bonuses = {"score.win": 500, "score.spare_move": 3, "score.link": 7}
    records = encode_levels([apply_settings(level, bonuses) for level in levels])
    rows = play_games(records, load_player("casual"), 1, 0, 20)
    assert all(rows[part.name].any() for part in SCORE_PARTS)
    assert np.array_equal(sum(part.sign * rows[part.name] for part in SCORE_PARTS), rows["score"])


def test_one_entry_and_one_line_of_the_kernel_give_a_new_figure(kaligen, tmp_path):
    lines = (CASES / "heavy.jsonl").read_text(encoding="utf-8").splitlines(keepends=True)
    (tmp_path / "pack.jsonl").write_text("".join(lines[:3]), encoding="utf-8")
    flags = ("pack.jsonl", "--players", "random", "--games", "20", "--no-solve", "--no-plots")
    kaligen("simulate", *flags, "--out", "before")

    package = copy_of_package(tmp_path / "source")
    insert(package / "figures.py", ")\nCOLUMN_NAMES", '    Column("actions", "all actions"),\n')
    insert(
        package / "players" / "game_loop.py",
        "                turn += 1\n",
        "                row.actions += 1\n",
    )

    def changed(*arguments):
        environment = os.environ | {"PYTHONPATH": str(package.parent)}
        command = [sys.executable, "-m", "kaligen", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment, check=False).returncode

    assert changed("simulate", *flags, "--out", "run") == 0
    games = pd.read_csv(tmp_path / "run" / "games.csv")
    assert games.columns[-1] == "actions"
    assert games["actions"].equals(games["moves"] + games["specials_used"])
    mean = games["actions"].mean()
    (result,) = json.loads((tmp_path / "run" / "summary.json").read_bytes())["results"]
    assert result["mean_actions"] == pytest.approx(mean)
    assert f"| random | {mean:.1f} |" in (tmp_path / "run" / "report.md").read_text("utf-8")

    for band, status in (([mean / 2, mean * 2], 0), ([mean * 2, mean * 3], 1)):
        (tmp_path / "gate.yaml").write_text(GATE % json.dumps(band), encoding="utf-8")
        assert changed("check", "gate.yaml") == status

    # A run from before the figure was added does not pass for one in which it was 0.
    assert changed("report", "before") == 0
    assert "| random | - |" in (tmp_path / "before" / "report.md").read_text("utf-8")
    assert "mean_actions" not in (tmp_path / "before" / "summary.json").read_text("utf-8")
