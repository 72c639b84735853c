"""The figures of feel: what the game loop counts, and their intervals."""

import numpy as np
import pytest

from benchmarks.workloads import profile_like
from kaligen import Game
from kaligen.engine.records import decode_level
from kaligen.figures import FEEL
from kaligen.generate import generate_records
from kaligen.measure.counting import count_games
from kaligen.measure.intervals import estimate_data
from kaligen.measure.ratios import Ratio
from kaligen.players import load_player
from kaligen.players.games import play_games, record_game

KEY = 7


def replayed(record, player, number):
    """A game's part in each figure, by the figures' own words."""
    level, (seed, actions) = decode_level(record), record_game(record, player, KEY, number)
    game, squares = Game(level, seed), len("".join(level.board).replace("_", ""))

    def unfilled():
        return sum(len([*target.squares()]) for target in game.targets) - len(game.locked())

    course, rooms = [(unfilled(), 0)], []
    for action in actions:
        game.play(action)
        course.append((unfilled(), game.moves))
        rooms.append("".join(game.board).count("."))
    if game.status == "won":
        late = level.rules.max_moves - game.moves <= 3
        close, tense = (late or part * min(rooms) <= squares for part in (10, 4))
        return {"close_win_rate": close, "tense_win_rate": tense, "mean_win_moves": game.moves}
    return {"near_miss_rate": unfilled() <= 2, "mean_drag": game.moves - min(course)[1]}


@pytest.mark.parametrize(
    "settings",
    [{}, {"max_moves": 18, "spawn__rate": 2}, {"board__width": 10, "spawn__rate": 4}],
    ids=["crowding", "limit", "wide"],
)
def test_each_figure_is_what_replaying_the_games_gives(settings):
    records, player = (
        generate_records(profile_like("medium", **settings), 1, 0, 4),
        load_player("casual"),
    )
    tally = count_games(play_games(records, player, KEY, 0, 25))
    games = [[replayed(record, player, number) for number in range(25)] for record in records]
    for name in FEEL:
        values = [[game[name] for game in own if name in game] for own in games]
        means = [np.mean(own) if own else np.nan for own in values]
        assert tally.ratio(name).by_level()[0] == pytest.approx(means, nan_ok=True)
        own = tally.level_feel([2])[2][name]
        alone = tally.part(slice(2, 3)).figure(name, "these_levels")
        assert estimate_data(name, own) == estimate_data(name, alone)
        pooled = np.mean([value for own in values for value in own])
        assert pooled > 0 and tally.figure(name, "these_levels").value == pytest.approx(pooled)


def ratio_of(sizes, values, is_rate):
    """`sizes` says how many of the values belong to each level in turn."""
    levels = np.repeat(np.arange(len(sizes)), sizes)
    games, sums, squares = (np.bincount(levels, values**n, len(sizes)) for n in (0.0, 1, 2))
    return Ratio(games, sums, None if is_rate else squares)


@pytest.mark.parametrize("scope", ["population", "these_levels"])
def test_no_game_gives_no_figure_and_few_give_a_wide_interval(scope):
    def estimate(is_rate, *values):
        return ratio_of([*map(len, values)], np.concatenate(values), is_rate).estimate(scope)

    assert estimate(True, [], []) is None and estimate(False, [], []) is None
    assert estimate(False, [9], []).low is None
    assert estimate(True, [0], [0]).high > 0.6
    agreeing = estimate(False, [9], [9])
    assert agreeing.low < 5 and agreeing.high > 20


@pytest.mark.parametrize("is_rate", [True, False], ids=["rate", "mean"])
@pytest.mark.parametrize(
    ("scope", "levels", "games"),
    [
        ("these_levels", 1, 20),
        ("these_levels", 5, 40),
        ("population", 30, 20),
        ("population", 100, 1),
    ],
)
def test_an_interval_covers_the_truth(scope, levels, games, is_rate):
    """The levels lost most have the highest figure, so a mean over levels would be wrong."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(1000):
        lost = rng.beta(2, 3, levels)
        sizes = rng.binomial(games, lost)
        own = lost.repeat(sizes)
        values = rng.binomial(1, own) if is_rate else rng.geometric(1 / (1 + 20 * own)) - 1
        truth = 0.5 if scope == "population" else (lost**2).sum() / lost.sum()
        found = ratio_of(sizes, values, is_rate).estimate(scope)
        if found and found.low is not None:
            covered.append(found.low <= truth * (1 if is_rate else 20) <= found.high)
    assert 0.92 <= np.mean(covered) < 1
