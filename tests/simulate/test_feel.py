"""The figures of feel in a run's files, and in what is made from runs."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from kaligen.figures import FEEL
from kaligen.measure.counts import FEEL_COUNTS
from kaligen.simulate import archive, checkpoints, runner
from tests.release.transcript import HERE

RUN = ("pack.jsonl", "--out", "run")
ENDS = ("_low", "", "_high")


def stored(folder="run"):
    with Path(folder, "levels.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    results = json.loads(Path(folder, "summary.json").read_bytes())["results"]
    return rows, {result["player"]: result for result in results}


def test_a_run_gives_each_figure_with_its_interval_or_leaves_it_empty(simulate):
    printed = simulate(*RUN, "--games", 40).stdout
    rows, results = stored()
    assert results["random"]["wins"] == 0
    for key in (name + end for name in ("close_win_rate", "mean_win_moves") for end in ENDS):
        assert results["random"][key] is None
        assert {row[key] for row in rows if row["player"] == "random"} == {""}
    casual = [row for row in rows if row["player"] == "casual"]
    for name in FEEL:
        low, value, high = (results["casual"][name + end] for end in ENDS)
        assert low < value < high
        wins = [int(row["wins"]) for row in casual]
        games = wins if "win" in name else [40 - won for won in wins]
        total = sum(n * float(row[name] or 0) for n, row in zip(games, casual, strict=True))
        assert value == pytest.approx(total / sum(games))
        most = casual[games.index(max(games))]
        assert float(most[f"{name}_low"]) <= float(most[name]) < float(most[f"{name}_high"])
    drag = f"{results['casual']['mean_drag']:.1f} ("
    assert drag in printed and drag in Path("run/report.md").read_text("utf-8")


def test_a_run_that_an_earlier_release_began_gives_no_figure_from_half_its_games(
    simulate, kaligen, monkeypatch
):
    later_counts, play = archive._later_counts, checkpoints.play_batch

    def as_released(tally):
        return {name: it for name, it in later_counts(tally).items() if name not in FEEL_COUNTS}

    def stop_at_casual(batch):
        if batch.trial.player.name == "casual":
            raise OSError("stopped")
        return play(batch)

    with monkeypatch.context() as patch:
        patch.setattr(archive, "_later_counts", as_released)
        patch.setattr(checkpoints, "play_batch", stop_at_casual)
        patch.setattr(checkpoints, "CHECKPOINT_SECONDS", -1)
        simulate(*RUN, "--jobs", 1, status=2)
    assert runner.is_unfinished(Path("run"))
    simulate(*RUN, "--resume")
    simulate("pack.jsonl", "--out", "whole")
    (rows, results), (whole_rows, whole) = stored(), stored("whole")
    assert "mean_drag" not in rows[0] and "mean_drag" not in results["random"]
    assert all(a.items() < b.items() for a, b in zip(rows, whole_rows, strict=True))
    assert results["casual"].items() < whole["casual"].items()
    assert "did not count how games feel" in Path("run/report.md").read_text("utf-8")


def test_compare_gives_the_change_unless_a_side_has_no_such_game(simulate, kaligen):
    simulate(*RUN, "--games", 60)
    simulate("pack.jsonl", "--games", 60, "--set", "max_moves=18", "--out", "tight")
    printed = kaligen("compare", "run", "tight", "--no-plots", "--json").stdout
    feel = {
        (it["player"], it["figure"]): it for it in json.loads(printed)["comparisons"][0]["feel"]
    }
    drag, wins = feel["casual", "mean_drag"], feel["random", "close_win_rate"]
    assert [drag["a"], drag["b"]] == [
        stored(it)[1]["casual"]["mean_drag"] for it in ("run", "tight")
    ]
    assert drag["change_low"] < drag["change"] < drag["change_high"] < 0 and drag["beyond_noise"]
    assert (wins["a"], wins["change"], wins["beyond_noise"]) == (None, None, False)


def test_compare_says_that_a_released_run_lacks_them(simulate, kaligen):
    shutil.copytree(HERE / "workspace-bc84d5a/reports/run", "old")
    simulate(*RUN)
    printed = kaligen("compare", "old", "run", "--no-plots", "--out", "out").stdout
    assert "began old did not count" in " ".join(printed.split())
    assert json.loads(Path("out/comparison.json").read_bytes())["comparisons"][0]["feel"] == []
