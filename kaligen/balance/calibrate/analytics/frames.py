"""A pandas DataFrame as a table. Its cells become text, so that a file's rules apply to them."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
import pyarrow as pa

from kaligen.formats.syntax import tables
from kaligen.formats.syntax.tables import Header, Lines, Table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class NamedFrame:
    name: str
    """What messages and the result call the table, in place of a file's path."""
    frame: "pd.DataFrame"

    def __str__(self) -> str:
        return self.name

    def table(self) -> Table:
        """A named index counts as a column, since `groupby` leaves the level there."""
        frame = self.frame
        indexes = [it for it in frame.index.names if it is not None and it not in frame.columns]
        frame = frame.reset_index(indexes) if indexes else frame
        sample = (map(_text, row) for row in frame.head(tables.SAMPLE_ROWS).to_numpy(object))
        header = Header.of([str(name).strip() for name in frame.columns], sample)
        return Table(self.name, header, None, lambda places, _: _batches(frame, places))


def is_frame(value: object) -> TypeGuard["pd.DataFrame"]:
    """Whoever holds a DataFrame has imported pandas, so nobody else need wait for that."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame)


def named_frames(frames: Iterable["pd.DataFrame"]) -> list[NamedFrame]:
    """A frame that is given twice counts once, as a file does."""
    distinct = {id(frame): frame for frame in frames}.values()
    return [
        NamedFrame(f"DataFrame {number}" if len(distinct) > 1 else "the DataFrame", frame)
        for number, frame in enumerate(distinct, 1)
    ]


def _batches(
    frame: "pd.DataFrame", places: Sequence[int]
) -> Iterator[tuple[Lines, list[pa.Array]]]:
    """Rows are numbered from 1. An empty row is skipped, as an empty line of a CSV file is."""
    for start in range(0, len(frame), tables.BATCH_ROWS):
        batch = frame.iloc[start : start + tables.BATCH_ROWS]
        filled = np.flatnonzero(batch.notna().any(axis=1))
        yield start + 1 + filled, [_array(batch.iloc[filled, place]) for place in places]


def _array(column: "pd.Series[Any]") -> pa.Array:
    # Arrow takes only columns whose cells are all of one type.
    if column.dtype.kind in "Oc":
        column = column.astype(object).map(_text, na_action="ignore")
    return pa.table({"cells": column})["cells"].combine_chunks()


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, dict | list | np.ndarray):
        return json.dumps(cell, skipkeys=True, default=_for_json)
    data = cell if isinstance(cell, bytes) else str(cell).encode("utf-8", "backslashreplace")
    return data.decode("utf-8", "backslashreplace")


def _for_json(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray) else str(value)
