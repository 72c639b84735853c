"""Playing a fixed number of games, for their tally or their rows. Nothing is stored."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from kaligen.engine.game import Snapshot
from kaligen.engine.level import Level
from kaligen.engine.records import LevelRecords, encode_levels
from kaligen.engine.seeds import Seed, seed_key
from kaligen.formats.profile import Profile
from kaligen.generate import generate_records
from kaligen.measure.batches import MOST_GAMES, MOST_ROWS, GameRange, batch_size, blocks
from kaligen.measure.counting import count_games, won
from kaligen.measure.tally import Tally
from kaligen.players import Player
from kaligen.players.games import GAME_ROW, GameRows, play_games
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers

Part = TypeVar("Part")


@dataclass(frozen=True)
class FreshLevels:
    """Levels of a profile, which the workers generate for the trial's seed and purpose."""

    profile: Profile
    count: int
    start: int = 0

    def __len__(self) -> int:
        return self.count


@dataclass(frozen=True, eq=False)
class Trial:
    """One player's games on some levels. Trials of different purposes share no games."""

    levels: FreshLevels | LevelRecords | Sequence[Level]
    player: Player
    seed: Seed
    purpose: str
    games: int = 1
    """How many games are played on each level."""
    first_game: int = 0
    names: Sequence[str] | None = None
    """The names of levels that are given as records, for the message if a user's player fails."""
    tracked: Sequence[str] = ()
    """Further columns to count level by level."""
    pooled: bool = False
    """Whether all levels are counted as one."""
    ranks: Sequence[Sequence[int]] = ()
    """Each level's thresholds, if the ranks earned are to be counted."""
    start: Snapshot | None = None
    """A position on the trial's one level, from which its games go on."""

    @property
    def size(self) -> int:
        return len(self.levels) * self.games

    def part(self, block: GameRange) -> "Trial":
        levels, names = self.levels, self.names and self.names[block.start : block.stop]
        if isinstance(levels, FreshLevels):
            levels = FreshLevels(
                levels.profile, block.stop - block.start, levels.start + block.start
            )
        else:
            levels = levels[block.start : block.stop]
        first_game, ranks = self.first_game + block.first_game, self.ranks[block.start : block.stop]
        return replace(
            self, levels=levels, names=names, games=block.games, first_game=first_game, ranks=ranks
        )

    def play(self) -> tuple[GameRows, LevelRecords]:
        """Play all the games on this thread."""
        levels, names = self.levels, self.names
        if isinstance(levels, FreshLevels):
            records = generate_records(
                levels.profile, self.seed, levels.start, levels.count, self.purpose
            )
        elif isinstance(levels, np.ndarray):
            records = np.ascontiguousarray(levels)
        else:
            records, names = encode_levels(levels), [level.name for level in levels]
        key = seed_key(self.seed, self.purpose)
        rows = play_games(records, self.player, key, self.first_game, self.games, names, self.start)
        return rows, records

    def count(self) -> Tally:
        """Play and count all the games on this thread, holding few rows at a time."""
        if self.size > MOST_ROWS:
            parts = blocks(len(self.levels), self.games, MOST_ROWS)
            return self.merged((block, self.part(block).count()) for block in parts)
        rows, records = self.play()
        if self.pooled:
            return count_games(rows.reshape(1, -1), tracked=self.tracked)
        return count_games(rows, records, self.first_game, self.tracked, self.ranks)

    def count_wins(self) -> int:
        """As `count().wins`, but quicker: a whole tally takes as long as several games."""
        if self.size > MOST_ROWS:
            parts = blocks(len(self.levels), self.games, MOST_ROWS)
            return sum(self.part(block).count_wins() for block in parts)
        return int(won(self.play()[0]).sum())

    def merged(self, parts: Iterable[tuple[GameRange, Tally]]) -> Tally:
        tally = Tally.empty(1 if self.pooled else len(self.levels))
        for block, part in parts:
            tally.add(part, 0 if self.pooled else block.start)
        return tally


def measure(trial: Trial, workers: Workers, progress: Progress = SILENT) -> Tally:
    """Count a trial's games. Like the functions below, it advances `progress` for each game."""
    (tally,) = measure_all([trial], workers, progress)
    return tally


def measure_all(
    trials: Iterable[Trial], workers: Workers, progress: Progress = SILENT
) -> Iterator[Tally]:
    """A tally per trial, with the workers kept busy from one to the next."""
    for trial, parts in _in_batches(Trial.count, trials, workers, progress):
        yield trial.merged(parts)


def play_rows(trial: Trial, workers: Workers, progress: Progress = SILENT) -> GameRows:
    """A row for each of a trial's games."""
    (rows,) = play_all([trial], workers, progress)
    return rows


def play_all(
    trials: Iterable[Trial], workers: Workers, progress: Progress = SILENT
) -> Iterator[GameRows]:
    for trial, parts in _in_batches(_play, trials, workers, progress):
        rows = np.empty((len(trial.levels), trial.games), GAME_ROW)
        for block, part in parts:
            rows[block.start : block.stop, block.first_game : block.first_game + block.games] = part
        yield rows


def _play(trial: Trial) -> GameRows:
    return trial.play()[0]


def _in_batches(
    work: Callable[[Trial], Part], trials: Iterable[Trial], workers: Workers, progress: Progress
) -> Iterator[tuple[Trial, Iterator[tuple[GameRange, Part]]]]:
    """Each trial with the results of its batches, which must be used up before the next."""
    sent: deque[tuple[Trial, GameRange]] = deque()
    trials, most = list(trials), MOST_ROWS if work is _play else MOST_GAMES
    seconds = sum(trial.size / trial.player.pace for trial in trials)

    def batches() -> Iterator[Trial]:
        for trial in trials:
            if not trial.size:
                raise ValueError("a trial needs at least one level and one game")
            size = batch_size(trial.size, trial.player.pace, workers, seconds, most)
            for block in blocks(len(trial.levels), trial.games, size):
                sent.append((trial, block))
                yield trial.part(block)

    def parts(part: Part, left: int) -> Iterator[tuple[GameRange, Part]]:
        while True:
            _, block = sent.popleft()
            progress.advance(block.size)
            yield block, part
            if not (left := left - block.size):
                return
            part = next(results)

    results = workers.map(work, batches())
    for first in results:
        trial, _ = sent[0]
        yield trial, parts(first, trial.size)


def affordable(games: int, player: Player, seconds: int) -> int:
    """A default number of games, cut down for a slow player. It does not depend on the machine."""
    return min(games, player.pace * seconds)
