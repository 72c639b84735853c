"""Each level's log-odds of a win along the dial, smoothed.

Noise in a level's curve would pass for differences between players, and a rung that was never lost
has no odds to add an offset to. So each curve is drawn towards the shape that the levels share, the
more strongly the fewer games it rests on.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from kaligen.measure.intervals import Floats
from kaligen.measure.ladder import Curves, Ladder, balanced_signs
from kaligen.measure.linear import solve_definite

# How far a level's curve is expected to stray from the shared one: in height, in its rise from
# one rung to the next, and in the change of that rise.
_STRAYING = (6.0, 0.4, 0.15)
_ROUNDS = 25
_LONGEST_STEP = 2
_REPLICATES = 64


class SmoothOdds(NamedTuple):
    """A curve for each level, and other such curves that the bots' luck might have given."""

    curves: Curves
    replicates: list[Curves]

    @classmethod
    def of(cls, ladder: Ladder) -> Self:
        odds, others = smooth_odds(ladder.win_rates.T, ladder.rung_games, _REPLICATES)
        return cls(Curves(ladder.skills, odds), [Curves(ladder.skills, each) for each in others])


def smooth_odds(rates: Floats, games: Floats, replicates: int) -> tuple[Floats, Floats]:
    """The smoothed log-odds by [level, rung], and replicates of them by [replicate, level, rung].

    `rates` are by [level, rung], and `games` by rung. Each replicate is a table that the bots' luck
    might have given instead.
    """
    levels, rungs = rates.shape
    penalty = np.zeros((rungs, rungs))
    for order, straying in enumerate(_STRAYING):
        rows = np.diff(np.eye(rungs), order, axis=0) / straying
        penalty += (rows[:, :, None] * rows[:, None, :]).sum(axis=0)
    shared = logit((rates.sum(axis=0) * games + 0.5) / (levels * games + 1))
    own = np.zeros(rates.shape)
    for _ in range(_ROUNDS):
        fitted = expit(shared + own)
        weights = games * fitted * (1 - fitted)
        system = penalty + weights[:, :, None] * np.eye(rungs)
        slope = games * (rates - fitted) - (own[:, None, :] * penalty).sum(axis=2)
        step = solve_definite(system, slope[:, :, None])[:, :, 0]
        own += step.clip(-_LONGEST_STEP, _LONGEST_STEP)
        # What all levels have in common belongs to the shared shape. Half a win and half a loss
        # keep it finite at a skill that never won or never lost.
        fitted, middle = expit(shared + own), expit(shared)
        surplus = (games * (rates - fitted)).sum(axis=0) + 0.5 - middle
        weight = (games * fitted * (1 - fitted)).sum(axis=0) + middle * (1 - middle)
        shared += (surplus / weight).clip(-_LONGEST_STEP, _LONGEST_STEP)
    # Luck that moves all levels together goes to the shared shape, where no penalty shrinks it.
    luck = balanced_signs(replicates, levels, rungs) * np.sqrt(weights)
    common = luck.sum(axis=1, keepdims=True) / (weights.sum(axis=0) + 1)
    sides = (luck - weights * common).transpose(1, 2, 0)
    moves = solve_definite(system, sides).transpose(2, 0, 1)
    return shared + own, shared + own + common + moves
