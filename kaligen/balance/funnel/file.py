"""An audience: how skilled and how patient the people who start a pack are."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, ClassVar, Protocol, TypeAlias, runtime_checkable

from pydantic import BeforeValidator

from kaligen.caller import argument
from kaligen.formats.kinds import read_model
from kaligen.formats.model import Many, Model, check_model
from kaligen.formats.problems import refusal
from kaligen.formats.syntax.document import Document, plain_data
from kaligen.formats.syntax.yaml_text import yaml_text
from kaligen.formats.values import Count, Name, Number, Proportion, Share, Text
from kaligen.options import AnyPath, bad_argument, checked_path

AUDIENCE_FORMAT = "kali-audience/2"
MAX_OFFSET = 20
MAX_PATIENCE = 1_000_000
MAX_PATIENCE_SPREAD = 3
MAX_SKILL_SPREAD = 1

# A file with no offsets and no seconds keeps the format that earlier releases read.
_FIRST_FORMAT = "kali-audience/1"
_LogOdds = Annotated[float, Number(-MAX_OFFSET, MAX_OFFSET)]


class SkillSection(Model):
    """A normal distribution on the skill dial. Those beyond an end play as that end does."""

    mean: Annotated[float, Number(0, 2)] = 0.6
    """At the first level. `greedy` is 1, and `expert` 2."""
    spread: Annotated[float, Number(0, MAX_SKILL_SPREAD)] = 0.085
    """The standard deviation."""


class PatienceSection(Model):
    """A log-normal distribution of the losses on one level after which a player leaves."""

    median: Annotated[float, Number(1, MAX_PATIENCE)] = 8
    """In losses."""
    spread: Annotated[float, Number(0, MAX_PATIENCE_SPREAD)] = 0.5
    """The standard deviation of the natural logarithm."""


class MeasuredOffset(Model):
    """How much easier the audience found one level than bots of their skill do."""

    level: Name
    """Its name."""
    offset: _LogOdds
    """What is added to the bots' log-odds of a win. Below 0, people find the level harder."""
    error: Annotated[float, Number(0, MAX_OFFSET)] = 0
    """The offset's standard error."""
    games: Count | None = None
    """How many of the audience's games it rests on."""
    skill: Annotated[float, Number(0, 2)] | None = None
    """The mean skill behind those games."""
    bots: _LogOdds | None = None
    """The bots' log-odds at that skill, from which the offset was measured."""
    content: Text | None = None
    """The hash of the level that was played. Without it, the offset goes by the name alone."""
    targets: Text | None = None
    """Its targets. A level with others is no mend of it."""
    board: Text | None = None
    """Its rows, joined by slashes."""


class Audience(Model):
    """The people whom `kaligen funnel` sends through a pack."""

    FORMAT: ClassVar[str] = AUDIENCE_FORMAT

    skill: SkillSection = SkillSection.model_construct()
    """How well they play."""
    patience: PatienceSection = PatienceSection.model_construct()
    """How often they will lose one level."""
    learning: Annotated[float, Proportion()] = 0.001
    """The skill gained with each level won."""
    boredom: Share = 0.002
    """The chance of leaving after any win."""
    seconds_per_move: Annotated[float, Number(0.01, 3600)] | None = None
    """How long they take over a move, on average. With it, a funnel gives minutes."""
    offsets: Annotated[Many[MeasuredOffset], BeforeValidator(lambda given: given or ())] = ()
    """The levels that they have played."""

    def to_data(self) -> dict[str, Any]:
        offsets = [each.model_dump(exclude_none=True) for each in self.offsets]
        return self._settings_data() | self.pace_data() | ({"offsets": offsets} if offsets else {})

    def pace_data(self) -> dict[str, float]:
        return {"seconds_per_move": self.seconds_per_move} if self.seconds_per_move else {}

    def _settings_data(self) -> dict[str, Any]:
        return {
            "skill": {"mean": self.skill.mean, "spread": self.skill.spread},
            "patience": {"median": self.patience.median, "spread": self.patience.spread},
            "learning": self.learning,
            "boredom": self.boredom,
        }

    def settings(self) -> dict[str, float]:
        """Each setting that bears on who finishes, under its dotted key, such as `skill.mean`."""
        data = self._settings_data()
        sections = {name: data.pop(name) for name in ("skill", "patience")}
        inner = {f"{name}.{key}": it for name, keys in sections.items() for key, it in keys.items()}
        return inner | data

    def with_settings(self, settings: Mapping[str, float]) -> "Audience":
        kept = {"offsets": self.offsets, **self.pace_data(), **self.settings()}
        return Audience.model_validate(kept | dict(settings))


@runtime_checkable
class FittedAudience(Protocol):
    """The result of `calibrate`, whose class cannot be imported since it builds on the funnel."""

    @property
    def audience(self) -> Mapping[str, Any] | None: ...


AnyAudience: TypeAlias = AnyPath | Mapping[str, Any] | FittedAudience


def load_audience(path: Path | str | None = None) -> Audience:
    """Without a path, the default audience."""
    return Audience() if path is None else read_model(path, Audience)


def checked_audience(given: AnyAudience | None) -> Audience:
    """The audience that a caller's `audience` argument stands for."""
    if given is None or isinstance(given, str | PathLike):
        return load_audience(checked_path("audience", given))
    if isinstance(given, FittedAudience):
        if (fitted := given.audience) is None:
            raise refusal(f"{argument('audience')}: no skill fits that calibration's data")
        given = fitted
    if not isinstance(given, Mapping):
        raise bad_argument("audience", given, "a path, a mapping or the result of calibrate")
    return check_model(Document(plain_data(given), argument("audience")), Audience)


def audience_text(audience: Audience, heading: str, notes: Mapping[str, str]) -> str:
    """The text of an audience file. `notes` gives each setting a comment, by its dotted key."""
    version = AUDIENCE_FORMAT if audience.offsets or audience.seconds_per_move else _FIRST_FORMAT
    lines, section = [f"# {heading}", f"format: {version}"], ""
    for key, value in (audience.settings() | audience.pace_data()).items():
        head, _, name = key.rpartition(".")
        if head and head != section:
            lines.append(f"{(section := head)}:")
        line = "  " * bool(head) + yaml_text({name: value}, flow=False).strip()
        lines.append(f"{line:<20} # {notes[key]}")
    if audience.offsets:
        lines.append(f"{'offsets:':<20} # in log-odds; below 0 is harder for people than for bots")
        lines += map(offset_line, audience.offsets)
    return "\n".join(lines) + "\n"


def offset_line(offset: MeasuredOffset) -> str:
    return f"  - {yaml_text(offset.model_dump(exclude_none=True), flow=True).strip()}"
