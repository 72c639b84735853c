"""What each of many players did on each level."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kaligen.measure.histogram import Integers
from kaligen.measure.intervals import Floats

FEWEST_PLAYERS = 5
# What "most" players do may have this share of exceptions.
_EXCEPTIONS = 0.2


@dataclass(frozen=True)
class Histories:
    """An entry for each pair of a player and a level, in the order of players and then levels."""

    players: Integers
    """Each entry's player, numbered from 0."""
    levels: Integers
    wins: Floats
    losses: Floats
    places: Integers
    """Each level's place in the pack, counted from 0 at the first level that was played."""
    one_in: int = 1
    """One player in this many was kept. It is above 1 if there were too many to keep all."""
    seen: Floats | None = None
    """When each entry's player last played its level, in days since 1970, with the time of day as
    a fraction if the table has it. None without dates, and NaN for an entry whose rows have none.

    `last_date - last_seen` is how many days each player had been away when the table ended. One
    who has been away only briefly may still be playing. A table may have a single date.
    """

    @classmethod
    def of(
        cls,
        players: NDArray[Any],
        levels: Integers,
        games: Integers,
        wins: Integers,
        places: Integers,
        one_in: int = 1,
        days: Floats | None = None,
    ) -> Self | None:
        """Sum the rows by player and level. None if the players are too few for a population."""
        played = (games > 0) | (wins > 0)
        names, numbers = np.unique(players[played], return_inverse=True)
        if len(names) < FEWEST_PLAYERS:
            return None
        pairs, rows = np.unique(numbers * len(places) + levels[played], return_inverse=True)
        tried, won = (np.bincount(rows, each[played]) for each in (games, wins))
        # A game that was begun before the data starts has a win and no attempt.
        counts = np.maximum(np.array([won, tried - won], np.float64), 0)
        whose, where = np.divmod(pairs, len(places))
        seen = None
        if days is not None and np.isfinite(days[played]).any():
            seen = np.full(len(pairs), np.nan)
            np.fmax.at(seen, rows, days[played])
        return cls(whose, where, counts[0], counts[1], places - places[0], one_in, seen)

    @property
    def count(self) -> int:
        return int(self.players[-1]) + 1

    @property
    def could_go_on(self) -> NDArray[np.bool_]:
        """Whether each entry is of a level that was won, and that is not the last."""
        won: NDArray[np.bool_] = (self.wins > 0) & (self.levels < self.levels.max())
        return won

    @cached_property
    def last_seen(self) -> Floats:
        """Each player's latest date, as in `seen`. It is NaN for a player who has none."""
        latest = np.full(self.count, np.nan)
        if self.seen is not None:
            np.fmax.at(latest, self.players, self.seen)
        return latest

    @property
    def last_date(self) -> float:
        """The latest date of any player, or NaN if there is none."""
        return float(np.fmax.reduce(self.last_seen))

    @cached_property
    def is_last(self) -> NDArray[np.bool_]:
        """Whether each entry is its player's furthest level."""
        return np.append(self.players[1:] != self.players[:-1], True)

    @cached_property
    def begin_together(self) -> bool:
        """Whether most players are seen from the first level on. In one week's export, few are."""
        is_first = np.append(True, self.is_last[:-1])
        return bool((self.levels[is_first] > self.levels.min()).mean() <= _EXCEPTIONS)

    @cached_property
    def retry(self) -> bool:
        """Whether most players try a level until they win it or leave, and then never again."""
        replayed = (self.wins > 1).sum() > _EXCEPTIONS * (self.wins > 0).sum()
        earlier = self.wins[~self.is_last]
        skipped = (earlier == 0).sum() > _EXCEPTIONS * len(earlier)
        return bool((self.wins + self.losses > 1).any() and not replayed and not skipped)
