"""What Dask costs against local threads, with the same cores on this machine.

    python -m benchmarks.cluster [--seconds N]

The scheduler and the client share those cores with the workers, which a real cluster would spare.
"""

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.commands import cost_of
from benchmarks.local_cluster import Cluster
from benchmarks.scaling import MEDIUM
from kaligen.generate.loading import load_sources
from kaligen.players import load_players
from kaligen.progress import Progress
from kaligen.simulate.request import RunRequest
from kaligen.simulate.runner import carry_out
from kaligen.store.output import Output
from kaligen.workers import open_workers, usable_cores

LEVELS = 100


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=15, help="roughly, of each timed run")
    seconds, cores = parser.parse_args().seconds, usable_cores()
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder)) as cluster:
        cluster.add_workers(cores)
        print(
            "| Player | `--table` | Games | Threads | Dask | Overhead |\n|---|---|--:|--:|--:|--:|"
        )
        for name, table in (("greedy", "csv"), ("random", "none")):
            (player,) = load_players(name)
            games = max(round(player.pace * cores * seconds / LEVELS), 1)
            run = ["simulate", MEDIUM, "--players", name, "--table", table, "--no-plots"]
            run += ["--no-solve", "--out", "run", "--force", "--games"]
            places = [], ["--scheduler", cluster.address]
            for place in places:  # compile, and load the kernels in each worker
                cost_of(*run, 20, *place, cwd=folder)
            local, dask = (cost_of(*run, games, *place, cwd=folder).seconds for place in places)
            print(
                f"| `{name}` | `{table}` | {games * LEVELS:,} | {local:.1f} s | {dask:.1f} s "
                f"| {dask / local - 1:.0%} |",
                flush=True,
            )
        print("\n| Player | `--table` | Games a batch | Client's CPU a batch | A game |")
        print("|---|---|--:|--:|--:|")
        for name, table in [("greedy", "csv")] + [
            ("random", t) for t in ("none", "csv", "parquet")
        ]:
            size, cpu = client_cost(name, table, seconds / 3, cluster.address, Path(folder))
            print(
                f"| `{name}` | `{table}` | {size:,.0f} | {cpu * 1e3:.1f} ms "
                f"| {cpu / size * 1e9:,.0f} ns |"
            )


class PlayingClock(Progress):
    """This process's CPU time, and the batches done, while a run plays its games."""

    def start(self, label, total=None):
        self.playing = label == "Playing"
        if self.playing:
            self.began, self.batches = time.process_time(), 0

    def advance(self, steps=1):
        if self.playing:
            self.seconds, self.batches = time.process_time() - self.began, self.batches + 1


def client_cost(name, table, seconds, address, folder):
    """The games in a batch, and its CPU time in the client."""
    sources, (player,), clock = load_sources([MEDIUM]), load_players(name), PlayingClock()
    with open_workers(scheduler=address) as workers:
        many = max(round(player.pace * workers.cores * seconds / LEVELS), 1)
        for games in (1, many):  # the first run loads the libraries
            plan = RunRequest(sources, [player], games, table=table, solve=False)
            with Output(force=True) as output:
                carry_out(
                    plan, output, folder / "client", lambda *_: {}, workers, clock, plots=False
                )
    return LEVELS * many / clock.batches, clock.seconds / clock.batches


if __name__ == "__main__":
    main()
