"""The two things to compare, each a stored run or a source to play, and how they are paired."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from kaligen.caller import caller
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.figures import Scope
from kaligen.formats.problems import printable, refusal
from kaligen.formats.profile import is_builtin
from kaligen.generate.loading import Playable
from kaligen.generate.sources import Source
from kaligen.measure.tally import Tally
from kaligen.options import Options
from kaligen.players.hurry import is_tight
from kaligen.simulate.results import Run
from kaligen.simulate.stored_run import is_run, load_run
from kaligen.version import versions


@dataclass(frozen=True, eq=False)
class Side:
    """One source's results. Only a stored one has `players`, and has `tallies` from the start."""

    given: str
    """The path or name that the user gave, or the name of a profile or levels given in Python."""
    name: str
    scope: Scope
    spawns: str
    seed: Seed
    description: dict[str, Any]
    versions: dict[str, Any]
    level_names: list[str]
    players: dict[str, dict[str, Any]] = field(default_factory=dict)
    tallies: dict[str, Tally] = field(default_factory=dict)
    source: Source | None = None
    is_one_of_several: bool = False
    levels: Sequence[Level] = ()
    """Of a pack, if all are at hand. A large run stores only some."""

    @property
    def label(self) -> str:
        return f"{self.given} ({self.name})" if self.is_one_of_several else self.given

    @property
    def is_stored(self) -> bool:
        return self.source is None


Pair = tuple[Side, Side]


def load_sides(first: Playable, second: Playable, count: int, options: Options) -> list[list[Side]]:
    """A folder or a run can hold several sources, so each of the two gives a list."""
    sides = [_load(given, count, options) for given in (first, second)]
    are_paths = isinstance(first, str | PathLike) and isinstance(second, str | PathLike)
    if are_paths or sides[0][0].given != sides[1][0].given:
        return sides
    # A changed copy of a profile or a level keeps its name, and the report must tell them apart.
    return [
        [replace(side, given=f"{side.given} {letter}") for side in each]
        for letter, each in zip("AB", sides, strict=True)
    ]


def pair_sides(ones: Sequence[Side], others: Sequence[Side]) -> list[Pair]:
    """Sources with the same name are paired. If no name is shared, they are paired in order."""
    pairs = [(one, other) for one in ones for other in others if one.name == other.name]
    if not pairs and len(ones) == len(others):
        pairs = list(zip(ones, others, strict=True))
    if not pairs:
        found = ", and ".join(
            f"{sides[0].given} has {', '.join(side.name for side in sides)}"
            for sides in (ones, others)
        )
        raise refusal(f"no sources can be paired by name or by order: {found}")
    paired = [side for pair in pairs for side in pair]
    for side in (*ones, *others):
        if side not in paired:
            caller().warn(printable(f"{side.label} is left out: the other side lacks it"))
    return pairs


def _load(given: Playable, count: int, options: Options) -> list[Side]:
    text = fspath(given) if isinstance(given, str | PathLike) else ""
    if text.strip() and not (isinstance(given, str) and is_builtin(given)) and is_run(Path(text)):
        sides = list(_stored(text, load_run(Path(text))))
    else:
        sources = options.sources([given], count)
        sides = [_unplayed(text or _own_name(source), source, options.seed) for source in sources]
    return [replace(side, is_one_of_several=len(sides) > 1) for side in sides]


def _own_name(source: Source) -> str:
    return source.names()[0] if len(source) == 1 and not source.profile else source.name


def _stored(given: str, run: Run) -> Iterator[Side]:
    for each in run.sources:
        facts = (each.name, each.scope, each.spawns, run.seed, each.description, run.versions)
        is_whole = each.scope != "population" and len(each.boards) == len(each.level_names)
        levels = [each.boards[index] for index in sorted(each.boards)] if is_whole else []
        yield Side(given, *facts, each.level_names, run.players, each.tallies, levels=levels)


def _unplayed(given: str, source: Source, seed: Seed) -> Side:
    facts = (source.name, source.scope, source.spawns, seed, source.describe())
    made_by, levels = versions(tight=is_tight(source)), [] if source.profile else source.levels()
    return Side(given, *facts, made_by, source.names(), source=source, levels=levels)
