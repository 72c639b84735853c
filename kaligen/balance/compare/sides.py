"""The two things to compare: read from a stored run, or played now."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.figures import Scope
from kaligen.formats.problems import printable, refusal, shown
from kaligen.formats.profile import is_builtin
from kaligen.formats.settings import Overrides
from kaligen.generate.loading import load_sources
from kaligen.generate.sources import Source
from kaligen.measure.tally import Tally
from kaligen.measure.trials import Trial, measure_all
from kaligen.players import Player, load_players
from kaligen.players.roster import is_builtin_player
from kaligen.progress import Progress
from kaligen.simulate.request import DEFAULT_PLAYERS, PURPOSE
from kaligen.simulate.results import Run
from kaligen.simulate.stored_run import is_run, load_run
from kaligen.version import versions
from kaligen.workers import Workers

# A profile's noise is mostly the spread between its levels, so it gets many levels and few games.
DEFAULT_COUNT = 2000
DEFAULT_GAMES: dict[Scope, int] = {"population": 5, "these_levels": 200}
QUICK_COUNT = 300
QUICK_GAMES: dict[Scope, int] = {"population": 2, "these_levels": 20}


@dataclass(eq=False)
class Side:
    """One source's results. `source` is set if they are yet to be played."""

    label: str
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


Pair = tuple[Side, Side]


@dataclass(frozen=True)
class Sampling:
    """How a side that is no stored run gets played."""

    count: int | None = None
    games: int | None = None
    seed: Seed = 0
    settings: Overrides = ()
    picks: Sequence[str] = ()
    quick: bool = False

    def games_on(self, scope: Scope) -> int:
        return self.games or (QUICK_GAMES if self.quick else DEFAULT_GAMES)[scope]


def load_pairs(first: str, second: str, sampling: Sampling, progress: Progress) -> list[Pair]:
    """Where a side has several sources, those of one name are paired; or else, in their order."""
    ones, others = (_load(spec, sampling, progress) for spec in (first, second))
    stored = [side for side in (*ones, *others) if side.source is None]
    if len(stored) == len(ones) + len(others) and (sampling.count or sampling.games):
        raise InputError("both sides are stored runs, so --count and --games have no use")
    if stored and (sampling.settings or sampling.picks):
        raise InputError("--set and --level apply to both sides, and a stored run cannot take them")
    pairs = [(one, other) for one in ones for other in others if one.name == other.name]
    if not pairs and len(ones) == len(others):
        pairs = list(zip(ones, others, strict=True))
    if not pairs:
        names = (", ".join(side.name for side in sides) for sides in (ones, others))
        found = f"{first} has {next(names)}, and {second} has {next(names)}"
        raise refusal(f"no sources can be paired by name or by order: {found}")
    paired = [side for pair in pairs for side in pair]
    for side in (*ones, *others):
        if side not in paired:
            progress.warn(printable(f"{side.label} is left out: the other side lacks it"))
    return pairs


def _load(spec: str, sampling: Sampling, progress: Progress) -> list[Side]:
    if not is_builtin(spec) and spec.strip() and is_run(Path(spec)):
        sides = list(_stored(spec, load_run(Path(spec))))
    else:
        sources = load_sources(
            [spec],
            count=sampling.count or (QUICK_COUNT if sampling.quick else DEFAULT_COUNT),
            seed=sampling.seed,
            settings=sampling.settings,
            picks=sampling.picks,
            warn=progress.warn,
        )
        sides = [_unplayed(spec, source, sampling.seed) for source in sources]
    for side in sides if len(sides) > 1 else ():
        side.label += f" ({side.name})"
    return sides


def _stored(label: str, run: Run) -> Iterator[Side]:
    for each in run.sources:
        facts = (each.name, each.scope, each.spawns, run.seed, each.description, run.versions)
        yield Side(label, *facts, each.level_names, run.players, each.tallies)


def _unplayed(label: str, source: Source, seed: Seed) -> Side:
    facts = (source.name, source.scope, source.spawns, seed, source.describe(), versions())
    return Side(label, *facts, source.names(), source=source)


def choose_players(pairs: Sequence[Pair], given: str | None) -> tuple[list[str], list[Player]]:
    """Their names, and the players themselves if any side must be played."""
    sides = [side for pair in pairs for side in pair]
    stored = [side for side in sides if side.source is None]
    must_play = len(stored) < len(sides)
    if given is not None or not stored:
        players = _given_players(DEFAULT_PLAYERS if given is None else given, stored, must_play)
        return list(players), [player for player in players.values() if player]
    names = [name for name in stored[0].players if all(name in side.players for side in stored)]
    if not names:
        raise InputError("the two runs have no player in common")
    if not must_play:
        return names, []
    # A name in a stored run is data, so it never makes kaligen import a module or read a file.
    if foreign := [name for name in names if not is_builtin_player(name)]:
        raise InputError(
            f"the run's player {shown(foreign[0])} is not built in: say who plays with --players"
        )
    return names, load_players(names)


def _given_players(given: str, stored: Sequence[Side], must_play: bool) -> dict[str, Player | None]:
    names = [name.strip() for name in given.split(",")]
    if not must_play and all(name in side.players for side in stored for name in names):
        return dict.fromkeys(names)
    players = load_players(given)
    for side in stored:
        if missing := [player.name for player in players if player.name not in side.players]:
            has = f"{side.label} has no games of {missing[0]}, only of {', '.join(side.players)}"
            raise refusal(has)
    return {player.name: player for player in players}


def play_sides(
    pairs: Sequence[Pair],
    players: Sequence[Player],
    sampling: Sampling,
    workers: Workers,
    progress: Progress,
) -> None:
    """The games are those that `simulate` plays for the same seed."""
    sides = [side for pair in pairs for side in pair if side.source]
    total = sum(len(side.level_names) * sampling.games_on(side.scope) for side in sides)
    progress.start("Playing", total * len(players))
    for side in sides:
        assert side.source is not None
        records, games = side.source.records(), sampling.games_on(side.scope)
        trials = [
            Trial(records, player, side.seed, PURPOSE, games, names=side.level_names)
            for player in players
        ]
        for player, tally in zip(players, measure_all(trials, workers, progress), strict=True):
            side.players[player.name], side.tallies[player.name] = player.describe(), tally
