"""Made-up audiences, whose skill and patience are known, and the tables that they would leave."""

import numpy as np

from kaligen.balance.calibrate.histories import Histories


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


def histories_of(rows, levels):
    return Histories.of(*rows.T, places=np.arange(levels))
