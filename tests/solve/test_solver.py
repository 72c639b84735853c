from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest

from kaligen.engine.game import Game
from kaligen.engine.jit.bits import NARROW, WIDE, nothing
from kaligen.engine.jit.compiler import entry
from kaligen.engine.jit.slots import on_stack, size_of
from kaligen.engine.level import MAX_TARGETS, Level, Rules, Target
from kaligen.engine.stepping import resume
from kaligen.errors import InputError
from kaligen.formats.level_reading import load_levels
from kaligen.formats.profile import load_profile
from kaligen.generate import generate_levels
from kaligen.solve import exhaustive, search, solution
from kaligen.solve.nodes import Node, node_bytes, same_future
from kaligen.solve.solver import SolveTask, solve_level, solve_tasks
from kaligen.workers import open_workers
from tests.solve.brute_force import shortest_win
from tests.support import CASES, read_cases

ONLY_C = (1, 0, 0, 0, 0)


def drawn(board, at, pattern, **rules):
    targets = (Target(at, tuple(pattern.split())),)
    return Level(
        board=tuple(board.split()), targets=targets, rules=Rules(**{"spawn_rate": 0, **rules})
    )


def pack(name):
    return load_levels(CASES / f"{name}.jsonl")


def ending(level, found):
    game = Game(level, found.seed)
    for action in found.moves:
        game.play(action)
    return game.status, game.moves


def test_the_puzzles():
    for level, answer in zip(pack("puzzles"), read_cases("puzzle-answers"), strict=True):
        found = solve_level(level)
        assert {"name": found.name, "verdict": found.verdict, "par": found.par} == answer
        assert found.optimal == (found.verdict == "solved")


@pytest.mark.parametrize(("name", "mean_par"), [("light", 7.9), ("medium", 11.5), ("heavy", 17.0)])
def test_the_packs(name, mean_par):
    levels = pack(name)
    found = [solve_level(level) for level in levels]
    assert [ending(*pair) for pair in zip(levels, found, strict=True)] == [
        ("won", each.par) for each in found
    ]
    assert fmean(each.par for each in found) <= mean_par
    assert fmean(each.nodes for each in found) < 200_000


def test_a_first_win_is_cheap():
    found = [solve_level(level, first_win=True) for level in pack("heavy")]
    assert {each.verdict for each in found} == {"solved"}
    assert fmean(each.nodes for each in found) < 15_000


@pytest.mark.parametrize(
    ("level", "cause", "words"),
    [
        (
            drawn("C... .... .... ....", "c3", "CC CP", spawn_rate=2, weights=ONLY_C),
            solution.MISSING_KIND,
            "ask for 1 P, but have no P and no E",
        ),
        (
            drawn("CE.. .... .... ....", "c3", "CH PC", spawn_rate=2, weights=ONLY_C),
            solution.MISSING_KIND,
            "1 H and 1 P, but have no H, no P and 1 E",
        ),
        (
            drawn("C... .... .... ...c", "c3", "CC CC", spawn_rate=2),
            solution.LASTING_KNOT,
            "the knot on d4",
        ),
        (drawn("CCC. C.hs .p.. .s..", "c3", "CC CC"), solution.WALLED_OFF, "c3, d3, c4 and d4"),
        (
            drawn("CCC. C... .... ....", "c3", "CC CC", max_moves=3),
            solution.TOO_FEW_MOVES,
            "under 4 moves, and the limit is 3 moves",
        ),
        (drawn("Ch.. h... .... ....", "c3", "CC CC", spawn_rate=2), solution.GAME_OVER, "stuck"),
        (
            drawn("HC.. CCCh hshs shsh", "a1", "CC CC", max_moves=2),
            solution.EXHAUSTED,
            "within the limit of 2 moves",
        ),
    ],
)
def test_each_proof_is_put_in_words(level, cause, words):
    found = solve_level(level)
    assert (found.verdict, found.cause, found.par, found.moves) == ("impossible", cause, None, ())
    assert words in found.reason


@pytest.mark.parametrize(
    "level",
    [
        pytest.param(
            drawn("C... .... .... ....", "c3", "CC CP", spawn_rate=1, weights=(1, 0, 0, 0, 1)),
            id="an embellishment spawns for a missing kind",
        ),
        pytest.param(
            drawn("C... .... .... ..h.", "c3", "CC CC", spawn_rate=1, weights=(1, 1, 0, 0, 0)),
            id="a group clears the knot off a target",
        ),
        pytest.param(
            drawn("H... ..hs .p.. .s..", "c3", "CC CC", spawn_rate=2, weights=ONLY_C),
            id="spawns fill a walled target",
        ),
        pytest.param(
            drawn("..HH CChs Cp.. Cs..", "c3", "CC CC", spawn_rate=0.2, weights=(0, 1, 0, 0, 0)),
            id="a group opens the wall",
        ),
        pytest.param(
            drawn(
                "C... .... .... ....",
                "c3",
                "CC CP",
                spawn_rate=15,
                weights=(0, 0, 0, 0, 1),
                max_moves=1,
            ),
            id="one spawn fills a whole target",
        ),
    ],
)
def test_what_only_looks_impossible(level):
    found = solve_level(level)
    assert ending(level, found) == ("won", found.par)


def test_a_refill_counts_towards_the_move_limit():
    """The group empties the board, and the refill lands locked: a move that fills a square."""
    level = drawn("HH.. H..H .... ....", "c3", "CC CC", spawn_rate=3, weights=ONLY_C, max_moves=2)
    for seed in range(12):
        found = solve_level(level, seed=seed)
        assert found.verdict != "unknown"
        assert found.par == shortest_win(Game(level, seed), 10**5)


def test_a_special_move_is_free_and_may_be_the_only_way():
    level = Level(
        board=("HHcpSScp", "H.HpS.Sc", "cpcpcpcp", "PCCpcpcp", "CChshshs"),
        targets=(Target("a4", ("CC", "CC")),),
        rules=Rules(spawn_rate=0, special_threshold=0, special_clears=1),
    )
    for seed in range(4):
        found = solve_level(level, seed=seed)
        assert found.par == shortest_win(Game(level, seed), 10**5)
    wins = [found for seed in range(4) if (found := solve_level(level, seed=seed)).par]
    assert wins
    assert all(
        "special" in each.moves and each.par == len(each.moves) - 1 and each.optimal
        for each in wins
    )
    without = replace(level, rules=replace(level.rules, special_clears=0))
    assert solve_level(without).verdict == "impossible"


def test_a_budget_that_runs_out_gives_unknown():
    found = solve_level(pack("heavy")[0], budget=50)
    assert (found.verdict, found.par, found.optimal, found.nodes) == ("unknown", None, False, 50)


def test_memory_that_runs_out_proves_nothing(monkeypatch):
    monkeypatch.setattr(exhaustive, "MOST_BYTES", 2000)
    puzzles = pack("puzzles")
    assert solve_level(puzzles[7], budget=100_000).verdict == "unknown"
    assert not solve_level(puzzles[17]).optimal


@pytest.mark.parametrize("budget", [-1, 2.5, "many", 10**16])
def test_a_bad_budget(budget):
    with pytest.raises(InputError, match="budget"):
        solve_level(pack("light")[0], budget=budget)


@pytest.mark.parametrize("line", [("a1-a1",), ("a1-b1",)])
def test_a_line_that_does_not_win_is_never_handed_over(monkeypatch, line):
    monkeypatch.setattr(search, "beam_search", lambda *_: (line, 1))
    with pytest.raises(AssertionError, match="solver's line"):
        solve_level(pack("light")[0], first_win=True)


@pytest.mark.parametrize(("columns", "rows", "targets"), [(16, 16, 16), (4, 16, 3), (9, 5, 2)])
def test_large_boards(columns, rows, targets):
    settings = {
        "board.width": columns,
        "board.height": rows,
        "targets.count": targets,
        "spawn.rate": 2,
    }
    for level in generate_levels(load_profile("easy").with_settings(settings), 2):
        found = solve_level(level)
        assert ending(level, found) == ("won", found.par)


def test_workers_change_nothing():
    levels = pack("medium")[:20]
    with open_workers(3) as workers:
        for seed, options in ((None, {"first_win": True}), (2**32 - 1, {"budget": 20_000})):
            alone = [solve_level(level, seed=seed, **options) for level in levels]
            tasks = (SolveTask(level, seed) for level in levels)
            assert list(solve_tasks(tasks, workers, **options)) == alone


def test_a_recorded_win_is_never_lost():
    level = pack("heavy")[3]
    win = solve_level(level).moves
    tasks = [SolveTask(level, None, win[:2], win[2:]), SolveTask(level, None, win)]
    with open_workers(1) as workers:
        partway, over = solve_tasks(tasks, workers, budget=1)
    assert (partway.moves, partway.optimal) == (win, False)
    assert (over.moves, over.optimal) == (win, True)


@entry
def _compare(width, games):
    _, one = resume(games[0], on_stack(nothing(width), MAX_TARGETS))
    _, other = resume(games[1], on_stack(nothing(width), MAX_TARGETS))
    node = Node(one.board, one.counters, games[0].stream, 0)
    same = same_future(True, node, Node(other.board, other.counters, games[1].stream, 1))
    return same, size_of(node)


@pytest.mark.parametrize("width", [NARROW, WIDE])
def test_positions_are_compared_in_full_and_have_room(width):
    def compare(change):
        games = np.repeat(Game(drawn("CE.. .... .... ...h", "c1", "CH PC"))._state, 2)
        change(games[1])
        return _compare(width, games)

    for name in ("stream", "credit", "specials", "chain", "chain_total", "score", "moves"):
        same, needed = compare(lambda game, name=name: game.__setitem__(name, 1))
        assert same == (name in ("score", "moves"))
    for letter in "HcE.":
        assert not compare(
            lambda game, letter=letter: game["level"]["letters"].__setitem__((0, 0), ord(letter))
        )[0]
    assert node_bytes(width) == needed
