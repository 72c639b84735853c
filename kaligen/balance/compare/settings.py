"""The settings in which two sides differ, be they profiles or levels."""

from collections.abc import Iterable
from typing import Any

from kaligen.balance.compare.sides import Pair, Side
from kaligen.formats.level_settings import edits_of, level_settings
from kaligen.formats.rules import with_omitted
from kaligen.formats.settings import WEIGHTS, Edits, edits_between

_OWN = "each level's own"


def differing_settings(pair: Pair) -> Edits:
    """Where a pack's levels differ in a setting, its value is their range."""
    first, second = map(_settings, pair)
    if first is None or second is None:
        return _differing_overrides(pair)
    found = edits_between(first, second)
    if pair[0].scope != pair[1].scope:
        # A profile's weights are in proportion to a level's, and so cannot be set beside them.
        return {key: both for key, both in found.items() if not key.startswith(WEIGHTS)}
    # Two ranges can hide an edit to one level. A single value on either side hides nothing.
    twins = {(level.name, level.board): level for level in pair[1].levels}
    for level in pair[0].levels:
        twin = twins.get((level.name, level.board))
        if twin and (twin.rules, twin.spawns) != (level.rules, level.spawns):
            for key, both in edits_of(level, twin).items():
                if all(isinstance(span, list) for span in found.get(key, ())):
                    found[f"{level.name}'s {key}"] = both
    return found


def _settings(side: Side) -> dict[str, Any] | None:
    if side.scope == "population":
        return with_omitted(side.description["settings"])
    kinds = {(level.rules, level.spawns): level for level in side.levels}
    rows = [*map(level_settings, kinds.values())]
    return {key: _span(row[key] for row in rows) for key in rows[0]} if rows else None


def _span(values: Iterable[Any]) -> Any:
    low, *higher = sorted(set(values))
    return [low, higher[-1]] if higher else low


def _differing_overrides(pair: Pair) -> Edits:
    """Of a large stored run, only what `--set` changed is known."""
    overrides = [side.description.get("overrides", {}) for side in pair]
    known = [_settings(side) or own for side, own in zip(pair, overrides, strict=True)]
    keys = overrides[0] | overrides[1]
    return edits_between(*({key: each.get(key, _OWN) for key in keys} for each in known))
