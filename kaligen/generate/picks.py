"""`--level N|NAME`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.limits import MAX_LEVELS
from kaligen.formats.problems import printable, shown, suggestion
from kaligen.generate.generator import level_name
from kaligen.generate.source import ProfileSource, Source, StoredSource

_NAMES_TO_SUGGEST_FROM = 2000


def pick_levels(sources: Sequence[Source], picks: Sequence[str]) -> list[Source]:
    """Each source's picked levels, in the order of the picks. Every pick must be in some source."""
    found = [{pick: _find(source, str(pick)) for pick in picks} for source in sources]
    for pick in picks:
        if not any(levels[pick] for levels in found):
            raise InputError(_not_found(sources, str(pick)))
    picked: list[Source] = []
    for source, levels in zip(sources, found, strict=True):
        if stored := tuple({level.name: level for level in levels.values() if level}.values()):
            picked.append(
                StoredSource(name=source.name, spec=source.spec, path=source.path, stored=stored)
            )
    return picked


def _find(source: Source, pick: str) -> Level | None:
    """A plain number is a position if there is one such. `010` is a name first."""
    number = int(pick) if re.fullmatch(r"\s*[0-9]{1,9}\s*", pick) else 0
    if isinstance(source, ProfileSource):
        return _generated(source, number or _number_in_name(source, pick))
    numbered = source.levels(number - 1, number) if number else []
    named = [level for level in source if level.name == pick]
    return next(iter(numbered + named if pick == str(number) else named + numbered), None)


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
    return printable(
        f"--level: no level {shown(pick)}. Give a name, or a number from 1 ({sizes}){hint}"
    )
