import json
from pathlib import Path

import pytest

from kaligen.formats.level_reading import load_levels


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
    ],
)
def test_bad_input_writes_nothing(kaligen, tmp_path, arguments, message):
    assert message in kaligen("generate", "normal", *arguments.split(), status=2).stderr
    assert not list(tmp_path.iterdir())
