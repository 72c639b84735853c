"""A game kept in a record, and what Python may ask of it."""

from typing import Any

import numpy as np

from kaligen.engine import rules
from kaligen.engine.jit.bits import WIDE, Bits, Width, lowest, nothing
from kaligen.engine.jit.compiler import entry, kernel, routine
from kaligen.engine.jit.slots import Slots, on_stack
from kaligen.engine.level import MAX_SIDE, MAX_TARGETS
from kaligen.engine.records import LEVEL_RECORD, Record
from kaligen.engine.setup import (
    SQUARE_CODES,
    action_code,
    set_up,
    write_value,
)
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
        ("locked", "u1", _GRID),
    ],
    align=True,
)

# p pieces and 256 - p empty squares allow at most 128 * 128 moves. The special move adds one.
MOST_LEGAL_ACTIONS = (SQUARE_CODES // 2) ** 2 + 1


@kernel
def resume(game: Record, targets: Slots[Bits]) -> tuple[LevelSetup, Position]:
    setup, start = set_up(game.level, targets)
    counters = Counters(
        game.score, game.moves, game.specials, game.credit, game.chain, game.chain_total
    )
    return setup, Position(start.board, counters)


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
def find_complete(levels: Any, grids: Any) -> None:
    """Mark in a zeroed grid for each level the squares of whatever is complete at its start."""
    targets = on_stack(nothing(WIDE), MAX_TARGETS)
    for index in range(len(levels)):
        setup, position = set_up(levels[index], targets)
        write_value(grids[index], rules.complete(setup, position.board).squares, 1)
