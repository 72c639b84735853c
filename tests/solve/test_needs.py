"""`solve --without`, `generate --needs`, and proving a level's needs again."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from kaligen.engine.game import Game, full_state
from kaligen.engine.jit.bits import NARROW
from kaligen.engine.level import MECHANICS, Level, Rules, Target
from kaligen.formats.level_reading import load_levels
from kaligen.formats.replay import make_replay, replay_to_data
from kaligen.solve import solution
from kaligen.solve.exhaustive import exhaustive_search
from kaligen.solve.file import load_solutions
from kaligen.solve.mechanics import CHAIN, mechanics_used
from kaligen.solve.needs import unproved_needs
from kaligen.solve.solver import solve_level
from tests.solve.brute_force import shortest_win


def drawn(board, at="a1", pattern="CC CC", **rules):
    targets = (Target(at, tuple(pattern.split())),)
    rules = Rules(**{"spawn_rate": 0, **rules})
    return Level(board=tuple(board.split()), targets=targets, rules=rules, spawns="fixed")


# Three H make a group with the knot that stands on the target.
KNOTTED = drawn("CC...... ChH..... .H...... ..H....C ........ .S.P.S.P", max_moves=50)


@pytest.mark.parametrize(
    ("board", "actions", "expected"),
    [
        ("CC.. C... ...C ....", "d3-b2", set()),
        ("CC.. C... ...E ....", "d3-b2", {"embellishment"}),
        ("CE.. C... ...C ....", "d3-b2", {"embellishment"}),
        ("CC.. C... ...E ....", "d3-d4 a2-b2", {"unlock"}),
        ("HH.. H... ...H ....", "d3-b2", {"group"}),
        ("..Hx ..E. ...H ....", "d3-d2", {"group", "knot", "embellishment"}),
        ("CC.C C... ..HH H..H", "a4-c4 d1-b2", {"group", "chain"}),
        ("CC.C C... ..HH H..H", "a4-c4 d1-c1 c1-b2", {"group"}),
    ],
)
def test_what_counts_as_using_a_mechanic(board, actions, expected):
    assert mechanics_used(Game(drawn(board)), actions.split()) == expected


def test_what_a_spawn_clears_is_not_cleared_by_a_move():
    level = drawn("CE__ C.__ ____ H.__", spawn_rate=2, weights=(1, 0, 0, 0, 0))
    assert solve_level(level, without=MECHANICS).moves == ("a4-b4",)


def test_a_barred_chain_tells_positions_apart_even_without_special_moves():
    # Locking a3 before or after the group gives one board, but only the second order can go on.
    game = Game(drawn("CCH_ ...H C_HH __C_", max_moves=3, special_clears=0))
    result = exhaustive_search(NARROW, full_state(game), 3, 10_000, barred=CHAIN)
    assert result.actions[0] == "c1-c2"


def test_an_open_board_without_spawns_is_proved_without_a_search():
    for mechanic in ("group", "knot"):
        assert solve_level(KNOTTED, without=mechanic).cause == solution.LASTING_KNOT
    short = drawn("C....... ........ ..C..E.. ........ C.H.S.P. .H.S.P..")
    assert solve_level(short).verdict == "solved"
    assert solve_level(short, without="embellishment").cause == solution.MISSING_KIND


def test_gaps_wall_a_target_in():
    found = solve_level(drawn("CC._.... C.._.C.. ____.... ..H.S.P."))
    assert found.cause == solution.WALLED_OFF and found.reason.startswith("gaps wall in a1")


def test_the_special_move_is_earned_by_the_new_scores():
    board = drawn("cCCcH hhHHH .HC.. HHCCC CHHHC", "b1", "HH HC", max_moves=6, special_clears=4)
    needing = replace(board, seed=3306297176)

    def verdict(**rules):
        rules = replace(needing.rules, group4=100, group6=100, special_threshold=300, **rules)
        return solve_level(replace(needing, rules=rules)).verdict

    assert verdict(chain="multiply", link=0) == verdict(chain="flat", link=100) == "solved"
    assert verdict(chain="flat", link=0, win=1000) == "impossible"


def test_a_mechanic_must_be_one_of_the_six(refusal):
    assert "allowed: group, knot" in refusal(solve_level, KNOTTED, without="knots")


@pytest.mark.parametrize("mechanic", MECHANICS)
def test_a_lesson_for_each_mechanic(kaligen, mechanic):
    kaligen("generate", "lesson", "--needs", mechanic, "--out", "lesson.json", "--jobs", 1)
    (level,) = load_levels("lesson.json")
    assert (level.needs, level.spawns, unproved_needs(level)) == ((mechanic,), "fixed", [])
    assert mechanic in mechanics_used(Game(level), level.measured["solution"].split())
    assert "impossible" in kaligen("solve", "lesson.json", "--without", mechanic, "--out=s").stdout
    (line,) = load_solutions(Path("s/solutions.jsonl"))
    assert (line.verdict, line.without) == ("impossible", (mechanic,))


def test_needs_combines_with_the_other_filters_and_agrees_with_brute_force(kaligen):
    small = "--set board.width=4 --set board.height=4 --set board.pieces=12 --set max_moves=5"
    filters = "--needs knot --needs group --without embellishment --par 5 --win-rate 0:1"
    arguments = ["generate", "lesson", *f"{small} {filters} --count 2 --json".split()]
    result = json.loads(kaligen(*arguments, "--out=a.jsonl", "--jobs=1").stdout)
    kaligen(*arguments, "--out=b.jsonl", "--jobs=3")
    assert load_levels("a.jsonl") == load_levels("b.jsonl")
    assert (result["needs"], result["par"]) == (["group", "knot"], [5, 5])
    for level in load_levels("a.jsonl"):
        assert solve_level(level, without="embellishment").par == level.measured["par"] == 5
        assert shortest_win(Game(level), 50_000, ["knot"]) is None
        assert "win_rate" in level.measured


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({}, None),
        ({"spawns": "fresh"}, None),
        ({"needs": ("knot", "unlock")}, "wins without moving a locked piece"),
        ({"board": ("CC......", "C.H.....", *KNOTTED.board[2:])}, "wins without clearing a knot"),
        ({"rules": Rules(spawn_rate=0, max_moves=1)}, "cannot be won at all"),
        ({"rules": Rules(spawn_rate=0.001, max_moves=50)}, "did not prove"),
        ({"rules": Rules(spawn_rate=0.001, max_moves=2), "spawns": "fresh"}, "spawns: fixed"),
    ],
)
def test_needs_are_proved_again_after_an_edit(change, fault):
    faults = unproved_needs(replace(replace(KNOTTED, needs=("knot",)), **change), budget=200_000)
    assert [fault in each for each in faults] == [True] * (fault is not None), faults


def test_a_recorded_win_that_uses_the_mechanic_is_not_offered(kaligen, write):
    won = make_replay(KNOTTED, 0, solve_level(KNOTTED).moves)
    path = write("won.json", json.dumps(replay_to_data(won)))
    assert "impossible" in kaligen("solve", path, "--without=knot").stdout
    after = kaligen("solve", path, "--without=knot", "--from-move", len(won.moves) - 1)
    assert "solved" in after.stdout
