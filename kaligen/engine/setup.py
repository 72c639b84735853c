"""Setting a level up for the kernels, and converting their squares and actions back for Python."""

from typing import Any

import numpy as np
from numba import typeof
from numba.core import cgutils
from numba.extending import intrinsic

from kaligen.engine.jit.bits import (
    NARROW,
    WIDE,
    Bits,
    Layers,
    Width,
    first,
    in_layers,
    kinds_in,
    lowest,
    nothing,
    single,
    stride,
)
from kaligen.engine.jit.compiler import kernel, routine
from kaligen.engine.jit.slots import Slots
from kaligen.engine.level import EMPTY, GAP, KNOTS, MAX_SIDE, PIECES, Rules
from kaligen.engine.notation import SPECIAL_TEXT, Place, parse_action, square_name
from kaligen.engine.records import NARROW_SIDE, Record, encode_rules
from kaligen.engine.state import (
    ANY_KIND,
    START_COUNTERS,
    Action,
    Board,
    KernelRules,
    LevelSetup,
    Position,
)

# Outside kernels a square's code is row * 16 + column, and a move's is source * 256 + destination.
SQUARE_CODES = MAX_SIDE * MAX_SIDE
SPECIAL_CODE = -1

_LETTER_KINDS = (1, 2, 4, 8, ANY_KIND)
_KINDS_OF_LETTER = np.zeros(256, np.int64)
_PIECE_LETTER = np.full(ANY_KIND + 1, ord(EMPTY), np.uint8)
for _piece, _knot, _kinds in zip(PIECES, KNOTS, _LETTER_KINDS, strict=True):
    _KINDS_OF_LETTER[[ord(_piece), ord(_knot)]] = _kinds
    _PIECE_LETTER[_kinds] = ord(_piece)
_KNOT_LETTER = _PIECE_LETTER.copy()
_KNOT_LETTER[list(_LETTER_KINDS)] = list(KNOTS.encode())
_FIRST_KNOT_LETTER = ord("a")
_GAP_LETTER = ord(GAP)


def width_for(columns: int, rows: int) -> Width:
    return NARROW if max(columns, rows) <= NARROW_SIDE else WIDE


def square_text(code: int) -> str:
    return square_name(*divmod(code, MAX_SIDE))


def action_text(code: int) -> str:
    if code == SPECIAL_CODE:
        return SPECIAL_TEXT
    source, destination = divmod(code, SQUARE_CODES)
    return f"{square_text(source)}-{square_text(destination)}"


def place_code(place: Place) -> int:
    return place[0] * MAX_SIDE + place[1]


def action_code_of(text: str) -> int:
    move = parse_action(text)
    return place_code(move[0]) * SQUARE_CODES + place_code(move[1]) if move else SPECIAL_CODE


@kernel
def square_at(like: Bits, row: int, column: int) -> Bits:
    return single(like, row * stride(like) + column)


@kernel
def square_code(square: Bits) -> int:
    index = first(square)
    return index // stride(square) * MAX_SIDE + index % stride(square)


@kernel
def action_code(action: Action) -> int:
    if not action.source:
        return SPECIAL_CODE
    return square_code(action.source) * SQUARE_CODES + square_code(action.destination)


@kernel
def coded_square(like: Bits, code: int) -> Bits:
    return square_at(like, code // MAX_SIDE, code % MAX_SIDE)


@kernel
def coded_action(like: Bits, code: int) -> Action:
    if code == SPECIAL_CODE:
        return Action(nothing(like), nothing(like))
    return Action(coded_square(like, code // SQUARE_CODES), coded_square(like, code % SQUARE_CODES))


@intrinsic  # type: ignore[untyped-decorator]
def _kernel_rules(_typing: Any, record: Any) -> Any:
    """_kernel_rules(record): a RULES_RECORD as KernelRules, which can stay in registers.

    A kernel cannot loop over field names, so the loads are written out here, while compiling.
    """
    result = typeof(KernelRules(*encode_rules(Rules())))

    def codegen(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        members = [
            cgutils.get_record_member(
                builder, values[0], record.offset(name), context.get_value_type(kind)
            )
            for name, kind in zip(result.fields, result.types, strict=True)
        ]
        return context.make_tuple(builder, result, [builder.load(each) for each in members])

    return result(record), codegen


@routine
def set_up(level: Record, targets: Slots[Bits]) -> tuple[LevelSetup, Position]:
    """The start of a level. `targets` is `on_stack(nothing(width), MAX_TARGETS)`."""
    squares = pieces = knots = wanted = none = nothing(targets[0])
    fits = asks = in_layers(none, 0)
    target_count = int(np.int64(level.target_count))
    for index in range(target_count):
        targets[index] = none
    for row in range(level.height):
        for column in range(level.width):
            letter = level.letters[row, column]
            if letter == _GAP_LETTER:
                continue
            square = square_at(none, row, column)
            squares |= square
            if _KINDS_OF_LETTER[letter]:
                fits |= in_layers(square, _KINDS_OF_LETTER[letter])
                if letter >= _FIRST_KNOT_LETTER:
                    knots |= square
                else:
                    pieces |= square
            if level.target[row, column]:
                targets[level.target[row, column] - 1] |= square
            if level.asks[row, column]:
                asks |= in_layers(square, _KINDS_OF_LETTER[level.asks[row, column]])
                wanted |= square
    setup = LevelSetup(squares, asks, targets, target_count, _kernel_rules(level.rules))
    return setup, Position(Board(fits, pieces, knots, wanted), START_COUNTERS)


@routine
def write_letters(grid: Any, squares: Bits, fits: Layers, knots: Bits) -> None:
    """Set these squares of a 16x16 grid to the letters of what stands on them."""
    while squares:
        square = lowest(squares)
        squares ^= square
        row, column = divmod(square_code(square), MAX_SIDE)
        kinds = kinds_in(fits & square)
        grid[row, column] = _KNOT_LETTER[kinds] if square & knots else _PIECE_LETTER[kinds]


@routine
def write_value(grid: Any, squares: Bits, value: int) -> None:
    """Set these squares of a 16x16 grid to one value."""
    while squares:
        square = lowest(squares)
        squares ^= square
        row, column = divmod(square_code(square), MAX_SIDE)
        grid[row, column] = value
