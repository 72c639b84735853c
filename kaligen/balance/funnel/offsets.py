"""Which of an audience's offsets, if any, belongs to a level."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from kaligen import wording
from kaligen.balance.funnel.file import Audience, MeasuredOffset
from kaligen.engine.level import Level
from kaligen.formats.level_data import content_hash

MOST_MENDED_SQUARES = 6
"""An offset carries over to a board that differs in this many squares: two mends of three."""

Basis = Literal["measured", "carried over", "changed", "unplayed"]

_ASSUMPTIONS: dict[Basis, str] = {
    "carried over": "Mended since the audience played, so the offset is assumed to carry over",
    "changed": "Changed too much since the audience played to keep an offset",
    "unplayed": "Not played by the audience yet, and so given no offset",
}


class Offset(NamedTuple):
    """How much easier people find a level than bots of their skill do, in log-odds."""

    value: float
    error: float
    basis: Basis
    """With `changed`, a level of that name was played, but it was too unlike this one."""
    entry: MeasuredOffset | None = None
    """Where the value comes from."""


def level_content(level: Level) -> dict[str, str]:
    """The keys by which an offset knows its level again, and tells a mend from a replacement."""
    targets = sorted(f"{target.at} {'/'.join(target.pattern)}" for target in level.targets)
    return {
        "content": content_hash(level),
        "targets": ", ".join(targets),
        "board": "/".join(level.board),
    }


def offset_spread(audience: Audience) -> float:
    """How far from zero the offset of a level that nobody has played is likely to be."""
    squares = [each.offset**2 + each.error**2 for each in audience.offsets]
    return math.sqrt(math.fsum(squares) / max(len(squares), 1))


def offsets_for(audience: Audience, levels: Iterable[Level]) -> list[Offset]:
    """A level is known by its content under any name. After a mend, it is known by its name."""
    by_content, by_name = defaultdict(list), defaultdict(list)
    for entry in audience.offsets:
        by_content[(entry.content or "").lower()].append(entry)
        by_name[entry.level].append(entry)
    spread = offset_spread(audience)

    def offset_for(level: Level) -> Offset:
        now, named = level_content(level), by_name[level.name]
        # An entry that was written with no content is for whichever level has its name.
        same = [each for each in named if not each.content] or by_content[now["content"]]
        if same:
            entry = max(same, key=lambda each: each.level == level.name)
            return Offset(entry.offset, entry.error, "measured", entry)
        nearest = min(named, key=lambda each: _squares_changed(each, now), default=None)
        if nearest and _squares_changed(nearest, now) <= MOST_MENDED_SQUARES:
            return Offset(nearest.offset, nearest.error, "carried over", nearest)
        return Offset(0, spread, "changed" if nearest else "unplayed")

    return list(map(offset_for, levels))


def assumptions(names: Sequence[str], offsets: Sequence[Offset]) -> Iterator[str]:
    """What a report must say of the levels that have not been played as they stand."""
    for basis, sentence in _ASSUMPTIONS.items():
        if alike := [names[index] for index, it in enumerate(offsets) if it.basis == basis]:
            yield f"{sentence}: {wording.listed(alike)}."


def _squares_changed(then: MeasuredOffset, now: dict[str, str]) -> float:
    before, after = then.board or "", now["board"]
    if then.targets != now["targets"] or len(before) != len(after):
        return math.inf
    return sum(old != new for old, new in zip(before, after, strict=True))
