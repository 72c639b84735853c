"""Win rate by skill: bots play at some skills, the rungs, and those between are interpolated."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from kaligen.engine.records import LevelRecords
from kaligen.engine.seeds import Seed
from kaligen.measure.counting import LOG_MOVES, LOG_UNIT
from kaligen.measure.intervals import Floats
from kaligen.measure.sampler import Extension, Sample, extend_samples
from kaligen.measure.tally import Tally
from kaligen.players import Player, load_player
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers

LOWER_RUNGS = tuple(tenths / 10 for tenths in range(11))
UPPER_RUNGS = (1.25, 1.5, 1.75, 2.0)
"""A game at one of these costs up to 25 of `greedy`'s, so each is played only if it is needed."""
RUNGS = (*LOWER_RUNGS, *UPPER_RUNGS)


def bot_at(skill: float) -> Player:
    return load_player(f"skill={skill:g}")


def nearness(rungs: Sequence[float] | Floats, skills: ArrayLike) -> Floats:
    """How much each rung counts for each skill, with a first axis for the rung.

    A skill between two rungs is split between them, and the nearer rung gets more.
    """
    return np.array([np.interp(np.asarray(skills), rungs, row) for row in np.eye(len(rungs))])


class LadderSample:
    """The games of a bot at each rung, all on the same levels. More can be played at any time.

    With `own_spawns`, each rung meets spawns of its own, so the rungs' errors are independent.
    """

    def __init__(
        self,
        records: LevelRecords,
        rungs: Sequence[float],
        seed: Seed,
        purpose: str,
        *,
        own_spawns: bool = True,
        names: Sequence[str] = (),
        tracked: Sequence[str] = (),
    ) -> None:
        self._levels = len(records)
        purposes = (f"{purpose} {rung:g}" if own_spawns else purpose for rung in rungs)
        self.samples = [
            Sample(records, bot_at(rung), seed, own, names, tracked)
            for rung, own in zip(rungs, purposes, strict=True)
        ]

    @property
    def tallies(self) -> list[Tally]:
        return [sample.tally for sample in self.samples]

    def extend(self, games: Sequence[int], workers: Workers, progress: Progress = SILENT) -> None:
        """`games` gives, for each rung, how many more to play on each level."""
        progress.start("Playing the bots", sum(games) * self._levels)
        extend_samples(map(Extension, self.samples, games), workers, progress)

    def wins_and_games(self) -> tuple[Floats, Floats]:
        """Both are by [level, rung]."""
        wins, games = (
            np.stack([tally.levels[name] for tally in self.tallies], axis=1).astype(float)
            for name in ("won", "games")
        )
        return wins, games


@dataclass(frozen=True)
class Ladder:
    """What the bots did at each rung. The tables are by [rung, level].

    A game's length is the logarithm of its moves.
    """

    skills: Floats
    games: int
    """How many were played on each level, at each skill up to 1."""
    win_rates: Floats
    mean_lengths: Floats
    length_variances: Floats
    tallies: Sequence[Tally] = field(default=(), repr=False)

    @classmethod
    def of(cls, skills: Sequence[float], tallies: Sequence[Tally]) -> Self:
        """The tallies must have tracked LOG_MOVES."""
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
        """The games on each level, by rung. The costly upper rungs may have had fewer."""
        games = [tally.games_per_level for tally in self.tallies] or [self.games] * len(self.skills)
        return np.array(games, np.float64)

    def games_at(self, skill: float) -> float:
        return float(np.interp(skill, self.skills, self.rung_games))

    def at(self, table: Floats, skill: float) -> Floats:
        """One of the tables' rows for any skill, on the straight line between two rungs."""
        row: Floats = (nearness(self.skills, skill)[:, None] * table).sum(axis=0)
        return row


class Curves:
    """A cubic curve through each row's values at the rungs.

    A curve never overshoots its values, and is flat beyond the first rung and the last.
    """

    def __init__(self, rungs: Sequence[float] | Floats, values: Floats) -> None:
        # Imported here because it is slow to load, and every run imports this module.
        from scipy.interpolate import PchipInterpolator

        if len(rungs) == 1:
            rungs, values = [rungs[0], rungs[0] + 1], np.repeat(values, 2, axis=1)
        self._rungs = np.asarray(rungs, np.float64)
        self._terms = PchipInterpolator(self._rungs, values, axis=1).c  # [power, piece, row]

    def at(self, skills: ArrayLike) -> Floats:
        """The values by [row, skill]. `skills` is one list for all rows, or a list for each."""
        rungs = self._rungs
        held = np.clip(skills, rungs[0], rungs[-1])
        piece = np.minimum(np.searchsorted(rungs, held, side="right"), len(rungs) - 1) - 1
        rows, beyond = np.arange(self._terms.shape[2])[:, None], held - rungs[piece]
        cube, square, line, start = self._terms[:, piece, rows]
        values: Floats = ((cube * beyond + square) * beyond + line) * beyond + start
        return values


def balanced_signs(replicates: int, levels: int, rungs: int) -> Floats:
    """1 or -1 by [replicate, level, rung]. The number of replicates must be a power of two.

    Moving each measured win rate by its error in these directions shows how the bots' luck moves
    any result. The signs are columns of a Hadamard matrix, which cancel better than random ones.
    """
    cells = levels * rungs
    columns = 1 + np.arange(cells) % (replicates - 1)
    # Many cells can share a column. Flipping about half of them keeps them from moving together.
    flips = np.frombuffer(hashlib.shake_128(b"signs").digest(cells), np.uint8)
    odd = (np.bitwise_count(np.arange(replicates)[:, None] & columns) + flips) % 2
    signs: Floats = (1.0 - 2 * odd).reshape(replicates, levels, rungs)
    return signs
