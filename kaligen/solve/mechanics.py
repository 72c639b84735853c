"""Which mechanics an action uses: a kernel for the searches, and Python to check their wins."""

from collections.abc import Iterable

from kaligen.engine import rules
from kaligen.engine.game import Game
from kaligen.engine.jit.compiler import kernel
from kaligen.engine.level import KNOTS, MECHANICS, PIECES, Mechanic
from kaligen.engine.notation import parse_square
from kaligen.engine.state import Action, Board, LevelSetup, Outcome
from kaligen.errors import InputError
from kaligen.formats.problems import shown

# In kernels, a set of mechanics is a number with a bit for each.
GROUP, KNOT, EMBELLISHMENT, UNLOCK, CHAIN, SPECIAL = (1 << bit for bit in range(len(MECHANICS)))

_DEEDS: dict[Mechanic, str] = {
    "group": "making a group",
    "knot": "clearing a knot",
    "embellishment": "clearing an embellishment",
    "unlock": "moving a locked piece",
    "chain": "making a chain",
    "special": "playing the special move",
}


def checked_mechanics(given: str | Iterable[str]) -> tuple[Mechanic, ...]:
    """One name or several, without repeats and in the order of `MECHANICS`."""
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for name in names:
        if name not in MECHANICS:
            raise InputError(f"found {shown(name)} as a mechanic; allowed: {', '.join(MECHANICS)}")
    return tuple(mechanic for mechanic in MECHANICS if mechanic in names)


def mechanic_bits(mechanics: Iterable[Mechanic]) -> int:
    return sum(1 << MECHANICS.index(mechanic) for mechanic in set(mechanics))


def without_text(mechanics: Iterable[Mechanic]) -> str:
    *others, last = (_DEEDS[mechanic] for mechanic in mechanics)
    return f"without {', '.join(others)} or {last}" if others else f"without {last}"


@kernel
def uses_any(
    setup: LevelSetup, before: Board, action: Action, outcome: Outcome, mechanics: int
) -> bool:
    """Whether the action uses one of these mechanics.

    Only what a move itself clears counts, and not what a spawn clears or the special move removes.
    """
    if not mechanics:
        return False
    if not action.source:
        return mechanics & SPECIAL != 0
    moved = rules.shift(before, action)
    used = (
        GROUP * (outcome.windows > 0)
        + KNOT * bool(outcome.cleared & before.knots)
        + EMBELLISHMENT * bool(outcome.cleared & rules.embellishments(moved.fits, moved.pieces))
        + UNLOCK * bool(action.source & rules.locked(setup, before))
        + CHAIN * (outcome.link >= 2)
    )
    return used & mechanics != 0


def mechanics_used(game: Game, actions: Iterable[str]) -> set[Mechanic]:
    """The mechanics that these actions use. They are played on a copy of the game."""
    game = game.copy()
    used: set[Mechanic] = set()
    for action in actions:
        board, locked = game.board, game.locked()
        step = game.play(action)
        if not step.path:
            used.add("special")
            continue
        source, destination = step.path[0], step.path[-1]
        places = [parse_square(source if at == destination else at) for at in step.cleared]
        letters = {board[row][column] for row, column in places}
        found: dict[Mechanic, bool] = {
            # A window holds no locked piece, and the rest of a finished target was locked.
            "group": bool(set(step.cleared) - {destination, *locked}),
            "knot": not letters.isdisjoint(KNOTS),
            "embellishment": PIECES[-1] in letters,
            "unlock": source in locked,
            "chain": step.link >= 2,
        }
        used.update(mechanic for mechanic, is_used in found.items() if is_used)
    return used
