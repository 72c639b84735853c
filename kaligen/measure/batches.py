"""Cutting games into batches. How they are cut never shows in a result."""

from collections.abc import Iterator
from dataclasses import dataclass

from kaligen.workers import Workers

BATCHES_PER_CORE = 8
# A batch lasts at least this share of the time that the workers want a batch to take.
SHORTEST_SHARE = 0.05
MOST_GAMES = 1 << 20
# These bound memory. Rows that are kept wait for their turn, a few batches for each core.
MOST_ROWS = 1 << 15
MOST_LEVELS = 2048


@dataclass(frozen=True)
class GameRange:
    """Games `first_game` and on, on each of the levels from `start` up to `stop`."""

    start: int
    stop: int
    first_game: int
    games: int

    @property
    def size(self) -> int:
        return (self.stop - self.start) * self.games


def batch_size(games: int, pace: float, workers: Workers, *, keep_rows: bool) -> int:
    """Games a batch, for that many games in all, at `pace` games a second."""
    longest = pace * workers.task_seconds
    share = max(games / (BATCHES_PER_CORE * workers.cores), longest * SHORTEST_SHARE)
    return max(1, int(min(share, longest, MOST_GAMES, MOST_ROWS if keep_rows else MOST_GAMES)))


def blocks(levels: int, games: int, size: int, done: int = 0) -> Iterator[GameRange]:
    """Blocks of at most `size` games, level by level, leaving out the first `done` games."""
    while done < levels * games:
        level, game = divmod(done, games)
        if game or games > size:
            left = games - game
            parts = -(-left // size)
            block = GameRange(level, level + 1, game, -(-left // parts))
        else:
            block = GameRange(level, min(level + min(size // games, MOST_LEVELS), levels), 0, games)
        yield block
        done += block.size
