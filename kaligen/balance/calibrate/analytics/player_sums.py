"""Each player's games on each level, summed in bounded memory."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kaligen.balance.calibrate.analytics.cells import hashed, is_somebody
from kaligen.balance.calibrate.analytics.dates import read_days
from kaligen.measure.intervals import Floats

MOST_PLAYERS = 20_000
MOST_PAIRS = 200_000
"""A pair is a player and a level. Beyond either limit, a fair sample of the players is kept."""

Sums = NDArray[np.int64]


class PlayerSums:
    """A player is kept if the hash of their name is small enough, whatever the rows' order."""

    def __init__(self) -> None:
        self.players = np.empty(0, np.uint64)
        self.levels = np.empty(0, np.int64)
        self.sums = np.empty((0, 4), np.int64)
        self.days = np.empty((0, 2))
        self.one_in = 1
        self._waiting: list[tuple[NDArray[np.uint64], Sums, Sums, Floats]] = []

    def add(self, names: pa.Array, levels: Sums, sums: Sums, dates: pa.Array | None) -> None:
        players = hashed(names)
        # Rows with no player count for their level, but must not pass for one tireless player.
        kept = self._is_kept(players) & is_somebody(names)
        days = np.full((kept.sum(), 2), np.nan)
        if dates is not None and kept.any():
            coded = dates.filter(kept).dictionary_encode()
            days = read_days(coded.dictionary)[coded.indices]
        self._waiting.append((players[kept], levels[kept], sums[kept], days))
        if sum(len(each[0]) for each in self._waiting) > MOST_PAIRS:
            self.merge()

    def merge(self) -> None:
        """Fold the waiting rows into the sums, and halve the sample until it fits the limits."""
        parts = zip((self.players, self.levels, self.sums, self.days), *self._waiting, strict=True)
        players, levels, sums, days = map(np.concatenate, parts)
        self._waiting = []
        if not len(players):
            return
        order = np.lexsort((levels, players))
        players, levels = players[order], levels[order]
        is_new = np.append(True, (players[1:] != players[:-1]) | (levels[1:] != levels[:-1]))
        sums = np.add.reduceat(sums[order], np.flatnonzero(is_new))
        days = np.fmax.reduceat(days[order], np.flatnonzero(is_new))
        players, levels = players[is_new], levels[is_new]
        while len(players) > MOST_PAIRS or len(np.unique(players)) > MOST_PLAYERS:
            self.one_in *= 2
            kept = self._is_kept(players)
            players, levels, sums, days = players[kept], levels[kept], sums[kept], days[kept]
        self.players, self.levels, self.sums, self.days = players, levels, sums, days

    def _is_kept(self, players: NDArray[np.uint64]) -> NDArray[np.bool_]:
        return players <= np.uint64((2**64 - 1) // self.one_in)
