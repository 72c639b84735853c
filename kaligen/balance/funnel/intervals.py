"""A funnel's intervals, from replicates of the bots' luck and draws of the offsets' errors."""

import hashlib
import math

import numpy as np
from scipy.special import expit, logit, ndtri

from kaligen.measure.intervals import CONFIDENCE, Estimate, Floats, student_quantile
from kaligen.measure.ladder import balanced_signs

PLACES = 6
"""Figures keep this many decimals, since the last digits of a logarithm differ between CPUs."""

REPLICATES = 128
# This many wins and as many losses are added, so that a level that was never lost has an error too.
_ADDED_GAMES = 2
_TINY = 1e-12
_NORMAL = ndtri((np.arange(REPLICATES) + 0.5) / REPLICATES)


def replicates(wins: Floats, games: Floats) -> Floats:
    """Win rates by [replicate, level, rung], as the bots' luck might have made them.

    The first replicate is as measured. The second, the centre, is pulled a little away from 0 and
    1. Each of the others is the centre with every rate moved up or down by its standard error.
    """
    tries = games + 2 * _ADDED_GAMES
    centre = (wins + _ADDED_GAMES) / tries
    moves = balanced_signs(REPLICATES, *wins.shape) * np.sqrt(centre * (1 - centre) / tries)
    return np.concatenate([[wins / games, centre], centre + moves])


def normal_draws(place: int) -> Floats:
    """Evenly spaced normal quantiles, in an order that is that level's own on every machine."""
    keys = np.frombuffer(hashlib.shake_128(b"%d" % place).digest(4 * REPLICATES), "<u4")
    draws: Floats = _NORMAL[keys.argsort(kind="stable")]
    return draws


def estimate(shares: Floats, confidence: float = CONFIDENCE) -> Estimate:
    """A share with its interval, from its value in each of the `replicates` and then of any draws.

    An offset's error can be too large for a share to follow it in a straight line. So the draws
    give their own percentiles, and each side of the interval joins those to the bots' luck.
    """
    odds, end = logit(shares.clip(_TINY, 1 - _TINY)), 2 + REPLICATES
    measured, centre, moved, drawn = odds[0], odds[1], odds[2:end], odds[end:]
    reach = student_quantile(confidence, REPLICATES - 1) * moved.std()
    # A share is not linear in the win rates, so their noise biases it. The moved replicates show
    # by how much, and the interval is stretched to cover the corrected value.
    unbiased = measured - (moved.mean() - centre)
    ends = min(measured, centre, unbiased) - reach, max(measured, centre, unbiased) + reach
    error = float(shares[2:end].std())
    if drawn.size:
        tails = np.quantile(drawn, [(1 - confidence) / 2, (1 + confidence) / 2], method="hazen")
        below, above = np.hypot(ends - measured, ((tails - measured) * [-1, 1]).clip(0))
        ends, error = (measured - below, measured + above), math.hypot(error, shares[end:].std())
    value, low, high = (round(float(each), PLACES) for each in (shares[0], *expit(ends)))
    return Estimate(value, min(low, value), max(high, value), error)
