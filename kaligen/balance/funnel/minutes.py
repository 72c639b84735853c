"""How long an audience plays: its attempts, times the bots' moves, times its seconds for a move."""

from typing import NamedTuple

import numpy as np

from kaligen.balance.funnel.members import Members, mean_attempts
from kaligen.balance.funnel.sample import FunnelSample
from kaligen.measure.intervals import Floats
from kaligen.measure.ladder import Curves
from kaligen.measure.tally import Tally

_PLACES = 3


class Minutes(NamedTuple):
    """All are means. One that would be over nobody is None."""

    levels: list[float | None]
    """For those who reach each level, until they win it or leave."""
    to_finish: float | None
    """The whole pack, for those who finish it."""
    played: float | None
    """For all who start, until they finish or leave."""


def minutes_of(sample: FunnelSample, seconds_per_move: float) -> Minutes:
    def mean(moves: Floats, shares: Floats) -> float | None:
        if not shares.any():
            return None
        return round(float(np.average(moves, weights=shares)) * seconds_per_move / 60, _PLACES)

    members = Members.of(sample.audience)
    # Wins and losses are timed apart, since an offset changes how many there are of each.
    lengths = np.stack([_mean_moves(each.tally) for each in sample.samples], axis=-1)
    levels, played = [], 0.0
    finishing = to_finish = np.zeros(1)
    for index, visit in enumerate(sample.visits(replicated=False)):
        win, loss = Curves(sample.rungs, lengths[:, index]).at(members.skills_at(index))[..., None]
        arriving, passing, patience = visit.arriving[0], visit.passing[0], visit.patience
        losses = mean_attempts(visit.win_rates[0], patience, passing) - passing
        moves = passing * win + losses * loss
        levels.append(mean(moves, arriving))
        played += (levels[-1] or 0) * float(arriving.sum())
        # Those who leave have lost as often as their patience allows. The other losses led to wins.
        before_a_win = (losses - (1 - passing) * patience) / np.maximum(passing, 1e-300)
        to_finish = to_finish + win + before_a_win.clip(0, patience - 1) * loss
        finishing = arriving * passing
    return Minutes(levels, mean(to_finish, finishing), round(played, _PLACES))


def _mean_moves(tally: Tally) -> Floats:
    """Of a win and of a loss, by level. Where the bot had none, that of all its games."""
    games, wins, in_wins = (tally.levels[name] for name in ("games", "won", "win_moves"))
    usual = tally.level_means("moves")
    sums, counts = np.array([in_wins, usual * games - in_wins]), np.array([wins, games - wins])
    return np.where(counts > 0, sums / np.maximum(counts, 1), usual)
