"""Picking levels of sources by number or name, as `--level` and the keyword `level` do."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from unicodedata import normalize

from kaligen.caller import argument
from kaligen.engine.level import Level
from kaligen.formats.flags import parse_span
from kaligen.formats.limits import MAX_LEVELS
from kaligen.formats.problems import refusal, shown, suggestion
from kaligen.formats.values import Whole
from kaligen.generate.generator import level_name
from kaligen.generate.sources import ProfileSource, Source, StoredSource

_SEVERAL = re.compile(r"[0-9 ]+([:,][0-9 ]+)*")
_NAMES_TO_SUGGEST_FROM = 2000


def pick_levels(sources: Sequence[Source], picks: Sequence[str]) -> list[Source]:
    """Each source's picked levels, in the order of the picks. Every pick must be in some source."""
    picks = [each for pick in picks for each in _expanded(sources, str(pick))]
    found = [{pick: _find(source, str(pick)) for pick in picks} for source in sources]
    for pick in picks:
        if not any(levels[pick] for levels in found):
            raise refusal(_not_found(sources, str(pick)))
    picked: list[Source] = []
    for source, levels in zip(sources, found, strict=True):
        if stored := tuple({level.name: level for level in levels.values() if level}.values()):
            picked.append(_only(source, stored))
    return picked


def _only(source: Source, levels: tuple[Level, ...]) -> Source:
    if isinstance(source, StoredSource):
        return source.only(levels)
    assert isinstance(source, ProfileSource)
    numbers = tuple(_number_in_name(source, level.name) for level in levels)
    return StoredSource(
        name=source.name, spec=source.spec, path=source.path, stored=levels, numbers=numbers
    )


def _expanded(sources: Sequence[Source], pick: str) -> list[str]:
    """`6:25` and `3,8` stand for several numbers, unless a level has that very name."""
    if not _SEVERAL.fullmatch(pick) or not re.search("[:,]", pick):
        return [pick]
    if any(not source.profile and pick in source.names() for source in sources):
        return [pick]
    most = max(MAX_LEVELS if source.profile else len(source) for source in sources)
    spans = (parse_span("level", part, Whole(1, most)) for part in pick.split(","))
    return [str(number) for low, high in spans for number in range(int(low), int(high) + 1)]


def _find(source: Source, pick: str) -> Level | None:
    """`10` means the tenth level before a level of that name; for `010` the name comes first."""
    number = int(pick) if re.fullmatch(r"\s*[0-9]{1,9}\s*", pick) else 0
    if isinstance(source, ProfileSource):
        return _generated(source, number or _number_in_name(source, pick))
    numbered = source.levels(number - 1, number) if number else []
    # A name that came from a file's name on macOS has its accents as separate characters.
    alike = (it for it in source if normalize("NFC", it.name) == normalize("NFC", pick))
    named = chain((it for it in source if it.name == pick), () if pick.isascii() else alike)
    return next(chain(numbered, named) if pick == str(number) else chain(named, numbered), None)


def _generated(source: ProfileSource, number: int) -> Level | None:
    """A profile's level does not depend on the count, so a pick may lie beyond it."""
    if not 1 <= number <= MAX_LEVELS:
        return None
    return replace(source, count=number).levels(number - 1)[0]


def _number_in_name(source: ProfileSource, name: str) -> int:
    match = re.search(r"-([0-9]{1,9})$", name)
    number = int(match[1]) if match else 0
    return number if level_name(source.profile.name, number) == name else 0


def _not_found(sources: Sequence[Source], pick: str) -> str:
    sizes = ", ".join(f"{source.name} has {len(source)}" for source in sources)
    names = [name for source in sources for name in source.names(0, _NAMES_TO_SUGGEST_FROM)]
    hint = "" if pick.isdigit() else suggestion(pick, names)
    advice = f"Give a name, or a number from 1 ({sizes}){hint}"
    return f"{argument('level')}: no level {shown(pick)}. {advice}"
