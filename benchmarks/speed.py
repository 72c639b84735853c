"""kaligen beside the C yardstick. It needs `cc`.

kaligen is timed as whole commands, start-up included. The yardstick is timed inside its game loop.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from benchmarks.commands import cost_of
from benchmarks.workloads import CASES, profile_like
from benchmarks.yardstick import yardstick
from kaligen import generate_levels, write_levels

MEDIUM = CASES / "medium.jsonl"
BARE = ("--table", "none", "--no-plots", "--no-solve")
# Games a level for about 20 seconds of play on one core.
GAMES = {"random": 100_000, "greedy": 5_000, "16x16": 7_000}
YARDSTICK_GAMES = {"random": 40_000, "greedy": 50}


def moves_a_second(folder: Path, source: Path, player: str, games: int, jobs: int = 1) -> float:
    flags = ("--players", player, "--games", games, "--jobs", jobs, "--out", "run", "--force")
    seconds = cost_of("simulate", source, *flags, *BARE, cwd=folder).seconds
    [result] = json.loads((folder / "run" / "summary.json").read_bytes())["results"]
    return result["mean_moves"] * result["games"] / seconds


def one_round(
    folder: Path, program: Path, large: Path, size: float
) -> dict[str, tuple[float, float]]:
    """Each figure with the one that it is measured against, taken just before or after it."""
    pack = [json.loads(line) for line in MEDIUM.read_bytes().splitlines()]
    games = {name: max(round(number * size), 1) for name, number in GAMES.items()}
    pairs = {}
    for player, number in YARDSTICK_GAMES.items():
        theirs = yardstick.measure(program, pack, player, max(round(number * size), 1))
        ours = moves_a_second(folder, MEDIUM, player, games[player])
        pairs[f"`{player}` against the yardstick's"] = ours, theirs["moves_per_second"]
        both = moves_a_second(folder, MEDIUM, player, games[player], jobs=2)
        pairs[f"`{player}`, two cores against one"] = both, ours
        if player == "random":
            wide = moves_a_second(folder, large, player, games["16x16"])
            pairs["`random`, 16x16 against 8x8"] = wide, ours
    return pairs


def print_ratios(folder: Path, rounds: int, size: float) -> None:
    program, large = yardstick.build(folder), folder / "large.jsonl"
    four_times = profile_like(
        "medium", board__width=16, board__height=16, board__pieces=48, targets__count=12
    )
    write_levels(generate_levels(four_times), large)
    one_round(folder, program, large, 0)  # compiles
    results = [one_round(folder, program, large, size) for _ in range(rounds)]
    print("| Moves a second | Measured | Against | Ratio | Range |\n|---|--:|--:|--:|--:|")
    for name in results[0]:
        ours, theirs = zip(*(result[name] for result in results), strict=True)
        ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
        print(
            f"| {name} | {statistics.median(ours):,.0f} | {statistics.median(theirs):,.0f} "
            f"| {statistics.median(ratios):.2f} | {min(ratios):.2f} to {max(ratios):.2f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the median is given")
    parser.add_argument("--size", type=float, default=1, help="scales the number of games")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_ratios(Path(folder), options.rounds, options.size)


if __name__ == "__main__":
    main()
