"""Whether a scoring is fit to ship, and the settings to advise if it is not."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.balance.analyze.proof import FarmingProof, prove_farming_loses
from kaligen.balance.analyze.rescoring import (
    MOVE,
    SPARE_MOVE,
    WIN,
    ScoreSettings,
    rescored,
    round_points,
    values_of,
    with_settings,
)
from kaligen.engine.level import MAX_POINTS
from kaligen.engine.records import LevelRecords
from kaligen.engine.seeds import Seed
from kaligen.engine.state import TIMEOUT
from kaligen.measure.counting import won
from kaligen.measure.trials import Trial, play_all
from kaligen.players import load_player
from kaligen.players.games import GameRows
from kaligen.progress import Progress
from kaligen.workers import Workers

SCORING_PLAYERS = ("novice", "casual", "greedy")
MOST_UPSETS = 0.001
"""An upset is a loss that scores as much as a win on its level. Under this share of all such
pairs may be upsets."""
WEAKEST_CORRELATION = -0.8
FEWEST_WINS = 10
"""A level's rank correlation counts only if it has this many wins."""

# Advice aims beyond the limits, so that it also holds on other games.
_AIMED_UPSETS = MOST_UPSETS / 10
_AIMED_CORRELATION = -0.87
# Each player gets this many games on a level. A rank correlation among few wins comes out too weak.
_FEWEST_GAMES, _MOST_GAMES = 40, 5000
_FEWEST_LEVELS = 12

Scores = NDArray[np.int64]


@dataclass(frozen=True)
class ScoreFigures:
    """A figure is None if the games hold no case of it."""

    below_zero: float
    upsets: float | None
    correlation: float | None
    """The rank correlation of score and moves among a level's wins, as a mean over the levels."""

    @classmethod
    def of(cls, rows: GameRows) -> "ScoreFigures":
        scores = rows["score"]
        return cls(float((scores < 0).mean()), _upsets(scores, rows), _correlation(scores, rows))

    @property
    def failed(self) -> list[str]:
        fails = {
            "below_zero": self.below_zero > 0,
            "upsets": (self.upsets or 0) >= MOST_UPSETS,
            "correlation": self.correlation is not None and self.correlation > WEAKEST_CORRELATION,
        }
        return [name for name in fails if fails[name]]

    def to_data(self) -> dict[str, Any]:
        return {**vars(self), "failed": self.failed}


@dataclass(frozen=True)
class ScoringAdvice:
    settings: ScoreSettings
    figures: ScoreFigures
    """The figures with these settings, from games that had no part in choosing them."""


@dataclass(frozen=True)
class Scoring:
    levels: int
    games: int
    """How many games each player has on each level."""
    figures: ScoreFigures
    timeout_rates: dict[str, float]
    advice: ScoringAdvice | None
    proof: FarmingProof

    def to_data(self) -> dict[str, Any]:
        advice = self.advice
        return {
            "players": list(SCORING_PLAYERS),
            "levels": self.levels,
            "games": self.games,
            **self.figures.to_data(),
            "timeout_rates": self.timeout_rates,
            "suggested_settings": advice and dict(advice.settings),
            "with_suggested_settings": advice and advice.figures.to_data(),
            "proof": self.proof.to_data(),
        }


def judge_scoring(
    records: LevelRecords,
    budget: int,
    seed: Seed,
    workers: Workers,
    progress: Progress,
    least_cost: int = 0,
) -> Scoring:
    """The players share one and a half times `budget` games, on as many levels as that allows.

    Advice never makes a move cheaper than `least_cost`, which is what it takes to end farming.
    """
    levels = min(len(records), max(budget // (2 * _FEWEST_GAMES), _FEWEST_LEVELS))
    games = min(max(budget // (2 * levels), _FEWEST_GAMES), _MOST_GAMES)
    sample = records[np.arange(levels) * len(records) // levels]

    def play(levels: LevelRecords, purpose: str, label: str) -> list[GameRows]:
        trials = [Trial(levels, load_player(it), seed, purpose, games) for it in SCORING_PLAYERS]
        progress.start(label, sum(trial.size for trial in trials))
        return list(play_all(trials, workers, progress))

    played = play(sample, "scoring", "Judging the scoring")
    rows = np.concatenate(played, axis=1)
    figures, proof, advice = ScoreFigures.of(rows), prove_farming_loses(records), None
    if figures.failed:
        if len(proof.bounds) == proof.levels:
            least_cost = max(least_cost, round_points(proof.least_cost) or 0)
        if settings := _advised_settings(rows, sample, records, figures, least_cost):
            again = play(with_settings(sample, settings), "scoring advice", "Trying the advice")
            advice = ScoringAdvice(settings, ScoreFigures.of(np.concatenate(again, axis=1)))
    timeouts = {
        name: float((each["status"] == TIMEOUT).mean())
        for name, each in zip(SCORING_PLAYERS, played, strict=True)
    }
    return Scoring(levels, games, figures, timeouts, advice, proof)


def _advised_settings(
    rows: GameRows,
    sample: LevelRecords,
    records: LevelRecords,
    figures: ScoreFigures,
    least_cost: int,
) -> ScoreSettings:
    """The advice changes only the points for moves and wins, so the same games can be rescored.

    `rows` are the games on `sample`, which is some of `records`.
    """
    settings: dict[str, int] = {}

    def raise_until(key: str, least: int, is_enough: Callable[[Scores], bool]) -> None:
        def is_enough_at(value: int) -> bool:
            return is_enough(rescored(rows, with_settings(sample, settings | {key: value})))

        now = values_of(records, key)
        if least <= now.min() and is_enough(rescored(rows, with_settings(sample, settings))):
            return
        least = min(max(least, int(now.max())), MAX_POINTS)
        found = least if is_enough_at(least) else round_points(least, is_enough_at)
        settings[key] = MAX_POINTS if found is None else found

    move = values_of(records, MOVE)
    least_spare = least_cost - int(move.min())
    if figures.below_zero:
        # Paying for the moves that are left orders the wins just as charging for moves did.
        settings[MOVE] = 0
        least_spare = max(least_cost, int((move + values_of(records, SPARE_MOVE)).max()))
    raise_until(SPARE_MOVE, least_spare, lambda it: _is_ordered(it, rows))
    raise_until(WIN, 0, lambda scores: (_upsets(scores, rows) or 0) <= _AIMED_UPSETS)
    return settings


def _is_ordered(scores: Scores, rows: GameRows) -> bool:
    correlation = _correlation(scores, rows)
    return correlation is None or correlation <= _AIMED_CORRELATION


def _upsets(scores: Scores, rows: GameRows) -> float | None:
    upsets = pairs = 0
    for level, wins in zip(scores, won(rows), strict=True):
        winning, losing = np.sort(level[wins]), level[~wins]
        upsets += int(np.searchsorted(winning, losing, side="right").sum())
        pairs += len(winning) * len(losing)
    return upsets / pairs if pairs else None


def _correlation(scores: Scores, rows: GameRows) -> float | None:
    """Spearman's correlation. A level whose wins are all of one length is left out."""
    found = []
    for level, moves, wins in zip(scores, rows["moves"], won(rows), strict=True):
        if wins.sum() >= FEWEST_WINS and np.ptp(moves[wins]):
            ours, theirs = _centred_ranks(level[wins]), _centred_ranks(moves[wins])
            spread = math.sqrt(int((ours * ours).sum()) * int((theirs * theirs).sum()))
            found.append(int((ours * theirs).sum()) / spread if spread else 0)
    return math.fsum(found) / len(found) if found else None


def _centred_ranks(values: Scores) -> Scores:
    """The ranks are doubled, so that the mean rank of a tie is a whole number."""
    ordered = np.sort(values)
    ends = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, side="right")
    return ends.astype(np.int64) - len(values)
