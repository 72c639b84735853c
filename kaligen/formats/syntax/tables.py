"""Some columns of a table of any length, as Arrow arrays of text, a batch of rows at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kaligen.formats.problems import FileProblem, fold
from kaligen.formats.syntax.csv_text import FORMULA_STARTS
from kaligen.formats.syntax.nested import field_names, json_fields, typed_field

BATCH_ROWS = 50_000
SAMPLE_ROWS = 1000
"""Fields inside cells are looked for in this many rows."""

Lines = NDArray[np.int64]
Reader = Callable[[Sequence[int], list[FileProblem]], Iterable[tuple[Lines, Sequence[pa.Array]]]]
"""Gives the columns at some places. It leaves out faulty rows, and adds them to the list."""


class HeaderError(ValueError):
    """This row is not the header. If no row is, the error with most `matches` is reported."""

    def __init__(self, message: str, matches: int) -> None:
        super().__init__(message)
        self.matches = matches


class Header(NamedTuple):
    columns: Sequence[str]
    fields: Sequence[str] = ()
    """What the first rows hold inside their cells, such as `EVENT_JSON.levelNumber`."""

    @classmethod
    def of(cls, columns: Sequence[str], sample: Iterable[Iterable[object]]) -> Self:
        cells = (pair for row in sample for pair in zip(columns, row, strict=False))
        return cls(columns, list({it: None for pair in cells for it in field_names(*pair)}))

    def locate(self, name: str) -> tuple[int, str] | None:
        """The place of the column that holds a name, and the path inside its cells, if any."""
        folded = list(map(fold, self.columns))
        if fold(name) in folded:
            return folded.index(fold(name)), ""
        for dot in reversed([at for at, letter in enumerate(name) if letter == "."]):
            if fold(name[:dot]) in folded:
                return folded.index(fold(name[:dot])), name[dot + 1 :]
        return None


HeaderCheck = Callable[[Header], object]
"""Raises HeaderError unless the header has the wanted columns."""


@dataclass(frozen=True)
class RowBatch:
    lines: Lines
    """The line on which each row starts. In a table that has no lines, the row's number."""
    columns: Mapping[str, pa.Array]

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, kept: NDArray[np.bool_]) -> "RowBatch":
        if kept.all():
            return self
        return RowBatch(self.lines[kept], {k: it.filter(kept) for k, it in self.columns.items()})


@dataclass(frozen=True)
class Table:
    name: str
    header: Header
    delimiter: str | None
    """None if numbers are stored as numbers."""
    read: Reader

    def batches(
        self, wanted: Mapping[str, str], problems: list[FileProblem] | None = None
    ) -> Iterator[RowBatch]:
        """The named columns or fields, under their keys in `wanted`. No cell is null or padded."""
        found = {key: at for key, name in wanted.items() if (at := self.header.locate(name))}
        places = sorted({place for place, _ in found.values()})
        for lines, arrays in self.read(places, [] if problems is None else problems):
            cells = {}
            for place, array in zip(places, arrays, strict=True):
                paths = {path for at, path in found.values() if at == place}
                cells[place] = _inside(array, paths)
            if len(lines):
                yield RowBatch(lines, {key: cells[at][path] for key, (at, path) in found.items()})


def cell_value(text: str) -> str | None:
    """A cell's text, or None if it is empty. An apostrophe that guards a formula is dropped."""
    return (text[1:] if text[:1] == "'" and text[1:].startswith(FORMULA_STARTS) else text) or None


def mapped(column: pa.Array, read: Callable[[str], Any]) -> NDArray[Any]:
    """Each cell's value. A column has few different texts, so each is read once."""
    coded = column.dictionary_encode()
    values = np.array(list(map(read, coded.dictionary.to_pylist())))
    return np.asarray(values[coded.indices.to_numpy()])


def flags(column: pa.Array) -> NDArray[np.bool_]:
    return np.asarray(column.to_numpy(zero_copy_only=False))


def _inside(column: pa.Array, paths: set[str]) -> dict[str, pa.Array]:
    if pa.types.is_nested(column.type):
        return {path: _texts(typed_field(column, path, _texts)) for path in paths}
    texts = _texts(column)
    return {"": texts} | {k: _texts(it) for k, it in json_fields(texts, paths - {""}).items()}


def _texts(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_timestamp(kind):
        column = column.cast(pa.timestamp(kind.unit))  # Windows has no table of time zones.
    elif pa.types.is_floating(kind):
        column = pc.if_else(pc.is_nan(column.cast(pa.float64())), None, column)
        # One blank is enough for pandas to turn a column of whole numbers into floats.
        with suppress(pa.ArrowException):
            column = column.cast(pa.int64())
    try:
        texts = column.cast(pa.string())
    except pa.ArrowException:  # such as an id of raw bytes
        texts = pa.array([None if it is None else str(it) for it in column.to_pylist()], "string")
    if pa.types.is_decimal(kind):
        texts = pc.replace_substring_regex(texts, r"\.0*$|^(0)E-[0-9]+$", r"\1")
    return pc.utf8_trim_whitespace(texts.fill_null(""))
