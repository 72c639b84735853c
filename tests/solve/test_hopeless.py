"""A game is called hopeless only if a search of every line of play agrees."""

from collections import Counter
from pathlib import Path

import pytest

from kaligen import Game, load_levels
from kaligen.solve.hopeless import is_hopeless
from tests.solve.brute_force import TOO_LARGE, shortest_win, small_game

LESSONS = Path(__file__).parents[1] / "cases" / "lessons.jsonl"


@pytest.mark.parametrize(("index", "actions"), [(0, "d5-c5"), (1, "d5-e5 a5-b5")])
def test_a_lesson_is_hopeless_from_the_move_that_spoils_it(index, actions):
    game = Game(load_levels(LESSONS)[index])
    for action in actions.split():
        assert not is_hopeless(game)
        game.play(action)
    assert game.status == "playing" and is_hopeless(game)


def test_no_game_that_can_be_won_is_called_hopeless():
    seen = Counter()
    for game in map(small_game, range(150)):
        if game.status == "playing" and (par := shortest_win(game, 600)) != TOO_LARGE:
            assert is_hopeless(game) == (par is None), game.level
            seen[par is None] += 1
    assert min(seen[True], seen[False]) >= 10
