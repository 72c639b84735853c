"""Rows of games as one Parquet file that can be resumed.

A Parquet file is its row groups and then a footer that lists them, and pyarrow cannot reopen one.
So each group is encoded as if it were alone in a file, but at the offset where it will lie. Its
data goes to the table and its footer to a second spool, and the footers are joined at the end.
"""

import io
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from kaligen.figures import COLUMN_NAMES
from kaligen.players.games import STATUSES
from kaligen.simulate.csv_rows import GAMES_HEADER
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


class ParquetRows:
    """Groups always hold GROUP_ROWS rows, so the bytes do not depend on how rows arrive."""

    def __init__(self, table: Spool, footers: Spool, held: bytes = b"") -> None:
        self._table = table
        self._footers = footers
        self._held: list[ArrowTable] = [pa.ipc.open_stream(held).read_all()] if held else []
        self._held_rows = sum(map(len, self._held))
        if not table.size:
            table.write(_MAGIC)

    def write(self, rows: ArrowTable) -> None:
        self._held.append(rows)
        self._held_rows += len(rows)
        while self._held_rows >= GROUP_ROWS:
            self._write_group()

    def held(self) -> bytes:
        """The rows that do not yet fill a group, for a checkpoint to keep."""
        stream = io.BytesIO()
        with pa.ipc.new_stream(stream, _SCHEMA) as writer:
            for rows in self._held:
                writer.write_table(rows)
        return stream.getvalue()

    def finish(self) -> None:
        if self._held_rows:
            self._write_group()
        footers = self._stored_footers()
        whole = next(footers)
        for footer in footers:
            whole.append_row_groups(footer)
        stream = io.BytesIO()
        whole.write_metadata_file(stream)
        self._table.write(stream.getvalue().removeprefix(_MAGIC))

    def _write_group(self) -> None:
        rows = pa.concat_tables(self._held)
        self._held = [rows.slice(GROUP_ROWS)] if len(rows) > GROUP_ROWS else []
        self._held_rows = sum(map(len, self._held))
        encoded = _encode_at(self._table.size, rows.slice(0, GROUP_ROWS).combine_chunks())
        tail = _LENGTH_BYTES + len(_MAGIC)
        length = int.from_bytes(encoded[-tail : -len(_MAGIC)], "little") + tail
        self._table.write(encoded[:-length])
        self._footers.write(length.to_bytes(_LENGTH_BYTES, "little") + encoded[-length:])

    def _stored_footers(self) -> Iterator[Any]:
        with self._footers.path.open("rb") as file:
            while length := int.from_bytes(file.read(_LENGTH_BYTES), "little"):
                yield pq.read_metadata(pa.BufferReader(_MAGIC + file.read(length)))


class _LateSink(io.BytesIO):
    """Drops all that is written before `is_recording` is set."""

    is_recording = False

    def write(self, data: Any) -> int:
        return super().write(data) if self.is_recording else len(data)


def _encode_at(offset: int, rows: ArrowTable) -> bytes:
    """A row group and its footer, for a file that already holds `offset` bytes."""
    sink = _LateSink()
    stream = pa.PythonFile(sink, mode="w")
    with pq.ParquetWriter(stream, _SCHEMA, **_OPTIONS) as writer:
        # The padding is neither read nor copied: it only moves the position that pyarrow counts.
        padding = pa.py_buffer(np.empty(1 << 26, np.uint8))
        while gap := offset - stream.tell():
            stream.write(padding[:gap])
        sink.is_recording = True
        writer.write_table(rows, row_group_size=GROUP_ROWS)
    return sink.getvalue()
