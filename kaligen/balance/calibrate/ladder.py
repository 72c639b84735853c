"""The bots' games at the rungs of the dial, on the levels that people played."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from kaligen.measure.counting import LOG_MOVES, LOG_UNIT
from kaligen.measure.intervals import Floats
from kaligen.measure.tally import Tally


@dataclass(frozen=True)
class Ladder:
    """Each array has a row per skill, and a column per level."""

    skills: Floats
    games: int
    """On each level, at each skill up to 1."""
    win_rates: Floats
    mean_lengths: Floats
    length_variances: Floats
    tallies: Sequence[Tally] = field(default=(), repr=False)

    @classmethod
    def of(cls, skills: Sequence[float], tallies: Sequence[Tally]) -> Self:
        return cls(
            np.array(skills),
            tallies[0].games_per_level,
            np.array([tally.level_means("won") for tally in tallies]),
            np.array([tally.level_means(LOG_MOVES) * LOG_UNIT for tally in tallies]),
            np.array([tally.level_variances(LOG_MOVES) * LOG_UNIT**2 for tally in tallies]),
            tuple(tallies),
        )

    @property
    def rung_games(self) -> Floats:
        """On each level, by skill. The costly skills may have had fewer."""
        games = [tally.games_per_level for tally in self.tallies] or [self.games] * len(self.skills)
        return np.array(games, np.float64)

    def games_at(self, skill: float) -> float:
        return float(np.interp(skill, self.skills, self.rung_games))

    def nearness(self, skill: float) -> Floats:
        """Each rung's share in a skill that lies between two."""
        return np.array([np.interp(skill, self.skills, rung) for rung in np.eye(len(self.skills))])

    def at(self, table: Floats, skill: float) -> Floats:
        """A row between the two nearest rungs."""
        row: Floats = (self.nearness(skill)[:, None] * table).sum(axis=0)
        return row
