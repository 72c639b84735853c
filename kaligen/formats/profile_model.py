"""Every key of a profile: its type, its default and what it means.

The defaults are part of the format. Changing one changes the levels of every user's profile.
"""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, cast, get_args

from pydantic import Field

from kaligen.engine import level as engine
from kaligen.formats.layout import LAYOUTS, BoardLayouts
from kaligen.formats.model import Model
from kaligen.formats.rules import (
    KIND_NAMES,
    Score,
    SpawnsChoice,
    Special,
    ThemeChoice,
    reader_of,
    with_rules,
)
from kaligen.formats.values import (
    Band,
    Choice,
    Flag,
    Name,
    Number,
    Ranged,
    Share,
    Span,
    Text,
    Whole,
)

Symmetry = Literal["none", "mirror", "turn", "both"]

MAX_SPACING = 12

PieceCount = Annotated[Span[int], Ranged(Whole(0, engine.MAX_SIDE**2))]
BoardSide = Annotated[Span[int], Ranged(Whole(engine.MIN_SIDE, engine.MAX_SIDE))]
KindWeight = Annotated[float, Number(0, engine.MAX_WEIGHT)]


class BoardSection(Model):
    width: BoardSide = Span(8, 8)
    """Columns."""
    height: BoardSide = Span(8, 8)
    """Rows."""
    pieces: PieceCount = Span(12, 12)
    """Pieces on the board at the start."""
    layout: Annotated[BoardLayouts, LAYOUTS] = BoardLayouts()
    """A drawing, a shipped name, a file or a list. It gives the board its size."""
    symmetry: Annotated[Symmetry, Choice(*get_args(Symmetry))] = "none"
    """Where targets and knots lie: none, mirror, turn or both."""
    embellishments: PieceCount = Span(0, 0)
    """How many of the pieces at the start are embellishments."""


class TargetsSection(Model):
    count: Annotated[Span[int], Ranged(Whole(1, engine.MAX_TARGETS))] = Span(3, 3)
    """Targets to complete."""
    six_square_share: Band = Span(0.33, 0.33)
    """The chance that a target has six squares, not four."""
    shape: Annotated[Literal["rectangle", "free"], Choice("rectangle", "free")] = "rectangle"
    """rectangle, or free for any connected shape."""
    kinds: Annotated[Span[int], Ranged(Whole(1, len(engine.KINDS)))] = Span(4, 4)
    """The most kinds in one target."""
    spacing: Annotated[int, Whole(0, MAX_SPACING)] = 0
    """The squares kept between targets, corners included."""


class KindWeights(Model):
    SYNONYMS: ClassVar[Mapping[str, str]] = dict(zip(engine.KINDS.lower(), KIND_NAMES, strict=True))

    cutting: KindWeight = 1
    shaping: KindWeight = 1
    sanding: KindWeight = 1
    polishing: KindWeight = 1


_RATE = engine.RULE_SETTINGS["spawn.rate"]


@with_rules("spawn")
class SpawnSection(Model):
    rate: Annotated[Span[float], Ranged(cast(Number, reader_of(_RATE.type)))] = Field(
        default=Span(_RATE.default, _RATE.default), description=_RATE.meaning
    )
    embellishment_chance: Share = 0.04
    """The chance that a piece is an embellishment."""
    weights: KindWeights = KindWeights()
    """How often each kind appears, against the others."""


class KnotsSection(Model):
    density: Band = Span(0.06, 0.06)
    """The share of all squares, rounded to whole knots."""
    plain_share: Band = Span(0, 0)
    """The chance that a knot is plain, not patterned."""
    on_targets: Flag = False
    """Whether a knot may start on a target square."""


@with_rules()
class Settings(Model):
    """All that decides a profile's levels."""

    theme: ThemeChoice = "furnishing"
    """furnishing or tailoring: only names and symbols differ."""
    spawns: SpawnsChoice = "fresh"
    """fresh deals anew for each attempt; fixed repeats the level's."""
    board: BoardSection = BoardSection()
    targets: TargetsSection = TargetsSection()
    spawn: SpawnSection = SpawnSection()
    knots: KnotsSection = KnotsSection()
    score: Score = Score()
    special: Special = Special()


class ProfileFile(Settings):
    """The settings from which kaligen generates levels."""

    FORMAT: ClassVar[str] = "kali-profile/1"

    extends: Text | None = None
    """A built-in profile, or a path relative to this file, that gives the keys left out here."""
    name: Name | None = None
    """The start of each level's name. The default is the file's name."""
