"""A campaign's plan: how hard each slot should be, and what may be changed to get there."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, ClassVar

from kaligen.engine.checks import KeyPath
from kaligen.errors import InputError
from kaligen.formats.documents import Document, read_document
from kaligen.formats.flags import Vary, make_vary, parse_span
from kaligen.formats.kinds import FileKind, model_from
from kaligen.formats.model import Many, Model
from kaligen.formats.problems import shown
from kaligen.formats.profile import Profile, load_profile
from kaligen.formats.rules import SpawnsChoice
from kaligen.formats.settings import Overrides, check_settings, leaves, parse_settings
from kaligen.formats.text import is_file, missing_file, name_from
from kaligen.formats.values import (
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
NARROWEST_TOLERANCE = 0.005

_SLOT = Whole(1, MAX_SLOTS)
# They are checked later, where a fault can be given the line of its own key.
_UNCHECKED_SETTINGS = Keyed("a profile's settings, such as spawn.rate")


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


class StageFile(Model):
    levels: Annotated[Span[int], Ranged(_SLOT)]
    """The first and last slot of the stage."""
    set: Annotated[dict[str, Any], _UNCHECKED_SETTINGS]
    """Settings held fixed in those slots. Where stages overlap, the later one wins."""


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
    vary: Annotated[dict[str, Any], _UNCHECKED_SETTINGS] | None = None
    """Settings that the search may change, each with its [low, high]."""
    stages: Many[StageFile] | None = None
    pin: Annotated[dict[int, str], _BySlot(Words())] | None = None
    """Your own level files by slot: measured, never replaced."""
    ranks: Many[Annotated[float, Number(0, 100)]] | None = None
    """The percentiles of the player's winning scores at which the rank thresholds lie."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A checked plan. Slots count from 1, and `folder` is where its paths start."""

    name: str
    folder: Path
    profile: Profile
    """As its file has it. `settings_for` gives what the plan changes."""
    player: str
    seed: int | str
    curve: tuple[float, ...]
    """The wanted win rate of each slot."""
    tolerance: float
    vary: tuple[Vary, ...]
    settings: Mapping[str, Any]
    stages: tuple[tuple[Span[int], Mapping[str, Any]], ...]
    pins: Mapping[int, Path]
    rank_percentiles: tuple[float, ...] | None

    @property
    def slots(self) -> range:
        return range(1, len(self.curve) + 1)

    def wanted(self, slot: int) -> float:
        return self.curve[slot - 1]

    def band(self, slot: int) -> Span[float]:
        wanted = self.wanted(slot)
        low, high = (round(wanted + side * self.tolerance, 9) for side in (-1, 1))
        return Span(max(low, 0.0), min(high, 1.0))

    def settings_for(self, slot: int) -> dict[str, Any]:
        """What is held fixed in a slot, over the profile's settings."""
        settings = dict(self.settings)
        for (first, last), held in self.stages:
            if first <= slot <= last:
                settings |= held
        return settings

    def vary_for(self, slot: int) -> tuple[Vary, ...]:
        held = self.settings_for(slot)
        return tuple(vary for vary in self.vary if vary.key not in held)

    def with_settings(self, overrides: Overrides) -> "Plan":
        """`--set` holds a setting fixed in every slot, over `vary` and the stages."""
        settings = parse_settings(overrides)
        self.profile.with_settings(settings)
        return replace(self, stages=(*self.stages, (Span(1, len(self.curve)), settings)))

    def slots_to_redo(self, texts: Iterable[str]) -> set[int]:
        """What `--redo` flags ask for: `17`, `3:5`, `3,8` or `all`, which spares the pinned."""
        slots: set[int] = set()
        for text in (part for flag in texts for part in flag.split(",")):
            if text.strip().lower() == "all":
                slots.update(slot for slot in self.slots if slot not in self.pins)
                continue
            first, last = map(int, parse_span("--redo", text, Whole(1, len(self.curve))))
            if first == last and first in self.pins:
                raise InputError(f"--redo {first}: that slot is pinned, and so is never replaced")
            slots.update(slot for slot in range(first, last + 1) if slot not in self.pins)
        return slots


def load_plan(path: Path | str) -> Plan:
    path = Path(path)
    document = read_document(path)
    written = model_from(document, PlanFile)
    with _at(document, "profile"):
        profile = load_profile(written.profile, base=path.parent)
    if any(low >= high for low, high in pairwise(written.ranks or ())):
        raise document.error(("ranks",), f"found {shown(written.ranks)}; allowed: rising numbers")
    return Plan(
        name=written.name or name_from(path),
        folder=path.parent,
        profile=profile,
        player=written.player,
        seed=written.seed,
        curve=_curve(document, written),
        tolerance=written.tolerance,
        vary=_vary(document, written, profile),
        settings={"spawns": written.spawns} if written.spawns else {},
        stages=tuple(_stages(document, written, profile)),
        pins=dict(_pins(document, written, path.parent)),
        rank_percentiles=written.ranks or None,
    )


@contextmanager
def _at(document: Document, *path: str | int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise document.error(path, str(error)) from None


def _check_slot(document: Document, written: PlanFile, slot: int, path: KeyPath) -> None:
    if slot > written.levels:
        raise document.error(path, f"found slot {slot}; allowed: 1 to {written.levels}, the levels")


def _curve(document: Document, written: PlanFile) -> tuple[float, ...]:
    """Before its first point and after its last, the curve is flat."""
    given, last = written.curve, written.levels
    if isinstance(given, dict):
        _check_slot(document, written, max(given), ("curve",))
        points = [(Fraction(slot), rate) for slot, rate in given.items()]
    else:
        step = Fraction(last - 1, max(len(given) - 1, 1))
        points = [(1 + step * index, rate) for index, rate in enumerate(given)]
    return tuple(_rate_at(slot, points) for slot in range(1, last + 1))


def _rate_at(slot: int, points: list[tuple[Fraction, float]]) -> float:
    if slot <= points[0][0]:
        return points[0][1]
    for (start, before), (end, after) in pairwise(points):
        if slot <= end:
            return round(before + (after - before) * float((slot - start) / (end - start)), 6)
    return points[-1][1]


def _vary(document: Document, written: PlanFile, profile: Profile) -> tuple[Vary, ...]:
    varied: dict[str, Vary] = {}
    for path, ends in leaves(written.vary or {}):
        with _at(document, "vary", *path):
            vary = make_vary(".".join(path), ends)
            profile.with_settings({vary.key: vary.high})
            if varied.setdefault(vary.key, vary) is not vary:
                raise InputError(f"duplicate key: {vary.key} is varied twice")
    return tuple(varied[key] for key in sorted(varied))


def _stages(
    document: Document, written: PlanFile, profile: Profile
) -> Iterator[tuple[Span[int], dict[str, Any]]]:
    for index, stage in enumerate(written.stages or ()):
        _check_slot(document, written, stage.levels.high, ("stages", index, "levels"))
        with _at(document, "stages", index, "set"):
            settings = check_settings(stage.set)
            profile.with_settings(settings)
        yield stage.levels, settings


def _pins(document: Document, written: PlanFile, folder: Path) -> Iterator[tuple[int, Path]]:
    for slot, name in (written.pin or {}).items():
        _check_slot(document, written, slot, ("pin", str(slot)))
        path = folder / name
        if not path.exists():  # as written on Windows
            path = folder / name.replace("\\", "/")
        with _at(document, "pin", str(slot)):
            if not is_file(path):
                raise missing_file(path)
        yield slot, path


KIND = FileKind("plan", PlanFile, load_plan)
