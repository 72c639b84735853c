"""Levels in, verdicts out. Every win is played through the engine before it is handed over."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from kaligen.engine.game import Game, play_actions
from kaligen.engine.level import Level, Mechanic
from kaligen.errors import IllegalActionError, InputError
from kaligen.progress import SILENT, Progress
from kaligen.solve.mechanics import checked_mechanics, mechanics_used
from kaligen.solve.search import WinSearch, moves_text
from kaligen.solve.solution import (
    DEFAULT_BUDGET,
    MAX_BUDGET,
    OUT_OF_BUDGET,
    WIN_FOUND,
    Solution,
    Verdict,
)
from kaligen.workers import Workers

_FIRST_WINS_PER_BATCH = 16
_NEITHER = "{:,} nodes found neither a win nor a proof that there is none"


class SolveTask(NamedTuple):
    """Can this level be won on this stream of spawns, once these actions have been played?"""

    level: Level
    seed: int | None = None
    played: tuple[str, ...] = ()
    sequel: tuple[str, ...] = ()
    """The actions that followed in the recorded game. If they win, that is the win to beat."""
    without: tuple[Mechanic, ...] = ()
    """The mechanics that no further action may use."""


def solve_level(
    level: Level,
    *,
    budget: int = DEFAULT_BUDGET,
    seed: int | None = None,
    first_win: bool = False,
    without: str | Iterable[str] = (),
) -> Solution:
    """Search with foresight on the level's own stream of spawns, or on that of `seed`.

    At most `budget` actions are tried. With `first_win`, none is spent on shortening a win.
    `without` names a mechanic, or several, that the win may not use.
    """
    _check_budget(budget)
    return _answer(SolveTask(level, seed, without=checked_mechanics(without)), budget, first_win)


def decide(level: Level, without: tuple[Mechanic, ...], budget: int) -> Solution:
    """The verdict alone, for a puzzle so small that every line of play can be searched."""
    return _answer(SolveTask(level, without=without), budget, first_win=True, expect_proof=True)


def solve_tasks(
    tasks: Iterable[SolveTask],
    workers: Workers,
    progress: Progress = SILENT,
    *,
    budget: int = DEFAULT_BUDGET,
    first_win: bool = False,
) -> Iterator[Solution]:
    """The answers in order. Each is a step of a stage of `progress` that the caller has started."""
    _check_budget(budget)
    remaining, size = iter(tasks), _FIRST_WINS_PER_BATCH if first_win else 1
    batches = iter(lambda: list(islice(remaining, size)), [])
    for solutions in workers.map(partial(_answer_all, budget, first_win), batches):
        progress.advance(len(solutions))
        yield from solutions


def _check_budget(budget: int) -> None:
    if type(budget) is not int or not 0 <= budget <= MAX_BUDGET:
        raise InputError(
            f"the budget must be a whole number of nodes up to {MAX_BUDGET:,}, not {budget!r}"
        )


def _answer_all(budget: int, first_win: bool, tasks: list[SolveTask]) -> list[Solution]:
    return [_answer(task, budget, first_win) for task in tasks]


def _answer(task: SolveTask, budget: int, first_win: bool, expect_proof: bool = False) -> Solution:
    level, without = task.level, task.without
    seed = level.seed if task.seed is None else task.seed
    game = _after(Game(level, seed), task.played)
    search = WinSearch(game, budget, without)
    if (
        task.sequel
        and _after(game, task.sequel).status == "won"
        and not _is_barred(game, task.sequel, without)
    ):
        search.offer(task.sequel)
    search.find_win(expect_proof or bool(without))
    if not first_win:
        search.shorten()
    if search.win is None:
        cause, reason = search.proof or (OUT_OF_BUDGET, _NEITHER.format(search.nodes))
        verdict: Verdict = "impossible" if search.proof else "unknown"
        return Solution(
            level.name, verdict, reason, None, False, (), seed, search.nodes, cause, without
        )
    won = _verified(game, search.win, without)
    return Solution(
        name=level.name,
        verdict="solved",
        reason=_win_in_words(won.moves, game.moves, search.optimal),
        par=won.moves,
        optimal=search.optimal,
        moves=won.history,
        seed=seed,
        nodes=search.nodes,
        cause=WIN_FOUND,
        without=without,
    )


def _win_in_words(par: int, played: int, optimal: bool) -> str:
    if par == played:
        return f"the game is already won, in {moves_text(par)}"
    length = f"{moves_text(par - played)} more, {par:,} in all," if played else moves_text(par)
    # A recorded game may have wasted moves, so the claim is only about what follows them.
    scope = " from there" if played else ""
    rival = f"none{scope} is" if optimal else f"another{scope} may be"
    return f"a win in {length} was found, and {rival} shorter"


def _after(game: Game, actions: Iterable[str]) -> Game:
    game = game.copy()
    play_actions(game, tuple(actions))
    return game


def _is_barred(game: Game, actions: tuple[str, ...], without: tuple[Mechanic, ...]) -> bool:
    return bool(without) and not mechanics_used(game, actions).isdisjoint(without)


def _verified(game: Game, win: tuple[str, ...], without: tuple[Mechanic, ...]) -> Game:
    try:
        won = _after(game, win)
    except IllegalActionError as error:
        raise AssertionError(f"the solver's line for {game.level.name!r} is illegal") from error
    if won.status != "won":
        raise AssertionError(f"the solver's line for {game.level.name!r} does not win")
    if _is_barred(game, win, without):
        raise AssertionError(f"the solver's line for {game.level.name!r} uses a barred mechanic")
    return won
