import csv
import json
import platform
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import kaligen as api
from kaligen.balance.analyze.farmer import GameSet
from kaligen.balance.analyze.farming import Farming, _contest
from kaligen.balance.analyze.features import level_features
from kaligen.balance.analyze.limits import place_limits
from kaligen.balance.analyze.mechanics import Mechanic, Without
from kaligen.balance.analyze.proof import prove_farming_loses
from kaligen.balance.analyze.report.farming import section as farming_section
from kaligen.balance.analyze.report.limits import section as limits_section
from kaligen.balance.analyze.report.mechanics import findings as mechanics_findings
from kaligen.balance.analyze.report.variety import _table as variety_table
from kaligen.balance.analyze.rescoring import SPARE_MOVE
from kaligen.balance.analyze.variety import study_variety
from kaligen.engine.level import Level, Rules, Target
from kaligen.engine.records import encode_levels
from kaligen.engine.state import STATUSES
from kaligen.measure.intervals import Estimate
from kaligen.measure.performance import PerformanceChange
from kaligen.players import load_player
from kaligen.players.games import GAME_ROW
from kaligen.report.document import Plot
from kaligen.store.levels import write_levels
from tests.support import files_in, run_python

LEVEL = Level(
    name="drawn",
    board=("S...C", ".h...", ".S...", "....H"),
    targets=(Target("a2", ("CH", "PS")),),
)


def analyze(kaligen, *arguments):
    return json.loads(kaligen("analyze", *arguments, "--json").stdout)


def mechanics(kaligen, *arguments):
    found = analyze(kaligen, *arguments, "--only", "mechanics", "--games", 1, "--no-plots")
    return {each["mechanic"]: each for each in found["mechanics"]}


def test_mechanics_are_weighed_in_the_right_direction(kaligen, workshop):
    rich = ("--set", "spawn.embellishment_chance=0.15", "--set", "knots.density=0.14")
    found = mechanics(kaligen, workshop, *rich, "--set", "spawn.rate=3", "--count", 600)

    assert found["embellishments"]["without"]["win_rate_change_high"] < 0
    assert found["groups"]["without"]["win_rate_change_high"] < 0
    assert found["knots"]["without"]["win_rate_change_low"] > 0
    for name in ("embellishments", "special", "knots"):
        assert found[name]["without"]["still_used"] == 0
    for name in ("groups", "unlocking"):
        assert found[name]["without"]["still_used"] < found[name]["in_play"]


def test_a_mechanic_that_never_comes_into_play_is_flagged(kaligen, workshop):
    settings = ("--set", "special.threshold=1000000", "--set", "knots.density=0")
    found = mechanics(kaligen, workshop, *settings, "--count", 50)

    assert found["special"]["rare"]
    assert found["special"]["without"]["mean_score_change"] == 0
    assert found["special"]["without"]["win_rate_change_high"] > 0
    assert found["knots"]["absent"]
    assert not found["groups"]["rare"]


def test_a_paired_interval_covers_the_truth():
    luck, covered = np.random.RandomState(1), 0
    for _ in range(400):
        ease, dice = luck.uniform(0.2, 0.8, (60, 1)), luck.uniform(size=(60, 5))
        before, after = np.zeros((2, 60, 5), GAME_ROW)
        before["status"] = np.where(dice < ease, STATUSES.index("won"), 0)
        after["status"] = np.where(dice < ease * 0.6, STATUSES.index("won"), 0)
        change = PerformanceChange.between(before, after, "population").win_rate
        covered += change.low <= -0.2 <= change.high
    assert 0.92 <= covered / 400 <= 0.98


def test_a_planted_exploit_is_found_with_evidence_and_a_cure(kaligen, workshop):
    planted = ("--set", "score.group4=900", "--set", "score.group6=2000", "--set", "spawn.rate=2")
    usual = (workshop, "--only", "farming", "--quick", "--out", "a", *planted)
    farming = analyze(kaligen, *usual)["farming"]

    first, last = farming["contests"][0], farming["contests"][-1]
    assert farming["verdict"] == "farmable"
    assert first["lead_low"] > 0 > last["lead_high"]
    assert farming["suggested_score_move"] == last["score_move"] > first["break_even"] > 70

    results = kaligen("replay", "a/replays.jsonl", "--json").stdout.splitlines()
    slow, quick = map(json.loads, results)
    assert quick["status"] == "won"
    assert slow["score"] > quick["score"]
    assert slow["moves"] >= 1.5 * quick["moves"]
    kaligen("validate", "a/fitted-farmer.yaml")

    advice = [f"--set={key}={value}" for key, value in farming["suggested_settings"].items()]
    cured = analyze(kaligen, *usual, *advice, "--force")["farming"]
    assert (cured["verdict"], cured["suggested_score_move"]) == ("clean", None)
    assert not Path("a/replays.jsonl").exists()


def test_a_farmer_whose_wins_score_more_is_not_hidden_by_the_bonuses_that_it_forfeits():
    records = encode_levels([replace(LEVEL, rules=Rules(move_cost=0, win=50_000, spare_move=10))])
    farmed, hurried = np.zeros((2, 1, 100), GAME_ROW)
    for rows, moves, points, wins in ((farmed, 100, 5000, 50), (hurried, 20, 1000, 100)):
        rows["moves"], rows["status"] = moves, STATUSES.index("stuck")
        rows["status"][0, :wins] = STATUSES.index("won")
        rows["win_bonus"][0, :wins] = 50_000 + 10 * (500 - moves)
        rows["score"] = points + rows["win_bonus"]
    contest = _contest(load_player("farmer"), records, SPARE_MOVE, farmed, hurried, "these_levels")

    assert (contest.own_verdict, contest.verdict) == ("clean", "farmable")
    # It earns 4,000 more in 80 more moves.
    assert contest.deciding.break_even == 50

    axes = Figure().subplots()
    farming = Farming([contest], [], [], prove_farming_loses(records))
    next(it for it in farming_section(farming, True).blocks if isinstance(it, Plot)).draw(axes)
    assert axes.get_xlim()[1] > 50
    assert axes.get_ylim()[1] > 1000 + 50_000 + 50 * 480


def test_games_cut_short_for_the_farmer_score_as_the_whole_ones_do():
    level = replace(LEVEL, rules=Rules(spawn_rate=2, spare_move=7, max_moves=5000))
    game_set = GameSet(encode_levels([level]), [0], 20, 0, "test")
    trial = game_set.trial(load_player("greedy"))
    cut, whole = trial.play()[0], replace(trial, levels=[level]).play()[0]
    assert trial.levels["rules"]["max_moves"] == 1000
    assert cut["win_bonus"].any()
    assert (cut["score"] == whole["score"]).all()


FIT_AND_REGRESS = """
import numpy as np
from kaligen.balance.analyze.variety import study_variety
from kaligen.players import load_player
from kaligen.players.fitting import fit_weights

start = load_player("farmer").weights
print(fit_weights(start, lambda all, _: [-abs(sum(it)) for it in all], start._fields[:16]))
*values, rates = np.random.RandomState(0).uniform(size=(6, 300))
print(study_variety(dict(zip("abcde", values)), rates, []).to_data())
"""


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="names an x86 kernel")
def test_fits_and_regressions_repeat_under_another_blas_kernel(capsys):
    exec(FIT_AND_REGRESS, {})
    other = run_python("-c", FIT_AND_REGRESS, OPENBLAS_CORETYPE="Nehalem")
    assert other.stdout == capsys.readouterr().out


def test_mechanics_that_cannot_be_told_apart_are_named_together():
    def mechanic(name, points):
        change = Estimate(points / 100, points / 100 - 0.02, points / 100 + 0.02, 0.01)
        without = Without(None, PerformanceChange(change, change, change), 0)
        return Mechanic(name, Estimate(1), without)

    weighed = [mechanic("groups", -20), mechanic("knots", 19), mechanic("special", -5)]
    text = next(mechanics_findings(weighed, "casual")).text
    assert "too close to order: without making groups" in text
    assert "without knots" in text
    assert "special" not in text


def test_a_bot_that_makes_no_progress_gets_the_shared_warning(kaligen):
    still = replace(LEVEL, rules=Rules(spawn_rate=0, max_moves=60))
    write_levels([still], Path("a.json"), False)
    usual = ("a.json", "--only", "limits", "--games", 40, "--no-plots", "--out", "a")
    assert [each["kind"] for each in analyze(kaligen, *usual)["warnings"]] == ["no progress"]
    assert "progress" in Path("a/report.md").read_text(encoding="utf-8")


def test_gaps_are_no_squares():
    level = replace(LEVEL, board=("S...C", ".h_..", ".S_..", "__..H"))
    features = level_features(encode_levels([level]))
    assert (features["open_space"], features["closed_sides"]) == (11 / 16, 8)


def test_features_of_a_drawn_level():
    features = {name: each[0] for name, each in level_features(encode_levels([LEVEL])).items()}
    assert features == {
        "open_space": 15 / 20,
        "target_squares": 4,
        "blocked_squares": 1,
        # C is 5 steps from a2 and H 5 from b2; there is no P; b3 is filled already.
        "fitting_distance": pytest.approx((5 + 5 + 9) / 3),
        "missing_pieces": 1,
        "closed_sides": 4,
        "knots": 1,
        "spawn_rate": 3,
    }


def test_only_the_feature_that_matters_is_said_to_predict():
    luck = np.random.RandomState(2)
    cause, noise, other = luck.normal(size=(3, 1000))
    values = {"echo": cause + other, "cause": cause, "copy": 2 * cause, "noise": noise}
    rates = luck.binomial(10, np.clip(0.5 - 0.1 * cause, 0, 1)) / 10
    features = study_variety(values | {"flat": np.ones(1000)}, rates, []).features

    assert [each.name for each in features if each.predicts] == ["cause"]
    assert features[0].effect.value == pytest.approx(-0.1, abs=0.02)
    assert next(each for each in features if each.name == "echo").correlation < -0.3


def test_a_feature_that_makes_levels_harder_is_not_shown_as_good():
    luck = np.random.RandomState(2)
    knots, space, sides = luck.normal(size=(3, 1000))
    rates = luck.binomial(10, np.clip(0.5 - 0.2 * knots + 0.1 * space, 0, 1)) / 10
    values = {"knots": knots, "open_space": space, "closed_sides": sides}
    rows = variety_table(study_variety(values, rates, [])).rows
    assert [row[-1].tone for row in rows] == ["bad", "good", "plain"]


def test_duplicates_are_counted_and_a_small_pack_gets_a_whole_report(kaligen):
    mirrored_and_renamed = replace(
        LEVEL,
        name="=1+1",
        board=("H...S", "...c.", "...S.", "C...."),
        targets=(Target("d2", ("CH", "SP")),),
    )
    other = replace(LEVEL, name="other", board=("S...C", ".h...", ".S...", "...H."))
    write_levels([LEVEL, mirrored_and_renamed, other], Path("pack.jsonl"), False)
    parts = ("--only", "variety", "--only", "mechanics", "--only", "limits")
    result = analyze(
        kaligen, "pack.jsonl", *parts, "--games", 20, "--player", "random", "--out", "a"
    )

    assert result["scope"] == "these_levels"
    assert result["variety"]["duplicate_sets"] == [["drawn", "=1+1"]]
    assert "cannot be barred" in Path("a/report.html").read_text(encoding="utf-8")
    with Path("a/levels.csv").open(encoding="utf-8") as file:
        assert [row["level"] for row in csv.DictReader(file)] == ["drawn", "'=1+1", "other"]


def test_a_loose_limit_on_the_curve_gives_that_win_rate_when_it_is_set(kaligen, workshop):
    usual = (workshop, "--only", "limits", "--count", 100, "--games", 3, "--percentiles", "80,20")
    limits = analyze(kaligen, *usual)["limits"]
    # The workshop's levels ask for 12 squares at most, so no player hurries from 28 moves on.
    loose = next(each for each in limits["move_limits"] if each["max_moves"] >= 28)
    limited = analyze(kaligen, *usual, "--set", f"max_moves={loose['max_moves']}", "--no-plots")

    assert loose["wins_kept"] < 1 and limited["outcome"]["win_rate"] == loose["win_rate"]
    assert [rank["percentile"] for rank in limits["ranks"]] == [20, 80]
    reaching = [rank["wins_reaching"] for rank in limits["ranks"]]
    assert reaching == pytest.approx([0.8, 0.2], abs=0.05)


def test_a_level_that_is_over_before_it_starts(kaligen):
    stuck = replace(LEVEL, board=(".....", ".h...", ".....", "....."))
    write_levels([replace(stuck, rules=replace(LEVEL.rules, spawn_rate=0))], Path("a.json"), False)
    assert "won no game" in kaligen("analyze", "a.json", "--quick", "--games", 1).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--percentiles", "25,150"], "0 to 100"),
        (["--percentiles", "0.25,0.9"], "Did you mean 90"),
        (["--count", 10_000, "--games", 10_000], "lower --games or --count"),
        (["--player", "casul"], "casual"),
        (["--only", "squares"], "--level 1"),
    ],
)
def test_bad_input_leaves_nothing_behind(kaligen, workshop, arguments, cause):
    assert cause in kaligen("analyze", workshop, *arguments, status=2).stderr
    assert not Path("reports").exists()


def test_ranks_below_zero_rise_and_a_very_slow_win_does_not_squeeze_their_plot():
    rows = np.zeros((100, 1), GAME_ROW)
    rows["status"], rows["moves"] = STATUSES.index("won"), 10
    rows["score"][:, 0] = [-90_000, *range(-990, 0, 10)]
    limits = place_limits(rows, "population", [25, 50, 90])
    assert [rank.score for rank in limits.ranks] == [-760, -510, -110]
    axes = Figure().subplots()
    limits_section(limits, "casual").blocks[1].draw(axes)
    assert -2000 < axes.get_xlim()[0] < -760


def test_the_function_gives_what_the_command_prints_and_writes(kaligen, workshop):
    parts = ("--only", "limits", "--only", "variety", "--percentiles", "10,50")
    printed = analyze(kaligen, workshop, *parts, "--count", 5, "--quick", "--out", "command")
    before = sorted(Path().rglob("*"))
    asked = {"only": ["Limits", "variety"], "percentiles": np.array([50.0, 10.0]), "count": 5}
    result = api.analyze(api.load_profile(workshop), **asked, quick=True, out="function")
    assert sorted(Path().rglob("*")) == before

    assert result.data | {"report": printed["report"]} == printed
    stored = pd.read_csv("command/levels.csv")
    pd.testing.assert_frame_equal(result.table, stored, check_dtype=False, atol=1e-6)
    assert result.write() == Path("function/report.md")
    assert files_in("function") == files_in("command")


def test_the_function_takes_levels_and_a_notebook_shows_its_report():
    result = api.analyze([LEVEL, replace(LEVEL, name="twin")], only="variety", games=2)
    assert list(result.table["level"]) == ["drawn", "twin"]
    assert result.data["variety"]["duplicate_sets"] == [["drawn", "twin"]]
    assert "Analysis of levels" in result._repr_html_()


def test_without_levels_csv_the_table_is_that_of_the_scoring_or_the_farming():
    level = replace(LEVEL, rules=Rules(max_moves=10))
    scoring = api.analyze(level, only="scoring", games=1)
    now = scoring.table.set_index("figure")["now"]
    assert now["below_zero"] == scoring.data["scoring"]["below_zero"]
    farming = api.analyze(level, only="farming", quick=True)
    first = farming.data["farming"]["contests"][0]
    assert farming.table.loc[0, ["score.move", "lead"]].tolist() == [
        first["score_move"],
        first["lead"],
    ]


@pytest.mark.parametrize(
    "wrong",
    [
        {"only": "loses"},
        {"only": "squares"},
        {"percentiles": [0.25, 0.5]},
        {"percentiles": []},
        {"games": 0},
        {"player": 3},
    ],
)
def test_the_functions_errors_name_the_keyword(workshop, refusal, wrong):
    message = refusal(api.analyze, workshop, **wrong)
    assert message.startswith(*wrong) and "--" not in message
