"""What holds for sweep, tune and analyze alike."""

import json
from pathlib import Path

import pytest

from benchmarks.local_cluster import Cluster
from tests.support import ROOT

COMMANDS = {
    "sweep": "sweep --vary spawn.rate=1:9 --steps 5 --count 40 --out",
    "tune": "tune --win-rate 0.3 --count 200 --out tuned.yaml --report",
    "analysis": "analyze --count 30 --games 2 --set max_moves=40 --out",
}


def run(kaligen, workshop, kind, folder, *more):
    kaligen(*COMMANDS[kind].split(), folder, workshop, "--quick", *more)
    return json.loads(Path(folder, f"{kind}.json").read_text(encoding="utf-8"))


def lost_keys(old, new):
    """A list that is empty on either side has no keys to lose."""
    if isinstance(old, list) and isinstance(new, list):
        return lost_keys(old[0], new[0]) if old and new else []
    if isinstance(old, dict):
        kept = [key for key in old if key in new and key != "changes"]
        return [
            *old.keys() - new.keys(),
            *(k for key in kept for k in lost_keys(old[key], new[key])),
        ]
    return []


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_stored_result_is_recognised_and_its_keys_are_still_written(kaligen, workshop, kind):
    sample = (ROOT / "tests" / "samples" / kind / f"{kind}.json").read_bytes()
    Path("old").mkdir()
    Path("old", f"{kind}.json").write_bytes(sample)
    result = run(kaligen, workshop, kind, "old", "--seed", 1, "--force")

    assert result["request"]["seed"] == 1
    assert lost_keys(json.loads(sample), result) == []


def test_a_result_from_a_newer_release_is_left_alone(kaligen, workshop):
    Path("sweep.json").write_text('{"format": "kali-sweep/2"}', encoding="utf-8")
    refusal = kaligen(*COMMANDS["sweep"].split(), ".", workshop, "--force", status=2)
    assert "newer" in refusal.stderr


@pytest.mark.cluster
def test_a_cluster_gives_the_same_results(kaligen, workshop, tmp_path):
    with Cluster(tmp_path) as cluster:
        cluster.add_workers(1)
        for kind in COMMANDS:
            there = run(kaligen, workshop, kind, f"{kind}-there", "--scheduler", cluster.address)
            assert there == run(kaligen, workshop, kind, f"{kind}-here", "--jobs", 2)
