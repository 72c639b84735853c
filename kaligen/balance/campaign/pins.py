"""The designer's own levels that a plan pins."""

import math
from dataclasses import replace

from kaligen.engine.level import MAX_RANKS, Level
from kaligen.errors import InputError
from kaligen.formats.level_reading import load_levels
from kaligen.formats.plan import Plan
from kaligen.formats.problems import refusal
from kaligen.generate.symmetry import canonical_key


def load_pins(plan: Plan) -> dict[int, Level]:
    pins: dict[int, Level] = {}
    slots_by_key: dict[str, int] = {}
    for slot, path in plan.pins.items():
        level, *others = load_levels(path)
        if others:
            message = f"pin {slot}: {path} holds {1 + len(others)} levels; a slot takes one"
            raise refusal(message)
        if (first := slots_by_key.setdefault(canonical_key(level), slot)) != slot:
            raise InputError(
                f"pin: slots {first} and {slot} hold the same level, "
                "up to rotation, reflection and renaming of kinds"
            )
        pins[slot] = _with_own_ranks(level)
    return pins


def _with_own_ranks(level: Level) -> Level:
    """Ranks under `measured` with no hash were written by hand, as the first format had to."""
    figures = level.measured or {}
    if level.ranks or "content" in figures or not figures.get("ranks"):
        return level
    ranks = sorted({math.ceil(score) for score in figures["ranks"]})
    if len(ranks) > MAX_RANKS:
        raise refusal(f"{level.name} has {len(ranks)} ranks; allowed: up to {MAX_RANKS}")
    return replace(level, ranks=tuple(ranks))
