import json

import numpy as np
import pytest

from benchmarks.interval_coverage import sized_run
from kaligen.measure.precision import Pilot, RunCosts, Sizes, pick_sizes


def test_each_interval_is_within_the_distance_and_not_far_within(simulate, kaligen):
    flags = "--precision", "4%", "--players", "novice,casual", "--no-plots", "--no-solve", "--json"
    for source in ("mine.yaml", "pack.jsonl"):
        found = json.loads(kaligen("simulate", source, *flags).stdout)
        reach = max(
            abs(row[f"win_rate_{end}"] - row["win_rate"])
            for row in found["results"]
            for end in ("low", "high")
        )
        assert 0.02 < reach <= 0.04
    assert found["options"]["precision"] == 0.04 and found["sources"]["pack"]["levels"] == 4


@pytest.mark.parametrize(
    ("scope", "spread", "rate"),
    [("population", "wide", 0.5), ("population", "skewed", 0.97), ("these_levels", "wide", 0.8)],
)
def test_sized_runs_cover_and_keep_within_the_distance(scope, spread, rate):
    rng = np.random.default_rng(0)
    runs = np.array([sized_run(scope, spread, rate, 0.03, RunCosts(1, 5), rng) for _ in range(20)])
    assert runs[:, 0].sum() >= 17 and (runs[:, 1] <= 0.03).sum() >= 19 and runs[:, 1].mean() > 0.015


def test_games_take_the_place_of_levels_only_where_levels_are_dear_and_alike():
    def sizes(rates, level_cost):
        def play(levels, games):
            return [np.random.default_rng(0).binomial(games, np.resize(rates, levels))]

        pilot, most = Pilot("population", None, play), Sizes((10**6,), 10**9)
        return pick_sizes([pilot], 0.01, RunCosts(1, level_cost), most)

    for (levels,), games in (sizes([0.5], 0), sizes([0, 1], 20)):
        assert games == 1 and 9600 <= levels <= 9750
    (levels,), games = sizes([0.5], 20)
    assert games > 8 and levels < 2000


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["1"], "0.01"),
        (["nan"], "--precision"),
        (["0.01", "--quick"], "--quick"),
        (["0.01", "--count", 5, "--games", 5], "nothing left to pick"),
        (["0.01", "--count", 1], "--count"),
        (["0.01", "--count", 3], "--count"),
    ],
)
def test_what_cannot_be_had_is_named(simulate, kaligen, flags, cause):
    arguments = "mine.yaml", "--players", "casual", "--precision", *flags
    assert cause in kaligen("simulate", *arguments, status=2).stderr
