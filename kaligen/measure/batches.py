"""Cutting games into batches. How they are cut never shows in a result."""

from collections.abc import Iterator
from dataclasses import dataclass

from kaligen.workers import Workers

BATCHES_PER_CORE = 8
MOST_GAMES = 1 << 24
# These bound memory: the rows that a thread holds before it counts them, and the levels of a batch.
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


def batch_size(games: int, pace: float, workers: Workers, seconds: float, most: int) -> int:
    """Games a batch, for that many games at `pace` a second, within a job of `seconds` in all."""
    share = max(games / (BATCHES_PER_CORE * workers.cores), pace * workers.shortest_task(seconds))
    return max(1, int(min(share, pace * workers.task_seconds, most, MOST_GAMES)))


def blocks(
    levels: int, games: int, size: int, done: int = 0, end: int | None = None
) -> Iterator[GameRange]:
    """Blocks of at most `size` games, level by level, from game `done` of them all up to `end`."""
    end = levels * games if end is None else end
    while done < end:
        level, game = divmod(done, games)
        if game or games > min(size, end - done):
            left = min(games - game, end - done)
            parts = -(-left // size)
            block = GameRange(level, level + 1, game, -(-left // parts))
        else:
            block = GameRange(
                level, level + min(min(size, end - done) // games, MOST_LEVELS), 0, games
            )
        yield block
        done += block.size


def spans(
    levels: int, games: int, size: int, done: int, group: int, before: int
) -> Iterator[range]:
    """The games after the first `done`, numbered level by level, in spans of at most `size`.

    With `before` other games ahead of them, they fall into groups of `group`. Spans end where
    groups do if they are long enough, and otherwise where blocks do.
    """
    longest = min(size, games * MOST_LEVELS)
    while done < levels * games:
        if 1 < group <= longest:
            end = min(done + longest - (before + done + longest) % group, levels * games)
        else:
            end = done + next(blocks(levels, games, size, done)).size
        yield range(done, end)
        done = end
