import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from kaligen.balance.generation.weekdays import parse_weekday_rates
from kaligen.balance.search import criteria
from kaligen.balance.search.criteria import Rejection, main_obstacle
from kaligen.balance.search.measured import remeasure
from kaligen.engine.game import Game
from kaligen.engine.level import Level, Rules, Target
from kaligen.errors import InputError
from kaligen.formats.level_data import is_stale
from kaligen.formats.level_reading import load_levels
from kaligen.formats.profile import load_profile
from kaligen.formats.values import Span
from kaligen.generate import generate_levels
from kaligen.measure.trials import Trial, measure
from kaligen.players import load_player
from kaligen.progress import Progress
from kaligen.solve.solver import solve_level
from kaligen.workers import LocalWorkers

SMALL = "board: {width: 5, height: 5, pieces: 8}\ntargets: {count: 1, six_square_share: 0}\n"


@pytest.fixture(autouse=True)
def profiles(kaligen):
    Path("small.yaml").write_text(SMALL + "spawn: {rate: [1, 6]}\n", encoding="utf-8")
    # Without spawns, many levels lack a piece that their target needs.
    Path("dry.yaml").write_text(SMALL + "spawn: {rate: 0}\n", encoding="utf-8")


@pytest.fixture
def workers():
    with LocalWorkers(1) as workers:
        yield workers


def generate(kaligen, arguments, out="out.jsonl"):
    result = kaligen("generate", *arguments.split(), "--out", out, "--json")
    return load_levels(out), json.loads(result.stdout)


def test_solvable_gives_the_first_candidates_that_can_be_won(kaligen):
    levels, result = generate(kaligen, "dry.yaml --solvable --count 6")
    candidates = generate_levels(load_profile("dry.yaml"), result["candidates"])
    solved = [level for level in candidates if solve_level(level).verdict == "solved"]
    assert [replace(level, measured=None) for level in levels] == solved
    assert levels[-1].origin["index"] == result["candidates"]
    assert result["rejected"] == {"proved impossible": result["candidates"] - 6}
    for level in levels:
        game = Game(level)
        for action in level.measured["solution"].split():
            game.play(action)
        assert (game.status, game.moves) == ("won", level.measured["par"])
        assert level.measured["content"] and not is_stale(level)


def test_a_band_holds_on_other_games_and_for_any_jobs(kaligen, workers):
    arguments = "small.yaml --win-rate 0.4:0.7 --player greedy --count 4"
    levels, result = generate(kaligen, f"{arguments} --jobs 1")
    assert generate(kaligen, f"{arguments} --jobs 3") == (levels, result)
    assert sum(result["rejected"].values()) == result["candidates"] - 4 > 0
    tally = measure(Trial(levels, load_player("greedy"), 1, "test", 3000), workers)
    for level, wins in zip(levels, tally.levels["won"], strict=True):
        assert 0.4 <= level.measured["win_rate_low"] < level.measured["win_rate_high"] <= 0.7
        assert 0.4 <= wins / 3000 <= 0.7
        assert level.measured["player"] == "greedy"
        assert len(level.measured["ranks"]) == 3
    assert result["warnings"] == []


def test_the_confirming_games_play_no_part_in_screening(kaligen, monkeypatch):
    seeds, play = {}, Trial.play

    def noting(trial):
        rows, records = play(trial)
        seeds.setdefault(trial.purpose, set()).update(rows["seed"].ravel().tolist())
        return rows, records

    monkeypatch.setattr(Trial, "play", noting)
    generate(kaligen, "small.yaml --win-rate 0.3:0.7 --count 1 --jobs 1")
    assert (
        seeds["screening"]
        and seeds["measured"]
        and seeds["screening"].isdisjoint(seeds["measured"])
    )


def test_a_level_that_passes_screening_can_still_fail_to_be_confirmed(monkeypatch):
    monkeypatch.setattr(criteria, "_screen", lambda *_: None)
    (level,) = generate_levels(load_profile("small.yaml", ["max_moves=1"]), 1)
    wanted = criteria.Criteria(win_rate=criteria.WinRateAim(load_player("greedy"), Span(0.3, 0.7)))
    assert criteria.judge(level, wanted) is criteria.Rejection.UNCONFIRMED


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--solvable", "proved impossible"),
        ("--win-rate 0.5:0.9", "too hard"),
        ("--solvable --dates 2027-01-01:2027-01-09", "no level for 2027-01-01"),
    ],
)
def test_a_profile_that_cannot_deliver_is_given_up_on(kaligen, arguments, reason):
    result = kaligen("generate", "small.yaml", "--set=max_moves=1", *arguments.split(), status=1)
    assert "cannot deliver" in result.stderr and reason in result.stderr
    assert not Path("levels").exists()


@pytest.mark.parametrize("flags", ["", "--solvable"])
def test_a_daily_puzzle_is_the_same_in_any_range(kaligen, flags):
    first, _ = generate(kaligen, f"dry.yaml --dates 2028-02-27:2028-03-01 {flags}", "a.jsonl")
    second, _ = generate(kaligen, f"dry.yaml --dates 2028-02-29:2028-03-02 {flags}", "b.jsonl")
    assert [level.name for level in second] == ["2028-02-29", "2028-03-01", "2028-03-02"]
    assert first[2:] == second[:2]
    assert {level.spawns for level in first} == {"fixed"}
    assert len({level.board for level in first}) == 4


@pytest.mark.parametrize("out", ["out.jsonl", "folder"])
def test_other_output_is_refused_before_the_search(kaligen, monkeypatch, out):
    generate(kaligen, "small.yaml --solvable --count 2", out)
    generate(kaligen, "small.yaml --solvable --count 2", out)
    monkeypatch.delattr(criteria, "solve_level")
    result = kaligen("generate", "small.yaml", "--solvable", "--seed", 1, "--out", out, status=2)
    assert "--force" in result.stderr


def test_remeasure_renews_just_the_figures_that_a_level_had(kaligen, workers):
    (both,), _ = generate(kaligen, "small.yaml --solvable --win-rate 0.3:0.8 --count 1")
    bare = replace(both, measured=None)
    assert remeasure([both, bare], workers) == [both, bare]

    edited = replace(both, rules=replace(both.rules, spawn_rate=0.5), meta={"by": "me"})
    only_par = replace(edited, measured={"par": 99, "note": "mine", "content": "0"})
    ranked = replace(edited, measured={"ranks": [1, 2], "player": "greedy"})
    renewed, par, ranks = remeasure([edited, only_par, ranked], workers)
    assert is_stale(edited) and not any(map(is_stale, (renewed, par, ranks)))
    assert renewed.measured.keys() == both.measured.keys() and renewed.meta == {"by": "me"}
    assert renewed.measured["win_rate"] != both.measured["win_rate"]
    assert par.measured["par"] == renewed.measured["par"] and par.measured["note"] == "mine"
    assert "win_rate" not in par.measured and "par" not in ranks.measured
    assert len(ranks.measured["ranks"]) == 2 and ranks.measured["ranks"] != [1, 2]


def test_a_level_edited_beyond_winning_loses_its_par_until_it_is_mended(kaligen, workers):
    (level,), _ = generate(kaligen, "small.yaml --solvable --count 1")
    said, progress = [], Progress()
    progress.warn = said.append
    (broken,) = remeasure(
        [replace(level, rules=replace(level.rules, max_moves=1))], workers, progress
    )
    assert "par" not in broken.measured and "impossible" in said[0]
    assert remeasure([replace(broken, rules=level.rules)], workers) == [level]


def test_a_level_cannot_make_remeasure_run_code(workers, tmp_path):
    Path("planted.py").write_text("open('ran', 'w').close()\n", encoding="utf-8")
    (level,) = generate_levels(load_profile("small.yaml"), 1)
    level = replace(level, measured={"win_rate": 0.5, "games": 50, "player": "planted:play"})
    with pytest.raises(InputError, match="with player"):
        remeasure([level], workers)
    assert not (tmp_path / "ran").exists()
    assert remeasure([level], workers, player="greedy")[0].measured["player"] == "greedy"


def test_par_keeps_the_first_levels_whose_par_is_in_range(kaligen):
    levels, result = generate(kaligen, "dry.yaml --par 5 --count 3")
    candidates = generate_levels(load_profile("dry.yaml"), result["candidates"])
    pars = {level.name: solve_level(level).par for level in candidates}
    assert {level.name: level.measured["par"] for level in levels} == {
        name: par for name, par in pars.items() if par == 5
    }
    assert {"par too low", "par too high"} & result["rejected"].keys()


def wandering(max_moves):
    """One move wins, but the random player often walks in circles until the limit."""
    rules = Rules(spawn_rate=0, max_moves=max_moves)
    return Level(
        board=("CC__", "C.__", "_C..", "_..."), targets=(Target("a1", ("CC", "CC")),), rules=rules
    )


def test_difficulty_that_is_only_dithering_is_rejected():
    wanted = criteria.Criteria(
        win_rate=criteria.WinRateAim(load_player("random"), Span(0.02, 0.98))
    )
    assert criteria.judge(wandering(100), wanted) is criteria.Rejection.DITHERING
    assert criteria.judge(wandering(10), wanted).measured["win_rate"] < 0.9


def test_a_filter_warns_as_simulate_does(kaligen, monkeypatch):
    monkeypatch.setattr(criteria, "is_dithering", lambda _: False)
    arguments = "dry.yaml --win-rate 0:1 --player random --set max_moves=80 --count 2"
    filtered = kaligen("generate", *arguments.split(), "--out=out.jsonl", "--json")
    simulated = kaligen("simulate", "out.jsonl", "--players=random", "--games=200", "--quick")
    assert "no progress" in [each["kind"] for each in json.loads(filtered.stdout)["warnings"]]
    warning = "Many games hit the move limit after 30 moves or more with no progress"
    assert warning in filtered.stderr and warning in simulated.output


def test_each_weekday_gets_its_win_rate_whatever_the_range(kaligen):
    rates = "--win-rate sat-sun=0.1:0.4 --win-rate 0.6:0.95 --vary spawn.rate=1:8 --player greedy"
    levels, result = generate(kaligen, f"small.yaml --dates 2027-01-01:2027-01-04 {rates}")
    is_hard = [level.measured["win_rate_high"] <= 0.4 for level in levels]
    is_easy = [level.measured["win_rate_low"] >= 0.6 for level in levels]
    assert is_hard == [False, True, True, False] == [not each for each in is_easy]
    assert (result["bands"]["Sunday"], result["bands"]["Monday"]) == ([0.1, 0.4], [0.6, 0.95])
    assert all(level.origin["set"]["spawn.rate"] == level.rules.spawn_rate for level in levels)
    assert generate(kaligen, f"small.yaml --dates 2027-01-03 {rates}", "one.json")[0] == levels[2:3]
    generate(kaligen, f"small.yaml --dates 2027-01-03 {rates}", "one.json")


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["0.7,0.6,0.5,0.4,0.3,0.2,10%"], [0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1]),
        (["Fri-MON=0.2, tuesday-th=[0.5, 0.7]"], [0.2, 0.5, 0.5, 0.5, 0.2, 0.2, 0.2]),
        (["wed=0.3", "0.9", "0.8"], [0.8, 0.8, 0.3, 0.8, 0.8, 0.8, 0.8]),
    ],
)
def test_rates_by_weekday(texts, expected):
    assert [rate.low for rate in parse_weekday_rates(texts).values()] == expected


@pytest.mark.parametrize("flags", ["", "--solvable", "--vary spawn.rate=1:3"])
def test_a_daily_puzzle_does_not_carry_the_seed(kaligen, flags):
    command = f"small.yaml --dates 2027-01-01:2027-01-02 {flags} --seed"
    ours, _ = generate(kaligen, f"{command} swordfish", "ours")
    theirs, _ = generate(kaligen, f"{command} marlin", "theirs")
    assert not [file for file in Path("ours").iterdir() if b"swordfish" in file.read_bytes()]
    assert ours[0].board != theirs[0].board
    assert ours[0].origin.keys() == {"profile", "settings", "index", "generator", "purpose", "set"}
    # Only the settings that were chosen for the day, which its board shows anyway, may differ.
    assert ours[0].origin == theirs[0].origin or "vary" in flags


def test_other_daily_puzzles_are_refused_before_the_search(kaligen, monkeypatch):
    command = "small.yaml --dates 2027-01-01 --solvable"
    generate(kaligen, command, "daily")
    generate(kaligen, command, "daily")
    monkeypatch.delattr(criteria, "solve_level")
    refused = kaligen("generate", *command.split(), "--seed=1", "--out=daily", status=2)
    assert "--force" in refused.stderr


def test_more_dates_join_those_in_a_folder(kaligen):
    generate(kaligen, "dry.yaml --dates 2027-01-30:2027-01-31", "daily")
    generate(kaligen, "dry.yaml --dates 2027-02-01 --solvable", "daily")
    before = load_levels("daily")
    again = ["generate", "dry.yaml", "--dates=2027-01-31", "--seed=1", "--out=daily"]
    kaligen(*again, status=2)
    kaligen(*again, "--force")
    after = load_levels("daily")
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, False, True]


def test_advice_is_about_the_last_test_that_candidates_reached():
    met = Counter({Rejection.UNWINNABLE: 900, Rejection.NOT_NEEDED: 500, Rejection.UNPROVED: 2})
    assert main_obstacle(met) is Rejection.NOT_NEEDED
    assert main_obstacle(met + Counter({Rejection.PAR_TOO_HIGH: 9})) is Rejection.PAR_TOO_HIGH
