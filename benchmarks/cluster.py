"""What Dask costs against local threads, and how many cores one client can keep busy.

    python -m benchmarks.cluster [--seconds N] [--only overhead|client|rounds]...

The scheduler and the client share this machine's cores with the workers, which a real cluster would
spare.
"""

import argparse
import tempfile
import time
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import kaligen
from benchmarks.commands import ROOT, cost_of
from benchmarks.local_cluster import Cluster, timed
from benchmarks.scaling import MEDIUM
from kaligen.generate.loading import load_sources
from kaligen.measure.batches import batch_size
from kaligen.players import load_players
from kaligen.progress import Progress
from kaligen.simulate.checkpoints import most_games
from kaligen.simulate.request import RunRequest
from kaligen.simulate.runner import carry_out
from kaligen.store.output import Output
from kaligen.workers import usable_cores
from kaligen.workers.cluster import ClusterWorkers, task_seconds_for

LEVELS = 100
BILLION = 10**9
RUNS = {
    ("greedy", "csv"): [(2, BILLION), (500, BILLION)],
    ("random", "none"): [(2, BILLION), (1000, BILLION), (1000, 100 * BILLION)],
    ("random", "parquet"): [(2, BILLION), (30, BILLION)],
}
"""By player and table: a cluster's cores, and its run's games."""
# The first batch also pays for memory that the others reuse, and a real run has hundreds.
TIMED_BATCHES = 20
MANY_CORES = 500
EXPERT_GATE = """format: kali-gate/1
sources: [easy, normal, hard, master]
players: [expert]
tolerance: {}
ordered: {player: expert, margin: 0}
budget: 16000
"""


def main():
    tables = {"overhead": print_overhead, "client": print_client, "rounds": print_rounds}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=15, help="roughly, of each timed run")
    parser.add_argument("--only", action="append", choices=tables, help="a table to print")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder)) as cluster:
        cluster.add_workers(usable_cores())
        for name in arguments.only or tables:
            tables[name](arguments.seconds, cluster.address, Path(folder))
            print()


def command_seconds(name, table, seconds, folder, *place):
    """The games of a whole `simulate` command, and its time by the clock."""
    (player,) = load_players(name)
    games = max(round(player.pace * usable_cores() * seconds / LEVELS), 1)
    run = ["simulate", MEDIUM, "--players", name, "--table", table, "--no-plots", *place]
    run += ["--no-solve", "--out", "run", "--force", "--games"]
    cost_of(*run, 20, cwd=folder)  # compile, and load the kernels in each worker
    return games * LEVELS, cost_of(*run, games, cwd=folder).seconds


def print_overhead(seconds, address, folder):
    print("| Player | `--table` | Games | Threads | Dask | Overhead |\n|---|---|--:|--:|--:|--:|")
    for name, table in (("greedy", "csv"), ("random", "none")):
        games, local = command_seconds(name, table, seconds, folder)
        _, dask = command_seconds(name, table, seconds, folder, "--scheduler", address)
        print(
            f"| `{name}` | `{table}` | {games:,} | {local:.1f} s | {dask:.1f} s "
            f"| {dask / local - 1:.0%} |",
            flush=True,
        )


class TimedWorkers(ClusterWorkers):
    """`rounds` has a list for each call of `map`, with the CPU time of each of its tasks."""

    def __init__(self, address):
        self.rounds = []
        super().__init__(address)

    def map(self, function, tasks, **options):
        self.rounds.append(times := [])
        for reply, seconds in super().map(partial(timed, function), tasks, **options):
            times.append(seconds)
            yield reply


def print_client(seconds, address, folder):
    print(
        "| Player and table | Batches sized for | A game on a core | A batch in the client "
        "| More cores stop helping at |\n|---|---|--:|--:|--:|"
    )
    for (name, table), jobs in RUNS.items():
        played, local = command_seconds(name, table, seconds, folder)
        game = local * usable_cores() / played
        for cores, games in jobs:
            size, cpu = client_cost(name, table, cores, games, address, folder)
            print(
                f"| `{name}`, `{table}` | {games // BILLION} billion games on {cores:,} cores "
                f"| {game * 1e6:.1f} µs | {cpu * 1e3:.1f} ms for {size:,.0f} games "
                f"| {game * size / cpu:,.0f} |",
                flush=True,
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


def client_cost(name, table, cores, games, address, folder):
    """The games in a batch of a run of `games` on `cores`, and its CPU time in the client."""
    sources, (player,), clock = load_sources([MEDIUM]), load_players(name), PlayingClock()
    with ClusterWorkers(address) as large:
        large.cores, large.task_seconds = cores, task_seconds_for(cores)
        size = batch_size(games, player.pace, large, games / player.pace, most_games(table, large))
    with ClusterWorkers(address) as workers:
        for each in (LEVELS * 10, size):  # the first run loads the libraries
            many = each * TIMED_BATCHES // LEVELS
            plan = RunRequest(sources, [player], many, table=table, solve=False)
            with (
                patch("kaligen.simulate.checkpoints.batch_size", return_value=each),
                Output(force=True) as output,
            ):
                carry_out(
                    plan,
                    output,
                    folder / "client",
                    lambda *_: nullcontext(dict),
                    workers,
                    clock,
                    plots=False,
                )
    return LEVELS * many / clock.batches, clock.seconds / clock.batches


def print_rounds(_, address, folder):
    """With cores to spare, a job takes the client's time, and that of each round's longest task."""
    print(
        "| Job | Tasks | Rounds | On workers | In the client | Longest tasks "
        "| Cap from the client | Cap with the rounds |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    )
    (folder / "gate.yaml").write_text(EXPERT_GATE, encoding="utf-8")
    plan = {"format": "kali-plan/1", "profile": "normal", "player": "casual", "tolerance": 0.05}
    plan |= {"vary": {"spawn.rate": [1, 6]}}

    def campaign(slots):
        curve = {"levels": slots, "curve": {1: 0.9, slots: 0.4}}
        kaligen.campaign(plan | curve, out=folder / "levels", scheduler=address)

    def check(gate):
        kaligen.check(gate, scheduler=address)

    shipped = partial(check, ROOT / "configs" / "balance.yaml")
    campaign(2), shipped()  # load the libraries everywhere
    for name, job in {
        "`campaign`, 16 slots": partial(campaign, 16),
        "`check configs/balance.yaml`": shipped,
        "`check`, 16,000 games of `expert`": partial(check, folder / "gate.yaml"),
    }.items():
        workers = TimedWorkers(address)
        # Batches are sized as for a large cluster, whatever the count of the workers says.
        workers.cores, workers.task_seconds = MANY_CORES, task_seconds_for(MANY_CORES)
        workers._wait_for_workers = lambda *_: None
        began = time.process_time()
        with patch("kaligen.workers.open_workers", return_value=workers):
            job()
        client, rounds = time.process_time() - began, list(filter(None, workers.rounds))
        work, longest = sum(map(sum, rounds)), sum(map(max, rounds))
        print(
            f"| {name} | {sum(map(len, rounds))} | {len(rounds)} | {work:.1f} s | {client:.2f} s "
            f"| {longest:.2f} s | {work / client:.0f} | {work / (client + longest):.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
