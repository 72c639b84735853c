"""Aiming at any figure, for any player: in plans, the gate, `generate` and `tune`."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import kaligen as api
from kaligen.balance.campaign import survey
from kaligen.balance.campaign.aims import PlanAims
from kaligen.balance.campaign.file import plan_from_data
from kaligen.balance.search.aim import Aim, Goal, Reached
from kaligen.balance.search.conflict import Sighting, Sightings, pulling_apart
from kaligen.balance.search.level_search import find_level
from kaligen.balance.search.limit_guess import LimitGuess
from kaligen.balance.search.measured import remeasure
from kaligen.balance.search.pulls import easier_when_higher
from kaligen.errors import InputError
from kaligen.formats.flags import parse_vary
from kaligen.formats.level_reading import load_levels
from kaligen.formats.values import Span
from kaligen.measure.trials import Trial
from kaligen.players import load_player
from kaligen.store.levels import write_levels
from kaligen.workers import LocalWorkers
from tests.support import run_in_process

CASUAL, GREEDY = load_player("casual"), load_player("greedy")
PROFILE = (
    "board: {width: 5, height: 5, pieces: 8}\ntargets: {count: 1, six_square_share: 0}\n"
    "spawn: {rate: 1}\nknots: {density: 0}\nmax_moves: 10\n"
)
EXPECT = [
    {"near_miss_rate": [0.6, 1], "mean_win_moves": [4, 12]},
    {"player": "greedy", "win_rate": [0, 0.95]},
]
PLAN = {
    "profile": "small.yaml",
    "levels": 2,
    "curve": 0.5,
    "tolerance": 0.15,
    "ranks": [0, 50, "greedy:75"],
    "vary": {"max_moves": [4, 20], "spawn.rate": [0.5, 2]},
    "expect": EXPECT,
    "stages": [{"levels": 2, "title": "Last orders", "idea": "Mind the limit."}],
}
PACK = "out/levels.jsonl"


def write_plan(folder=Path(), **changes):
    (folder / "plan.yaml").write_text(json.dumps(PLAN | changes), encoding="utf-8")


def fresh(level, player, games=2000):
    return Trial([level], player, 1, "test", games).count()


def held(level):
    return {(it["player"], it["figure"]): it for it in level.measured["expect"]}


@pytest.fixture(scope="module", autouse=True)
def short_survey():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(survey, "_MOST_GAMES", 60)
        yield


@pytest.fixture(scope="module")
def built(tmp_path_factory, short_survey):
    folder = tmp_path_factory.mktemp("expect")
    (folder / "small.yaml").write_text(PROFILE, encoding="utf-8")
    write_plan(folder)
    run_in_process("campaign", folder / "plan.yaml", "--out", folder / "out", "--no-plots")
    return folder


@pytest.fixture
def campaign(kaligen, built, tmp_path):
    shutil.copytree(built, tmp_path, dirs_exist_ok=True)

    def run(*flags, status=0, out="out", **changes):
        write_plan(**changes)
        arguments = ["plan.yaml", "--out", out, "--no-plots", "--json", *flags]
        return json.loads(kaligen("campaign", *arguments, status=status).stdout)["slots"]

    return run


@pytest.fixture
def small(write):
    return write("small.yaml", PROFILE)


def test_each_level_meets_the_bands_on_other_games_and_stores_them(built):
    for level in load_levels(built / PACK):
        games = {"casual": fresh(level, CASUAL), "greedy": fresh(level, GREEDY)}
        assert 0.35 <= games["casual"].value("win_rate") <= 0.65
        assert {key: it["band"] for key, it in held(level).items()} == {
            ("casual", "near_miss_rate"): [0.6, 1],
            ("casual", "mean_win_moves"): [4, 12],
            ("greedy", "win_rate"): [0, 0.95],
        }
        for (player, figure), it in held(level).items():
            low, high = it["band"]
            assert low <= it["low"] <= it["value"] <= it["high"] <= high
            assert low <= games[player].figure(figure, "these_levels").value <= high


def test_another_player_sets_a_star(built):
    for level in load_levels(built / PACK):
        assert level.measured["rank_players"] == ["casual", "casual", "greedy"]
        _, second, third = level.measured["ranks"]
        scores = fresh(level, GREEDY).win_scores.numbers()
        assert second < third and (scores > third).mean() < 0.3


def test_measuring_again_gives_the_same_keys(built):
    level = load_levels(built / PACK)[0]
    with LocalWorkers(1) as workers:
        (again,) = remeasure([level], workers)
    assert again.measured == level.measured


def test_a_rerun_keeps_the_levels_and_a_new_title_changes_no_board(campaign):
    first, last = load_levels(PACK)
    assert (first.title, last.title, last.idea) == (None, "Last orders", "Mind the limit.")
    assert [slot["state"] for slot in campaign()] == ["kept", "kept"]
    campaign("--force", stages=[{"levels": 1, "title": "Doors open"}])
    assert load_levels(PACK) == [replace(first, title="Doors open"), last]


def test_the_gate_holds_a_pack_to_its_plan_and_to_its_stored_figures(campaign, kaligen, write):
    gate = {
        "sources": [PACK],
        "players": ["casual"],
        "tolerance": {"win_rate": 0.2},
        "expect": [{"source": PACK, "plan": "plan.yaml"}],
    }
    write("gate.yaml", json.dumps(gate))
    kaligen("check", "gate.yaml", "--update-baseline", "--no-plots")
    write_plan(expect=[{"mean_win_moves": [25, 30]}])
    assert "its plan asks for" in kaligen("check", "gate.yaml", "--no-plots", status=1).stdout
    write_plan()
    levels = load_levels(PACK)
    held(levels[0])["casual", "near_miss_rate"].update(value=0.11, low=0.1, high=0.12)
    write_levels(levels, PACK, force=True)
    assert "near_miss_rate" in kaligen("check", "gate.yaml", "--no-plots", status=1).stdout


def test_aims_that_cannot_be_met_are_named_and_later_slots_are_spared(campaign):
    expect = [{"mean_moves": [2, 9]}, {"mean_win_moves": [25, 30]}]
    first, second = campaign(out="new", status=1, expect=expect)
    assert "casual's mean_win_moves of 25 to 30" in first["problem"]
    assert "The nearest" in first["problem"]
    assert "asks the same as slot 1" in second["problem"]


def test_the_two_aims_that_pull_apart_are_told_from_the_third():
    figures = ("win_rate", "near_miss_rate", "close_win_rate")
    aim = Aim(tuple(Goal(CASUAL, figure, Span(0.6, 1)) for figure in figures))
    seen = [Reached((rate / 10, 0.7, 1 - rate / 10), (100,) * 3) for rate in range(11)]
    assert pulling_apart(aim, seen) == (0, 2)
    assert pulling_apart(aim, [it._replace(values=(0.7, 0.2, 0.7)) for it in seen]) == (1,)


@pytest.mark.parametrize(("longest", "blamed"), [(18, 2), (12, 1)])
def test_an_aim_that_another_held_back_is_not_called_out_of_reach(small, longest, blamed):
    bands = {"mean_moves": Span(0, 8), "mean_win_moves": Span(20, 30)}
    aim = Aim(tuple(Goal(CASUAL, *each) for each in bands.items()))
    (level,) = api.generate_levels(api.load_profile(small), 1)
    compromise, long = (Reached((moves, moves), (100, 100)) for moves in (7, longest))
    sightings = Sightings(aim, [Sighting(level, compromise)], [compromise, long])
    assert sightings.conflict().goals == aim.goals[-blamed:]


def test_the_summary_fits_a_terminal_and_the_files_have_the_rest(campaign, kaligen):
    said = kaligen("campaign", "plan.yaml", "--out", "out", "--no-plots").stdout
    rules = [line for line in said.splitlines() if line.startswith("\u2500")]
    assert len(rules) == 1 and len(rules[0]) <= 80
    report = Path("out/report.md").read_text(encoding="utf-8")
    assert "| 2 | greedy's win_rate | 0% to 95% |" in report and "| max_moves |" in report
    rows = csv.DictReader(Path("out/slots.csv").read_text(encoding="utf-8").splitlines())
    assert all(len(row["near_miss_rate_low"]) <= len("0.123456") for row in rows)


def test_a_stage_adds_to_the_bands_replaces_them_or_lifts_them():
    stages = [
        {"levels": 2, "expect": [{"player": "casual", "mean_drag": [0, 5]}]},
        {"levels": 3, "expect": [{"win_rate": [0.4, 0.5]}]},
        {"levels": 4, "expect": []},
    ]
    expect = [{"mean_drag": [0, 9]}]
    plan = plan_from_data({"levels": 4, "curve": 0.5, "expect": expect, "stages": stages})
    assert [[tuple(it.band) for it in plan.expect_for(slot)] for slot in plan.slots] == [
        [(0, 9)],
        [(0, 5)],
        [(0, 9), (0.4, 0.5)],
        [],
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"expect": [{"near_miss": [0.6, 1]}]}, "near_miss_rate"),
        ({"expect": [{"mean_drag": [0, 9]}, {"mean_drag": [0, 5]}]}, "duplicate key"),
        ({"ranks": [0, "greedy:175"]}, "greedy:75"),
        ({"ranks": ["greedy:75", "greedy:50"]}, "rising numbers"),
        ({"stages": [{"levels": 1, "title": "x" * 1000}]}, "title"),
    ],
)
def test_a_bad_plan_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        plan_from_data({"curve": 0.5} | changes)


def test_a_lesson_that_is_rarely_won_is_passed_over():
    stage = {"levels": 1, "profile": "lesson", "needs": "group", "off_curve": True}
    plan = plan_from_data({"levels": 1, "curve": 0.5, "stages": [stage]})
    search = PlanAims(plan).search(1, 0)
    first, gentle = (find_level(it).level for it in (replace(search, gentle_for=None), search))
    assert fresh(first, CASUAL).value("win_rate") < 0.1
    assert fresh(gentle, CASUAL).value("win_rate") > 0.4


def test_the_pull_of_a_setting_is_measured():
    varied = tuple(parse_vary(["score.link=0:300", "spawn.rate=2:4", "board.width=6:8"]))
    easier = easier_when_higher(api.load_profile("normal"), varied, CASUAL)
    assert easier == {"score.link", "board.width"}


@pytest.mark.parametrize(
    ("vary", "is_easier"), [("targets.kinds=1:3", False), ("max_moves=150:200", True)]
)
def test_a_slight_pull_goes_the_way_that_released_seeds_need(vary, is_easier):
    easier = easier_when_higher(api.load_profile("normal"), tuple(parse_vary(vary)), CASUAL)
    assert bool(easier) == is_easier


def test_games_without_a_limit_suggest_the_limit(small):
    def level(limit):
        return api.generate_levels(api.load_profile(small, {"max_moves": limit}), 1)[0]

    aim = Aim((Goal(CASUAL, "win_rate", Span(0.5, 0.5)),))
    varied = parse_vary("max_moves=2:60")
    guess = LimitGuess.of(level(60), aim, varied, lambda it: {"casual": fresh(it, CASUAL)})
    limit = guess.best(60)
    tighter, looser = (fresh(level(limit + it), CASUAL).value("win_rate") for it in (-2, 2))
    assert tighter < 0.5 < looser


def test_generate_takes_win_rate_as_a_short_form(kaligen, small):
    kaligen("generate", small, "--count", 2, "--win-rate", "0.3:0.8", "--out", "a.jsonl")
    kaligen("generate", small, "--count", 2, "--expect", "win_rate=0.3:0.8", "--out", "b.jsonl")
    assert Path("a.jsonl").read_bytes() == Path("b.jsonl").read_bytes()


@pytest.mark.parametrize(
    "flags", [["--count", 1], ["--dates", "2027-01-01", "--vary", "max_moves=4:20"]]
)
def test_generate_holds_levels_to_another_players_figure(kaligen, small, flags):
    kaligen("generate", small, "--expect", "greedy:mean_win_moves=5:9", "--out", "a.jsonl", *flags)
    (level,) = load_levels("a.jsonl")
    assert list(held(level)) == [("greedy", "mean_win_moves")]
    assert 5 <= fresh(level, GREEDY).figure("mean_win_moves", "these_levels").value <= 9


def test_generate_says_what_is_out_of_reach(kaligen, small):
    # No win takes more moves than the limit.
    flags = ["--expect", "mean_win_moves=20:30", "--out", "a.jsonl"]
    error = kaligen("generate", small, *flags, status=1).stderr
    assert "mean_win_moves of 20 to 30 is out of reach" in error
    assert not Path("a.jsonl").exists()


def test_tune_meets_the_figures_of_two_players(small):
    expect = ["close_win_rate=0.6:1", {"player": "greedy", "win_rate": (0.3, 0.7)}]
    tuned = api.tune(small, expect=expect, vary="max_moves=3:40", count=2000, no_plots=True)
    levels = api.generate_levels(tuned.profile, 2000, seed=9)
    casual, greedy = (Trial(levels, it, 1, "test", pooled=True).count() for it in (CASUAL, GREEDY))
    assert tuned.met and 0.3 <= greedy.value("win_rate") <= 0.7
    assert casual.figure("close_win_rate", "these_levels").value >= 0.6


def test_tune_names_the_two_aims_that_pull_against_each_other(kaligen, small):
    aims = ["--win-rate", "0:0.2", "--expect", "greedy:win_rate=0.8:1"]
    flags = ["--vary", "max_moves=2:40", "--count", 1000, "--out", "t.yaml"]
    said = " ".join(kaligen("tune", small, *aims, *flags, status=1).output.split())
    assert "pull against each other: casual's win_rate of 0% to 20%, and greedy's" in said
    assert not Path("t.yaml").exists()
