"""The log-normal distribution of patience that best explains who left, and who stayed."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from kaligen.balance.calibrate.histories import Histories
from kaligen.balance.calibrate.leaving import Leaving
from kaligen.balance.calibrate.newton import curvature, maximise
from kaligen.balance.funnel.file import MAX_PATIENCE, MAX_PATIENCE_SPREAD
from kaligen.measure.intervals import CONFIDENCE, Estimate, Floats, normal_quantile
from kaligen.measure.linear import invert_definite

FEWEST_LEAVERS = 20

# A small audience has enough leavers only if unusually many left, so it seems less patient than it
# is. Its interval therefore reaches this many standard errors, which fall to the usual number.
_FIRST_REACH, _MANY_LEAVERS = 3.5, 50
_STEPS = np.array([1e-3, 1e-3])
_LOW, _HIGH = np.log([1, 0.01]), np.log([MAX_PATIENCE, MAX_PATIENCE_SPREAD])


@dataclass(frozen=True)
class PatienceFit:
    median: Estimate
    spread: Estimate
    leavers: int


def fit_patience(histories: Histories, leaving: Leaving) -> PatienceFit | None:
    """None unless players retry until they win, and enough stop on a level that they never won.

    A leaver's patience is their losses on that last level. Of anyone else it is known only that
    their patience exceeds their longest run of losses.
    """
    if not histories.retry or not histories.places.any():
        return None
    gave_up = leaving.left & (histories.wins == 0)
    runs = np.where(histories.wins > 0, np.ceil(histories.losses / histories.wins.clip(1)), 0)
    endured, last = np.zeros((2, histories.count))
    np.maximum.at(endured, histories.players, runs * leaving.known)
    last[histories.players[gave_up]] = histories.losses[gave_up]
    # A player who sat through as many losses on an earlier level must have had another reason.
    left = last > endured
    if left.sum() < FEWEST_LEAVERS:
        return None
    losses, leavers = np.unique(last[left], return_counts=True)
    survived, stayers = np.unique(endured[~left], return_counts=True)

    def likelihood(parameters: Floats) -> float:
        def beyond(count: Floats) -> Floats:
            scores = (parameters[0] - np.log(count + 0.5)) / np.exp(parameters[1])
            return np.where(count > 0, ndtr(scores), 1)

        chances = np.concatenate([beyond(losses - 1) - beyond(losses), beyond(survived)])
        return float((np.concatenate([leavers, stayers]) * np.log(chances.clip(1e-12))).sum())

    best = maximise(likelihood, np.log([np.median(last[left]), 0.7]), _STEPS, _LOW, _HIGH)
    errors = np.sqrt(np.diag(invert_definite(curvature(likelihood, best, _STEPS))))
    reaches = _FIRST_REACH, normal_quantile(CONFIDENCE)
    reach = np.interp(left.sum(), (FEWEST_LEAVERS, _MANY_LEAVERS), reaches) * errors
    ends = np.exp(np.clip([best, best - reach, best + reach], _LOW, _HIGH)).round(2)
    # If all leave after the same number of losses, the likelihood is flat and gives no interval.
    is_known = np.isfinite(errors).all() and len(losses) > 1
    median, spread = (Estimate(*each[: 3 if is_known else 1]) for each in ends.T.tolist())
    return PatienceFit(median, spread, int(left.sum()))
