"""The figures that balancing looks at, and how they differ between two ways of playing."""

from dataclasses import dataclass, field
from typing import Any, Self

from kaligen.figures import Scope
from kaligen.measure.counting import won
from kaligen.measure.differences import paired_difference
from kaligen.measure.intervals import Estimate
from kaligen.measure.ratios import Feel
from kaligen.measure.tally import Tally
from kaligen.players.games import GameRows

HEADLINE_FIGURES = ("win_rate", "mean_score", "mean_moves")


@dataclass(frozen=True)
class Performance:
    """Means are over all games."""

    games: int
    win_rate: Estimate
    score: Estimate
    moves: Estimate
    timeout_rate: float
    stall_rate: float | None = None
    """The share of games that timed out with no progress, if that was counted."""
    sampled_levels: int | None = None
    """How many levels stand for a profile, if the figures are a profile's."""
    feel: Feel = field(default_factory=dict)

    @classmethod
    def of(cls, tally: Tally, scope: Scope = "population") -> Self:
        win_rate, score, moves = (tally.estimate(name, scope) for name in HEADLINE_FIGURES)
        timeouts, sampled = tally.value("timeout_rate"), len(tally.levels)
        levels = sampled if scope == "population" else None
        stalls, feel = tally.stall_rate, tally.feel(scope)
        return cls(tally.games, win_rate, score, moves, timeouts, stalls, levels, feel)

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
    def between(cls, before: GameRows, after: GameRows, scope: Scope) -> Self:
        """For games on the same levels and seeds."""
        score, moves = (
            paired_difference(before[name], after[name], scope, is_rate=False)
            for name in ("score", "moves")
        )
        return cls(paired_difference(won(before), won(after), scope, is_rate=True), score, moves)

    def to_data(self) -> dict[str, Any]:
        return {
            **self.win_rate.to_data("win_rate_change"),
            **self.score.to_data("mean_score_change"),
            **self.moves.to_data("mean_moves_change"),
        }
