"""Where the sprites and labels of a position go. The origin is the table's top left corner."""

from collections.abc import Iterator
from typing import NamedTuple

from kaligen.engine.level import EMPTY
from kaligen.engine.notation import square_name
from kaligen.report.board.position import LOCKED_CODES, BoardView
from kaligen.report.board.shapes import Shape, filled, rounded
from kaligen.report.board.sprites import RIM, RIM_COLOUR, RIM_RADIUS, SIDES, SQUARE


class Placed(NamedTuple):
    """A sprite's name or a label's text, and its centre."""

    name: str
    x: int
    y: int


def extent(position: BoardView) -> tuple[int, int]:
    return span(position.width), span(position.height)


def span(squares: int) -> int:
    return squares * SQUARE + 2 * RIM


def rim(position: BoardView) -> Shape:
    return filled(rounded(0, 0, *extent(position), RIM_RADIUS), RIM_COLOUR)


def labels(position: BoardView) -> Iterator[Placed]:
    for column in range(position.width):
        yield Placed(square_name(0, column)[0], _middle(column), RIM // 2)
    for row in range(position.height):
        yield Placed(str(row + 1), RIM // 2, _middle(row))


def placements(position: BoardView) -> Iterator[Placed]:
    """From the bottom up. `layers` in board.js gives the same list."""
    for name, square in _layers(position):
        row, column = divmod(square, position.width)
        yield Placed(name, _middle(column), _middle(row))


def _middle(index: int) -> int:
    return RIM + index * SQUARE + SQUARE // 2


def _layers(position: BoardView) -> Iterator[tuple[str, int]]:
    width, asks = position.width, position.asks
    for square in range(len(position.codes)):
        table = f"table-{sum(divmod(square, width)) % 2}"
        yield (f"ask-{asks[square]}" if square in asks else table), square
    for target in position.targets:
        places = [divmod(square, width) for square in target]
        for square, (row, column) in zip(target, places, strict=True):
            for side, (down, across) in SIDES.items():
                if (row + down, column + across) not in places:
                    yield f"edge-{side}", square
    for square, code in enumerate(position.codes):
        if code != EMPTY:
            yield f"on-{code}", square
            if square in asks and code not in LOCKED_CODES:
                yield f"badge-{asks[square]}", square
