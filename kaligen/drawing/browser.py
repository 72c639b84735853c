"""What a browser needs to draw boards and replays: script, styles and frames."""

import json
from functools import cache
from typing import Any

from kaligen.assets import asset
from kaligen.drawing import sprites
from kaligen.drawing.frames import corners, play_frames
from kaligen.drawing.layout import target_outlines, top_outline
from kaligen.drawing.position import LOCKED_CODES, code_names, position_of, square_number
from kaligen.drawing.text import turning_text
from kaligen.drawing.themes import CRAFTS
from kaligen.engine.game import Game
from kaligen.engine.level import GAP, Level
from kaligen.formats.replay import Replay, TurningPoint, play_replay
from kaligen.measure.ranks import level_ranks, rank_earned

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


def replay_frames(replay: Replay, *, with_board: bool = True) -> dict[str, Any]:
    """What `Kali.replayViewer` takes in a browser."""
    game = Game(replay.level, replay.seed)
    start = {"board": board_data(game)} if with_board else {}
    steps, scored = play_frames(game, replay.moves)
    frames = {
        **start,
        "steps": steps,
        "scored": scored,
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
    # The stronger player's move is drawn only if it was shown to be better.
    better = (
        None if point.no_better or point.better == replay.moves[point.action - 1] else point.better
    )
    path = play_replay(replay, point.action - 1).play(better).path if better else ()
    return {
        "action": point.action,
        "better": corners([square_number(square, replay.level.width) for square in path]),
        "text": turning_text(replay, point),
    }
