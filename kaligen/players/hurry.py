"""Which move limits are tight, and when a player under one stops tidying and goes for the targets.

Under any other limit no player ever hurries, so its games there are as they always were.
"""

from collections.abc import Iterable

from kaligen.engine import rules
from kaligen.engine.jit.bits import any_layer, count
from kaligen.engine.jit.compiler import kernel
from kaligen.engine.level import EMPTY, GAP, TARGET_SIZES, Level
from kaligen.engine.state import LevelSetup, Position
from kaligen.formats.flags import Vary
from kaligen.formats.profile import Profile
from kaligen.generate.sources import Source
from kaligen.players.evaluation import leeway

HURRIED_WEIGHTS = {
    "locked": 2000,
    "fillable": 300,
    "wrong": -1600,
    "buried": -600,
    **dict.fromkeys(("slack", "spawn", "ready_group", "ready_target", "chain", "special"), 0),
}
"""What a player in a hurry values otherwise than `greedy` does."""

# The most targets that a symmetry makes of one that is drawn.
_IMAGES = {"none": 1, "mirror": 2, "turn": 2, "both": 4}


@kernel
def _moves_short(max_moves: int, target_squares: int, squares: int) -> int:
    """How far a limit is below the least that is not tight. A large board has more to tidy."""
    return 3 * target_squares - 8 + max(squares - 64, 0) // 8 - max_moves


@kernel
def must_hurry(setup: LevelSetup, position: Position) -> bool:
    """Whether the limit is tight, and the spare moves are under three for every four needed."""
    limit = setup.rules.max_moves
    short = _moves_short(limit, count(any_layer(setup.asks)), count(setup.squares))
    if short <= 0 or setup.rules.spawn_rate == 0:
        return False
    spare = leeway(setup, position)
    needed = rules.moves_left(setup.rules, position.counters.moves) - spare
    # The hurry fades out as the limit nears a loose one, so one more move never costs wins.
    return spare < min(3 * needed // 4, short)


def is_tight(subject: Level | Profile | Source, varied: Iterable[Vary] = ()) -> bool:
    """Whether any of its levels can have a tight limit, at any values of the `varied` settings."""
    if isinstance(subject, Source):
        return is_tight(subject.profile) if subject.profile else any(map(is_tight, subject))
    ranges = {vary.key: vary for vary in varied}

    def most(key: str, own: float) -> float:
        return ranges[key].high if key in ranges else own

    if isinstance(subject, Level):
        limit, rate = subject.rules.max_moves, subject.rules.spawn_rate
        asked = sum(_squares(target.pattern, EMPTY) for target in subject.targets)
        squares = _squares(subject.board, GAP)
    else:
        limit, rate = subject.rules().max_moves, subject.spawn.rate.high
        board, targets = subject.board, subject.targets
        has_six = most("targets.six_square_share", targets.six_square_share.high) > 0
        number, size = int(most("targets.count", targets.count.high)), TARGET_SIZES[has_six]
        drawings = [it.targets() * _IMAGES[board.symmetry] for it in board.layout] or [[]]
        asked = max(sum(map(len, it)) + max(number - len(it), 0) * size for it in drawings)
        area = most("board.width", board.width.high) * most("board.height", board.height.high)
        squares = max((_squares(it.rows, GAP) for it in board.layout), default=int(area))
    limit = int(ranges["max_moves"].low) if "max_moves" in ranges else limit
    return most("spawn.rate", rate) > 0 and _moves_short(limit, asked, squares) > 0


def _squares(rows: Iterable[str], but: str) -> int:
    return sum(len(row) - row.count(but) for row in rows)
