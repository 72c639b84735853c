"""Each level's gap between people and bots, in log-odds, and how much of it to believe.

A gap is the level's offset, plus the bots' luck, plus the people's. Most offsets are taken to be
small, with a spread that the gaps themselves show. A few levels are odd, and may lie far out.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri, log_expit, softmax

from kaligen.balance.calibrate.matching import PlayRecord
from kaligen.measure.intervals import Floats, normal_quantile
from kaligen.measure.linear import dot, invert_definite

LEAST_SURPRISE = 0.5
"""An offset of this size turns a win rate of 50% into 38% or 62%."""

_ODD_SHARE, _ODD_SPREAD = 0.05, 2.0
# The spreads that the other levels may have. The prior on them is a half-normal of this scale.
_SPREADS, _USUAL_SPREAD = np.geomspace(0.02, 1.5, 24), 0.4
_SCORES = np.linspace(-8, 8, 65)
_WIDE = 3.0
# The chance that luck alone gives a pack a surprising level, or gaps beyond chance.
_FALSE_ALARM = 0.01
_ROUNDS = 12


@dataclass(frozen=True)
class Gaps:
    values: Floats
    people_luck: Floats
    """The variance that the people's luck adds to each gap."""
    bot_luck: Floats

    @classmethod
    def of(cls, people: PlayRecord, expected: Floats, bot_luck: Floats) -> Self:
        """`expected` is the log-odds with which these people would win if they were bots."""
        wins, losses = people.wins[:, None], (people.games - people.wins)[:, None]
        # A level that was never won, or never lost, has no log-odds. So each gap is averaged under
        # a wide prior, which is then divided out again.
        error = np.sqrt(1 / (wins + 0.5) + 1 / (losses + 0.5))
        odds = np.log((wins + 0.5) / (losses + 0.5)) + error * _SCORES
        gaps = odds - expected[:, None]
        logs = wins * log_expit(odds) + losses * log_expit(-odds) - (gaps / _WIDE) ** 2 / 2
        weights = softmax(logs, axis=1)
        mean = dot(gaps, weights)
        variance = dot((gaps - mean[:, None]) ** 2, weights)
        luck = 1 / np.maximum(1 / variance - _WIDE**-2, 1e-3)
        return cls(mean * luck / variance, luck, bot_luck)

    @property
    def _luck(self) -> Floats:
        return self.people_luck + self.bot_luck

    @cached_property
    def _prior(self) -> tuple[Floats, Floats]:
        """The variances of a usual offset and an odd one, and each level's chances of being so."""

        def logs(spreads: Floats) -> tuple[Floats, Floats]:
            variances = np.array([spreads**2, spreads**2 + _ODD_SPREAD**2])[:, :, None]
            shares, total = np.array([1 - _ODD_SHARE, _ODD_SHARE]), variances + self._luck
            densities = -(self.values**2 / total + np.log(total)) / 2
            return variances, np.log(shares)[:, None, None] + densities

        likelihood = np.logaddexp(*logs(_SPREADS)[1]).sum(axis=1)
        weights = softmax(likelihood + np.log(_SPREADS) - (_SPREADS / _USUAL_SPREAD) ** 2 / 2)
        variances, chances = logs(np.sqrt([dot(_SPREADS**2, weights)]))
        return variances[:, 0], softmax(chances[:, 0], axis=0)

    @property
    def _weights(self) -> Floats:
        variances, chances = self._prior
        weights: Floats = (chances / (variances + self._luck)).sum(axis=0)
        return weights

    @property
    def odd(self) -> NDArray[np.bool_]:
        """Whether each level lies far out from the rest. None does if a third of them would."""
        is_odd: NDArray[np.bool_] = (self._prior[1][1] > 0.5) & self.surprising
        return is_odd & bool(3 * is_odd.sum() < len(is_odd))

    @cached_property
    def offsets(self) -> tuple[Floats, Floats]:
        """The gaps shrunk towards zero, the more so the fewer the games; and their errors."""
        variances, chances = self._prior
        kept = variances / (variances + self._luck)
        means = (chances * kept * self.values).sum(axis=0)
        squares = chances * (kept * self._luck + (kept * self.values - means) ** 2)
        return means, np.sqrt(squares.sum(axis=0))

    @property
    def shifts(self) -> Floats:
        """What to add to the bots' log-odds as measured: the offsets, and their likely bad luck."""
        return self.values * (1 - self.people_luck * self._weights)

    @property
    def surprising(self) -> NDArray[np.bool_]:
        """Whether each offset is both large and beyond chance."""
        least = normal_quantile(1 - _FALSE_ALARM / len(self.values))
        is_sure = np.abs(self.values) > least * np.sqrt(self._luck)
        return is_sure & (np.abs(self.offsets[0]) >= LEAST_SURPRISE)

    @property
    def beyond_chance(self) -> bool:
        statistic = (self.values**2 / self._luck).sum()
        return bool(statistic > chdtri(len(self.values), _FALSE_ALARM) or self.surprising.any())

    def less(self, common: Floats | float) -> Self:
        return replace(self, values=self.values - common)

    def common_cause(self, effects: Floats, usual: Floats, scales: Floats) -> tuple[Floats, Floats]:
        """The change of some parameters that explains most of the gaps, and its variances.

        It is a regression in which odd levels count for little. `effects` says how each parameter
        moves each level's log-odds. The prior expects the `usual` change, give or take `scales`.
        """
        told = self.values[self._luck <= max(np.median(self._luck), LEAST_SURPRISE**2)]
        # Starting from the median keeps a few odd levels from passing for a wide spread.
        rest = self.less(float(np.median(told)))
        for _ in range(_ROUNDS):
            weighted = effects * rest._weights
            spread = invert_definite(dot(weighted[:, None], effects) + np.diag(scales**-2.0))
            change = dot(spread, dot(weighted, self.values) + usual / scales**2)
            rest = self.less(dot(effects.T, change))
        return change, np.diag(spread)
