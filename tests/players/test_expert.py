"""The expert, its network, and the upper half of the dial."""

from itertools import pairwise

import numpy as np
import pytest

from benchmarks.soundness import Cell
from benchmarks.workloads import profile_like
from kaligen.engine.state import WON
from kaligen.generate import generate_records
from kaligen.players import load_player
from kaligen.players.features import FEATURE_COUNT
from kaligen.players.games import play_games
from kaligen.players.network import HIDDEN, NETWORK_FILE, ONE_BITS, STEPS, expanded
from kaligen.players.policies import LookaheadPolicy, PlannerPolicy


@pytest.fixture(scope="module")
def heavy():
    return generate_records(profile_like("heavy"), "expert", 0, 400)


def play(player, records):
    return play_games(records, load_player(player), 3, 0, 1)


def test_the_dial_rises_from_greedy_to_an_expert_who_wins_most_heavy_levels(heavy):
    games = [play(f"skill={skill}", heavy) for skill in (1, 1.5, 2)]
    rates = [np.mean(rows["status"] == WON) for rows in games]
    assert all(lower + 0.08 < higher for lower, higher in pairwise(rates))
    assert rates[-1] >= 0.85
    assert np.array_equal(play("expert", heavy[:20]), games[-1][:20])


def test_the_expert_does_not_dawdle_on_a_large_board():
    rows = play("expert", Cell(16, "plain", 2, 8).levels(10))
    assert np.all(rows["status"] == WON)


def test_a_barred_expert_is_still_the_expert(heavy):
    barred = load_player("expert").barred(groups=True, unlocking=True)
    free, bound = (play(player, heavy[:40]) for player in ("expert", barred))
    assert barred.method == "expert"
    for column in ("groups", "unlocks"):
        assert bound[column].sum() < 0.1 * free[column].sum()


def test_the_network_is_small_and_its_sums_fit_their_types():
    stored = np.load(NETWORK_FILE)
    assert NETWORK_FILE.stat().st_size < 1_000_000
    assert (stored.dtype, stored.shape) == (np.int16, (len(STEPS), FEATURE_COUNT + 1, HIDDEN))
    rows, output = stored[:, :-1].astype(int), stored[0, -1].astype(int)
    assert rows.min(axis=0).sum(axis=0).min() >= -(2**15)
    assert rows.max(axis=0).sum(axis=0).max() < 2**15
    assert np.abs(output).sum() << ONE_BITS < 2**31


def test_rows_between_the_steps_are_interpolated():
    stored = np.multiply.outer(np.array(STEPS), [[3, -7]]).astype(np.int16)
    assert expanded(stored).reshape(-1, 2).tolist() == [
        [3 * count, -7 * count] for count in range(STEPS[-1] + 1)
    ]


def test_a_planner_goes_by_its_weights_once_they_are_changed(tmp_path):
    for text, kind in [("", LookaheadPolicy), ("weights: {points: 40}", PlannerPolicy)]:
        (tmp_path / "mine.yaml").write_text(f"base: planner\n{text}", encoding="utf-8")
        assert isinstance(load_player("mine.yaml", tmp_path).policy(), kind)


def test_a_planner_that_goes_by_weights_beats_greedy(heavy):
    planner = load_player("planner")
    weighing = planner.with_weights(planner.weights._replace(focus=26))
    ours, greedy = (np.sum(play(p, heavy[:25])["status"] == WON) for p in (weighing, "greedy"))
    assert ours >= greedy + 4


def test_a_file_may_take_any_place_on_the_dial(tmp_path, heavy):
    (tmp_path / "mine.yaml").write_text("skill: 1.4", encoding="utf-8")
    mine = load_player("mine.yaml", tmp_path)
    assert np.array_equal(play(mine, heavy[:10]), play("skill=1.4", heavy[:10]))
