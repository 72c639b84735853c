"""No verdict, bound or `optimal` may contradict a search of every line of play."""

import os
from collections import Counter
from dataclasses import replace

import pytest

from kaligen.engine.game import Game
from kaligen.engine.level import MECHANICS
from kaligen.engine.setup import width_for
from kaligen.solve import solution
from kaligen.solve.bounds import lower_bound
from kaligen.solve.exhaustive import exhaustive_search
from kaligen.solve.mechanics import mechanics_used
from kaligen.solve.proofs import find_proof
from kaligen.solve.search import WinSearch
from tests.solve.brute_force import TOO_LARGE, shortest_win, small_game, tight_level

BOARDS = int(os.environ.get("KALIGEN_SOLVER_BOARDS", "700"))


def par_of(game, actions):
    """The move count that these actions win at, by the engine."""
    if actions is None:
        return None
    game = game.copy()
    for action in actions:
        game.play(action)
    assert game.status == "won"
    return game.moves


def searched(game, budget, without=()):
    search = WinSearch(game, budget, without)
    search.find_win(expect_proof=bool(without))
    search.shorten()
    assert search.nodes <= budget
    return search


def width_of(game):
    return width_for(game.level.width, game.level.height)


@pytest.fixture(scope="module")
def games():
    playing = (game for game in map(small_game, range(BOARDS)) if game.status == "playing")
    return [(game, shortest_win(game, 600)) for game in playing]


@pytest.fixture(scope="module")
def known(games):
    return [(game, par) for game, par in games if par != TOO_LARGE]


@pytest.mark.parametrize("budget", [0, 40, 700, 100_000])
def test_no_budget_makes_a_claim_wrong(known, budget):
    for game, par in known:
        search = searched(game, budget)
        found = par_of(game, search.win)
        if search.proof or search.optimal:
            assert found == par, game.level
        elif found:
            assert found >= par, game.level


def test_every_sort_of_claim_is_put_to_the_test(known):
    seen = Counter()
    for game, par in known:
        search = searched(game, 1_000_000)
        assert par_of(game, search.win) == par, game.level
        claim = search.proof.cause if search.proof else search.optimal
        seen[claim, game.level.rules.spawn_rate > 0] += 1
        seen["special"] += "special" in (search.win or ())
        seen["wide"] += game.level.width > 8
        seen[claim, "gaps"] += "_" in "".join(game.board)
    proofs = ["MISSING_KIND", "LASTING_KNOT", "WALLED_OFF", "TOO_FEW_MOVES", "EXHAUSTED"]
    for claim in (True, *(getattr(solution, name) for name in proofs)):
        assert seen[claim, False] and seen[claim, True] and seen[claim, "gaps"], claim
    assert seen["special"] >= 10 and seen["wide"] >= 10


@pytest.fixture(scope="module")
def wins(known):
    """Games that can be won, each with its par and the mechanics that a shortest win uses."""
    tight = (Game(tight_level(number)) for number in range(2 * BOARDS))
    games = [*(game for game, par in known if par), *tight]
    searches = ((game, searched(game, 20_000)) for game in games if game.status == "playing")
    found = [(game, search.win) for game, search in searches if search.win and search.optimal]
    return [(game, par_of(game, win), mechanics_used(game, win)) for game, win in found]


@pytest.mark.parametrize("without", [*zip(MECHANICS), ("unlock", "chain")], ids="+".join)
def test_with_mechanics_barred(wins, without):
    seen = Counter()
    for game, par, used in wins:
        if used.isdisjoint(without):
            barred = par
        elif seen["searched"] < BOARDS // 18:
            barred = shortest_win(game, 400, without)
            seen["searched"] += 1
        else:
            continue
        if barred != TOO_LARGE:
            search = searched(game, 1_000_000, without)
            assert search.proof or search.optimal, game.level
            assert par_of(game, search.win) == barred, game.level
            assert mechanics_used(game, search.win or ()).isdisjoint(without), game.level
            seen["impossible" if barred is None else "longer" if barred > par else "as short"] += 1
    assert seen["impossible"] >= 3 and seen["as short"] >= 100, seen


def test_the_exhaustive_search_alone_finds_the_par(known):
    for game, par in known:
        result = exhaustive_search(width_of(game), game._state, game.level.rules.max_moves, 10**5)
        assert result.finished
        assert par_of(game, result.actions) == par, game.level


def test_no_proof_or_bound_holds_against_a_win(games):
    """On boards too large for brute force as well, and at each step of the win."""
    positions = 0
    for start, _ in games:
        state = start._state
        win = exhaustive_search(width_of(start), state, start.level.rules.max_moves, 20_000).actions
        par, game = par_of(start, win), start.copy()
        for action in win or ():
            assert find_proof(game) is None, game.level
            assert lower_bound(width_of(game), game._state) <= par, game.level
            game.play(action)
            positions += 1
    assert positions > 300


def test_a_proof_from_the_board_holds_for_other_seeds_and_longer_games(games):
    checked = 0
    for game, _ in games:
        if find_proof(game):
            longer = replace(game.level.rules, max_moves=12)
            par = shortest_win(Game(replace(game.level, rules=longer), seed=1), 300)
            assert par in (None, TOO_LARGE), game.level
            checked += par is None
    assert checked > 30
