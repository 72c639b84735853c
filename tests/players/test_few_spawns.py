"""Below a spawn rate of 2 the players search, and from there on they play as first released."""

import hashlib
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from benchmarks.soundness import Cell, chance_of_lead
from benchmarks.workloads import profile_like
from kaligen import Game, Level, Rules, Target, load_levels
from kaligen.engine.records import encode_levels
from kaligen.engine.state import TIMEOUT, WON
from kaligen.formats.level_settings import apply_settings
from kaligen.generate import generate_records
from kaligen.players import load_player
from kaligen.players.games import choose_action, play_games, record_game
from tests.support import CASES

KEY = 3


@cache
def still():
    """Levels without spawns that can be won, and their pars."""
    levels = load_levels(CASES / "still.jsonl")
    return levels, encode_levels(levels), np.array([level.meta["par"] for level in levels])


def play(player, records, games=1):
    return play_games(records, load_player(player), KEY, 0, games)


def boards_of(level, player):
    seed, actions = record_game(encode_levels([level]), load_player(player), KEY, 0)
    game = Game(level, seed)
    return [game.board, *(game.play(action) and game.board for action in actions)]


@pytest.mark.parametrize(("player", "least"), [("greedy", 0.97), ("planner", 0.99)])
def test_without_spawns_it_wins_in_at_most_twice_the_par(player, least):
    _, records, pars = still()
    rows = play(player, records).ravel()
    won = rows["status"] == WON
    assert won.mean() >= least
    assert rows["moves"][won].mean() <= 2 * pars[won].mean()


def test_without_spawns_the_dial_shows_in_moves_and_under_a_limit():
    _, records, pars = still()
    limited = records.copy()
    limited["rules"]["max_moves"] = 2 * pars
    ladder = ("novice", "casual", "skill=0.9", "greedy")
    moves = [play(player, records, 2)["moves"].mean() for player in ladder]
    rates = [np.mean(play(player, limited, 2)["status"] == WON) for player in ladder]
    assert all(weaker > 1.1 * stronger for weaker, stronger in pairwise(moves))
    assert all(weaker + 0.05 < stronger for weaker, stronger in pairwise(rates))


@pytest.mark.parametrize("player", ["novice", "casual", "greedy", "rusher", "tidier", "farmer"])
def test_no_player_walks_in_circles(player):
    levels, records, _ = still()
    assert np.mean(play(player, records)["status"] == TIMEOUT) <= 0.02
    # It lacks a P, so there is nothing to do but pass the time.
    hopeless = Level(
        board=("....", "....", "C..H", "SS.C"),
        targets=(Target("a1", ("CH", "SP")),),
        rules=Rules(spawn_rate=0, max_moves=60),
    )
    for level in [hopeless, *levels[:8]]:
        boards = boards_of(level, player)
        assert len(set(boards)) >= 0.85 * len(boards)


def test_choices_asked_for_one_at_a_time_lead_to_a_win():
    for level in still()[0][:20]:
        game = Game(replace(level, rules=replace(level.rules, max_moves=4 * level.meta["par"])))
        while game.status == "playing":
            game.play(choose_action(load_player("greedy"), game, game.moves))
        assert game.status == "won", level.name


@pytest.mark.parametrize("cell", [Cell(6, "free shapes", 0.5, 2), Cell(6, "plain", 1, 2, 1.4)])
def test_the_ladder_rises_with_few_spawns(cell):
    levels = cell.levels(100)
    novice, casual, greedy = (
        play(player, levels)["status"].ravel() == WON for player in ("novice", "casual", "greedy")
    )
    assert novice.mean() < casual.mean() < greedy.mean()
    assert chance_of_lead(greedy, novice) < 0.001 < chance_of_lead(novice, greedy)


def test_a_search_keeps_to_what_the_player_is_barred_from():
    records, greedy = still()[1][:30], load_player("greedy")
    free, barred = (play(p, records)["groups"].sum() for p in (greedy, greedy.barred(groups=True)))
    assert barred == 0 < free


def test_without_spawns_the_special_move_is_not_spent_on_needed_pieces():
    level = Level(
        board=("......", "......", "CC..SS", "C...S.", "..C..S", "HP.PH."),
        targets=(Target("a1", ("HP", "PH")),),
        rules=Rules(spawn_rate=0, special_threshold=0),
    )
    game = Game(level)
    game.play("c5-b4")
    game.play("f5-f4")
    assert game.specials == 1
    assert choose_action(load_player("greedy"), game) != "special"


def test_a_game_does_not_depend_on_the_rates_or_the_games_beside_it():
    records = generate_records(profile_like("light", spawn__rate=[0, 4]), 0, 0, 12)
    assert len(set(records["rules"]["spawn_rate"] < 2000)) == 2
    together = play("casual", records, 2)
    for index in range(len(records)):
        alone = play_games(records[index : index + 1], load_player("casual"), KEY, 1, 1)
        assert alone[0, 0] == together[index, 1]


def released_games(player):
    awkward = {"knots__on_targets": True, "knots__density": [0, 0.2], "targets__shape": "free"}
    profile = profile_like("medium", spawn__rate=[2, 4], **awkward)
    rows = play(player, generate_records(profile, 0, 0, 100))
    outcome = np.array([rows[name] for name in ("score", "moves", "status", "unlocks")], "<i8")
    return hashlib.sha256(outcome.tobytes()).hexdigest()[:12]


@pytest.mark.parametrize(
    ("player", "released"),
    [
        ("random", "db1336a19d6b"),
        ("novice", "eb94f67e7df0"),
        ("casual", "faf2af5ebd86"),
        ("greedy", "1238b67511fa"),
        ("rusher", "d2c211c55987"),
        ("tidier", "76b564d72a5e"),
        ("farmer", "a1e04f47829a"),
    ],
)
def test_from_a_rate_of_2_it_chooses_as_in_the_first_release(player, released):
    assert released_games(player) == released
    level = load_levels(CASES / "medium.jsonl")[0]
    levels = (apply_settings(level, {"spawn.rate": rate}) for rate in (1.999, 2))
    assert [load_player(player).version_at(it) == 1 for it in levels] == [player == "random", True]
