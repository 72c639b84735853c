"""Cutting games into batches. How they are cut never shows in a result."""

from collections.abc import Iterator
from dataclasses import dataclass

# A batch is long enough to make its handling cheap, and short enough to keep memory small.
LONGEST_SECONDS = 0.25
SHORTEST_SECONDS = 0.01
MOST_GAMES = 1 << 16
MOST_LEVELS = 2048
BATCHES_PER_CORE = 4


@dataclass(frozen=True)
class Block:
    """Games `first_game` and on, on each of the levels from `start` up to `stop`."""

    start: int
    stop: int
    first_game: int
    games: int

    @property
    def size(self) -> int:
        return (self.stop - self.start) * self.games


def batch_size(games: int, pace: float, cores: int) -> int:
    """Games a batch, for that many games in all, at `pace` games a second."""
    share = max(games / (BATCHES_PER_CORE * cores), pace * SHORTEST_SECONDS)
    return max(1, int(min(share, pace * LONGEST_SECONDS, MOST_GAMES)))


def blocks(levels: int, games: int, size: int, done: int = 0) -> Iterator[Block]:
    """Blocks of at most `size` games, level by level, leaving out the first `done` games."""
    while done < levels * games:
        level, game = divmod(done, games)
        if game or games > size:
            left = games - game
            parts = -(-left // size)
            block = Block(level, level + 1, game, -(-left // parts))
        else:
            block = Block(level, min(level + min(size // games, MOST_LEVELS), levels), 0, games)
        yield block
        done += block.size
