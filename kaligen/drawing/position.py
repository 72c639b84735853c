"""What there is to draw of a level or a game, as the engine gives it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from kaligen.drawing.themes import CRAFTS
from kaligen.engine.game import Game
from kaligen.engine.level import GAP, PIECES, Level, Target, Theme
from kaligen.engine.notation import parse_square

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
    papers: tuple[int, ...]
    """For each of those, the shade of its paper. Targets that touch have different ones."""

    @property
    def height(self) -> int:
        return len(self.codes) // self.width

    @property
    def asks(self) -> dict[int, str]:
        return {square: kind for target in self.targets for square, kind in target.items()}

    @property
    def squares(self) -> list[int]:
        """Those that exist, which leaves out the gaps."""
        return [square for square, code in enumerate(self.codes) if code != GAP]


def position_of(subject: Level | Game) -> BoardView:
    game = subject if isinstance(subject, Game) else Game(subject)
    width = game.level.width
    codes = list("".join(game.board))
    for name in game.locked():
        square = square_number(name, width)
        codes[square] = codes[square].translate(_LOCK)
    left, papers = game.targets, _papers(tuple(game.level.targets))
    targets = tuple(_asks(target, width) for target in left)
    shades = tuple(papers[target] for target in left)
    return BoardView(game.level.theme, width, "".join(codes), targets, shades)


@lru_cache(maxsize=256)
def _papers(targets: tuple[Target, ...]) -> Mapping[Target, int]:
    """Each target's shade. Finished targets count too, so no shade changes during a game."""
    papers: dict[Target, int] = {}
    for target in targets:
        taken = {paper for other, paper in papers.items() if _touch(target, other)}
        papers[target] = min(set(range(len(targets))) - taken)
    return papers


def _touch(one: Target, other: Target) -> bool:
    return any(
        abs(row - other_row) + abs(column - other_column) == 1
        for row, column, _ in one.squares()
        for other_row, other_column, _ in other.squares()
    )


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
