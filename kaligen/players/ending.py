"""The facts of a lost game from which `measure/losses.py` tells its cause."""

from kaligen.engine import rules
from kaligen.engine.geometry import flood
from kaligen.engine.jit.bits import Bits, any_layer, count, in_layers, kinds_in, layer
from kaligen.engine.jit.compiler import kernel
from kaligen.engine.level import KINDS
from kaligen.engine.records import Record
from kaligen.engine.state import Action, Board, LevelSetup, Outcome

LOSS_FIELDS = (
    ("walled", "u1"),  # unfilled squares under a knot, or cut off by knots and gaps
    ("shut_in", "u1"),  # the same, if locked pieces count as walls too
    ("missing", "u1"),  # how many pieces the remaining targets ask for and the board lacks
    ("missing_kinds", "u1"),  # the kinds that are short, with a bit for each
    ("spent_kinds", "u1"),  # the kinds of the pieces that a group or the special move took
)
"""The fields of a game's row that this module fills in."""

_KINDS = len(KINDS)


@kernel
def count_spent(row: Record, before: Board, action: Action, after: Board, outcome: Outcome) -> None:
    """Note the kinds of the plain pieces that an action cleared, other than in a target."""
    moved = rules.shift(before, action)
    in_targets = moved.wanted & ~after.wanted
    wild = rules.embellishments(moved.fits, moved.pieces)
    gone = moved.fits & ((outcome.cleared | outcome.spawn_cleared) & moved.pieces & ~wild)
    wild = rules.embellishments(outcome.spawned, outcome.spawn_cleared)
    gone |= outcome.spawned & (outcome.spawn_cleared & ~wild)
    row.spent_kinds |= kinds_in(gone & ~in_targets)


@kernel
def count_loss(row: Record, setup: LevelSetup, board: Board) -> None:
    locked = rules.locked(setup, board)
    loose = board.pieces & ~locked
    unfilled = board.wanted & ~locked
    wild = rules.embellishments(board.fits, board.pieces)
    missing = kinds = 0
    for kind in range(_KINDS):
        asked = count(layer(setup.asks, kind) & board.wanted)
        short = max(asked - count(layer(board.fits, kind) & board.pieces & ~wild), 0)
        missing += short
        kinds |= (short > 0) << kind
    row.missing, row.missing_kinds = max(missing - count(wild), 0), kinds
    passable = setup.squares & ~board.knots
    row.shut_in = count(_cut_off(setup, board, loose, unfilled, passable & ~locked))
    if row.shut_in:
        row.walled = count(_cut_off(setup, board, loose, unfilled, passable))


@kernel
def _cut_off(setup: LevelSetup, board: Board, loose: Bits, unfilled: Bits, passable: Bits) -> Bits:
    """The unfilled squares that no fitting piece could reach, even if the loose pieces made way."""
    fitting = board.fits & loose
    # A square whose kind is nowhere on the board lacks a piece, not a way in.
    waiting = setup.asks & in_layers(unfilled, kinds_in(fitting))
    return any_layer(waiting & ~flood(fitting, passable)) | (unfilled & board.knots)
