"""A lesson's title and idea, for a level whose designer gave none."""

from dataclasses import replace

from kaligen.drawing.themes import CRAFTS
from kaligen.engine.level import MECHANICS, Level, Mechanic
from kaligen.wording import counted

_LESSONS: dict[Mechanic, tuple[str, str]] = {
    "group": (
        "Make a group",
        "Four pieces of one kind in a 2\u00d72 block are a group: they clear, and open the way.",
    ),
    "knot": (
        "Clear a {knot}",
        "A {knot} never moves. Clear it in a 2\u00d72 group with pieces that match it, and keep "
        "those that the target needs.",
    ),
    "embellishment": (
        "The white piece",
        "The white piece fits any kind, so it can stand in for a piece that you lack.",
    ),
    "unlock": (
        "Gold pieces can move",
        "A piece in its place on a target turns gold. You can still move it, to let others past.",
    ),
    "chain": (
        "Make a chain",
        "Moves in a row that each clear something are a chain. No new pieces come while it lasts.",
    ),
    "special": (
        "The special move",
        "A chain worth {threshold:,} earns Special, which removes {clears} at random, "
        "never gold. Clear what you can first.",
    ),
}


def with_lesson(level: Level) -> Level:
    """Fill in the title and idea from what the level needs, taking the most advanced mechanic."""
    if not level.needs:
        return level
    words = {
        "knot": CRAFTS[level.theme].knot,
        "threshold": level.rules.special_threshold,
        "clears": counted(level.rules.special_clears, "piece"),
    }
    title, idea = (it.format(**words) for it in _LESSONS[max(level.needs, key=MECHANICS.index)])
    return replace(level, title=level.title or title, idea=level.idea or idea)
