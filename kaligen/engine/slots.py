"""Scratch arrays for kernels, of any value that holds no NumPy array: sets, boards, positions.

They are bare pointers. Indexes are unchecked, and nothing is initialised.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Element = TypeVar("Element")

# The widest value, `Layers` of a large board, is this many bytes and is aligned to as many.
_ALIGNMENT = 128


class Slots(Protocol[Element]):
    def __getitem__(self, index: int) -> Element: ...
    def __setitem__(self, index: int, item: Element) -> None: ...


class _SlotsType(types.Type):  # type: ignore[misc]
    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"Slots[{item}]")


@register_model(_SlotsType)
class _SlotsModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _SlotsType) -> None:
        super().__init__(manager, kind, manager.lookup(kind.item).get_value_type().as_pointer())


@type_callable(operator.getitem)  # type: ignore[untyped-decorator]
def _type_get(_context: Any) -> Any:
    return lambda slots, index: slots.item if isinstance(slots, _SlotsType) else None


@type_callable(operator.setitem)  # type: ignore[untyped-decorator]
def _type_set(_context: Any) -> Any:
    return lambda slots, index, item: types.none if isinstance(slots, _SlotsType) else None


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.gep(values[0], [index], inbounds=True)


@lower_builtin(operator.getitem, _SlotsType, types.Integer)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, signature, values))


@lower_builtin(operator.setitem, _SlotsType, types.Integer, types.Any)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    item = context.cast(builder, values[2], signature.args[2], signature.args[0].item)
    builder.store(item, _address(context, builder, signature, values))
    return context.get_dummy_value()


def _on_stack(_typing: Any, example: Any, length: Any) -> Any:
    """on_stack(example, length): room for a constant number of values like `example`.

    It lasts until the function that asked for it returns, so never return it.
    """
    if not isinstance(length, types.IntegerLiteral):
        return None
    item = types.unliteral(example)

    def codegen(context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_value_type(item), length.literal_value)

    return _SlotsType(item)(item, length), codegen


def _in_buffer(_typing: Any, example: Any, buffer: Any) -> Any:
    """in_buffer(example, buffer): slots in a uint8 array of `bytes_for(example, length)` bytes.

    The array must outlive them: pass it in from Python, since numba frees one after its last use.
    """
    item = types.unliteral(example)

    def codegen(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(buffer)(context, builder, values[1]).data
        address = builder.ptrtoint(data, ir.IntType(64))
        padding = builder.and_(builder.neg(address), address.type(_ALIGNMENT - 1))
        start = builder.gep(data, [padding])
        return builder.bitcast(start, context.get_value_type(signature.return_type))

    return _SlotsType(item)(item, buffer), codegen


def _bytes_for(_typing: Any, example: Any, length: Any) -> Any:
    """bytes_for(example, length): the size of buffer that `in_buffer` needs."""
    item = types.unliteral(example)

    def codegen(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        size = values[1].type(context.get_abi_sizeof(context.get_value_type(item)))
        return builder.add(builder.mul(size, values[1]), size.type(_ALIGNMENT))

    return types.int64(item, types.int64), codegen


on_stack: Callable[[Element, int], Slots[Element]] = intrinsic(prefer_literal=True)(_on_stack)
in_buffer: Callable[[Element, Any], Slots[Element]] = intrinsic(_in_buffer)
bytes_for: Callable[[Any, int], int] = intrinsic(_bytes_for)
