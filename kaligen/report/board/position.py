"""What there is to draw of a level or a game, as the engine gives it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from kaligen.engine.game import Game
from kaligen.engine.level import PIECES, Level, Target, Theme
from kaligen.engine.notation import parse_square
from kaligen.report.board.themes import CRAFTS

LOCKED_CODES = "12345"
"""A locked C, H, S, P and E. Whatever else is on a square keeps its letter."""

_LOCK = str.maketrans(PIECES, LOCKED_CODES)
_UNLOCK = str.maketrans(LOCKED_CODES, PIECES)


@dataclass(frozen=True, slots=True)
class BoardView:
    """A square is its number in reading order, from 0."""

    theme: Theme
    width: int
    codes: str
    targets: tuple[Mapping[int, str], ...]
    """For each target that is left, the kind that each of its squares asks for."""

    @property
    def height(self) -> int:
        return len(self.codes) // self.width

    @property
    def asks(self) -> dict[int, str]:
        return {square: kind for target in self.targets for square, kind in target.items()}


def position_of(subject: Level | Game) -> BoardView:
    game = subject if isinstance(subject, Game) else Game(subject)
    width = game.level.width
    codes = list("".join(game.board))
    for name in game.locked():
        square = square_number(name, width)
        codes[square] = codes[square].translate(_LOCK)
    targets = tuple(_asks(target, width) for target in game.targets)
    return BoardView(game.level.theme, width, "".join(codes), targets)


@lru_cache(maxsize=256)
def _asks(target: Target, width: int) -> Mapping[int, str]:
    return {row * width + column: kind for row, column, kind in target.squares()}


@cache
def square_number(name: str, width: int) -> int:
    row, column = parse_square(name)
    return row * width + column


def letter_of(code: str) -> str:
    return code.translate(_UNLOCK)


def code_names(theme: Theme) -> dict[str, str]:
    """What the theme calls each thing that can be on a square."""
    craft = CRAFTS[theme]
    names = {"x": f"Plain {craft.knot}"}
    for kind, name in craft.names.items():
        names |= {kind: name, kind.translate(_LOCK): f"{name}, locked"}
        if kind != "E":
            names[kind.lower()] = f"{name} {craft.knot}"
    return names


def board_data(subject: Level | Game) -> dict[str, Any]:
    """What `Kali.drawBoard` takes in a browser."""
    position = position_of(subject)
    return {
        "theme": position.theme,
        "width": position.width,
        "codes": position.codes,
        "targets": [["".join(target.values()), *target] for target in position.targets],
    }
