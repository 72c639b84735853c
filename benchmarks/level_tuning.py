"""How often `kaligen tune --edits 5` moves a level of `normal` by 20 points, either way.

A shift is tried where the aim lies from 5% to 95%. Each result is then judged on 20,000 games
that tune never saw.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

from click.testing import CliRunner

from kaligen import generate_levels, load_levels, load_profile, write_levels
from kaligen.cli import cli
from kaligen.measure.trials import Trial, measure
from kaligen.players import load_player
from kaligen.workers import open_workers

SHIFT = 0.2
ROOM = 0.05
WITHIN = 0.02
JUDGED_GAMES = 20_000


def judge(level, jobs):
    trial = Trial([level], load_player("casual"), 0, "benchmark", JUDGED_GAMES)
    with open_workers(jobs) as workers:
        return measure(trial, workers).wins / JUDGED_GAMES


def tune(level, aim, folder, flags):
    """What tune prints as JSON."""
    write_levels([level], folder / "level.json")
    arguments = ["tune", folder / "level.json", "--win-rate", aim, "--edits", 5, *flags]
    arguments += ["--out", folder / "tuned.json", "--report", folder / "report"]
    result = CliRunner().invoke(cli, [*map(str, arguments), "--no-plots", "--json"])
    if result.exit_code > 1:
        raise SystemExit(result.output)
    return json.loads(result.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--levels", type=int, default=10)
    parser.add_argument("--seed", default="level tuning", help="of the levels")
    parser.add_argument("--jobs", type=int, help="cores; all by default")
    given = parser.parse_args()
    flags = ["--jobs", given.jobs] if given.jobs else []

    print("| level | before | aim | edits | judged | search games | seconds | CPU seconds |")
    print("|---|---:|---:|---:|---:|---:|---:|---:|")
    hits = {"harder": [], "easier": []}
    for level in generate_levels(load_profile("normal"), given.levels, given.seed):
        before = judge(level, given.jobs)
        for way, shift in zip(hits, (-SHIFT, SHIFT), strict=True):
            if not ROOM <= (aim := round(before + shift, 3)) <= 1 - ROOM:
                continue
            with tempfile.TemporaryDirectory() as folder:
                wall, cpu = time.perf_counter(), time.process_time()
                result = tune(level, aim, Path(folder), flags)
                wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
                rate = judge(*load_levels(result["out"]), given.jobs) if result["met"] else None
            hits[way].append(rate is not None and abs(rate - aim) <= WITHIN)
            judged = f"not met: {result['win_rate']:.1%}" if rate is None else f"{rate:.1%}"
            cells = [level.name, f"{before:.1%}", f"{aim:.1%}", len(result["edits"]), judged]
            cells += [f"{result['search_games']:,}", f"{wall:.0f}", f"{cpu:.0f}"]
            print(f"| {' | '.join(map(str, cells))} |", flush=True)
    for way, found in hits.items():
        print(f"\n{way.title()}, within {100 * WITHIN:g} points: {sum(found)} of {len(found)}.")


if __name__ == "__main__":
    main()
