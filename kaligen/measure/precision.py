"""The cheapest numbers of levels and games that measure win rates to a given precision.

The numbers come from a pilot: a small trial whose games are not counted in the run. The run's size
is thus fixed before it starts. Stopping once an interval looked narrow would bias the interval.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from kaligen.figures import Scope
from kaligen.measure.histogram import Integers
from kaligen.measure.intervals import (
    binomial_bounds,
    estimate_rate,
    normal_quantile,
    rate_lower_bound,
)
from kaligen.measure.warnings import FEW_LEVELS

PILOT_SHARE = 0.3
"""A pilot may cost at most this share of the run that it sizes."""
SURE = 0.995
"""A pilot's figures are uncertain, so sizes allow for the worst in intervals of this confidence."""

_PILOT_GAMES = 4
_FIRST_PILOT = 256
_UNSEEN_LEVELS = 3
_GAMES_TRIED = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 100, 200, 500, 1000)
# More games on a profile's level than this add next to nothing.
_MOST_USEFUL_GAMES = 10_000


class RunCosts(NamedTuple):
    """What the parts of a run cost. Only their ratio matters, so any one unit will do."""

    game: float
    """The cost of one game by each of the players."""
    level: float
    """The cost of a level apart from its games."""

    def of(self, levels: int, games: int) -> float:
        return levels * (self.level + games * self.game)


class Sizes(NamedTuple):
    levels: tuple[int, ...]
    """The number of levels of each source."""
    games: int
    """The games that each player plays on each level."""


class _Spread:
    """What one player's pilot says of a sample's variance, erring on the high side."""

    def __init__(self, wins: Integers, games: int, scope: Scope) -> None:
        self._games, self._rates = games, wins / games
        self._within = self._rates * (1 - self._rates) * games / (games - 1)
        rate = estimate_rate(wins, games, scope, SURE)
        assert rate.low is not None and rate.high is not None
        middle = min(max(0.5, rate.low), rate.high)
        self.rates = np.array([rate.low, rate.value, middle, rate.high])

    def between_levels(self, sampled: int, games: int) -> float:
        """An upper bound on the variance of `sampled` levels' win rates, at `games` games each."""
        levels, rate = len(self._rates), self._rates.mean()
        terms = (self._rates - rate) ** 2 + self._within * (1 / games - 1 / self._games)
        # The pilot may have missed rare levels that are far easier or harder. Allow for a few.
        unseen = _UNSEEN_LEVELS * max(rate, 1 - rate) ** 2 / levels
        margin = normal_quantile(SURE) * terms.std() * math.sqrt(1 / levels + 1 / sampled)
        return float(terms.mean() + margin + unseen)

    def within_levels(self) -> float:
        """An upper bound on the variance of a game's outcome on one level.

        That variance is half the chance that two games on the level end differently.
        """
        pairs = len(self._rates) * self._games / 2
        return float(binomial_bounds(min(2 * self._within.mean(), 1) * pairs, pairs, SURE)[1]) / 2


@dataclass(eq=False)
class Pilot:
    """The games by which one source's sizes are picked."""

    scope: Scope
    levels: int | None
    """The number of levels in the run, or None if that is to be picked."""
    play: Callable[[int, int], Sequence[Integers]]
    """Plays on until the pilot has (levels, games on each). Gives each player's wins by level."""
    size: int = 0
    _spreads: list[_Spread] = field(default_factory=list)

    def next_shape(self) -> tuple[int, int]:
        size = max(2 * self.size, _FIRST_PILOT)
        if self.scope == "population":
            return size // _PILOT_GAMES, _PILOT_GAMES
        assert self.levels
        return self.levels, max(-(-size // self.levels), 2)

    def extend(self) -> None:
        levels, games = self.next_shape()
        self._spreads = [_Spread(wins, games, self.scope) for wins in self.play(levels, games)]
        self.size = levels * games

    def reach(self, levels: int, games: int) -> float:
        """How far an end of any player's interval could lie from its win rate, at these sizes."""
        reaches = []
        spreads: Sequence[_Spread | None] = self._spreads
        # With no pilot yet, the worst is assumed.
        for spread in spreads or [None]:
            rates = np.array([0.4, 0.5]) if spread is None else spread.rates
            variances = most = rates * (1 - rates)
            if self.scope == "these_levels":
                within = np.minimum(spread.within_levels(), most) if spread else most
                variances = (most - within * (games - 1) / games) * levels / max(levels - 1, 1)
            elif spread:
                variances = np.minimum(spread.between_levels(levels, games), most)
            # A win rate's upper bound mirrors the loss rate's lower bound, so one call gives both.
            both = np.concatenate([rates, 1 - rates])
            lows = rate_lower_bound(both, np.tile(variances, 2), levels, games, self.scope)
            flawless = rate_lower_bound(1.0, 0.0, levels, games, self.scope)
            reaches.append(float((both - np.minimum(lows, flawless)).max()))
        return max(reaches)


def pick_sizes(
    pilots: Sequence[Pilot],
    precision: float,
    costs: RunCosts,
    most: Sizes,
    games: int | None = None,
) -> Sizes | None:
    """The cheapest sizes that give the precision, or None if none up to `most` is sure to.

    If `games` is given, only the numbers of levels are picked.
    """
    while True:
        options = _options(pilots, precision, most, games)
        best = _cheapest(options, costs)
        sizes = best or Sizes(tuple(it.levels or FEW_LEVELS for it in pilots), _GAMES_TRIED[-1])
        worthwhile = [
            pilot
            for pilot, levels in zip(pilots, sizes.levels, strict=True)
            if math.prod(pilot.next_shape()) * costs.game
            <= PILOT_SHARE * costs.of(levels, sizes.games)
        ]
        if not worthwhile:
            return best
        for pilot in worthwhile:
            pilot.extend()


def _cheapest(options: Iterator[Sizes], costs: RunCosts) -> Sizes | None:
    best, least = None, math.inf
    for sizes in options:
        cost = costs.of(sum(sizes.levels), sizes.games)
        if cost > 1.25 * least:
            break  # from here on, further games only cost more
        if cost < least:
            best, least = sizes, cost
    return best


def _options(
    pilots: Sequence[Pilot], precision: float, most: Sizes, games: int | None
) -> Iterator[Sizes]:
    """Sizes that give the precision, in rising order of games per level."""

    def fewest_games(pilot: Pilot) -> int | None:
        limit = games or (_MOST_USEFUL_GAMES if pilot.scope == "population" else most.games)
        return _least(lambda n: pilot.reach(pilot.levels or 0, n) <= precision, games or 1, limit)

    def fewest_levels(pilot: Pilot, games: int, limit: int) -> int | None:
        return pilot.levels or _least(
            lambda n: pilot.reach(n, games) <= precision, FEW_LEVELS, limit
        )

    needed = [fewest_games(pilot) for pilot in pilots if pilot.levels]
    if None in needed:
        return
    first = games or max(filter(None, needed), default=1)
    for tried in (first, *(n for n in _GAMES_TRIED if n > first and not games)):
        levels = [fewest_levels(it, tried, n) for it, n in zip(pilots, most.levels, strict=True)]
        if None not in levels:
            yield Sizes(tuple(filter(None, levels)), tried)


def _least(will_do: Callable[[int], bool], low: int, high: int) -> int | None:
    """The least number from `low` to `high` that passes `will_do`, to within 1%, or None."""
    if will_do(low):
        return low
    if not will_do(high):
        return None
    while high - low > max(1, high // 100):
        middle = min(max(math.isqrt(low * high), low + 1), high - 1)
        low, high = (low, middle) if will_do(middle) else (middle, high)
    return high
