"""A level with only what a game needs."""

from dataclasses import replace

from kaligen.drawing.lessons import with_lesson
from kaligen.engine.level import Level
from kaligen.formats.measured import figures_of


def shipped(level: Level) -> Level:
    """Keep what players see, the par and `meta`. The rest gives the answer away or serves tools."""
    kept = ("par",) if level.ranks else ("par", "ranks")
    figures = {key: it for key, it in figures_of(level).items() if key in kept}
    measured = {key: it for key, it in figures.items() if it not in (None, [])}
    return replace(with_lesson(level), origin=None, measured=measured or None, needs=())
