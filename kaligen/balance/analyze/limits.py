"""Where a move limit and the thresholds of ranks could go."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kaligen.figures import Scope
from kaligen.measure.counting import won
from kaligen.measure.histogram import Histogram
from kaligen.measure.intervals import Estimate, estimate_rate
from kaligen.measure.ranks import rank_thresholds
from kaligen.players.games import GameRows

KEPT_PERCENTS = (25, 50, 75, 90, 95, 99)
_CURVE_POINTS = 80


class Limit(NamedTuple):
    max_moves: int
    win_rate: Estimate
    wins_kept: float

    def to_data(self) -> dict[str, Any]:
        rate = self.win_rate.to_data("win_rate")
        return {"max_moves": self.max_moves, **rate, "wins_kept": self.wins_kept}


class Rank(NamedTuple):
    percentile: float
    score: int
    wins_reaching: float


@dataclass(frozen=True)
class Limits:
    """All of these are empty if no game was won."""

    curve: list[Limit]
    landmarks: list[Limit]
    """The tightest limits that keep KEPT_PERCENTS of the wins."""
    ranks: list[Rank]
    win_scores: Histogram

    def to_data(self) -> dict[str, Any]:
        return {
            "wins": self.win_scores.total,
            "move_limits": [limit.to_data() for limit in self.landmarks],
            "curve": [limit.to_data() for limit in self.curve],
            "ranks": [rank._asdict() for rank in self.ranks],
        }


def place_limits(
    rows: GameRows, scope: Scope, percentiles: Sequence[float], least: int | None = None
) -> Limits:
    """A game won in n moves is won under any limit of n or more, so none is played again.

    `least` is the least that any win can score, which a rank at percentile 0 asks for.
    """
    wins = won(rows)
    moves, scores = rows["moves"][wins], rows["score"][wins]
    if not moves.size:
        return Limits([], [], [], Histogram())

    def limits_at(percents: Sequence[float]) -> list[int]:
        return sorted({*map(int, np.percentile(moves, percents, method="inverted_cdf"))})

    def limit(most: int) -> Limit:
        kept = (wins & (rows["moves"] <= most)).sum(axis=1)
        return Limit(most, estimate_rate(kept, rows.shape[1], scope), int(kept.sum()) / moves.size)

    first, last = max(int(moves.min()) - 1, 1), limits_at([99.8])[0]
    along = sorted({*map(round, np.linspace(first, max(last, first), _CURVE_POINTS).tolist())})
    ranks = [
        Rank(percentile, score, float(np.mean(scores >= score)))
        for percentile, score in zip(
            sorted(percentiles), rank_thresholds(scores, percentiles, least=least), strict=True
        )
    ]
    landmarks = [limit(max(most, 1)) for most in limits_at(KEPT_PERCENTS)]
    return Limits([*map(limit, along)], landmarks, ranks, Histogram.of(scores))
