"""The few of a position's hundreds of actions that the beam tries."""

from typing import NamedTuple

from kaligen.engine import rules
from kaligen.engine.geometry import around, flood, nth_drawn, touching
from kaligen.engine.jit.bits import (
    LAYERS,
    Bits,
    Layers,
    count,
    down,
    layer,
    left,
    lowest,
    right,
    up,
)
from kaligen.engine.jit.compiler import kernel, routine
from kaligen.engine.jit.slots import Slots
from kaligen.engine.state import Action, LevelSetup, Position
from kaligen.engine.stream import Stream, draw
from kaligen.solve.estimate import cut_off

MOST_CANDIDATES = 1024


class Breadth(NamedTuple):
    """The most moves of each sort into one region of empty squares."""

    locking: int = 12  # for each kind, onto a target square or next to a knot that is on one
    grouping: int = 4  # for each kind, to complete a group
    evicting: int = 8  # of a wrong piece, off the targets
    opening: int = 14  # of a piece that blocks the way to a target square or to its knot
    other: int = 4


@routine
def _offer(
    actions: Slots[Action], found: int, sources: Bits, places: Bits, most: int, stream: Stream
) -> int:
    """Add every move from `sources` to `places`, or a sample if there are more than `most`."""
    most = min(most, MOST_CANDIDATES - found)
    if count(sources) * count(places) > most:
        stream += found << 40
        for index in range(most):
            stream, high, low = draw(stream)
            actions[found + index] = Action(nth_drawn(sources, high), nth_drawn(places, low))
        return found + most
    while places:
        place = lowest(places)
        places ^= place
        rest = sources
        while rest:
            actions[found] = Action(lowest(rest), place)
            rest ^= lowest(rest)
            found += 1
    return found


@kernel
def _last_squares(fitting: Layers) -> Layers:
    """By kind, the squares that share a window with three fitting ones."""
    above, below = down(fitting), up(fitting)
    beside = (left(fitting & above) | right(fitting & above)) & above
    return beside | ((left(fitting & below) | right(fitting & below)) & below)


@routine
def list_candidates(
    setup: LevelSetup, position: Position, breadth: Breadth, stream: Stream, actions: Slots[Action]
) -> int:
    """Fill `actions` with legal actions, and say how many. Some may come twice."""
    board = position.board
    found = 0
    if rules.can_use_special(setup, position):
        actions[0] = rules.special_action(setup)
        found = 1
    unvisited = vacant = rules.empty(setup, board)
    loose = rules.loose(setup, board)
    blockers = loose & board.wanted
    by_knots = touching(board.knots & board.wanted)
    walls = around(flood(cut_off(setup, board), vacant)) | by_knots
    groups = _last_squares(board.fits & (loose | board.knots))
    while unvisited:
        region = flood(lowest(unvisited), vacant)
        unvisited ^= region
        movers = around(region) & board.pieces
        for kind in range(LAYERS):
            sources = movers & loose & layer(board.fits, kind)
            asking = layer(setup.asks, kind) & board.wanted
            places = region & (asking | by_knots)
            found = _offer(actions, found, sources, places, breadth.locking, stream)
            places = region & layer(groups, kind) & ~asking
            found = _offer(actions, found, sources, places, breadth.grouping, stream)
        aside = region & ~board.wanted
        found = _offer(actions, found, movers & blockers, aside, breadth.evicting, stream)
        found = _offer(actions, found, movers & walls, region, breadth.opening, stream)
        found = _offer(actions, found, movers, region, breadth.other, stream)
    return found
