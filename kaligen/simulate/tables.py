"""The files that a run streams to while it plays."""

from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from kaligen.players.games import GameRows
from kaligen.simulate.csv_rows import HEADER, encode_csv
from kaligen.simulate.request import TableFormat
from kaligen.simulate.spool import Spool

REPLAYS = "replays.jsonl"


def table_name(table: TableFormat) -> str | None:
    return None if table == "none" else f"games.{table}"


class NamedRows(NamedTuple):
    rows: GameRows
    source: str
    names: Sequence[str]
    player: str
    first_game: int


def group_rows(table: TableFormat) -> int:
    """How many rows are encoded together. A worker encodes the groups that it has whole."""
    if table != "parquet":
        return 1
    from kaligen.simulate.parquet_rows import GROUP_ROWS

    return GROUP_ROWS


def encode_rows(table: TableFormat, parts: Iterable[NamedRows], first_row: int) -> list[Any]:
    """The table's rows from `first_row` on, as `Tables.write_rows` takes them."""
    if table == "none":
        deque(parts, maxlen=0)  # the games are played as their rows are taken
        return []
    if table == "csv":
        # Unlike bytes, an array can come from a worker without being copied.
        return [np.concatenate([encode_csv(*part) for part in parts])]
    from kaligen.simulate.parquet_rows import encode_table, in_groups

    return list(in_groups((encode_table(*part) for part in parts), first_row))


class Tables:
    """The table of games and the replays, in the folder `draft`.

    To resume a run, pass the `sizes` and `held` that `sync` gave at its last checkpoint.
    """

    def __init__(self, table: TableFormat, draft: Path, sizes: dict[str, int], held: bytes) -> None:
        self._spools: list[Spool] = []
        self._parquet = self._csv = None
        with ExitStack() as stack:

            def spool(path: Path) -> Spool:
                self._spools.append(Spool(path, sizes.get(path.name, 0)))
                stack.callback(self._spools[-1].close)
                return self._spools[-1]

            self.replays = spool(draft / REPLAYS)
            if table == "csv":
                self._csv = spool(draft / "games.csv")
                if not self._csv.size:
                    self._csv.write(HEADER)
            elif table == "parquet":
                from kaligen.simulate.parquet_rows import ParquetRows

                footers = spool(draft.with_name("footers"))
                self._parquet = ParquetRows(spool(draft / "games.parquet"), footers, held)
            self._stack = stack.pop_all()

    def write_rows(self, encoded: list[Any]) -> None:
        for part in encoded:
            if self._csv:
                self._csv.write(part.data)
            elif self._parquet:
                self._parquet.write(part)

    def sync(self) -> tuple[dict[str, int], bytes]:
        """Get everything onto the disk. Gives each file's size, and the rows not yet in a file."""
        sizes = {spool.path.name: spool.sync() for spool in self._spools}
        return sizes, self._parquet.held() if self._parquet else b""

    def finish(self) -> None:
        if self._parquet:
            self._parquet.finish()
        for spool in self._spools:
            spool.sync()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()
