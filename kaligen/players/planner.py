"""The planner: it lists the best-looking turns, and judges them against sampled spawns.

The greedy player plays on from each turn through spawns from the planner's own stream, the same
for every turn. After each round of samples the worse half of the turns is dropped.
"""

from kaligen.engine import rules
from kaligen.engine.compiler import kernel, routine
from kaligen.engine.slots import Slots, on_stack
from kaligen.engine.state import PLAYING, WON, Action, Position, Table
from kaligen.engine.stream import Stream, draw, mix
from kaligen.players.heuristic import choose_greedily
from kaligen.players.styles import NO_FAULTS, Planning
from kaligen.players.turns import Turn, list_turns, turn_not_begun
from kaligen.players.worth import fresh_worth, try_move

MOST_TURNS = 64


@routine
def _play_on(table: Table, turn: Turn, style: Planning, key: int) -> int:
    """The worth that one imagined future ends with. A turn not begun opens with the special."""
    weights = style.weights
    position, spawning, earned = turn.position, turn.spawning, turn.earned
    action, own = turn.closing, mix(key, -1)
    turns_ended = 1 if bool(action.source) and position.tally.chain == 0 else 0
    while turns_ended <= style.horizon:
        if action.source:
            # Each turn has a stream of its own, so that all futures meet like spawns turn by turn.
            board = rules.spawn(table, position.board, spawning, mix(key, turns_ended))[0]
            if position.board.wanted and not board.wanted:
                earned += weights.win
            position = Position(board, position.tally)
        else:
            position, own, _ = rules.play(table, position, action, own)
            earned -= weights.special
        status = rules.status(table, position)
        if status != PLAYING:
            earned += 0 if status == WON else weights.loss
            break
        action, own = choose_greedily(table, position, weights, NO_FAULTS, own)
        if action.source:
            position, spawning, gained = try_move(table, position, action, weights)
            earned += gained
            turns_ended += position.tally.chain == 0
    return earned + fresh_worth(table, position.board, weights)


@kernel
def _openings_differ(turns: Slots[Turn], alive: int) -> bool:
    differ = False
    for index in range(1, alive):
        differ |= turns[index].opening != turns[0].opening
    return differ


@kernel
def _sort_by_total(turns: Slots[Turn], totals: Slots[int], alive: int) -> None:
    for start in range(1, alive):
        place = start
        while place > 0 and totals[place - 1] < totals[place]:
            totals[place - 1], totals[place] = totals[place], totals[place - 1]
            turns[place - 1], turns[place] = turns[place], turns[place - 1]
            place -= 1


@routine
def choose_by_planning(
    table: Table, position: Position, style: Planning, stream: Stream
) -> tuple[Action, Stream]:
    special = turn_not_begun(table, position)
    if not rules.movable(table, position.board):
        return special.opening, stream
    turns, totals = on_stack(special, MOST_TURNS), on_stack(0, MOST_TURNS)
    alive = list_turns(table, position, style.weights, turns, min(style.turns, MOST_TURNS - 1))
    if not turns[0].position.board.wanted:
        return turns[0].opening, stream
    if rules.can_use_special(table, position):
        turns[alive] = special
        alive += 1
    for index in range(alive):
        totals[index] = 0
    samples = style.samples
    while _openings_differ(turns, alive):
        for _ in range(samples):
            stream, high, low = draw(stream)
            for index in range(alive):
                totals[index] += _play_on(table, turns[index], style, mix(high, low))
        _sort_by_total(turns, totals, alive)
        alive = (alive + 1) // 2
        samples += samples // 2
    return turns[0].opening, stream
