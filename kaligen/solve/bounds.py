"""How many moves a win needs at least. Proofs rest on this, so it must never say too many."""

from typing import Any

from kaligen.engine import rules
from kaligen.engine.jit.bits import LAYERS, Width, count, layer, nothing
from kaligen.engine.jit.compiler import entry, kernel
from kaligen.engine.jit.slots import on_stack
from kaligen.engine.level import MAX_MOVES, MAX_TARGETS
from kaligen.engine.setting_types import RATE_UNIT
from kaligen.engine.state import Board, KernelRules, LevelSetup
from kaligen.engine.stepping import resume

NEVER = MAX_MOVES + 1
EMBELLISHMENT = LAYERS


@kernel
def shortfall(setup: LevelSetup, board: Board, kind: int) -> int:
    """How many more squares ask for a kind than there are plain pieces of it."""
    plain = layer(board.fits, kind) & board.pieces & ~rules.embellishments(board.fits, board.pieces)
    return max(0, count(layer(setup.asks, kind) & board.wanted) - count(plain))


@kernel
def _can_spawn(settings: KernelRules, kind: int) -> bool:
    return settings.spawn_rate > 0 and settings.weights[kind] > 0


@kernel
def is_starved(setup: LevelSetup, board: Board) -> bool:
    """Whether the targets ask for more pieces than there will ever be."""
    if _can_spawn(setup.rules, EMBELLISHMENT):
        return False
    lacking = 0
    for kind in range(LAYERS):
        if not _can_spawn(setup.rules, kind):
            lacking += shortfall(setup, board, kind)
    return lacking > count(rules.embellishments(board.fits, board.pieces))


@kernel
def fewest_moves(setup: LevelSetup, board: Board, credit: int) -> int:
    """The fewest further moves that could win a game which is not yet won.

    Each unfilled square needs a move or a spawned piece of its own.
    """
    if is_starved(setup, board):
        return NEVER
    locked = rules.locked(setup, board)
    unfilled = count(board.wanted & ~locked)
    rate = setup.rules.spawn_rate
    if rate == 0:
        return unfilled
    # A refill lands on a board without pieces, so it can give a target only its first one.
    for index in range(setup.target_count):
        target = setup.targets[index] & board.wanted
        unfilled -= bool(target) and not target & locked
    per_move = RATE_UNIT + rate
    return max(1, (unfilled * RATE_UNIT - credit + per_move - 1) // per_move)


@entry
def lower_bound(width: Width, games: Any) -> int:
    """The lowest move count at which `games[0]` could be won. The game must not be over."""
    setup, start = resume(games[0], on_stack(nothing(width), MAX_TARGETS))
    return start.counters.moves + fewest_moves(setup, start.board, start.counters.credit)
