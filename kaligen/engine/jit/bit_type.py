"""The compiled type behind `Bits` and `Layers`: an LLVM word or vector, with its operators."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, models, register_model, type_callable

WORD = ir.IntType(64)
_INDEX = ir.IntType(32)


class BitsType(types.Type):  # type: ignore[misc]
    def __init__(self, words: int, layers: int = 1) -> None:
        self.words, self.layers, self.lanes = words, layers, words * layers
        self.stride = 8 if words == 1 else 16
        super().__init__(f"Bits{words}x{layers}")

    @property
    def llvm(self) -> Any:
        return WORD if self.lanes == 1 else ir.VectorType(WORD, self.lanes)

    def constant(self, word: int) -> Any:
        return self.llvm(word if self.lanes == 1 else [word] * self.lanes)


@register_model(BitsType)
class _BitsModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: BitsType) -> None:
        super().__init__(manager, kind, kind.llvm)


def plain(like: Any) -> BitsType:
    return BitsType(like.words if isinstance(like, BitsType) else len(like))


def as_vector(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    return builder.bitcast(value, ir.VectorType(value.type, 1))


def shuffle(builder: Any, value: Any, lanes: list[int]) -> Any:
    """The given lanes of `value`. The lane just past its end reads as zero."""
    vector = as_vector(builder, value)
    if len(lanes) == 1:
        return builder.extract_element(vector, _INDEX(lanes[0]))
    return builder.shuffle_vector(
        vector, vector.type(None), ir.VectorType(_INDEX, len(lanes))(lanes)
    )


def words_of(builder: Any, value: Any) -> list[Any]:
    vector = as_vector(builder, value)
    return [shuffle(builder, vector, [lane]) for lane in range(vector.type.count)]


def widen(builder: Any, value: Any, have: BitsType, want: BitsType) -> Any:
    return value if have == want else shuffle(builder, value, [*range(have.words)] * want.layers)


def nonzero_lanes(builder: Any, value: Any, kind: BitsType) -> Any:
    flags = builder.icmp_unsigned("!=", value, kind.constant(0))
    return builder.zext(builder.bitcast(flags, ir.IntType(kind.lanes)), WORD)


def _is_any(builder: Any, value: Any, kind: BitsType) -> Any:
    return builder.icmp_unsigned("!=", nonzero_lanes(builder, value, kind), WORD(0))


def _differ(builder: Any, kind: BitsType, a: Any, b: Any) -> Any:
    return _is_any(builder, builder.xor(a, b), kind)


def _define(symbol: Any, arity: int, result: Any, lower: Callable[..., Any]) -> None:
    """Define an operator. With no `result` type, the result has the type of the widest operand."""

    def widest(*operands: Any) -> Any:
        if all(isinstance(operand, BitsType) for operand in operands):
            return max(operands, key=lambda operand: operand.layers)
        return None

    def unary(a: Any) -> Any:
        return widest(a) and (result or a)

    def binary(a: Any, b: Any) -> Any:
        return widest(a, b) and (result or widest(a, b))

    type_callable(symbol)(lambda _context: unary if arity == 1 else binary)

    def codegen(_context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = widest(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        return lower(builder, kind, *(widen(builder, *pair, kind) for pair in pairs))

    lower_builtin(symbol, *[BitsType] * arity)(codegen)


for _symbol in (operator.and_, operator.iand):
    _define(_symbol, 2, None, lambda builder, _, a, b: builder.and_(a, b))
for _symbol in (operator.or_, operator.ior):
    _define(_symbol, 2, None, lambda builder, _, a, b: builder.or_(a, b))
for _symbol in (operator.xor, operator.ixor):
    _define(_symbol, 2, None, lambda builder, _, a, b: builder.xor(a, b))
_define(operator.invert, 1, None, lambda builder, kind, a: builder.xor(a, kind.constant(-1)))
_define(bool, 1, types.boolean, lambda builder, kind, a: _is_any(builder, a, kind))
_define(
    operator.not_,
    1,
    types.boolean,
    lambda builder, kind, a: builder.not_(_is_any(builder, a, kind)),
)
_define(operator.ne, 2, types.boolean, _differ)
_define(operator.eq, 2, types.boolean, lambda builder, *rest: builder.not_(_differ(builder, *rest)))
