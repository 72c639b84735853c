"""What a browser needs to draw boards and replays: script, styles and frames."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from kaligen.engine.game import Game, Step
from kaligen.report.board import sprites
from kaligen.report.board.position import (
    LOCKED_CODES,
    BoardView,
    board_data,
    code_names,
    position_of,
    square_number,
)
from kaligen.report.board.themes import CRAFTS
from kaligen.report.document import asset

if TYPE_CHECKING:
    from kaligen.formats.replay import Replay

_SCRIPTS = ("board.js", "steps.js", "viewer.js")
_EXPORTS = "drawBoard, legend, replayViewer, svg, figures, readStep, describe, ending"


def viewer_css() -> str:
    return asset("board.css", __package__)


@cache
def viewer_js() -> str:
    """Defines the one global `Kali`."""
    return "\n".join(
        [
            "const Kali = (() => {",
            '"use strict";',
            f"const LOOK = {json.dumps(_look(), separators=(',', ':'))};",
            *(asset(name, __package__) for name in _SCRIPTS),
            f"return {{ {_EXPORTS} }};",
            "})();",
        ]
    )


def _look() -> dict[str, Any]:
    return {
        "square": sprites.SQUARE,
        "rim": {"width": sprites.RIM, "radius": sprites.RIM_RADIUS, "colour": sprites.RIM_COLOUR},
        "label": {"size": sprites.LABEL_SIZE, "colour": sprites.LABEL_COLOUR},
        "sides": sprites.SIDES,
        "locked": LOCKED_CODES,
        "themes": {
            theme: {
                "names": code_names(theme),
                "knot": craft.knot,
                "sprites": {
                    name: [shape.attributes() for shape in sprite]
                    for name, sprite in sprites.sprites(theme).items()
                },
            }
            for theme, craft in CRAFTS.items()
        },
    }


def replay_frames(replay: "Replay") -> dict[str, Any]:
    """What `Kali.replayViewer` takes in a browser."""
    game = Game(replay.level, replay.seed)
    start = board_data(game)
    steps = list(play_frames(game, replay.moves))
    return {"board": start, "steps": steps, "status": game.status}


def play_frames(game: Game, actions: Iterable[str]) -> Iterator[list[Any]]:
    """Play the actions, and tell what each did."""
    after = position_of(game)
    for action in actions:
        step = game.play(action)
        before, after = after, position_of(game)
        yield _frame(game, step, before, after)


def _frame(game: Game, step: Step, before: BoardView, after: BoardView) -> list[Any]:
    """A page may hold thousands of these, so each is a bare list of changes, without the empty
    items at its end. `readStep` in steps.js names the items.
    """

    def numbers(squares: Iterable[str]) -> list[int]:
        return [square_number(square, after.width) for square in squares]

    changed = [square for square, code in enumerate(after.codes) if code != before.codes[square]]
    frame = [
        game.score,
        _corners(numbers(step.path)),
        changed,
        "".join(after.codes[square] for square in changed),
        numbers(step.spawned),
        game.specials,
        numbers(step.cleared),
        step.link,
        step.points,
        [min(target) for target in before.targets if target not in after.targets],
        numbers(step.spawn_cleared),
        numbers(step.removed),
    ]
    while frame and not frame[-1]:
        frame.pop()
    return frame


def _corners(path: Sequence[int]) -> list[int]:
    """The ends of a path, and the squares where it turns."""
    return [
        square
        for index, square in enumerate(path)
        if index in (0, len(path) - 1) or square - path[index - 1] != path[index + 1] - square
    ]
