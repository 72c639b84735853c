"""The one accumulator: all that is counted of one player's games on a list of levels."""

from collections import Counter
from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kaligen.figures import CHAIN_LENGTHS, FEEL, FIGURES, TRACKED, Scope
from kaligen.measure.counts import (
    FEEL_COUNTS,
    Counts,
    merged_counts,
    merged_moments,
    no_counts,
    no_moments,
    whole_sums,
)
from kaligen.measure.histogram import Histogram, Integers
from kaligen.measure.intervals import (
    CONFIDENCE,
    Estimate,
    Floats,
    binomial_bounds,
    estimate_mean,
    estimate_rate,
)
from kaligen.measure.losses import CAUSES, LossCause
from kaligen.measure.ratios import Feel, Ratio

HISTOGRAMS = (
    "win_scores",
    "loss_scores",
    "win_moves",
    "stuck_moves",
    "timeout_moves",
    "squares_left",
    "specials_used",
)
CHAINS = tuple(f"chains_{length}" for length in range(1, CHAIN_LENGTHS + 1))


@dataclass(eq=False)
class Tally:
    """Figures are asked for by their names in the registry, such as `mean_score`."""

    levels: Counts
    """A LEVEL_COUNTS record per level: `levels["won"]`, `["stuck"]`, `["timeout"]` and so on."""
    moments: dict[str, Counts]
    """A MOMENTS record per level, for each column that is tracked."""
    unfilled: NDArray[np.uint32]
    """[level, n]: the lost games that left the nth target square, in reading order, unfilled."""
    totals: Counter[str] = field(default_factory=Counter)
    """Sums over all games, of the TOTALLED columns and of CHAINS."""
    win_scores: Histogram = field(default_factory=Histogram)
    loss_scores: Histogram = field(default_factory=Histogram)
    win_moves: Histogram = field(default_factory=Histogram)
    stuck_moves: Histogram = field(default_factory=Histogram)
    timeout_moves: Histogram = field(default_factory=Histogram)
    squares_left: Histogram = field(default_factory=Histogram)
    """Target squares not locked at the end, of lost games."""
    specials_used: Histogram = field(default_factory=Histogram)
    _: KW_ONLY
    lacks: frozenset[str] = frozenset()
    """Those of LATER_COUNTS that were not counted, and so are all zero."""
    ranks: Integers | None = None
    """[level, rank - 1]: the games that earned that rank or a higher one, if they were counted."""

    @classmethod
    def empty(cls, levels: int) -> Self:
        moments = {column: no_moments(levels) for column in TRACKED}
        return cls(no_counts(levels), moments, np.zeros((levels, 0), np.uint32))

    @classmethod
    def of_wins(cls, games: ArrayLike, wins: ArrayLike) -> Self:
        """For games of which nothing else is known, by level."""
        tally = cls.empty(np.size(wins))
        tally.levels["games"], tally.levels["won"] = games, wins
        return tally

    def add(self, later: "Tally", where: int | NDArray[np.intp] = 0) -> None:
        """Count in later games, on our levels from index `where` on, or on those it lists."""
        place = slice(where, where + len(later.levels)) if isinstance(where, int) else where
        self.levels[place] = merged_counts(self.levels[place], later.levels)
        for column, moments in later.moments.items():
            if column not in self.moments:
                self.moments[column] = no_moments(len(self.levels))
            self.moments[column][place] = merged_moments(self.moments[column][place], moments)
        self.unfilled = _added(self.unfilled, place, later.unfilled)
        if later.ranks is not None:
            ours = np.zeros((len(self.levels), 0), np.int64) if self.ranks is None else self.ranks
            self.ranks = _added(ours, place, later.ranks)
        self.totals.update(later.totals)
        self.lacks |= later.lacks
        for name in HISTOGRAMS:
            setattr(self, name, getattr(self, name) + getattr(later, name))

    def part(self, place: slice) -> "Tally":
        """Some of the levels. It has no totals or histograms, which are not kept by level."""
        moments = {column: each[place] for column, each in self.moments.items()}
        ranks = None if self.ranks is None else self.ranks[place]
        levels, unfilled = self.levels[place], self.unfilled[place]
        return Tally(levels, moments, unfilled, lacks=self.lacks, ranks=ranks)

    @property
    def games(self) -> int:
        return self.count("games")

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
        return [self.totals[name] for name in CHAINS]

    @property
    def stall_rate(self) -> float | None:
        """The share of games that timed out with no progress. None if that was not counted."""
        return None if "stalled" in self.lacks else self.mean_rate("stalled")

    def loss_causes(self, index: int | None = None) -> dict[LossCause, int]:
        """The lost games of one level, or of all. It is empty if causes were not counted."""
        if "causes" in self.lacks:
            return {}
        counts = self.levels["causes"]
        games = counts.sum(axis=0) if index is None else counts[index]
        return dict(zip(CAUSES, games.tolist(), strict=True))

    def mean_rate(self, ending: str) -> float:
        """The share of games that ended so, with all played levels weighing the same."""
        played = self.levels["games"]
        if played.min() == played.max():
            return self.count(ending) / max(self.games, 1)
        return float((self.levels[ending][played > 0] / played[played > 0]).mean())

    def count(self, ending: str) -> int:
        return int(self.levels[ending].sum())

    def has(self, column: str) -> bool:
        """A stored run lacks the columns that were added after it was played."""
        return column in self.moments or column in self.totals

    def value(self, figure: str) -> float:
        """A rate or a mean of all games. A figure of FEEL may be empty: ask `figure` for it."""
        assert figure not in FEEL
        of = FIGURES[figure].of
        if FIGURES[figure].kind == "rate":
            return self.count(of) / self.games
        return int(self._sums(of).sum() if of in self.moments else self.totals[of]) / self.games

    def estimate(self, figure: str, scope: Scope, confidence: float = CONFIDENCE) -> Estimate:
        """A rate, or the mean of a tracked column. Each level must have had as many games."""
        assert figure not in FEEL
        of, games = FIGURES[figure].of, self.games_per_level
        if FIGURES[figure].kind == "rate":
            return estimate_rate(self.levels[of], games, scope, confidence)
        return estimate_mean(
            self.level_means(of), self.level_variances(of), games, scope, confidence
        )

    def figure(self, name: str, scope: Scope, confidence: float = CONFIDENCE) -> Estimate | None:
        """As `estimate`, or a figure of FEEL, which is None if no game is behind it."""
        if name not in FEEL:
            return self.estimate(name, scope, confidence)
        return self.ratio(name).estimate(scope, confidence)

    @property
    def counts_feel(self) -> bool:
        """A run stored by an earlier kaligen has, of FEEL, only the value of `mean_win_moves`."""
        return self.lacks.isdisjoint(FEEL_COUNTS)

    def feel(self, scope: Scope) -> dict[str, Estimate | None]:
        return {name: self.figure(name, scope) for name in FEEL}

    def level_feel(self, levels: Collection[int]) -> dict[int, Feel]:
        found = zip(*(self.ratio(name).estimates(levels) for name in FEEL), strict=True)
        return {n: dict(zip(FEEL, own, strict=True)) for n, own in zip(levels, found, strict=True)}

    def ratio(self, name: str) -> Ratio:
        """The sums behind a figure of FEEL. `ratio(name).by_level()` gives each level's figure."""
        figure, wins = FIGURES[name], self.levels["won"]
        games = wins if figure.among == "wins" else self.levels["games"] - wins
        games = games * (figure.of not in self.lacks)
        sums = self.levels[figure.of].astype(np.float64)
        if figure.kind == "rate":
            return Ratio(games.astype(np.float64), sums)
        squared = f"{figure.of}_squared"
        squares = whole_sums(self.levels, squared).astype(np.float64)
        unknown = np.full(len(games), np.nan)
        return Ratio(games.astype(np.float64), sums, unknown if squared in self.lacks else squares)

    def level_win_rates(self, confidence: float = CONFIDENCE) -> tuple[Floats, Floats, Floats]:
        """Each level's win rate, and the low and high ends of its interval."""
        wins, games = self.levels["won"], self.levels["games"]
        return wins / games, *binomial_bounds(wins, games, confidence)

    def level_means(self, name: str) -> Floats:
        """Each level's mean, over all its games, of a tracked column or a sum of LEVEL_COUNTS."""
        return np.array(self._sums(name) / self.levels["games"].astype(object), np.float64)

    def level_variances(self, column: str) -> Floats:
        """The sample variance between each level's games; 0 with one game a level."""
        games, sums = self.moments[column]["count"].astype(object), self._sums(column)
        spread = whole_sums(self.moments[column], "squares") * games - sums * sums
        return np.array(spread / np.maximum(games * (games - 1), 1), np.float64)

    def _sums(self, name: str) -> NDArray[Any]:
        if name in self.moments:
            return whole_sums(self.moments[name], "sum")
        return whole_sums(self.levels, name)

    def survival(self) -> tuple[Integers, Floats]:
        """Move counts from 0 up, and the share of all games not lost by then. It falls in steps."""
        losses = self.stuck_moves + self.timeout_moves
        moves = np.union1d([0], np.concatenate([losses.values, self.win_moves.values[-1:]]))
        return moves, 1 - losses.at_most(moves) / self.games


def _added(table: NDArray[Any], place: Any, later: NDArray[Any]) -> NDArray[Any]:
    """With `later` added to those rows, and widened to take it."""
    width = later.shape[1]
    if width > table.shape[1]:
        table = np.pad(table, [(0, 0), (0, width - table.shape[1])])
    table[place, :width] += later
    return table
