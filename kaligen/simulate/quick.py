"""The small sample that `--quick` plays."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from kaligen.formats.problems import shown
from kaligen.generate.sources import Source, StoredSource
from kaligen.players import Player

SECONDS = 0.5
LEAST_GAMES = 10
MOST_GAMES = 1000
MOST_GAMES_PER_LEVEL = 50


def quick_games(players: Sequence[Player]) -> int:
    """Games for each source and player, on all levels together."""
    affordable = SECONDS / sum(1 / player.pace for player in players)
    return int(min(max(affordable, LEAST_GAMES), MOST_GAMES))


def quick_sample(source: Source, games: int, warn: Callable[[str], None]) -> Source:
    """Of more stored levels than games, an even spread."""
    if not isinstance(source, StoredSource) or len(source) <= games:
        return source
    warn(f"--quick plays {games:,} of the {len(source):,} levels of {shown(source.name)}")
    return replace(
        source, stored=tuple(source.stored[n * len(source) // games] for n in range(games))
    )


def games_per_level(sources: Sequence[Source], games: int) -> int:
    return min(max(games // max(map(len, sources)), 1), MOST_GAMES_PER_LEVEL)
