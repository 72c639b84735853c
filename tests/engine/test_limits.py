"""The moves that a game has left, and the most actions that it can have."""

from dataclasses import replace

import pytest

from kaligen import Game, Level, Rules, Target
from kaligen.engine import rules
from kaligen.engine.level import most_actions
from kaligen.engine.records import encode_levels, encode_rules
from kaligen.engine.state import START_COUNTERS, Clearing, KernelRules
from kaligen.players import games, load_player

# Only one kind spawns and every chain of two earns a special move, so there are many of them.
GENEROUS = Level(
    board=("CC.CC", "C...C", ".....", "C...C", "CC.CC"),
    targets=(Target("a3", ("HHHH",)),),
    rules=Rules(
        spawn_rate=6, weights=(1, 0, 0, 0, 0), special_threshold=0, special_clears=1, max_moves=30
    ),
)


@pytest.mark.parametrize("threshold", [0, 300, 600])
def test_no_order_of_moves_earns_more_special_moves_than_the_bound_allows(threshold):
    settings = KernelRules(*encode_rules(Rules(special_threshold=threshold)))
    quiet, group, target = Clearing(0, 0, 0), Clearing(1, 1, 0), Clearing(1, 0, 1000)
    reached = {START_COUNTERS}
    for moves in range(1, 13):
        reached = {
            rules.count_move(settings, counters, clearing)[0]._replace(score=0)
            for counters in reached
            for clearing in (quiet, group, target)
        }
        earned = max(counters.specials for counters in reached)
        assert moves + earned <= most_actions(moves)
    assert earned == 4


@pytest.mark.parametrize("limit", [1, 30])
def test_a_game_with_special_moves_is_recorded_to_its_last_move(limit):
    level = replace(GENEROUS, rules=replace(GENEROUS.rules, max_moves=limit))
    lengths = []
    for number in range(20):
        seed, actions = games.record_game(encode_levels([level]), load_player("greedy"), 1, number)
        game = Game(level, seed)
        for action in actions:
            assert rules.moves_left(level.rules, game.moves) > 0
            game.play(action)
        assert (game.status, rules.moves_left(level.rules, game.moves)) == ("timeout", 0)
        lengths.append(len(actions))
    assert max(lengths) <= most_actions(limit)
    assert max(lengths) > limit or limit == 1


def test_a_bound_that_is_too_low_is_noticed(monkeypatch):
    monkeypatch.setattr(games, "most_actions", lambda max_moves: max_moves // 2)
    with pytest.raises(AssertionError, match="most_actions gives 15"):
        games.record_game(encode_levels([GENEROUS]), load_player("greedy"), 1, 0)
