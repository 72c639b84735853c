"""All of a level but its drawing, as the custom properties of a map."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from kaligen.caller import caller
from kaligen.engine.level import EMPTY, RULE_SETTINGS, Level
from kaligen.formats.level_data import level_to_data
from kaligen.formats.problems import FileError, file_error, fold, nearest, printable, shown
from kaligen.formats.syntax.document import leaves
from kaligen.formats.syntax.json_text import parse_json
from kaligen.formats.tiled.nodes import PLAIN_TYPES, Node, Property, properties_of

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
_WEIGHTS = "spawn.weights"
_RULES = {*map(fold, (*RULE_SETTINGS, "spawn.embellishment_chance"))}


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


def our_properties(properties: Iterable[Property]) -> Iterator[Property]:
    """Those that hold a part of the level, even within a class. The rest are the user's own."""
    for each in properties:
        key = _key(each.name)
        head, dot, _ = fold(each.name).partition(".")
        is_known = key in _KEYS or key in _RULES or key.startswith(f"{_WEIGHTS}.")
        # The level's model refuses such a name as a misspelt rule.
        is_like_rule = dot and head in _RULE_HEADS and each.type in PLAIN_TYPES
        if each.type == "class" and (key == _WEIGHTS or not is_known):
            yield from our_properties(each.members())
        elif is_known or (is_like_rule and not each.is_member):
            yield each


def own_properties(root: Node) -> list[Property]:
    """A class is the user's own even if it holds rules, since kaligen writes none."""
    return [it for it in properties_of(root) if [*our_properties([it])] != [it]]


def level_keys(root: Node, path: Path) -> dict[str, Any]:
    """A map's properties as the keys of a level file, whose model then checks the values."""
    _refuse_misspelt(root, path)
    data: dict[str, Any] = {"rules": {}}
    seen: dict[str, Any] = {}
    for each in our_properties(properties_of(root)):
        key, value = _KEYS.get(_key(each.name)), each.value
        _check_type(each, key, path)
        if _key(each.name) in seen:
            if (first := seen[_key(each.name)]) != value:
                both = f"as {shown(first)} and as {shown(value)}"
                message = f"the property {shown(each.name)} is given twice, {both}. Remove one"
                raise file_error(path, None, message)
        elif key is None:
            data["rules"][re.sub(r"(?i)^rules\.", "", each.name)] = value
        elif value not in ("", []):
            data[key] = _value(key, value, path)
        seen[_key(each.name)] = value
    _warn_of_class_defaults(root, seen, path)
    return data


def set_in_place(root: Node, level: Level, path: Path) -> dict[str, Any]:
    """Give the level's properties that are still to be added to the map.

    One that the user has made a member of a class, an enum or a list keeps that form. Our other
    properties are taken out.
    """
    wanted = level_properties(level)
    names, kept = {_key(name): name for name in wanted}, set()
    for each in [*our_properties(properties_of(root))]:
        name = names.get(_key(each.name))
        if name and each.type in PLAIN_TYPES and (each.is_member or each.node.get("propertytype")):
            each.set(wanted[name])
        elif each.type not in ("list", "class") or not _holds(each, name, wanted, path):
            each.remove()
            continue
        kept.add(name)
    return {name: value for name, value in wanted.items() if name not in kept}


def _holds(given: Property, name: str | None, wanted: dict[str, Any], path: Path) -> bool:
    if name is None:
        return not given.value
    return bool(_value(name, given.value, path) == _value(name, wanted[name], path))


def _key(name: str) -> str:
    rule = fold(name).removeprefix("rules.")
    return fold(name) if rule in _KEYS else rule


def _refuse_misspelt(root: Node, path: Path) -> None:
    for each in (leaf for own in own_properties(root) for leaf in own.leaves()):
        is_own = each.type in PLAIN_TYPES and not any(our_properties([each]))
        if is_own and (meant := nearest(each.name, RULE_SETTINGS, likeness=0.9, partly=False)):
            message = f"the property {shown(each.name)} is no rule. Did you mean {meant}?"
            raise file_error(path, None, message)


def _check_type(given: Property, key: str | None, path: Path) -> None:
    allowed = [*PLAIN_TYPES]
    allowed += ["list"] if key in _LISTS or _key(given.name) == _WEIGHTS else []
    allowed += ["class"] if key in _JSON else []
    if given.type not in allowed:
        message = (
            f"the property {shown(given.name)} is a part of the level, and cannot have the type "
            f"{shown(given.type)}. Convert it, or if it is your own, rename it"
        )
        raise file_error(path, None, message)


def _warn_of_class_defaults(root: Node, stated: Iterable[str], path: Path) -> None:
    """Tiled keeps a class's defaults in the project's file, and leaves them out of a map."""
    for each in properties_of(root):
        if each.type == "class" and fold(each.name).partition(".")[0] in _RULE_HEADS:
            section = _key(f"{each.name}.")
            rules = (it for it in RULE_SETTINGS if fold(it).startswith(section))
            unset = [it for it in rules if not any(key.startswith(fold(it)) for key in stated)]
            if unset:
                message = (
                    f"{path}: the class {each.name} does not set {', '.join(unset)}. A map does "
                    "not hold a class's defaults, so kaligen's own apply"
                )
                caller().warn(printable(message))


def _value(key: str, value: Any, path: Path) -> Any:
    if key in _LISTS and isinstance(value, list):
        return [*map(str, value)]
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
