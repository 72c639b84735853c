"""A campaign's plan: how hard each slot should be, and what may be changed to get there."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any

from kaligen.balance.campaign.file_model import PlanFile, StageFile
from kaligen.balance.campaign.funnel_aim import FunnelAim
from kaligen.balance.funnel.file import load_audience
from kaligen.caller import argument
from kaligen.engine.checks import KeyPath, check_levels
from kaligen.engine.level import Level, Mechanic
from kaligen.errors import InputError
from kaligen.formats.documents import read_document
from kaligen.formats.expect import Expect, LevelExpectation
from kaligen.formats.flags import Vary, make_vary, parse_span
from kaligen.formats.kinds import model_from
from kaligen.formats.layout import layouts_beside
from kaligen.formats.limits import NARROWEST_TOLERANCE
from kaligen.formats.measured import figures_of
from kaligen.formats.problems import shown
from kaligen.formats.profile import Profile, builtin_base, load_profile
from kaligen.formats.settings import Overrides, check_settings, parse_settings
from kaligen.formats.syntax.document import Document, leaves, plain_data
from kaligen.formats.syntax.text import is_file, missing_file, name_from
from kaligen.formats.values import Span, Whole

_NAME_WITHOUT_A_FILE = "campaign"

_InHand = Mapping[str, Profile | Level]
"""The profiles and levels that a plan from Python has in place of paths, by a text for each."""


@dataclass(frozen=True, kw_only=True)
class Stage:
    """What a plan asks of some slots. A field that is None is left to the earlier stages."""

    slots: Span[int]
    name: str | None = None
    title: str | None = None
    idea: str | None = None
    profile: Profile | None = None
    held: Mapping[str, Any] = field(default_factory=dict)
    vary: tuple[Vary, ...] = ()
    needs: tuple[Mechanic, ...] | None = None
    without: tuple[Mechanic, ...] | None = None
    par: Span[int] | None = None
    off_curve: bool | None = None
    expect: tuple[Expect, ...] | None = None

    def has(self, slot: int) -> bool:
        return self.slots.low <= slot <= self.slots.high


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A checked plan. Slots count from 1, and `folder` is where its paths start."""

    name: str
    folder: Path
    profile: Profile
    """The profile as its own file has it. `profile_for` and `settings_for` give a slot's."""
    builtin: str | None
    """The name of the built-in profile that `profile` is or extends, if any."""
    player: str
    seed: int | str
    curve: tuple[float, ...]
    """The wanted win rate of each slot, which means nothing for one that is off the curve."""
    tolerance: float | None
    attempts_tolerance: float | None
    vary: tuple[Vary, ...]
    expect: tuple[Expect, ...]
    settings: Mapping[str, Any]
    stages: tuple[Stage, ...]
    pins: Mapping[int, Path | Level]
    """Without those in frozen slots, whose levels come from the folder."""
    frozen: range
    rank_percentiles: tuple[float, ...] | None
    rank_players: tuple[str | None, ...]
    """Whose wins set each rank. None is the plan's player."""
    rank_step: int
    funnel: FunnelAim | None
    eased: Mapping[int, float] = field(default_factory=dict)
    """By slot, the win rates that take the place of the curve's for the funnel's sake."""

    @property
    def slots(self) -> range:
        return range(1, len(self.curve) + 1)

    @property
    def curve_slots(self) -> list[int]:
        """The slots whose levels must lie in their band: the open ones on the curve."""
        return [slot for slot in self.slots if self.is_on_curve(slot) and self.is_open(slot)]

    def is_open(self, slot: int) -> bool:
        """Whether the search fills the slot, which is so unless it is pinned or frozen."""
        return slot not in self.pins and slot not in self.frozen

    def is_on_curve(self, slot: int) -> bool:
        return not _last_word(self.stages, slot, "off_curve")

    def wanted(self, slot: int) -> float | None:
        return self.eased.get(slot, self.curve[slot - 1]) if self.is_on_curve(slot) else None

    def easing_note(self, slot: int) -> dict[str, Any] | None:
        """What a level stores, as `measured.eased`, of why its slot was eased."""
        return {"from": self.curve[slot - 1], **self.funnel.to_data()} if self.funnel else None

    def eased_as(self, levels: Mapping[int, Level]) -> "Plan":
        """With the easing that these levels store, where the curve and the aim are as they were."""
        eased = {}
        for slot in self.curve_slots if self.funnel else ():
            figures = figures_of(levels[slot]) if slot in levels else {}
            rate, is_current = figures.get("wanted"), figures.get("eased") == self.easing_note(slot)
            if is_current and isinstance(rate, float) and self.curve[slot - 1] < rate < 1:
                eased[slot] = rate
        return replace(self, eased=eased)

    def band(self, slot: int) -> Span[float]:
        """The win rates that a slot allows: any, if it is off the curve."""
        wanted, low, high = self.wanted(slot), 0.0, 1.0
        if wanted is not None and (points := self.tolerance):
            low, high = max(low, wanted - points), min(high, wanted + points)
        if wanted is not None and (share := self.attempts_tolerance):
            low, high = max(low, wanted / (1 + share)), min(high, wanted / (1 - share))
        return Span(round(low, 9), round(high, 9))

    def expect_for(self, slot: int) -> list[Expect]:
        """The bands that hold in a slot, each with its player. Only an open slot has any."""
        asked: dict[tuple[str | None, str], Expect] = {}
        for expects in (self.expect, *(stage.expect for stage in self.stages if stage.has(slot))):
            if expects == ():
                asked.clear()
            named = (each._replace(player=each.player or self.player) for each in expects or ())
            asked |= {(each.player, each.figure): each for each in named}
        return list(asked.values()) if self.is_open(slot) else []

    def chapter(self, slot: int) -> str:
        return _last_word(self.stages, slot, "name") or ""

    def titled(self, level: Level, slot: int) -> Level:
        """The level with the `title` and `idea` that its stages give. A pinned level's own win."""
        title, idea = (_last_word(self.stages, slot, key) for key in ("title", "idea"))
        if slot in self.pins:
            return replace(level, title=level.title or title, idea=level.idea or idea)
        return replace(level, title=title or level.title, idea=idea or level.idea)

    def profile_for(self, slot: int) -> Profile:
        return _last_word(self.stages, slot, "profile") or self.profile

    def needs_for(self, slot: int) -> tuple[Mechanic, ...]:
        return _last_word(self.stages, slot, "needs") or ()

    def without_for(self, slot: int) -> tuple[Mechanic, ...]:
        return _last_word(self.stages, slot, "without") or ()

    def par_for(self, slot: int) -> Span[int] | None:
        par: Span[int] | None = _last_word(self.stages, slot, "par")
        return par

    def settings_for(self, slot: int) -> dict[str, Any]:
        """What is held fixed in a slot, over the profile's settings."""
        held = {key: it for key, it in self._asked(slot).items() if not isinstance(it, Vary)}
        return held | ({"spawns": "fixed"} if self.needs_for(slot) else {})

    def vary_for(self, slot: int) -> tuple[Vary, ...]:
        return tuple(it for _, it in sorted(self._asked(slot).items()) if isinstance(it, Vary))

    def _asked(self, slot: int) -> dict[str, Any]:
        """Each setting's value or range in a slot.

        The plan's own ranges serve to reach the curve, so a slot off the curve ignores them.
        """
        ranges = self.vary if self.is_on_curve(slot) else ()
        asked = {**self.settings, **{vary.key: vary for vary in ranges}}
        for stage in self.stages:
            if stage.has(slot):
                asked |= {**{vary.key: vary for vary in stage.vary}, **stage.held}
        return asked

    @property
    def varied_keys(self) -> list[str]:
        owners: tuple[Plan | Stage, ...] = (self, *self.stages)
        return sorted({vary.key for each in owners for vary in each.vary})

    def with_settings(self, overrides: Overrides) -> "Plan":
        """`--set` holds a setting fixed in every slot, over `vary` and the stages."""
        settings = parse_settings(overrides)
        self.profile.with_settings(settings)
        everywhere = Stage(slots=Span(1, len(self.curve)), held=settings)
        return replace(self, stages=(*self.stages, everywhere))

    def slots_to_redo(self, texts: Iterable[str]) -> set[int]:
        """The open slots among those that texts such as `17`, `3:5`, `3,8` or `all` name."""
        slots: set[int] = set()
        for text in (part for flag in texts for part in flag.split(",")):
            if text.strip().lower() == "all":
                slots.update(filter(self.is_open, self.slots))
                continue
            first, last = map(int, parse_span("redo", text, Whole(1, len(self.curve))))
            if first == last and first in self.pins:
                asked = argument("redo", first)
                raise InputError(f"{asked}: that slot is pinned, and so is never replaced")
            named = range(first, last + 1)
            if frozen := [slot for slot in named if slot in self.frozen]:
                asked = argument("redo", text.strip())
                raise InputError(f"{asked}: slot {frozen[0]} is frozen, and so is never replaced")
            slots.update(filter(self.is_open, named))
        return slots


def _last_word(stages: tuple[Stage, ...], slot: int, key: str) -> Any:
    """The value of `key` in the last stage that has the slot and gives one, or else None."""
    said = (getattr(stage, key) for stage in reversed(stages) if stage.has(slot))
    return next((value for value in said if value is not None), None)


def load_plan(path: Path | str) -> Plan:
    path = Path(path)
    return _read_plan(read_document(path), path.parent, name_from(path), {})


def plan_from_data(data: Mapping[str, Any]) -> Plan:
    """A plan that was written in Python. Its paths start from the working folder."""
    in_hand: dict[str, Profile | Level] = {}

    def with_texts(value: Any) -> Any:
        """The plan's model takes only text where a path goes."""
        if isinstance(value, Profile | Level):
            in_hand[text := f"<{type(value).__name__} {len(in_hand) + 1}>"] = value
            return text
        if isinstance(value, dict):
            return {key: with_texts(item) for key, item in value.items()}
        return list(map(with_texts, value)) if isinstance(value, list) else value

    document = Document(with_texts(plain_data(data)), "plan")
    return _read_plan(document, Path(), _NAME_WITHOUT_A_FILE, in_hand)


def _profile(spec: str, folder: Path, in_hand: _InHand) -> Profile:
    if isinstance(given := in_hand.get(spec), Level):
        raise InputError("found a level; allowed: a profile, or its name or path")
    return given or load_profile(spec, base=folder)


def _read_plan(document: Document, folder: Path, default_name: str, in_hand: _InHand) -> Plan:
    with layouts_beside(folder):
        written = model_from(document, PlanFile)
        with _at(document, "profile"):
            profile = _profile(written.profile, folder, in_hand)
        stages = tuple(_stages(document, written, profile, folder, in_hand))
    ranks = written.ranks or ()
    _check_ranks(document, [(percent, who or written.player) for percent, who in ranks])
    has_points = "tolerance" in written.model_fields_set or not written.attempts_tolerance
    frozen = _frozen(document, written)
    pins = _pins(document, written, folder, in_hand)
    plan = Plan(
        name=written.name or default_name,
        folder=folder,
        profile=profile,
        builtin=None if written.profile in in_hand else builtin_base(written.profile, folder),
        player=written.player,
        seed=written.seed,
        curve=_curve(document, written, stages),
        tolerance=written.tolerance if has_points else None,
        attempts_tolerance=written.attempts_tolerance,
        vary=_vary(document, written.vary, profile, ("vary",)),
        expect=_expect(document, written.expect, written.player, ("expect",)) or (),
        settings={"spawns": written.spawns} if written.spawns else {},
        stages=stages,
        pins={slot: pin for slot, pin in pins if slot not in frozen},
        frozen=frozen,
        rank_percentiles=tuple(percent for percent, _ in ranks) or None,
        rank_players=tuple(player for _, player in ranks),
        rank_step=written.rank_step,
        funnel=_funnel(document, written, folder),
    )
    if plan.attempts_tolerance:
        _check_bands(document, plan)
    return plan


@contextmanager
def _at(document: Document, *path: str | int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise document.error(path, str(error)) from None


def _check_slot(document: Document, written: PlanFile, slot: int, path: KeyPath) -> None:
    if slot > written.levels:
        raise document.error(path, f"found slot {slot}; allowed: 1 to {written.levels}, the levels")


def _funnel(document: Document, written: PlanFile, folder: Path) -> FunnelAim | None:
    if not (aim := written.funnel):
        return None
    with _at(document, "funnel", "audience"):
        audience = load_audience(_file(aim.audience, folder) if aim.audience else None)
    return FunnelAim(audience, aim.passed, aim.quit)


def _frozen(document: Document, written: PlanFile) -> range:
    if written.frozen is None:
        return range(0)
    _check_slot(document, written, written.frozen.high, ("frozen",))
    return range(written.frozen.low, written.frozen.high + 1)


def _check_ranks(document: Document, ranks: list[tuple[float, str]]) -> None:
    for player in dict.fromkeys(player for _, player in ranks):
        own = [percent for percent, whose in ranks if whose == player]
        if any(low >= high for low, high in pairwise(own)):
            raise document.error(("ranks",), f"found {shown(own)}; allowed: rising numbers")


def _expect(
    document: Document, given: Iterable[LevelExpectation] | None, player: str, place: KeyPath
) -> tuple[Expect, ...] | None:
    if given is None:
        return None
    expects: dict[tuple[str, str], Expect] = {}
    for index, expectation in enumerate(given):
        for each in expectation.expects:
            if expects.setdefault((each.player or player, each.figure), each) is not each:
                message = f"duplicate key: {each.player or player} has a band for it already"
                raise document.error((*place, index, each.figure), message)
    return tuple(expects.values())


def _check_bands(document: Document, plan: Plan) -> None:
    for slot in plan.slots:
        low, high = plan.band(slot)
        if round(high - low, 9) < NARROWEST_TOLERANCE:
            raise document.error(
                ("attempts_tolerance",),
                f"it leaves slot {slot} only the win rates {low:.4g} to {high:.4g}, which is too "
                f"narrow to confirm; allowed: a width of {NARROWEST_TOLERANCE} or more. "
                "Widen it, or raise the curve there",
            )


def _curve(document: Document, written: PlanFile, stages: tuple[Stage, ...]) -> tuple[float, ...]:
    """Before its first point and after its last, the curve is flat."""
    given, slots = written.curve, range(1, written.levels + 1)
    if isinstance(given, dict):
        _check_slot(document, written, max(given), ("curve",))
        points = [(Fraction(slot), rate) for slot, rate in given.items()]
    else:
        on_curve = [slot for slot in slots if not _last_word(stages, slot, "off_curve")] or [1]
        step = Fraction(on_curve[-1] - on_curve[0], max(len(given) - 1, 1))
        points = [(on_curve[0] + step * index, rate) for index, rate in enumerate(given)]
    return tuple(_rate_at(slot, points) for slot in slots)


def _rate_at(slot: int, points: list[tuple[Fraction, float]]) -> float:
    if slot <= points[0][0]:
        return points[0][1]
    for (start, before), (end, after) in pairwise(points):
        if slot <= end:
            return round(before + (after - before) * float((slot - start) / (end - start)), 6)
    return points[-1][1]


def _vary(
    document: Document, ranges: Mapping[str, Any] | None, profile: Profile, place: KeyPath
) -> tuple[Vary, ...]:
    varied: dict[str, Vary] = {}
    for path, ends in leaves(ranges or {}):
        with _at(document, *place, *path):
            vary = make_vary(".".join(path), ends)
            profile.with_settings({vary.key: vary.high})
            if varied.setdefault(vary.key, vary) is not vary:
                raise InputError(f"duplicate key: {vary.key} is varied twice")
    return tuple(varied[key] for key in sorted(varied))


def _stages(
    document: Document, written: PlanFile, profile: Profile, folder: Path, in_hand: _InHand
) -> Iterator[Stage]:
    for index, stage in enumerate(written.stages or ()):
        place = ("stages", index)
        _check_slot(document, written, stage.levels.high, (*place, "levels"))
        if stage.model_fields_set == {"levels"}:
            keys = ", ".join(key for key in StageFile.model_fields if key != "levels")
            raise document.error(place, f"the stage asks for nothing; give one of {keys}")
        with _at(document, *place, "profile"):
            own = _profile(stage.profile, folder, in_hand) if stage.profile else None
        with _at(document, *place, *(["set"] if stage.set else [])):
            held = _held(stage)
            (own or profile).with_settings(held)
        vary = _vary(document, stage.vary, own or profile, (*place, "vary"))
        if both := [each.key for each in vary if each.key in held]:
            raise document.error((*place, "vary"), f"{both[0]} is both set and varied")
        yield Stage(
            slots=stage.levels,
            name=stage.name,
            title=stage.title,
            idea=stage.idea,
            profile=own,
            held=held,
            vary=vary,
            needs=stage.needs and tuple(dict.fromkeys(stage.needs)),
            without=stage.without,
            par=stage.par,
            off_curve=stage.off_curve,
            expect=_expect(document, stage.expect, written.player, (*place, "expect")),
        )


def _held(stage: StageFile) -> dict[str, Any]:
    """`layout` and `symmetry` are short for the settings under `board`."""
    held = check_settings(stage.set or {})
    layout = None if stage.layout is None else stage.layout.as_data()
    for name, value in (("layout", layout), ("symmetry", stage.symmetry)):
        if value is not None:
            if f"board.{name}" in held:
                raise InputError(f"duplicate key: the stage gives {name} and board.{name}")
            held[f"board.{name}"] = value
    return held


def _pins(
    document: Document, written: PlanFile, folder: Path, in_hand: _InHand
) -> Iterator[tuple[int, Path | Level]]:
    for slot, name in (written.pin or {}).items():
        _check_slot(document, written, slot, ("pin", str(slot)))
        with _at(document, "pin", str(slot)):
            pin = _pin(name, folder, in_hand)
        yield slot, pin


def _pin(name: str, folder: Path, in_hand: _InHand) -> Path | Level:
    if isinstance(given := in_hand.get(name), Profile):
        raise InputError("found a profile; allowed: a level, or its path")
    if given:
        check_levels([given])
        return given
    return _file(name, folder)


def _file(name: str, folder: Path) -> Path:
    path = folder / name
    if not path.exists():  # the plan may have been written on Windows
        path = folder / name.replace("\\", "/")
    if not is_file(path):
        raise missing_file(path)
    return path
