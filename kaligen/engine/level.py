"""A level as plain, immutable data, and the one declaration of its rule settings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, get_args

from kaligen.engine.display import Displayed
from kaligen.engine.notation import parse_square
from kaligen.engine.setting_types import ChoiceType, RateType, SettingType, WeightsType, WholeType

KINDS = "CHSP"
PIECES = "CHSPE"
KNOTS = "chspx"
EMPTY = "."
GAP = "_"
BOARD_LETTERS = EMPTY + PIECES + KNOTS + GAP

MIN_SIDE = 4
MAX_SIDE = 16
MAX_TARGETS = 16
TARGET_SIZES = (4, 6)
MAX_RANKS = 20
MAX_TITLE_LENGTH = 60
MAX_IDEA_LENGTH = 300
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
Mechanic = Literal["group", "knot", "embellishment", "unlock", "chain", "special"]

MECHANICS: tuple[Mechanic, ...] = get_args(Mechanic)

SEED = WholeType(0, MAX_SEED)
SPAWNS = ChoiceType(get_args(Spawns))
THEME = ChoiceType(get_args(Theme))
CHAIN = ChoiceType(("multiply", "flat"))
POINTS = WholeType(0, MAX_POINTS)
SCORE = WholeType(-(2**53), 2**53)
WEIGHT = WholeType(0, MAX_WEIGHT)


def most_actions(max_moves: int) -> int:
    """No game under this move limit has more actions, counting its special moves.

    A special move is not counted as a move, but each takes a chain of two moves to earn.
    """
    return max_moves + max_moves // 2


class RuleSetting(NamedTuple):
    name: str  # its name in `Rules`, in a record and in kernels
    key: str  # its name in files and for `--set`
    type: SettingType
    default: Any
    meaning: str
    since: int  # the first version of the level format that has it

    def is_stored(self, value: Any) -> bool:
        """Whether files and hashes include the setting when it has this value.

        A later setting is left out at its default, so that adding it changes no stored level.
        """
        return self.since == 1 or bool(value != self.default)


def _rule(key: str, kind: SettingType, default: Any, meaning: str, *, since: int = 1) -> Any:
    declared = {"key": key, "type": kind, "meaning": meaning, "since": since}
    return field(default=default, metadata=declared)


@dataclass(frozen=True, slots=True)
class Rules:
    """The numbers of the game. `weights` are those of C, H, S, P and E."""

    # Checks, records, file models, `--set`, schemas and the docs' table follow from these fields.
    # Their order is public, so a new one goes last, with `since=2` or later, and with a default
    # under which the game plays as it did before.
    spawn_rate: float = _rule(
        "spawn.rate", RateType(MAX_SPAWN_RATE), 3, "New pieces after each move that clears nothing."
    )
    weights: tuple[int, int, int, int, int] = _rule(
        "spawn.weights",
        WeightsType(PIECES, WEIGHT),
        (24, 24, 24, 24, 4),
        "How often each letter spawns.",
    )
    target4: int = _rule("score.target4", POINTS, 1000, "Points for a target of four squares.")
    target6: int = _rule("score.target6", POINTS, 2000, "Points for a target of six squares.")
    group4: int = _rule("score.group4", POINTS, 100, "Points for a group of four.")
    group6: int = _rule("score.group6", POINTS, 250, "Points for a group of six.")
    move_cost: int = _rule("score.move", POINTS, 70, "What each move costs.")
    special_threshold: int = _rule(
        "special.threshold", POINTS, 600, "The points with which a chain earns a special move."
    )
    special_clears: int = _rule(
        "special.clears",
        WholeType(0, MAX_CLEARS),
        8,
        "Loose pieces that it removes; 0 turns it off.",
    )
    max_moves: int = _rule(
        "max_moves", WholeType(1, MAX_MOVES), 500, "The move count at which a game times out."
    )
    win: int = _rule("score.win", POINTS, 0, "Points for winning.", since=2)
    spare_move: int = _rule(
        "score.spare_move", POINTS, 0, "Points for each move that is left at a win.", since=2
    )
    chain: str = _rule(
        "score.chain",
        CHAIN,
        "multiply",
        "Whether link k of a chain scores k times its points, or once.",
        since=2,
    )
    link: int = _rule(
        "score.link", POINTS, 0, "Points for each link of a chain from the second on.", since=2
    )


RULE_SETTINGS = {
    each.metadata["key"]: RuleSetting(name=each.name, default=each.default, **each.metadata)
    for each in fields(Rules)
}
"""Each rule setting by its key, in the order of the fields of `Rules`."""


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
class Level(Displayed):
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
    ranks: tuple[int, ...] = ()
    """The designer's own score thresholds, which take the place of measured ones."""
    needs: tuple[Mechanic, ...] = ()
    """The mechanics without which the level cannot be won on its own seed."""
    title: str | None = None
    """What players see in place of the name."""
    idea: str | None = None
    """What the level teaches, in a sentence for players."""

    @property
    def width(self) -> int:
        return len(self.board[0])

    @property
    def height(self) -> int:
        return len(self.board)

    @property
    def square_count(self) -> int:
        """The number of squares, not counting gaps."""
        return sum(len(row) - row.count(GAP) for row in self.board)
