"""Intervals for rates and means, from games that are grouped by level."""

import math
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kaligen.figures import Scope

CONFIDENCE = 0.95

# Under this rate, or this many levels' worth of games, an interval allows for unseen levels.
# benchmarks/interval_coverage.py shows what these choices give.
_RARE_RATE = 0.06
_RARE_LEVELS = 2.22
_NEAR_AN_END = 0.08
# `_from_the_best` takes misses one by one, or several at once above this many games a level.
_STEPS_A_LEVEL = 128

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    """A figure with its interval and standard error, which are None if the data can give none."""

    value: float
    low: float | None = None
    high: float | None = None
    error: float | None = None

    @property
    def width(self) -> float:
        return 0 if self.low is None or self.high is None else self.high - self.low

    @property
    def reach(self) -> float:
        """How far the further end of the interval lies from the value."""
        if self.low is None or self.high is None:
            return math.inf
        return max(self.value - self.low, self.high - self.value)

    @property
    def least_size(self) -> float:
        """Of a difference: how far from zero it is shown to be, in either direction."""
        return 0 if self.low is None or self.high is None else max(self.low, -self.high, 0)

    @property
    def is_significant(self) -> bool:
        """Of a difference: whether its interval leaves out zero."""
        return bool(self.least_size > 0)

    def lies_outside(self, low: float, high: float) -> bool:
        """Whether the whole interval does. Without an interval, nothing is shown."""
        if self.low is None or self.high is None:
            return False
        return self.high < low or self.low > high

    def to_data(self, name: str) -> dict[str, float | None]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def estimate_data(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    """An empty figure has the same keys as any other."""
    return estimate.to_data(name) if estimate else dict.fromkeys(Estimate(0).to_data(name))


@lru_cache(maxsize=64)
def normal_quantile(confidence: float) -> float:
    """The half-width of a two-sided interval, in standard errors."""
    return NormalDist().inv_cdf((1 + confidence) / 2)


def student_quantile(confidence: float, degrees_of_freedom: float) -> float:
    if degrees_of_freedom >= 90:
        # Fisher's series is good to four decimals here, and spares most runs SciPy's import.
        z = normal_quantile(confidence)
        return (
            z
            + (z**3 + z) / (4 * degrees_of_freedom)
            + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * degrees_of_freedom**2)
        )
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, (1 + confidence) / 2))


def binomial_bounds(
    hits: ArrayLike, tries: ArrayLike, confidence: float = CONFIDENCE
) -> tuple[Floats, Floats]:
    """Wilson's interval for independent tries, such as the games of one level. Takes arrays."""
    hits, tries = np.asarray(hits, np.float64), np.asarray(tries, np.float64)
    return _lower_bound(hits, tries, confidence), 1 - _lower_bound(tries - hits, tries, confidence)


def _lower_bound(hits: Floats, tries: Floats | int, confidence: float) -> Floats:
    z = normal_quantile(confidence)
    wilson = (hits + z * z / 2 - z * np.sqrt(hits * (1 - hits / tries) + z * z / 4)) / (
        tries + z * z
    )
    # For up to three hits Wilson's bound is too high, and the one-sided Poisson bound stands in
    # (in Wilson and Hilferty's closed form).
    few = np.maximum(hits, 1e-9)
    root = 1 - 1 / (9 * few) - NormalDist().inv_cdf(confidence) / (3 * np.sqrt(few))
    poisson = hits * np.maximum(root, 0) ** 3 / tries
    # An effective number of hits need not be whole, and the bound must not jump at three.
    bound: Floats = wilson - np.clip(4 - hits, 0, 1) * np.maximum(wilson - poisson, 0)
    return bound.clip(0.0)


def binomial_rate(hits: int, tries: int, confidence: float = CONFIDENCE) -> Estimate:
    return _rate_of(hits / tries, tries, confidence)


def _rate_of(rate: float, tries: float, confidence: float) -> Estimate:
    low, high = binomial_bounds(rate * tries, tries, confidence)
    error = math.sqrt(rate * (1 - rate) / tries)
    return Estimate(rate, min(float(low), rate), max(float(high), rate), error)


def estimate_rate(
    hits: NDArray[Any], games: int, scope: Scope, confidence: float = CONFIDENCE
) -> Estimate:
    """The rate over levels that were played `games` times each, with `hits` on each."""
    levels = len(hits)
    rate = int(hits.sum()) / (levels * games)
    if scope == "population" and levels < 2:
        return Estimate(rate)
    if games == 1 or levels == 1 or rate in (0, 1):
        return _rate_of(rate, levels if scope == "population" else levels * games, confidence)
    variance = (hits / games).var(ddof=1)
    tries = _tries(rate, variance, levels, games, scope, confidence)
    low = _steady_lower_bound(games - hits, games, scope, confidence)
    high = 1 - _steady_lower_bound(hits, games, scope, confidence)
    return Estimate(rate, min(low, rate), max(high, rate), math.sqrt(rate * (1 - rate) / tries))


def rate_lower_bound(
    rate: ArrayLike,
    variance: ArrayLike,
    levels: int,
    games: int,
    scope: Scope,
    confidence: float = CONFIDENCE,
) -> Floats:
    """For levels whose rates have this mean and sample variance. Takes arrays."""
    rate = np.clip(rate, 0, 1)
    tries = _tries(rate, variance, levels, games, scope, confidence)
    low = _lower_bound(rate * tries, tries, confidence)
    if scope == "these_levels":
        return low
    below = np.hypot(rate - low, _unseen(1 - rate, levels, confidence))
    # More games on a level cannot say less than one does.
    widened: Floats = np.maximum(rate - below, _lower_bound(rate * levels, levels, confidence))
    return widened


def _steady_lower_bound(misses: NDArray[Any], games: int, scope: Scope, confidence: float) -> float:
    """The least bound that these levels would get if some of their misses had been hits.

    So a further miss cannot raise it, though it may make the sample look more precise. Only rates
    near 0 or 1 are tried: in the middle that would only widen the intervals of levels that agree.
    """
    levels, missed = len(misses), np.sort(misses[misses > 0]).astype(np.float64)
    forgive = _from_the_best if scope == "population" else _from_the_worst
    fewer, fewer_squares = forgive(missed, games, confidence)
    sums = (missed.sum() - fewer) / games
    variances = (((missed**2).sum() - fewer_squares) / games**2 - sums**2 / levels) / (levels - 1)
    rates = 1 - sums / levels
    wanted = (np.minimum(rates, 1 - rates) <= max(_NEAR_AN_END, _RARE_LEVELS / levels)) | (
        fewer == 0
    )
    bounds = rate_lower_bound(rates[wanted], variances[wanted], levels, games, scope, confidence)
    return float(bounds.min())


def _from_the_best(missed: Floats, games: int, confidence: float) -> tuple[Floats, Floats]:
    """How many misses to turn into hits, in rising order, and how far each number lowers the sum
    of the levels' squared misses.

    A profile's interval is widest where its levels differ most, so the best levels go first.
    """
    most = min(missed.sum(), 2 * normal_quantile(confidence) ** 2 * games)
    fewer = np.append(np.arange(0, most, -(-games // _STEPS_A_LEVEL)), math.floor(most))
    sums, squares = (np.concatenate([[0], each.cumsum()]) for each in (missed, missed**2))
    level = np.minimum(np.searchsorted(sums, fewer, side="right"), len(missed)) - 1
    part = fewer - sums[level]
    return fewer, squares[level] + part * (2 * missed[level] - part)


def _from_the_worst(missed: Floats, _games: int, confidence: float) -> tuple[Floats, Floats]:
    """The same for given levels, whose interval is widest where they are most alike."""
    most = math.ceil(4 * normal_quantile(confidence) ** 2)
    counts = (missed[-most:, np.newaxis] - np.arange(most)).ravel()
    counts = np.sort(counts[counts > 0])[::-1][:most]
    return np.arange(len(counts) + 1.0), np.concatenate([[0], (2 * counts - 1).cumsum()])


def _tries(
    rate: Any, variance: Any, levels: int, games: int, scope: Scope, confidence: float
) -> Any:
    """How many independent tries at one rate would be as precise."""
    spread, total = np.maximum(rate * (1 - rate), 1e-300), levels * games
    if games == 1 or levels == 1:
        return levels if scope == "population" else total
    if scope == "these_levels":
        within = np.maximum(spread - variance * (levels - 1) / levels, 0) * games / (games - 1)
        return total / np.minimum((within + 2 / total) / spread, 1)
    # Korn and Graubard's method: a level is worth 1 / share independent games. A few levels can
    # agree by chance, so their variance is taken as at least half of what luck alone gives.
    share = np.maximum(np.where((rate > 0) & (rate < 1), variance / spread, 1), 0.5 / games)
    share *= (student_quantile(confidence, levels - 1) / normal_quantile(confidence)) ** 2
    return levels / np.minimum(share, 1)


def _unseen(rate: Any, levels: int, confidence: float) -> Any:
    """How far a small rate could be raised by rare levels, unlike any in the sample.

    The sample's spread cannot show them. At a rate of 0 this is Wilson's bound for that many
    levels, and it fades out as the rate rises.
    """
    z = normal_quantile(confidence)
    fade = 1 - rate / max(_RARE_RATE, _RARE_LEVELS / levels)
    return np.maximum(fade, 0.0) * (1 - rate) * z * z / (levels + z * z)


def estimate_mean(
    means: Floats, variances: Floats, games: int, scope: Scope, confidence: float = CONFIDENCE
) -> Estimate:
    """The mean over levels played `games` times each, from each level's mean and variance."""
    levels, value = len(means), float(means.mean())
    if scope == "these_levels" and games > 1:
        variance, degrees_of_freedom = (
            float(variances.mean()) / (levels * games),
            levels * (games - 1),
        )
    elif levels > 1:
        # With one game a level, luck cannot be told from the levels' spread, so both are counted.
        variance, degrees_of_freedom = float(means.var(ddof=1)) / levels, levels - 1
    else:
        return Estimate(value)
    error = math.sqrt(variance)
    margin = student_quantile(confidence, degrees_of_freedom) * error
    return Estimate(value, value - margin, value + margin, error)
