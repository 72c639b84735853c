"""The entry points behind `Game`: one action at a time, on a game kept in a record."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.engine import rules
from kaligen.engine.bits import WIDE, Bits, Width, any_layer, lowest, nothing
from kaligen.engine.compiler import entry, kernel, routine
from kaligen.engine.geometry import around
from kaligen.engine.level import MAX_SIDE, MAX_TARGETS, Level
from kaligen.engine.records import LEVEL_RECORD, Record, encode_levels
from kaligen.engine.setup import (
    SQUARE_CODES,
    action_code,
    coded_action,
    coded_square,
    set_up,
    width_for,
    write_letters,
    write_value,
)
from kaligen.engine.slots import Slots, on_stack
from kaligen.engine.state import PLAYING, Action, Counters, LevelSetup, Position

_GRID = (MAX_SIDE, MAX_SIDE)

# `level` is kept up to date: its letters are the board's, and a finished target asks for nothing.
GAME_RECORD = np.dtype(
    [
        ("level", LEVEL_RECORD),
        ("stream", "i8"),
        *((name, "i8") for name in Counters._fields),
        ("status", "i8"),
        ("targets_left", "i8"),
        ("can_use_special", "?"),
        ("locked", "u1", _GRID),
    ],
    align=True,
)
SCORED = ("target", "group", "chain", "spawn", "win", "spare_moves", "move")
"""Where the points of an action can come from."""

STEP_RECORD = np.dtype(
    [
        ("link", "i8"),
        *((name, "i8") for name in SCORED),
        ("cleared", "u1", _GRID),
        ("spawned", "u1", _GRID),  # letters
        ("spawn_cleared", "u1", _GRID),
    ],
    align=True,
)

NO_ACTION = -2
# p pieces and 256 - p empty squares make at most 128 * 128 moves.
MOST_ACTIONS = (SQUARE_CODES // 2) ** 2 + 1


def start(level: Level) -> NDArray[np.void]:
    """An array of one game, at the start of a level whose shape has been checked."""
    games = np.zeros(1, GAME_RECORD)
    games["level"] = encode_levels([level])
    advance(width_for(level.width, level.height), games, NO_ACTION, np.zeros(1, STEP_RECORD))
    return games


@kernel
def resume(game: Record, targets: Slots[Bits]) -> tuple[LevelSetup, Position]:
    setup, start = set_up(game.level, targets)
    counters = Counters(
        game.score, game.moves, game.specials, game.credit, game.chain, game.chain_total
    )
    return setup, Position(start.board, counters)


@entry
def advance(width: Width, games: Any, code: int, steps: Any) -> None:
    """Play a legal action on `games[0]` and tell of it in `steps[0]`, which must be zeroed.

    With NO_ACTION, only fill in what follows from the board.
    """
    game, step = games[0], steps[0]
    setup, position = resume(game, on_stack(nothing(width), MAX_TARGETS))
    if code != NO_ACTION:
        action = coded_action(setup.squares, code)
        position, game.stream, outcome = rules.play(setup, position, action, game.stream)
        step.link = outcome.link
        step.target, step.group = outcome.target_points, outcome.group_points
        step.chain = rules.chain_bonus(setup.rules, outcome.link, step.target + step.group)
        step.spawn = outcome.spawn_points
        if rules.is_won(position.board):
            step.win = setup.rules.win
            step.spare_moves = rules.win_bonus(setup.rules, position.counters.moves) - step.win
        if action.source:
            step.move = -setup.rules.move_cost
        write_value(step.cleared, outcome.cleared, 1)
        write_value(step.spawn_cleared, outcome.spawn_cleared, 1)
        write_letters(step.spawned, any_layer(outcome.spawned), outcome.spawned, nothing(width))
    board = position.board
    game.score, game.moves, game.specials, game.credit, game.chain, game.chain_total = (
        position.counters
    )
    game.status = rules.status(setup, position)
    game.targets_left = rules.targets_left(setup, board)
    game.can_use_special = rules.can_use_special(setup, position)
    write_letters(game.level.letters, setup.squares, board.fits, board.knots)
    write_value(game.level.asks, setup.squares & ~board.wanted, 0)
    write_value(game.locked, setup.squares, 0)
    write_value(game.locked, rules.locked(setup, board), 1)


@routine
def write_actions(setup: LevelSetup, position: Position, codes: Any) -> int:
    """Fill `codes` with the actions in reading order, the special move last, and count them."""
    found = 0
    sources = rules.movable(setup, position.board)
    while sources:
        source = lowest(sources)
        sources ^= source
        places = rules.destinations(setup, position.board, source)
        while places:
            codes[found] = action_code(Action(source, lowest(places)))
            places ^= lowest(places)
            found += 1
    if rules.can_use_special(setup, position):
        codes[found] = action_code(rules.special_action(setup))
        found += 1
    return found


@entry
def list_actions(width: Width, games: Any, codes: Any) -> int:
    setup, position = resume(games[0], on_stack(nothing(width), MAX_TARGETS))
    return write_actions(setup, position, codes) if games[0].status == PLAYING else 0


@entry
def count_steps(width: Width, games: Any, source_code: int, steps: Any) -> None:
    """Write into a zeroed grid how many steps a piece needs to each of its destinations."""
    setup, position = resume(games[0], on_stack(nothing(width), MAX_TARGETS))
    front = coded_square(setup.squares, source_code)
    unvisited = rules.destinations(setup, position.board, front)
    distance = 0
    while unvisited:
        distance += 1
        front = around(front) & unvisited
        unvisited ^= front
        write_value(steps, front, distance)


@entry
def find_complete(levels: Any, grids: Any) -> None:
    """Mark in a zeroed grid for each level the squares of whatever is complete at its start."""
    targets = on_stack(nothing(WIDE), MAX_TARGETS)
    for index in range(len(levels)):
        setup, position = set_up(levels[index], targets)
        write_value(grids[index], rules.complete(setup, position.board).squares, 1)
