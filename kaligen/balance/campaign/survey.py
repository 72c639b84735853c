"""How players of different skill fare on a finished campaign: their ranks, feel and warnings."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kaligen.engine.level import Level
from kaligen.measure.ranks import RankCounts, RankReversal, find_reversals, idle_ranks, level_ranks
from kaligen.measure.ratios import Feel
from kaligen.measure.trials import Trial, affordable, measure_all
from kaligen.measure.warnings import FEW_GAMES, FigureWarning, Reading, find_warnings, ladder_order
from kaligen.players import Player, load_player
from kaligen.progress import Progress
from kaligen.workers import Workers

_PLAYERS = ("novice", "casual", "greedy")
_GAMES_IN_ALL = 24_000
_FEWEST_GAMES, _MOST_GAMES = 100, 400
_SECONDS_A_LEVEL = 5


@dataclass(frozen=True)
class Survey:
    """Levels are counted from 0, in the order in which they were given."""

    ranks: dict[str, RankCounts] = field(default_factory=dict)
    reversals: list[RankReversal] = field(default_factory=list)
    warnings: list[FigureWarning] = field(default_factory=list)
    idle_ranks: list[int] = field(default_factory=list)
    feel: list[Feel] = field(default_factory=list)
    """How each level feels to the plan's player."""


def survey(levels: Sequence[Level], own: Player, workers: Workers, progress: Progress) -> Survey:
    """Play the levels with three built-in players and the plan's `own`.

    The games are new ones, which had no part in picking the levels or setting their ranks.
    """
    if not levels:
        return Survey()
    players = {it.name: it for it in (*map(load_player, _PLAYERS), own)}
    games = min(max(_GAMES_IN_ALL // len(levels), _FEWEST_GAMES), _MOST_GAMES)
    names, thresholds = [level.name for level in levels], list(map(level_ranks, levels))
    trials = [
        Trial(levels, player, 0, "survey", _affordable(games, player), ranks=thresholds)
        for player in players.values()
    ]
    progress.start("Playing for ranks", sum(trial.size for trial in trials))
    tallies = dict(zip(players, measure_all(trials, workers, progress), strict=True))
    ranks = {
        name: RankCounts(tally.ranks, tally.games_per_level)
        for name, tally in tallies.items()
        if tally.ranks is not None
    }
    return Survey(
        ranks,
        find_reversals({name: ranks[name] for name in ladder_order(ranks)}),
        find_warnings(Reading(tally, name, level_names=names) for name, tally in tallies.items()),
        idle_ranks(tallies.values(), thresholds),
        list(tallies[own.name].level_feel(range(len(levels))).values()),
    )


def _affordable(games: int, player: Player) -> int:
    return max(affordable(games, player, _SECONDS_A_LEVEL), FEW_GAMES)
