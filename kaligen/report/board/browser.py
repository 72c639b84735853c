"""What a browser needs to draw boards and replays: script, styles and frames."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from kaligen.engine.game import Game, Step
from kaligen.engine.level import GAP, Level
from kaligen.formats.replay import Replay, TurningPoint, play_replay
from kaligen.measure.ranks import level_ranks, rank_earned
from kaligen.report.board import sprites
from kaligen.report.board.layout import target_outlines, top_outline
from kaligen.report.board.position import (
    LOCKED_CODES,
    BoardView,
    code_names,
    position_of,
    square_number,
)
from kaligen.report.board.text import turning_text
from kaligen.report.board.themes import CRAFTS
from kaligen.report.document import asset

_SCRIPTS = ("board.js", "steps.js", "points.js", "viewer.js")
_EXPORTS = (
    "drawBoard, legend, icon, replayViewer, svg, element, figures, readStep, describe, ending, "
    "ledger, rankLadder, stars, number, counted, kept, knotName"
)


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
        "rim": sprites.RIM,
        "label": {
            "size": sprites.LABEL_SIZE,
            "place": sprites.LABEL_PLACE,
            "colour": sprites.LABEL_COLOUR,
        },
        "under": [coat.attributes() for coat in sprites.UNDER_SQUARES],
        "over": [coat.attributes() for coat in sprites.OVER_SQUARES],
        "papers": [coat.attributes() for coat in sprites.TARGET_COATS],
        "gap": GAP,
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


def board_data(subject: Level | Game) -> dict[str, Any]:
    """What `Kali.drawBoard` takes in a browser. A target's paper is found by its first square."""
    position = position_of(subject)
    papers = zip(position.targets, target_outlines(position), strict=True)
    return {
        "theme": position.theme,
        "width": position.width,
        "codes": position.codes,
        "targets": [["".join(target.values()), *target] for target in position.targets],
        "top": top_outline(position),
        "papers": {str(min(target)): list(paper) for target, paper in papers},
    }


def replay_frames(replay: Replay) -> dict[str, Any]:
    """What `Kali.replayViewer` takes in a browser."""
    game = Game(replay.level, replay.seed)
    start = board_data(game)
    played = list(play_frames(game, replay.moves))
    frames = {
        "board": start,
        "steps": [frame for frame, _ in played],
        "scored": [step.scored for _, step in played],
        "status": game.status,
        **rank_data(game),
    }
    if point := replay.turning_point:
        frames["turning"] = _turning_data(replay, point)
    return frames


def rank_data(game: Game) -> dict[str, Any]:
    """The level's thresholds, and the rank earned, which is None unless the game is won."""
    ranks = level_ranks(game.level)
    is_ranked = ranks and game.status == "won"
    return {"ranks": list(ranks), "rank": rank_earned(ranks, game.score) if is_ranked else None}


def _turning_data(replay: Replay, point: TurningPoint) -> dict[str, Any]:
    # Only a move that is better is drawn as such.
    better = (
        None if point.no_better or point.better == replay.moves[point.action - 1] else point.better
    )
    path = play_replay(replay, point.action - 1).play(better).path if better else ()
    return {
        "action": point.action,
        "better": _corners([square_number(square, replay.level.width) for square in path]),
        "text": turning_text(replay, point),
    }


def play_frames(game: Game, actions: Iterable[str]) -> Iterator[tuple[list[Any], Step]]:
    """Play the actions, and tell what each did."""
    after = position_of(game)
    for action in actions:
        step = game.play(action)
        before, after = after, position_of(game)
        yield _frame(game, step, before, after), step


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
