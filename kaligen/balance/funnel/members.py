"""An audience as kinds of member, each with one skill and one patience, and their fate on a level.

The shares are calculated from win rates, so no chance enters here.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr

from kaligen.balance.funnel.file import Audience
from kaligen.measure.intervals import Floats

REACHED, PASSED, QUIT, WIN_RATE = range(4)
"""The columns of `Visit.shares`."""

# The kinds cover this many standard deviations on either side of the middle.
_REACH = 4.5
_SKILL_STEP = 0.025
# This step is in the logarithm of patience. Kinds that round to the same losses are merged.
_PATIENCE_STEP = 0.08


class Kinds(NamedTuple):
    values: Floats
    shares: Floats


def skill_kinds(mean: float, spread: float) -> Kinds:
    if not spread:
        return Kinds(np.array([float(mean)]), np.ones(1))
    steps = math.ceil(_REACH * max(spread / _SKILL_STEP, 2))
    scores = np.linspace(-_REACH, _REACH, 2 * steps + 1)
    weights = np.exp(-(scores**2) / 2)
    return Kinds(mean + spread * scores, weights / weights.sum())


def patience_kinds(median: float, spread: float) -> Kinds:
    """A member's patience is rounded to whole losses, and is at least one."""
    steps = math.ceil(_REACH * max(spread / _PATIENCE_STEP, 3))
    logs = spread * np.linspace(-_REACH, _REACH, 2 * steps + 1)
    losses = np.unique(np.maximum(np.floor(median * np.exp(logs) + 0.5), 1))
    if len(losses) == 1:
        return Kinds(losses, np.ones(1))
    below = ndtr(np.log((losses[:-1] + losses[1:]) / 2 / median) / spread)
    return Kinds(losses, np.diff(below, prepend=0, append=1))


def chance_to_pass(win_rates: Floats, patience: Floats) -> Floats:
    """The chance of a win before patience runs out, with a last axis added for the patience."""
    with np.errstate(divide="ignore"):
        chances: Floats = -np.expm1(np.log1p(-win_rates)[..., None] * patience)
    return chances


def mean_attempts(win_rates: Floats, patience: Floats, passing: Floats) -> Floats:
    """The mean attempts until a win or the end of patience. `passing` is `chance_to_pass`."""
    rates = win_rates[..., None]
    return np.where(rates > 0, passing / np.maximum(rates, 1e-300), patience)


@dataclass(frozen=True)
class Visit:
    """The members who reach one level."""

    arriving: Floats
    """Their shares of all who started, by [replicate, skill, patience]."""
    passing: Floats
    """Each kind's chance of passing the level, by [replicate, skill, patience]."""
    win_rates: Floats
    patience: Floats

    def shares(self) -> Floats:
        """A row for each replicate: the shares that reach, pass and quit, and the win rate."""
        attempts = mean_attempts(self.win_rates, self.patience, self.passing)
        reached, passed, gone, tried = (
            (self.arriving * each).sum(axis=(1, 2))
            for each in (1, self.passing, 1 - self.passing, attempts)
        )
        return np.stack([reached, passed, gone, passed / np.maximum(tried, 1e-300)], axis=1)

    def attempts(self, share: float) -> int:
        """The fewest attempts within which that share has won or left, in the first replicate."""
        arriving, losing = self.arriving[0], 1 - self.win_rates[0, :, None]
        low, high = 1, int(self.patience[-1])
        while low < high:
            middle = (low + high) // 2
            still_trying = (arriving * losing**middle * (self.patience > middle)).sum()
            if still_trying <= (1 - share + 1e-12) * arriving.sum():
                high = middle
            else:
                low = middle + 1
        return low


@dataclass(frozen=True)
class Members:
    """Skill and patience are unrelated at the start, and each member keeps one patience."""

    audience: Audience
    skills: Kinds
    patience: Kinds

    @classmethod
    def of(cls, audience: Audience) -> Self:
        skills = skill_kinds(audience.skill.mean, audience.skill.spread)
        patience = patience_kinds(audience.patience.median, audience.patience.spread)
        return cls(audience, skills, patience)

    def skills_at(self, index: int) -> Floats:
        """The skills on reaching a level. Everyone there has learnt from each earlier level."""
        return self.skills.values + self.audience.learning * index

    def visits(self, win_rates: Iterable[Floats]) -> Iterator[Visit]:
        """`win_rates` gives a table for each level in turn, by [replicate, skill]."""
        arriving = (self.skills.shares[:, None] * self.patience.shares)[None]
        for rates in win_rates:
            passing = chance_to_pass(rates, self.patience.values)
            arriving = np.broadcast_to(arriving, passing.shape)
            yield Visit(arriving, passing, rates, self.patience.values)
            arriving = arriving * passing * (1 - self.audience.boredom)
