"""The keys of a level file. What makes a level sound is for the engine to say."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Self

from pydantic import ConfigDict, PrivateAttr, field_validator, model_validator

from kaligen.engine import level as engine
from kaligen.engine.level import Level, Rules, Target
from kaligen.engine.notation import parse_square, square_name
from kaligen.formats.model import Many, Model, match_key
from kaligen.formats.problems import shown
from kaligen.formats.rules import (
    KIND_NAMES,
    GameSeed,
    Mechanics,
    Score,
    SpawnsChoice,
    Special,
    ThemeChoice,
    reader_of,
    rules_in,
    with_rules,
)
from kaligen.formats.syntax.yaml_text import Wrapped
from kaligen.formats.values import (
    ANYTHING,
    Count,
    Data,
    Keyed,
    Name,
    Real,
    Share,
    Text,
    Value,
    Words,
)

LEVEL_FORMATS = {rule.since: f"kali-level/{rule.since}" for rule in engine.RULE_SETTINGS.values()}
"""By version. A level is written in the earliest that has all that it uses."""

_LONGEST_DRAWING = 65_536
_MOST_ITEMS = 1000  # rows or targets; below this, the engine gives the exact error

LetterWeight = Annotated[int, reader_of(engine.WEIGHT)]
Title = Annotated[str, Words(engine.MAX_TITLE_LENGTH)]
Idea = Annotated[str, Words(engine.MAX_IDEA_LENGTH)]


@dataclass(frozen=True)
class Drawing(Value):
    """Rows of letters, as a list or as a block of text, with or without spaces."""

    letters: str

    @property
    def allowed(self) -> str:
        return f"up to {engine.MAX_SIDE} rows of the letters {' '.join(self.letters)}"

    def read(self, value: Any) -> tuple[str, ...]:
        rows = self._split(value) if isinstance(value, str) else value
        if not isinstance(rows, list | tuple) or len(rows) > _MOST_ITEMS:
            raise self.refuse(value)
        return tuple(map(self._row, rows))

    def _split(self, text: str) -> list[str]:
        if len(text) > _LONGEST_DRAWING:
            raise self.refuse(text)
        if isinstance(text, Wrapped) and len(text.rows) > 1:
            return text.rows
        lines = [line for line in text.splitlines() if line.strip()]
        words = text.split()
        if len(lines) != 1:
            return lines
        if len(words) > engine.MAX_SIDE and all(len(word) == 1 for word in words):
            raise self.refuse(text, ". Start a block of rows with | to keep its line breaks")
        return lines if all(len(word) == 1 for word in words) else words

    def _row(self, row: Any) -> str:
        if isinstance(row, list) and all(isinstance(letter, str) for letter in row):
            row = "".join(row)
        if not isinstance(row, str) or len(row) > _LONGEST_DRAWING:
            raise ValueError(f"found {shown(row)} as a row; allowed: {self.allowed}")
        # A word processor turns three dots into one character.
        return "".join(row.split()).replace("\u2026", "...")

    def schema(self) -> dict[str, Any]:
        rows = {"type": "string", "pattern": rf"^[{self.letters}\s]+$"}
        return {"anyOf": [{"type": "array", "items": rows, "maxItems": engine.MAX_SIDE}, rows]}


class _Square(Value):
    allowed = "a square such as c3"

    def read(self, value: Any) -> str:
        try:
            return square_name(*parse_square(value))
        except ValueError:
            raise self.refuse(value) from None

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "pattern": "^[a-pA-P](1[0-6]|[1-9])$"}


def _notes(mapping: dict[str, Any]) -> dict[str, Any]:
    """A mapping that kaligen wrote, whose keys a later release may add to."""
    return {_plain_key(key): ANYTHING.read(item, 2) for key, item in mapping.items()}


@lru_cache(maxsize=256)
def _plain_key(key: str) -> str:
    return key.strip().lower().replace("-", "_").replace(" ", "_")


SQUARE = _Square()
ORIGIN = Keyed("keys to values", _notes)
BoardRows = Annotated[tuple[str, ...], Drawing(engine.BOARD_LETTERS)]


class TargetFile(Model):
    at: Annotated[str, SQUARE]
    """The square under the pattern's top left character."""
    pattern: Annotated[tuple[str, ...], Drawing(engine.EMPTY + engine.KINDS)]
    """The kind that each square asks for. A dot is not in the target."""


class LetterWeights(Model):
    """A letter left out weighs 0."""

    SYNONYMS: ClassVar[Mapping[str, str]] = dict(
        zip((*KIND_NAMES, "embellishment"), engine.PIECES, strict=True)
    )

    C: LetterWeight = 0
    H: LetterWeight = 0
    S: LetterWeight = 0
    P: LetterWeight = 0
    E: LetterWeight = 0


@with_rules("spawn", weights=LetterWeights | None)
class SpawnRules(Model):
    pass


@with_rules()
class RulesFile(Model):
    spawn: SpawnRules = SpawnRules()
    score: Score = Score()
    special: Special = Special()

    def rules(self) -> Rules:
        given = dict(self.spawn)["weights"]
        return rules_in(self, weights=tuple(dict(given).values()) if given else Rules().weights)


class Measured(Model):
    """What is known of a level. Keys that this release does not know are kept."""

    model_config = ConfigDict(extra="allow")

    par: Count | None = None
    """The fewest moves found that win on the level's own seed."""
    win_rate: Share | None = None
    player: Text | None = None
    """Whose win rate and ranks these are."""
    ranks: Many[Real] | None = None
    """Score thresholds, rising."""
    content: Text | None = None
    """A hash of all that affects play, as it was when measured."""

    _figures: dict[str, Any] = PrivateAttr(default_factory=dict)

    @field_validator("ranks")
    @classmethod
    def _rising(cls, ranks: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if any(low > high for low, high in pairwise(ranks or ())):
            raise ValueError(f"found {shown(ranks)}; allowed: thresholds that rise")
        return ranks

    @model_validator(mode="wrap")
    @classmethod
    def _keep_order(cls, data: Any, handler: Callable[[Any], Self]) -> Self:
        measured = handler(data)
        for key in data if isinstance(data, dict) else ():
            if name := match_key(cls, key):
                value = getattr(measured, name)
                measured._figures[name] = list(value) if isinstance(value, tuple) else value
            else:
                measured._figures[_plain_key(key)] = ANYTHING.read(data[key])
        return measured

    def figures(self) -> dict[str, Any]:
        """In the order of the file, so that converting a level changes no more than it must."""
        return self._figures


class LevelFile(Model):
    """A starting board with its targets and rules."""

    FORMAT: ClassVar[str] = LEVEL_FORMATS[max(LEVEL_FORMATS)]

    name: Name | None = None
    """The default is the file's name."""
    seed: GameSeed = 0
    """Starts the level's own stream of spawns."""
    spawns: SpawnsChoice = "fresh"
    """fresh deals anew for each attempt; fixed always uses the level's seed."""
    theme: ThemeChoice = "furnishing"
    board: BoardRows
    """Top row first. C H S P are pieces, E an embellishment, c h s p x knots, . is empty and _
    a gap."""
    targets: Many[TargetFile]
    rules: RulesFile = RulesFile()
    ranks: Many[Annotated[int, reader_of(engine.SCORE)]] = ()
    """Your own score thresholds, rising. Nothing overwrites them."""
    needs: Mechanics = ()
    """The mechanics without which it cannot be won. `validate` and the gate prove it."""
    title: Title | None = None
    """What players see in place of the name. A level with `needs` has a default."""
    idea: Idea | None = None
    """What it teaches, in a sentence beside the board. A level with `needs` has a default."""
    origin: Annotated[dict[str, Any], ORIGIN] | None = None
    """Where a generated level came from."""
    measured: Measured | None = None
    meta: Data = None
    """Your own data, which kaligen keeps untouched."""

    @field_validator("targets", mode="before")
    @classmethod
    def _few(cls, targets: Any) -> Any:
        if isinstance(targets, list) and len(targets) > _MOST_ITEMS:
            raise ValueError(f"found {shown(targets)}; allowed: 1 to {engine.MAX_TARGETS} targets")
        return targets

    def level(self, default_name: str) -> Level:
        return Level(
            board=self.board,
            targets=tuple(Target(target.at, target.pattern) for target in self.targets),
            rules=self.rules.rules(),
            name=self.name or default_name,
            seed=self.seed,
            spawns=self.spawns,
            theme=self.theme,
            origin=self.origin,
            measured=None if self.measured is None else self.measured.figures(),
            meta=self.meta,
            ranks=self.ranks,
            needs=self.needs,
            title=self.title,
            idea=self.idea,
        )
