"""A level or a game as a notebook shows it."""

from kaligen import wording
from kaligen.drawing.layout import gallery
from kaligen.drawing.position import position_of
from kaligen.drawing.svg import sheet_svg
from kaligen.engine.game import Game
from kaligen.engine.level import Level
from kaligen.errors import InputError

_CAPTION_SIZE = 24


def notebook_svg(subject: Level | Game) -> str | None:
    """None for a level that is unsound, which the notebook then shows as text."""
    try:
        position = position_of(subject)
    except InputError:
        return None
    return sheet_svg(gallery([(_caption(subject), position)], _CAPTION_SIZE))


def _caption(subject: Level | Game) -> str:
    if isinstance(subject, Level):
        return subject.name
    moves = wording.counted(subject.moves, "move")
    return f"{subject.status}: score {wording.number(subject.score)}, {moves}"
