"""The engine for games: its size, the time of a hint, its memory, and what each object needs.

It needs Node, and `llvm-nm` for the objects.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.workloads import profile_like
from kaligen import generate_levels, simulate_games, write_levels

SCRIPT = Path(__file__).with_suffix(".mjs")
TARGETS = (
    "x86_64-linux-gnu",
    "aarch64-linux-gnu",
    "aarch64-linux-android",
    "armv7a-linux-androideabi",
    "arm64-apple-ios13",
    "arm64-apple-macos11",
    "x86_64-apple-macos11",
    "x86_64-pc-windows-msvc",
)
HINTED = {
    "medium": profile_like("medium"),
    "heavy": profile_like("heavy"),
    "medium, spawn rate 1": profile_like("medium", spawn__rate=1),
    "medium, no spawns": profile_like("medium", spawn__rate=0, board__pieces=44),
    "medium, 16x16": profile_like("medium", board__width=16, board__height=16),
}


def output(*words, **options):
    return subprocess.run([*map(str, words)], check=True, stdout=subprocess.PIPE, **options).stdout


def node(folder, *arguments):
    return json.loads(output("node", "--expose-gc", SCRIPT, folder / "kali.mjs", *arguments))


def leak(folder, games):
    """By how many bytes Node's heap and buffers grow over that many games."""
    return node(folder, "leak", Path(__file__).parent.parent / "tests/cases/medium.jsonl", games)


def build(folder, *flags, **variables):
    """The seconds that it takes."""
    start, command = time.perf_counter(), ("-m", "kaligen", "engine", *flags, "--out", folder)
    output(sys.executable, *command, env=os.environ | variables)
    return time.perf_counter() - start


def builds(folder, _options):
    modules = []
    for checked in "01":
        cache = {"KALIGEN_CACHE_DIR": str(folder / f"cache{checked}"), "NUMBA_BOUNDSCHECK": checked}
        cold, warm = (build(folder / checked, "--for", "js", **cache) for _ in range(2))
        modules.append((folder / checked / "kali.mjs").read_bytes())
        print(f"First build {cold:.0f} s, cached {warm:.1f} s, {len(modules[-1]):,} bytes")
    print("The two are", "the same" if len(set(modules)) == 1 else "DIFFERENT")


def hints(folder, options):
    build(folder, "--for", "js")
    print("| Levels | Median, ms | Longest, ms | Won by hints | Won by `expert` |")
    print("|---|--:|--:|--:|--:|")
    for name, profile in HINTED.items():
        levels = generate_levels(profile, options.levels)
        write_levels(levels, folder / "levels.jsonl", force=True)
        times, won = node(folder, "hints", folder / "levels.jsonl")
        own = (simulate_games(levels, "expert", games=1)["status"] == "won").mean()
        print(
            f"| {name} | {times[len(times) // 2]:.2f} | {times[-1]:.1f} | {won:.0%} | {own:.0%} |"
        )


def memory(folder, options):
    build(folder, "--for", "js")
    print(f"{options.games:,} games: memory grew by {leak(folder, options.games):,} bytes")


def objects(folder, _options):
    print("| Target | Bytes | Needs |\n|---|--:|---|")
    for target in TARGETS:
        build(folder / target, "--for", "c", "--target", target)
        [path] = (folder / target).glob("kali.o*")
        needs = output("llvm-nm", "--undefined-only", "--just-symbol-name", path, text=True)
        print(f"| `{target}` | {path.stat().st_size:,} | {', '.join(needs.split())} |", flush=True)


def main():
    parts = {part.__name__: part for part in (builds, hints, memory, objects)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--levels", type=int, default=100, help="for each row of hints")
    parser.add_argument("--games", type=int, default=1_000_000, help="for memory")
    options = parser.parse_args()
    for name in options.only or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder), options)


if __name__ == "__main__":
    main()
