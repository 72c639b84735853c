"""The keys of a level file as a table, made from the engine's declaration of its settings."""

from typing import Any, NamedTuple

from kaligen.engine.level import RULE_SETTINGS, SEED, SPAWNS, THEME
from kaligen.engine.records import LEVEL_RECORD, RULES_RECORD
from kaligen.engine.setting_types import (
    RATE_UNIT,
    ChoiceType,
    RateType,
    SettingType,
    WeightsType,
    WholeType,
)
from kaligen.formats.level_model import LEVEL_FORMATS, LevelFile, TargetFile

SECTION, WEIGHTS, NUMBER, CHOICE, OTHER = range(5)
NONE = -1
_WORD_BYTES = 8


class Key(NamedTuple):
    """A key, or one of the words that a choice allows. A parent comes before its children."""

    path: tuple[str, ...]
    allowed: str
    kind: int
    parent: int
    low: int = 0
    high: int = 0
    unit: int = 1
    """A number is stored multiplied by this."""
    default: int = 0
    """For one of a choice's words, the value that it stands for."""
    slot: int = NONE
    """For a rule, which 64-bit word of a level's record holds it."""


KEYS: list[Key] = []


def _add(path: tuple[str, ...], allowed: str, kind: int, **more: int) -> int:
    parent = _section(path[:-1]) if path else NONE
    KEYS.append(Key(path, allowed, kind, parent, **more))
    return len(KEYS) - 1


def _section(path: tuple[str, ...]) -> int:
    paths = [key.path for key in KEYS]
    return paths.index(path) if path in paths else _add(path, "an object", SECTION)


def _add_setting(path: tuple[str, ...], kind: SettingType, default: Any, slot: int = NONE) -> int:
    stored = {"default": kind.encode(default), "slot": slot}
    match kind:
        case WholeType(low, high):
            return _add(path, kind.allowed, NUMBER, low=low, high=high, **stored)
        case RateType(high):
            return _add(path, kind.allowed, NUMBER, high=high * RATE_UNIT, unit=RATE_UNIT, **stored)
        case ChoiceType(names):
            index = _add(path, kind.allowed, CHOICE, **stored)
            for name in names:
                _add((*path, name), "", OTHER, default=kind.encode(name))
            return index
        case WeightsType(letters, each):
            index = _add(path, f"{kind.allowed}, and not all of them 0", WEIGHTS)
            for place, (letter, weight) in enumerate(zip(letters, default, strict=True)):
                _add_setting((*path, letter), each, weight, slot + place)
            return index
    raise TypeError(f"no reader for {kind}")


def _slot(name: str) -> int:
    offset: int = LEVEL_RECORD.fields["rules"][1] + RULES_RECORD.fields[name][1]  # type: ignore[index]
    return offset // _WORD_BYTES


_FORMATS = ChoiceType(tuple(LEVEL_FORMATS.values()))

LEVEL = _section(())
FORMAT = _add_setting(("format",), _FORMATS, LevelFile.FORMAT)
LEVEL_SEED = _add_setting(("seed",), SEED, LevelFile.model_fields["seed"].default)
for _name, _kind in (("spawns", SPAWNS), ("theme", THEME)):
    _add_setting((_name,), _kind, LevelFile.model_fields[_name].default)
for _rule in RULE_SETTINGS.values():
    _add_setting(("rules", *_rule.key.split(".")), _rule.type, _rule.default, _slot(_rule.name))
BOARD = _add(("board",), "a list of rows, each as text", OTHER)
TARGETS = _add(
    ("targets",), f"a list of objects with {' and '.join(TargetFile.model_fields)}", OTHER
)
AT = _add(("targets", "at"), "a square such as c3", OTHER)
PATTERN = _add(("targets", "pattern"), "a list of rows, each as text", OTHER)

UNREAD = [
    name
    for name in (*LevelFile.model_fields, "$schema")
    if (name,) not in [key.path for key in KEYS]
]
"""The keys that have no bearing on play, such as `meta`."""
for _name in UNREAD:
    _add((_name,), "", OTHER)
