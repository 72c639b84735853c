"""One set of games on a source, and the parts of the analysis that build on it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from kaligen.balance.analyze.farmer import Effort
from kaligen.balance.analyze.farming import QUICK_PLAYER, Farming, study_farming
from kaligen.balance.analyze.features import level_features
from kaligen.balance.analyze.limits import Limits, place_limits
from kaligen.balance.analyze.losses import Losses, explain_losses
from kaligen.balance.analyze.mechanics import Mechanic, weigh_mechanics
from kaligen.balance.analyze.request import AnalyzeRequest
from kaligen.balance.analyze.rescoring import SPARE_MOVE, values_of
from kaligen.balance.analyze.scoring import Scoring, judge_scoring
from kaligen.balance.analyze.squares import SquareMap, map_squares
from kaligen.balance.analyze.variety import Variety, find_duplicates, study_variety
from kaligen.engine.level import Level
from kaligen.engine.records import LevelRecords
from kaligen.measure.counting import count_games, won
from kaligen.measure.intervals import binomial_bounds
from kaligen.measure.losses import CAUSES
from kaligen.measure.performance import Performance
from kaligen.measure.ranks import least_winning_score, rank_thresholds
from kaligen.measure.tally import Tally
from kaligen.measure.trials import Trial, play_rows
from kaligen.measure.warnings import FigureWarning, Reading, find_warnings
from kaligen.players.evaluation import BRISK_RATE
from kaligen.players.games import GameRows
from kaligen.progress import SILENT, Progress
from kaligen.store.result_kinds import ANALYSIS
from kaligen.workers import Workers

FULL_EFFORT = Effort(generations=25, moves=8000, judged_games=4000)
QUICK_EFFORT = Effort(generations=3, moves=1500, judged_games=400)

# A level gets ranks of its own only from at least this many wins.
_FEWEST_WINS = 30
# This many games are played on from a position, to find the chance of winning from there.
_PLAYOUTS, _QUICK_PLAYOUTS = 2000, 250
# Where few pieces spawn the bots search, and a game that cannot be won takes them far longer.
_SEARCHING_CUT = 5


@dataclass(frozen=True, eq=False)
class Analysis:
    """A part that was not asked for is None."""

    request: AnalyzeRequest
    spawns: str
    """Whether the levels' spawns are `fresh`, `fixed` or `mixed`."""
    rows: GameRows | None = None
    """The player's games on the levels as they are. Scoring and farming play their own."""
    mechanics: list[Mechanic] | None = None
    farming: Farming | None = None
    variety: Variety | None = None
    limits: Limits | None = None
    scoring: Scoring | None = None
    losses: Losses | None = None
    squares: list[SquareMap] | None = None
    pays_spare_moves: bool = False

    @cached_property
    def tally(self) -> Tally | None:
        return None if self.rows is None else count_games(self.rows)

    @cached_property
    def outcome(self) -> Performance | None:
        return None if self.tally is None else Performance.of(self.tally, self.request.source.scope)

    @cached_property
    def warnings(self) -> list[FigureWarning]:
        """The reasons to distrust the win rates of the analysis."""
        source, player = self.request.source, self.request.player
        readings = []
        if self.tally is not None:
            # A profile's levels are only a sample, so no warning names a single one of them.
            names = () if source.profile else source.names()
            readings.append(Reading(self.tally, player, source.name, source.scope, names))
        elif self.farming:
            readings.append(Reading(self.farming.contests[0].quick, QUICK_PLAYER, source.name))
        found = find_warnings(readings)
        # Games without a mechanic use the same sample, so only a warning of stalls can be new.
        variants = find_warnings(
            Reading(each.without.outcome, player, f"{source.name} without {each.name}")
            for each in self.mechanics or ()
            if each.without
        )
        stalls = any(each.kind == "no progress" for each in found)
        return found + [each for each in variants if each.kind == "no progress" and not stalls]

    def level_rows(self) -> Iterator[dict[str, Any]]:
        """Each level's win rate, and its features, ranks and losses if they were asked for."""
        if self.rows is None:
            return
        wins, games = won(self.rows), self.request.games
        lows, highs = binomial_bounds(wins.sum(axis=1), games)
        features = sorted(self.variety.features, key=lambda f: f.name) if self.variety else []
        percentiles = self.request.percentiles if self.limits else ()
        for index, name in enumerate(self.request.source.names()):
            scores = self.rows["score"][index][wins[index]]
            ranks = []
            if percentiles and len(scores) >= _FEWEST_WINS:
                least = _least_win(self.request, self.request.source.levels(index, index + 1))
                ranks = rank_thresholds(scores, percentiles, least=least)
            lost = (
                zip(CAUSES, self.losses.by_level[index].tolist(), strict=True)
                if self.losses
                else ()
            )
            yield {
                "level": name,
                "games": games,
                "win_rate": len(scores) / games,
                "win_rate_low": round(float(lows[index]), 6),
                "win_rate_high": round(float(highs[index]), 6),
                **{each.name: round(float(each.values[index]), 6) for each in features},
                **{f"rank_{n + 1}": ranks[n] if ranks else None for n in range(len(percentiles))},
                **{f"lost_{cause}": games for cause, games in lost},
            }

    def to_data(self) -> dict[str, Any]:
        outcome = self.outcome
        return {
            "format": ANALYSIS.format,
            "request": self.request.to_data(),
            "scope": self.request.source.scope,
            "spawns": self.spawns,
            "outcome": outcome and outcome.to_data(),
            "mechanics": self.mechanics and [mechanic.to_data() for mechanic in self.mechanics],
            "farming": self.farming and self.farming.to_data(),
            "variety": self.variety and self.variety.to_data(),
            "limits": self.limits and self.limits.to_data(),
            "scoring": self.scoring and self.scoring.to_data(),
            "losses": self.losses and self.losses.to_data(),
            "squares": self.squares and [each.to_data() for each in self.squares],
            "warnings": [each.to_data() for each in self.warnings],
        }


def run_analysis(
    request: AnalyzeRequest, workers: Workers, progress: Progress = SILENT
) -> Analysis:
    source, parts = request.source, request.parts
    records = source.records()
    analysis = Analysis(
        request, source.spawns, pays_spare_moves=bool(values_of(records, SPARE_MOVE).any())
    )
    if set(parts) - {"farming", "scoring"}:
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
            limits = place_limits(
                rows, source.scope, request.percentiles, _least_win(request, source)
            )
            analysis = replace(analysis, limits=limits)
        if "losses" in parts:
            playouts = affordable_on(records, _QUICK_PLAYOUTS if request.quick else _PLAYOUTS)
            losses = explain_losses(source, trial, records, rows, playouts, workers, progress)
            analysis = replace(analysis, losses=losses)
        if "squares" in parts:
            analysis = replace(analysis, squares=[*_maps(request, rows, workers, progress)])
    if "farming" in parts:
        effort = QUICK_EFFORT if request.quick else FULL_EFFORT
        farming = study_farming(source, records, effort, request.seed, workers, progress)
        analysis = replace(analysis, farming=farming)
    if "scoring" in parts:
        least_cost = analysis.farming.least_cost if analysis.farming else 0
        budget = request.games * len(source)
        scoring = judge_scoring(records, budget, request.seed, workers, progress, least_cost)
        analysis = replace(analysis, scoring=scoring)
    return analysis


def affordable_on(records: LevelRecords, games: int) -> int:
    """Cut a default number of games if so few pieces spawn that the bots search, and are slow."""
    searches = (values_of(records, "spawn.rate") < BRISK_RATE).any()
    return max(games // _SEARCHING_CUT, 1) if searches else games


def _least_win(request: AnalyzeRequest, levels: Iterable[Level]) -> int | None:
    return min(map(least_winning_score, levels)) if 0 in request.percentiles else None


def _maps(
    request: AnalyzeRequest, rows: GameRows, workers: Workers, progress: Progress
) -> Iterator[SquareMap]:
    hardest = np.argsort(won(rows).sum(axis=1), kind="stable")[: request.mapped_levels]
    trial = Trial((), request.player, request.seed, "squares", request.square_games)
    for index in sorted(hardest.tolist()):
        yield map_squares(request.source.levels(index, index + 1)[0], trial, workers, progress)
