"""How often `kaligen tune` lands within 2 points of the win rate that was asked for.

Each run has its own seed. Its profile is then judged on 40,000 levels that tune never saw.
"""

import argparse
import tempfile
import time
from pathlib import Path

from click.testing import CliRunner

from kaligen.cli import cli
from kaligen.formats.profile import load_profile
from kaligen.measure.trials import FreshLevels, Trial, measure
from kaligen.players import load_player
from kaligen.workers import open_workers

AIMS = (0.1, 0.5, 0.9)
VARIED = (
    ("spawn.rate=0.5:10",),
    ("spawn.rate=1:6", "knots.density=0:0.2", "targets.count=1:5"),
)
JUDGED_LEVELS = 40_000
WITHIN = 0.02


def tune(aim, varied, seed, folder):
    """The tuned profile, or None if tune did not meet the aim."""
    out = folder / f"tuned-{seed}.yaml"
    arguments = ["tune", "normal", "--player", "casual", "--win-rate", aim, "--seed", seed]
    arguments += ["--out", out, "--report", folder / str(seed), "--no-plots"]
    arguments += [f"--vary={each}" for each in varied]
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    if result.exit_code > 1:
        raise SystemExit(result.output)
    return load_profile(out) if result.exit_code == 0 else None


def judge(profile, seed):
    trial = Trial(FreshLevels(profile, JUDGED_LEVELS), load_player("casual"), seed, "benchmark")
    with open_workers() as workers:
        return measure(trial, workers).wins / JUDGED_LEVELS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=6, help="the documented figure takes 20")
    runs = parser.parse_args().runs

    judge(load_profile("normal"), "compile")
    print("| aim | settings varied | judged win rate | miss, points | seconds | CPU seconds |")
    print("|---:|---:|---:|---:|---:|---:|")
    hits = 0
    with tempfile.TemporaryDirectory() as folder:
        for run in range(runs):
            aim, varied = AIMS[run % len(AIMS)], VARIED[run % len(VARIED)]
            wall, cpu = time.perf_counter(), time.process_time()
            profile = tune(aim, varied, run + 1, Path(folder))
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            result = "not met | -"
            if profile:
                rate = judge(profile, run + 1)
                hits += abs(rate - aim) <= WITHIN
                result = f"{rate:.1%} | {100 * (rate - aim):+.1f}"
            print(f"| {aim:.0%} | {len(varied)} | {result} | {wall:.0f} | {cpu:.0f} |", flush=True)
    print(f"\nWithin {100 * WITHIN:g} points: {hits} of {runs}.")


if __name__ == "__main__":
    main()
