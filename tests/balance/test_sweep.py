import csv
import html
import json
from pathlib import Path

import pandas as pd
import pytest

import kaligen as api
from kaligen.balance.sweep.method import Sweep
from kaligen.balance.sweep.report import sweep_report
from kaligen.balance.sweep.request import SweepRequest
from kaligen.formats.flags import parse_vary
from kaligen.formats.profile import Profile
from kaligen.measure.intervals import Estimate, binomial_rate
from kaligen.measure.performance import Performance
from tests.support import files_in


def sweep(kaligen, *arguments):
    return json.loads(kaligen("sweep", *arguments, "--json").stdout)


@pytest.mark.parametrize(
    "lever",
    ["targets.count=1:4", "targets.six_square_share=0:1", "spawn.rate=2:4", "knots.density=0:0.2"],
)
def test_each_lever_makes_the_game_harder(kaligen, workshop, lever):
    arguments = ("--vary", lever, "--steps", 2, "--count", 600, "--no-plots")
    less, more = sweep(kaligen, workshop, *arguments)["results"]
    assert more["win_rate_high"] < less["win_rate_low"]


def test_invalid_settings_are_marked_and_the_rest_goes_on(kaligen, workshop):
    output = kaligen("sweep", workshop, "--vary", "targets.count=1:12", "--count", 20, "--out", "s")

    with Path("s/sweep.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["targets.count"] for row in rows] == [str(n) for n in range(1, 13)]
    assert (rows[0]["valid"], rows[0]["games"], rows[0]["reason"]) == ("true", "20", "")
    assert (rows[-1]["valid"], rows[-1]["win_rate"]) == ("false", "")
    assert "targets.count = 12" in rows[-1]["reason"]
    assert "No valid level at" in output.stdout
    feel = {"near-misses", "close-wins", "tense-wins", "drag", "moves-to-win"}
    assert {path.stem for path in Path("s/plots").iterdir()} == {
        "win-rate",
        "score",
        "moves",
        *feel,
    }


def test_feel_follows_the_limit_and_is_empty_where_no_game_is_won(kaligen, workshop):
    varied = ("--vary", "max_moves=1:41", "--steps", 3, "--count", 200, "--no-plots")
    none, tight, loose = sweep(kaligen, workshop, *varied)["results"]
    assert (none["win_rate"], none["close_win_rate"], none["mean_win_moves_low"]) == (0, None, None)
    assert none["mean_drag"] < 1 < tight["mean_drag_low"]
    assert tight["mean_win_moves"] < loose["mean_win_moves"]
    assert tight["close_win_rate_low"] > loose["close_win_rate"]


def test_two_settings_give_heat_maps_and_names_stay_text(kaligen, workshop):
    varied = ("--vary", "spawn.rate=1:9", "--vary", "targets.count=1:12", "--steps", 3)
    result = sweep(kaligen, workshop, *varied, "--count", 30, "--set", "name=<script>../$5_$")

    assert len(result["results"]) == 9
    report = Path(result["report"])
    assert report.parent.parent == Path("reports")
    assert "<script>" not in report.read_text(encoding="utf-8")
    assert len(list(report.with_name("plots").iterdir())) == 8


def test_results_depend_on_the_seed_and_not_on_cores_or_company(kaligen, workshop):
    usual = (workshop, "--vary", "spawn.rate=2:3", "--steps", 2, "--count", 60, "--no-plots")
    alone = sweep(kaligen, *usual, "--jobs", 1)["results"]
    assert (
        sweep(kaligen, *usual, "--jobs", 3, "--players", "casual,random")["results"][::2] == alone
    )
    assert sweep(kaligen, *usual, "--seed", "other")["results"] != alone


def test_only_an_earlier_sweep_is_replaced_and_only_by_force(kaligen, workshop):
    usual = ("sweep", workshop, "--vary", "spawn.rate=2:3", "--count", 5, "--quick", "--out")
    kaligen(*usual, "s")
    Path("s/notes.txt").write_text("mine", encoding="utf-8")
    kaligen(*usual, "s")
    assert "--force" in kaligen(*usual, "s", "--seed", 1, status=2).stderr
    kaligen(*usual, "s", "--seed", 1, "--force")
    assert Path("s/notes.txt").exists()

    Path("sweep.csv").write_text("mine", encoding="utf-8")
    assert "in the way" in kaligen(*usual, ".", "--force", status=2).stderr


@pytest.mark.parametrize(
    ("varied", "cause"),
    [
        (["spawn.rate=1:2", "max_moves=5:9", "score.move=1:2"], "one or two"),
        (["targets.count=14:16"], "no point of the sweep gives a valid level"),
        (["theme=1:2"], "not a number"),
    ],
)
def test_bad_input_leaves_nothing_behind(kaligen, workshop, varied, cause):
    flags = [f"--vary={each}" for each in varied]
    assert cause in kaligen("sweep", workshop, *flags, status=2).stderr
    assert not Path("reports").exists()


def made_up(vary, rates, games):
    request = SweepRequest(Profile(), parse_vary([vary]), [], games, steps=len(rates))
    outcomes = {
        (value,): Performance(
            games, binomial_rate(rate * games, games), Estimate(0), Estimate(0), 0
        )
        for value, rate in zip(request.axes[0], rates, strict=True)
    }
    return Sweep(request, {"casual": outcomes}, {})


@pytest.mark.parametrize(
    ("vary", "rates", "games", "ends"),
    [
        ("spawn.rate=1:5", [0.9, 0.88, 0.85, 0.65, 0.62], 2000, [4]),
        ("spawn.rate=1:5", [0.9, 0.88, 0.85, 0.65, 0.62], 40, []),  # could be luck
        ("spawn.rate=1:5", [0.9, 0.7, 0.5, 0.3, 0.1], 2000, []),  # an even slope
        ("spawn.rate=1:5", [0.9, 0.1], 2000, []),  # not a small step
        ("targets.count=1:2", [0.9, 0.1], 2000, [2]),  # there is no smaller one
    ],
)
def test_what_counts_as_a_cliff(vary, rates, games, ends):
    assert [cliff.end[0] for cliff in made_up(vary, rates, games).cliffs()] == ends


@pytest.mark.parametrize(
    ("rates", "games", "words"),
    [
        ([0.9, 0.7, 0.5, 0.3, 0.1], 2000, "No cliff"),
        ([0.9, 0.1], 2000, "raise --steps"),
        ([0.9, 0.9, 0.9, 0.5, 0.5], 10, "raise --count"),
    ],
)
def test_a_large_step_that_cannot_be_judged_is_not_called_smooth(rates, games, words):
    assert words in sweep_report(made_up("spawn.rate=1:5", rates, games)).findings[1].text


def test_a_rerun_without_plots_leaves_no_old_ones(kaligen, workshop):
    arguments = (workshop, "--vary=spawn.rate=1:5", "--steps", 2, "--count", 10, "--out", "r")
    sweep(kaligen, *arguments)
    assert list(Path("r").rglob("*.png"))
    sweep(kaligen, *arguments, "--seed", 1, "--no-plots", "--force")
    assert not list(Path("r").rglob("*.png"))


@pytest.mark.parametrize(
    ("rates", "words"),
    [
        ([0.9, 0.5, 0.1], "most at spawn.rate 1 (90%), and least at spawn.rate 5 (10%)."),
        (
            [1, 1, 0.1],
            "most (100%) in a tie of 2 points: spawn.rate 1; spawn.rate 3. It wins least",
        ),
        ([0.9, 0.101, 0.1], "least (10%) in a tie of 2 points: spawn.rate 3; spawn.rate 5."),
        ([0.9, 0.89, 0.1], "most at spawn.rate 1 (90%, with 1 other point inside its interval)"),
        ([0.5, 0.501, 0.5], "wins 50% at every point."),
    ],
)
def test_a_tie_has_no_one_winner(rates, words):
    assert words in sweep_report(made_up("spawn.rate=1:5", rates, 2000)).findings[0].text


def test_one_level_of_a_pack_is_swept_over_choices_and_scores(kaligen, workshop):
    kaligen("pack", workshop, "--count", 2, "--set", "special.clears=0", "--out", "pack.jsonl")
    varied = ("--vary", "score.chain=flat,multiply", "--vary", "score.win=0:1000", "--steps", 2)
    result = sweep(kaligen, "pack.jsonl", "--level", 2, *varied, "--games", 200, "--no-plots")

    rows = {(row["score.chain"], row["score.win"]): row for row in result["results"]}
    flat, bonus, multiplied = rows["flat", 0], rows["flat", 1000], rows["multiply", 0]
    assert (result["request"]["level"], flat["games"]) == ("workshop-0002", 200)
    assert bonus["mean_score"] - flat["mean_score"] == pytest.approx(1000 * flat["win_rate"])
    assert multiplied["mean_score"] > flat["mean_score"]
    assert result["cliffs"] == []


def test_a_bot_that_gets_nowhere_is_warned_of(kaligen, workshop):
    flags = ("--vary", "spawn.rate=0:0.01", "--steps", 2, "--count", 60, "--player", "random")
    result = sweep(kaligen, workshop, *flags, "--no-plots")
    assert "no progress" in {warning["kind"] for warning in result["warnings"]}
    assert "dithering" in Path(result["report"]).read_text("utf-8")


def test_the_function_gives_what_the_command_prints_and_writes(kaligen, workshop):
    flags = ("--vary", "spawn.rate=1:5", "--steps", 3, "--count", 20, "--no-plots")
    printed = sweep(kaligen, workshop, *flags, "--out", "command")
    before = sorted(Path().rglob("*"))
    result = api.sweep(workshop, {"spawn.rate": (1, 5)}, steps=3, count=20, out="function")
    assert sorted(Path().rglob("*")) == before

    assert result.data | {"report": printed["report"]} == printed
    stored = pd.read_csv("command/sweep.csv").astype(result.table.dtypes)
    pd.testing.assert_frame_equal(result.table.fillna(0), stored.fillna(0), atol=1e-4)
    assert result.write(no_plots=True) == Path("function/report.md")
    assert files_in("function") == files_in("command")


def test_the_function_takes_a_profile_or_a_level_in_place_of_a_path(workshop):
    def table(source, **more):
        return api.sweep(source, {"max_moves": (5, 30)}, steps=2, count=20, **more).table

    profile = api.load_profile(workshop)
    first, second = api.generate_levels(profile, 2)
    assert table(profile).equals(table(workshop))
    assert table(second).equals(table(workshop, level=2))
    assert table(second).equals(table([first, second], level=2))


def test_the_function_replaces_another_result_only_by_force(workshop, refusal):
    first, second = (
        api.sweep(workshop, {"max_moves": (5, 30)}, steps=2, count=5, seed=seed, no_plots=True)
        for seed in (1, 2)
    )
    first.write("out")
    assert refusal(second.write, "out").endswith("Use force=True to replace it")
    second.write("out", force=True)
    assert json.loads(Path("out/sweep.json").read_bytes()) == second.data


@pytest.mark.parametrize(
    "wrong",
    [{"steps": 1}, {"count": "many"}, {"force": "no"}, {"settings": ["max_moves"]}, {"out": ""}],
)
def test_the_functions_errors_name_the_keyword(workshop, refusal, wrong):
    message = refusal(api.sweep, workshop, {"max_moves": (5, 30)}, **wrong)
    assert message.startswith(*wrong) and "--" not in message


def test_a_notebook_shows_the_report_with_its_plots(workshop):
    result = api.sweep(workshop, {"max_moves": (5, 30)}, steps=2, count=5)
    page = html.unescape(result._repr_html_())
    assert page.startswith("<iframe") and "data:image/svg" in page and "max_moves" in page
    assert "max_moves" in repr(result)
