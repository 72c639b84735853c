"""The random player."""

from kaligen.engine import rules
from kaligen.engine.geometry import nth_drawn
from kaligen.engine.jit.bits import count
from kaligen.engine.jit.compiler import kernel
from kaligen.engine.state import Action, LevelSetup, Position
from kaligen.engine.stream import Stream, below, draw


@kernel
def choose_uniformly(
    setup: LevelSetup, position: Position, stream: Stream
) -> tuple[Action, Stream]:
    """Every legal action is equally likely.

    It draws pairs of a piece and an empty square until one is a move. That is quicker than
    counting the moves, which needs every region of the board.
    """
    board = position.board
    vacant = rules.empty(setup, board)
    sources = rules.movable(setup, board)
    has_special = rules.can_use_special(setup, position)
    while True:
        if has_special:
            stream, pick = below(stream, count(sources) * count(vacant) + 1)
            if pick == 0:
                return rules.special_action(setup), stream
        stream, high, low = draw(stream)
        source, destination = nth_drawn(sources, high), nth_drawn(vacant, low)
        if rules.can_move(vacant, source, destination):
            return Action(source, destination), stream
