"""A gate: which sources are guarded, and how far their figures may move."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, TypeAlias, get_args

from pydantic import model_validator

from kaligen.engine.checks import KeyPath
from kaligen.errors import InputError
from kaligen.figures import FIGURES, PERCENTILES, SOLVED, Figure
from kaligen.formats.documents import read_document
from kaligen.formats.expect import PathText, band_of, bands_in, with_figure_keys
from kaligen.formats.kinds import model_from
from kaligen.formats.model import Many, Model
from kaligen.formats.problems import shown
from kaligen.formats.profile import find_profile
from kaligen.formats.syntax.document import Document
from kaligen.formats.syntax.text import is_file, missing_file, tidy_path
from kaligen.formats.values import (
    Choice,
    Proportion,
    RunSeed,
    Share,
    Span,
    Whole,
    Words,
    is_percentage,
)

MAX_BUDGET = 10**9

PackChanges = Literal["list", "fail", "strict"]


class Tolerance(NamedTuple):
    amount: float
    relative: bool = False

    def around(self, value: float) -> float:
        """How far a figure may move from this value."""
        return self.amount * abs(value) if self.relative else self.amount


class _RateTolerance(Proportion):
    allowed = "a number above 0 and below 1, such as 0.03 for 3 points"

    def read(self, value: Any) -> Tolerance:
        if is_percentage(value):
            points = float(self.decimal(value))
            raise ValueError(
                f"found {value}, which is ambiguous on a rate: it could mean points, or a share "
                f"of the rate. Write {points:g} for {100 * points:g} points"
            )
        amount = float(self.decimal(value))
        if not 0 < amount < 1:
            raise self.refuse(value, f". Did you mean {amount / 100:g}?" * (1 <= amount < 100))
        return Tolerance(amount)

    def schema(self) -> dict[str, Any]:
        return {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}


class _AmountTolerance(Proportion):
    allowed = "a number above 0, or a share of the baseline such as 10%"

    def read(self, value: Any) -> Tolerance:
        amount = float(self.decimal(value))
        if not 0 < amount < 2**53:
            raise self.refuse(value)
        return Tolerance(amount, is_percentage(value))

    def schema(self) -> dict[str, Any]:
        share = {"type": "string", "pattern": r"^[0-9.,]+ ?%$"}
        return {"anyOf": [{"type": "number", "exclusiveMinimum": 0}, share]}


def _tolerance_on(figure: Figure) -> Any:
    return Annotated[Tolerance, _RateTolerance() if figure.kind == "rate" else _AmountTolerance()]


class _ExpectedOf(Model):
    source: PathText
    """One of `sources`."""
    player: PathText | None = None
    """The default is each of `players`."""


if TYPE_CHECKING:
    Tolerances: TypeAlias = Model
    LevelTolerances: TypeAlias = Model
    _ExpectedBands: TypeAlias = _ExpectedOf
else:
    _OF_A_LEVEL = [each for name, each in FIGURES.items() if name not in (*PERCENTILES, SOLVED)]
    Tolerances = with_figure_keys("Tolerances", Model, _tolerance_on, FIGURES.values())
    LevelTolerances = with_figure_keys("LevelTolerances", Model, _tolerance_on, _OF_A_LEVEL)
    _ExpectedBands = with_figure_keys("_ExpectedBands", _ExpectedOf, band_of, FIGURES.values())


class Expectation(_ExpectedBands):
    plan: PathText | None = None
    """A campaign's plan. Each level of the pack must stay within its tolerance of the curve."""
    passed: Annotated[float, Proportion(0.001, 0.999)] | None = None
    """The least share of a simulated audience that must pass `level`, as `funnel` gives it."""
    quit: Annotated[float, Proportion(0.001, 0.999)] | None = None
    """The largest share of all who started that may run out of patience on `level`."""
    level: Annotated[str, Words()] | None = None
    """A number from 1, or a name. The default is the last for `passed`, and each for `quit`."""
    audience: PathText | None = None
    """For `passed` and `quit`: an audience's file. The default is that of `funnel`."""

    @property
    def bands(self) -> dict[str, Span[float]]:
        return bands_in(self)

    @model_validator(mode="after")
    def _expects_something(self) -> "Expectation":
        if not (self.passed or self.quit) and (self.level or self.audience):
            raise ValueError("level and audience go with passed or quit, such as passed: 0.4")
        if not (self.bands or self.plan or self.passed or self.quit):
            raise ValueError("it expects nothing: add a band, such as win_rate: [0.6, 0.8]")
        return self


class Order(Model):
    player: PathText | None = None
    """Whose win rate must fall. The default is the first of `players`."""
    margin: Share = 0
    """By how much, at least, from each source to the next."""


class GateFile(Model):
    """A balance gate. Paths are relative to this file."""

    FORMAT: ClassVar[str] = "kali-gate/1"

    sources: Many[PathText]
    """Profiles, levels, packs or folders of these."""
    players: Many[PathText] = ("casual", "greedy")
    seed: RunSeed = 0
    """--seed overrides it."""
    baseline: PathText | None = None
    """The default is beside this file: balance.baseline.json for balance.yaml."""
    tolerance: Tolerances | None = None
    """How far each figure may drift from the baseline. The default is {win_rate: 0.03}."""
    level_tolerance: LevelTolerances | None = None
    """The same for each level of a pack. The default is {win_rate: 0.15}."""
    pack_changes: Annotated[PackChanges, Choice(*get_args(PackChanges))] = "list"
    """`fail` fails added, removed and reordered levels. `strict` fails edited and renamed too."""
    ordered: Order | None = None
    """Each source must be harder than the one before."""
    expect: Many[Expectation] | None = None
    """Bands in which figures must lie, whatever the baseline says."""
    solutions: Many[PathText] | None = None
    """Files of winning replays to play again, besides those that lie beside a pack."""
    budget: Annotated[int, Whole(1, MAX_BUDGET)] = 2_000_000
    """Games, after which the verdict is inconclusive."""


@dataclass(frozen=True)
class Gate:
    path: Path
    written: GateFile
    document: Document

    @property
    def tolerances(self) -> dict[str, Tolerance]:
        return _given(self.written.tolerance, {"win_rate": Tolerance(0.03)})

    @property
    def level_tolerances(self) -> dict[str, Tolerance]:
        return _given(self.written.level_tolerance, {"win_rate": Tolerance(0.15)})

    @property
    def baseline(self) -> Path:
        return self.locate(self.written.baseline or f"{self.path.stem}.baseline.json")

    def locate(self, name: str) -> Path:
        """Find a path that the gate's file names. It may have been written with backslashes."""
        return tidy_path(self.path.parent / name.replace("\\", "/"))

    def error(self, path: KeyPath, message: object) -> InputError:
        return self.document.error(path, str(message))


def _given(section: Model | None, default: dict[str, Tolerance]) -> dict[str, Tolerance]:
    return default if section is None else {key: each for key, each in section if each}


def load_gate(path: Path | str) -> Gate:
    document = read_document(Path(path))
    gate = Gate(Path(path), model_from(document, GateFile), document)
    for key in ("sources", "players"):
        if not getattr(gate.written, key):
            raise gate.error((key,), "found an empty list, so the gate would check nothing")
    if gate.baseline.suffix.lower() != ".json":
        found = shown(gate.written.baseline)
        raise gate.error(("baseline",), f"found {found}; allowed: a path that ends in .json")
    _check_files(gate)
    return gate


def _check_files(gate: Gate) -> None:
    for index, spec in enumerate(gate.written.sources):
        try:
            path = tidy_path(find_profile(spec, gate.path.parent))
        except InputError as error:
            raise gate.error(("sources", index), error) from None
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises for an overlong name
            raise gate.error(("sources", index), missing_file(path))
    named: list[tuple[KeyPath, str]] = [
        (("expect", index, key), name)
        for index, each in enumerate(gate.written.expect or ())
        for key, name in (("plan", each.plan), ("audience", each.audience))
        if name
    ]
    named += [(("solutions", n), name) for n, name in enumerate(gate.written.solutions or ())]
    for place, name in named:
        if not is_file(gate.locate(name)):
            raise gate.error(place, missing_file(gate.locate(name)))
