"""Scratch arrays for kernels, of any value that holds no NumPy array: sets, boards, positions.

They are bare pointers, and nothing is initialised. With NUMBA_BOUNDSCHECK=1 they also carry their
length, and an index outside it raises IndexError as it does for an array.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

import numpy as np
from llvmlite import ir
from numba.core import cgutils, config, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

Element = TypeVar("Element")

# The widest value, `Layers` of a large board, is this many bytes and is aligned to as many.
_ALIGNMENT = 128
_INTEGER = ir.IntType(64)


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
        pointer = manager.lookup(kind.item).get_value_type().as_pointer()
        with_length = ir.LiteralStructType([pointer, _INTEGER])
        super().__init__(manager, kind, with_length if config.BOUNDSCHECK else pointer)


def _make_slots(builder: Any, start: Any, length: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [start, length]) if config.BOUNDSCHECK else start


@type_callable(operator.getitem)  # type: ignore[untyped-decorator]
def _type_get(_context: Any) -> Any:
    return lambda slots, index: slots.item if isinstance(slots, _SlotsType) else None


@type_callable(operator.setitem)  # type: ignore[untyped-decorator]
def _type_set(_context: Any) -> Any:
    return lambda slots, index, item: types.none if isinstance(slots, _SlotsType) else None


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    start = values[0]
    if config.BOUNDSCHECK:
        start, length = cgutils.unpack_tuple(builder, values[0], 2)
        cgutils.do_boundscheck(context, builder, index, length)
    return builder.gep(start, [index], inbounds=True)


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

    The room is freed when the calling function returns, so never return it.
    """
    if not isinstance(length, types.IntegerLiteral):
        return None
    item = types.unliteral(example)

    def codegen(context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        start = cgutils.alloca_once(builder, context.get_value_type(item), length.literal_value)
        return _make_slots(builder, start, _INTEGER(length.literal_value))

    return _SlotsType(item)(item, length), codegen


def _in_buffer(_typing: Any, example: Any, buffer: Any) -> Any:
    """in_buffer(example, buffer): slots for values like `example` in an array from `new_buffer`.

    The array must outlive the slots. Pass it in from Python, because numba frees an array that a
    kernel made as soon as the kernel last names it.
    """
    item = types.unliteral(example)

    def codegen(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        array = context.make_array(buffer)(context, builder, values[1])
        element = context.get_value_type(item)
        address = builder.ptrtoint(array.data, _INTEGER)
        padding = builder.and_(builder.neg(address), _INTEGER(_ALIGNMENT - 1))
        start = builder.bitcast(builder.gep(array.data, [padding]), element.as_pointer())
        room = builder.sub(array.nitems, _INTEGER(_ALIGNMENT))
        length = builder.udiv(room, _INTEGER(context.get_abi_sizeof(element)))
        return _make_slots(builder, start, length)

    return _SlotsType(item)(item, buffer), codegen


def _size_of(_typing: Any, example: Any) -> Any:
    """size_of(example): the bytes that one slot takes, padding included."""
    item = types.unliteral(example)

    def codegen(context: Any, _builder: Any, _signature: Any, _values: Any) -> Any:
        return _INTEGER(context.get_abi_sizeof(context.get_value_type(item)))

    return types.int64(item), codegen


def new_buffer(slot_size: int, length: int) -> NDArray[np.uint8]:
    """Room for `in_buffer` to align and hold that many slots."""
    return np.empty(slot_size * length + _ALIGNMENT, np.uint8)


on_stack: Callable[[Element, int], Slots[Element]] = intrinsic(prefer_literal=True)(_on_stack)
in_buffer: Callable[[Element, Any], Slots[Element]] = intrinsic(_in_buffer)
size_of: Callable[[Any], int] = intrinsic(_size_of)
