"""What tuning must reach, and how far a result is from it."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from kaligen.formats.values import Span
from kaligen.measure.intervals import Floats
from kaligen.measure.performance import Performance
from kaligen.measure.tally import Tally
from kaligen.measure.warnings import is_dithering

WIN_RATE_TOLERANCE = 0.02
MOVES_TOLERANCE = 0.05  # as a share of the moves that were asked for
# A small sample widens the tolerance to this many standard errors, or luck would decide.
_ERRORS = 4
# The standard deviation of a game's moves is about this many times their mean.
_MOVES_SPREAD = 1.0


class Reached(NamedTuple):
    """The figures by which a search steers."""

    games: int
    win_rate: float
    moves: float

    @classmethod
    def of(cls, tally: Tally) -> Self:
        return cls(tally.games, _fair(tally.value("win_rate"), tally), tally.value("mean_moves"))

    def pooled(self, other: "Reached") -> "Reached":
        games = self.games + other.games
        means = (
            (ours * self.games + theirs * other.games) / games
            for ours, theirs in zip(self[1:], other[1:], strict=True)
        )
        return Reached(games, *means)


def _fair(win_rate: float, games: Tally | Performance) -> float:
    """A bot's dithering is no difficulty, so stalls count as wins where they are most losses."""
    return min(win_rate + (games.stall_rate or 0), 1) if is_dithering(games) else win_rate


@dataclass(frozen=True)
class Goal:
    """A point with a tolerance, or a band, for a figure that cannot leave `limits`."""

    asked: Span[float]
    tolerance: float
    limits: tuple[float, float]

    @property
    def is_point(self) -> bool:
        return self.asked.low == self.asked.high

    def band(self, slack: float = 1) -> Span[float]:
        """The values allowed. A `slack` below 1 narrows the band, and 0 leaves only its centre."""
        (low, high), (least, most) = self.asked, self.limits
        if self.is_point:
            room = slack * self.tolerance
            return Span(max(low - room, least), min(high + room, most))
        margin = (1 - slack) * min(self.tolerance, (high - low) / 2)
        return Span(low + margin * (low > least), high - margin * (high < most))

    def side(self, value: float) -> int:
        """1 above the centre of the band, -1 below it, and otherwise 0."""
        low, high = self.band(0)
        return (value > high) - (value < low)

    def miss(self, values: ArrayLike, slack: float = 1) -> Floats:
        """How far each value lies outside the band, in tolerances."""
        low, high = self.band(slack)
        outside = np.abs(np.clip(values, low, high) - np.asarray(values))
        missed: Floats = np.round(outside / self.tolerance, 9)
        return missed


@dataclass(frozen=True)
class Aim:
    win_rate: Goal
    moves: Goal | None = None
    """The goal for the mean length of all games, won or lost."""

    @classmethod
    def of(cls, win_rate: Span[float], moves: Span[float] | None, count: int) -> Self:
        """The tolerances suit a result that will be judged on `count` games."""
        noise = _ERRORS / math.sqrt(count)
        tolerance = max(WIN_RATE_TOLERANCE, round(noise / 2, 3))
        rate = Goal(win_rate, tolerance, (0, 1))
        if moves is None:
            return cls(rate)
        share = max(MOVES_TOLERANCE, round(noise * _MOVES_SPREAD, 2))
        return cls(rate, Goal(moves, share * max(moves.low, 1), (0, math.inf)))

    def miss(self, win_rates: ArrayLike, moves: ArrayLike, slack: float = 1) -> Floats:
        missed = self.win_rate.miss(win_rates, slack)
        return np.hypot(missed, self.moves.miss(moves, slack)) if self.moves else missed

    def miss_of(self, reached: Reached, slack: float = 1) -> float:
        return float(self.miss(reached.win_rate, reached.moves, slack))

    def is_met(self, outcome: Performance) -> bool:
        rates = outcome.win_rate.value, _fair(outcome.win_rate.value, outcome)
        return not self.miss(rates, outcome.moves.value).any()

    def may_be_met(self, outcome: Performance) -> bool:
        """Whether the interval of each figure overlaps its goal's band."""
        return all(
            (found.low or 0) <= goal.band().high and goal.band().low <= (found.high or 0)
            for goal, found in ((self.win_rate, outcome.win_rate), (self.moves, outcome.moves))
            if goal
        )

    def to_data(self) -> dict[str, Any]:
        goals = {"win_rate": self.win_rate, "mean_moves": self.moves}
        return {
            name: {"asked": goal.asked.as_data(), "allowed": [round(e, 9) for e in goal.band()]}
            for name, goal in goals.items()
            if goal
        }
