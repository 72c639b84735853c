"""The expert's network, read from its stored weights, which are an eighth of its full table.

A game has no memory to expand them into, so each row between two steps is worked out in passing.
"""

from typing import Any

import numpy as np

from kaligen.engine.jit.compiler import outlined
from kaligen.players.network import HIDDEN, STEPS, network_value
from kaligen.ship.engine.portable.memory import array_at, zeros

_MOST = STEPS[-1]
_ROW_BYTES = 2 * HIDDEN
_SHARE_BITS = 32
# For each count, the step at or below it, and its share of the way to the next.
_PLACES = np.interp(np.arange(_MOST + 1), STEPS, np.arange(len(STEPS)))
_STEP = _PLACES.astype(np.int64)
_SHARE = np.round(_PLACES % 1 * 2**_SHARE_BITS).astype(np.int64)
# A little over a half, so that a tie rounds up as in `expanded` although the shares are rounded.
_HALF = 2 ** (_SHARE_BITS - 1) + 2**20


@outlined
def stored_network_value(address: int, features: Any) -> int:
    """As `network_value`, but `address` is that of the weights by [step, feature, hidden unit]."""
    step_bytes = (len(features) + 1) * _ROW_BYTES
    # This is the table of a network with one feature: the sum of the rows, and the output's row.
    table = zeros(2 * HIDDEN, np.int16)
    for feature in features:
        count = min(feature, _MOST)
        start, share = address + _STEP[count] * step_bytes, _SHARE[count]
        row = array_at(start, HIDDEN, np.int16)
        for unit in range(HIDDEN):
            table[unit] += row[unit]
        if share:
            above = array_at(start + step_bytes, HIDDEN, np.int16)
            for unit in range(HIDDEN):
                table[unit] += (above[unit] - row[unit]) * share + _HALF >> _SHARE_BITS
        address += _ROW_BYTES
    output = array_at(address, HIDDEN, np.int16)
    for unit in range(HIDDEN):
        table[HIDDEN + unit] = output[unit]
    value: int = network_value(table.ctypes.data, (0,))
    return value
