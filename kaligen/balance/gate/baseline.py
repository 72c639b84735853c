"""A gate's baseline: the figures that were accepted, with all that they depended on."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from kaligen.engine.level import SCORE
from kaligen.errors import InputError
from kaligen.figures import PERCENTILES, RATES
from kaligen.formats.kinds import read_model
from kaligen.formats.model import Many, Model
from kaligen.formats.problems import shown
from kaligen.formats.rules import reader_of
from kaligen.formats.settings import check_settings, setting_key
from kaligen.formats.syntax.json_text import json_page
from kaligen.formats.values import (
    Anything,
    Data,
    Keyed,
    Number,
    Real,
    RunSeed,
    Text,
    Whole,
    Words,
)


def _setting(key: str, value: Any) -> Any:
    try:
        setting_key(key)
    except InputError:  # The setting is one that only another release knows.
        return Anything().read(value)
    return next(iter(check_settings({key: value}).values()), None)


# Settings are read as in a profile, so that another spelling of a value is not taken for a change.
_SETTINGS = Keyed(
    "settings, such as spawn.rate", lambda found: {key: _setting(key, found[key]) for key in found}
)


class StoredFigure(Model):
    value: Real
    error: Annotated[float, Number()]
    """Its standard error."""


class Results(Model):
    """One player's figures on a source, or the solver's."""

    player: dict[str, Data] | None = None
    """What tells this player from another."""
    games: Annotated[int, Whole(1)]
    """On all levels together, each of which had as many."""
    figures: dict[str, StoredFigure]
    levels: dict[str, dict[str, StoredFigure]] | None = None
    """The figures of each level of a pack, by its name."""

    @model_validator(mode="after")
    def _figures_are_possible(self) -> Self:
        for figures in (self.figures, *(self.levels or {}).values()):
            for name, figure in figures.items():
                if name in RATES and not 0 <= figure.value <= 1:
                    raise ValueError(f"found a {name} of {figure.value}; allowed: 0 to 1")
                if self.player is not None and name not in PERCENTILES and not figure.error:
                    raise ValueError(f"found a {name} with a standard error of 0, which none has")
        return self


class LevelEntry(Model):
    layout: Text
    """A hash of its board, targets and seed."""
    settings: Annotated[dict[str, Any], _SETTINGS] | None = None
    """Where its rules differ from the source's `settings`."""
    ranks: Many[Annotated[int, reader_of(SCORE)]] | None = None
    """Its rank thresholds, if it has any."""
    solution: Annotated[str, Words(1 << 24)] | None = None
    """Actions that won on its own seed."""


class SourceEntry(Model):
    seed: RunSeed
    versions: dict[str, Data]
    code: dict[str, Text]
    """A hash of each part of kaligen, which notices a change that came with no new version."""
    settings: Annotated[dict[str, Any], _SETTINGS]
    """A profile's, resolved; or the rules that most of a pack's levels have."""
    levels: dict[str, LevelEntry] | None = None
    players: dict[str, Results] = Field(default_factory=dict)
    solver: Results | None = None

    @model_validator(mode="after")
    def _no_level_is_lost(self) -> Self:
        """A check would take a level that is not listed for a new one, and not judge it."""
        if self.levels == {}:
            raise ValueError("found an empty list of levels, which no pack has")
        for results in self.players.values():
            if lost := [name for name in results.levels or () if name not in (self.levels or ())]:
                raise ValueError(f"the level {shown(lost[0])} has figures, but is not in levels")
        return self


class Baseline(Model):
    """Only `kaligen check --update-baseline` writes it."""

    FORMAT: ClassVar[str] = "kali-baseline/1"

    recorded: dict[str, SourceEntry]
    """By each source's path, as the gate gives it."""


def load_baseline(path: Path | str) -> Baseline:
    return read_model(path, Baseline)


def baseline_text(baseline: Baseline) -> str:
    data = baseline.model_dump(mode="json", exclude_none=True)
    return json_page({"format": Baseline.FORMAT, **data})
