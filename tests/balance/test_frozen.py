"""Shipped levels stay put, in the campaign and in the gate."""

from dataclasses import replace
from pathlib import Path

import pytest

from kaligen.formats.level_data import is_stale
from kaligen.formats.level_reading import load_levels
from kaligen.generate.symmetry import canonical_key
from kaligen.measure.ranks import level_ranks
from kaligen.store.levels import write_levels
from tests.balance.test_campaign import (  # noqa: F401 - the fixtures
    campaign,
    edit_pack,
    first_run,
    short_survey,
    states,
    write_plan,
)
from tests.gate.workspace import check, record, write_gate

# ruff: noqa: F811 - a fixture that is imported looks redefined
PACK = Path("out/levels.jsonl")


def lines():
    return PACK.read_text(encoding="utf-8").splitlines()


def test_frozen_levels_outlast_every_change_of_plan(campaign):
    before = lines()
    assert states(campaign(frozen=[1, 3])) == "frozen frozen frozen kept"
    other = {
        "frozen": [1, 3],
        "name": "other",
        "curve": 0.5,
        "ranks": [10, 20],
        "expect": [{"mean_moves": [0, 400]}],
        "stages": [{"levels": [1, 4], "title": "New", "set": {"score.move": 71}}],
        "pin": {2: "boss.yaml"},
    }
    assert states(campaign("--force", "--redo=all", **other)) == "frozen frozen frozen new"
    campaign("--remeasure", **other)
    assert lines()[:3] == before[:3] and lines()[3] != before[3]
    assert "is off the curve" not in Path("out/report.md").read_text(encoding="utf-8")


def test_a_frozen_campaign_grows_without_force(campaign):
    before = lines()
    assert states(campaign(frozen=[1, 4], levels=6)) == "frozen frozen frozen frozen new new"
    assert lines()[:4] == before and len(set(map(canonical_key, load_levels(PACK)))) == 6


def test_a_frozen_level_keeps_its_ranks_and_name_when_measured_again(campaign):
    edit_pack(1, name="boss", rules=replace(load_levels(PACK)[1].rules, move_cost=99))
    ranks = [tuple(level.measured["ranks"]) for level in load_levels(PACK)]
    campaign("--remeasure", frozen=[1, 4], player="casual")
    levels = load_levels(PACK)
    assert list(map(level_ranks, levels)) == ranks
    assert levels[1].name == "boss" and not is_stale(levels[1])
    assert {level.measured["player"] for level in levels} == {"casual"}


@pytest.mark.parametrize(
    ("flags", "changes", "message"),
    [
        (["--redo=2", "--force"], {"frozen": [1, 2]}, "slot 2 is frozen"),
        (["--redo=2:4"], {"frozen": [1, 2]}, "slot 2 is frozen"),
        (["--force"], {"frozen": [1, 5], "levels": 5}, "freezes slot 5, but out holds no level"),
        ([], {"frozen": [1, 5]}, "allowed: 1 to 4"),
        ([], {"frozen": 3}, "write [1, 3] for the first 3"),
        (["--redo=4"], {"name": "trip"}, "tour-01 becomes trip-01"),
        ([], {"frozen": [1, 3], "curve": 0.9}, "no place for: tour-04"),
    ],
)
def test_what_would_change_a_level_is_refused(campaign, flags, changes, message):
    before = lines()
    assert message in " ".join(campaign(*flags, **changes, status=2).split())
    assert lines() == before


def test_another_plan_cannot_thaw_the_folder(campaign, kaligen):
    before, command = lines(), ["campaign", "copy.yaml", "--out=out", "--no-plots", "--force"]
    Path("plan.yaml").rename("copy.yaml")
    write_plan(frozen=[1, 3])
    refusal = kaligen(*command, "--redo=all", status=2).stderr
    assert "freezes 3 slots that this plan does not" in " ".join(refusal.split())
    write_plan(frozen=[1, 4])
    Path("plan.yaml").replace("copy.yaml")
    write_plan(frozen=[1, 3])
    kaligen(*command, "--redo=all")
    assert lines() == before


def test_every_move_is_reported(campaign, kaligen):
    write_plan(levels=5, curve={1: 0.9, 2: 0.7, 3: 0.7, 5: 0.3})
    before = {level.board: level.name for level in load_levels(PACK)}
    printed = kaligen("campaign", "plan.yaml", "--out=out", "--no-plots", "--force").stdout
    moved = [it for it in load_levels(PACK) if before.get(it.board, it.name) != it.name]
    assert "tour-04 moves from slot 4 to 5 and becomes tour-05" in printed
    assert printed.count(" and becomes ") == len(moved)
    assert f"{len(moved)} moved or renamed" in " ".join(printed.split())


@pytest.fixture
def gate(kaligen, campaign):
    """A gate that plays nothing for drift, and finds the plan by itself."""
    write_plan(frozen=[1, 3], curve=0.05)
    write_gate(sources=[str(PACK)], tolerance={}, level_tolerance={})
    record(kaligen)


def redrawn(levels):
    levels[1] = replace(levels[3], name="tour-02")
    return levels[:3]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (redrawn, "differs from the baseline's (its board, targets or seed"),
        (lambda it: [replace(it[0], ranks=(1, 2)), *it[1:]], "baseline's (its ranks)"),
        (lambda it: [replace(it[0], name="first"), *it[1:]], "slot 1, which holds first instead"),
        (lambda it: [it[1], it[0], *it[2:]], "slot 1, which holds tour-02 instead"),
        (lambda it: it[:2], "slot 3 is frozen, but its level is missing"),
    ],
)
def test_no_baseline_accepts_a_changed_frozen_level(kaligen, gate, change, message):
    before = Path("gate.baseline.json").read_bytes()
    write_levels(change(load_levels(PACK)), PACK, force=True)
    for result in (check(kaligen, status=1), record(kaligen, "--force", status=1)):
        assert any(message in fault["message"] for fault in result["faults"])
    assert Path("gate.baseline.json").read_bytes() == before


def test_the_gate_holds_only_open_slots_to_the_plan(kaligen, gate):
    expect = [{"source": str(PACK), "plan": "plan.yaml"}]
    write_gate(sources=[str(PACK)], tolerance={}, level_tolerance={}, expect=expect)
    assert [each["level"] for each in check(kaligen, status=1)["checks"]] == ["tour-04"]
