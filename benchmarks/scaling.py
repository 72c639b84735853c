"""How a run's time and memory grow with its games and levels, and what storing its rows costs.

python -m benchmarks.scaling [--games N] [--levels N]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.commands import ROOT, cost_of

MEDIUM = ROOT / "tests" / "cases" / "medium.jsonl"


def run(source, *flags, report=False):
    """The costs of `simulate` and perhaps `report`, and the bytes that the table takes."""
    with tempfile.TemporaryDirectory() as folder:
        bare = ["--players", "random", "--no-plots", "--no-solve", "--out", "run"]
        costs = [cost_of("simulate", source, *bare, *flags, cwd=folder)]
        if report:
            costs.append(cost_of("report", "run", cwd=folder))
        return costs, sum(path.stat().st_size for path in Path(folder).glob("run/games.*"))


def print_growth(what, small, large):
    for command, before, after in zip(("simulate", "report"), small, large, strict=False):
        print(
            f"| `{command}`, {what} | {before.seconds:.1f} -> {after.seconds:.1f} s "
            f"| {after.seconds / before.seconds:.1f} "
            f"| {before.megabytes:.0f} -> {after.megabytes:.0f} MB "
            f"| {after.megabytes / before.megabytes:.2f} |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000_000, help="of the larger runs")
    parser.add_argument("--levels", type=int, default=100_000, help="of the larger run")
    arguments = parser.parse_args()
    games, levels = arguments.games, arguments.levels
    run("normal", "--games", 1)  # compile
    run(MEDIUM, "--games", 1, "--table", "parquet", report=True)

    print("| Ten times the work | Time | Ratio | Memory | Ratio |\n|---|--:|--:|--:|--:|")
    stored = {"none": run(MEDIUM, "--games", games // 100, "--table", "none")}
    for table in ("csv", "parquet"):
        small, stored[table] = (
            run(MEDIUM, "--games", each // 100, "--table", table, report=table == "csv")
            for each in (games // 10, games)
        )
        print_growth(f"up to {games:,} games as {table}", small[0], stored[table][0])
    small, large = (
        run("normal", "--count", each, "--games", 10, report=True)[0]
        for each in (levels // 10, levels)
    )
    print_growth(f"up to {levels:,} levels", small, large)

    print("\n| `--table` | Games a second | Against `none` | Bytes a game |\n|---|--:|--:|--:|")
    for table, ((cost, *_), size) in stored.items():
        speed = stored["none"][0][0].seconds / cost.seconds
        print(f"| `{table}` | {games / cost.seconds:,.0f} | {speed:.2f} | {size / games:.0f} |")


if __name__ == "__main__":
    main()
