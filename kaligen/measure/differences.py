"""How far a figure differs between two sets of games: the second less the first."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.figures import Scope
from kaligen.measure.intervals import (
    CONFIDENCE,
    Estimate,
    binomial_rate,
    estimate_mean,
    normal_quantile,
)

_FEWEST_DISCORDANT_GAMES = 20


def independent_difference(before: Estimate, after: Estimate) -> Estimate:
    """For sets that share no games, by Newcombe's square-and-add method."""
    change = after.value - before.value
    if before.low is None or before.high is None or after.low is None or after.high is None:
        return Estimate(change)
    return Estimate(
        change,
        change - math.hypot(after.value - after.low, before.high - before.value),
        change + math.hypot(after.high - after.value, before.value - before.low),
        math.hypot(before.error or 0, after.error or 0),
    )


def paired_difference(
    before: NDArray[Any], after: NDArray[Any], scope: Scope, *, is_rate: bool
) -> Estimate:
    """For sets played on the same seeds, whose shared luck cancels in each pair.

    The values are by [level, game], or by [level] where only each level's mean is known. If nearly
    all pairs agree, their spread understates the error, so a rate's interval is then widened.
    """
    changes = (after.astype(np.float64) - before).reshape(len(before), -1)
    games = changes.shape[1]
    variances = changes.var(axis=1, ddof=min(games - 1, 1))
    mean = estimate_mean(changes.mean(axis=1), variances, games, scope)
    if not is_rate:
        return mean
    if before.ndim == 2:
        if np.count_nonzero(changes) >= _FEWEST_DISCORDANT_GAMES:
            return mean
        rates = (binomial_rate(int(hits.sum()), hits.size) for hits in (before, after))
        return independent_difference(*rates)
    if mean.error is None:
        return mean
    # A level's mean hides how many of its games differ, so allow for a level that swings each way.
    error = math.hypot(mean.error, math.sqrt(2) / len(changes))
    margin = normal_quantile(CONFIDENCE) * error
    return Estimate(mean.value, max(mean.value - margin, -1), min(mean.value + margin, 1), error)
