"""One or several boards arranged as a picture, ready for any renderer."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from kaligen.formats.problems import printable
from kaligen.report import wording
from kaligen.report.board.layout import extent, span
from kaligen.report.board.position import BoardView

CAPTION_SIZE = 34
CAPTION_COLOUR = "#33261a"
_CAPTION_HEIGHT = 64
_GAP = 40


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
