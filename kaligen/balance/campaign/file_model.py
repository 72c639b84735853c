"""The keys of a plan's file."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

from pydantic import model_validator

from kaligen.engine.level import MAX_MOVES, MAX_POINTS
from kaligen.formats.expect import LevelExpectation, PathText
from kaligen.formats.layout import LAYOUTS
from kaligen.formats.level_model import Idea, Title
from kaligen.formats.limits import NARROWEST_TOLERANCE
from kaligen.formats.model import Many, Model
from kaligen.formats.rules import Mechanics, SpawnsChoice
from kaligen.formats.settings import setting_type
from kaligen.formats.values import (
    Flag,
    Keyed,
    Name,
    Number,
    Proportion,
    Ranged,
    RunSeed,
    Span,
    Text,
    Value,
    Whole,
    Words,
)

MAX_SLOTS = 1000

_SLOT = Whole(1, MAX_SLOTS)
# Settings are checked after the model, where a fault can be given the line of its own key.
_UNCHECKED_SETTINGS = Keyed("a profile's settings, such as spawn.rate")
_SYMMETRY = setting_type("board.symmetry")


@dataclass(frozen=True)
class _BySlot(Value):
    each: Value

    @property
    def allowed(self) -> str:
        return f"a mapping from slot numbers to {self.each.allowed}"

    def read(self, value: Any) -> Any:
        if not isinstance(value, dict):
            raise self.refuse(value)
        slots = {_SLOT.read(slot): self.each.read(item) for slot, item in value.items()}
        if len(slots) < len(value):
            raise ValueError("duplicate key: a slot is given twice")
        return dict(sorted(slots.items()))

    def schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "propertyNames": {"pattern": "^[0-9]+$"},
            "additionalProperties": self.each.schema(),
        }


class _FrozenSlots(Ranged):
    def read(self, value: Any) -> Span[Any]:
        slots = super().read(value)
        if slots.low == slots.high > 1 and not isinstance(value, list | tuple):
            last = slots.high
            raise ValueError(
                f"found {last}, which is ambiguous: write [1, {last}] for the first {last} slots, "
                f"or [{last}, {last}] for that one alone"
            )
        return slots


class _WinRateCurve(Value):
    allowed = "win rates from 0 to 1, as a list or by slot, such as {1: 0.95, 30: 0.25}"

    def read(self, value: Any) -> Any:
        if not value and value != 0:
            raise self.refuse(value)
        if isinstance(value, dict):
            return _BySlot(Proportion()).read(value)
        return [Proportion().read(rate) for rate in (value if isinstance(value, list) else [value])]

    def schema(self) -> dict[str, Any]:
        rate = Proportion().schema()
        listed = {"type": "array", "items": rate, "minItems": 1}
        return {"anyOf": [rate, listed, _BySlot(Proportion()).schema()]}


class _Rank(Value):
    allowed = 'a percentile from 0 to 100, or one of another player, such as "greedy:75"'

    def read(self, value: Any) -> tuple[float, str | None]:
        if isinstance(value, dict) and len(value) == 1:  # YAML reads `greedy: 75` so
            value = "{}:{}".format(*next(iter(value.items())))
        player, colon, percent = (
            value.rpartition(":") if isinstance(value, str) else ("", "", value)
        )
        if colon and not (player.strip() and "\0" not in player):
            raise self.refuse(value)
        try:
            return Number(0, 100).read(percent), player.strip() or None
        except ValueError:
            raise self.refuse(value) from None

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [Number(0, 100).schema(), {"type": "string", "pattern": ": *[0-9.]+$"}]}


class StageFile(Model):
    levels: Annotated[Span[int], Ranged(_SLOT)]
    """The first and last slot of the stage."""
    name: Name | None = None
    """Makes it a chapter, with this title in the report."""
    title: Title | None = None
    """What players see in place of each level's name."""
    idea: Idea | None = None
    """What each level teaches, in a sentence beside the board."""
    profile: Text | None = None
    """In place of the plan's profile."""
    set: Annotated[dict[str, Any], _UNCHECKED_SETTINGS] | None = None
    """Settings held fixed in those slots. Where stages overlap, the later one wins."""
    vary: Annotated[dict[str, Any], _UNCHECKED_SETTINGS] | None = None
    """Ranges for those slots, which join the plan's or take their place."""
    layout: Annotated[Any, LAYOUTS] | None = None
    """A drawing, a shipped layout's name, a file, or a list of these to take in turn."""
    symmetry: Annotated[str, _SYMMETRY] | None = None
    """Of where the targets and knots lie."""
    needs: Mechanics | None = None
    """Mechanics without which each level is proved unwinnable. It then has fixed spawns."""
    without: Mechanics | None = None
    """Mechanics that some win of each level must do without, as when they are yet to be taught."""
    par: Annotated[Span[int], Ranged(Whole(1, MAX_MOVES))] | None = None
    """The par that each level must have."""
    off_curve: Flag | None = None
    """Whether the levels may have any win rate."""
    expect: Many[LevelExpectation] | None = None
    """Bands that join the plan's, or replace those of the same figure. [] lifts them all."""


class FunnelFile(Model):
    audience: PathText | None = None
    """An audience's file, as calibrate writes it. The default is that of `funnel`."""
    passed: Annotated[float, Proportion(0.001, 0.999)] | None = None
    """The least share of the audience that must finish."""
    quit: Annotated[float, Proportion(0.001, 0.999)] | None = None
    """The largest share of all who started that one level may lose."""

    @model_validator(mode="after")
    def _aims_at_something(self) -> Self:
        if not (self.passed or self.quit):
            raise ValueError("it aims at nothing: add passed, such as 0.7, or quit, such as 0.03")
        return self


class PlanFile(Model):
    """An ordered set of levels that follows a difficulty curve."""

    FORMAT: ClassVar[str] = "kali-plan/1"

    name: Name | None = None
    """The start of each level's name. The default is the file's name."""
    profile: Text = "normal"
    """A built-in profile, or a path relative to this file."""
    levels: Annotated[int, _SLOT] = 30
    """How many slots there are."""
    player: Text = "casual"
    """Whose win rate the curve gives."""
    spawns: SpawnsChoice | None = None
    """The default is the profile's."""
    seed: RunSeed = 0
    """--seed overrides it."""
    curve: Annotated[list[float] | dict[int, float], _WinRateCurve()]
    """Win rates, spread evenly or given by slot, and joined by lines."""
    tolerance: Annotated[float, Proportion(NARROWEST_TOLERANCE)] = 0.05
    """How far a level's 99% interval may reach from the curve."""
    attempts_tolerance: Annotated[float, Proportion(0.01, 0.9)] | None = None
    """The same, as a share of the attempts per win. If both are given, both hold."""
    vary: Annotated[dict[str, Any], _UNCHECKED_SETTINGS] | None = None
    """Settings that the search may change, each with its [low, high]."""
    expect: Many[LevelExpectation] | None = None
    """Bands in which the figures of each level must lie."""
    funnel: FunnelFile | None = None
    """How many players to keep. The curve is eased as little as that takes."""
    stages: Many[StageFile] | None = None
    pin: Annotated[dict[int, str], _BySlot(Words())] | None = None
    """Your own level files by slot: measured, never replaced."""
    frozen: Annotated[Span[int], _FrozenSlots(_SLOT)] | None = None
    """The first and last slot that have shipped. They stay as they stand in the folder."""
    ranks: Many[Annotated[tuple[float, str | None], _Rank()]] | None = None
    """The percentiles of winning scores at which the rank thresholds lie, such as greedy:75."""
    rank_step: Annotated[int, Whole(1, MAX_POINTS)] = 1
    """Rank thresholds are rounded down to a multiple of this."""
