"""Whether a game can no longer be won, by a search small enough to follow every move."""

from kaligen.engine.game import Game, full_state
from kaligen.engine.setup import width_for
from kaligen.solve.exhaustive import exhaustive_search

POSITIONS = 4096
NODES = 100_000


def is_hopeless(game: Game) -> bool:
    """True only if every line of play from a game that is not over loses, on the game's spawns."""
    if game.status != "playing":
        return False
    level = game.level
    width, limit = width_for(level.width, level.height), level.rules.max_moves
    found = exhaustive_search(width, full_state(game), limit, NODES, True, positions=POSITIONS)
    return found.finished and found.actions is None
