"""A level or a game as a notebook shows it."""

from kaligen.engine.game import Game
from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.report import wording
from kaligen.report.board.layout import gallery
from kaligen.report.board.position import position_of
from kaligen.report.board.svg import sheet_svg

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
