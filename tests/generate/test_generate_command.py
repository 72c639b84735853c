import json
from pathlib import Path

import pytest

from kaligen.balance.search import filters
from kaligen.formats.level_reading import load_levels
from kaligen.generate.symmetry import canonical_key


def test_by_default_a_hundred_files_go_to_the_profiles_folder(kaligen):
    assert "100 levels" in kaligen("generate", "easy").stdout
    assert len(list(Path("levels/easy").glob("easy-*.json"))) == 100


def test_every_kind_of_output_holds_the_same_levels(kaligen):
    for out in ("folder", "pack.jsonl"):
        kaligen("generate", "hard", "--count", 3, "--seed", "daily-1", "--out", out)
    for out in ("one.json", "one.yaml"):
        kaligen("generate", "hard", "--seed", "daily-1", "--out", out)
    pack = load_levels("pack.jsonl")
    assert load_levels("folder") == pack
    assert load_levels("one.json") == load_levels("one.yaml") == pack[:1]
    assert pack[2].origin.keys() == {"profile", "settings", "seed", "index", "generator"}


def test_settings_reach_the_levels(kaligen):
    settings = ["theme=tailoring", "spawns=fixed", "spawn.rate=3.5", "score.move=9"]
    kaligen("generate", "easy", "--out", "a.json", *(f"--set={each}" for each in settings))
    (level,) = load_levels("a.json")
    assert (level.theme, level.spawns) == ("tailoring", "fixed")
    assert (level.rules.spawn_rate, level.rules.move_cost) == (3.5, 9)


def test_output_that_differs_needs_force(kaligen):
    kaligen("generate", "easy", "--count", 3)
    kaligen("generate", "easy", "--count", 3)
    assert "--force" in kaligen("generate", "easy", "--count", 2, "--seed", 1, status=2).stderr
    assert len(load_levels("levels/easy")) == 3
    result = kaligen("generate", "easy", "--count", 2, "--seed", 1, "--force", "--json")
    assert json.loads(result.stdout)["levels"] == len(load_levels("levels/easy")) == 2


def test_a_name_is_never_a_path(kaligen, tmp_path):
    kaligen("generate", "easy", "--count", 1, "--set", "name=../../x")
    (file,) = tmp_path.rglob("*.json")
    assert file.parent.parent == tmp_path / "levels"
    assert load_levels(file)[0].name == "../../x-0001"


TINY = """\
name: tiny
board: {width: 4, height: 4, pieces: 3}
targets: {count: 1, kinds: 1, six_square_share: 0}
knots: {density: 0}
"""


def test_repeats_are_counted_and_can_be_skipped(kaligen, write):
    arguments = ["generate", write("tiny.yaml", TINY), "--count", 500, "--json", "--out"]
    result = kaligen(*arguments, "all.jsonl")
    firsts = {}
    for level in load_levels("all.jsonl"):
        firsts.setdefault(canonical_key(level), level)
    assert json.loads(result.stdout)["repeats"] == 500 - len(firsts) > 10
    assert f"{500 - len(firsts)} of the 500 levels are identical" in result.stderr

    result = kaligen(*arguments, "distinct.jsonl", "--distinct")
    levels, data = load_levels("distinct.jsonl"), json.loads(result.stdout)
    assert len(set(map(canonical_key, levels))) == 500 and not result.stderr
    assert levels[: len(firsts)] == [*firsts.values()]
    assert data["rejected"] == {"a duplicate": levels[-1].origin["index"] - 500}


@pytest.mark.parametrize("how", ["--count 25 --win-rate 0:1", "--dates 2027-01-01:2027-01-25"])
def test_distinct_goes_with_filters_and_dates(kaligen, write, how):
    arguments = [
        write("tiny.yaml", TINY),
        "--set=board.pieces=1",
        "--set=max_moves=6",
        *how.split(),
    ]
    assert "identical" in kaligen("generate", *arguments, "--out=a.jsonl").stderr
    kaligen("generate", *arguments, "--out=b.jsonl", "--distinct")
    assert len(set(map(canonical_key, load_levels("b.jsonl")))) == 25


def test_a_profile_with_too_few_different_levels_is_given_up_on(kaligen, write, monkeypatch):
    monkeypatch.setattr(filters, "_MOST_REPEATS_IN_A_ROW", 300)
    arguments = [write("tiny.yaml", TINY), "--set=board.pieces=1", "--distinct"]
    assert "of 100 levels" in kaligen("generate", *arguments, status=1).stderr
    assert not Path("levels").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--count 0", "count"),
        ("--count 99999999999", "1,000,000"),
        ("--count 2 --out one.yaml", "only one level"),
        ("--set targets.count=16", "targets.count = 16"),
        ("--player greedy", "--win-rate"),
        ("--win-rate 0.7:0.5", "swapped"),
        ("--win-rate 0.5:0.501", "too narrow"),
        ("--win-rate 0.5 --player casul", "casual"),
        ("--dates 2027-02-27:2027-02-30", "no such date as 2027-02-30"),
        ("--dates 2027-02-02:2027-02-01", "swapped"),
        ("--dates 31/1/2027", "year first"),
        ("--dates 2027-01-31 --count 2", "--count"),
        ("--dates 2027-01-31 --set spawns=fresh", "fixed spawns"),
        ("--needs group --set spawns=fresh", "fixed spawns"),
        ("--needs grop", "'group'"),
        ("--needs special --set special.clears=0", "special.clears = 0"),
        ("--needs knot --set knots.density=0", "knots.density = 0"),
        ("--needs special --without chain", "need special and be won without chain"),
        ("--par 8:4", "swapped"),
        ("--par 4.5", "whole number"),
        ("--par 9 --set max_moves=8", "max_moves = 8"),
        ("--win-rate mon=0.5", "needs --dates"),
        ("--vary spawn.rate=1:4", "needs --dates"),
        ("--dates 2027-01-04:2027-01-05 --win-rate mon=0.5", "no rate for Tuesday"),
        ("--dates 2027-01-04 --win-rate mon-wed=0.5,tue=0.4", "Tuesday has a rate already"),
        ("--dates 2027-01-04 --win-rate t=0.5", "as a weekday"),
        ("--dates 2027-01-04 --win-rate 0.9,0.8,0.7", "seven rates"),
        ("--dates 2027-01-04 --vary spawn.rate=1:4 --set spawn.rate=2", "both set and varied"),
        ("--dates 2027-01-04 --vary targets.count=15:16 --set board.width=4", "impossible"),
    ],
)
def test_bad_input_writes_nothing(kaligen, tmp_path, arguments, message):
    assert message in kaligen("generate", "normal", *arguments.split(), status=2).stderr
    assert not list(tmp_path.iterdir())


def test_what_a_layout_or_symmetry_overrules_is_said(kaligen):
    flags = ["--set=board.layout=coaster", "--set=board.symmetry=both", "--set=targets.spacing=1"]
    for command in ("generate", "show"):
        said = kaligen(command, "master", "--count=1", *flags, "--set=board.width=10").stderr
        assert "at least 4, but the symmetry leaves some boards with 2" in said
        assert "board.width is ignored" in said


def test_targets_that_a_symmetry_adds_are_said(kaligen):
    mirrored = ("generate", "lesson", "--count=1", "--force", "--set=board.symmetry=mirror")
    assert "board.symmetry = mirror turns 1 target into 2" in kaligen(*mirrored).stderr
    assert "symmetry" not in kaligen(*mirrored, "--set=targets.count=2").stderr
