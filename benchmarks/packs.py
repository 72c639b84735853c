"""Writing and reading packs, beside the standard library's JSON on the same lines."""

import argparse
import json
import tempfile
import time
from pathlib import Path

from kaligen.formats.level_reading import load_levels
from kaligen.formats.profile import Profile
from kaligen.generate import generate_levels
from kaligen.store.levels import write_levels


def seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def parse_only(path):
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            json.loads(line)


def row(count, folder):
    pack = folder / f"{count}.jsonl"
    writing = seconds(write_levels, generate_levels(Profile(), count), pack)
    reading, parsing = seconds(load_levels, pack), seconds(parse_only, pack)
    return (
        f"| {count:,} | {count / writing:,.0f} | {count / reading:,.0f} | {reading / parsing:.1f} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--levels", type=int, default=100_000, help="the larger pack's size")
    count = parser.parse_args().levels
    print("| Levels | Written a second | Read and checked a second | Reading time / `json.loads` |")
    print("|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as name:
        write_levels(generate_levels(Profile(), 2), warm := Path(name, "warm.jsonl"))
        load_levels(warm)  # loads the compiled kernels
        for size in (count // 10, count):
            print(row(size, Path(name)), flush=True)


if __name__ == "__main__":
    main()
