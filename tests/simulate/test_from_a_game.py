"""`simulate_games` on a `Game`: the chances from a position."""

import pickle
import random
from dataclasses import replace

import pytest

from kaligen import Game, Level, Rules, Target, simulate_games
from kaligen.engine.game import snapshot_of
from kaligen.engine.records import encode_levels
from kaligen.figures import SCORE_PARTS
from kaligen.measure import batches
from kaligen.players import load_player
from kaligen.players.games import play_games
from tests.players.mine import historian

HISTORIAN = "tests.players.mine:historian"
LEVEL = Level(
    board=("SHCC..", "PPC..C", "......", "SS..CH", "S....C", "h....."),
    targets=(Target("e4", ("CH", "HC")), Target("c5", ("PS", "SP"))),
    rules=Rules(spawn_rate=2.5, max_moves=12, win=500, spare_move=30),
    name="bench",
    seed=7,
)
# A group and then a target: a chain of two is running, and has earned a special move.
CHAIN = ("f2-d2", "b1-e5")
FILLING = ("a4-c6", "b4-d5", "a2-d6", "b2-c5")


def after(*actions, level=LEVEL, **rules):
    game = Game(replace(level, rules=replace(level.rules, **rules)))
    for action in actions:
        game.play(action)
    return game


def widened(level):
    rows = [row + "." * 10 for row in level.board]
    return replace(level, board=(*rows, *["." * 16] * 10))


@pytest.mark.parametrize("settings", [None, {"spawn.rate": 4, "score.move": 1}])
def test_a_game_at_its_start_gives_the_rows_of_its_level(settings):
    sources = (Game(LEVEL, seed=99), LEVEL)
    first, second = (simulate_games(it, games=20, seed=3, settings=settings) for it in sources)
    assert first.equals(second)


@pytest.mark.parametrize("level", [LEVEL, widened(LEVEL)], ids=["small", "large"])
@pytest.mark.parametrize("actions", [CHAIN, (*CHAIN, "a1-f1")], ids=["in a chain", "after spawns"])
def test_each_row_is_the_game_played_on_with_its_seed(level, actions):
    start = after(*actions, level=level)
    for row in simulate_games(start, HISTORIAN, games=3).itertuples():
        game, steps = start.copy(row.seed), []
        while game.status == "playing":
            steps.append(game.play(historian(game, random.Random())))
        assert (row.status, row.score, row.moves) == (game.status, game.score, game.moves)
        assert (row.level, row.targets_left) == ("bench", game.targets_left)
        assert row.move_cost == 70 * (game.moves - start.moves)
        assert row.specials_used == sum(step.action == "special" for step in steps)
        assert row.specials_earned == row.specials_used + game.specials - start.specials
        assert row.longest_chain == max(start.chain, *(step.link for step in steps))


@pytest.mark.parametrize("rate", [0, 2.5])
def test_score_and_moves_are_the_whole_game_s_and_the_parts_are_what_is_added(rate):
    game = after(*CHAIN, spawn_rate=rate)
    rows = simulate_games(game, "random,greedy", games=30)
    assert {"won", "timeout"} <= set(rows.status)
    assert (rows.moves[rows.status == "timeout"] == 12).all()
    won = rows[rows.status == "won"]
    assert won.win_bonus.equals(500 + 30 * (12 - won.moves))
    assert (won.target_points == 1000).all()
    assert rows.score.equals(game.score + sum(it.sign * rows[it.name] for it in SCORE_PARTS))


def test_a_running_chain_goes_on_and_is_counted_once():
    level = replace(LEVEL, targets=LEVEL.targets[:1])
    start = snapshot_of(after(CHAIN[0], level=level))
    (row,) = play_games(encode_levels([level]), load_player("greedy"), 1, 0, 1, start=start)[0]
    assert (row["moves"], row["chain_bonus"], row["longest_chain"]) == (2, 1000, 2)
    assert row["chains"].tolist() == [0, 1, 0, 0, 0, 0, 0, 0]


def test_the_rows_follow_the_seed_alone_and_the_game_is_left_as_it_was(monkeypatch):
    game = after(*CHAIN)
    before = pickle.dumps(game)

    def rows(start=game, **options):
        return simulate_games(start, ["casual", "tests.players.mine:peeker"], games=6, **options)

    first = rows(jobs=1)
    assert pickle.dumps(game) == before
    assert first.seed.nunique() == 6 and not first.equals(rows(seed=1))
    monkeypatch.setattr(batches, "MOST_GAMES", 2)
    assert first.equals(rows(game.copy(seed=123), jobs=3, count=5))


def test_the_spawns_are_fresh_even_on_a_level_that_fixes_them(refusal):
    fixed = after(*CHAIN, level=replace(LEVEL, spawns="fixed"))
    assert simulate_games(fixed, games=5).equals(simulate_games(after(*CHAIN), games=5))
    assert "fresh spawns" in refusal(simulate_games, fixed, settings={"spawns": "fixed"})


def test_settings_change_the_rules_from_the_position_on(refusal):
    game = after(*CHAIN, max_moves=2)
    assert "over (timeout at move 2, and max_moves is 2)" in refusal(simulate_games, game)
    rows = simulate_games(
        game, ["random", HISTORIAN], games=2, settings={"max_moves": 3, "score.move": 1}
    )
    assert set(zip(rows.moves, rows.move_cost, rows.status, strict=True)) == {(3, 1, "timeout")}
    assert game.status == "timeout"
    too_low = refusal(simulate_games, after(*CHAIN), settings={"max_moves": 1})
    assert "timeout at move 2, and max_moves is 1" in too_low
    assert "not on levels" in refusal(simulate_games, game, settings={"board.width": 8})


def test_a_game_that_is_over_is_refused(refusal):
    won = after(*CHAIN, *FILLING, spawn_rate=0)
    assert "over (won at move 6)" in refusal(simulate_games, won)
    stuck = Game(replace(LEVEL, board=("Cx....", "x.....", *["......"] * 4)))
    assert "over (stuck at move 0)" in refusal(simulate_games, stuck)
