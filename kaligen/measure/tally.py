"""All that is counted of one player's games on a list of levels."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from kaligen.measure.counts import CHAIN_LENGTHS, add_counts, no_counts, whole_sums
from kaligen.measure.histogram import Histogram, Integers
from kaligen.measure.intervals import (
    CONFIDENCE,
    Estimate,
    Floats,
    Scope,
    binomial_bounds,
    estimate_mean,
    estimate_rate,
)

Ending = Literal["won", "stuck", "timeout"]
Quantity = Literal["score", "moves"]

HISTOGRAMS = (
    "win_scores",
    "loss_scores",
    "win_moves",
    "stuck_moves",
    "timeout_moves",
    "squares_left",
    "specials_used",
)


@dataclass(eq=False)
class Tally:
    """Once complete, it holds the same number of games on each level."""

    levels: NDArray[np.void]
    """A LEVEL_COUNTS record per level: `levels["won"]`, `["stuck"]`, `["timeout"]` and so on."""
    unfilled: NDArray[np.uint32]
    """[level, n]: the lost games that left the nth target square, in reading order, unfilled."""
    totals: Counter[str] = field(default_factory=Counter)
    """Sums over all games of SCORE_PARTS (the cost is positive), EVENTS, and `chains_N`."""
    win_scores: Histogram = field(default_factory=Histogram)
    loss_scores: Histogram = field(default_factory=Histogram)
    win_moves: Histogram = field(default_factory=Histogram)
    stuck_moves: Histogram = field(default_factory=Histogram)
    timeout_moves: Histogram = field(default_factory=Histogram)
    squares_left: Histogram = field(default_factory=Histogram)
    """Target squares not locked at the end, of lost games."""
    specials_used: Histogram = field(default_factory=Histogram)

    @classmethod
    def empty(cls, levels: int) -> Self:
        return cls(no_counts(levels), np.zeros((levels, 0), np.uint32))

    def add(self, later: "Tally", start: int = 0) -> None:
        """Count in later games, whose levels are ours from `start` on."""
        place = slice(start, start + len(later.levels))
        add_counts(self.levels[place], later.levels)
        squares = later.unfilled.shape[1]
        if squares > self.unfilled.shape[1]:
            self.unfilled = np.pad(self.unfilled, [(0, 0), (0, squares - self.unfilled.shape[1])])
        self.unfilled[place, :squares] += later.unfilled
        self.totals.update(later.totals)
        for name in HISTOGRAMS:
            setattr(self, name, getattr(self, name) + getattr(later, name))

    @property
    def games(self) -> int:
        return int(self.levels["games"].sum())

    @property
    def games_per_level(self) -> int:
        return int(self.levels["games"][0])

    @property
    def wins(self) -> int:
        return self.count("won")

    @property
    def scores(self) -> Histogram:
        return self.win_scores + self.loss_scores

    @property
    def chains(self) -> list[int]:
        """The number of chains of length 1, 2 and so on. The last counts all longer ones too."""
        return [self.totals[f"chains_{length}"] for length in range(1, CHAIN_LENGTHS + 1)]

    def count(self, ending: Ending) -> int:
        return int(self.levels[ending].sum())

    def per_game(self, name: str) -> float:
        """The mean of one of `totals`."""
        return self.totals[name] / self.games

    def rate(self, ending: Ending, scope: Scope, confidence: float = CONFIDENCE) -> Estimate:
        return estimate_rate(self.levels[ending], self.games_per_level, scope, confidence)

    def win_rate(self, scope: Scope, confidence: float = CONFIDENCE) -> Estimate:
        return self.rate("won", scope, confidence)

    def mean(self, quantity: Quantity, scope: Scope, confidence: float = CONFIDENCE) -> Estimate:
        means, variances = self.level_means(quantity), self.level_variances(quantity)
        return estimate_mean(means, variances, self.games_per_level, scope, confidence)

    def level_win_rates(self, confidence: float = CONFIDENCE) -> tuple[Floats, Floats, Floats]:
        """Each level's win rate, and the low and high ends of its interval."""
        wins, games = self.levels["won"], self.levels["games"]
        return wins / games, *binomial_bounds(wins, games, confidence)

    def level_means(self, name: str) -> Floats:
        """Each level's mean, over all its games, of one of LEVEL_SUMS."""
        return np.array(whole_sums(self.levels, name) / self.games_per_level, np.float64)

    def level_variances(self, quantity: Quantity) -> Floats:
        """The sample variance between each level's games; 0 with one game a level."""
        games = self.games_per_level
        sums = whole_sums(self.levels, quantity)
        spread = whole_sums(self.levels, f"{quantity}_squared") * games - sums * sums
        variances: Floats = (spread / max(games * (games - 1), 1)).astype(np.float64)
        return variances

    def survival(self) -> tuple[Integers, Floats]:
        """Move counts from 0 up, and the share of all games not lost by then. It falls in steps."""
        losses = self.stuck_moves + self.timeout_moves
        moves = np.union1d([0], np.concatenate([losses.values, self.win_moves.values[-1:]]))
        return moves, 1 - losses.at_most(moves) / self.games
