"""A plan's funnel: the curve is eased for it, and frozen levels are mended."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import kaligen as api
from kaligen.balance.campaign import mending, outlook, survey
from kaligen.balance.campaign.mends import mends_of
from kaligen.balance.funnel.offsets import level_content
from kaligen.balance.tune.method import run_tune
from kaligen.formats.level_reading import load_levels
from kaligen.formats.level_settings import apply_settings
from kaligen.store.levels import write_levels
from tests.gate.workspace import check, record, write, write_gate
from tests.support import run_in_process

PACK = Path("out/levels.jsonl")
PROFILE = {
    "board": {"width": 5, "height": 5, "pieces": 8},
    "targets": {"count": 1, "six_square_share": 0},
    "knots": {"density": 0},
}
PLAN = {
    "name": "tour",
    "profile": "small.yaml",
    "levels": 4,
    "curve": [0.85, 0.6, 0.75, 0.65],
    "tolerance": 0.1,
    "vary": {"spawn.rate": [0.5, 7]},
}
STEEP = {"curve": [0.9, 0.3, 0.7, 0.4], "funnel": {"quit": 0.03}}
FROZEN = {"frozen": [1, 4], "funnel": {"audience": "people.yaml", "passed": 0.7, "quit": 0.06}}
COMMAND = ["campaign", "plan.yaml", "--out", "out", "--no-plots"]


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    """Four levels, and an audience that finds the second far harder than bots do."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(survey, "_MOST_GAMES", 60)
        patch.setattr(outlook, "_MOST_GAMES", 2000)
        patch.setattr(mending, "_GAMES", 2000)
        with pytest.MonkeyPatch.context() as inside:
            inside.chdir(folder := tmp_path_factory.mktemp("shipped"))
            write("small.yaml", PROFILE)
            write("plan.yaml", PLAN)
            run_in_process(*COMMAND)
            levels = [replace(it, meta={"id": it.name}) for it in load_levels(PACK)]
            write_levels(levels, PACK, force=True)
            write_audience(-1.5)
        yield folder


def write_audience(offset):
    level = load_levels(PACK)[1]
    offsets = [{"level": level.name, "offset": offset, **level_content(level)}]
    write("people.yaml", {"offsets": offsets})


@pytest.fixture
def campaign(kaligen, shipped, tmp_path):
    shutil.copytree(shipped, tmp_path, dirs_exist_ok=True)

    def run(*flags, status=0, **changes):
        write("plan.yaml", PLAN | changes)
        result = kaligen(*COMMAND, "--json", *flags, status=status)
        return json.loads(result.stdout) if result.stdout else " ".join(result.stderr.split())

    return run


def column(data, key):
    return [slot[key] for slot in data["slots"]]


def funnel(audience=None):
    """From other games than the campaign's."""
    data = api.funnel(PACK, audience=audience, games=4000, seed=5).data
    return data["finished"], [level["quit"] for level in data["levels"]]


def quiet_gate(**keys):
    write_gate(sources=[str(PACK)], tolerance={}, level_tolerance={}, **keys)


def test_the_curve_is_eased_where_the_cap_is_broken_and_keeps_its_shape(kaligen, campaign):
    shutil.rmtree("out")
    data = campaign(**STEEP)
    wanted, (_, quits) = column(data, "wanted"), funnel()
    assert wanted[0] == 0.9 and column(data, "eased_from")[1::2] == [0.3, 0.4]
    assert np.sign(np.diff(wanted)).tolist() == [-1, 1, -1]
    assert 0.012 < max(quits) < 0.033 and data["funnel"]["met"]

    before = PACK.read_bytes()
    assert set(column(campaign(**STEEP), "state")) == {"kept"}
    campaign("--remeasure", **STEEP)
    assert PACK.read_bytes() == before
    quiet_gate(expect=[{"source": str(PACK), "plan": "plan.yaml"}])
    check(kaligen)
    write("plan.yaml", PLAN | {"curve": STEEP["curve"]})
    check(kaligen, status=1)


def test_the_whole_curve_is_eased_until_enough_finish(campaign):
    changes = {"curve": [0.6, 0.3], "funnel": {"passed": 0.85}}
    assert "--force" in campaign(**changes, status=2)
    wanted = column(campaign("--force", **changes), "wanted")
    assert wanted == sorted(wanted, reverse=True) and wanted[0] > 0.6
    assert 0.84 < funnel()[0] < 0.92


def test_a_curve_that_meets_the_aim_stays(campaign):
    data = campaign("--force", funnel={"passed": 0.6, "quit": 0.15})
    assert column(data, "wanted") == PLAN["curve"] and set(column(data, "state")) == {"kept"}


@pytest.mark.parametrize(
    ("flags", "changes", "status", "message"),
    [
        ([], {"levels": 200, "funnel": {"passed": 0.7}}, 1, "at most 67.1% finish 200 levels"),
        (
            ["--force"],
            {"expect": [{"win_rate": [0, 0.4]}], "curve": 0.3, "funnel": {"passed": 0.9}},
            1,
            "eased as far as it goes",
        ),
        ([], {"funnel": {"audience": "people.yaml"}}, 2, "aims at nothing"),
        ([], {"funnel": {"audience": "nobody.yaml", "quit": 0.1}}, 2, "nobody.yaml"),
        (["--mend"], {"frozen": [1, 4]}, 2, "such as funnel:"),
        (["--mend"], STEEP, 2, "such as frozen:"),
        (["--mend", "--remeasure"], FROZEN, 2, "cannot go with --mend"),
    ],
)
def test_an_aim_that_cannot_be_pursued_is_refused(campaign, flags, changes, status, message):
    before = PACK.read_bytes()
    assert message in campaign(*flags, **changes, status=status)
    assert PACK.read_bytes() == before


def test_only_the_level_that_loses_players_is_mended_and_the_gate_accepts_it(kaligen, campaign):
    before = load_levels(PACK)
    assert not campaign(**FROZEN)["funnel"]["met"] and load_levels(PACK) == before
    quiet_gate(expect=[{"source": str(PACK), "plan": "plan.yaml"}])
    record(kaligen)

    (mend,) = campaign("--mend", **FROZEN)["mended"]
    after = load_levels(PACK)
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, False, True, True]
    assert list(mend["changes"]) == ["spawn.rate"] and not mend["squares"]
    same = ("name", "meta", "board", "targets", "seed")
    assert all(getattr(before[1], key) == getattr(after[1], key) for key in same)
    assert mend["quit"]["from"] > 0.12 and 0.02 < funnel("people.yaml")[1][1] < 0.066
    report = Path("out/report.md").read_text(encoding="utf-8")
    assert "Players kept" in report and "carry over" in report and "is off the curve" not in report
    assert campaign("--mend", **FROZEN)["mended"] == [] and load_levels(PACK) == after

    # An edit by hand does not get in behind a mend.
    edited = replace(after[1], rules=replace(after[1].rules, move_cost=71))
    write_levels([after[0], edited, *after[2:]], PACK, force=True)
    campaign("--remeasure", **FROZEN)
    assert "it is frozen, but differs" in record(kaligen, status=1)["faults"][0]["message"]
    write_levels(after, PACK, force=True)
    campaign("--remeasure", **FROZEN)
    assert "was mended since" in check(kaligen, status=1)["faults"][0]["message"]
    record(kaligen)
    check(kaligen)


def test_a_mend_leaves_out_a_rule_that_it_can_do_without(campaign, monkeypatch):
    def with_a_needless_change(*given):
        tuning = run_tune(*given)
        return replace(tuning, tuned=apply_settings(tuning.tuned, {"max_moves": 201}))

    monkeypatch.setattr(mending, "run_tune", with_a_needless_change)
    (mend,) = campaign("--mend", **FROZEN)["mended"]
    assert list(mend["changes"]) == ["spawn.rate"]


def test_squares_are_changed_where_no_rule_may_be(campaign):
    before = load_levels(PACK)[1]
    write_audience(-1)
    (data,) = campaign("--mend", **FROZEN, vary={})["mended"]
    after = load_levels(PACK)[1]
    assert 1 <= len(data["squares"]) <= 3 and data["quit"]["to"] <= 0.06
    assert (after.rules, after.targets) == (before.rules, before.targets)
    assert [mend.before.board for mend in mends_of(after)] == [before.board]


def test_the_worst_level_is_mended_if_too_few_finish(campaign):
    data = campaign("--mend", frozen=[1, 4], funnel={"audience": "people.yaml", "passed": 0.86})
    assert [mend["level"] for mend in data["mended"]] == ["tour-02"]
    assert 0.85 < funnel("people.yaml")[0] < 0.93


def test_a_level_that_cannot_be_mended_stays_as_it_is(campaign, monkeypatch):
    monkeypatch.setattr(mending, "MOST_SQUARES", 1)
    monkeypatch.setattr(mending, "_TRIES", 1)
    before = PACK.read_bytes()
    write_audience(-15)
    data = campaign("--mend", **FROZEN, status=1)
    assert [each["name"] for each in data["unmended"]] == ["tour-02"]
    assert PACK.read_bytes() == before


@pytest.mark.parametrize("mends", [3, [None], [{"was": {}, "quit": "ab"}], [{"content": "x"}]])
def test_a_record_that_cannot_be_read_is_no_mend(shipped, mends):
    level = load_levels(shipped / PACK)[0]
    assert not list(mends_of(replace(level, origin={"mends": mends})))
