"""A pandas DataFrame as a table. Its cells become text, so that a file's rules apply to them."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np

from kaligen.formats.problems import file_error
from kaligen.formats.syntax.tables import Chooser, HeaderError, OpenTable, RowBatch

if TYPE_CHECKING:
    import pandas as pd

_BATCH_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class NamedFrame:
    name: str
    """What messages and the result call the table, in place of a file's path."""
    frame: "pd.DataFrame"

    def __str__(self) -> str:
        return self.name

    def open(self, choose: Chooser) -> OpenTable:
        """A named index counts as a column, since `groupby` leaves the level there."""
        frame = self.frame
        indexes = [it for it in frame.index.names if it is not None and it not in frame.columns]
        frame = frame.reset_index(indexes) if indexes else frame
        header = [str(name).strip() for name in frame.columns]
        try:
            places = choose(header)
        except HeaderError as error:
            raise file_error(self.name, None, str(error)) from None
        names = {role: header[place] for role, place in places.items()}
        return OpenTable(names, None, _batches(frame, places))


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


def _batches(frame: "pd.DataFrame", places: Mapping[str, int]) -> Iterator[RowBatch]:
    """Rows are numbered from 1. An empty row is skipped, as an empty line of a CSV file is."""
    for start in range(0, len(frame), _BATCH_ROWS):
        batch = frame.iloc[start : start + _BATCH_ROWS]
        filled = np.flatnonzero(batch.notna().any(axis=1))
        if len(filled):
            columns = {role: _texts(batch.iloc[filled, at]) for role, at in places.items()}
            yield RowBatch((start + 1 + filled).tolist(), columns)


def _texts(column: "pd.Series[Any]") -> list[str]:
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return ["" if is_blank else _text(cell) for cell, is_blank in cells]


def _text(cell: object) -> str:
    # One blank is enough for pandas to turn a column of whole numbers into floats.
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.decode("utf-8", "backslashreplace") if isinstance(cell, bytes) else str(cell)
