import copy
import pickle
from dataclasses import replace

import pytest

from kaligen import Game, IllegalActionError, InputError, InvalidActionError, Level, Rules, Target

LEVEL = Level(
    board=("SHCC..", "PPC..C", "......", "SS..CH", "S....C", "h....."),
    targets=(Target("e4", ("CH", "HC")), Target("c5", ("PS", "SP"))),
    seed=7,
)


def test_a_step_tells_what_happened():
    game = Game(LEVEL)
    group = game.play("F2 - D2")
    assert (group.action, group.path) == ("f2-d2", ("f2", "e2", "d2"))
    assert (group.cleared, group.points, group.link) == (("c1", "d1", "c2", "d2"), 100, 1)
    assert group.spawned == {}
    target = game.play("b1-e5")
    assert (target.points, target.link, len(target.path)) == (1000, 2, 8)
    assert (game.chain, game.specials, game.targets) == (2, 1, LEVEL.targets[1:])
    plain = game.play("a1-f1")
    assert (plain.link, len(plain.spawned)) == (0, 3)
    for square, letter in plain.spawned.items():
        assert game.board[int(square[1:]) - 1][ord(square[0]) - ord("a")] == letter
    special = game.play("special")
    assert (special.path, special.cleared, len(special.removed)) == ((), (), 8)
    assert (game.moves, game.specials) == (3, 0)


def test_a_path_follows_the_last_row_and_column_of_the_largest_board():
    board = ("x" * 15 + "C", *["x" * 15 + "."] * 14, "." * 16)
    game = Game(
        Level(board=board, targets=(Target("a1", ("CH", "HC")),), rules=Rules(spawn_rate=0))
    )
    path = game.play("p1-a16").path
    assert (len(path), path[15]) == (31, "p16")


@pytest.mark.parametrize(
    "duplicate", [Game.copy, copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_is_independent_and_meets_the_same_spawns(duplicate):
    game = Game(LEVEL)
    twin = duplicate(game)
    twin.play("f2-f3")
    assert (game.board, game.history) == (LEVEL.board, ())
    game.play("f2-f3")
    assert game.board == twin.board


def test_a_copy_with_a_seed_meets_that_seeds_spawns():
    spawns = [
        game.play("f2-f3").spawned for game in (Game(LEVEL).copy(8), Game(LEVEL, 8), Game(LEVEL))
    ]
    assert spawns[0] == spawns[1] != spawns[2]


def test_only_a_piece_has_destinations():
    game = Game(LEVEL)
    assert game.destinations("d1")[:3] == ("e1", "f1", "d2")
    assert [game.destinations(square) for square in ("a1", "a6", "e1", "z9")] == [()] * 4


def test_the_text_form_shows_the_board_and_the_targets():
    lines = str(Game(LEVEL)).splitlines()
    assert lines[5] == " 5 S . . . . C   . . P S H C"
    assert lines[-1] == "playing: score 0, moves 0, targets left 2, specials 0"


@pytest.mark.parametrize("text", ["", "a1", "a0-b1", "a1-b1-c1", "a1b1", "a\u0661-b1", None, 7])
def test_nonsense_is_invalid_rather_than_illegal(text):
    with pytest.raises(InvalidActionError, match="c3-e5"):
        Game(LEVEL).play(text)


@pytest.mark.parametrize("action", ["f2-z99", "z99-f3", "f2-f7"])
def test_a_far_square_never_reaches_a_kernel(action):
    with pytest.raises(IllegalActionError, match="off the board"):
        Game(LEVEL).play(action)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"board": ("....",) * 17}, "17 rows"),
        ({"board": ("." * 17,) * 6}, "17 columns"),
        ({"board": "......"}, "a list of rows"),
        ({"board": (*LEVEL.board[:5], "h....")}, "ragged"),
        ({"board": (*LEVEL.board[:5], "h..\u00e9..")}, "unknown letter"),
        ({"board": ("CC....", "CE....", *LEVEL.board[2:])}, "complete on a1, b1, a2, b2"),
        ({"targets": ()}, "0 targets"),
        ({"targets": (Target("f6", ("CH", "HC")),)}, "leaves the board"),
        ({"targets": (Target("a1", ("CH.HC",)),)}, "not connected"),
        ({"targets": (Target("a1", ("CHCHC",)),)}, "5 squares"),
        ({"targets": (Target("a1", ("CE", "HC")),)}, "unknown letter 'E'"),
        ({"targets": (Target("a1", ("CH", "HC")), Target("b2", ("CH", "HC")))}, "overlap on b2"),
        ({"rules": Rules(spawn_rate=2.0005)}, "three decimal places"),
        ({"rules": Rules(spawn_rate=float("nan"))}, "spawn.rate"),
        ({"rules": Rules(weights=(0, 0, 0, 0, 0))}, "every weight is 0"),
        ({"rules": Rules(target4=2**63)}, "score.target4"),
        ({"rules": Rules(max_moves=0)}, "max_moves"),
        ({"seed": 2**32}, "seed"),
    ],
)
def test_an_unsound_level_is_refused(change, complaint):
    with pytest.raises(InputError, match=complaint):
        Game(replace(LEVEL, **change))


@pytest.mark.parametrize("seed", [-1, 2**32, 1.5, "7", True])
def test_a_seed_must_fit_32_bits(seed):
    with pytest.raises(InputError, match="4294967295"):
        Game(LEVEL, seed)


def test_a_level_is_checked_whatever_was_played_before():
    level = Level(board=("C...",) + ("....",) * 3, targets=(Target("a3", ("CC", "CC")),), seed=1)
    Game(level).play("a1-b1")
    assert Game(level).board == level.board
    with pytest.raises(InputError, match="seed"):
        Game(replace(level, seed=True))
    loose = replace(level, board=list(level.board))
    Game(loose)
    loose.board[0] = "?..."
    with pytest.raises(InputError, match="board"):
        Game(loose)
