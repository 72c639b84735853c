import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import kaligen as api
from kaligen.measure.differences import paired_difference
from tests.gate.workspace import SHORT, one_move_level, read, spoil, write_pack, write_profile
from tests.support import files_in

SAMPLE = ("--players", "greedy", "--count", 100, "--games", 2)


@pytest.fixture
def profiles(kaligen):
    write_profile()
    write_profile("short.yaml", **SHORT)


def compare(kaligen, *arguments):
    (comparison,) = json.loads(kaligen("compare", *arguments, "--json", "--no-plots").stdout)[
        "comparisons"
    ]
    return comparison


def simulate(kaligen, out, *arguments):
    kaligen("simulate", *arguments, "--out", out, "--no-plots", "--no-solve", "--table", "none")


def test_two_profiles_differ_in_settings_and_results(kaligen, profiles):
    comparison = compare(kaligen, "game.yaml", "short.yaml", *SAMPLE)
    assert comparison["settings"] == {"max_moves": {"a": 30, "b": 4}}
    wins = comparison["differences"][0]
    assert wins["change"] == pytest.approx(wins["b"] - wins["a"])
    assert wins["change_low"] < wins["change"] < wins["change_high"] < 0
    assert read("reports/0001-compare/comparison.json")["comparisons"] == [comparison]


def test_a_profile_does_not_differ_from_itself_nor_claim_to_be_sure(kaligen, profiles):
    differences = compare(kaligen, "game.yaml", "game.yaml", *SAMPLE)["differences"]
    assert not any(each["beyond_noise"] or each["change"] for each in differences)
    assert differences[0]["change_high"] > 0.02


def test_stored_runs_give_what_their_sources_give(kaligen, profiles):
    simulate(kaligen, "before", "game.yaml", *SAMPLE)
    simulate(kaligen, "after", "short.yaml", *SAMPLE)
    played = compare(kaligen, "game.yaml", "short.yaml", *SAMPLE)
    for arguments in (("after",), ("short.yaml", *SAMPLE[2:])):
        stored = compare(kaligen, "before", *arguments)
        assert (stored["differences"], stored["settings"]) == (
            played["differences"],
            played["settings"],
        )


def test_runs_of_other_seeds_are_not_paired(kaligen, profiles):
    for seed in (1, 2):
        simulate(kaligen, f"run-{seed}", "short.yaml", *SAMPLE, "--seed", seed)
    assert not compare(kaligen, "run-1", "run-2")["paired"]


def test_two_packs_name_the_level_that_differs(kaligen):
    levels = [one_move_level(name) for name in ("same", "<b>$5_$|木工")]
    write_pack(levels, "_$a$.jsonl")
    spoil(levels[1])
    write_pack(levels[::-1], "b.jsonl")
    output = kaligen(
        "compare", "_$a$.jsonl", "b.jsonl", "--players", "greedy", "--out", "out"
    ).stdout
    assert "The win rate differs on 1 of 2 shared levels: <b>$5_$|木工." in output
    assert "<b>$5" not in Path("out/report.html").read_text(encoding="utf-8")
    assert len(list(Path("out/plots").iterdir())) == 4


def test_a_tight_limit_is_not_listed_as_other_players(kaligen):
    few = ("--players", "greedy", "--count", 1, "--games", 2, "--no-plots")
    kaligen("simulate", "normal", *few, "--no-solve", "--out", "loose")
    tight = kaligen("simulate", "normal", *few, "--no-solve", "--set", "max_moves=9", "--out", "t")
    assert read("t/summary.json")["versions"] != read("loose/summary.json")["versions"]
    assert "-> 9" in tight.stdout and "version" not in tight.stdout
    assert [*compare(kaligen, "loose", "t")["settings"]] == ["max_moves"]


def test_levels_list_the_settings_that_differ(kaligen):
    levels = [one_move_level(name) for name in ("one", "two", "three")]
    levels[2]["rules"]["max_moves"] = 9
    write_pack(levels, "a.jsonl")
    levels[1]["rules"]["max_moves"] = 7  # within the pack's range
    write_pack(levels, "b.jsonl")
    few = ("--players", "greedy", "--games", 2)
    simulate(kaligen, "run", "a.jsonl", *few)
    one_level = compare(kaligen, "a.jsonl", "b.jsonl", "--level", 2, *few)
    assert one_level["settings"] == {"max_moves": {"a": 5, "b": 7}}
    for first in ("a.jsonl", "run"):
        packs = compare(kaligen, first, "b.jsonl", *few)
        assert packs["settings"] == {"two's max_moves": {"a": 5, "b": 7}}


def test_one_level_of_a_profile_gives_no_interval(kaligen, profiles):
    wins = compare(kaligen, "game.yaml", "short.yaml", "--count", 1, "--games", 5)["differences"][0]
    assert wins["change_low"] is None and not wins["beyond_noise"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("one", "other"), "no player in common"),
        (("one", "one", "--players", "casual"), "has no games of casual"),
        (("one", "one", "--games", 5), "have no use"),
        (("one", "game.yaml", "--set", "max_moves=9"), "a stored run cannot"),
        (("game.yaml", "short.yaml", "--out", "one", "--force"), "would be lost"),
        (("game.yaml", "missing.yaml"), "no such file"),
    ],
)
def test_what_cannot_be_compared_is_refused(kaligen, profiles, arguments, cause):
    for out, player in (("one", "greedy"), ("other", "random")):
        simulate(kaligen, out, "game.yaml", "--players", player, "--count", 2, "--games", 2)
    assert cause in kaligen("compare", *arguments, status=2).stderr
    assert not Path("reports").exists()


@pytest.mark.parametrize(("up", "down"), [(0.2, 0.1), (0.02, 0), (0.005, 0.001)])
def test_a_paired_interval_covers_the_truth(up, down):
    random = np.random.default_rng(0)
    samples = random.choice([1.0, -1.0, 0.0], (1000, 200), p=[up, down, 1 - up - down])
    changes = [
        paired_difference(0 * sample, sample, "population", is_rate=True) for sample in samples
    ]
    assert np.mean([each.low <= up - down <= each.high for each in changes]) > 0.93


TINY = {"players": ["greedy"], "count": 3, "games": 2, "no_plots": True}
TINY_FLAGS = ("--players", "greedy", "--count", 3, "--games", 2, "--no-plots")


def forbid_playing(monkeypatch):
    monkeypatch.setattr(
        "kaligen.balance.compare.method.measure_all", lambda *_: pytest.fail("played")
    )


@pytest.mark.parametrize(
    "change", [("--seed", 1), ("--games", 3), ("--players", "casual"), ("--level", 1)]
)
def test_an_occupied_folder_is_refused_before_playing(kaligen, profiles, monkeypatch, change):
    command = ("compare", "game.yaml", "short.yaml", *TINY_FLAGS, "--out", "out")
    assert kaligen(*command).stdout == kaligen(*command).stdout
    before = files_in("out")
    forbid_playing(monkeypatch)
    assert "Use --force" in kaligen(*command, *change, status=2).stderr
    assert files_in("out") == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"format": "kali-comparison/2"}', "from a newer kaligen"),
        ('{"mine": true}', "is in the way"),
    ],
)
def test_force_replaces_neither_a_newer_format_nor_the_users_file(
    kaligen, profiles, write, monkeypatch, content, cause
):
    stored = write("out/comparison.json", content)
    forbid_playing(monkeypatch)
    refused = kaligen("compare", "game.yaml", "short.yaml", "--out", "out", "--force", status=2)
    assert cause in refused.stderr and stored.read_text("utf-8") == content


def test_the_function_gives_what_the_command_prints_and_writes(kaligen, profiles):
    printed = compare(kaligen, "game.yaml", "short.yaml", *TINY_FLAGS, "--out", "command")
    before = sorted(Path().rglob("*"))
    result = api.compare("game.yaml", Path("short.yaml"), **TINY, out="function")
    assert sorted(Path().rglob("*")) == before

    assert result.data["comparisons"] == [printed]
    labels = {"first": "game.yaml", "second": "short.yaml"}
    assert result.table.to_dict("records") == [labels | row for row in printed["differences"]]
    assert result.write() == Path("function/report.md")
    assert files_in("function") == files_in("command")
    assert "A: game.yaml, B: short.yaml" in result._repr_html_()


def test_profiles_and_levels_stand_for_their_files(kaligen, profiles):
    profile = api.load_profile("game.yaml")
    result = api.compare(profile, profile.with_settings(SHORT), **TINY)
    (of_files,) = api.compare("game.yaml", "short.yaml", **TINY).data["comparisons"]
    assert result.data["comparisons"][0]["differences"] == of_files["differences"]
    assert f"A: {profile.name} A, B: {profile.name} B" in repr(result)

    levels = api.generate_levels(profile, 2)
    api.write_levels(levels, "pack.jsonl")
    simulate(kaligen, "run", "pack.jsonl", "--players", "greedy", "--games", 2)
    assert not api.compare(Path("run"), iter(levels), games=2).table["change"].any()
    table = api.compare(levels[0], replace(levels[0], name="copy"), **TINY).table
    assert table.loc[0, ["first", "second"]].tolist() == [levels[0].name, "copy"]


def test_the_function_names_the_keyword_and_never_writes_over_a_run(kaligen, profiles, refusal):
    simulate(kaligen, "run", "game.yaml", "--players", "greedy", "--count", 2, "--games", 2)
    assert "so count and games have no use" in refusal(api.compare, "run", "run", games=5)
    assert refusal(api.compare, "run", "game.yaml", level=1).startswith("settings and level")
    assert refusal(api.compare, "run", "run", players=3).startswith("players: found 3")
    assert "no player was given" in refusal(api.compare, "run", "run", players=[])
    assert "the source must be" in refusal(api.compare, "run", None)
    assert refusal(api.compare, "run", "run", out="run").startswith("out is a run")
    result = api.compare("run", "run", players=["greedy"])
    assert refusal(result.write, "run", force=True).startswith("out is a run")
