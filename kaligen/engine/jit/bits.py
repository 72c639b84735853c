"""Sets of squares as machine words, so that other code need not know how wide a board is.

`Bits` has a bit for each square, in reading order. A board of up to 8x8 is one 64-bit word with
rows 8 bits apart; a larger one is four words with rows 16 bits apart. `Layers` is four such sets
side by side, one for each kind, so that an operation treats all kinds at once.

Both take `& | ^ ~`, `==` and `if`; where `Bits` meets `Layers`, it applies to every layer. They
exist only in compiled code. `int` stands in for them in annotations.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from kaligen.engine.jit.bit_type import (
    WORD,
    BitsType,
    as_vector,
    nonzero_lanes,
    plain,
    shuffle,
    widen,
    words_of,
)

Bits: TypeAlias = int
Layers: TypeAlias = int
Width: TypeAlias = tuple[int, ...]

# An entry point takes one of these as its `width`. Their types differ, so numba compiles it once
# for boards of up to 8x8 and once for larger ones.
NARROW: Width = (0,)
WIDE: Width = (0, 0, 0, 0)

LAYERS = 4
# These processors have the `pdep` instruction, but it is slower there than our fallback.
_SLOW_PDEP = ("bdver", "znver1", "znver2")


def _operation(result: Callable[[Any], Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """An intrinsic on one or two operands, whose result type follows from the first one's."""

    def decorate(lower: Callable[..., Any]) -> Callable[..., Any]:
        def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            builder.numba_context = context
            return lower(builder, signature.args[0], *values)

        def unary(_typing: Any, a: Any) -> Any:
            return result(a)(a), codegen

        def binary(_typing: Any, a: Any, number: Any) -> Any:
            return result(a)(a, types.int64), codegen

        typer = unary if lower.__code__.co_argcount == 3 else binary
        typer.__name__, typer.__doc__ = lower.__name__, lower.__doc__
        operation: Callable[..., Any] = intrinsic(typer)
        return operation

    return decorate


_gives_same: Callable[..., Callable[..., Bits]] = _operation(lambda kind: kind)
_gives_bits: Callable[..., Callable[..., Bits]] = _operation(plain)
_gives_layers: Callable[..., Callable[..., Layers]] = _operation(
    lambda kind: BitsType(kind.words, LAYERS)
)
_gives_number: Callable[..., Callable[..., int]] = _operation(lambda _: types.int64)


@_gives_bits
def nothing(_builder: Any, kind: Any, _like: Any) -> Any:
    """nothing(like): the empty set, as wide as a `Width` or another set."""
    return plain(kind).constant(0)


@_gives_bits
def single(builder: Any, kind: Any, _like: Any, index: Any) -> Any:
    """single(like, index): one square, where index = row * stride(like) + column."""
    bit = builder.shl(WORD(1), builder.and_(index, WORD(63)))
    return _in_word(builder, plain(kind), bit, builder.lshr(index, WORD(6)))


def _in_word(builder: Any, kind: BitsType, bit: Any, word: Any) -> Any:
    if kind.words == 1:
        return bit
    spread = [0] * kind.words
    chosen = builder.icmp_unsigned(
        "==", shuffle(builder, word, spread), kind.llvm([*range(kind.words)])
    )
    return builder.select(chosen, shuffle(builder, bit, spread), kind.constant(0))


@_gives_number
def stride(_builder: Any, kind: Any, _like: Any) -> Any:
    """stride(like): how many bits apart the rows are."""
    return WORD(plain(kind).stride)


@_gives_number
def count(builder: Any, _kind: Any, bits: Any) -> Any:
    """count(bits): how many squares; of `Layers`, in all layers together."""
    total = WORD(0)
    for word in words_of(builder, bits):
        total = builder.add(total, builder.ctpop(word))
    return total


@_gives_number
def first(builder: Any, _kind: Any, bits: Any) -> Any:
    """first(bits): the index of the first square in reading order. There must be one."""
    index = None
    for place, word in reversed([*enumerate(words_of(builder, bits))]):
        here = builder.add(builder.cttz(word, cgutils.false_bit), WORD(64 * place))
        filled = builder.icmp_unsigned("!=", word, WORD(0))
        index = here if index is None else builder.select(filled, here, index)
    return index


@_gives_same
def lowest(builder: Any, kind: Any, bits: Any) -> Any:
    """lowest(bits): the first square in reading order alone, or nothing if there is none."""
    each = builder.and_(bits, builder.sub(kind.constant(0), bits))
    if kind.words == 1:
        return each
    word = builder.cttz(nonzero_lanes(builder, bits, kind), cgutils.false_bit)
    return builder.and_(each, _in_word(builder, kind, WORD(-1), word))


@_gives_same
def nth(builder: Any, kind: Any, bits: Any, number: Any) -> Any:
    """nth(bits, n): square number n in reading order, where 0 <= n < count(bits)."""
    words = words_of(builder, bits)
    chosen, place, rank, before = words[0], WORD(0), number, WORD(0)
    for index in range(1, kind.words):
        before = builder.add(before, builder.ctpop(words[index - 1]))
        reached = builder.icmp_signed(">=", number, before)
        chosen = builder.select(reached, words[index], chosen)
        place = builder.select(reached, WORD(index), place)
        rank = builder.select(reached, builder.sub(number, before), rank)
    return _in_word(builder, kind, _nth_in_word(builder, chosen, rank), place)


def _nth_in_word(builder: Any, word: Any, rank: Any) -> Any:
    _, cpu, features = builder.numba_context.codegen().magic_tuple()
    if "+bmi2" in features.split(",") and not cpu.startswith(_SLOW_PDEP):
        deposit = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(WORD, [WORD, WORD]), "llvm.x86.bmi.pdep.64"
        )
        return builder.call(deposit, [builder.shl(WORD(1), rank), word])
    index = WORD(0)
    for half in (32, 16, 8, 4, 2, 1):
        below = builder.ctpop(builder.and_(builder.lshr(word, index), WORD(2**half - 1)))
        above = builder.icmp_signed(">=", rank, below)
        rank = builder.select(above, builder.sub(rank, below), rank)
        index = builder.select(above, builder.add(index, WORD(half)), index)
    return builder.shl(WORD(1), index)


@_gives_same
def left(builder: Any, kind: Any, bits: Any) -> Any:
    """left(bits): every square moved one column left. Those at the edge drop off."""
    return _shift_columns(builder, kind, bits, builder.lshr, kind.stride - 1)


@_gives_same
def right(builder: Any, kind: Any, bits: Any) -> Any:
    """right(bits): every square moved one column right. Some may then lie off the board."""
    return _shift_columns(builder, kind, bits, builder.shl, 0)


def _shift_columns(builder: Any, kind: Any, bits: Any, along: Any, emptied: int) -> Any:
    if kind.lanes == 1:
        column = sum(1 << start + emptied for start in range(0, 64, kind.stride))
        return builder.and_(along(bits, WORD(1)), WORD(~column % 2**64))
    # A vector of rows needs no mask, since no bit can pass from one row to the next.
    rows = ir.VectorType(ir.IntType(kind.stride), kind.lanes * 64 // kind.stride)
    return builder.bitcast(along(builder.bitcast(bits, rows), rows([1] * rows.count)), kind.llvm)


@_gives_same
def up(builder: Any, kind: Any, bits: Any) -> Any:
    """up(bits): every square moved one row up."""
    return _shift_rows(builder, kind, bits, builder.lshr, builder.shl, 1)


@_gives_same
def down(builder: Any, kind: Any, bits: Any) -> Any:
    """down(bits): every square moved one row down. Some may then lie off the board."""
    return _shift_rows(builder, kind, bits, builder.shl, builder.lshr, -1)


def _shift_rows(builder: Any, kind: Any, bits: Any, along: Any, back: Any, step: int) -> Any:
    moved = along(bits, kind.constant(kind.stride))
    if kind.words == 1:
        return moved
    lanes = [
        lane + step if 0 <= lane % kind.words + step < kind.words else kind.lanes
        for lane in range(kind.lanes)
    ]
    carried = back(shuffle(builder, bits, lanes), kind.constant(64 - kind.stride))
    return builder.or_(moved, carried)


def _split(builder: Any, kind: BitsType, layers: Any) -> list[Any]:
    starts = range(0, kind.lanes, kind.words)
    return [shuffle(builder, layers, [*range(start, start + kind.words)]) for start in starts]


@_gives_bits
def any_layer(builder: Any, kind: Any, layers: Any) -> Any:
    """any_layer(layers): the squares that are in at least one layer."""
    if kind.words == 1:
        halves = builder.or_(shuffle(builder, layers, [0, 1]), shuffle(builder, layers, [2, 3]))
        return shuffle(builder, builder.or_(halves, shuffle(builder, halves, [1, 0])), [0])
    a, b, c, d = _split(builder, kind, layers)
    return builder.or_(builder.or_(a, b), builder.or_(c, d))


@_gives_bits
def layer(builder: Any, kind: Any, layers: Any, number: Any) -> Any:
    """layer(layers, k): the set of kind k, from 0 to 3."""
    chosen, *others = _split(builder, kind, layers)
    for index, other in enumerate(others, 1):
        chosen = builder.select(builder.icmp_signed("==", number, WORD(index)), other, chosen)
    return chosen


@_gives_layers
def in_layers(builder: Any, kind: Any, bits: Any, kinds: Any) -> Any:
    """in_layers(bits, kinds): `bits` in each layer k whose bit 1 << k is set in `kinds`."""
    result = BitsType(kind.words, LAYERS)
    flags = result.llvm([1 << lane // kind.words for lane in range(result.lanes)])
    asked = builder.and_(shuffle(builder, kinds, [0] * result.lanes), flags)
    chosen = builder.icmp_unsigned("==", asked, flags)
    return builder.select(chosen, widen(builder, bits, kind, result), result.constant(0))


@_gives_number
def kinds_in(builder: Any, kind: Any, layers: Any) -> Any:
    """kinds_in(layers): a number with bit 1 << k set for each layer k that is not empty."""
    lanes = nonzero_lanes(builder, layers, kind)
    if kind.words == 1:
        return lanes
    kinds = WORD(0)
    for index in range(LAYERS):
        own = builder.and_(lanes, WORD(2**kind.words - 1 << index * kind.words))
        filled = builder.zext(builder.icmp_unsigned("!=", own, WORD(0)), WORD)
        kinds = builder.or_(kinds, builder.shl(filled, WORD(index)))
    return kinds


def _in_layers_of(_typing: Any, bits: Any, layers: Any) -> Any:
    """in_layers_of(bits, layers): `in_layers(bits, kinds_in(layers))`, but quicker."""

    def codegen(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        filled, step = values[1], 1
        while step < layers.words:
            partners = [lane ^ step for lane in range(layers.lanes)]
            filled, step = builder.or_(filled, shuffle(builder, filled, partners)), 2 * step
        chosen = builder.icmp_unsigned("!=", filled, layers.constant(0))
        return builder.select(chosen, widen(builder, values[0], bits, layers), layers.constant(0))

    return layers(bits, layers), codegen


in_layers_of: Callable[[Bits, Layers], Layers] = intrinsic(_in_layers_of)


@_gives_number
def word(builder: Any, _kind: Any, bits: Any, number: Any) -> Any:
    """word(bits, i): 64 of the bits as a number, for hashing; 0 <= i < stride(bits) ** 2 / 64."""
    return builder.extract_element(as_vector(builder, bits), number)
