"""How many moves a win needs at least. Proofs rest on this, so it must never say too many."""

from typing import Any

from kaligen.engine import rules
from kaligen.engine.bits import LAYERS, Width, count, layer, nothing
from kaligen.engine.compiler import entry, kernel
from kaligen.engine.level import MAX_MOVES, MAX_TARGETS
from kaligen.engine.records import RATE_UNIT
from kaligen.engine.slots import on_stack
from kaligen.engine.state import Board, Numbers, Table
from kaligen.engine.stepping import resume

NEVER = MAX_MOVES + 1
EMBELLISHMENT = LAYERS


@kernel
def shortfall(table: Table, board: Board, kind: int) -> int:
    """How many more squares ask for a kind than there are plain pieces of it."""
    plain = layer(board.fits, kind) & board.pieces & ~rules.embellishments(board.fits, board.pieces)
    return max(0, count(layer(table.asks, kind) & board.wanted) - count(plain))


@kernel
def _can_spawn(numbers: Numbers, kind: int) -> bool:
    before = numbers.weight_sums[kind - 1] if kind else 0
    return numbers.spawn_rate > 0 and numbers.weight_sums[kind] > before


@kernel
def is_starved(table: Table, board: Board) -> bool:
    """Whether the targets ask for more pieces than there will ever be."""
    if _can_spawn(table.rules, EMBELLISHMENT):
        return False
    lacking = 0
    for kind in range(LAYERS):
        if not _can_spawn(table.rules, kind):
            lacking += shortfall(table, board, kind)
    return lacking > count(rules.embellishments(board.fits, board.pieces))


@kernel
def fewest_moves(table: Table, board: Board, credit: int) -> int:
    """For a game that is not yet won. Each unfilled square needs a move or a spawn of its own."""
    if is_starved(table, board):
        return NEVER
    gold = rules.locked(table, board)
    unfilled = count(board.wanted & ~gold)
    rate = table.rules.spawn_rate
    if rate == 0:
        return unfilled
    # A refill lands on a board without pieces, so it can give a target only its first one.
    for index in range(table.target_count):
        target = table.targets[index] & board.wanted
        unfilled -= bool(target) and not target & gold
    per_move = RATE_UNIT + rate
    return max(1, (unfilled * RATE_UNIT - credit + per_move - 1) // per_move)


@entry
def lower_bound(width: Width, games: Any) -> int:
    """The move count before which `games[0]`, which is being played, cannot be won."""
    table, start = resume(games[0], on_stack(nothing(width), MAX_TARGETS))
    return start.tally.moves + fewest_moves(table, start.board, start.tally.credit)
