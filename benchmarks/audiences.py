"""Made-up audiences, whose skill and patience are known, and the tables that they would leave."""

import numpy as np

from kaligen.balance.calibrate.histories import Histories
from kaligen.balance.calibrate.matching import PlayRecord
from kaligen.balance.calibrate.people import Evidence
from kaligen.measure.ladder import LOWER_RUNGS, Ladder

SITTING = 12


def play_through(random, audience, players, levels, win_rates):
    """Rows of player, level, attempts and wins. `win_rates(level, skills)` gives their chances."""
    skills = random.normal(audience.skill.mean, audience.skill.spread, players)
    patience = audience.patience.median * random.lognormal(0, audience.patience.spread, players)
    patience, staying, rows = np.maximum(np.round(patience), 1), np.arange(players), []
    for level in range(levels):
        chances = win_rates(level, skills[staying] + audience.learning * level)
        needed = random.geometric(np.clip(chances, 1e-9, 1))
        won, attempts = needed <= patience[staying], np.minimum(needed, patience[staying])
        rows.append(np.column_stack([staying, np.full(len(staying), level), attempts, won]))
        staying = staying[won & (random.uniform(size=len(staying)) >= audience.boredom)]
    return np.concatenate(rows).astype(np.int64)


def exported(random, rows, days):
    """The rows as a table would have them after so many days, with each row's date last.

    Players arrive evenly over those days. They play 12 games a sitting, and come back after a day
    or, with half the chance each time, a day more.
    """
    rows = rows[np.lexsort((rows[:, 1], rows[:, 0]))]
    players, attempts = rows[:, 0], rows[:, 2]
    before = np.cumsum(attempts) - attempts
    before -= before[np.searchsorted(players, players)]
    pauses = random.geometric(0.5, (players[-1] + 1, (before + attempts).max() // SITTING + 1))
    pauses[:, 0] = random.randint(days, size=len(pauses))
    dates = np.cumsum(pauses, axis=1)
    played = np.minimum(attempts, SITTING * (dates < days).sum(axis=1)[players] - before)
    last = dates[players, (before + played - 1) // SITTING]
    return np.column_stack([rows[:, :2], played, rows[:, 3] * (played == attempts), last])[
        played > 0
    ]


def histories_of(rows, levels):
    days = rows[:, 4].astype(float) if rows.shape[1] > 4 else None
    return Histories.of(*rows.T[:4], places=np.arange(levels), days=days)


def evidence_of(rows, levels, pooled=False):
    """`levels` are the levels themselves. With `pooled`, the table has no player column."""
    sums = (np.bincount(rows[:, 1], rows[:, column], len(levels)) for column in (2, 3))
    histories = None if pooled else histories_of(rows, len(levels))
    return Evidence(levels, np.empty(0), PlayRecord.of_wins(*sums), histories=histories)


def drawn_ladder(random, win_rates, games):
    """What bots might do at the lower rungs, given their true win rates by [rung, level]."""
    rates = random.binomial(games, win_rates) / games
    return Ladder(np.array(LOWER_RUNGS), games, rates, *np.ones((2, *rates.shape)))
