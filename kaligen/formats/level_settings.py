"""`--set` on levels, which can change only their rules and `spawns`."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from kaligen.engine.level import MAX_WEIGHT, RULE_SETTINGS, Level, Rules, Spawns
from kaligen.errors import InputError
from kaligen.formats.problems import shown
from kaligen.formats.rules import KIND_NAMES, whole_weights
from kaligen.formats.settings import (
    EMBELLISHMENT_WEIGHT,
    WEIGHTS,
    Edits,
    check_settings,
    edits_between,
)
from kaligen.formats.values import Whole, tidy

_CHANCE = "spawn.embellishment_chance"
_WEIGHT_KEYS = (*(f"{WEIGHTS}.{name}" for name in KIND_NAMES), EMBELLISHMENT_WEIGHT)
_RULE_FIELDS = {key: rule.name for key, rule in RULE_SETTINGS.items() if key != WEIGHTS}


def level_settings(level: Level) -> dict[str, Any]:
    """All that can be set on a level, under dotted keys."""
    rules = level.rules
    stated = {key: getattr(rules, field) for key, field in _RULE_FIELDS.items()}
    return {
        "spawns": level.spawns,
        **{key: RULE_SETTINGS[key].type.to_data(value) for key, value in stated.items()},
        **dict(zip(_WEIGHT_KEYS, rules.weights, strict=True)),
        _CHANCE: tidy(round(rules.weights[-1] / sum(rules.weights), 4)),
    }


def apply_settings(level: Level, settings: Mapping[str, Any]) -> Level:
    """The level with other rules. Its `measured` figures stay, and so turn stale."""
    if not settings:
        return level
    rules, spawns = _changed(level.rules, json.dumps(dict(settings)))
    return replace(level, rules=rules, spawns=spawns or level.spawns)


@lru_cache(maxsize=1024)
def _changed(rules: Rules, settings_json: str) -> tuple[Rules, Spawns | None]:
    """Cached, because the levels of a pack mostly share their rules."""
    settings = check_settings(json.loads(settings_json))
    for key, value in settings.items():
        if key not in (*_RULE_FIELDS, *_WEIGHT_KEYS, _CHANCE, "spawns"):
            raise InputError(
                f"{key} can be set on a profile, but not on levels, which are already made. On "
                "levels, only their rules can be set (spawn, score, special, max_moves) and spawns"
            )
        if isinstance(value, list):
            raise InputError(f"{key}: found the range {shown(value)}; a level takes one number")
    changes = {field: settings[key] for key, field in _RULE_FIELDS.items() if key in settings}
    changes["weights"] = _weights(rules, settings)
    return replace(rules, **changes), settings.get("spawns")


def _weights(rules: Rules, settings: Mapping[str, Any]) -> tuple[int, ...]:
    weights = []
    for key, before in zip(_WEIGHT_KEYS, rules.weights, strict=True):
        try:
            weights.append(Whole(0, MAX_WEIGHT).read(settings.get(key, before)))
        except ValueError as error:
            raise InputError(f"{key}, on a level: {error}") from None
    result = whole_weights(weights[:-1], settings[_CHANCE]) if _CHANCE in settings else weights
    if not any(result):
        raise InputError(f"{WEIGHTS}: every weight would be 0; at least one must be 1 or more")
    return tuple(result)


def edits_of(before: Level, after: Level) -> Edits:
    return edits_between(level_settings(before), level_settings(after))
