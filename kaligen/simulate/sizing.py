"""Sizing a run for `--precision`."""

from dataclasses import dataclass, field, replace

import numpy as np

from kaligen.errors import InputError
from kaligen.formats.limits import MAX_LEVELS
from kaligen.formats.values import Proportion
from kaligen.generate.sources import ProfileSource, Source
from kaligen.measure.counts import MAX_GAMES
from kaligen.measure.histogram import Integers
from kaligen.measure.precision import Pilot, RunCosts, Sizes, pick_sizes
from kaligen.measure.trials import FreshLevels, Trial, measure_all
from kaligen.progress import Progress
from kaligen.simulate.request import MAX_LEVEL_ROWS, RunRequest
from kaligen.workers import Workers

PURPOSE = "pilot"
FINEST, COARSEST = 0.0001, 0.25
# Rough seconds for each level. They are fixed, so that the sizes are the same on every machine.
ROW_SECONDS = 0.00003
VERDICT_SECONDS = 0.004


def read_precision(text: str) -> float:
    try:
        precision = float(Proportion().read(text))
    except ValueError as error:
        raise InputError(f"--precision: {error}") from None
    if not FINEST <= precision <= COARSEST:
        raise InputError(
            f"--precision: found {precision:g}; allowed: {FINEST:g} to {COARSEST:g}. "
            "One point either way is 0.01"
        )
    return precision


@dataclass
class _PilotGames:
    request: RunRequest
    source: Source
    workers: Workers
    progress: Progress
    wins: Integers = field(default_factory=lambda: np.zeros(0, np.int64))
    """The wins so far, with a row for each player and a column for each level."""
    played: int = 0
    """How many levels of a profile have been played, or how many games on each stored level."""

    def __call__(self, levels: int, games: int) -> list[Integers]:
        source, players, seed = self.source, self.request.players, self.request.seed
        if source.profile:
            fresh = FreshLevels(source.profile, levels - self.played, self.played)
            trials = [Trial(fresh, player, seed, PURPOSE, games) for player in players]
        else:
            more = games - self.played, self.played, source.names()
            trials = [Trial(source.records(), player, seed, PURPOSE, *more) for player in players]
        self.progress.start(f"Pilot on {source.name}", sum(trial.size for trial in trials))
        tallies = measure_all(trials, self.workers, self.progress)
        wins = np.array([tally.levels["won"] for tally in tallies])
        if self.played:
            wins = np.hstack([self.wins, wins]) if source.profile else self.wins + wins
        self.wins, self.played = wins, levels if source.profile else games
        return list(wins)


def sized(
    request: RunRequest,
    workers: Workers,
    progress: Progress,
    *,
    keep_games: bool = False,
    keep_count: bool = False,
) -> RunRequest:
    """The request with the levels and games that its precision needs."""
    assert request.precision
    sources, players = request.sources, request.players
    is_free = [bool(source.profile) and not keep_count for source in sources]
    if keep_games and not any(is_free):
        given = "--games and --count are" if keep_count else "the levels and --games are"
        raise InputError(f"--precision has nothing left to pick, since {given} given. Drop one")
    pilots = [
        Pilot(it.scope, None if free else len(it), _PilotGames(request, it, workers, progress))
        for it, free in zip(sources, is_free, strict=True)
    ]
    level = ROW_SECONDS * (1 + len(players)) + VERDICT_SECONDS * request.solve
    costs = RunCosts(sum(1 / player.pace for player in players), level)
    most_levels = min(MAX_LEVELS, MAX_LEVEL_ROWS // len(players) // len(sources))
    most = Sizes((most_levels,) * len(sources), MAX_GAMES)
    games = request.games if keep_games else None
    # One level gives no interval for its profile.
    is_hopeless = any(pilot.scope == "population" and pilot.levels == 1 for pilot in pilots)
    sizes = None if is_hopeless else pick_sizes(pilots, request.precision, costs, most, games)
    if sizes is None:
        raise _out_of_reach(request, most_levels, keep_games=keep_games, keep_count=keep_count)
    resized = [
        replace(source, count=levels) if isinstance(source, ProfileSource) else source
        for source, levels in zip(sources, sizes.levels, strict=True)
    ]
    return replace(request, sources=resized, games=sizes.games)


def _out_of_reach(
    request: RunRequest, most_levels: int, *, keep_games: bool, keep_count: bool
) -> InputError:
    if keep_count and any(source.profile for source in request.sources):
        cause = "a profile's levels differ too much for --count to be so low. Raise it, or drop it"
    elif keep_games:
        cause = "--games is too low. Raise it, or drop it"
    else:
        cause = f"it would take over {most_levels:,} levels of a profile. Ask for less"
    return InputError(f"--precision {request.precision:g} is out of reach: {cause}")
