"""Settings under flat, dotted keys such as `spawn.rate`, and `--set`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from kaligen.caller import argument, caller
from kaligen.engine.level import MAX_WEIGHT
from kaligen.errors import InputError
from kaligen.formats.layout import BoardLayouts
from kaligen.formats.model import Model, dotted_keys, match_key, nearest_key, sections
from kaligen.formats.problems import FileError, fold, printable, refusal, shown
from kaligen.formats.profile_model import ProfileFile
from kaligen.formats.syntax.document import plain_data
from kaligen.formats.syntax.yaml_text import Word, parse_yaml
from kaligen.formats.values import Name, Number, Ranged, Span, Value, Whole

LAYOUT = "board.layout"
WEIGHTS = "spawn.weights"
EMBELLISHMENT_WEIGHT = f"{WEIGHTS}.E"
"""The one setting that a level has and a profile lacks."""
_PLUS = re.compile(r"(?<![0-9.][eE])[+\uff0b]")

Overrides = Iterable[str] | Mapping[str, Any]
"""Texts such as `spawn.rate=3.5`, or what `parse_settings` makes of them."""

Edits = dict[str, tuple[Any, Any]]
"""Before and after, by a setting's key."""


def edits_between(then: Mapping[str, Any], now: Mapping[str, Any]) -> Edits:
    """A setting that only one side has is left out."""
    return {key: (then[key], value) for key, value in now.items() if then.get(key, value) != value}


def flat_values(model: Model, *, given_only: bool = False) -> dict[str, Any]:
    """A model's values as JSON data under dotted keys."""
    flat: dict[str, Any] = {}
    for name, value in model:
        if given_only and name not in model.model_fields_set:
            continue
        if isinstance(value, Model):
            inner = flat_values(value, given_only=given_only)
            flat |= {f"{name}.{key}": item for key, item in inner.items()}
        else:
            flat[name] = as_data(value)
    return flat


def as_data(value: Any) -> Any:
    """A setting's value as JSON holds it."""
    return value.as_data() if isinstance(value, Span | BoardLayouts) else value


def setting_key(text: str) -> str:
    """The proper spelling of a dotted key, which may name a whole section."""
    # Otherwise `max_moves-=5` would set 5, since dashes in a key are ignored.
    if text.rstrip().endswith(("+", "-", "*", "/")):
        raise InputError(f"{text.rstrip()[-1]}= cannot change a value. Give the whole new one")
    parts = text.strip().split(".")
    if len(parts) > 1 and fold(parts[0]) == "rules":  # as a level file has it
        del parts[0]
    if fold(".".join(parts)) in (fold(EMBELLISHMENT_WEIGHT), f"{WEIGHTS}.embellishment"):
        return EMBELLISHMENT_WEIGHT
    model: type[Model] | None = ProfileFile
    names = []
    for part in parts:
        name = match_key(model, part) if model else None
        if not model or name in (None, "extends"):
            raise InputError(_unknown_setting(text))
        names.append(str(name))
        model = sections(model).get(str(name))
    return ".".join(names)


def _unknown_setting(text: str) -> str:
    match = nearest_key(ProfileFile, text)
    known = [key for key in dotted_keys(ProfileFile) if key != "extends"]
    hint = f"Did you mean {match}?" if match in known else f"Allowed: {', '.join(known)}"
    return printable(f"unknown setting {shown(text.strip())}. {hint}")


@cache
def setting_type(key: str) -> Value | None:
    """What a properly spelt key allows; None for a section."""
    if key == EMBELLISHMENT_WEIGHT:
        return Whole(0, MAX_WEIGHT)
    *parents, name = key.split(".")
    model: type[Model] = ProfileFile
    for parent in parents:
        model = sections(model)[parent]
    marks = (
        getattr(Name, "__metadata__", ()) if key == "name" else model.model_fields[name].metadata
    )
    return next((mark for mark in marks if isinstance(mark, Value)), None)


def check_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Dotted or nested settings, as checked JSON data under properly spelt dotted keys."""
    return dict(_checked(settings, ""))


def _checked(settings: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    seen = set()
    for written, value in settings.items():
        key = setting_key(f"{prefix}{written}")
        if key in seen:
            raise InputError(f"{key}: duplicate key")
        seen.add(key)
        if allows := setting_type(key):
            try:
                read = allows.read(value)
            except ValueError as error:
                raise refusal(f"{key}: {error}") from None
            warn_of_sign(key, value, as_data(read))
            yield key, as_data(read)
        elif isinstance(value, Mapping):
            yield from _checked(value, f"{key}.")
        else:
            inner = ", ".join(k for k in dotted_keys(ProfileFile) if k.startswith(f"{key}."))
            raise refusal(f"{key}: found {shown(value)}; set one of {inner}")


def warn_of_sign(key: str, written: object, read: object) -> None:
    """`max_moves=+5` looks like five more moves, but is five."""
    if isinstance(setting_type(key), Number | Ranged) and _PLUS.search(str(written)):
        caller().warn(
            f'{key} is set to {read}: a + sign does not mean "more". Give the whole new value'
        )


def parse_settings(texts: Overrides) -> dict[str, Any]:
    """What `--set KEY=VALUE` flags ask for. The last one for a key wins."""
    if isinstance(texts, Mapping):
        return check_settings(plain_data(texts))
    settings: dict[str, Any] = {}
    for text in [texts] if isinstance(texts, str) else texts:
        key, equals, value = text.partition("=")
        try:
            if not equals:
                raise InputError("write KEY=VALUE, such as spawn.rate=3.5")
            settings |= check_settings({key: parse_value(value)})
        except InputError as error:
            raise InputError(f"{printable(argument('settings', text))}: {error}") from None
    return settings


def parse_value(text: str) -> Any:
    """A value on the command line, which is YAML if it opens with a bracket or a quote."""
    text = text.strip()
    if not text.startswith(("[", "{", '"', "'")):
        return Word(text) if text else None
    try:
        return parse_yaml(text, "")[0][0]
    except FileError as error:
        raise InputError(str(error.problems[0])) from None
