import json
from pathlib import Path

import pandas as pd
import pytest

from kaligen.formats.replay import load_replays, play_replay
from kaligen.generate.loading import load_sources
from kaligen.measure import skill
from kaligen.simulate import source_run, verdicts
from kaligen.simulate.stored_run import load_run
from kaligen.workers import open_workers
from tests.support import CASES, read_cases


def test_verdicts_are_the_solvers_and_each_win_is_kept(simulate):
    simulate(
        CASES / "puzzles.jsonl", "--players", "random", "--games", 1, "--out", "run", solve=True
    )
    answers = {answer["name"]: answer["verdict"] for answer in read_cases("puzzle-answers")}
    levels = pd.read_csv("run/levels.csv")
    assert dict(zip(levels.level, levels.verdict, strict=True)) == answers
    wins = [replay for replay in load_replays("run/replays.jsonl") if replay.player == "solver"]
    assert {win.level.name for win in wins} == set(levels[levels.verdict == "solved"].level)
    assert all(win.seed == win.level.seed and play_replay(win).status == "won" for win in wins)


def test_the_budget_ends_at_the_same_level_on_any_workers():
    (source,) = load_sources([CASES / "medium.jsonl"])
    found = []
    for jobs in (1, 3):
        with open_workers(jobs) as workers:
            found.append(
                [each.solution for each in verdicts.search_source(source, 20_000, workers)]
            )
    nodes = [solution.nodes for solution in found[0]]
    assert found[0] == found[1] and len(nodes) < len(source)
    assert sum(nodes[:-1]) < 20_000 <= sum(nodes)


def test_a_level_left_open_gets_a_longer_search(simulate, monkeypatch):
    monkeypatch.setattr(verdicts, "ROUNDS", (1, 1_000_000))
    simulate("pack.jsonl", "--out", "run", solve=True)
    assert set(pd.read_csv("run/levels.csv").verdict) == {"solved"}


def test_a_players_win_solves_a_level_only_if_its_spawns_are_fixed(simulate, monkeypatch):
    monkeypatch.setattr(source_run, "total_budget", lambda levels: 1)
    monkeypatch.setattr(verdicts, "ROUNDS", (1,))
    for spawns in ("fresh", "fixed"):
        flags = ["--players", "greedy", "--set", f"spawns={spawns}", "--out", spawns]
        simulate("mine.yaml", *flags, solve=True)
    fresh, fixed = (pd.read_csv(f"{spawns}/levels.csv") for spawns in ("fresh", "fixed"))
    assert fresh.wins.any() and set(fresh.verdict) == {"unknown"}
    assert fixed.wins.any() and ((fixed.verdict == "solved") == (fixed.wins > 0)).all()


def test_the_skill_curve_is_apart_from_the_counted_games(simulate, monkeypatch):
    for name, games in {"DIAL_GAMES": 80, "PLANNER_GAMES": 4, "SPLIT_STREAMS": 24}.items():
        monkeypatch.setattr(skill, name, games)
    simulate("pack.jsonl", "--out", "plain")
    simulate("pack.jsonl", "--skill-curve", "--out", "run")
    assert Path("run/games.csv").read_bytes() == Path("plain/games.csv").read_bytes()
    curve = load_run(Path("run")).sources[0].skill_curve
    assert curve.points[0].win_rate.high < curve.points[-2].win_rate.low
    assert [point.skill for point in curve.points][-6:] == [1, 1.25, 1.5, 1.75, 2, None]
    assert (curve.points[-1].player, curve.points[-1].games) == ("planner", 4)
    stored = json.loads(Path("run/summary.json").read_bytes())["findings"][0]["skill_curve"]
    assert list(stored["outcome_due_to"]) == ["board", "spawn_luck", "player"]
    assert list(stored["outcome_by_player"]) == ["novice", "casual", "greedy", "random"]
    own = stored["outcome_by_player"]["casual"]
    assert own["luck"]["share"] == pytest.approx(1 - own["board"]["share"])
