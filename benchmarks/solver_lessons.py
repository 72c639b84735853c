"""How long `generate lesson --needs` takes for five levels of each mechanic, over several seeds.

    python -m benchmarks.solver_lessons [--seeds 5]

Times are for the real command on one core, with start-up included and a warm compile cache.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.commands import cost_of
from kaligen.engine.level import MECHANICS
from kaligen.formats.level_reading import load_levels

LEVELS = 5


def run(mechanic, seed, folder):
    """The seconds, and the candidates that were tried."""
    flags = f"--needs {mechanic} --count {LEVELS} --seed {seed} --jobs 1 --out a.jsonl --force"
    cost = cost_of("generate", "lesson", *flags.split(), cwd=folder)
    return cost.seconds, load_levels(Path(folder, "a.jsonl"))[-1].origin["index"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    seeds = range(parser.parse_args().seeds)
    print("| Mechanic | Candidates that need it | Median seconds | Most seconds |")
    print("|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        run(MECHANICS[0], 0, folder)  # so that compiling is not timed
        for mechanic in MECHANICS:
            seconds, tried = zip(*(run(mechanic, seed, folder) for seed in seeds), strict=True)
            share = LEVELS * len(seeds) / sum(tried)
            row = f"| `{mechanic}` | {share:.1%} | {median(seconds):.1f} | {max(seconds):.1f} |"
            print(row, flush=True)


if __name__ == "__main__":
    main()
