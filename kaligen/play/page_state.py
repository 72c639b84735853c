"""What the game's page is told: of the game in hand, and of the levels to choose from."""

from collections import defaultdict
from typing import Any

from kaligen.drawing.browser import board_data, rank_data
from kaligen.drawing.frames import play_frames
from kaligen.drawing.lessons import with_lesson
from kaligen.drawing.position import square_number
from kaligen.engine.game import Game
from kaligen.engine.level import RULE_SETTINGS, Level
from kaligen.engine.notation import SPECIAL_TEXT
from kaligen.formats.problems import printable
from kaligen.measure.ranks import level_ranks, rank_earned
from kaligen.play.attempt import Attempt
from kaligen.play.session import Session
from kaligen.solve.hopeless import is_hopeless


def level_facts(level: Level) -> dict[str, Any]:
    """The part of the page's state that no action changes."""
    lesson = with_lesson(level)
    return {
        "name": level.name,
        "title": lesson.title,
        "idea": lesson.idea,
        "max_moves": level.rules.max_moves,
        "rules": {key: getattr(level.rules, each.name) for key, each in RULE_SETTINGS.items()},
        "needs": level.needs,
        "ranks": list(level_ranks(level)),
    }


def page_state(session: Session) -> dict[str, Any]:
    """`stateOf` in playtest.js gives the same for an exported file."""
    attempt, game, level = session.attempt, session.game, session.start.level
    actions = game.legal_actions()
    resume = session.level_to_resume()
    return {
        **level_facts(level),
        "level": session.index + 1,
        "levels": len(session.starts),
        "player": session.replays.player,
        "seed": attempt.seed,
        "fresh": session.start.seed is None,
        "help": session.helps,
        "id": attempt.id,
        "game": attempt.number,
        "begun": attempt.is_begun,
        "time": attempt.time,
        "rating": attempt.rating,
        "note": attempt.note,
        "board": board_data(game),
        "status": game.status,
        "hopeless": is_hopeless(game),
        "score": game.score,
        "moves": game.moves,
        "chain": game.chain,
        "specials": game.specials,
        "destinations": _destinations(actions, level.width),
        "can_special": SPECIAL_TEXT in actions,
        "last": attempt.previous and _last_step(attempt.previous, game.history[-1]),
        "hint": attempt.hint,
        "marks": _marks(attempt),
        "saved": attempt.saved and str(attempt.saved.path),
        "problem": session.save_problem,
        "scored": dict(attempt.totals),
        "rank": rank_data(game)["rank"],
        "resume": None if resume is None else resume + 1,
    }


def level_states(session: Session) -> list[dict[str, Any]]:
    """For each level: its best winning score and rank, and the moves of its unfinished game."""
    listing = session.replays.listing()
    states = []
    for index, start in enumerate(session.starts):
        wins = (game for game in session.saved_games(index, listing) if game.status == "won")
        best = max(((win.replay.result or {}).get("score", 0) for win in wins), default=None)
        states.append(
            {
                "name": printable(start.level.name),
                "title": with_lesson(start.level).title,
                "best": best,
                "rank": None if best is None else rank_earned(level_ranks(start.level), best),
                "in_hand": session.moves_in_hand(index, listing),
            }
        )
    return states


def _marks(attempt: Attempt) -> list[str]:
    marks = {
        "taken over": attempt.from_move is not None,
        "undo used": attempt.used_undo,
        "hint used": attempt.used_hint,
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
    (frame,), (scored,) = play_frames(before.copy(), [action])
    return {
        "board": board_data(before),
        "specials": before.specials,
        "step": frame,
        "scored": scored,
    }
