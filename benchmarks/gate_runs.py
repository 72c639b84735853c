"""How often `kaligen check` errs when run whole, with another seed and a new baseline each time.

The true shift of a harder `normal` is measured on a large run first. The tolerance is then set to
all of it, or to half.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from kaligen.formats.profile import load_profile, profile_text
from kaligen.measure.trials import FreshLevels, Trial, measure
from kaligen.players import load_player
from kaligen.workers import open_workers

PLAYER = "casual"
SHIFT = 0.06
MAIN, SLIGHT = "spawn.rate", "targets.six_square_share"


def win_rate(profile, games, workers):
    trial = Trial(FreshLevels(profile, games), load_player(PLAYER), 0, "benchmark")
    return measure(trial, workers).wins / games


def step_for_shift(profile, games, workers):
    """How much more of MAIN lowers the win rate by about SHIFT."""
    harder = profile.with_settings({MAIN: profile.settings()[MAIN] + 0.5})
    drop = win_rate(profile, games, workers) - win_rate(harder, games, workers)
    return round(0.5 * SHIFT / drop, 2)


def check(folder, profile, tolerance, *flags):
    (folder / "game.yaml").write_text(profile_text(profile), encoding="utf-8")
    gate = {"sources": ["game.yaml"], "players": [PLAYER], "tolerance": {"win_rate": tolerance}}
    (folder / "gate.yaml").write_text(json.dumps(gate), encoding="utf-8")
    command = [sys.executable, "-m", "kaligen", "check", folder / "gate.yaml", "--json", *flags]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode in (0, 1, 3) and done.stdout, done.stderr
    return json.loads(done.stdout)


def one_round(folder, normal, harder, both, shift, flags):
    """Each row's outcome."""
    check(folder, normal, shift / 2, "--update-baseline", *flags)
    yield "nothing changed", check(folder, normal, shift / 2, *flags)["verdict"]
    yield "twice the tolerance", check(folder, harder, shift / 2, *flags)["verdict"]
    cause = check(folder, both, shift / 2, *flags)["checks"][0]["cause"]
    yield "two settings changed", f"{cause['settings'][0]['key']} first" if cause else "no cause"
    check(folder, normal, shift, "--update-baseline", *flags)
    yield "exactly the tolerance", check(folder, harder, shift, *flags)["verdict"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4)
    parser.add_argument("--games", type=int, default=100_000, help="to measure each true shift")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    normal = load_profile("normal")
    settings = normal.settings()
    with open_workers(arguments.jobs) as workers:
        step = step_for_shift(normal, arguments.games // 10, workers)
        harder = normal.with_settings({MAIN: round(settings[MAIN] + step, 3)})
        both = harder.with_settings({SLIGHT: round(settings[SLIGHT] + 0.03, 3)})
        rates = [win_rate(each, arguments.games, workers) for each in (normal, harder, both)]
    print(f"{MAIN} + {step} moves the win rate by {100 * (rates[1] - rates[0]):+.2f} points,")
    print(f"and {SLIGHT} + 0.03 by {100 * (rates[2] - rates[1]):+.2f} more.\n", flush=True)
    outcomes = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(1, arguments.runs + 1):
            flags = ["--seed", str(seed), *(["--jobs", str(arguments.jobs)] * bool(arguments.jobs))]
            shift = rates[0] - rates[1]
            for row, outcome in one_round(Path(folder), normal, harder, both, shift, flags):
                outcomes[row][outcome] += 1
    print(f"| Trial | Of {arguments.runs} runs |\n|---|---|")
    for row, counts in outcomes.items():
        print(f"| {row} | {', '.join(f'{name}: {n}' for name, n in counts.most_common())} |")


if __name__ == "__main__":
    main()
