"""The normal distribution of skill that best explains many players' games.

Each player has one unknown skill, which may grow along the pack. When a player stops depends only
on their results, so retrying and quitting do not bias the likelihood, as they do a pooled rate.
"""

import math
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import chdtri, expit, ndtr

from kaligen.balance.calibrate.histories import Histories
from kaligen.balance.calibrate.newton import curvature, maximise, slopes
from kaligen.measure.intervals import (
    CONFIDENCE,
    Estimate,
    Floats,
    normal_quantile,
    student_quantile,
)
from kaligen.measure.ladder import Curves, Ladder
from kaligen.measure.linear import dot, invert_definite
from kaligen.measure.smoothing import SmoothOdds
from kaligen.players.player import MAX_SKILL

# A player's unknown skill is summed over a grid of skills, the nodes, which lie this far apart.
_NODE_STEP = 0.0125
# This is added to the variance, so that the likelihood is smooth even if all players are alike.
_BLUR = (_NODE_STEP / 2) ** 2
# A win and a loss each have at least this chance, since people slip where bots never do.
_SURPRISE = 0.001
_WIDEST = 0.6
_FEWEST_PARTS, _MOST_PARTS = 5, 20
# If the mean's interval reaches further than this, the likelihood's curvature is no guide to it.
_LONGEST_REACH = 0.25
# The prior expects skill to grow by no more than about this much a level, and over the whole pack.
_USUAL_LEARNING, _USUAL_GROWTH = 0.004, 0.15


@dataclass(frozen=True)
class SkillFit:
    mean: Estimate
    """The mean skill at the first level that was played."""
    spread: Estimate
    learning: Estimate | None
    """None if the levels have no order."""
    share_at_top: float
    """The share of players at or above the highest skill that the bots played."""


class PopulationModel:
    """The parameters are the mean of skill, its variance, and the skill gained with each level."""

    def __init__(self, histories: Histories, ladder: Ladder) -> None:
        self.histories, self._rungs = histories, ladder.skills
        self._nodes = np.linspace(0, ladder.skills[-1], round(ladder.skills[-1] / _NODE_STEP) + 1)
        self.odds, levels = SmoothOdds.of(ladder), len(histories.places)
        self.shifts = np.zeros(levels)
        """What is added to the bots' log-odds on each level."""
        self._least_variances = np.zeros(3)
        columns = np.concatenate([histories.levels, histories.levels + levels])
        entries = np.concatenate([histories.wins, histories.losses])
        self.counts = csr_array(
            (entries, (np.tile(histories.players, 2), columns)), (histories.count, 2 * levels)
        )
        """A row for each player, with the wins on each level and then the losses."""
        self._span = int(histories.places[-1])
        learning = min(_USUAL_LEARNING, _USUAL_GROWTH / max(self._span, 1))
        # The prior is weak. It is there so that data which tells nothing still has one best fit.
        self.centre, self.scales = np.array([0.6, 0, 0]), np.array([1, 0.2, learning])
        self._steps = np.array([2e-4, _BLUR / 4, learning / 200])
        self.low, self.high = np.zeros(3), np.array([MAX_SKILL, _WIDEST**2, 10 * learning])

    def shifted(self, shifts: Floats, variances: Floats | None = None) -> Self:
        """`variances` are those that fitting the shifts leaves in the parameters."""
        other = copy(self)
        other.shifts = shifts
        other._least_variances = np.zeros(3) if variances is None else variances
        return other

    def best(self, start: Floats, used: NDArray[np.bool_] | None = None) -> Floats:
        """The parameters that best explain the games on the `used` levels, or on all levels."""
        return maximise(_Likelihood(self, used).total, start, self._steps, self.low, self.high)

    def fit(self, best: Floats) -> SkillFit:
        mean, variance, learning = best.tolist()
        errors, players = self._errors(best), self.histories.count
        reach = errors * student_quantile(CONFIDENCE, min(players, len(self.odds.replicates)) - 1)
        # With few players a variance has a lopsided interval, so its shape is chi-squared's.
        tails = chdtri(players - 1, np.array([1 - CONFIDENCE, 1 + CONFIDENCE]) / 2)
        ends = variance + errors[1] * math.sqrt((players - 1) / 2) * ((players - 1) / tails - 1)
        ends = min(ends[0], variance - reach[1]), max(ends[1], variance + reach[1])
        means = mean - reach[0], mean + reach[0]
        if reach[0] > _LONGEST_REACH:
            means, ends = self._profile_bounds(best, 0), self._profile_bounds(best, 1)
        spreads = np.sqrt(np.clip([variance, *ends], 0, _WIDEST**2))
        grown = mean + learning * self._span / 2
        return SkillFit(
            _rounded(np.clip([mean, *means], 0, MAX_SKILL), 3),
            _rounded(spreads, 3),
            _rounded(np.maximum([learning, learning - reach[2], learning + reach[2]], 0), 5)
            if self._span
            else None,
            float(ndtr((grown - self._rungs[-1]) / math.sqrt(variance + _BLUR))),
        )

    def _profile_bounds(self, best: Floats, which: int) -> tuple[float, float]:
        """The furthest values of one parameter that the data allows, whatever the others are.

        If nearly all games end alike, the likelihood is flat on one side and steep on the other.
        """
        total = _Likelihood(self).total
        least = total(best) - student_quantile(CONFIDENCE, self.histories.count - 1) ** 2 / 2

        def is_allowed(value: float) -> bool:
            start, low, high = (each.copy() for each in (best, self.low, self.high))
            start[which] = low[which] = high[which] = value
            return total(maximise(total, start, self._steps, low, high)) >= least

        def furthest(outside: float) -> float:
            inside = outside if is_allowed(outside) else best[which]
            while abs(outside - inside) > self.high[which] / 500:
                middle = (inside + outside) / 2
                inside, outside = (middle, outside) if is_allowed(middle) else (inside, middle)
            return outside

        return furthest(self.low[which]), furthest(self.high[which])

    def _errors(self, best: Floats) -> Floats:
        """The parameters' standard errors.

        They count which players happened to come, those players' luck, and the bots' luck.
        """
        likelihood = _Likelihood(self)
        scores = slopes(likelihood.by_player, best, self._steps)
        scores -= scores.mean(axis=1, keepdims=True)
        people = _products(scores, scores) + np.diag(self.scales**-2.0)
        others = (_Likelihood(self, None, curves) for curves in self.odds.replicates)
        shifts = np.array([slopes(other.total, best, self._steps) for other in others]).T
        shifts -= shifts.mean(axis=1, keepdims=True)
        spread = invert_definite(curvature(likelihood.total, best, self._steps))
        # At a bound the likelihood need not have a peak, and its curvature then has no inverse.
        if not np.isfinite(spread).all():
            spread = invert_definite(people)

        def variances(of_scores: Floats) -> Floats:
            return np.diag(_products(_products(spread, of_scores), spread))

        # There are two estimates of the variance, and the larger is taken. The one from how much
        # players disagree (the sandwich estimator) holds even if skill is not normal, but is too
        # small with few players. The one from the curvature alone relies on the model.
        own = np.maximum(variances(people), np.diag(spread))
        own += variances(_products(shifts, shifts) / len(self.odds.replicates))
        between = np.maximum(self._between_levels(best, variances), self._least_variances)
        errors: Floats = np.sqrt(np.maximum(own, between))
        return errors

    def _between_levels(self, best: Floats, variances: Callable[[Floats], Floats]) -> Floats:
        """People find some levels harder than the bots do, which no number of players evens out.

        This is a jackknife: how far the fit would move without each level, or set of levels.
        """
        levels = np.arange(len(self.histories.places))
        parts = min(len(levels), _MOST_PARTS)
        if parts < _FEWEST_PARTS:
            return np.zeros(len(best))
        others = (_Likelihood(self, levels % parts != part) for part in range(parts))
        pulls = np.array([slopes(other.total, best, self._steps) for other in others]).T
        pulls -= pulls.mean(axis=1, keepdims=True)
        # Few levels show their own spread only roughly, so the interval is Student's for them.
        widening = student_quantile(CONFIDENCE, parts - 1) / normal_quantile(CONFIDENCE)
        return variances(_products(pulls, pulls)) * widening**2

    def skills(self, learning: float) -> Floats:
        """By [level, node]: the skill on that level of a player who started at that node."""
        skills: Floats = self._nodes + learning * self.histories.places[:, None]
        return skills

    def win_rates(self, learning: float, curves: Curves | None = None) -> Floats:
        """The chance of a win by [level, node], for a player whose skill starts at that node."""
        odds = (curves or self.odds.curves).at(self.skills(learning)) + self.shifts[:, None]
        rates: Floats = _SURPRISE + (1 - 2 * _SURPRISE) * expit(odds)
        return rates

    def shares(self, mean: float, variance: float) -> Floats:
        """The share of players at each node. An end node takes all who lie beyond it."""
        edges = (self._nodes[:-1] + self._nodes[1:]) / 2
        scores = (edges - mean) / math.sqrt(variance + _BLUR)
        below, above = np.diff(ndtr(scores), prepend=0, append=1), ndtr(-scores)
        # Each tail is summed from its own end, since a difference of numbers near 1 loses digits.
        shares = np.where(self._nodes < mean, below, -np.diff(above, prepend=1, append=0))
        return np.asarray(shares.clip(1e-100), np.float64)

    def prior(self, parameters: Floats) -> float:
        return -float((((parameters - self.centre) / self.scales) ** 2).sum()) / 2

    def skills_of_players(self, best: Floats, used: NDArray[np.bool_] | None = None) -> Floats:
        """By [player, node]: how likely each skill is, given their games on the `used` levels."""
        weights = _Likelihood(self, used).table(best[2])[0] * self.shares(best[0], best[1])
        chances: Floats = weights / weights.sum(axis=1, keepdims=True)
        return chances


class _Likelihood:
    def __init__(
        self,
        model: PopulationModel,
        used: NDArray[np.bool_] | None = None,
        curves: Curves | None = None,
    ) -> None:
        self._model, self._curves = model, curves
        self._weights = 1 if used is None else np.tile(used, 2)[:, None]
        self._tables: dict[float, tuple[Floats, Floats]] = {}

    def table(self, learning: float) -> tuple[Floats, Floats]:
        """The likelihoods by [player, node], and the logarithm of each player's greatest.

        Each row is divided by its greatest, so that it does not underflow.
        """
        if learning not in self._tables:
            if len(self._tables) > 3:
                del self._tables[next(iter(self._tables))]
            rates = self._model.win_rates(learning, self._curves)
            # A sparse product is SciPy's own loop, with no BLAS in it.
            logs = self._model.counts @ (np.log(np.concatenate([rates, 1 - rates])) * self._weights)
            most = logs.max(axis=1)
            self._tables[learning] = np.exp(np.maximum(logs - most[:, None], -400)), most
        return self._tables[learning]

    def by_player(self, parameters: Floats) -> Floats:
        mean, variance, learning = parameters.tolist()
        chances, most = self.table(learning)
        logs: Floats = np.log((chances * self._model.shares(mean, variance)).sum(axis=1)) + most
        return logs

    def total(self, parameters: Floats) -> float:
        return float(self.by_player(parameters).sum()) + self._model.prior(parameters)


def _products(rows: Floats, others: Floats) -> Floats:
    """The dot product of each of `rows` with each of `others`."""
    products: Floats = dot(rows[:, None, :], others)
    return products


def _rounded(ends: Floats, places: int) -> Estimate:
    return Estimate(*(round(each, places) for each in ends.tolist()))
