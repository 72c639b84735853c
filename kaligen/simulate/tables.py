"""The files that a run streams to while it plays."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from kaligen.players.games import GameRows
from kaligen.simulate.csv_rows import HEADER, encode_csv
from kaligen.simulate.request import TableFormat
from kaligen.simulate.spool import Spool

REPLAYS = "replays.jsonl"


def table_name(table: TableFormat) -> str | None:
    return None if table == "none" else f"games.{table}"


def encode_rows(
    table: TableFormat,
    rows: GameRows,
    source: str,
    names: Sequence[str],
    player: str,
    first_game: int,
) -> Any:
    """The rows as `Tables.write_rows` takes them: CSV bytes, or an Arrow table."""
    if table == "csv":
        return encode_csv(rows, source, names, player, first_game)
    from kaligen.simulate.parquet_rows import encode_table

    return encode_table(rows, source, names, player, first_game)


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

    def write_rows(self, encoded: Any) -> None:
        if self._csv:
            self._csv.write(encoded)
        elif self._parquet:
            self._parquet.write(encoded)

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
