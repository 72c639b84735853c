"""Which level each episode of the environment plays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kaligen.engine.checks import check_level
from kaligen.engine.level import Level
from kaligen.engine.seeds import seed_key
from kaligen.errors import InputError
from kaligen.formats.level import apply_settings
from kaligen.formats.profile import Profile
from kaligen.generate import generate_levels
from kaligen.generate.sources import load_sources

_PURPOSE = "gym"


@dataclass(frozen=True)
class Episodes:
    """Each episode takes one of the parts at random: a level, or a new level of a profile."""

    parts: Sequence[Profile | Level]

    @property
    def shape(self) -> tuple[int, int]:
        """The most rows and columns that a level can have."""
        heights, widths = zip(*map(_largest, self.parts), strict=True)
        return max(heights), max(widths)

    def level(self, seed: int, episode: int) -> Level:
        part = self.parts[seed_key(seed, _PURPOSE, "part", episode) % len(self.parts)]
        if isinstance(part, Level):
            return part
        return generate_levels(part, 1, seed, start=episode, purpose=_PURPOSE)[0]


def _largest(part: Profile | Level) -> tuple[int, int]:
    if isinstance(part, Level):
        return part.height, part.width
    return part.board.height.high, part.board.width.high


def open_episodes(
    source: str | Path | Profile | Level | Sequence[Level], settings: Mapping[str, Any]
) -> Episodes:
    if isinstance(source, Profile):
        return Episodes([source.with_settings(settings)])
    if isinstance(source, str | Path):
        parts: list[Profile | Level] = []
        for each in load_sources([source], count=1, seed=0, settings=settings):
            parts += [each.profile] if each.profile else list(each)
        return Episodes(parts)
    levels = [source] if isinstance(source, Level) else list(source)
    if not levels:
        raise InputError("source: the list of levels is empty")
    for level in levels:
        check_level(level)
    return Episodes([apply_settings(level, settings) for level in levels] if settings else levels)
