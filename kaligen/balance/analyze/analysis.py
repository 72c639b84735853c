"""One set of games on a source, and the parts of the analysis that build on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from kaligen.balance.analyze.farmer import Effort
from kaligen.balance.analyze.farming import Farming, study_farming
from kaligen.balance.analyze.features import level_features
from kaligen.balance.analyze.limits import Limits, place_limits
from kaligen.balance.analyze.mechanics import Mechanic, weigh_mechanics
from kaligen.balance.analyze.variety import Variety, find_duplicates, study_variety
from kaligen.balance.request import describe_request
from kaligen.engine.seeds import Seed
from kaligen.generate.sources import Source
from kaligen.measure.counting import count_games, won
from kaligen.measure.intervals import binomial_bounds
from kaligen.measure.performance import Performance
from kaligen.measure.ranks import DEFAULT_PERCENTILES, rank_thresholds
from kaligen.measure.trials import Trial, play_rows
from kaligen.players import Player
from kaligen.players.games import GameRows
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers

FORMAT = "kali-analysis/1"

FULL_EFFORT = Effort(generations=25, moves=8000, judged_games=4000)
QUICK_EFFORT = Effort(generations=3, moves=1500, judged_games=400)

# A level gets ranks of its own only from at least this many wins.
_FEWEST_WINS = 30


@dataclass(frozen=True)
class AnalyzeRequest:
    source: Source
    player: Player
    games: int
    """On each level."""
    parts: Sequence[str]
    """Some of mechanics, farming, variety and limits."""
    percentiles: Sequence[float] = DEFAULT_PERCENTILES
    quick: bool = False
    """Whether the farmer gets only a rough fit."""
    seed: Seed = 0

    def to_data(self) -> dict[str, Any]:
        return describe_request(
            self.seed,
            [self.player],
            source=self.source.describe(),
            games=self.games,
            parts=list(self.parts),
            percentiles=list(self.percentiles),
            quick=self.quick,
        )


@dataclass(frozen=True, eq=False)
class Analysis:
    """A part that was not asked for is None."""

    request: AnalyzeRequest
    spawns: str
    """fresh, fixed or mixed."""
    rows: GameRows | None = None
    """The player's games on the levels as they are. Farming alone needs none."""
    mechanics: list[Mechanic] | None = None
    farming: Farming | None = None
    variety: Variety | None = None
    limits: Limits | None = None

    @cached_property
    def outcome(self) -> Performance | None:
        return (
            None
            if self.rows is None
            else Performance.of(count_games(self.rows), self.request.source.scope)
        )

    def level_rows(self) -> Iterator[dict[str, Any]]:
        """Each level's win rate, and its features and ranks if those parts were asked for."""
        if self.rows is None:
            return
        wins, games = won(self.rows), self.request.games
        lows, highs = binomial_bounds(wins.sum(axis=1), games)
        features = sorted(self.variety.features, key=lambda f: f.name) if self.variety else []
        percentiles = self.request.percentiles if self.limits else ()
        for index, name in enumerate(self.request.source.names()):
            scores = self.rows["score"][index][wins[index]]
            ranks = rank_thresholds(scores, percentiles) if len(scores) >= _FEWEST_WINS else []
            yield {
                "level": name,
                "games": games,
                "win_rate": len(scores) / games,
                "win_rate_low": round(float(lows[index]), 6),
                "win_rate_high": round(float(highs[index]), 6),
                **{each.name: round(float(each.values[index]), 6) for each in features},
                **{f"rank_{n + 1}": ranks[n] if ranks else None for n in range(len(percentiles))},
            }

    def to_data(self) -> dict[str, Any]:
        outcome = self.outcome
        return {
            "format": FORMAT,
            "request": self.request.to_data(),
            "scope": self.request.source.scope,
            "spawns": self.spawns,
            "outcome": outcome and outcome.to_data(),
            "mechanics": self.mechanics and [mechanic.to_data() for mechanic in self.mechanics],
            "farming": self.farming and self.farming.to_data(),
            "variety": self.variety and self.variety.to_data(),
            "limits": self.limits and self.limits.to_data(),
        }


def analyze(request: AnalyzeRequest, workers: Workers, progress: Progress = SILENT) -> Analysis:
    source, parts = request.source, request.parts
    records = source.records()
    analysis = Analysis(request, source.spawns)
    if set(parts) != {"farming"}:
        names = source.names()
        trial = Trial(records, request.player, request.seed, "analyze", request.games, names=names)
        progress.start("Playing", trial.size)
        rows = play_rows(trial, workers, progress)
        analysis = replace(analysis, rows=rows)
        if "mechanics" in parts:
            mechanics = weigh_mechanics(trial, records, rows, source.scope, workers, progress)
            analysis = replace(analysis, mechanics=list(mechanics))
        if "variety" in parts:
            progress.start("Comparing levels")
            features, win_rates = level_features(records), won(rows).mean(axis=1)
            variety = study_variety(features, win_rates, find_duplicates(source))
            analysis = replace(analysis, variety=variety)
        if "limits" in parts:
            limits = place_limits(rows, source.scope, request.percentiles)
            analysis = replace(analysis, limits=limits)
    if "farming" in parts:
        effort = QUICK_EFFORT if request.quick else FULL_EFFORT
        farming = study_farming(source, records, effort, request.seed, workers, progress)
        analysis = replace(analysis, farming=farming)
    return analysis
