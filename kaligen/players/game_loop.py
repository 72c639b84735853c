"""The compiled game loop: a player chooses from what it can see, and the loop plays it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.engine import rules
from kaligen.engine.jit.bits import Bits, Width, count, nothing, stride, word
from kaligen.engine.jit.compiler import entry, kernel
from kaligen.engine.jit.slots import in_buffer, on_stack
from kaligen.engine.level import MAX_SIDE, MAX_TARGETS
from kaligen.engine.records import Record
from kaligen.engine.setup import action_code, set_up
from kaligen.engine.state import (
    PLAYING,
    TIMEOUT,
    Action,
    Board,
    Counters,
    LevelSetup,
    Outcome,
    Position,
)
from kaligen.engine.stepping import resume
from kaligen.engine.stream import Stream, as_seed, mix
from kaligen.figures import CHAIN_LENGTHS, CLOSE_MOVES, CLOSE_ROOM, COLUMN_NAMES, TENSE_ROOM
from kaligen.players.choosing import choose
from kaligen.players.ending import LOSS_FIELDS, count_loss, count_spent
from kaligen.players.memory import MEMORY_SIZE, forget
from kaligen.players.policies import Policy

GAME_ROW = np.dtype(
    [
        # These come first and are all one type, so that they can be read as a matrix.
        *((name, "i8") for name in COLUMN_NAMES),
        ("seed", "u4"),
        ("status", "u1"),
        *LOSS_FIELDS,
        ("close", "?"),  # whether moves or room nearly ran out
        ("tense", "?"),  # the same, with more room allowed
        ("drag", "i4"),  # the moves since the game first had its fewest unfilled squares
        ("idle", "i4"),  # see `_idle_moves`
        ("chains", "i4", (CHAIN_LENGTHS,)),  # how many chains had each length, from 1
        ("unfilled", "u2", (MAX_SIDE,)),  # target squares not locked: bit c of row r
    ],
    align=True,
)

_SPAWNS, _PLAYER = 0, 1


def blank_rows(levels: int, games: int, start: Counters) -> NDArray[np.void]:
    """Rows for `run_games` to fill. A chain that is already running counts with all its links."""
    rows = np.zeros((levels, games), GAME_ROW)
    if start.chain:
        rows["longest_chain"] = start.chain
        rows["chains"][..., min(start.chain, CHAIN_LENGTHS) - 1] = 1
    return rows


@kernel
def _seeds(level: Record, key: int, game: int) -> tuple[int, Stream]:
    """The seed of a game's spawns, and the player's own stream."""
    game_key = mix(mix(key, int(np.int64(level.seed) + (np.int64(level.salt) << 32))), game)
    seed = int(np.int64(level.seed)) if level.fixed_spawns else as_seed(mix(game_key, _SPAWNS))
    return seed, mix(game_key, _PLAYER)


@kernel
def _count_clearing(
    row: Record, setup: LevelSetup, before: Board, action: Action, outcome: Outcome
) -> None:
    moved = rules.shift(before, action)
    wild = rules.embellishments(moved.fits, moved.pieces)
    wild_later = (wild & ~outcome.cleared) | rules.embellishments(
        outcome.spawned, outcome.spawn_cleared
    )
    row.embellishments_used += count(wild_later & outcome.spawn_cleared)
    row.target_points += outcome.target_points + outcome.spawn_points
    if not action.source:
        row.specials_used += 1
    elif outcome.link:
        link = outcome.link
        row.embellishments_used += count(wild & outcome.cleared)
        row.groups += outcome.windows > 0
        row.group_points += outcome.group_points
        points = outcome.target_points + outcome.group_points
        row.chain_bonus += rules.chain_bonus(setup.rules, link, points)
        row.longest_chain = max(row.longest_chain, link)
        chains = row.chains
        if link <= len(chains):
            chains[link - 1] += 1
            if link > 1:
                chains[link - 2] -= 1


@kernel
def _unfilled(setup: LevelSetup, board: Board) -> Bits:
    return board.wanted & ~rules.locked(setup, board)


@kernel
def _idle_moves(status: int, drag: int, moves: int, longest: int) -> int:
    """The moves since the game last came nearer to a win than ever before.

    If a game timed out and went half of its moves in a row without progress, that stretch counts
    instead. Otherwise one late gain would hide the stall.
    """
    return max(drag, longest if status == TIMEOUT and 2 * longest >= moves else 0)


@kernel
def _count_closeness(row: Record, setup: LevelSetup, moves: int, least_room: int) -> None:
    is_late, squares = rules.moves_left(setup.rules, moves) <= CLOSE_MOVES, count(setup.squares)
    row.close = is_late | (least_room * CLOSE_ROOM <= squares)
    row.tense = is_late | (least_room * TENSE_ROOM <= squares)


@kernel
def _count_ending(row: Record, setup: LevelSetup, start: Position, end: Position) -> None:
    unfilled = _unfilled(setup, end.board)
    row.score, row.moves = end.counters.score, end.counters.moves
    row.move_cost = (end.counters.moves - start.counters.moves) * setup.rules.move_cost
    if rules.is_won(end.board):
        row.win_bonus = rules.win_bonus(setup.rules, end.counters.moves)
    else:
        count_loss(row, setup, end.board)
    row.specials_earned = row.specials_used + end.counters.specials - start.counters.specials
    row.knots_cleared = count(start.board.knots) - count(end.board.knots)
    row.targets_left = rules.targets_left(setup, end.board)
    row.squares_left = count(unfilled)
    side = stride(unfilled)
    for line in range(side):
        offset = line * side
        row.unfilled[line] = (word(unfilled, offset >> 6) >> (offset & 63)) & ((1 << side) - 1)


@entry
def run_games(
    width: Width,
    levels: Any,
    counters: Any,
    policy: Policy,
    key: int,
    first_game: int,
    rows: Any,
    log: Any,
) -> None:
    """Fill `rows[level, game]` from `blank_rows`, and `log` with the action codes that fit.

    Every game starts with `counters`. That is a plain tuple, which numba passes far more quickly.
    """
    targets = on_stack(nothing(width), MAX_TARGETS)
    memory = on_stack(0, MEMORY_SIZE)
    for index in range(len(levels)):
        setup, opening = set_up(levels[index], targets)
        start = Position(opening.board, Counters(*counters))
        for game in range(rows.shape[1]):
            row = rows[index, game]
            spawns, own = _seeds(levels[index], key, first_game + game)
            row.seed = spawns
            position, turn, unlocks = start, 0, 0
            fewest, longest = count(_unfilled(setup, start.board)), 0
            nearest_at, least_room = start.counters.moves, count(setup.squares)
            forget(memory)
            while rules.status(setup, position) == PLAYING:
                action, own = choose(setup, position, policy, turn, memory, own)
                if turn < len(log):
                    log[turn] = action_code(action)
                turn += 1
                before = position.board
                unlocks += bool(action.source & rules.locked(setup, before))
                position, spawns, outcome = rules.play(setup, position, action, spawns)
                if outcome.cleared | outcome.spawn_cleared:
                    _count_clearing(row, setup, before, action, outcome)
                    count_spent(row, before, action, position.board, outcome)
                least_room = min(least_room, count(rules.empty(setup, position.board)))
                left = count(_unfilled(setup, position.board))
                if left < fewest:
                    longest = max(longest, position.counters.moves - nearest_at)
                    fewest, nearest_at = left, position.counters.moves
            row.status, row.unlocks = rules.status(setup, position), unlocks
            moves = position.counters.moves
            _count_closeness(row, setup, moves, least_room)
            row.drag = moves - nearest_at
            row.idle = _idle_moves(row.status, row.drag, moves, longest)
            _count_ending(row, setup, start, position)


@entry
def choose_once(width: Width, games: Any, policy: Policy, memory: Any, key: int) -> int:
    """The code of the action that a player picks in `games[0]`, which must not be over."""
    setup, position = resume(games[0], on_stack(nothing(width), MAX_TARGETS))
    action, _ = choose(setup, position, policy, 0, in_buffer(0, memory), key)
    return action_code(action)


@entry
def game_seeds(levels: Any, key: int, game: int) -> tuple[int, int]:
    """The seed of the spawns and the player's key that `run_games` uses for that game's number."""
    return _seeds(levels[0], key, game)
