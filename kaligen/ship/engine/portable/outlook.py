"""The search of `solve/hopeless.py`, in memory that the caller gives."""

from typing import Any

import numpy as np

from kaligen.engine.jit.bits import WIDE
from kaligen.engine.jit.compiler import outlined
from kaligen.engine.stepping import MOST_LEGAL_ACTIONS
from kaligen.ship.engine.portable.interface import SCRATCH_BYTES
from kaligen.ship.engine.portable.memory import array_at, empty
from kaligen.solve import exhaustive
from kaligen.solve.hopeless import NODES, POSITIONS
from kaligen.solve.nodes import NO_LINK

_search = outlined(exhaustive.search.py_func)  # type: ignore[attr-defined]


@outlined
def every_line_loses(games: Any, scratch: int) -> bool:
    win, finished, _nodes, _positions, _met_limit = _search(
        WIDE,
        games,
        games[0].level.rules.max_moves,
        NODES,
        True,
        0,
        array_at(scratch, SCRATCH_BYTES, np.uint8),
        empty(POSITIONS, np.int64),
        empty(POSITIONS, np.int64),
        empty(2 * POSITIONS, np.int32),
        empty(MOST_LEGAL_ACTIONS, np.int32),
    )
    return bool(finished and win == NO_LINK)
