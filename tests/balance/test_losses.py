import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kaligen.balance.analyze.squares import beyond_chance
from kaligen.balance.analyze.turning_point import TurnSearch
from kaligen.engine.game import Game
from kaligen.engine.level import Level, Rules, Target
from kaligen.formats.replay import load_replays, make_replay
from kaligen.measure.counting import won
from kaligen.measure.losses import CAUSES, count_causes
from kaligen.measure.trials import Trial
from kaligen.players import load_player
from kaligen.players.playouts import play_on
from kaligen.store.levels import write_levels

MIXED = Target("a1", ("CH", "SP"))
OPEN = ("......", "......", "..C.H.", "......", "..S.P.", "......")


def level(board=OPEN, targets=(MIXED,), **rules):
    return Level(board=board, targets=targets, rules=Rules(**{"max_moves": 80, **rules}))


# The only move makes a group with the knots, which leaves three pieces for four squares.
SPENDING = level(("cc...", "c._..", "_C___", "CCC__"), (Target("d1", ("CC", "CC")),), spawn_rate=0)

FAILING = {
    "many spawns": ("flooded", level(spawn_rate=20, weights=(1, 1, 1, 1, 0))),
    "many spawns and a knot on a target": (
        "flooded",
        level(("h.....", *OPEN[1:]), (MIXED, Target("e5", ("CH", "SP"))), spawn_rate=20),
    ),
    "a ring of knots": (
        "walled_in",
        level(("..h...", "..s...", "pc..H.", *OPEN[3:5], "C....."), spawn_rate=0),
    ),
    "an island": (
        "walled_in",
        level((".._...", ".._...", "___.H.", *OPEN[3:5], "C.....")),
    ),
    "a knot on it": ("walled_in", level(("p.....", *OPEN[1:]), spawn_rate=0)),
    "no such spawn": (
        "never_came",
        level((*OPEN[:4], "..S...", "......"), weights=(1, 1, 1, 0, 0)),
    ),
    "no spawns": ("never_came", level((*OPEN[:4], "..S...", "......"), spawn_rate=0)),
    "a forced group": ("spent", SPENDING),
    "three moves": ("out_of_moves", level(max_moves=3, spawn_rate=1)),
    "too early to need it": (
        "out_of_moves",
        level((*OPEN[:4], "..S...", "......"), max_moves=1, spawn_rate=0),
    ),
}


def causes_on(level, player, games=60):
    rows = Trial([level], load_player(player), 0, "test", games).play()[0]
    counts = count_causes(rows)[0]
    assert counts.sum() == games - won(rows).sum()
    return dict(zip(CAUSES, counts.tolist(), strict=True))


@pytest.mark.parametrize("player", ["casual", "greedy"])
@pytest.mark.parametrize("name", FAILING)
def test_a_level_built_to_fail_in_one_way_gets_that_cause(name, player):
    cause, failing = FAILING[name]
    counts = causes_on(failing, player, 60 if failing.rules.spawn_rate else 10)
    assert sum(counts.values()) >= 10
    # Not all: spawns can fill an island with pieces that fit, which then counts as a flood.
    assert counts[cause] >= 0.8 * sum(counts.values()), counts


def test_locked_pieces_wall_a_square_in():
    shut = level((".H..", "SP..", "...C", "...."), max_moves=3, spawn_rate=0)
    stubborn = load_player("greedy").barred(unlocking=True)
    rows = Trial([shut], stubborn, 0, "test", 5).play()[0]
    assert count_causes(rows)[0, CAUSES.index("walled_in")] == 5


def test_wandering_is_told_from_a_tight_limit():
    assert causes_on(level(spawn_rate=0, max_moves=200), "random")["no_progress"] >= 50


def test_a_kind_that_never_came_outweighs_one_that_was_spent():
    lacking = replace(SPENDING, board=("cc...", "c._..", "_C___", "_C___"))
    lacking = replace(lacking, targets=(Target("d1", ("CC", "PP")),))
    assert causes_on(lacking, "greedy", 5)["never_came"] == 5


def test_playing_on_from_the_start_gives_the_win_rate():
    hard, casual = level(spawn_rate=5), load_player("casual")
    rate = won(Trial([hard], casual, 0, "test", 1500).play()[0]).mean()
    assert 0.2 < rate < 0.8
    assert play_on([Game(hard)], casual, 0, 1500)[0] / 1500 == pytest.approx(rate, abs=0.06)


@pytest.mark.parametrize("waits", [2, 70])
def test_the_turning_point_is_the_blunder(waits):
    board = ("cc...", "c....", "...C.", "H...S", "..P..")
    still = level(board, (Target("d1", ("CH", "SP")),), spawn_rate=0, max_moves=waits + 24)
    # Moving the only C beside the knots makes a group of it.
    moves = [*["a4-a5", "a5-a4"] * (waits // 2), "d3-b2", *["a4-a5", "a5-a4"] * 12][: waits + 24]
    turn = TurnSearch(make_replay(still, 0, moves), load_player("greedy"), 40, 0).run()

    assert (turn.action, turn.played, turn.after.value) == (waits + 1, "d3-b2", 0)
    assert min(turn.before.value, turn.with_better.value) > 0.9
    assert turn.was_a_mistake
    assert (turn.mark().expected, turn.mark().no_better) == (0, False)


def test_a_hopeless_game_has_no_turning_point():
    replay = make_replay(SPENDING, 0, ["b3-b2", "b4-b3"])
    assert TurnSearch(replay, load_player("greedy"), 20, 0).run() is None


def test_luck_alone_seldom_puts_anything_on_the_map():
    luck = np.random.RandomState(0)
    marked = [any(beyond_chance(it[0], it[1:])) for it in luck.uniform(size=(200, 21, 400)) < 0.5]
    assert np.mean(marked) <= 0.07


def test_a_pack_gets_causes_replays_and_maps(kaligen):
    # Its knot blocks the only way to the target, and no group can clear it.
    blocked = level(("..h.CH", ".._...", "___.SP", "_____E"), spawn_rate=0, max_moves=6)
    needy = level(("....", "....", "C..H", "S.CP"), spawn_rate=0, max_moves=6)
    names = {"blocked": blocked, "=needy": needy, "flood": level(spawn_rate=5)}
    write_levels([replace(it, name=name) for name, it in names.items()], Path("p.jsonl"), False)
    parts = ("--only", "losses", "--only", "squares", "--games", 16, "--player", "greedy")
    found = json.loads(kaligen("analyze", "p.jsonl", *parts, "--quick", "--out=a", "--json").stdout)

    causes = {each["cause"]: each for each in found["losses"]["causes"]}
    assert sum(each["share"] for each in causes.values()) == pytest.approx(1)
    replays = load_replays("a/losses.jsonl")
    assert [each.result["status"] != "won" for each in replays] == [True] * len(causes)
    flood = replays[list(causes).index("flooded")]
    assert flood.turning_point.action == causes["flooded"]["turning_point"]["action"]
    assert "Turning point" in kaligen("replay", "a/losses.jsonl").stdout
    with Path("a/levels.csv").open(encoding="utf-8") as file:
        assert next(csv.DictReader(file))["lost_walled_in"] == "16"

    worths = [
        {it["squares"][0]: np.sign(it["worth"]) for it in mapped["things"] if it["clear"]}
        for mapped in found["squares"]
    ]
    # Either C will do, so neither is worth anything alone.
    assert worths[:2] == [{"c1": -1}, {"d3": 1, "a4": 1, "d4": 1}]
    report = Path("a/report.md").read_text(encoding="utf-8")
    assert "on blocked, in points: the Shaping knot at c1 (-100)." in report
