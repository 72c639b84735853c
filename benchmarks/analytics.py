"""The time and memory that `calibrate` takes over a long table of events, as CSV and Parquet."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

LEVELS = 20
BATCH = 250_000


def batches(rows, players):
    """In no order, with long ids, which is the worst for memory."""
    random = np.random.RandomState(0)
    for _ in range(rows // BATCH):
        who = random.randint(players, size=BATCH)
        wins = random.uniform(size=BATCH) < 0.55 + 0.4 * (who % 100) / 100
        yield pa.record_batch(
            {
                "user_id": [f"{each:032x}" for each in who.tolist()],
                "level": random.randint(1, LEVELS + 1, BATCH),
                "status": np.where(wins, "Complete", "Fail"),
            }
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--players", type=int, default=2_000_000)
    arguments = parser.parse_args()
    writers = {"csv": pyarrow.csv.CSVWriter, "parquet": pyarrow.parquet.ParquetWriter}
    print("| Format | Size | CPU seconds | Peak memory |\n|---|---|---|---|")
    for suffix, writer in writers.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"events.{suffix}")
            with writer(path, next(batches(BATCH, 1)).schema) as file:
                for batch in batches(arguments.rows, arguments.players):
                    file.write_batch(batch)
            command = ["calibrate", path, "--levels", "normal", "--count", str(LEVELS)]
            child = subprocess.Popen([sys.executable, "-m", "kaligen", *command], stdout=sys.stderr)
            _, status, used = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            assert child.returncode in (0, 1)
            print(
                f"| {suffix} | {path.stat().st_size / 1e6:.0f} MB "
                f"| {used.ru_utime + used.ru_stime:.0f} | {used.ru_maxrss * 1024 / 1e6:.0f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    main()
