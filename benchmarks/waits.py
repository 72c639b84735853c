"""How long a designer waits for the common commands, start-up included.

The present code is installed in a temporary folder, with compile caches of its own. With --against,
that commit is installed beside it on the same libraries, and the two are run in turn.
"""

import argparse
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.commands import ROOT, cost_of
from benchmarks.workloads import CASES

MAIN_JOB = (
    "generate normal --count 100 --seed 7",
    "simulate levels/normal --players novice,casual,greedy --games 200",
)
_FEW_GAMES = "simulate normal --count 2 --games 2 --no-plots"
_ONE_CORE = "simulate medium.jsonl --table none --no-plots --no-solve --jobs 1"


@dataclass(frozen=True)
class Installed:
    folder: Path

    @classmethod
    def of(cls, project: Path, folder: Path) -> "Installed":
        flags = "--quiet --disable-pip-version-check --no-deps --no-build-isolation"
        pip = [sys.executable, "-m", "pip", "install", *flags.split()]
        subprocess.run([*pip, "--target", folder / "code", project], check=True)
        return cls(folder)

    def seconds(self, *commands: str, cache: str = "warm") -> float:
        """The time of the commands together, in a workspace of their own."""
        workspace = self.folder / "workspace"
        shutil.rmtree(workspace, ignore_errors=True)
        workspace.mkdir()
        shutil.copy(CASES / "medium.jsonl", workspace)
        places = {"cwd": workspace, "code": self.folder / "code", "cache": self.folder / cache}
        return sum(cost_of(*shlex.split(command), **places).seconds for command in commands)


def warm(*commands: str, version: Installed) -> float:
    return version.seconds(*commands)


def cold(*commands: str, version: Installed) -> float:
    shutil.rmtree(version.folder / "cold", ignore_errors=True)
    return version.seconds(*commands, cache="cold")


def first_use(command: str, version: Installed) -> float:
    """How much longer the command takes the first time, once the main job has run."""
    shutil.rmtree(version.folder / "used", ignore_errors=True)
    shutil.copytree(version.folder / "main job", version.folder / "used")
    return version.seconds(command, cache="used") - version.seconds(command, cache="used")


def campaign(version: Installed) -> float:
    """Each version builds the plan that it ships, once it has compiled all that this needs."""
    code = version.folder / "code"
    command = f"campaign {shlex.quote(str(code / 'kaligen/configs/campaign.yaml'))} --out campaign"
    if not (version.folder / "campaign").exists():
        version.seconds(command, cache="campaign")
    return version.seconds(command, cache="campaign")


WAITS: dict[str, Callable[..., float]] = {
    "The main job": partial(warm, *MAIN_JOB),
    "The main job, with an empty cache": partial(cold, *MAIN_JOB),
    "`simulate normal --quick`": partial(warm, "simulate normal --quick"),
    "`show normal`": partial(warm, "show normal"),
    "`validate` of 100 levels": partial(warm, "validate medium.jsonl"),
    "`--help`": partial(warm, "--help"),
    "Compiling for the first board over 8x8": partial(
        first_use, f"{_FEW_GAMES} --set board.width=10 --set board.height=10"
    ),
    "Compiling for the first `planner`": partial(first_use, f"{_FEW_GAMES} --players planner"),
    "`generate normal --win-rate 0.5:0.7 --count 100`": partial(
        warm, "generate normal --win-rate 0.5:0.7 --count 100"
    ),
    "200,000 games of `greedy` on one core": partial(
        warm, f"{_ONE_CORE} --players greedy --games 2000"
    ),
    "4,000,000 games of `random` on one core": partial(
        warm, f"{_ONE_CORE} --players random --games 40000"
    ),
    "Building the shipped campaign": campaign,
}


def install(project: Path, folder: Path) -> Installed:
    """Install the project, and fill the compile caches that the waits start from."""
    version = Installed.of(project, folder)
    version.seconds(*MAIN_JOB, cache="main job")
    shutil.copytree(version.folder / "main job", version.folder / "warm")
    version.seconds(f"{_ONE_CORE} --players random --games 1")
    return version


def check_out(commit: str, folder: Path) -> Path:
    archive = folder / "earlier.zip"
    subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder / "project")
    return folder / "project"


def row(name: str, present: Installed, rounds: int) -> str:
    seconds = statistics.median(WAITS[name](version=present) for _ in range(rounds))
    return f"| {name} | {seconds:.2f} |"


def compared_row(name: str, earlier: Installed, present: Installed, rounds: int) -> str:
    times: dict[Installed, list[float]] = {earlier: [], present: []}
    for number in range(rounds):
        # Each goes first in turn, so that a drift in the machine's speed favours neither.
        for version in (present, earlier) if number % 2 else (earlier, present):
            times[version].append(WAITS[name](version=version))
    ratios = [now / then for then, now in zip(*times.values(), strict=True)]
    then, now = map(statistics.median, times.values())
    return (
        f"| {name} | {now:.2f} | {then:.2f} | {statistics.median(ratios):.2f} "
        f"| {min(ratios):.2f} to {max(ratios):.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="COMMIT", help="also time this commit, and compare")
    parser.add_argument("--rounds", type=int, default=3, help="the median is given")
    parser.add_argument(
        "--only", action="append", metavar="TEXT", help="the rows with this in the name; repeatable"
    )
    options = parser.parse_args()
    texts = options.only or [""]
    for text in texts:
        if not any(text in name for name in WAITS):
            parser.error(f"no row has {text!r} in its name")
    names = [name for name in WAITS if any(text in name for text in texts)]
    with tempfile.TemporaryDirectory() as temporary:
        folder, commit = Path(temporary), options.against
        earlier = install(check_out(commit, folder), folder / "then") if commit else None
        present = install(ROOT, folder / "now")
        if earlier:
            print(f"| Wait | Seconds | At {commit} | Ratio | Range |\n|---|--:|--:|--:|--:|")
            rows = (compared_row(name, earlier, present, options.rounds) for name in names)
        else:
            print("| Wait | Seconds |\n|---|--:|")
            rows = (row(name, present, options.rounds) for name in names)
        for line in rows:
            print(line, flush=True)


if __name__ == "__main__":
    main()
