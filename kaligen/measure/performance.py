"""The three figures that balancing looks at, and how they differ between two ways of playing."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.state import TIMEOUT, WON
from kaligen.measure.intervals import (
    Estimate,
    Scope,
    binomial_rate,
    difference,
    estimate_mean,
    estimate_rate,
)
from kaligen.measure.tally import Tally
from kaligen.measure.trials import Rows
from kaligen.players import Player

# With fewer games than this ending differently, a paired interval would be too narrow.
_FEWEST_FLIPS = 20


@dataclass(frozen=True)
class Performance:
    """Means are over all games."""

    games: int
    win_rate: Estimate
    score: Estimate
    moves: Estimate
    timeout_rate: float

    @classmethod
    def of_tally(cls, tally: Tally, scope: Scope = "population") -> Self:
        score, moves = tally.mean("score", scope), tally.mean("moves", scope)
        timeouts = tally.count("timeout") / tally.games
        return cls(tally.games, tally.win_rate(scope), score, moves, timeouts)

    @classmethod
    def of_rows(cls, rows: Rows, scope: Scope) -> Self:
        win_rate = estimate_rate(won(rows).sum(axis=1), rows.shape[1], scope)
        score, moves = mean_of(rows["score"], scope), mean_of(rows["moves"], scope)
        timeouts = float(np.mean(rows["status"] == TIMEOUT))
        return cls(rows.size, win_rate, score, moves, timeouts)

    def to_data(self) -> dict[str, Any]:
        return {
            "games": self.games,
            **self.win_rate.to_data("win_rate"),
            **self.score.to_data("mean_score"),
            **self.moves.to_data("mean_moves"),
            "timeout_rate": self.timeout_rate,
        }


@dataclass(frozen=True)
class PerformanceChange:
    win_rate: Estimate
    score: Estimate
    moves: Estimate

    @classmethod
    def between(cls, before: Rows, after: Rows, scope: Scope) -> Self:
        """For games on the same levels and seeds, which are compared in pairs."""
        flips = won(after).astype(np.int8) - won(before)
        if np.count_nonzero(flips) >= _FEWEST_FLIPS:
            win_rate = mean_of(flips, scope)
        else:
            rates = (binomial_rate(int(won(rows).sum()), rows.size) for rows in (before, after))
            win_rate = difference(*rates)
        score, moves = (mean_of(after[name] - before[name], scope) for name in ("score", "moves"))
        return cls(win_rate, score, moves)

    def to_data(self) -> dict[str, Any]:
        return {
            **self.win_rate.to_data("win_rate_change"),
            **self.score.to_data("mean_score_change"),
            **self.moves.to_data("mean_moves_change"),
        }


def won(rows: Rows) -> NDArray[np.bool_]:
    wins: NDArray[np.bool_] = rows["status"] == WON
    return wins


def mean_of(values: NDArray[Any], scope: Scope) -> Estimate:
    """The mean of values by [level, game]."""
    values, games = values.astype(np.float64), values.shape[1]
    variances = values.var(axis=1, ddof=min(games - 1, 1))
    return estimate_mean(values.mean(axis=1), variances, games, scope)


def least_size(change: Estimate) -> float:
    """How far from zero a change is shown to be, in either direction."""
    if change.low is None or change.high is None:
        return 0
    return max(change.low, -change.high, 0)


def affordable(games: int, player: Player, seconds: int) -> int:
    """A default number of games, cut down for a slow player. It does not depend on the machine."""
    return min(games, player.pace * seconds)
