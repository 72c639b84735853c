"""Intervals for rates and means, from games that are grouped by level."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kaligen.figures import Scope

CONFIDENCE = 0.95

# Under this rate, or this many levels' worth of games, an interval allows for unseen levels.
# benchmarks/coverage.py shows what these choices give.
_RARE_RATE = 0.06
_RARE_LEVELS = 2.22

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
    def least_size(self) -> float:
        """Of a difference: how far from zero it is shown to be, in either direction."""
        return 0 if self.low is None or self.high is None else max(self.low, -self.high, 0)

    @property
    def is_significant(self) -> bool:
        """Of a difference: whether its interval leaves out zero."""
        return bool(self.least_size > 0)

    def to_data(self, name: str) -> dict[str, float | None]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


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


def _lower_bound(hits: Floats, tries: Floats, confidence: float) -> Floats:
    z = normal_quantile(confidence)
    wilson = (hits + z * z / 2 - z * np.sqrt(hits * (1 - hits / tries) + z * z / 4)) / (
        tries + z * z
    )
    # For up to three hits Wilson's bound is too high, and the one-sided Poisson bound stands in
    # (in Wilson and Hilferty's closed form).
    few = np.maximum(hits, 1e-9)
    root = 1 - 1 / (9 * few) - NormalDist().inv_cdf(confidence) / (3 * np.sqrt(few))
    poisson = hits * np.maximum(root, 0) ** 3 / tries
    return np.maximum(np.where(hits <= 3, np.minimum(wilson, poisson), wilson), 0.0)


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
    if scope == "these_levels":
        return _rate_of(rate, _tries_on_these_levels(hits / games, games, rate), confidence)
    if levels < 2:
        return Estimate(rate)
    return _population_rate(hits / games, games, rate, confidence)


def _tries_on_these_levels(rates: Floats, games: int, rate: float) -> float:
    """How many independent tries at one rate would be as precise."""
    total = len(rates) * games
    if games == 1 or len(rates) == 1 or rate in (0, 1):
        return total
    within = float((rates * (1 - rates)).mean()) * games / (games - 1)
    return total / min(1.0, (within + 2 / total) / (rate * (1 - rate)))


def _population_rate(rates: Floats, games: int, rate: float, confidence: float) -> Estimate:
    levels = len(rates)
    if games == 1 or rate in (0, 1):
        return _rate_of(rate, levels, confidence)
    # Korn and Graubard's method: a level is worth 1 / share independent games. A few levels can
    # agree by chance, so their variance is taken as at least half of what luck alone gives.
    share = max(float(rates.var(ddof=1)) / (rate * (1 - rate)), 0.5 / games)
    share *= (student_quantile(confidence, levels - 1) / normal_quantile(confidence)) ** 2
    share = min(share, 1.0)
    low, high = binomial_bounds(rate * levels / share, levels / share, confidence)
    below = math.hypot(rate - low, (1 - share) * _unseen(1 - rate, levels, confidence))
    above = math.hypot(high - rate, (1 - share) * _unseen(rate, levels, confidence))
    error = math.sqrt(rate * (1 - rate) * share / levels)
    return Estimate(rate, max(rate - below, 0.0), min(rate + above, 1.0), error)


def _unseen(rate: float, levels: int, confidence: float) -> float:
    """How far a small rate could be raised by rare levels, unlike any in the sample.

    The sample's spread cannot show them. At a rate of 0 this is Wilson's bound for that many
    levels, and it fades out as the rate rises.
    """
    z = normal_quantile(confidence)
    fade = 1 - rate / max(_RARE_RATE, _RARE_LEVELS / levels)
    return max(fade, 0.0) * (1 - rate) * z * z / (levels + z * z)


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
