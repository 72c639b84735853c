"""A gate's baseline: the figures that were accepted, with all that they depended on."""

from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from kaligen.formats.gate import PERCENTILES, RATES
from kaligen.formats.json_text import json_page
from kaligen.formats.kinds import Kind
from kaligen.formats.model import Model
from kaligen.formats.reader import read_model
from kaligen.formats.values import Data, Number, Real, RunSeed, Text, Whole, Words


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
    settings: dict[str, Data] | None = None
    """Where its rules differ from the source's `settings`."""
    solution: Annotated[str, Words(1 << 24)] | None = None
    """Actions that won on its own seed."""


class SourceEntry(Model):
    seed: RunSeed
    versions: dict[str, Data]
    code: dict[str, Text]
    """A hash of each part of kaligen, which notices a change that came with no new version."""
    settings: dict[str, Data]
    """A profile's, resolved; or the rules that most of a pack's levels have."""
    levels: dict[str, LevelEntry] | None = None
    players: dict[str, Results] = Field(default_factory=dict)
    solver: Results | None = None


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


KIND = Kind("baseline", Baseline, load_baseline)
