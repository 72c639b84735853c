"""The expert's learned evaluation: a network of whole numbers with one hidden layer.

Each feature is a count, and each value of a count has its own row of weights, so the hidden layer
is a sum of rows. The file holds rows only for the counts in `STEPS`; those between are
interpolated on loading.
"""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from kaligen.engine.jit.bit_type import WORD, shuffle

NETWORK_FILE = Path(__file__).with_name("expert.npy")

HIDDEN = 64
STEPS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 40, 50, 64, 96, 160)
"""The counts that have stored weights. A greater count is treated as the last of them."""
ONE_BITS = 11
"""A weight or a hidden unit of 1.0 is stored as 1 << ONE_BITS."""
LOG_ODDS_UNIT = 1 << 2 * ONE_BITS

_CACHE_LINE = 64
_SHORTS = ir.VectorType(ir.IntType(16), HIDDEN)
_INTEGERS = ir.VectorType(ir.IntType(32), HIDDEN)


def expanded(stored: NDArray[np.int16]) -> NDArray[np.int16]:
    """The table that `network_value` reads, from weights by [step, feature, hidden unit].

    `stored` has one more entry than there are features. Its first row holds the output's weights.
    """
    steps, counts = np.array(STEPS), np.arange(STEPS[-1] + 1)
    above = np.searchsorted(steps, counts).clip(1)
    low, high = (steps[each].reshape(-1, 1, 1) for each in (above - 1, above))
    at = counts.reshape(-1, 1, 1)
    rows = stored[above - 1] * (high - at) + stored[above] * (at - low)
    rows = (2 * rows + high - low) // (2 * (high - low))
    # A row that straddles cache lines takes twice as long to read.
    room = np.empty(rows.size + _CACHE_LINE, np.int16)
    start = -room.ctypes.data % _CACHE_LINE // room.itemsize
    table = room[start : start + rows.size]
    table[:] = rows.ravel()
    return table


@cache
def expert_table() -> NDArray[np.int16]:
    return expanded(np.load(NETWORK_FILE))


@cache
def network_hash() -> str:
    return hashlib.sha256(NETWORK_FILE.read_bytes()).hexdigest()[:12]


@intrinsic  # type: ignore[untyped-decorator]
def network_value(_typing: Any, address: Any, features: Any) -> Any:
    """network_value(address, features): the log odds of a quick win, times LOG_ODDS_UNIT.

    `address` is that of a table from `expanded`, and no feature may be negative. It is written as
    vector instructions, which numba would not make of a loop.
    """

    def codegen(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        table = builder.inttoptr(values[0], _SHORTS.as_pointer())

        def row(index: Any) -> Any:
            return builder.load(builder.gep(table, [index]), align=2)

        def limited(value: Any, comparison: str, limit: Any) -> Any:
            return builder.select(builder.icmp_signed(comparison, value, limit), value, limit)

        hidden = _SHORTS(None)
        for index in range(len(features)):
            amount = limited(builder.extract_value(values[1], index), "<", WORD(STEPS[-1]))
            place = builder.add(builder.mul(amount, WORD(len(features) + 1)), WORD(index))
            hidden = builder.add(hidden, row(place))
        hidden = limited(hidden, ">", _SHORTS(None))
        hidden = builder.sext(limited(hidden, "<", _SHORTS([1 << ONE_BITS] * HIDDEN)), _INTEGERS)
        squared = builder.ashr(builder.mul(hidden, hidden), _INTEGERS([ONE_BITS] * HIDDEN))
        terms = builder.mul(squared, builder.sext(row(WORD(len(features))), _INTEGERS))
        while (half := terms.type.count // 2) > 1:
            halves = ([*range(start, start + half)] for start in (0, half))
            terms = builder.add(*(shuffle(builder, terms, lanes) for lanes in halves))
        return builder.add(*(builder.sext(shuffle(builder, terms, [n]), WORD) for n in (0, 1)))

    return types.int64(address, features), codegen
