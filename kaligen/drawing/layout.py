"""Where each sprite and label of a board goes, and where boards go on a sheet."""

import math
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from kaligen import wording
from kaligen.drawing import sprites
from kaligen.drawing.outline import Rounding, outline
from kaligen.drawing.position import LOCKED_CODES, BoardView
from kaligen.drawing.shapes import Shape
from kaligen.drawing.sprites import LABEL_PLACE, RIM, SQUARE
from kaligen.engine.level import EMPTY
from kaligen.engine.notation import square_name
from kaligen.formats.problems import printable

CAPTION_SIZE = 34
CAPTION_COLOUR = "#33261a"
_SPACING = 40
# On a sheet of more boards, the names of rows and columns are too small to read.
_MOST_LABELLED = 16


class Placed(NamedTuple):
    """A sprite's name or a label's text, and its centre."""

    name: str
    x: int
    y: int


def extent(position: BoardView) -> tuple[int, int]:
    return span(position.width), span(position.height)


def span(squares: int) -> int:
    return squares * SQUARE + 2 * RIM


def centre(square: int, width: int) -> tuple[int, int]:
    row, column = divmod(square, width)
    return _middle(column), _middle(row)


def _middle(index: int) -> int:
    return RIM + index * SQUARE + SQUARE // 2


def labels(position: BoardView) -> Iterator[Placed]:
    for column in range(position.width):
        yield Placed(square_name(0, column)[0], _middle(column), LABEL_PLACE)
    for row in range(position.height):
        yield Placed(str(row + 1), LABEL_PLACE, _middle(row))


def top_outline(position: BoardView) -> str:
    return outline_round(tuple(position.squares), position.width, sprites.TOP_ROUNDING)


def target_outlines(position: BoardView) -> Iterator[tuple[int, str]]:
    """For each target, the number of its coat and its outline."""
    for target, paper in zip(position.targets, position.papers, strict=True):
        path = outline_round(tuple(target), position.width, sprites.TARGET_ROUNDING)
        yield paper % len(sprites.TARGET_COATS), path


@lru_cache(maxsize=1024)
def outline_round(squares: tuple[int, ...], width: int, rounding: Rounding) -> str:
    return outline((divmod(square, width) for square in squares), rounding, SQUARE, RIM)


def layers(position: BoardView) -> Iterator[Shape | Placed]:
    """Shapes and sprites, from the bottom up. `layers` in board.js gives the same list."""
    width, asks, top = position.width, position.asks, top_outline(position)

    def sprite(name: str, square: int) -> Placed:
        return Placed(name, *centre(square, width))

    yield from (coat.on(top) for coat in sprites.UNDER_SQUARES)
    for square in position.squares:
        yield sprite(f"table-{sum(divmod(square, width)) % 2}", square)
    yield from (coat.on(top) for coat in sprites.OVER_SQUARES)
    for coat, path in target_outlines(position):
        yield sprites.TARGET_COATS[coat].on(path)
    for square in position.squares:
        code = position.codes[square]
        if square in asks:
            yield sprite(f"ask-{asks[square]}", square)
        if code != EMPTY:
            yield sprite(f"on-{code}", square)
            if square in asks and code not in LOCKED_CODES:
                yield sprite(f"badge-{asks[square]}", square)


@dataclass(frozen=True, slots=True)
class PlacedBoard:
    """A board on a sheet. `x` and `y` are its top left corner."""

    position: BoardView
    x: int
    y: int
    caption: str = ""
    caption_centre: tuple[int, int] = (0, 0)


@dataclass(frozen=True, slots=True)
class Sheet:
    slots: tuple[PlacedBoard, ...]
    width: int
    height: int
    caption_size: int = CAPTION_SIZE

    def labels(self, position: BoardView) -> Iterable[Placed]:
        return labels(position) if len(self.slots) <= _MOST_LABELLED else ()

    @property
    def has_captions(self) -> bool:
        """A sheet with captions needs a background. A bare board is left transparent."""
        return any(slot.caption for slot in self.slots)


def single(position: BoardView, room: tuple[int, int] | None = None) -> Sheet:
    """`room` is the rows and columns to leave space for, so that a film's frames are alike."""
    rows, columns = room or (position.height, position.width)
    return Sheet((PlacedBoard(position, 0, 0),), span(columns), span(rows))


def gallery(boards: Sequence[tuple[str, BoardView]], caption_size: int = CAPTION_SIZE) -> Sheet:
    """Boards in a grid, each over its name."""
    columns = _columns(len(boards))
    widths, heights = zip(*(extent(position) for _, position in boards), strict=True)
    across = max(widths) + _SPACING
    # A large sheet is shown smaller, so its captions must be larger.
    size = max(caption_size, across * columns // 130)
    rows = [max(heights[first : first + columns]) for first in range(0, len(boards), columns)]
    tops = list(accumulate((row + 2 * size + _SPACING // 2 for row in rows), initial=_SPACING))
    slots = []
    for index, (name, position) in enumerate(boards):
        row, column = divmod(index, columns)
        middle = (_SPACING + across) // 2 + column * across
        corner = middle - widths[index] // 2, tops[row] + rows[row] - heights[index]
        caption = _fitted(name, max(widths) / size)
        slots.append(
            PlacedBoard(position, *corner, caption, (middle, tops[row] + rows[row] + 2 * size // 3))
        )
    return Sheet(tuple(slots), _SPACING + columns * across, tops[-1], size)


def _columns(boards: int) -> int:
    """From square to twice as wide as high, whichever leaves the fewest places empty."""
    if boards <= 3:
        return boards
    choices = range(math.ceil(math.sqrt(boards)), math.ceil(math.sqrt(2 * boards)) + 1)
    return min(choices, key=lambda columns: -boards % columns)


def _fitted(name: str, ems: float) -> str:
    """The name, printable, with its middle cut out if it is wider than its board."""
    name = printable(name)
    wide = any(unicodedata.east_asian_width(letter) in "WF" for letter in name)
    return wording.shortened(name, int(ems / (1 if wide else 0.62)))
