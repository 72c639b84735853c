"""Rows of games as one Parquet file that can be resumed.

A Parquet file is its row groups and then a footer that lists them, and pyarrow cannot reopen one.
So each group is encoded as if it were alone in a file, which a worker can do. Its pages go to the
table and its footer to a second spool, and the footers are joined at the end.
"""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from kaligen.figures import COLUMN_NAMES
from kaligen.players.games import STATUSES
from kaligen.simulate.csv_rows import GAMES_HEADER
from kaligen.simulate.parquet_footers import moved_footer
from kaligen.simulate.spool import Spool

ArrowTable: TypeAlias = Any

GROUP_ROWS = 1 << 16
_MAGIC = b"PAR1"
_LENGTH_BYTES = 4
_TEXTS = ("source", "level", "player", "status")
_SCHEMA = pa.schema(
    [pa.field(name, pa.string() if name in _TEXTS else pa.int64(), False) for name in GAMES_HEADER]
)
_OPTIONS = {
    "use_dictionary": list(_TEXTS),
    "column_encoding": {name: "DELTA_BINARY_PACKED" for name in GAMES_HEADER if name not in _TEXTS},
    "compression": "snappy",
    "write_statistics": False,
    "write_page_index": False,
    "store_schema": False,
}


def encode_table(
    rows: NDArray[np.void], source: str, names: Sequence[str], player: str, first_game: int
) -> ArrowTable:
    levels, games = rows.shape
    columns = [
        _repeated([source], rows.size),
        _repeated(names, games),
        _repeated([player], rows.size),
        _numbers(np.tile(np.arange(first_game, first_game + games), levels)),
        _numbers(rows["seed"]),
        _repeated(STATUSES, 1).take(_numbers(rows["status"])),
        *(_numbers(rows[name]) for name in COLUMN_NAMES),
    ]
    return pa.Table.from_arrays(columns, schema=_SCHEMA)


# These two functions build arrays from buffers, because `pa.array` would import pandas.
def _numbers(values: NDArray[Any]) -> Any:
    data = pa.py_buffer(np.ascontiguousarray(values, np.int64))
    return pa.Array.from_buffers(pa.int64(), values.size, [None, data])


def _repeated(words: Sequence[str], times: int) -> Any:
    encoded = [word.encode("utf-8", "backslashreplace") for word in words]
    ends = np.zeros(len(words) * times + 1, np.int32)
    np.cumsum(np.repeat(np.array([*map(len, encoded)], np.int32), times), out=ends[1:])
    data = b"".join(word * times for word in encoded)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(ends) - 1, buffers)


class RowGroup(NamedTuple):
    """The parts of a file that holds only this group."""

    pages: bytes
    footer: bytes


def in_groups(tables: Iterable[ArrowTable], first_row: int) -> Iterator[RowGroup | ArrowTable]:
    """The file's rows from `first_row` on. Those that make up whole groups come encoded."""
    held: list[ArrowTable] = []
    room = lacking = GROUP_ROWS - first_row % GROUP_ROWS
    for rows in tables:
        while len(rows) >= lacking:
            group, rows = pa.concat_tables([*held, rows.slice(0, lacking)]), rows.slice(lacking)
            yield _encode_group(group) if room == GROUP_ROWS else group
            held, room, lacking = [], GROUP_ROWS, GROUP_ROWS
        if len(rows):
            held.append(rows)
            lacking -= len(rows)
    yield from held


def _encode_group(rows: ArrowTable) -> RowGroup:
    stream = io.BytesIO()
    pq.write_table(rows.combine_chunks(), stream, row_group_size=GROUP_ROWS, **_OPTIONS)
    body = stream.getvalue()[len(_MAGIC) : -len(_MAGIC)]
    start = -_LENGTH_BYTES - int.from_bytes(body[-_LENGTH_BYTES:], "little")
    return RowGroup(body[:start], body[start:-_LENGTH_BYTES])


def _length(data: bytes) -> bytes:
    return len(data).to_bytes(_LENGTH_BYTES, "little")


class ParquetRows:
    """Groups always hold GROUP_ROWS rows, so the bytes do not depend on how rows arrive."""

    def __init__(self, table: Spool, footers: Spool, held: bytes = b"") -> None:
        self._table = table
        self._footers = footers
        self._held: list[ArrowTable] = [pa.ipc.open_stream(held).read_all()] if held else []
        self._held_rows = sum(map(len, self._held))
        if not table.size:
            table.write(_MAGIC)

    def write(self, part: RowGroup | ArrowTable) -> None:
        """Add what `in_groups` gave, in which no rows reach past the end of their group."""
        if isinstance(part, RowGroup):
            assert not self._held_rows
            footer = moved_footer(part.footer, self._table.size - len(_MAGIC))
            ending = footer + _length(footer) + _MAGIC
            self._table.write(part.pages)
            self._footers.write(_length(ending) + ending)
            return
        self._held.append(part)
        self._held_rows += len(part)
        if self._held_rows == GROUP_ROWS:
            self._write_held()

    def held(self) -> bytes:
        """The rows that do not yet fill a group, for a checkpoint to keep."""
        stream = io.BytesIO()
        with pa.ipc.new_stream(stream, _SCHEMA) as writer:
            for rows in self._held:
                writer.write_table(rows)
        return stream.getvalue()

    def finish(self) -> None:
        if self._held_rows:
            self._write_held()
        footers = self._stored_footers()
        whole = next(footers)
        for footer in footers:
            whole.append_row_groups(footer)
        stream = io.BytesIO()
        whole.write_metadata_file(stream)
        self._table.write(stream.getvalue().removeprefix(_MAGIC))

    def _write_held(self) -> None:
        rows, self._held, self._held_rows = pa.concat_tables(self._held), [], 0
        self.write(_encode_group(rows))

    def _stored_footers(self) -> Iterator[Any]:
        with self._footers.path.open("rb") as file:
            while length := int.from_bytes(file.read(_LENGTH_BYTES), "little"):
                yield pq.read_metadata(pa.BufferReader(_MAGIC + file.read(length)))
