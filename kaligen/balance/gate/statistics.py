"""Figures with bounds that are safe to test on, however rare the games that decide them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist

from scipy.special import betaincinv

from kaligen.figures import FEEL, FIGURES, RATES
from kaligen.measure.histogram import Histogram, Integers
from kaligen.measure.intervals import Floats
from kaligen.measure.ratios import Ratio
from kaligen.measure.tally import Tally

# A sample's spread cannot show rare games that it has not met, such as a timeout among wins of 20
# moves. So each variance is raised as if this many more games had the most extreme result possible.
# That matches the exact Poisson bound at the confidence with which the gate passes a figure.
UNSEEN_GAMES = 9


def z_score(tail: float) -> float:
    return -NormalDist().inv_cdf(tail)


@dataclass(frozen=True)
class Statistic:
    """A figure from some games. `unseen` is the part of its error that falls as 1 / games."""

    value: float
    error: float
    games: int
    unseen: float = 0
    among: float | None = None
    """For a figure of the wins or of the losses, how many of the games were such."""

    def bounds(self, tail: float) -> tuple[float, float]:
        """A lower and an upper bound, each of which is wrong with a chance of at most `tail`."""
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
        """Clopper-Pearson bounds, which hold at any rate and however small `tail` is."""
        if not self.error:
            return self.value, self.value
        tries = self.among or self.games
        hits = self.value * tries
        misses = tries - hits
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
    """The bounds are two of the observed scores, so nothing is assumed of their distribution."""
    share, games = percent / 100, scores.total
    # The second term allows for the skew of the count of games below the percentile.
    ranks = z * math.sqrt(games * share * (1 - share)) + abs(1 - 2 * share) * z * z / 6 + 1
    low, high = percent - 100 * ranks / games, percent + 100 * ranks / games
    return (
        float(scores.percentile(low) or 0) if low > 0 else -math.inf,
        float(scores.percentile(high) or 0) if high < 100 else math.inf,
    )


def stored_statistic(figure: str, value: float, error: float, games: int) -> Statistic:
    if figure in FEEL and figure in RATES:
        # A baseline does not say how many games were behind the figure, but its error does.
        spread = value * (1 - value)
        among = (spread + math.sqrt(spread**2 + 4 * UNSEEN_GAMES * error**2)) / (2 * error**2)
        return RateStatistic(value, error, games, among=among)
    return (RateStatistic if figure in RATES else Statistic)(value, error, games)


@dataclass(eq=False)
class Observations:
    """A tally, as the gate reads it. A profile's games count as one level's."""

    tally: Tally
    worst_cases: Mapping[str, Floats]
    """By column and level: how far out a game that has not been seen yet could lie."""
    exact: bool = False
    """Whether one game on each level is all that there is to know."""

    @property
    def levels(self) -> int:
        return len(self.tally.levels)

    @property
    def games(self) -> Integers:
        """How many games each level has had."""
        return self.tally.levels["games"]

    def statistic(self, name: str, level: int | None = None) -> Statistic | None:
        """None if no game is behind it. Without `level`, all levels must have had as many games."""
        figure, place = FIGURES[name], slice(None) if level is None else slice(level, level + 1)
        part = self.tally.part(place)
        if not part.games:
            return None
        if name in FEEL:
            return self._ratio(part.ratio(name).pooled(), part.games, place)
        if figure.kind == "rate":
            return self._rate(part.value(name), part.games)
        if figure.kind == "percentile":
            return self._percentile(figure.percent)
        return self._mean(part, name, self.worst_cases[figure.of][place])

    def _rate(self, rate: float, games: int) -> Statistic:
        if self.exact:
            return RateStatistic(rate, 0, games)
        # Games on levels of unequal rates vary less than this (Hoeffding), so it is safe on a pack.
        unseen = math.sqrt(UNSEEN_GAMES) / games
        return RateStatistic(rate, math.sqrt(rate * (1 - rate) / games + unseen**2), games, unseen)

    def _ratio(self, ratio: Ratio, games: int, place: slice) -> Statistic | None:
        if not (among := int(ratio.games[0])):
            return None
        value = float(ratio.sums[0]) / among
        if ratio.squares is None:
            return replace(self._rate(value, among), games=games, among=among)
        variance = float(ratio.variances()[0]) if among > 1 else 0
        reach = max(value, float(self.worst_cases["moves"][place].max()) - value, 1)
        unseen = math.sqrt(UNSEEN_GAMES) * reach / among
        return Statistic(value, math.sqrt(variance / among + unseen**2), games, unseen, among)

    def _mean(self, part: Tally, name: str, worst: Floats) -> Statistic:
        column, mean, games = FIGURES[name].of, part.value(name), part.games
        deviations = float(part.level_variances(column) @ (part.levels["games"] - 1))
        variance = deviations / max(games - len(part.levels), 1)
        least = min(part.moments[column]["least"].min(), worst.min())
        most = max(part.moments[column]["most"].max(), worst.max())
        reach = max(mean - least, most - mean, 1)
        unseen = math.sqrt(UNSEEN_GAMES) * float(reach) / games
        return Statistic(mean, math.sqrt(variance / games + unseen**2), games, unseen)

    def _percentile(self, percent: int) -> Statistic:
        scores = self.tally.scores
        value = float(scores.percentile(percent) or 0)
        # Scores come in steps and with gaps, so the error is made large enough to cover the
        # bounds at both 3 and 5 standard errors.
        error = max(
            abs(end - value) / z for z in (3, 5) for end in _order_bounds(scores, percent, z)
        )
        return PercentileStatistic(value, error, scores.total, scores=scores, percent=percent)
