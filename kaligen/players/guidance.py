"""Keeping a player from going round in circles, where too few pieces spawn to change the board.

The player chooses as always. If it has gone too long without coming nearer to a win, it searches
for a way on and follows that plan instead. It does not return to a board that it has seen.
"""

from typing import Any

from kaligen.engine import rules
from kaligen.engine.geometry import nth_drawn
from kaligen.engine.jit.bits import Width, count, nothing
from kaligen.engine.jit.compiler import entry, kernel, routine
from kaligen.engine.jit.slots import Slots, in_buffer, on_stack
from kaligen.engine.level import MAX_TARGETS
from kaligen.engine.setting_types import RATE_UNIT
from kaligen.engine.setup import coded_action
from kaligen.engine.state import Action, Board, Counters, LevelSetup, Position
from kaligen.engine.stepping import resume
from kaligen.engine.stream import Stream, below, draw
from kaligen.players.distance import distance, has_lasting_knot
from kaligen.players.evaluation import BRISK_RATE, leeway, pressure, shortage
from kaligen.players.memory import (
    DELAY,
    IDLE,
    LEFT_DISTANCE,
    LEFT_KEY,
    PLAN,
    PLAN_LENGTH,
    RECORD,
    STARTED,
    has_seen,
    remember,
    start,
)
from kaligen.players.policies import CERTAIN, Guide
from kaligen.players.search import PlanGoal, after_move, board_key, make_plan, planned_move, spoils

_SIDESTEP_TRIES = 12
# Each search that fails makes the delay before the next one this many times as long.
_BACK_OFF = 4
# A spawn would soon spoil a long plan, so where pieces spawn the nodes are divided by this.
_SPAWNING_CUT = 8
_DEEPEST_CUT = 16
# The idle moves before a search at skill 0, and those that a lingering player adds.
_WORST_WAIT = 12
_LINGERING_WAIT = 8
# The move limit caps the wait: each move of leeway allows this many thousandths of a move. Above
# skill 1, at spawn rates of 1 or more, the cap is looser, since the network minds the limit itself.
_WAIT_PER_LEEWAY = 250


def guide_for(skill: float, *, lingers: bool) -> Guide:
    """Below skill 1 a player is slower to search. Above it, it searches further."""
    fault, mastery = max(1 - skill, 0), max(skill - 1, 0)
    return Guide(
        wait=round((_WORST_WAIT * fault + _LINGERING_WAIT * lingers) * RATE_UNIT),
        # A lingering player means to draw the game out, so it waits long while pieces spawn.
        wait_per_spawn=1000 if lingers else round(6 + 6 * mastery),
        wait_per_leeway=round(_WAIT_PER_LEEWAY * (1 + 15 * mastery)),
        lingers=lingers,
        nodes=round(20_000 + 180_000 * mastery),
        haste=round(3 + 2 * mastery),
        foresight=0 if lingers else round(mastery * CERTAIN),
    )


@kernel
def _is_legal(setup: LevelSetup, board: Board, move: Action) -> bool:
    if not move.source & board.pieces:
        return False
    return bool(move.destination & rules.destinations(setup, board, move.source))


@kernel
def _next_planned(setup: LevelSetup, memory: Slots[int]) -> Action:
    return planned_move(setup.squares, memory[PLAN + memory[PLAN_LENGTH] - 1])


@kernel
def has_plan(setup: LevelSetup, board: Board, memory: Slots[int]) -> bool:
    """Whether there is a plan that no spawn has got in the way of."""
    if memory[PLAN_LENGTH] and not _is_legal(setup, board, _next_planned(setup, memory)):
        memory[PLAN_LENGTH] = 0
    return memory[PLAN_LENGTH] > 0


@kernel
def without_rash_special(setup: LevelSetup, position: Position) -> Position:
    """The position with its special moves hidden, unless the board is crowded.

    The special move takes pieces that a target may need. So the lower the spawn rate, the more
    crowded the board must be before the player considers it.
    """
    board, c = position
    roomy = BRISK_RATE * count(rules.empty(setup, board)) > pressure(setup) * count(setup.squares)
    specials = 0 if roomy and bool(rules.movable(setup, board)) else c.specials
    return Position(board, Counters(c.score, c.moves, specials, c.credit, c.chain, c.chain_total))


@kernel
def _look(setup: LevelSetup, board: Board, memory: Slots[int]) -> None:
    """Remember the board. What chance changed since the last move counts as no gain and no loss."""
    key = board_key(board)
    if not memory[STARTED]:
        start(memory, key, distance(setup, board))
    elif key != memory[LEFT_KEY]:
        far = distance(setup, board)
        memory[RECORD] += far - memory[LEFT_DISTANCE]
        memory[LEFT_KEY], memory[LEFT_DISTANCE] = key, far
        memory[DELAY] //= 2
    remember(memory, key)


@kernel
def _note_move(before: Board, after: Board, far: int, guide: Guide, memory: Slots[int]) -> None:
    cleared = count(after.pieces) < count(before.pieces)
    memory[IDLE] = 0 if cleared and guide.lingers else memory[IDLE] + 1
    if far < memory[RECORD]:
        memory[RECORD], memory[IDLE], memory[DELAY] = far, 0, 0
    elif cleared:
        memory[RECORD] += max(far - memory[LEFT_DISTANCE], 0)
    memory[LEFT_KEY], memory[LEFT_DISTANCE] = board_key(after), far


@kernel
def _can_progress(setup: LevelSetup, board: Board) -> bool:
    """False if the game cannot be won, or if there is nothing to do but wait for pieces."""
    lacking = shortage(setup, board)
    if setup.rules.spawn_rate == 0:
        return lacking == 0 and not has_lasting_knot(setup, board)
    unfilled = board.wanted & ~rules.locked(setup, board)
    return count(unfilled) > lacking or bool(unfilled & board.knots)


@kernel
def _wait(setup: LevelSetup, position: Position, guide: Guide) -> int:
    """How long the player goes without progress before it searches, in thousandths of a move."""
    for_tidying = guide.wait_per_spawn * setup.rules.spawn_rate
    few = setup.rules.spawn_rate < RATE_UNIT
    per_leeway = _WAIT_PER_LEEWAY if few else guide.wait_per_leeway
    return guide.wait + min(for_tidying, max(leeway(setup, position), 0) * per_leeway)


@kernel
def _sidestep(
    setup: LevelSetup, board: Board, guide: Guide, memory: Slots[int], move: Action, stream: Stream
) -> tuple[Action, Stream]:
    """A random move that clears nothing and leads to a new board, or `move` if none is found.

    The first tries move only loose pieces, and keep off the targets.
    """
    movable = rules.movable(setup, board)
    for attempt in range(_SIDESTEP_TRIES):
        stream, high, low = draw(stream)
        careful = attempt < _SIDESTEP_TRIES // 2
        loose = movable & rules.loose(setup, board)
        source = nth_drawn(loose if careful and bool(loose) else movable, high)
        squares = rules.destinations(setup, board, source)
        aside = squares & ~board.wanted
        other = Action(source, nth_drawn(aside if careful and bool(aside) else squares, low))
        after, barred = after_move(setup, board, other, guide)
        kept = count(after.pieces) == count(board.pieces)
        if kept and not barred and not has_seen(memory, board_key(after)):
            return other, stream
    return move, stream


@kernel
def _search(
    setup: LevelSetup,
    position: Position,
    guide: Guide,
    to_win: bool,
    memory: Slots[int],
    stream: Stream,
) -> Stream:
    still = setup.rules.spawn_rate == 0
    # Without spawns, a search that has failed will likely fail again, so it gets fewer nodes.
    cut = min(1 + memory[DELAY] // _BACK_OFF, _DEEPEST_CUT) if still else _SPAWNING_CUT
    goal = PlanGoal(1 if to_win else max(memory[RECORD], 1), guide.nodes // cut)
    reached, stream = make_plan(setup, position, guide, goal, memory, stream)
    if reached >= goal.distance:
        memory[IDLE], memory[DELAY] = 0, _BACK_OFF * (memory[DELAY] + 1)
        if not still:
            memory[RECORD] = max(memory[RECORD], reached)
    return stream


@routine
def guided(
    setup: LevelSetup,
    position: Position,
    action: Action,
    guide: Guide,
    memory: Slots[int],
    stream: Stream,
) -> tuple[Action, Stream]:
    """The action to play: the next move of a plan, a sidestep, or the player's own `action`."""
    board = position.board
    _look(setup, board, memory)
    if not memory[PLAN_LENGTH]:
        if not action.source:
            return action, stream
        after, _ = after_move(setup, board, action, guide)
        if rules.is_won(after):
            return action, stream
        stream, roll = below(stream, CERTAIN)
        to_win = setup.rules.spawn_rate == 0 and roll < guide.foresight
        is_fatal = spoils(setup, board, after, guide)
        if to_win or is_fatal or distance(setup, after) >= memory[RECORD]:
            # The wait is rounded at random, so that a small change of skill still changes play.
            stream, roll = below(stream, RATE_UNIT)
            overdue = (memory[IDLE] - memory[DELAY]) * RATE_UNIT + roll
            if overdue >= _wait(setup, position, guide) and _can_progress(setup, board):
                stream = _search(setup, position, guide, to_win, memory, stream)
            if not memory[PLAN_LENGTH] and (is_fatal or has_seen(memory, board_key(after))):
                action, stream = _sidestep(setup, board, guide, memory, action, stream)
    if memory[PLAN_LENGTH]:
        action = _next_planned(setup, memory)
        memory[PLAN_LENGTH] -= 1
    after, _ = after_move(setup, board, action, guide)
    _note_move(board, after, distance(setup, after), guide, memory)
    return action, stream


@entry
def recall(width: Width, games: Any, history: Any, blank: Any) -> None:
    """Fill a blank memory for `games[0]`, by taking back its moves as far as its last clearing."""
    setup, position = resume(games[0], on_stack(nothing(width), MAX_TARGETS))
    board, memory = position.board, in_buffer(0, blank)
    start(memory, board_key(board), distance(setup, board))
    for age in range(1, len(history) + 1):
        made = coded_action(setup.squares, history[len(history) - age])
        if not made.destination & board.pieces or not made.source & rules.empty(setup, board):
            break
        board = rules.shift(board, Action(made.destination, made.source))
        remember(memory, board_key(board))
        far = distance(setup, board)
        if far <= memory[RECORD]:
            memory[RECORD], memory[IDLE] = far, age
