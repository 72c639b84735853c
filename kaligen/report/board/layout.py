"""Where each sprite and label of a board goes, and where boards go on a sheet."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kaligen.engine.level import EMPTY
from kaligen.engine.notation import square_name
from kaligen.formats.problems import printable
from kaligen.report import wording
from kaligen.report.board.position import LOCKED_CODES, BoardView
from kaligen.report.board.shapes import Shape, filled, rounded
from kaligen.report.board.sprites import RIM, RIM_COLOUR, RIM_RADIUS, SIDES, SQUARE

CAPTION_SIZE = 34
CAPTION_COLOUR = "#33261a"
_CAPTION_HEIGHT = 64
_GAP = 40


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


@dataclass(frozen=True, slots=True)
class PlacedBoard:
    """A board with its top left corner, and the caption above it."""

    position: BoardView
    x: int
    y: int
    caption: str = ""

    @property
    def caption_centre(self) -> tuple[int, int]:
        return self.x + extent(self.position)[0] // 2, self.y - _CAPTION_HEIGHT // 2


@dataclass(frozen=True, slots=True)
class Sheet:
    slots: tuple[PlacedBoard, ...]
    width: int
    height: int

    @property
    def has_captions(self) -> bool:
        """If so it needs paper behind them. A bare board is left transparent."""
        return any(slot.caption for slot in self.slots)


def single(position: BoardView, room: tuple[int, int] | None = None) -> Sheet:
    """`room` is the rows and columns to leave space for, so that a film's frames are alike."""
    rows, columns = room or (position.height, position.width)
    return Sheet((PlacedBoard(position, 0, 0),), span(columns), span(rows))


def gallery(boards: Sequence[tuple[str, BoardView]]) -> Sheet:
    """Named boards in a grid that is roughly square."""
    columns = len(boards) if len(boards) <= 3 else math.ceil(math.sqrt(len(boards)))
    widths, heights = zip(*(extent(position) for _, position in boards), strict=True)
    across, down = max(widths) + _GAP, max(heights) + _CAPTION_HEIGHT + _GAP // 2
    slots = tuple(
        PlacedBoard(
            position,
            _GAP + index % columns * across + (max(widths) - widths[index]) // 2,
            _GAP // 2 + _CAPTION_HEIGHT + index // columns * down,
            _fitted(name, max(widths)),
        )
        for index, (name, position) in enumerate(boards)
    )
    return Sheet(slots, _GAP + columns * across, _GAP + math.ceil(len(boards) / columns) * down)


def _fitted(name: str, width: int) -> str:
    """The name, printable, with its middle cut out if it is wider than its board."""
    name = printable(name)
    wide = any(unicodedata.east_asian_width(letter) in "WF" for letter in name)
    room = int(width / CAPTION_SIZE / (1 if wide else 0.62))
    return wording.shortened(name, room)
