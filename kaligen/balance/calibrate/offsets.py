"""Fit the skill and the levels' offsets together, so that a few odd levels drag neither."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from kaligen.balance.calibrate.gaps import Gaps
from kaligen.balance.calibrate.matching import PlayRecord
from kaligen.balance.calibrate.population import PopulationModel
from kaligen.balance.calibrate.predictions import attempts_by_skill
from kaligen.measure.intervals import CONFIDENCE, Estimate, Floats, normal_quantile
from kaligen.measure.ladder import Ladder
from kaligen.measure.linear import dot
from kaligen.measure.smoothing import SmoothOdds

_MOST_ROUNDS = 15
# The fit ends when a round moves the skill less than this, at the first level and at the last.
_SETTLED = 5e-4
_LONGEST_STEP = 0.15
_SLOPE_STEP = 0.05
# A smoothed curve misses the true one by about this much, whatever the bots' luck.
_LEAST_BOT_ERROR = 0.03


@dataclass(frozen=True)
class LevelFit:
    """How each level stands to the bots. All but the skills are in log-odds."""

    gaps: Gaps
    skills: Floats
    """The mean skill behind each level's attempts."""
    bots: Floats
    """At those skills."""
    slopes: Floats
    """How fast that rises with skill."""

    @classmethod
    def of(
        cls, people: PlayRecord, odds: SmoothOdds, skills: Floats, expected: Floats | None = None
    ) -> Self:
        """`expected` is for players who differ in skill, and so win less often than `bots`."""
        around = skills[:, None] + [-_SLOPE_STEP, 0, _SLOPE_STEP]
        below, bots, above = odds.curves.at(around).T
        moved = np.array([each.at(skills[:, None])[:, 0] for each in odds.replicates])
        luck = moved.var(axis=0) + _LEAST_BOT_ERROR**2
        gaps = Gaps.of(people, bots if expected is None else expected, luck)
        return cls(gaps, skills, bots, (above - below) / (2 * _SLOPE_STEP))

    @property
    def offsets(self) -> list[Estimate]:
        means, errors = self.gaps.offsets
        reach = normal_quantile(CONFIDENCE) * errors
        ends = np.array([means, means - reach, means + reach, errors]).round(3) + 0.0
        return [Estimate(*each) for each in ends.T.tolist()]

    def for_skills(self, higher: Floats) -> Self:
        """The same games, seen as those of players whose skill on each level is so much higher."""
        rise = self.slopes * higher
        return replace(
            self, gaps=self.gaps.less(rise), skills=self.skills + higher, bots=self.bots + rise
        )


def fit_one_skill(people: PlayRecord, odds: SmoothOdds, skill: float) -> LevelFit:
    return LevelFit.of(people, odds, np.full(len(people.games), skill))


def odd_levels(
    people: PlayRecord, ladder: Ladder, odds: SmoothOdds, skill: float
) -> NDArray[np.bool_]:
    """The levels that lie far out from the one skill that suits the rest. It starts at `skill`."""
    for _ in range(_MOST_ROUNDS):
        levels = fit_one_skill(people, odds, skill)
        (change,), _ = levels.gaps.common_cause(levels.slopes[None], np.zeros(1), np.ones(1))
        moved = np.clip(
            skill + np.clip(change, -_LONGEST_STEP, _LONGEST_STEP), 0, ladder.skills[-1]
        )
        if abs(moved - skill) < _SETTLED:
            break
        skill = float(moved)
    return levels.gaps.odd


def fit_population(
    people: PlayRecord, model: PopulationModel, start: Floats
) -> tuple[PopulationModel, Floats, LevelFit]:
    """The model with its levels shifted, its best parameters, and the levels.

    If the bots' luck and the people's explain all gaps, the model stays as it is.
    """
    best = model.best(start)
    levels = _levels_of(people, model, best)
    if not levels.gaps.beyond_chance:
        return model, best, levels
    places = model.histories.places
    for _ in range(_MOST_ROUNDS):
        # Any skill fits the games equally well if all offsets move against it. So the skill is the
        # one that leaves most offsets near zero, and the likelihood is left to find the spread.
        moved, variances = _centred(model, best, levels)
        change = moved - best
        gaps = levels.gaps.less(levels.slopes * (change[0] + change[2] * places))
        model = model.shifted(gaps.shifts, variances)
        before, best = best, model.best(moved)
        levels = _levels_of(people, model, best)
        change = best - before
        if max(abs(change[0]), abs(change[0] + change[2] * places[-1])) < _SETTLED:
            break
    return model, best, levels


def _levels_of(people: PlayRecord, model: PopulationModel, best: Floats) -> LevelFit:
    shares, skills = attempts_by_skill(model, best), model.skills(best[2])
    rates = dot(shares, expit(model.odds.curves.at(skills) + model.shifts[:, None]))
    expected = logit(rates.clip(1e-12, 1 - 1e-12)) - model.shifts
    return LevelFit.of(people, model.odds, dot(shares, skills), expected)


def _centred(model: PopulationModel, best: Floats, levels: LevelFit) -> tuple[Floats, Floats]:
    """The parameters that leave the offsets neither high nor low, and with no trend."""
    places, scales = model.histories.places, model.scales
    effects = np.array([levels.slopes, np.zeros(len(places)), levels.slopes * places])
    usual = (model.centre - best) * [1, 0, 1]
    change, variances = levels.gaps.common_cause(effects, usual, scales)
    if best[2] + change[2] < 0:
        # Nobody unlearns, so the mean is left to explain what it can.
        gaps = levels.gaps.less(effects[2] * -best[2])
        (mean,), _ = gaps.common_cause(effects[:1], usual[:1], scales[:1])
        change = np.array([mean, 0, -best[2]])
    change /= max(abs(change[0]) / _LONGEST_STEP, 1)
    return np.clip(best + change, model.low, model.high), variances * [1, 0, 1]
