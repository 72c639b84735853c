"""A level as plain, immutable data."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from kaligen.engine.notation import parse_square

KINDS = "CHSP"
PIECES = "CHSPE"
KNOTS = "chspx"
EMPTY = "."

MIN_SIDE = 4
MAX_SIDE = 16
MAX_TARGETS = 16
TARGET_SIZES = (4, 6)
MAX_SEED = 2**32 - 1

# Within these limits no sum or product in a kernel leaves 64 bits, and no score leaves the 53
# bits that JavaScript and spreadsheets hold exactly.
MAX_SPAWN_RATE = 1000
MAX_WEIGHT = 100_000_000
MAX_POINTS = 1_000_000_000
MAX_CLEARS = 1_000_000
MAX_MOVES = 1_000_000

Spawns = Literal["fresh", "fixed"]
Theme = Literal["furnishing", "tailoring"]


@dataclass(frozen=True, slots=True)
class Rules:
    """The numbers of the game. `weights` are those of C, H, S, P and E."""

    spawn_rate: float = 3
    weights: tuple[int, int, int, int, int] = (24, 24, 24, 24, 4)
    target4: int = 1000
    target6: int = 2000
    group4: int = 100
    group6: int = 250
    move_cost: int = 70
    special_threshold: int = 600
    special_clears: int = 8
    max_moves: int = 500


@dataclass(frozen=True, slots=True)
class Target:
    """A pattern whose top left character lies on the square `at`."""

    at: str
    pattern: tuple[str, ...]

    def squares(self) -> Iterator[tuple[int, int, str]]:
        """The row, column and kind of each square, counting from 0."""
        top, left = parse_square(self.at)
        for row, line in enumerate(self.pattern, top):
            for column, kind in enumerate(line, left):
                if kind != EMPTY:
                    yield row, column, kind


@dataclass(frozen=True, slots=True, kw_only=True)
class Level:
    """A starting board with its targets and rules. It is checked when it is read or played."""

    board: tuple[str, ...]
    targets: tuple[Target, ...]
    rules: Rules = Rules()
    name: str = "level"
    seed: int = 0
    spawns: Spawns = "fresh"
    theme: Theme = "furnishing"
    origin: Mapping[str, Any] | None = field(default=None, hash=False)
    measured: Mapping[str, Any] | None = field(default=None, hash=False)
    meta: Any = field(default=None, hash=False)

    @property
    def width(self) -> int:
        return len(self.board[0])

    @property
    def height(self) -> int:
        return len(self.board)
