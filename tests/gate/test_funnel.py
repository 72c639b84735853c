"""A gate holds a pack to the shares of an audience that pass and quit."""

import json

import pytest

from tests.gate.workspace import check, failures, write, write_gate, write_profile


@pytest.fixture
def pack(kaligen):
    write_profile(spawn={"rate": 2}, max_moves=9)
    kaligen("generate", "game.yaml", "--count", 3, "--out", "pack.jsonl")
    write("few.yaml", {"patience": {"median": 1, "spread": 0.5}})


@pytest.fixture
def shares(kaligen, pack):
    funnel = kaligen("funnel", "pack.jsonl", "--audience", "few.yaml", "--quick", "--json")
    return [level["passed"] for level in json.loads(funnel.stdout)["levels"]]


def expect(**keys):
    item = {"source": "pack.jsonl", "audience": "few.yaml"} | keys
    write_gate(sources=["pack.jsonl"], tolerance={}, level_tolerance={}, expect=[item])


def test_it_passes_below_the_funnel_s_share_and_fails_above(kaligen, shares):
    between = round((shares[0] + shares[2]) / 2, 3)
    expect(level=1, passed=between)
    (checked,) = check(kaligen)["checks"]
    assert checked["value"] == pytest.approx(shares[0], abs=0.1) and checked["low"] > between
    expect(passed=between)
    (failure,) = failures(check(kaligen, "--junit", "junit.xml", status=1))
    assert failure["message"].startswith("pack, level game-0003, audience: share who pass")
    assert "share who pass game-0003" in kaligen("check", "gate.yaml", status=1).stdout


def test_quit_caps_every_level_or_one_and_counts_the_offsets(kaligen, pack):
    offsets = [{"level": "game-0002", "offset": -9}]
    write("odd.yaml", {"patience": {"median": 30}, "offsets": offsets})
    write("plain.yaml", {"patience": {"median": 30}})
    expect(audience="plain.yaml", quit=0.4, passed=0.4)
    assert len(check(kaligen)["checks"]) == 4
    expect(audience="odd.yaml", quit=0.4, passed=0.4)
    passed, quit = (each["message"] for each in failures(check(kaligen, status=1)))
    assert "game-0003, audience: share who pass" in passed
    assert "game-0002, audience: share who quit" in quit
    expect(audience="odd.yaml", quit=0.4, level=1)
    assert "given no offset: game-0001." in kaligen("check", "gate.yaml").stdout


def test_a_budget_that_is_too_small_is_inconclusive(kaligen, pack):
    item = {"source": "pack.jsonl", "passed": 0.5}
    write_gate(sources=["pack.jsonl"], tolerance={}, level_tolerance={}, expect=[item], budget=50)
    assert check(kaligen, status=3)["games"] == 0


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"level": 4, "passed": 0.5}, "no level"),
        ({"level": "1:2", "passed": 0.5}, "allowed: one"),
        ({"quit": 3}, "quit"),
        ({"level": 2}, "go with passed"),
        ({"passed": 0.5, "audience": "none.yaml"}, "no such file"),
    ],
)
def test_a_faulty_claim_is_refused(kaligen, pack, keys, cause):
    expect(**keys)
    assert cause in kaligen("check", "gate.yaml", status=2).stderr
