"""Intervals for a figure of only the wins, or only the losses.

How many such games there are is itself a matter of chance, so the figure is a ratio of two sums.
"""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kaligen.figures import FEEL, Scope
from kaligen.measure.intervals import (
    CONFIDENCE,
    Estimate,
    Floats,
    binomial_bounds,
    estimate_data,
    normal_quantile,
)

Feel = Mapping[str, Estimate | None]
"""The figures of FEEL by name, with None for one that no game is behind."""


def feel_data(feel: Feel) -> dict[str, float | None]:
    return {key: it for name in FEEL for key, it in estimate_data(name, feel.get(name)).items()}


class Ratio(NamedTuple):
    """By level: the games behind a figure, and the sum of their values."""

    games: Floats
    sums: Floats
    squares: Floats | None = None
    """For a mean, the sum of the values' squares. A rate has none."""

    def pooled(self) -> "Ratio":
        """All levels as one."""
        squares = None if self.squares is None else self.squares.sum(keepdims=True)
        return Ratio(self.games.sum(keepdims=True), self.sums.sum(keepdims=True), squares)

    def by_level(self, confidence: float = CONFIDENCE) -> tuple[Floats, Floats, Floats]:
        """Each level's figure, and the ends of its interval. What the games cannot give is NaN."""
        games = np.where(self.games > 0, self.games, np.nan)
        values = self.sums / games
        if self.squares is None:
            low, high = binomial_bounds(self.sums, games, confidence)
            return values, np.minimum(low, values), np.maximum(high, values)
        return values, *_mean_bounds(values, self.variances() / games, games, confidence)

    def estimates(self, levels: Iterable[int]) -> list[Estimate | None]:
        """`by_level`, for those levels."""
        found = np.column_stack(self.by_level())[list(levels)].tolist()
        return [
            None if math.isnan(value) else _estimate(value, low, high, math.nan)
            for value, low, high in found
        ]

    def variances(self) -> Floats:
        """Between each level's games, or NaN with fewer than two.

        A few games can agree by chance, so the spread is given that of one more count of this size.
        """
        games = np.where(self.games > 1, self.games, np.nan)
        means = self.sums / games
        if self.squares is None:
            return means * (1 - means)
        deviations = np.maximum(self.squares - self.sums * means, 0)
        variances: Floats = (deviations + means + 1) / (games - 1)
        return variances

    def estimate(self, scope: Scope, confidence: float = CONFIDENCE) -> Estimate | None:
        """Over all levels, with each game weighing the same. None if no game is behind it."""
        pooled, games = self.pooled(), float(self.games.sum())
        if not games:
            return None
        value, spread = float(self.sums.sum()) / games, float(pooled.variances()[0])
        if scope == "these_levels":
            # Games on levels that differ vary less than as many drawn from their mixture.
            _, low, high = pooled.by_level(confidence)
            return _estimate(value, low[0], high[0], spread / games)
        if len(self.games) < 2:
            return Estimate(value)
        # The levels were drawn too, and a few of them may hold most of the games.
        levels = games**2 / float((self.games**2).sum())
        between = float(((self.sums - value * self.games) ** 2).sum()) / games**2
        variance = max(between * levels / (levels - 1), spread / games) if levels > 1 else math.nan
        if self.squares is not None:
            return _estimate(value, *_mean_bounds(value, variance, levels, confidence), variance)
        tries = levels
        if variance > 0:
            widening = (_student(confidence, levels - 1) / normal_quantile(confidence)) ** 2
            tries = max(spread / variance / float(widening), levels)
        return _estimate(value, *binomial_bounds(value * tries, tries, confidence), variance)


def _estimate(value: float, low: ArrayLike, high: ArrayLike, variance: float) -> Estimate:
    least, most = np.array([low, high], np.float64).tolist()
    if math.isnan(least):
        return Estimate(value)
    error = None if math.isnan(variance) else math.sqrt(variance)
    return Estimate(value, min(least, value), max(most, value), error)


def _mean_bounds(
    means: Floats | float, variances: Floats | float, games: Floats | float, confidence: float
) -> tuple[Floats, Floats]:
    """Counts of moves have a long upper tail, so the interval is even in their square root."""
    root = np.sqrt(means + 1)
    margin = _student(confidence, games - 1) * np.sqrt(variances) / (2 * root)
    return np.maximum(root - margin, 1) ** 2 - 1, (root + margin) ** 2 - 1


def _student(confidence: float, degrees_of_freedom: Floats | float) -> Floats:
    """Fisher's series for `student_quantile`, which takes arrays and spares a run SciPy's import.

    At 95% it is a ninth short with one degree of freedom, and within 1% from two on.
    """
    z, share = normal_quantile(confidence), 1 / np.maximum(degrees_of_freedom, 1)
    terms = (
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (z**3 + z) / 4,
        z,
    )
    quantiles: Floats = np.polyval(terms, share)
    return quantiles
