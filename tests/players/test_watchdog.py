"""A user's player that does not answer."""

import sys
import threading
import time

import pytest

from kaligen import Game, InputError, PlayerError, load_levels, simulate_games
from kaligen.players import load_player
from kaligen.players.games import choose_action
from kaligen.players.watchdog import TIMEOUT_VARIABLE, limit_moves
from tests.support import CASES, run_python

PACK = CASES / "heavy.jsonl"
SIMULATE = ("simulate", PACK, "--level", "2", "--games", "1", "--no-plots", "--no-solve")
PLACE = "level heavy-001, game 0 (seed "


def player_threads():
    return {thread for thread in threading.enumerate() if thread.name == "kaligen player"}


@pytest.mark.parametrize("function", ["spinner", "sleeper"])
def test_it_is_stopped_and_named_and_the_next_player_runs(kaligen, function):
    flags = ("--players", f"tests.players.mine:{function}", "--move-timeout", "0.5")
    said = kaligen(*SIMULATE, *flags, status=2).stderr
    assert PLACE in said
    assert "move 3: it gave no answer within 0.5 s" in said and "raise --move-timeout" in said
    assert len(simulate_games(load_levels(PACK)[0], "tests.players.mine:anything", games=1)) == 1


def test_a_loop_that_was_given_up_on_ends():
    game = Game(load_levels(PACK)[0])
    with limit_moves(0.2):
        player = load_player("tests.players.mine:spinner")
    for _ in range(2):
        game.play(choose_action(player, game))
    before = player_threads()
    with pytest.raises(PlayerError, match="level heavy-000, move 3: it gave no answer"):
        choose_action(player, game)
    for thread in before:
        thread.join(10)
        assert not thread.is_alive()


@pytest.mark.parametrize("limit", ["0.7", "0"])
def test_the_limit_is_for_a_move_and_not_a_game(monkeypatch, limit):
    monkeypatch.setenv(TIMEOUT_VARIABLE, limit)
    began = time.monotonic()
    games = simulate_games(load_levels(PACK)[0], "tests.players.mine:ponderer", games=2)
    assert len(games) == 2
    assert time.monotonic() - began > 0.7


def test_a_bad_limit_is_refused(kaligen, monkeypatch):
    assert "cannot be negative" in kaligen(*SIMULATE, "--move-timeout=-1", status=2).stderr
    monkeypatch.setenv(TIMEOUT_VARIABLE, "soon")
    with pytest.raises(InputError, match=TIMEOUT_VARIABLE):
        load_player("tests.players.mine:anything")


def test_ctrl_c_names_the_move_that_it_was_waiting_for(tmp_path):
    flags = ("--players", "tests.players.mine:interrupter")
    said = run_python("-m", "kaligen", *SIMULATE, *flags, cwd=tmp_path, status=130).stderr
    assert "Interrupted." in said
    assert PLACE in said
    assert "move 3" in said


@pytest.mark.skipif(sys.platform == "win32", reason="it freezes Python through the C library")
def test_a_player_that_freezes_python_is_named_and_the_command_killed(tmp_path):
    flags = ("--players", "tests.players.mine:freezer", "--move-timeout", "0.5")
    said = run_python("-m", "kaligen", *SIMULATE, *flags, cwd=tmp_path, status=-9).stderr
    assert PLACE in said
    assert "move 3: it gave no answer within 0.5 s" in said
