"""Arrays for kernels that may not allocate: over the caller's memory, or on the stack."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from kaligen.engine.jit.bit_type import WORD

_BYTE = ir.IntType(8)


def build_array(context: Any, builder: Any, kind: Any, start: Any, shape: list[Any]) -> Any:
    """An array over memory that it does not own."""
    strides = [WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(kind)(context, builder)
    data = builder.bitcast(start, array.data.type)
    populate_array(array, data, shape, strides, strides[-1], meminfo=None)
    return array._getvalue()


def _array_at(_typing: Any, _address: Any, _length: Any, dtype: Any) -> Any:
    """array_at(address, length, dtype): the array that lies there."""
    kind = types.Array(dtype.dtype, 1, "C")

    def codegen(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        start = builder.inttoptr(values[0], _BYTE.as_pointer())
        return build_array(context, builder, kind, start, [values[1]])

    return kind(types.int64, types.int64, dtype), codegen


def _on_stack(*, zeroed: bool) -> Any:
    def typer(_typing: Any, shape: Any, dtype: Any) -> Any:
        axes = len(shape) if isinstance(shape, types.BaseTuple) else 0
        kind = types.Array(dtype.dtype, axes or 1, "C")

        def codegen(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            lengths = cgutils.unpack_tuple(builder, values[0]) if axes else [values[0]]
            size = WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
            for length in lengths:
                size = builder.mul(size, length)
            start = builder.alloca(_BYTE, size)
            start.align = 16
            if zeroed:
                cgutils.memset(builder, start, size, 0)
            return build_array(context, builder, kind, start, lengths)

        return kind(types.UniTuple(types.int64, axes) if axes else types.int64, dtype), codegen

    return intrinsic(typer)


array_at: Callable[[int, int, Any], Any] = intrinsic(_array_at)

# These are as NumPy's, but the array lasts only until the calling function returns.
empty: Callable[[Any, Any], Any] = _on_stack(zeroed=False)
zeros: Callable[[Any, Any], Any] = _on_stack(zeroed=True)
