"""How well the players play. Every figure is seeded, so none can flake."""

from collections import Counter
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import chisquare

from benchmarks.workloads import profile_like
from kaligen import Game, Level, Rules, Target, load_levels, load_profile
from kaligen.engine.records import encode_levels
from kaligen.engine.state import TIMEOUT, WON
from kaligen.generate import generate_records
from kaligen.players import load_player
from kaligen.players.games import choose_action, play_games
from tests.support import CASES


@cache
def pack(name):
    return encode_levels(load_levels(CASES / f"{name}.jsonl"))


def play(player, records, games=1):
    return play_games(records, load_player(player), 3, 0, games)


def win_rate(rows):
    return np.mean(rows["status"] == WON)


@pytest.mark.parametrize(("name", "least"), [("light", 0.995), ("medium", 0.97), ("heavy", 0.5)])
def test_greedy_is_strong_on_the_packs_and_on_others_like_them(name, least):
    fresh = generate_records(profile_like(name), "strength", 0, 2000)
    for rows in (play("greedy", pack(name), 20), play("greedy", fresh)):
        assert win_rate(rows) >= least
        assert np.mean(rows["status"] == TIMEOUT) < 0.005


def test_planner_is_stronger_still():
    assert win_rate(play("planner", pack("heavy")[:40])) >= 0.9


def test_the_win_rate_rises_with_skill():
    rates = [win_rate(play(f"skill={tenth / 10}", pack("medium"), 10)) for tenth in range(0, 11, 2)]
    assert all(lower + 0.02 < higher for lower, higher in pairwise(rates))
    assert np.array_equal(play("skill=1", pack("medium")), play("greedy", pack("medium")))


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("easy", 0.90, 0.98), ("normal", 0.65, 0.80), ("hard", 0.35, 0.50), ("master", 0.10, 0.25)],
)
def test_a_built_in_profile_sits_near_the_middle_of_its_band(name, low, high):
    rows = play("casual", generate_records(load_profile(name), "band", 0, 5000))
    assert win_rate(rows) == pytest.approx((low + high) / 2, abs=(high - low) / 4)


def test_targets_spawns_and_knots_rise_along_the_built_in_profiles():
    settings = [load_profile(name).settings() for name in ("easy", "normal", "hard", "master")]
    for key in ("targets.count", "spawn.rate", "knots.density"):
        assert all(np.mean(a[key]) < np.mean(b[key]) for a, b in pairwise(settings))


def test_the_personas_differ():
    greedy, rusher, tidier, farmer = (
        play(name, pack("medium"), 5) for name in ("greedy", "rusher", "tidier", "farmer")
    )

    def groups_a_move(rows):
        return rows["groups"].sum() / rows["moves"].sum()

    assert rusher["moves"][rusher["status"] == WON].mean() < 0.8 * greedy["moves"].mean()
    assert groups_a_move(tidier) > 1.2 * groups_a_move(greedy) > 2 * groups_a_move(rusher)
    assert farmer["moves"].mean() > 2 * greedy["moves"].mean()
    assert farmer["group_points"].mean() > 2 * tidier["group_points"].mean()


def test_a_player_barred_from_groups_makes_none():
    greedy = load_player("greedy")
    free, barred = (play(p, pack("medium"))["groups"] for p in (greedy, greedy.barred(groups=True)))
    assert barred.sum() < 0.02 * free.sum()


def test_a_player_barred_from_unlocking_does_it_only_when_it_must():
    level = Level(board=(".H..", "SP..", "....", "...C"), targets=(Target("a1", ("CH", "SP")),))
    greedy = load_player("greedy")
    assert choose_action(greedy, Game(level))[:2] in ("b1", "a2")
    assert choose_action(greedy.barred(unlocking=True), Game(level))[:2] == "d4"


def corner(*board):
    level = Level(board=board, targets=(Target("a1", ("CH", "SP")),), rules=Rules(spawn_rate=0))
    return play("greedy", encode_levels([level]), 50)


def test_greedy_fills_a_corner_before_walling_it_in():
    rows = corner(".....", ".....", ".....", ".....", "CHS.P")
    assert (win_rate(rows), rows["moves"].max()) == (1, 4)


def test_greedy_unlocks_a_piece_when_it_must():
    rows = corner(".H...", "SP...", ".....", ".....", "....C")
    assert (win_rate(rows), rows["unlocks"].min()) == (1, 1)


def test_without_spawns_greedy_keeps_the_pieces_that_a_target_needs():
    rows = corner(".....", ".....", "...CC", "...C.", "HSPC.")
    assert (win_rate(rows), rows["groups"].max()) == (1, 0)


def test_random_is_uniform_over_regions_and_the_special_move():
    level = Level(
        board=("CC.CP.", "C..SHS", "SSC.H.", "S..SH.", "PPHHC.", ".P..CS"),
        targets=(Target("e5", ("PH", "HP")),),
        rules=Rules(special_threshold=0),
    )
    game, player = Game(level), load_player("random")
    game.play("d1-b2")
    game.play("d4-b4")
    actions = game.legal_actions()
    picks = Counter(choose_action(player, game, seed) for seed in range(40 * len(actions)))
    assert "special" in actions
    assert set(picks) == set(actions)
    assert chisquare(list(picks.values())).pvalue > 0.001


@pytest.mark.parametrize("rate", [0, 0.5, 3, 30])
def test_greedy_does_not_hold_ready_targets_back_for_ever(rate):
    level = Level(
        board=("CH..CH..", "H...H...", *["." * 8] * 5, "C......C"),
        targets=(Target("a1", ("CH", "HC")), Target("e1", ("CH", "HC"))),
        rules=Rules(spawn_rate=rate),
    )
    assert win_rate(play("greedy", encode_levels([level]), 50)) == 1
