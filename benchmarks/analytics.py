"""The time and memory that `calibrate` takes over a long table of events, as CSV and Parquet."""

import argparse
import os
import shlex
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


def batches(rows, players, full):
    """In no order, with long ids, which is the worst for memory."""
    random = np.random.RandomState(0)
    for start in range(0, rows, BATCH):
        size = min(BATCH, rows - start)
        who = random.randint(players, size=size)
        wins = random.uniform(size=size) < 0.55 + 0.4 * (who % 100) / 100
        columns = {
            "user_id": [f"{each:032x}" for each in who.tolist()],
            "level": random.randint(1, LEVELS + 1, size),
            "status": np.where(wins, "Complete", "Fail"),
        }
        if full:
            numbers = np.arange(start, start + size)
            columns["event_name"] = np.where(numbers % 10, "level_end", "ad_reward")
            columns["insert_id"] = [f"{each:032x}" for each in numbers.tolist()]
            columns["device_id"] = columns["user_id"]
            columns["timestamp"] = 1_767_000_000_000 + 100 * numbers
        yield pa.record_batch(columns)


def measure(program, path):
    """CPU seconds and peak megabytes."""
    command = [*program, "calibrate", path, "--levels", "normal", "--count", str(LEVELS)]
    child = subprocess.Popen(command, stdout=sys.stderr)
    _, status, used = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode in (0, 1)
    return used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--players", type=int, default=2_000_000)
    parser.add_argument(
        "--full", action="store_true", help="add events' names, ids and times, and a device id"
    )
    parser.add_argument("--against", metavar="COMMAND", help="also measure this other kaligen")
    arguments = parser.parse_args()
    programs = {"this": [sys.executable, "-m", "kaligen"]}
    if arguments.against:
        programs["other"] = shlex.split(arguments.against)
    writers = {"csv": pyarrow.csv.CSVWriter, "parquet": pyarrow.parquet.ParquetWriter}
    print("| Format | Size | kaligen | CPU seconds | Peak memory |\n|---|---|---|---|---|")
    for suffix, writer in writers.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"events.{suffix}")
            with writer(path, next(batches(1, 1, arguments.full)).schema) as file:
                for batch in batches(arguments.rows, arguments.players, arguments.full):
                    file.write_batch(batch)
            for name, program in programs.items():
                seconds, memory = measure(program, path)
                size = f"{path.stat().st_size / 1e6:.0f} MB"
                print(
                    f"| {suffix} | {size} | {name} | {seconds:.0f} | {memory:.0f} MB |", flush=True
                )


if __name__ == "__main__":
    main()
