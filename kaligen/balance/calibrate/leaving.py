"""Who has left, as against who is still playing; and how often players leave after a win."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kaligen.balance.calibrate.histories import Histories
from kaligen.measure.intervals import Estimate, Floats, binomial_rate

# A player has left if they have been away for longer than this share of players ever paused.
_PAUSES = 0.99
# More players than this many times the usual were last seen on a day, if some are still playing.
_CROWDED = 1.5


@dataclass(frozen=True)
class Leaving:
    """Each array has a value for each entry of the histories."""

    known: NDArray[np.bool_]
    """Whether the entry is old enough to tell if the player went on from it."""
    left: NDArray[np.bool_]
    """Whether it is known to be the player's last."""
    away: float | None = None
    """The days of absence after which a player has left. None if there are no dates."""
    playing: int = 0
    """How many players were seen since then."""

    @classmethod
    def of(cls, histories: Histories) -> Self:
        seen, everything = histories.seen, np.ones(len(histories.players), bool)
        if seen is None or not (span := histories.last_date - np.nanmin(seen)):
            return cls(everything, histories.is_last)
        absences = histories.last_date - histories.last_seen
        pauses = _longest_pauses(histories, seen)
        usual = np.quantile(pauses, _PAUSES) if pauses.any() else _crowded_days(absences)
        away = float(min(usual, span / 2))
        playing = absences <= away
        unsure = histories.is_last & playing[histories.players]
        # Of recent levels, only those that players went on from could be counted, which would
        # make people seem more patient than they are. So all recent levels are left out.
        recent = (histories.last_date - seen <= away) & pauses.any()
        known = ~(recent | unsure)
        return cls(known, histories.is_last & known, away, int(playing.sum()))


def _longest_pauses(histories: Histories, seen: Floats) -> Floats:
    """Each player's most days from one level's last game to the next level's."""
    pauses = np.zeros(histories.count)
    goes_on = ~histories.is_last[:-1]
    np.fmax.at(pauses, histories.players[:-1][goes_on], np.diff(seen)[goes_on])
    return pauses


def _crowded_days(absences: Floats) -> float:
    """With one date for each player, those who still play show as a crowd on the last days."""
    days = np.floor(absences[np.isfinite(absences)])
    values, players = np.unique(days, return_counts=True)
    is_usual = players <= _CROWDED * np.median(players)
    return float(absences[absences < max(values[is_usual.argmax()], 1)].max())


def fit_boredom(histories: Histories, leaving: Leaving) -> Estimate | None:
    """The share of wins after which the player left. It needs dates, and levels played in order."""
    wins = leaving.known & histories.could_go_on
    if leaving.away is None or not histories.retry or not wins.any():
        return None
    rate = binomial_rate(int((wins & leaving.left).sum()), int(wins.sum()))
    return Estimate(*(round(each or 0, 5) for each in (rate.value, rate.low, rate.high)))
