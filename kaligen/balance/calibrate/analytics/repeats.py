"""Events that were sent twice."""

from collections.abc import Iterable

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from kaligen.balance.calibrate.analytics.cells import hashed, is_somebody
from kaligen.formats.syntax.tables import RowBatch

CONTENT = ("player", "level", "event", "outcome")
"""The roles in which an event's copies agree. The time of a copy may be that of its arrival."""

# So the latest 16 to 32 million events are remembered, in at most 256 MB.
_LONGEST_RUN, _MOST_LONG_RUNS = 2_000_000, 8


class SeenEvents:
    """The hashes of events, in a few sorted arrays."""

    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []

    def are_new(self, batch: RowBatch, scope: str) -> NDArray[np.bool_]:
        """Whether each row is the first with its id and content. One with no id always is."""
        keys, rows = np.unique(row_hashes(batch, ("id", *CONTENT), scope), return_index=True)
        for run in self._runs:
            unseen = run[np.searchsorted(run, keys).clip(max=len(run) - 1)] != keys
            keys, rows = keys[unseen], rows[unseen]
        while self._runs and len(self._runs[-1]) < min(2 * len(keys), _LONGEST_RUN):
            keys = np.sort(np.concatenate([self._runs.pop(), keys]), kind="stable")
        if len(keys):
            self._runs.append(keys)
        if sum(len(run) >= _LONGEST_RUN for run in self._runs) > _MOST_LONG_RUNS:
            del self._runs[0]
        new = ~is_somebody(batch.columns["id"])
        new[rows] = True
        return new


def row_hashes(batch: RowBatch, keys: Iterable[str], scope: str = "") -> NDArray[np.uint64]:
    columns = [batch.columns[key] for key in keys if key in batch.columns]
    return hashed(pc.binary_join_element_wise(*columns, scope, "\x1f"))
