"""The stored replays, whose results were worked out apart from this engine."""

from contextlib import suppress

import pytest

from kaligen import Game, IllegalActionError
from kaligen.formats.level_reading import level_from_data
from kaligen.formats.replay import play_replay, replay_from_data
from tests.engine.naive import NaiveGame
from tests.support import CASES, read_cases, run_python

NAMED = read_cases("rules") + read_cases("edges")
REASONS = {
    "path-is-blocked": "no clear path",
    "diagonal-is-no-path": "no clear path",
    "knot-cannot-move": "a1 holds a knot",
    "square-is-taken": "b1 is not empty",
    "source-is-empty": "no piece on c1",
    "piece-stays-put": "another square",
    "off-the-board": "g1 is off the board",
    "path-does-not-wrap": "no clear path",
    "no-special-in-hand": "no special move is in hand",
    "game-is-over": "the game is over",
    "special-needs-a-loose-piece": "no piece is loose",
    "no-move-after-timeout": "the game is over",
    "no-special-after-the-end": "the game is over",
}


def name_of(case):
    return case["level"]["name"]


def played(case, moves):
    game = Game(level_from_data(case["level"]), case.get("seed"))
    for action in moves:
        game.play(action)
    return game


@pytest.mark.parametrize("case", NAMED, ids=name_of)
def test_a_named_rule(case):
    assert played(case, case["moves"]).result() == case["result"]


@pytest.mark.parametrize("cases", ["replays", "scores", "gaps"])
def test_the_longer_replays(cases):
    for case in read_cases(cases):
        assert played(case, case["moves"]).result() == case["result"], name_of(case)


def test_the_naive_twin_is_itself_right():
    for case in NAMED + read_cases("scores") + read_cases("gaps"):
        twin = NaiveGame(case["level"], case.get("seed", case["level"].get("seed", 0)))
        for action in case["moves"]:
            twin.play(action)
        assert twin.result() == case["result"], name_of(case)


@pytest.mark.parametrize("case", read_cases("illegal") + read_cases("illegal-edges"), ids=name_of)
def test_an_illegal_action_is_refused_and_changes_nothing(case):
    game = played(case, case["moves"][:-1])
    before = game.result()
    with pytest.raises(IllegalActionError, match=REASONS[name_of(case)]):
        game.play(case["moves"][-1])
    assert game.result() == before
    assert game.history == tuple(case["moves"][:-1])


@pytest.mark.parametrize("action", ["a1-b1", "b1-a2"])
def test_a_gap_is_no_square(action):
    board = ["C_..", "....", "....", "...."]
    game = Game(level_from_data({"board": board, "targets": [{"at": "a3", "pattern": "CC CC"}]}))
    with pytest.raises(IllegalActionError, match="b1 is a gap"):
        game.play(action)


def test_no_target_covers_a_gap(refusal):
    level = {"board": ["C_..", *["...."] * 3], "targets": [{"at": "a1", "pattern": "CC CC"}]}
    assert "covers the gap on b1" in refusal(level_from_data, level)


def test_a_cpu_without_special_instructions_plays_alike():
    # `replay` exits with 1 if any result differs from the stored one.
    done = run_python(
        "-m", "kaligen", "replay", CASES / "replays.jsonl", "--json", NUMBA_CPU_NAME="generic"
    )
    assert len(done.stdout.splitlines()) == 200


@pytest.mark.parametrize("case", [*read_cases("replays")[:3], *read_cases("gaps")[:3]], ids=name_of)
def test_only_the_listed_actions_can_be_played(case):
    replay = replay_from_data(case)
    game = play_replay(replay, len(replay.moves) // 2)
    squares = [f"{column}{row}" for row in range(1, 10) for column in "abcdefghi"]
    tried = [*(f"{a}-{b}" for a in squares for b in squares), "special"]

    def is_played(action):
        with suppress(IllegalActionError):
            return bool(game.copy().play(action))

    assert set(filter(is_played, tried)) == set(game.legal_actions()) & set(tried) != set()
