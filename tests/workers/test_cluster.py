import errno
import operator
import pickle
import pickletools
import socket
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from benchmarks.local_cluster import Cluster
from kaligen import Game, load_levels, simulate_games
from kaligen.errors import KaligenError
from kaligen.measure import batches
from kaligen.simulate import checkpoints
from kaligen.simulate.tables import Tables
from kaligen.workers import cluster as cluster_workers
from kaligen.workers import open_workers
from kaligen.workers.remote import packed_call, unpacked_reply
from tests.support import CASES, copy_of_package

pytestmark = pytest.mark.cluster

RUN = ["simulate", CASES / "medium.jsonl", "--players", "random,casual", "--games", 4, "--no-plots"]
RUN += [word for level in range(1, 13) for word in ("--level", level)]
OWN_PLAYER = "def choose(game, rng):\n    return rng.choice(game.legal_actions())\n"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as started:
        started.add_workers(1)
        yield started


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_run_equals_the_local_one_even_if_a_worker_is_killed(kaligen, cluster, monkeypatch):
    kaligen(*RUN, "--out", "local")
    (doomed,) = cluster.add_workers(1)
    written, write_rows = [], Tables.write_rows

    def write_and_kill(tables, rows):
        written.append(write_rows(tables, rows))
        if len(written) == 6:
            doomed.kill()

    monkeypatch.setattr(Tables, "write_rows", write_and_kill)
    monkeypatch.setattr(batches, "MOST_GAMES", 3)
    kaligen(*RUN, "--out", "remote", "--scheduler", cluster.address)
    assert doomed.wait(10) != 0 and len(written) > 20
    assert contents("remote") == contents("local")


@pytest.mark.parametrize("table", ["csv", "parquet"])
def test_a_run_goes_back_and_forth_between_threads_and_a_cluster(
    kaligen, cluster, monkeypatch, table
):
    run = ["simulate", CASES / "medium.jsonl", "--players", "random", "--games", 2400]
    run += ["--no-plots", "--no-solve", "--table", table]
    kaligen(*run, "--out", "local")
    written, write_rows = [], Tables.write_rows

    def write_and_stop(tables, rows):
        written.append(write_rows(tables, rows))
        if len(written) in (2, 4):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Tables, "write_rows", write_and_stop)
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", -1)
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SHARE", -1)
    # The cluster's batches hold a whole group of Parquet, and enough CSV to pass the page cache.
    monkeypatch.setattr(cluster_workers.ClusterWorkers, "shortest_task", lambda *_: 1)
    monkeypatch.setattr(cluster_workers.ClusterWorkers, "task_rows", 135_000)
    run += ["--out", "moved", "--resume"]
    kaligen(*run, status=2)
    kaligen(*run, "--scheduler", cluster.address, status=2)
    kaligen(*run)
    assert contents("moved") == contents("local")


def test_parquet_and_a_users_player_work_on_a_cluster(kaligen, cluster):
    Path("clustered.py").write_text(OWN_PLAYER, encoding="utf-8")
    run = [*RUN, "--players", "clustered:choose", "--games", 1, "--no-solve", "--table", "parquet"]
    kaligen(*run, "--out", "local")
    kaligen(*run, "--out", "remote", "--scheduler", cluster.address)
    assert contents("remote") == contents("local")


def test_a_game_is_played_on_as_it_is_here(cluster, write):
    write("going_on.py", OWN_PLAYER)
    game = Game(load_levels(CASES / "heavy.jsonl")[0])
    game.play(game.legal_actions()[0])
    asked = (game, "casual,going_on:choose")
    remote = simulate_games(*asked, games=3, scheduler=cluster.address)
    assert remote.equals(simulate_games(*asked, games=3))


def test_few_tasks_are_in_flight_and_equal_ones_are_not_merged(cluster):
    tasks = iter([1] * 1000)
    with open_workers(scheduler=cluster.address) as workers:
        results = workers.map(operator.neg, tasks)
        assert [next(results) for _ in range(3)] == [-1] * 3
    assert len(list(tasks)) > 980


def test_replies_wait_for_their_turn_on_the_workers(cluster):
    with open_workers(jobs=30, scheduler=cluster.address) as workers:
        tracemalloc.start()
        try:
            sizes = [*map(len, workers.map(np.ones, [1 << 18] * 30))]
            _, most = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert sizes == [1 << 18] * 30 and most < 5 * (8 << 18)


def test_a_large_array_comes_back_beside_its_pickle(cluster):
    with open_workers(scheduler=cluster.address) as workers:
        (numbers,) = workers.map(np.arange, [300_000])
    assert np.array_equal(numbers, np.arange(300_000)) and numbers.flags.writeable
    assert len(pickle.loads(packed_call((np.arange, 300_000)))[1][0]) < 1000


@pytest.mark.parametrize("cores", [30, 500, 1000])
def test_batches_are_sized_to_the_cluster_and_the_job(cluster, monkeypatch, cores):
    async def threads(*_, **__):
        return {"worker": cores}

    def batch_seconds(seconds):
        return batches.batch_size(seconds * 1000, 1000, workers, seconds, 10**9) / 1000

    monkeypatch.setattr("distributed.Client.nthreads", threads)
    with open_workers(scheduler=cluster.address) as workers:
        handing_out = cores * cluster_workers.HANDOVER_SECONDS
        assert 2 * handing_out <= batch_seconds(10**6) <= 30
        assert batch_seconds(4) == 0.2  # twenty batches, not one and not thousands


def test_a_users_player_that_the_workers_lack_is_refused(kaligen, cluster, tmp_path, monkeypatch):
    library = tmp_path / "library"
    library.mkdir()
    (library / "only_here.py").write_text(OWN_PLAYER, encoding="utf-8")
    monkeypatch.syspath_prepend(library)
    run = [*RUN, "--players", "only_here:choose", "--scheduler", cluster.address]
    message = kaligen(*run, status=2).stderr
    assert "only_here was not found" in message and "on a worker of the cluster" in message
    assert not Path("reports").exists()


def test_nothing_travels_that_another_python_could_not_load():
    sent = packed_call((operator.methodcaller("with_suffix", ".json"), Path("a/b.yaml")))
    assert unpacked_reply(pickle.loads(sent)[1]) == Path("a/b.json")
    assert not any(word in sent for word in (b"pathlib", b"cloudpickle", b"CodeType"))
    names = [text for _, text, _ in pickletools.genops(sent) if isinstance(text, str)]
    assert names[:2] == ["kaligen.workers.remote", "_answer"]


def test_another_dask_is_refused_before_any_work(kaligen, cluster, monkeypatch):
    packages = {"distributed": "2001.1.0"}
    monkeypatch.setattr("distributed.versions.get_package_info", lambda _: packages)
    message = kaligen(*RUN, "--scheduler", cluster.address, status=2).stderr
    assert "the scheduler has Dask" in message and "this machine has 2001.1.0" in message


def test_no_workers_another_kaligen_and_a_lost_scheduler(kaligen, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_workers, "FIRST_WORKER_SECONDS", 0.1)
    monkeypatch.setattr(cluster_workers, "LOST_WORKERS_SECONDS", 0.1)
    monkeypatch.setattr(cluster_workers, "COUNT_SECONDS", 0.5)
    other = tmp_path / "other"
    with (copy_of_package(other) / "engine/rules.py").open("a", encoding="utf-8") as rules:
        rules.write("# changed\n")
    with Cluster(tmp_path) as cluster:
        run = [*RUN, "--scheduler", cluster.address]
        assert "has no workers" in kaligen(*run, status=2).stderr

        (ours,) = cluster.add_workers(1)
        with open_workers(scheduler=cluster.address) as workers:
            ours.kill()
            with pytest.raises(KaligenError, match="has lost all its workers"):
                list(workers.map(operator.neg, range(5)))

            cluster.add_workers(1, python_path=other)
            assert "Install the same kaligen" in kaligen(*run, status=2).stderr
            with pytest.raises(KaligenError, match="a worker that joined has kaligen"):
                list(workers.map(operator.neg, range(5)))

            cluster.scheduler.kill()
            cluster.scheduler.wait()
            with pytest.raises(KaligenError, match="stopped answering"):
                list(workers.map(operator.neg, range(5)))
    assert not Path("reports").exists()


@pytest.mark.parametrize("listening", [False, True], ids=["closed", "silent"])
def test_an_unreachable_scheduler(kaligen, monkeypatch, listening):
    monkeypatch.setattr(cluster_workers, "CONNECT_SECONDS", 0.3)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        address = f"tcp://127.0.0.1:{port.getsockname()[1]}"
        message = kaligen(*RUN, "--scheduler", address, status=2).stderr
    assert f"cannot reach a Dask scheduler at {address}" in message


@pytest.mark.parametrize("address", ["", "nonsense://x", "127.0.0.1:port"])
def test_what_is_no_address(kaligen, address):
    assert "such as tcp://" in kaligen(*RUN, "--scheduler", address, status=2).stderr
