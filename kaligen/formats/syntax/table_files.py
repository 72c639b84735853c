"""A file as a table, whichever its format: CSV, Parquet or JSON Lines."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kaligen.formats.problems import FileProblem, file_error, note
from kaligen.formats.syntax import tables
from kaligen.formats.syntax.csv_tables import open_csv
from kaligen.formats.syntax.nested import field_names, json_fields
from kaligen.formats.syntax.reading import JSON_SUFFIXES, PARQUET_SUFFIXES
from kaligen.formats.syntax.tables import Header, HeaderCheck, HeaderError, Lines, Table, flags
from kaligen.formats.syntax.text import GZIP_SUFFIX, is_file, missing_file, read_blocks

_OUR_FORMAT = re.compile(r'"format"\s*:\s*"kali-')
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


def is_event_log(path: Path) -> bool:
    """Whether it has an object on each line, and is none of our own files."""
    suffix = Path(path.name.lower().removesuffix(GZIP_SUFFIX)).suffix
    if suffix not in JSON_SUFFIXES or not is_file(path):
        return False
    first = next(read_blocks(path), "").lstrip().partition("\n")[0].rstrip()
    return first.startswith("{") and first.endswith("}") and not _OUR_FORMAT.search(first)


def open_table(path: Path, check: HeaderCheck) -> Table:
    if path.suffix.lower() in _WORKBOOK_SUFFIXES:
        raise file_error(path, None, "found a workbook; save its sheet as CSV")
    if _is_parquet(path):
        return checked(_open_parquet(path), check)
    return checked(_open_log(path), check) if is_event_log(path) else open_csv(path, check)


def checked(table: Table, check: HeaderCheck) -> Table:
    try:
        check(table.header)
    except HeaderError as error:
        raise file_error(table.name, None, str(error)) from None
    return table


def _is_parquet(path: Path) -> bool:
    if path.suffix.lower() in PARQUET_SUFFIXES:
        return True
    if not is_file(path):
        return False
    with path.open("rb") as file:
        return file.read(5) == b"PAR1\x15"


def _open_parquet(path: Path) -> Table:
    if path.is_dir():
        raise file_error(path, None, "found a folder; give the Parquet files in it")
    if not is_file(path):
        raise missing_file(path)

    @contextmanager
    def opened() -> Iterator[pq.ParquetFile]:
        try:
            with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
                yield file
        except (pa.ArrowException, OSError, KeyError) as error:
            raise file_error(path, None, f"not a Parquet table that can be read: {error}") from None

    def read(places: Sequence[int], _: object) -> Iterator[tuple[Lines, list[pa.Array]]]:
        done, wanted = 0, [schema.names[place] for place in places]
        with opened() as file:
            for batch in file.iter_batches(tables.BATCH_ROWS, columns=wanted, use_threads=False):
                rows = np.arange(done, done := done + len(batch)) + 1
                yield rows, [batch[name] for name in wanted]

    with opened() as file:
        schema = file.schema_arrow
        first = list(islice(file.iter_batches(tables.SAMPLE_ROWS), 1))
    cells = [_sample(column) for batch in first for column in batch.columns]
    return Table(str(path), Header.of(schema.names, zip(*cells, strict=True)), None, read)


def _sample(column: pa.Array) -> list[object]:
    kind = column.type
    has_fields = pa.types.is_nested(kind) or kind in (pa.string(), pa.large_string())
    return list(column.to_pylist()) if has_fields else [None] * len(column)


def _open_log(path: Path) -> Table:
    """Each key of the first lines is a column, and `properties.level` is one too."""
    first = next(read_blocks(path)).split("\n")[: tables.SAMPLE_ROWS]
    names = list({name[1:]: None for line in first for name in field_names("", line)})

    def read(
        places: Sequence[int], problems: list[FileProblem]
    ) -> Iterator[tuple[Lines, list[pa.Array]]]:
        done, wanted = 0, [names[place] for place in places]
        for block in read_blocks(path):
            texts = pc.utf8_trim_whitespace(pa.array(block.removesuffix("\n").split("\n")))
            lines = np.arange(done, done := done + len(texts)) + 1
            whole = flags(pc.and_(pc.starts_with(texts, "{"), pc.ends_with(texts, "}")))
            for line in lines[~whole & flags(pc.not_equal(texts, ""))].tolist():
                note(file_error(path, line, "expected one JSON object on each line"), problems)
            fields = json_fields(texts.filter(whole), wanted)
            yield lines[whole], [fields[name] for name in wanted]

    return Table(str(path), Header(names), None, read)
