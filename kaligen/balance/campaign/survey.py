"""How players of different skill fare on a finished campaign: their ranks, and any doubts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kaligen.engine.level import Level
from kaligen.measure.counting import count_games
from kaligen.measure.doubts import FEW_GAMES, Caveat, Reading, caveats
from kaligen.measure.ranks import RankCounts, RankReversal, count_ranks, find_reversals, level_ranks
from kaligen.measure.trials import Trial, affordable, play_all
from kaligen.players import Player, load_player
from kaligen.progress import Progress
from kaligen.workers import Workers

_LADDER = ("novice", "casual", "greedy")
_GAMES_IN_ALL = 24_000
_FEWEST_GAMES, _MOST_GAMES = 100, 400
_SECONDS_A_LEVEL = 5


@dataclass(frozen=True)
class Survey:
    """Levels are counted from 0, in the order in which they were given."""

    ranks: dict[str, RankCounts] = field(default_factory=dict)
    reversals: list[RankReversal] = field(default_factory=list)
    caveats: list[Caveat] = field(default_factory=list)


def survey(levels: Sequence[Level], own: Player, workers: Workers, progress: Progress) -> Survey:
    """By the ladder's players and the plan's `own`, on games that neither picked nor ranked."""
    if not levels:
        return Survey()
    players = {it.name: it for it in (*map(load_player, _LADDER), own)}
    games = min(max(_GAMES_IN_ALL // len(levels), _FEWEST_GAMES), _MOST_GAMES)
    trials = [
        Trial(levels, it, 0, "survey", max(affordable(games, it, _SECONDS_A_LEVEL), FEW_GAMES))
        for it in players.values()
    ]
    progress.start("Playing for ranks", sum(trial.size for trial in trials))
    names, thresholds = [level.name for level in levels], list(map(level_ranks, levels))
    ranks, readings = {}, []
    for trial, rows in zip(trials, play_all(trials, workers, progress), strict=True):
        ranks[trial.player.name] = RankCounts(count_ranks(rows, thresholds), trial.games)
        readings.append(Reading(count_games(rows), trial.player, level_names=names))
    reversals = find_reversals({name: ranks[name] for name in _LADDER})
    return Survey(ranks, reversals, caveats(readings))
