"""Score thresholds for stars or ranks."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

DEFAULT_PERCENTILES = (25.0, 50.0, 90.0)


def rank_thresholds(
    winning_scores: ArrayLike, percentiles: Sequence[float] = DEFAULT_PERCENTILES
) -> list[int]:
    """A score for each percentile (0 to 100), strictly rising. Empty if there are no wins.

    The top threshold is a score that was reached. Where percentiles fall on one score, the lower
    thresholds each step down by a point.
    """
    scores = np.asarray(winning_scores)
    if not scores.size:
        return []
    found = np.percentile(scores, sorted(percentiles), method="inverted_cdf")
    thresholds = [int(score) for score in found]
    for rank in reversed(range(len(thresholds) - 1)):
        thresholds[rank] = min(thresholds[rank], thresholds[rank + 1] - 1)
    return thresholds
