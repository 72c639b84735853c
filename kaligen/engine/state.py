"""A game as the kernels see it. None of this holds the game's stream, so players may see it all."""

from collections import namedtuple
from typing import TYPE_CHECKING, Any, NamedTuple

from kaligen.engine.jit.bits import Bits, Layers
from kaligen.engine.jit.slots import Slots
from kaligen.engine.level import CHAIN
from kaligen.engine.records import RULES_RECORD

# A set of kinds is a number with bit 1 << k for kind k, in the order C, H, S, P.
ANY_KIND = 0b1111

FLAT_CHAIN = CHAIN.encode("flat")

STATUSES = ("playing", "won", "stuck", "timeout")
PLAYING, WON, STUCK, TIMEOUT = range(len(STATUSES))


# The fields of `Rules`, each as its type encodes it: the spawn rate is in thousandths.
if TYPE_CHECKING:

    class KernelRules:
        weights: tuple[int, ...]

        def __init__(self, *values: Any) -> None: ...
        def __getattr__(self, name: str) -> int: ...
else:
    KernelRules = namedtuple("KernelRules", RULES_RECORD.names)


class LevelSetup(NamedTuple):
    """What stays the same throughout a level."""

    squares: Bits  # all squares of the board, which leaves out the gaps
    asks: Layers  # the squares of all targets, finished or not, by the kind that they ask for
    targets: Slots[Bits]
    target_count: int
    rules: KernelRules


class Board(NamedTuple):
    fits: Layers  # pieces and knots by kind; embellishments and plain knots are in every layer
    pieces: Bits
    knots: Bits
    wanted: Bits  # the squares of the targets that are left


class Counters(NamedTuple):
    score: int
    moves: int
    specials: int  # special moves in hand
    credit: int  # the fraction of a piece that earlier moves left unspawned, in thousandths
    chain: int  # links so far
    chain_total: int  # what those links have scored


START_COUNTERS = Counters(*[0] * len(Counters._fields))


class Position(NamedTuple):
    board: Board
    counters: Counters


class Action(NamedTuple):
    """Two single squares, or for the special move two empty sets."""

    source: Bits
    destination: Bits


class Clearing(NamedTuple):
    """All that is complete on a board."""

    squares: Bits
    windows: int
    target_points: int


class Outcome(NamedTuple):
    """What an action did, for the code that counts or draws it."""

    cleared: Bits  # the squares that the move itself or the special move emptied
    link: int  # the move's place in its chain, or 0 if it was not free
    windows: int
    target_points: int  # what the move's targets are worth, before the chain adds to that
    group_points: int
    spawned: Layers
    spawn_cleared: Bits
    spawn_points: int
