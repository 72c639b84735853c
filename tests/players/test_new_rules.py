"""The players follow the settings of the score, and gaps."""

import numpy as np
import pytest

from benchmarks.workloads import profile_like
from kaligen import Level, Rules, Target
from kaligen.engine.records import encode_levels
from kaligen.engine.state import WON
from kaligen.generate import generate_records
from kaligen.players import load_player
from kaligen.players.games import play_games

# Without the special move, which is earned by points, the score is only a score.
PLAIN = {"score__move": 0, "special__clears": 0, "max_moves": 150}


def play(player, **settings):
    levels = generate_records(profile_like("light", **PLAIN | settings), "score", 0, 100)
    return play_games(levels, load_player(player), 3, 0, 1)


def same_games(first, second):
    return all(np.array_equal(first[name], second[name]) for name in ("moves", "groups", "chains"))


@pytest.mark.parametrize(
    "setting",
    [
        {"score__move": 400},
        {"score__spare_move": 400},
        {"score__win": 5000},
        {"score__link": 500},
        {"score__chain": "flat"},
    ],
    ids=str,
)
def test_the_score_changes_the_moves_of_farmer_but_not_of_greedy(setting):
    assert not same_games(play("farmer"), play("farmer", **setting))
    assert same_games(play("greedy"), play("greedy", **setting))


def test_to_farmer_a_spare_move_is_a_move_s_cost():
    assert same_games(play("farmer", score__spare_move=400), play("farmer", score__move=400))


def test_farmer_cashes_in_a_great_prize_sooner():
    assert play("farmer", score__win=50_000)["moves"].mean() < play("farmer")["moves"].mean() / 2


def test_farmer_makes_more_links_when_they_pay():
    plain, paid = (play("farmer", score__chain="flat", score__link=link) for link in (0, 1000))
    assert paid["chains"][..., 1:].sum() > plain["chains"][..., 1:].sum()


def games_on(board, target, rate):
    level = Level(board=board, targets=(target,), rules=Rules(spawn_rate=rate, max_moves=60))
    return play_games(encode_levels([level]), load_player("greedy"), 3, 0, 50)


def test_greedy_fills_a_niche_between_gaps_from_the_back():
    board = ("__.___", "__.___", "__.___", "__.___", "......", ".C..H.", ".S..P.")
    rows = games_on(board, Target("c1", ("C", "H", "S", "P")), 0)
    assert np.all(rows["status"] == WON)
    assert rows["moves"].max() == 4


def test_an_island_of_its_own_does_not_count_as_walled_in():
    small, large = ("..C_", "..H_", "S.__", "P.._"), ("....",) * 4
    board = tuple(left + right for left, right in zip(small, large, strict=True))
    target = Target("a1", ("CH", "SP"))
    alone = games_on(small, target, 0)
    beside = games_on(board, target, 0)
    assert np.all(beside["status"] == WON)
    assert beside["moves"].mean() == alone["moves"].mean()
