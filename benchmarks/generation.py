"""Making levels: in the kernel, into a pack, through each filter, and as a campaign."""

import argparse
import tempfile
import time

from benchmarks.commands import ROOT, cost_of
from kaligen.formats.layout import shipped_layouts
from kaligen.formats.profile import load_profile
from kaligen.generate import generate_records

LAYOUTS = f"board.layout=[{', '.join(shipped_layouts())}]"
DESIGNED = ["board.symmetry=mirror", "targets.spacing=1"]
KERNEL_CASES = {
    "`normal`": [],
    "Every shipped layout, mirrored and spaced": [LAYOUTS, *DESIGNED],
    "8x8 with nine spaced targets, the most that fit": ["targets={count: 9, spacing: 1}"],
    "16x16 with 16 free targets": [
        "board={width: 16, height: 16, pieces: 60}",
        "targets={count: 16, shape: free}",
    ],
    "6x6 tiled by six free targets": [
        "board={width: 6, height: 6}",
        "targets={count: 6, shape: free, six_square_share: 1}",
        "knots.density=0",
    ],
}


def kernel_rate(settings, count):
    profile = load_profile("normal", settings)
    generate_records(profile, 0, 0, 1)  # loads the compiled kernel
    start = time.process_time()
    generate_records(profile, 0, 0, count)
    return count / (time.process_time() - start)


def command_rate(count, *flags):
    with tempfile.TemporaryDirectory() as folder:
        cost_of("generate", "normal", *flags, "--count", 1, "--out", "warm.jsonl", cwd=folder)
        arguments = ["generate", "normal", *flags, "--count", count, "--out", "pack.jsonl"]
        return count / cost_of(*arguments, cwd=folder).seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--levels", type=int, default=30_000, help="for the unfiltered rows")
    parser.add_argument("--no-campaign", action="store_true")
    given = parser.parse_args()
    few = max(given.levels // 300, 1)
    print("| Work | Levels | Levels a second |\n|---|---:|---:|")
    for name, settings in KERNEL_CASES.items():
        rate = kernel_rate(settings, given.levels)
        print(f"| Kernel alone, one core: {name} | {given.levels:,} | {rate:,.0f} |", flush=True)
    for count, flags in [(given.levels, ""), (few, " --solvable"), (few, " --win-rate 0.5:0.7")]:
        rate = command_rate(count, *flags.split())
        work = f"`generate normal{flags}` into a pack, with start-up"
        print(f"| {work} | {count:,} | {rate:,.1f} |", flush=True)
    flags = [word for setting in (LAYOUTS, *DESIGNED) for word in ("--set", setting)]
    rate = command_rate(given.levels, *flags)
    print(f"| The same unfiltered, on the shipped layouts | {given.levels:,} | {rate:,.1f} |")
    if not given.no_campaign:
        with tempfile.TemporaryDirectory() as folder:
            cost = cost_of("campaign", ROOT / "configs" / "campaign.yaml", cwd=folder)
        print(f"\n`kaligen campaign configs/campaign.yaml` took {cost.seconds:.0f} s.")


if __name__ == "__main__":
    main()
