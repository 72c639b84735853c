import json
from pathlib import Path

import pytest

from kaligen.formats.profile import load_profile
from kaligen.measure.trials import FreshLevels, Trial, measure
from kaligen.players import load_player
from kaligen.workers import LocalWorkers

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
