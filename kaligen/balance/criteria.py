"""Whether one candidate level meets the criteria. The answer depends on nothing else."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from kaligen.balance.measured import CONFIDENCE, game_figures, solution_figures, with_figures
from kaligen.engine.level import Level
from kaligen.engine.records import encode_levels
from kaligen.formats.values import Span
from kaligen.measure.intervals import normal_quantile
from kaligen.measure.sampler import Sample
from kaligen.players import Player
from kaligen.solve.solver import solve_level

# Less than the solver's own: the next candidate is cheaper than a long search.
_BUDGET_FOR_A_WIN = 2_000_000
_FEWEST_GAMES = 400
_FIRST_SAMPLE = 12
_SCREENING_CONFIDENCE = 0.9
# The confirming interval reaches this share of the band's width to either side.
_REACH = 1 / 6


class Rejection(Enum):
    """Why a candidate was turned down, and roughly what it cost to find out."""

    TOO_EASY = "too easy", 1
    TOO_HARD = "too hard", 1
    UNCONFIRMED = "not confirmed on fresh games", 10
    IMPOSSIBLE = "proved impossible", 10
    UNKNOWN = "no win found", 60
    DUPLICATE = "a duplicate", 10
    UNBUILDABLE = "settings that give no level", 1

    def __init__(self, reason: str, effort: int) -> None:
        self.reason, self.effort = reason, effort


Rejections = Counter[Rejection]

_EFFORT_PER_LEVEL = 3000


def is_hopeless(rejections: Rejections, found: int = 0) -> bool:
    """Each level found earns the search as much effort again."""
    effort = sum(rejection.effort * number for rejection, number in rejections.items())
    return effort >= _EFFORT_PER_LEVEL * (found + 1)


def reasons(rejections: Rejections) -> dict[str, int]:
    return {each.reason: rejections[each] for each in Rejection if rejections[each]}


def reasons_text(rejections: Rejections) -> str:
    return ", ".join(f"{reason}: {number:,}" for reason, number in reasons(rejections).items())


@dataclass(frozen=True)
class WinRateAim:
    player: Player
    band: Span[float]
    percentiles: Sequence[float] | None = None
    """Of winning scores, if rank thresholds are wanted."""

    @property
    def games(self) -> int:
        """How many confirm a level. It is set before any is played, so the interval is exact."""
        low, high = self.band
        noisiest = min(max(0.5, low), high)
        errors = normal_quantile(CONFIDENCE) / (_REACH * (high - low))
        return max(100 * math.ceil(noisiest * (1 - noisiest) * errors**2 / 100), _FEWEST_GAMES)

    def holds(self, low: float, high: float) -> bool:
        return self.band.low <= low and high <= self.band.high

    def promising(self) -> Span[float]:
        """The win rates whose interval would fit. No interval can cross 0 or 1."""
        low, high = self.band
        reach = _REACH * (high - low)
        return Span(low + reach if low > 0 else 0.0, high - reach if high < 1 else 1.0)


@dataclass(frozen=True)
class Criteria:
    solvable: bool = False
    win_rate: WinRateAim | None = None


def judge(level: Level, criteria: Criteria) -> Level | Rejection:
    """The level with its figures, or why it will not do."""
    figures = {}
    if aim := criteria.win_rate:
        if rejection := _screen(level, aim):
            return rejection
        figures = game_figures(level, aim.player, aim.games, aim.percentiles)
        if not aim.holds(figures["win_rate_low"], figures["win_rate_high"]):
            return Rejection.UNCONFIRMED
        if figures.get("ranks") == []:
            return Rejection.TOO_HARD
    if criteria.solvable:
        solution = solve_level(level, budget=_BUDGET_FOR_A_WIN, first_win=True)
        if solution.verdict == "solved":
            solution = solve_level(level)  # for the par that `kaligen solve` gives
        if solution.verdict != "solved":
            return Rejection.IMPOSSIBLE if solution.verdict == "impossible" else Rejection.UNKNOWN
        figures = solution_figures(solution) | figures
    return with_figures(level, figures) if figures else level


def _screen(level: Level, aim: WinRateAim) -> Rejection | None:
    """Quadruple the games each time, and stop once the level is unlikely to fit."""
    sizes = [aim.games // 3]
    while sizes[0] // 4 >= _FIRST_SAMPLE:
        sizes.insert(0, sizes[0] // 4)
    sample = Sample(encode_levels([level]), aim.player, 0, "screening", [level.name])
    promising = aim.promising()
    for games in sizes:
        sample.extend(games - sample.tally.games)
        rate, low, high = (each[0] for each in sample.tally.level_win_rates(_SCREENING_CONFIDENCE))
        if games == sizes[-1]:
            low = high = rate
        if low > promising.high:
            return Rejection.TOO_EASY
        if high < promising.low:
            return Rejection.TOO_HARD
    return None
