"""What the page is told of a session."""

from collections import defaultdict
from typing import Any

from kaligen.engine.game import Game
from kaligen.engine.notation import SPECIAL_TEXT
from kaligen.play.session import Session
from kaligen.report.board.frames import play_frames
from kaligen.report.board.position import board_data, square_number


def page_state(session: Session) -> dict[str, Any]:
    game = session.game
    actions = game.legal_actions()
    return {
        "name": game.level.name,
        "level": session.index + 1,
        "levels": len(session.starts),
        "player": session.album.player,
        "seed": session.seed,
        "fresh": session.start.seed is None,
        "max_moves": game.level.rules.max_moves,
        "board": board_data(game),
        "status": game.status,
        "score": game.score,
        "moves": game.moves,
        "chain": game.chain,
        "specials": game.specials,
        "destinations": _destinations(actions, game.level.width),
        "can_special": SPECIAL_TEXT in actions,
        "last": session.previous and _last_step(session.previous, game.history[-1]),
        "hint": session.hint,
        "marks": _marks(session),
        "saved": session.path and str(session.path),
        "problem": session.save_problem,
    }


def _marks(session: Session) -> list[str]:
    marks = {
        "taken over": session.from_move is not None,
        "undo used": session.used_undo,
        "hint used": session.used_hint,
    }
    return [mark for mark, applies in marks.items() if applies]


def _destinations(actions: list[str], width: int) -> dict[int, list[int]]:
    reach = defaultdict(list)
    for action in actions:
        if action != SPECIAL_TEXT:
            source, destination = (square_number(name, width) for name in action.split("-"))
            reach[source].append(destination)
    return reach


def _last_step(before: Game, action: str) -> dict[str, Any]:
    return {
        "board": board_data(before),
        "specials": before.specials,
        "step": next(play_frames(before.copy(), [action])),
    }
