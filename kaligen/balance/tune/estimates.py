"""What each edit is thought to do, judged by its own games and by those of similar edits.

A board allows hundreds of edits, too many to play each well. Figures are on scales where the
noise of a sample depends only on its size: twice the arcsine of the root of a rate, and the
logarithm of any other figure.
"""

from collections.abc import Mapping
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from kaligen.balance.search.aim import Aim, Goal, Reached
from kaligen.balance.tune.allowed_edits import Option, asks_of
from kaligen.engine.level import KINDS, KNOTS, Level
from kaligen.engine.notation import Place, parse_square
from kaligen.measure.intervals import Floats

# The standard deviation of the effects of similar edits. On this scale, 0.02 is at most one
# percentage point of win rate.
_SPREADS = {"on a target": 0.2, "beside a target": 0.09, "elsewhere": 0.05}
# With fixed spawns any edit moves every later spawn, and so may do anything.
_FIXED_SPAWNS_SPREAD = 0.3
# An effect that was measured before the last edit may be off by this share of its size and of
# its spread.
_DRIFT = 0.3


def _scaled(goal: Goal, values: ArrayLike) -> Floats:
    if not goal.is_rate:
        return goal.to_scale(values)
    scaled: Floats = 2 * np.arcsin(np.sqrt(np.clip(values, 0, 1)))
    return scaled


def _unscaled(goal: Goal, scaled: Floats) -> Floats:
    return np.sin(scaled.clip(0, np.pi) / 2) ** 2 if goal.is_rate else goal.from_scale(scaled)


class EffectEstimates:
    """The estimated effects of the options on one board. Arrays are by [goal, option]."""

    def __init__(
        self,
        aim: Aim,
        level: Level,
        reached: Reached,
        options: list[Option],
        earlier: "EffectEstimates | None" = None,
    ) -> None:
        self._aim, self.level, self.options = aim, level, options
        self._base = self._scaled(reached)[:, None]
        asks = asks_of(level)
        sorts = [_sort_of(option, level, asks) for option in options]
        numbers = {sort: number for number, sort in enumerate(dict.fromkeys(sorts))}
        self._sorts = np.array([numbers[sort] for sort in sorts])
        is_fixed = level.spawns == "fixed" and level.rules.spawn_rate > 0
        spreads = [_FIXED_SPAWNS_SPREAD if is_fixed else _SPREADS[sort[0]] for sort in sorts]
        self._spreads = np.square(spreads) * [len(option) for option in options]
        self._weights = np.zeros((len(aim.goals), len(options)))
        self._sums = np.zeros((len(aim.goals), len(options)))
        if earlier and not is_fixed:
            self._inherit(earlier)

    def _inherit(self, earlier: "EffectEstimates") -> None:
        known = {option: at for at, option in enumerate(earlier.options) if earlier._weights[0, at]}
        ours = [at for at, option in enumerate(self.options) if option in known]
        theirs = [known[self.options[at]] for at in ours]
        effects = earlier._sums[:, theirs] / earlier._weights[:, theirs]
        drift = _DRIFT**2 * (earlier._effects()[0][:, theirs] ** 2 + self._spreads[ours])
        self._weights[:, ours] = 1 / (1 / earlier._weights[:, theirs] + drift)
        self._sums[:, ours] = effects * self._weights[:, ours]

    def add(self, index: int, reached: Reached) -> None:
        games = np.maximum(reached.games, 1)
        self._weights[:, index] += games
        self._sums[:, index] += games * (self._scaled(reached) - self._base[:, 0])

    def _scaled(self, reached: Reached) -> Floats:
        return np.array([*map(_scaled, self._aim.goals, reached.values)])

    def misses(self) -> Floats:
        """Each option's expected miss of the aim, in tolerances. Uncertainty adds to it."""
        effects, deviations = self._effects()
        ends = (self._base + effects + sign * deviations for sign in (-1, 1))
        misses = [self._aim.miss(map(_unscaled, self._aim.goals, end), 0) for end in ends]
        return np.round((misses[0] + misses[1]) / 2, 8)

    def chances(self, within: float) -> Floats:
        """The chance that each option comes within that many tolerances of the aim."""
        chances = np.ones(len(self.options))
        rows = zip(self._aim.goals, self._base, *self._effects(), strict=True)
        for goal, base, effects, deviations in rows:
            (low, high), room = goal.band(0), within * goal.tolerance
            ends = np.array([low - room, high + room])
            is_open = (ends <= goal.limits.low) | (ends >= goal.limits.high)
            scaled = np.where(is_open, [-99, 99], _scaled(goal, ends))
            below, above = (scaled[:, None] - base - effects) / deviations
            chances *= ndtr(above) - ndtr(below)
        return np.round(chances, 8)

    def _effects(self) -> tuple[Floats, Floats]:
        """Each effect's mean and standard deviation. The mean of its sort is the prior."""
        spreads, sorts = self._spreads, self._sorts
        shrunk = 1 + self._weights * spreads
        weights, sums = (
            np.array([np.bincount(sorts, row)[sorts] for row in each / shrunk])
            for each in (self._weights, self._sums)
        )
        certainty = weights + 1 / (2 * spreads)
        priors = spreads + 1 / certainty
        precisions = self._weights + 1 / priors
        return (self._sums + sums / certainty / priors) / precisions, 1 / np.sqrt(precisions)


def _sort_of(option: Option, level: Level, asks: Mapping[Place, str]) -> tuple[str, ...]:
    """Edits are of one sort if they make the same kind of change in the same kind of place."""
    edit = option[0]
    row, column = place = parse_square(edit.square)
    near = product(range(row - 1, row + 2), range(column - 1, column + 2))
    beside = "beside a target" if any(each in asks for each in near) else "elsewhere"
    letter, asked = level.board[row][column], asks.get(place)
    after = (edit.letter, asked) if edit.layer == "board" else (letter, edit.letter)
    return "on a target" if asked else beside, edit.layer, _role(letter, asked), _role(*after)


def _role(letter: str, asked: str | None) -> str:
    if letter in KINDS:
        return "fitting piece" if letter == asked else "piece"
    return letter if letter not in KNOTS[:-1] else "patterned knot"
