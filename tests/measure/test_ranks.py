from dataclasses import replace

import numpy as np
import pytest

from kaligen import Game, Level, Rules, Target
from kaligen.engine.state import STUCK, WON
from kaligen.formats.level_data import content_hash
from kaligen.measure.ranks import (
    RankCounts,
    count_ranks,
    find_reversals,
    least_winning_score,
    level_ranks,
    rank_earned,
    rank_thresholds,
    tells_ranks_apart,
    thresholds_by_player,
)

LEVEL = Level(board=("CC..", "C..C", "....", "...."), targets=(Target("a1", ("CC", "CC")),))


@pytest.mark.parametrize(
    ("scores", "options", "expected"),
    [
        (range(1, 101), {}, [25, 50, 90]),
        ([], {}, []),
        ([1960] * 98 + [820, 890], {}, [820, 890, 1960]),
        ([0] * 98 + [70, 140], {}, [0, 70, 140]),
        ([1960] * 50, {}, [1960, 1960, 1960]),
        ([1960] * 99 + [1890], {}, [1890, 1960, 1960]),
        (range(1010, 2010, 10), {"step": 100}, [1200, 1500, 1900]),
        (range(-990, 10, 10), {"step": 100}, [-800, -500, -100]),
        (range(1, 101), {"percentiles": (0, 50)}, [1, 50]),
        (range(1, 101), {"percentiles": (0, 50), "least": -35, "step": 10}, [-40, 50]),
        ([500] * 9 + [600], {"percentiles": (0, 50, 90), "least": 300}, [300, 500, 600]),
    ],
)
def test_thresholds(scores, options, expected):
    assert rank_thresholds(list(scores), **options) == expected


def test_thresholds_are_scores_reached_and_differ_wherever_the_scores_allow():
    rng = np.random.default_rng(1)
    for _ in range(300):
        scores = 70 * rng.geometric(rng.uniform(0.3, 1), rng.integers(1, 40)) * rng.choice([-1, 1])
        thresholds = rank_thresholds(scores)
        assert set(thresholds) <= set(scores) and thresholds == sorted(thresholds)
        assert tells_ranks_apart(thresholds) == (len(set(scores)) >= 3)


def test_the_least_winning_score_is_that_of_the_slowest_plain_win():
    rules = Rules(spawn_rate=0, max_moves=3, win=500, spare_move=40)
    game = Game(level := replace(LEVEL, rules=rules))
    for action in ("d2-d3", "d3-d4", "d4-b2"):
        game.play(action)
    assert (game.status, game.score) == ("won", least_winning_score(level))


def test_the_designers_ranks_come_first_and_stale_ones_do_not_count():
    measured = replace(LEVEL, measured={"ranks": [1, 2.5], "content": content_hash(LEVEL)})
    assert (level_ranks(LEVEL), level_ranks(measured)) == ((), (1, 3))
    assert level_ranks(replace(measured, seed=1)) == ()
    assert level_ranks(replace(measured, seed=1, ranks=(7, 8))) == (7, 8)


def test_only_wins_earn_ranks():
    assert [rank_earned((10, 20, 20), score) for score in (9, 10, 19, 20)] == [0, 1, 1, 3]
    assert rank_earned((10,), 50, won=False) == 0
    games = [(WON, 9), (WON, 10), (WON, 25), (STUCK, 99)]
    rows = np.array([games] * 3, [("status", "i8"), ("score", "i8")])
    assert count_ranks(rows, [(10, 20), (), (0,)]).tolist() == [[2, 1], [0, 0], [3, 0]]


def test_a_reversal_is_found_and_luck_is_not():
    rng = np.random.default_rng(2)

    def equal_players():
        return {name: RankCounts(rng.binomial(400, [[0.8, 0.1]] * 30), 400) for name in "abc"}

    assert sum(bool(find_reversals(equal_players())) for _ in range(20)) <= 3
    counts = equal_players()
    counts["c"].earned[7, 1], counts["a"].earned[9, 1] = 4, 4
    (reversal,) = find_reversals(counts)
    assert (reversal.index, reversal.rank, reversal.stronger) == (7, 2, "c")
    assert reversal.stronger_share == counts["c"].shares(7)[1] == 0.01


@pytest.mark.parametrize(
    ("casual", "greedy", "expected"),
    [
        (range(1, 101), range(101, 201), [0, 50, 176]),
        ([10, 20, 30], [40] * 30 + [50] * 60 + [60] * 10, [0, 20, 60]),
        ([10, 20, 30], [40] * 70 + [50] * 28 + [60] * 2, [0, 20, 50]),
        ([10, 20, 30, 30, 30], [30] * 10, [0, 20, 30]),
    ],
    ids=["spread", "most tie", "few tie", "no higher score"],
)
def test_a_stronger_players_rank_stays_apart_and_is_not_given_away(casual, greedy, expected):
    scores = {"casual": np.array(casual), "greedy": np.array(greedy)}
    players = ["casual", "casual", "greedy"]
    assert thresholds_by_player(scores, players, [0, 50, 75], least=0) == expected
