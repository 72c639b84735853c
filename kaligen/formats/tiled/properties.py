"""All of a level but its drawing, as the custom properties of a map."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kaligen.engine.level import EMPTY, RULE_SETTINGS, Level
from kaligen.formats.level_data import level_to_data
from kaligen.formats.problems import FileError, file_error, fold, nearest, shown
from kaligen.formats.syntax.document import leaves
from kaligen.formats.syntax.json_text import parse_json

PADDED = "padded_targets"
"""Targets whose patterns have an empty border, which tiles cannot show."""

# A seed is text, because Tiled's whole numbers end at 2**31.
_TEXTS = ("format", "name", "seed", "spawns", "theme")
_LISTS = ("ranks", "needs")
_JSON = ("origin", "measured", "meta", PADDED)
# A plain `title` may well be a property of the user's own.
_LESSON = {"lesson.title": "title", "lesson.idea": "idea"}
_KEYS = {fold(key): key for key in (*_TEXTS, *_LISTS, *_JSON)} | _LESSON
_RULE_HEADS = {fold(key).partition(".")[0] for key in RULE_SETTINGS} | {"rules"}
_LOOSE_RULES = [key for key in RULE_SETTINGS if "." not in key]


def level_properties(level: Level) -> dict[str, Any]:
    """Every rule is there, even at its default, for a designer to see and change."""
    data = level_to_data(level)
    if padded := [each for each in data["targets"] if _is_padded(each["pattern"])]:
        data[PADDED] = padded
    rules = {
        key: it.type.to_data(getattr(level.rules, it.name)) for key, it in RULE_SETTINGS.items()
    }
    rules["spawn.rate"] = float(rules["spawn.rate"])
    found = {key: str(data[key]) for key in _TEXTS}
    found |= {name: data[key] for name, key in _LESSON.items() if key in data}
    found |= {".".join(path): value for path, value in leaves(rules)}
    found |= {key: ", ".join(map(str, data[key])) for key in _LISTS if key in data}
    found |= {key: _json_text(data[key]) for key in _JSON if key in data}
    return dict(sorted(found.items()))


def _is_padded(pattern: list[str]) -> bool:
    columns = ["".join(column) for column in zip(*pattern, strict=True)]
    return not all(line.strip(EMPTY) for line in (pattern[0], pattern[-1], columns[0], columns[-1]))


def _json_text(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    return text if text.isprintable() else json.dumps(value, allow_nan=False)


def is_ours(name: str) -> bool:
    """Any other property is the user's own."""
    head, dot, _ = fold(name).partition(".")
    return fold(name) in (*_KEYS, *map(fold, _LOOSE_RULES)) or bool(dot and head in _RULE_HEADS)


def level_keys(properties: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """A map's properties as the keys of a level file, whose model then checks the values."""
    data: dict[str, Any] = {"rules": {}}
    for name, value in properties.items():
        if not is_ours(name):
            if meant := nearest(name, RULE_SETTINGS, likeness=0.9, partly=False):
                message = f"the property {shown(name)} is no rule. Did you mean {meant}?"
                raise file_error(path, None, message)
        elif (key := _KEYS.get(fold(name))) is None:
            data["rules"][re.sub(r"(?i)^rules\.", "", name)] = value
        elif value != "":
            data[key] = _value(key, value, path)
    return data


def _value(key: str, value: Any, path: Path) -> Any:
    if key in _LISTS:
        if re.search(r"(?<![0-9])[0-9]{1,3},[0-9]{3}(?![0-9])", str(value)):
            message = (
                f"found {shown(value)}, in which a comma could mark thousands or the next number. "
                "Write 1500, 2500: a space after each comma, and none inside a number"
            )
            raise file_error(path, None, message, (key,))
        return re.findall(r"[^\s,\[\]\"']+", str(value))
    if key not in _JSON or not isinstance(value, str):
        return value
    try:
        ((parsed, _, _),) = parse_json(value, "")
    except FileError as error:
        raise file_error(path, None, error.problems[0].message, (key,)) from None
    except ValueError:
        raise file_error(path, None, "expected one JSON value", (key,)) from None
    return parsed
