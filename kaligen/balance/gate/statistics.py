"""The games counted so far, and the figures that can be read from them."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from kaligen.formats.gate import PERCENTILES, RATES
from kaligen.measure.histogram import Histogram

# A sample's spread cannot show rare games that it has not met, such as a timeout among wins of 20
# moves. So every variance counts this many more games, at the far end of what could happen. That
# matches the exact Poisson bound at the confidence with which the gate passes a figure.
UNSEEN_GAMES = 9

_SCORE, _MOVES = 0, 1
_MEANS = {"mean_score": _SCORE, "mean_moves": _MOVES}


def z_score(tail: float) -> float:
    return -NormalDist().inv_cdf(tail)


@dataclass(frozen=True)
class Statistic:
    """A figure from some games. `unseen` is the part of its error that falls as 1 / games."""

    value: float
    error: float
    games: int
    unseen: float = 0

    def bounds(self, tail: float) -> tuple[float, float]:
        """Each is wrong with a chance of at most `tail`."""
        margin = z_score(tail) * self.error
        return self.value - margin, self.value + margin

    def games_for(self, error: float) -> float:
        """About how many games in all would bring the standard error down to this."""
        if error <= 0:
            return math.inf if self.error else self.games
        noise = (self.error**2 - self.unseen**2) / error**2
        return self.games * (noise + math.hypot(noise, 2 * self.unseen / error)) / 2


class RateStatistic(Statistic):
    def bounds(self, tail: float) -> tuple[float, float]:
        """Clopper and Pearson's, which hold at any rate and however far out the tail is."""
        if not self.error:
            return self.value, self.value
        hits = self.value * self.games
        misses = self.games - hits
        return (
            float(betaincinv(hits, misses + 1, tail)) if hits > 0 else 0.0,
            1 - float(betaincinv(misses, hits + 1, tail)) if misses > 0 else 1.0,
        )


@dataclass(frozen=True, kw_only=True)
class PercentileStatistic(Statistic):
    scores: Histogram
    percent: int

    def bounds(self, tail: float) -> tuple[float, float]:
        return _order_bounds(self.scores, self.percent, z_score(tail))


def _order_bounds(scores: Histogram, percent: int, z: float) -> tuple[float, float]:
    """Two of the scores themselves, so nothing is assumed of how scores are spread."""
    share, games = percent / 100, scores.total
    # The second term allows for the skew of the count of games below the percentile.
    ranks = z * math.sqrt(games * share * (1 - share)) + abs(1 - 2 * share) * z * z / 6 + 1
    low, high = percent - 100 * ranks / games, percent + 100 * ranks / games
    return (
        float(scores.percentile(low) or 0) if low > 0 else -math.inf,
        float(scores.percentile(high) or 0) if high < 100 else math.inf,
    )


def stored_statistic(figure: str, value: float, error: float, games: int) -> Statistic:
    return (RateStatistic if figure in RATES else Statistic)(value, error, games)


class Outcomes(NamedTuple):
    """Each is by [level, game]. For the solver, `won` says whether it found a win."""

    won: NDArray[np.bool_]
    timed_out: NDArray[np.bool_]
    score: NDArray[np.int64]
    moves: NDArray[np.int64]


class Observations:
    """One player's games on a pack, level by level; or on a profile, as if it were one level.

    `timeouts` has, for each level, the score and the moves of a game that runs to the limit.
    An `exact` sample has no noise: its one game on each level is all that there is to know.
    """

    def __init__(self, timeouts: NDArray[np.float64], *, exact: bool = False) -> None:
        self.levels, self.exact = len(timeouts), exact
        self.games = np.zeros(self.levels, np.int64)
        self._won, self._timed_out = np.zeros((2, self.levels), np.int64)
        self._sums, self._squares = np.zeros((2, 2, self.levels))
        self._least, self._most = timeouts.T.copy(), timeouts.T.copy()
        self._scores = Histogram()

    def add(self, levels: NDArray[np.intp], outcomes: Outcomes) -> None:
        self.games[levels] += outcomes.won.shape[1]
        self._won[levels] += outcomes.won.sum(axis=1)
        self._timed_out[levels] += outcomes.timed_out.sum(axis=1)
        for row, whole in ((_SCORE, outcomes.score), (_MOVES, outcomes.moves)):
            values = whole.astype(np.float64)
            self._sums[row, levels] += values.sum(axis=1)
            self._squares[row, levels] += (values * values).sum(axis=1)
            self._least[row, levels] = np.minimum(self._least[row, levels], values.min(axis=1))
            self._most[row, levels] = np.maximum(self._most[row, levels], values.max(axis=1))
        self._scores += Histogram.of(outcomes.score)

    def statistic(self, figure: str, level: int | None = None) -> Statistic | None:
        """None before any game. For all levels together, each must have had as many games."""
        part = slice(None) if level is None else slice(level, level + 1)
        games = int(self.games[part].sum())
        if not games:
            return None
        if figure in RATES:
            hits = self._timed_out if figure == "timeout_rate" else self._won
            return self._rate(int(hits[part].sum()) / games, games)
        if figure in PERCENTILES:
            return self._percentile(PERCENTILES[figure])
        return self._mean(_MEANS[figure], part, games)

    def _rate(self, rate: float, games: int) -> Statistic:
        if self.exact:
            return RateStatistic(rate, 0, games)
        # Games on levels of unequal rates vary less than this (Hoeffding), so it is safe on a pack.
        unseen = math.sqrt(UNSEEN_GAMES) / games
        return RateStatistic(rate, math.sqrt(rate * (1 - rate) / games + unseen**2), games, unseen)

    def _mean(self, row: int, part: slice, games: int) -> Statistic:
        sums, each = self._sums[row, part], self.games[part]
        mean = float(sums.sum()) / games
        deviations = max(float((self._squares[row, part] - sums * sums / each).sum()), 0.0)
        variance = deviations / max(games - len(each), 1)
        reach = max(mean - self._least[row, part].min(), self._most[row, part].max() - mean, 1)
        unseen = math.sqrt(UNSEEN_GAMES) * float(reach) / games
        return Statistic(mean, math.sqrt(variance / games + unseen**2), games, unseen)

    def _percentile(self, percent: int) -> Statistic:
        scores = self._scores
        value = float(scores.percentile(percent) or 0)
        # Scores come in steps and with gaps, so the error is what covers a near and a far bound.
        error = max(
            abs(end - value) / z for z in (3, 5) for end in _order_bounds(scores, percent, z)
        )
        return PercentileStatistic(value, error, scores.total, scores=scores, percent=percent)
