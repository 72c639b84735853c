"""A level with only what a game needs."""

from dataclasses import replace

from kaligen.engine.level import Level


def shipped(level: Level) -> Level:
    """It keeps its par, its ranks and its `meta`. The rest would spoil it, or serves only tools."""
    kept = ("par",) if level.ranks else ("par", "ranks")
    figures = {key: it for key, it in (level.measured or {}).items() if key in kept}
    measured = {key: it for key, it in figures.items() if it not in (None, [])}
    return replace(level, origin=None, measured=measured or None, needs=())
