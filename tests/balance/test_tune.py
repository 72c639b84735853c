import json
from pathlib import Path

import pytest

import kaligen as api
from kaligen.formats.profile import load_profile
from kaligen.measure.trials import FreshLevels, Trial, measure
from kaligen.players import load_player
from kaligen.workers import LocalWorkers
from tests.support import files_in

SMALL = ("--count", 300, "--no-plots")


def test_the_written_profile_stands_alone_and_has_the_win_rate(kaligen, workshop):
    Path("child.yaml").write_text(f"extends: {workshop}\nspawn: {{rate: [1, 1.5]}}\n", "utf-8")
    before = Path("child.yaml").read_bytes()
    arguments = ("--win-rate", "40%", "--count", 1600, "--out", "out/even.yaml", "--json")
    result = json.loads(kaligen("tune", "child.yaml", *arguments).stdout)

    assert Path("child.yaml").read_bytes() == before
    Path(workshop).unlink()
    tuned = load_profile("out/even.yaml")
    assert (tuned.name, tuned.board.width.low) == ("even", 7)
    assert tuned.spawn.rate.high - tuned.spawn.rate.low == pytest.approx(0.5)
    assert list(result["changes"]) == ["spawn.rate"]
    assert "# Changed spawn.rate: [1, 1.5] -> [" in Path("out/even.yaml").read_text("utf-8")
    assert Path(result["report"]).with_name("plots").joinpath("search-spawn.rate.png").exists()

    def win_rate(purpose):
        trial = Trial(FreshLevels(tuned, 1600), load_player("casual"), 0, purpose)
        with LocalWorkers(1) as workers:
            return measure(trial, workers).wins / 1600

    assert result["win_rate"] == win_rate("tune confirm")
    assert win_rate("a test") == pytest.approx(0.4, abs=0.07)


def test_a_rerun_on_other_cores_writes_the_same(kaligen, workshop):
    arguments = ("tune", workshop, "--win-rate", "0.1:0.4", "--out", "a.yaml", "--report", "r")
    first = kaligen(*arguments, *SMALL, "--jobs", 1).stdout
    assert kaligen(*arguments, *SMALL, "--jobs", 3).stdout == first
    assert "--force" in kaligen(*arguments, *SMALL, "--seed", 1, status=2).stderr


def test_out_of_reach_gives_the_range_and_no_profile(kaligen, workshop):
    arguments = ("--win-rate", 0.95, "--vary", "spawn.rate=6:12", "--out", "a.yaml")
    output = kaligen("tune", workshop, *arguments, *SMALL, "--report", "r", status=1).stdout

    assert "out of reach" in output
    assert not Path("a.yaml").exists()
    reach = json.loads(Path("r/tune.json").read_text("utf-8"))["reach"]["win_rate"]
    assert reach["lowest"]["win_rate"] <= reach["highest"]["win_rate"] < 0.8
    assert f"at spawn.rate {reach['highest']['settings']['spawn.rate']}." in output


def test_a_length_that_cannot_be_had_fails_too(kaligen, workshop):
    arguments = ("--win-rate", "0:1", "--moves", "200:300", "--out", "a.yaml", "--count", 200)
    assert "range of mean moves" in kaligen("tune", workshop, *arguments, status=1).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--out", "workshop.yaml", "--force"], "never changes"),
        (["--out", "a.json"], "must end in .yaml"),
        (["--win-rate", "60"], "Did you mean 60%"),
        (["--moves", "30:20"], "swapped"),
        (["--vary", "spawn.rat=1:3"], "Did you mean spawn.rate"),
        (["--vary", "spawn.weights.E=1:3"], "spawn.embellishment_chance"),
        (["--vary", "targets.count=1.5:3"], "whole number"),
        (["--vary", "targets.count=14:16"], "give a valid level"),
    ],
)
def test_bad_input_leaves_nothing_behind(kaligen, workshop, arguments, cause):
    usual = ("tune", workshop, "--win-rate", 0.5, "--out", "a.yaml")
    assert cause in kaligen(*usual, *arguments, status=2).stderr
    assert [path.name for path in Path().iterdir()] == [workshop]


def test_what_set_changed_is_listed_too(kaligen, workshop):
    arguments = ("--win-rate", "0:1", "--set", "targets.count=1", "--out", "a.yaml", "--json")
    result = json.loads(kaligen("tune", workshop, *arguments, *SMALL).stdout)
    assert result["changes"] == {"targets.count": {"from": 2, "to": 1}}
    assert "# Changed targets.count: 2 -> 1\n" in Path("a.yaml").read_text("utf-8")


def test_a_setting_with_no_effect_is_named_and_the_reach_holds_the_closest(kaligen, workshop):
    arguments = ("--win-rate", 0.01, "--vary", "score.move=10:300", "--out", "a.yaml")
    output = kaligen("tune", workshop, *arguments, *SMALL, "--report", "r", status=1).stdout
    assert "not shown to change the win rate" in " ".join(output.split())
    result = json.loads(Path("r/tune.json").read_text("utf-8"))
    lowest, highest = (end["win_rate"] for end in result["reach"]["win_rate"].values())
    assert lowest <= result["win_rate"] <= highest


def test_losses_that_are_only_dithering_meet_no_aim(kaligen, workshop):
    aim = ("--win-rate", "0:0.5", "--player", "random", "--vary", "spawn.rate=0:0.01")
    flags = ("--count", 100, "--no-plots", "--out", "a.yaml", "--json")
    result = json.loads(kaligen("tune", workshop, *aim, *flags, status=1).stdout)
    assert result["win_rate"] < 0.5
    assert (result["shortfall"], result["warnings"][0]["kind"]) == ("dithering", "no progress")


def test_the_function_gives_what_the_command_prints_and_writes(kaligen, workshop):
    flags = ("--win-rate", "0.1:0.4", "--vary", "spawn.rate=1:9", *SMALL, "--json")
    places = ("--out", "command/a.yaml", "--report", "command/report")
    printed = json.loads(kaligen("tune", workshop, *flags, *places).stdout)
    before = sorted(Path().rglob("*"))
    result = api.tune(
        workshop, (0.1, 0.4), vary={"spawn.rate": (1, 9)}, count=300, out="function/a.yaml"
    )
    assert sorted(Path().rglob("*")) == before

    assert result.data | {key: printed[key] for key in ("out", "report")} == printed
    assert result.table[["profile", "spawn.rate", "win_rate"]].to_numpy().tolist() == [
        ["original", 2.5, printed["original"]["win_rate"]],
        ["tuned", printed["settings"]["spawn.rate"], printed["win_rate"]],
    ]
    page = result.write(report="function/report", no_plots=True)
    assert page == Path("function/report/report.md")
    assert files_in("function") == files_in("command")
    assert (result.met, result.level) == (True, None)
    assert result.profile.with_settings({"name": "a"}) == load_profile("command/a.yaml")


def test_a_profile_with_no_file_is_tuned_and_written_like_its_file(workshop, refusal):
    of_file, of_object = (
        api.tune(source, "0:1", count=100, settings={"max_moves": 30}, no_plots=True)
        for source in (workshop, load_profile(workshop))
    )
    assert of_object.data == of_file.data
    assert refusal(of_object.write).startswith("out: ")
    assert "never changes" in refusal(of_file.write, workshop, force=True)
    assert "must end in .yaml" in refusal(of_object.write, "a.json")
    assert [path.name for path in Path().iterdir()] == [workshop]

    Path("a.yaml").write_text("name: mine\n", "utf-8")
    assert refusal(of_object.write, "a.yaml").endswith("Use force=True to replace it")
    assert of_object.write("a.yaml", force=True) == Path("reports/0001-tune-workshop/report.md")
    Path(workshop).unlink()
    of_file.write("a.yaml")
    assert load_profile("a.yaml").max_moves == of_object.profile.max_moves
    assert "Tuning of workshop" in of_object._repr_html_()


def test_an_aim_out_of_reach_gives_the_closest_and_writes_only_the_report(workshop):
    result = api.tune(workshop, 0.95, vary={"spawn.rate": (6, 12)}, count=100, no_plots=True)
    assert not result.met
    assert result.profile.settings()["spawn.rate"] == result.data["settings"]["spawn.rate"]
    assert result.write("a.yaml", report="r").exists() and not Path("a.yaml").exists()


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"win_rate": None}, "win_rate or expect"),
        ({"moves": (30, 20)}, "moves=(30, 20)"),
        ({"vary": 3}, "vary=3"),
        ({"edits": 2}, "edits changes the board"),
        ({"keep": "knots"}, "keep says what edits must"),
        ({"keep": ["knot"], "edits": 1}, "keep: found"),
        ({"count": 5}, "count: found 5"),
        ({"out": "taken.yaml"}, "out='taken.yaml': it already exists"),
        ({"out": "a.yaml", "report": "a.yaml/report"}, "a.yaml is given for two outputs"),
        ({"report": "taken.yaml"}, "taken.yaml is a file"),
    ],
)
def test_the_function_refuses_before_playing_and_names_the_keyword(
    workshop, refusal, monkeypatch, wrong, cause
):
    monkeypatch.setattr("kaligen.balance.tune.method.run_tune", lambda *_: pytest.fail("played"))
    Path("taken.yaml").write_text("name: mine\n", "utf-8")
    message = refusal(api.tune, workshop, **{"win_rate": 0.5} | wrong)
    assert message.startswith(cause) and "--" not in message
