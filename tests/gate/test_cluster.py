import pytest

from benchmarks.local_cluster import Cluster
from tests.gate.workspace import (
    SHORT,
    check,
    one_move_level,
    read,
    record,
    write_gate,
    write_pack,
    write_profile,
)


@pytest.mark.cluster
def test_a_cluster_records_and_checks_what_this_machine_does(kaligen, tmp_path):
    write_profile()
    write_pack([one_move_level("first")])
    write_gate(sources=["game.yaml", "pack.jsonl"])
    record(kaligen)
    baseline = read("gate.baseline.json")
    (tmp_path / "cluster").mkdir()
    with Cluster(tmp_path / "cluster") as cluster:
        cluster.add_workers(1)
        record(kaligen, "--scheduler", cluster.address)
        assert read("gate.baseline.json") == baseline
        write_profile(**SHORT)
        assert check(kaligen, "--scheduler", cluster.address, status=1) == check(kaligen, status=1)
