"""A funnel with no intervals, for searches that ask for it many times as levels are eased."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from kaligen.balance.funnel.file import Audience
from kaligen.balance.funnel.members import Members
from kaligen.balance.funnel.sample import FunnelSample
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.generate.sources import StoredSource
from kaligen.measure.intervals import Floats
from kaligen.measure.ladder import LOWER_RUNGS, Curves
from kaligen.players.player import MAX_SKILL
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers

# A typical level's log-odds at each lower rung are `_BASE + _SCALE * x`, where x is its log-odds at
# skill 0.6. They are a regression over 34 shaped levels with loose move limits, with tidied ends.
_BASE = np.array([-5.5, -4.3, -3.11, -2.13, -1.28, -0.6, 0, 0.66, 1.69, 2.56, 3.7])
_SCALE = np.array([0.85, 0.85, 0.83, 0.8, 0.81, 0.89, 1, 1.19, 1.19, 1.27, 1.27])
_TYPICAL = Curves(LOWER_RUNGS, np.array([_BASE, _SCALE]))
_SURE = 1e-6


class Shares(NamedTuple):
    """By level. All but `win_rate`, which is wins over attempts, are shares of all who started."""

    reached: Floats
    passed: Floats
    quit: Floats
    win_rate: Floats


@dataclass(frozen=True)
class Forecast:
    """An audience's chances on levels in order. Places count from 0.

    Only `with_levels` plays games. Every method gives a new forecast, and leaves this one as it is.
    """

    members: Members
    odds: Floats
    """The log-odds of a win, by [place, kind of skill]."""

    @classmethod
    def of(cls, audience: Audience, levels: int) -> Self:
        """Every level is always won until it is filled in, so that only boredom loses players."""
        members = Members.of(audience)
        return cls(members, np.full((levels, len(members.skills.values)), np.inf))

    def with_win_rates(self, win_rates: Mapping[int, float], skill: float) -> Self:
        """Put typical levels at those places, each won that often by a bot of that skill."""
        odds, (base, scale) = self.odds.copy(), _TYPICAL.at([skill])[:, 0]
        for place, rate in win_rates.items():
            bases, scales = _TYPICAL.at(self.members.skills_at(place))
            odds[place] = bases + scales * (logit(np.clip(rate, _SURE, 1 - _SURE)) - base) / scale
        return replace(self, odds=odds)

    def with_levels(
        self,
        levels: Mapping[int, Level],
        games: int,
        seed: Seed,
        workers: Workers,
        progress: Progress = SILENT,
    ) -> Self:
        """Put real levels at those places, with their offsets. Bots play `games` on each."""
        if not levels:
            return self
        audience, odds = self.members.audience, self.odds.copy()
        learnt = min(audience.skill.mean + audience.learning * min(levels), MAX_SKILL)
        last = min(audience.skill.mean + audience.learning * max(levels), MAX_SKILL)
        sample = FunnelSample(
            StoredSource(name="levels", stored=tuple(levels.values())),
            audience.with_settings({"skill.mean": learnt}),
            seed,
            also=[audience.with_settings({"skill.mean": last})],
            purpose="forecast",
        )
        sample.extend(games, workers, progress)
        skills = [self.members.skills_at(place) for place in levels]
        odds[list(levels)] = Curves(sample.rungs, sample.odds[0]).at(skills)
        return replace(self, odds=odds)

    def eased(self, shifts: ArrayLike) -> Self:
        """Add to the log-odds at every skill: one number for all levels, or one for each."""
        return replace(self, odds=self.odds + np.reshape(shifts, (-1, 1)))

    def shares(self) -> Shares:
        visits = self.members.visits(expit(self.odds)[:, None])
        return Shares(*np.array([visit.shares()[0] for visit in visits]).T)
