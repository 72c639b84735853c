"""Whether an earlier level was made with a slot's settings, or differs from them only in rules.

A level holds a hash of its settings, not the settings. To tell what an edit of the profile changed,
the rules that the level was made with are put back into the profile, and the hash is compared.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any

from kaligen.balance.search.level_search import LAYOUT, LevelSearch
from kaligen.engine.level import RULE_SETTINGS, Level
from kaligen.errors import InputError
from kaligen.formats.profile import Profile
from kaligen.formats.rules import KIND_NAMES
from kaligen.formats.settings import WEIGHTS, Edits, edits_between
from kaligen.generate import generate_levels

_RATE, _CHANCE = "spawn.rate", "spawn.embellishment_chance"
_WEIGHT_KEYS = (*(f"{WEIGHTS}.{kind}" for kind in KIND_NAMES), _CHANCE)
_PLAIN_RULES = {key: it.name for key, it in RULE_SETTINGS.items() if key not in (WEIGHTS, _RATE)}
# The settings that can be changed on a board that is already made.
_RULE_KEYS = (*_PLAIN_RULES, _RATE, *_WEIGHT_KEYS, "spawns", "theme")


@dataclass(frozen=True)
class Adapted:
    """A level under a slot's rules. With no `edits`, it is the level as it was."""

    level: Level
    edits: Edits


def adapted(level: Level, search: LevelSearch) -> Adapted | None:
    """The level under the slot's rules, or None if the slot could not have drawn its board.

    A rule that was edited by hand stays, unless the same rule changed in the plan or profile.
    """
    with suppress(InputError):
        if then := _made_with(level, search.profile):
            chosen = {**search.held, **_chosen(then, search)}
            now = search.profile.with_settings(chosen)
            edits = edits_between(then.settings(), now.settings())
            if not edits:
                return Adapted(level, {})
            if edits.keys() <= set(_RULE_KEYS):
                origin = {**(level.origin or {}), "settings": now.settings_hash, "set": chosen}
                level = replace(_with_rules(level, now, edits), origin=origin)
                return Adapted(with_rules_noted(level, search.profile), edits)
    return None


def with_rules_noted(level: Level, profile: Profile) -> Level:
    """Note the profile's rules under `origin.rules`, except defaults and those in `origin.set`."""
    origin, settings = dict(level.origin or {}), profile.settings()
    origin["rules"] = {
        key: settings[key]
        for key, default in _default_rules().items()
        if settings[key] != default and key not in _overrides(level)
    }
    return replace(level, origin=origin)


@cache
def _default_rules() -> dict[str, Any]:
    return {key: value for key, value in Profile().settings().items() if key in _RULE_KEYS}


def _overrides(level: Level) -> Mapping[str, Any]:
    overrides = (level.origin or {}).get("set")
    return overrides if isinstance(overrides, dict) else {}


def _made_with(level: Level, profile: Profile) -> Profile | None:
    """The level's settings, if the profile has changed in nothing but rules since."""
    origin = level.origin or {}
    for rules in _likely_rules(level):
        with suppress(InputError):
            then = profile.with_settings({**rules, **_overrides(level)})
            if then.settings_hash == origin.get("settings"):
                return then
    if "rules" not in origin and _still_makes(profile.with_settings(_overrides(level)), level):
        own = {**_own_rules(level), _RATE: level.rules.spawn_rate}
        return profile.with_settings(own | dict(_overrides(level)))
    return None


def _likely_rules(level: Level) -> Iterator[Mapping[str, Any]]:
    yield {}
    if isinstance(noted := (level.origin or {}).get("rules"), dict):
        yield _default_rules() | noted
        return
    # The first release noted no rules, so they are guessed from the level's own. Those do not show
    # whether the spawn rate was a range, or how the weights were scaled, so several are tried.
    *kinds, embellishments = level.rules.weights
    unit = math.gcd(*kinds) or 1
    shares = (*(weight // unit for weight in kinds), embellishments / sum(level.rules.weights))
    rates, weights = {_RATE: level.rules.spawn_rate}, dict(zip(_WEIGHT_KEYS, shares, strict=True))
    for rate, weight in product(({}, rates), ({}, weights)):
        yield {**_own_rules(level), **rate, **weight}


def _own_rules(level: Level) -> dict[str, Any]:
    rules = {key: getattr(level.rules, name) for key, name in _PLAIN_RULES.items()}
    return rules | {"spawns": level.spawns, "theme": level.theme}


def _still_makes(profile: Profile, level: Level) -> bool:
    origin = level.origin or {}
    seed, index, purpose = (origin.get(key) for key in ("seed", "index", "purpose"))
    if not (isinstance(seed, int | str) and isinstance(index, int) and isinstance(purpose, str)):
        return False
    (made,) = generate_levels(profile, 1, seed, start=index - 1, purpose=purpose)
    return (made.board, made.targets) == (level.board, level.targets)


def _chosen(then: Profile, search: LevelSearch) -> dict[str, Any]:
    """Of the values that the slot's search could choose, those nearest to the level's settings."""
    had, chosen = then.settings(), {}
    for vary in search.vary:
        ends = had[vary.key] if isinstance(had[vary.key], list) else [had[vary.key]]
        is_within = vary.low <= min(ends) and max(ends) <= vary.high
        chosen[vary.key] = had[vary.key] if is_within else vary.snap(ends[0])
    if search.layouts:
        chosen[LAYOUT] = had[LAYOUT] if had[LAYOUT] in search.layouts else search.layouts[0]
    return chosen


def _with_rules(level: Level, now: Profile, edits: Edits) -> Level:
    rules = now.rules()
    changes = {name: getattr(rules, name) for key, name in _PLAIN_RULES.items() if key in edits}
    if edits.keys() & set(_WEIGHT_KEYS):
        changes["weights"] = rules.weights
    if _RATE in edits:
        low, high = now.spawn.rate
        changes["spawn_rate"] = min(max(level.rules.spawn_rate, low), high)
    others = {key: getattr(now, key) for key in ("spawns", "theme") if key in edits}
    return replace(level, rules=replace(level.rules, **changes), **others)
