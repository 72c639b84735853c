"""Reading a plan, from its file or from a mapping."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any

from kaligen.balance.campaign.file_model import PlanFile, StageFile
from kaligen.balance.campaign.funnel_aim import FunnelAim
from kaligen.balance.campaign.plan import Plan, Stage, last_word
from kaligen.balance.funnel.file import load_audience
from kaligen.engine.checks import KeyPath, check_levels
from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.documents import read_document
from kaligen.formats.expect import Expect, LevelExpectation
from kaligen.formats.flags import Vary, make_vary
from kaligen.formats.kinds import model_from
from kaligen.formats.layout import layouts_beside
from kaligen.formats.limits import NARROWEST_TOLERANCE
from kaligen.formats.problems import shown
from kaligen.formats.profile import Profile, builtin_base, load_profile
from kaligen.formats.settings import check_settings
from kaligen.formats.syntax.document import Document, leaves, plain_data
from kaligen.formats.syntax.text import is_file, missing_file, name_from

_NAME_WITHOUT_A_FILE = "campaign"

_InHand = Mapping[str, Profile | Level]
"""The profiles and levels that a plan from Python has in place of paths, by a text for each."""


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
        on_curve = [slot for slot in slots if not last_word(stages, slot, "off_curve")] or [1]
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
