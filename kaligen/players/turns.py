"""The best-looking turns from a position.

A *turn* is any free moves and the move that ends their chain. Nothing in it is left to chance.
"""

from typing import NamedTuple

from kaligen.engine import rules
from kaligen.engine.bits import lowest
from kaligen.engine.compiler import kernel, routine
from kaligen.engine.slots import Slots, on_stack
from kaligen.engine.state import PLAYING, Action, Position, Table
from kaligen.players.styles import Weights
from kaligen.players.worth import Frame, board_worth, find_frame, try_move

# How many ways of carrying on a chain are kept at each link, and how many links are searched.
_CHAIN_WIDTH = 6
_CHAIN_DEPTH = 6
# So that the turns differ in more than which of several like pieces they use.
_TURNS_PER_SQUARE = 2


class Turn(NamedTuple):
    opening: Action
    closing: Action
    position: Position  # after the closing move, before its spawn
    spawning: int
    earned: int  # the worth of the moves themselves
    worth: int  # with that of the position


@kernel
def turn_not_begun(table: Table, position: Position) -> Turn:
    none = rules.special_action(table)
    return Turn(none, none, position, 0, 0, 0)


@kernel
def _may_keep(turns: Slots[Turn], kept: int, room: int, worth: int) -> bool:
    return kept < room or worth > turns[kept - 1].worth


@routine
def _keep(turns: Slots[Turn], kept: int, room: int, turn: Turn) -> int:
    """Add a turn to a list that is sorted best first, and give the list's new length."""
    place, alike = min(kept, room - 1), 0
    for index in range(kept):
        other = turns[index]
        alike += other.closing.destination == turn.closing.destination
        if other.position.board == turn.position.board or alike == _TURNS_PER_SQUARE:
            place = index
            break
    if place < kept and turns[place].worth >= turn.worth:
        return kept
    kept = max(kept, place + 1)
    while place > 0 and turns[place - 1].worth < turn.worth:
        turns[place] = turns[place - 1]
        place -= 1
    turns[place] = turn
    return kept


@kernel
def _extended(table: Table, chain: Turn, frame: Frame, move: Action, weights: Weights) -> Turn:
    after, spawning, earned = try_move(table, chain.position, move, weights)
    earned += chain.earned
    opening = chain.opening if chain.opening.source else move
    worth = earned + board_worth(table, after.board, frame, weights)
    return Turn(opening, move, after, spawning, earned, worth)


@routine
def list_turns(
    table: Table, start: Position, weights: Weights, turns: Slots[Turn], room: int
) -> int:
    """Fill `turns`, best first, and give their number. There must be a legal move."""
    root = turn_not_begun(table, start)
    chains, longer = on_stack(root, _CHAIN_WIDTH), on_stack(root, _CHAIN_WIDTH)
    chains[0] = root
    kept, chain_count = 0, 1
    for depth in range(_CHAIN_DEPTH + 1):
        longer_count = 0
        for index in range(chain_count):
            chain = chains[index]
            sources = rules.movable(table, chain.position.board)
            is_over = rules.status(table, chain.position) != PLAYING
            if is_over or not sources or depth == _CHAIN_DEPTH:
                kept = _keep(turns, kept, room, chain)
                continue
            board = chain.position.board
            frame = find_frame(table, board, rules.locked(table, board), weights)
            while sources:
                source = lowest(sources)
                sources ^= source
                squares = rules.destinations(table, board, source)
                while squares:
                    turn = _extended(table, chain, frame, Action(source, lowest(squares)), weights)
                    squares ^= lowest(squares)
                    if turn.position.tally.chain == 0:
                        if _may_keep(turns, kept, room, turn.worth):
                            kept = _keep(turns, kept, room, turn)
                    elif _may_keep(longer, longer_count, _CHAIN_WIDTH, turn.worth):
                        longer_count = _keep(longer, longer_count, _CHAIN_WIDTH, turn)
        chains, longer, chain_count = longer, chains, longer_count
    return kept
