"""Playing given actions on a game that is kept in a record, and telling what each did."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.engine import rules
from kaligen.engine.geometry import around
from kaligen.engine.jit.bits import Width, any_layer, lowest, nothing
from kaligen.engine.jit.compiler import entry, kernel
from kaligen.engine.jit.slots import on_stack
from kaligen.engine.level import MAX_SIDE, MAX_TARGETS, Level
from kaligen.engine.records import Record, encode_levels
from kaligen.engine.setup import (
    SQUARE_CODES,
    coded_action,
    square_code,
    width_for,
    write_letters,
    write_value,
)
from kaligen.engine.state import PLAYING, Action, Board, LevelSetup, Outcome, Position
from kaligen.engine.stepping import GAME_RECORD, resume

SCORED = ("target", "group", "chain", "spawn", "win", "spare_moves", "move")
"""Where the points of an action can come from."""

_GRID = (MAX_SIDE, MAX_SIDE)

STEP_RECORD = np.dtype(
    [
        ("link", "i8"),
        *((name, "i8") for name in SCORED),
        ("path_length", "i8"),
        ("path", "u1", SQUARE_CODES),  # the codes of the squares along the path
        ("cleared", "u1", _GRID),
        ("spawned", "u1", _GRID),  # the letters of the new pieces
        ("spawn_cleared", "u1", _GRID),
        ("finished", "u1", _GRID),  # the squares of the targets that the action completed
        # The position after the action. A gap has no letter here.
        ("score", "i8"),
        ("specials", "i8"),
        ("letters", "u1", _GRID),
        ("locked", "u1", _GRID),
    ],
    align=True,
)
NO_STEPS = np.zeros(0, STEP_RECORD)


def start(level: Level) -> NDArray[np.void]:
    """An array of one game, at the start of a level whose shape has been checked."""
    games = np.zeros(1, GAME_RECORD)
    games["level"] = encode_levels([level])
    advance(width_for(level.width, level.height), games, np.zeros(0, np.int32), NO_STEPS)
    return games


@entry
def advance(width: Width, games: Any, codes: Any, steps: Any) -> int:
    """Play actions on `games[0]` up to the first that is illegal, and count those played.

    The actions' squares must be on the board. `steps` is either empty, or has a zeroed record to
    fill for each action.
    """
    game = games[0]
    setup, position = resume(game, on_stack(nothing(width), MAX_TARGETS))
    played = len(codes)
    for index in range(len(codes)):
        action, before = coded_action(setup.squares, int(np.int64(codes[index]))), position.board
        if not _is_legal(setup, position, action):
            played = index
            break
        position, game.stream, outcome = rules.play(setup, position, action, game.stream)
        if len(steps):
            if action.source:
                _write_path(steps[index], setup, before, action)
                steps[index].move = -setup.rules.move_cost
            _write_step(steps[index], setup, before, position, outcome)
    _write_game(game, setup, position)
    return played


@kernel
def _is_legal(setup: LevelSetup, position: Position, action: Action) -> bool:
    board = position.board
    if rules.status(setup, position) != PLAYING:
        return False
    if not action.source:
        return rules.can_use_special(setup, position)
    return bool(action.destination & rules.destinations(setup, board, action.source & board.pieces))


@kernel
def _write_path(step: Record, setup: LevelSetup, board: Board, move: Action) -> None:
    """Write a shortest path. It is traced back from its end, and reading order breaks ties."""
    rings, unvisited = on_stack(move.source, SQUARE_CODES), rules.empty(setup, board)
    rings[0], length = move.source, 1
    while not rings[length - 1] & move.destination:
        rings[length] = around(rings[length - 1]) & unvisited
        unvisited ^= rings[length]
        length += 1
    step.path_length, near = length, move.destination
    while length:
        length -= 1
        square = lowest(near & rings[length])
        step.path[length], near = square_code(square), around(square)


@kernel
def _write_step(
    step: Record, setup: LevelSetup, before: Board, position: Position, outcome: Outcome
) -> None:
    board, counters = position
    step.link = outcome.link
    step.target, step.group = outcome.target_points, outcome.group_points
    step.chain = rules.chain_bonus(setup.rules, outcome.link, step.target + step.group)
    step.spawn = outcome.spawn_points
    if rules.is_won(board):
        step.win = setup.rules.win
        step.spare_moves = rules.win_bonus(setup.rules, counters.moves) - step.win
    write_value(step.cleared, outcome.cleared, 1)
    write_letters(step.spawned, any_layer(outcome.spawned), outcome.spawned, nothing(board.knots))
    write_value(step.spawn_cleared, outcome.spawn_cleared, 1)
    write_value(step.finished, before.wanted & ~board.wanted, 1)
    step.score, step.specials = counters.score, counters.specials
    write_letters(step.letters, setup.squares, board.fits, board.knots)
    write_value(step.locked, rules.locked(setup, board), 1)


@kernel
def _write_game(game: Record, setup: LevelSetup, position: Position) -> None:
    board = position.board
    game.score, game.moves, game.specials, game.credit, game.chain, game.chain_total = (
        position.counters
    )
    game.status = rules.status(setup, position)
    game.targets_left = rules.targets_left(setup, board)
    write_letters(game.level.letters, setup.squares, board.fits, board.knots)
    write_value(game.level.asks, setup.squares & ~board.wanted, 0)
    write_value(game.locked, setup.squares, 0)
    write_value(game.locked, rules.locked(setup, board), 1)
