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
# A break may be this many times as likely after a loss as after a win.
_LOSS_TO_WIN_STOPS = 2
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
    endured, last = _longest(histories, runs * leaving.known), np.zeros(histories.count)
    last[histories.players[gave_up]] = histories.losses[gave_up]
    # A player who sat through as many losses on an earlier level must have had another reason.
    left = last > endured
    if left.sum() < FEWEST_LEAVERS:
        return None
    ends = _fit(last[left], endured[~left], np.array([np.median(last[left]), 0.7]))
    # Those who still play make that fit lean low. So its interval is stretched to take in a second
    # fit, which gives them the benefit of the doubt.
    if leaving.away is None:
        stops = min(_LOSS_TO_WIN_STOPS * _stops_after_wins(histories), 1)
        other = _fit(last[left], endured[~left], ends[0], stops)
    else:
        # The longer a run of losses, the likelier it is to be under way when the known games end.
        was_begun = leaving.known | np.append(True, (leaving.known | histories.is_last)[:-1])
        runs = np.where(histories.wins > 0, runs, histories.losses - 1)
        other = _fit(last[left], _longest(histories, runs * was_begun)[~left], ends[0])
    ends[1:] = np.fmin(ends[1], other[1]), np.fmax(ends[2], other[2])
    # If all leave after the same number of losses, the likelihood is flat and gives no interval.
    is_known = np.isfinite(ends).all() and np.ptp(last[left]) > 0
    median, spread = (Estimate(*each[: 3 if is_known else 1]) for each in ends.T.tolist())
    return PatienceFit(median, spread, int(left.sum()))


def _longest(histories: Histories, runs: Floats) -> Floats:
    longest = np.zeros(histories.count)
    np.maximum.at(longest, histories.players, runs)
    return longest


def _stops_after_wins(histories: Histories) -> float:
    """The share of wins that end a player's games, as boredom or the table's end does."""
    wins = histories.could_go_on
    return float((wins & histories.is_last).sum() / max(wins.sum(), 1))


def _fit(last: Floats, endured: Floats, start: Floats, stops: float = 0) -> Floats:
    """The median and the spread, then their lower ends, then their upper ends.

    `stops` is the chance that the games of a player who has patience left end after a loss.
    """
    losses, leavers = np.unique(last, return_counts=True)
    survived, stayers = np.unique(endured, return_counts=True)

    def likelihood(parameters: Floats) -> float:
        def beyond(count: Floats) -> Floats:
            scores = (parameters[0] - np.log(count + 0.5)) / np.exp(parameters[1])
            return np.where(count > 0, ndtr(scores), 1)

        ended = beyond(losses - 1) - (1 - stops) * beyond(losses)
        chances = np.concatenate([ended, beyond(survived)])
        return float((np.concatenate([leavers, stayers]) * np.log(chances.clip(1e-12))).sum())

    best = maximise(likelihood, np.log(start), _STEPS, _LOW, _HIGH)
    errors = np.sqrt(np.diag(invert_definite(curvature(likelihood, best, _STEPS))))
    reaches = _FIRST_REACH, normal_quantile(CONFIDENCE)
    reach = np.interp(len(last), (FEWEST_LEAVERS, _MANY_LEAVERS), reaches) * errors
    ends: Floats = np.exp(np.clip([best, best - reach, best + reach], _LOW, _HIGH)).round(2)
    return ends
