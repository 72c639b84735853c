import json
import pickle
from pathlib import Path

import pytest

from kaligen.engine.records import encode_levels
from kaligen.errors import InputError
from kaligen.formats.level_reading import load_levels
from kaligen.generate.loading import load_sources


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def warnings(*specs, **options):
    said = []
    load_sources(specs, warn=said.append, **options)
    return said


@pytest.fixture(autouse=True)
def workshop(kaligen):
    write("mine.yaml", "name: workshop\nspawn: {rate: 2}\n")
    kaligen("generate", "mine.yaml", "--count", 5, "--seed", 7)


def test_a_profile_stands_for_the_levels_that_generate_writes():
    lazy, stored = load_sources(["mine.yaml", "levels/workshop"], count=5, seed=7)
    assert list(lazy) == list(stored) == load_levels("levels/workshop")
    assert lazy.names(1, 99) == stored.names(1, 99) == [f"workshop-000{n}" for n in (2, 3, 4, 5)]
    assert (lazy.records(1, 3) == encode_levels(stored.levels(1, 3))).all()
    assert (lazy.scope, stored.scope) == ("population", "these_levels")
    assert (lazy.name, stored.name) == ("mine.yaml", "levels/workshop")
    assert list(pickle.loads(pickle.dumps(lazy))) == list(lazy)


def test_a_description_changes_with_the_levels():
    described = [
        json.dumps(source.describe())
        for options in ({}, {"settings": ["spawn.rate=1"]})
        for source in load_sources(["mine.yaml", "levels/workshop"], **options)
    ]
    assert len(set(described)) == 4


def test_a_folder_may_mix_profiles_levels_and_other_files(kaligen):
    write("levels/workshop/extra.yml", "board: {width: 6}\n")
    write("levels/workshop/plan.yaml", "format: kali-plan/1\ncurve: [0.5]\n")
    kaligen("generate", "easy", "--count", 2, "--out", "levels/workshop/more.jsonl")
    sources = load_sources(["workshop"], count=3, base=Path("levels"))
    assert [(source.name, len(source)) for source in sources] == [("extra", 3), ("workshop", 7)]


def test_one_source_given_twice_gets_two_names():
    assert [source.name for source in load_sources(["easy", "easy"])] == ["easy", "easy (2)"]


@pytest.mark.parametrize("spec", ["mine.yaml", "levels/workshop"])
def test_picks_go_by_number_or_name(spec):
    (source,) = load_sources([spec], seed=7, picks=["4", "workshop-0002", "2"])
    assert list(source) == [load_levels("levels/workshop")[index] for index in (3, 1)]
    assert source.scope == "these_levels"


def test_a_source_without_the_pick_is_left_out():
    (source,) = load_sources(["easy", "levels/workshop"], picks=["workshop-0002"])
    assert source.name == "workshop"


@pytest.mark.parametrize(
    ("specs", "options", "message"),
    [
        (["levels/workshop"], {"picks": ["6"]}, "workshop has 5"),
        (["mine.yaml"], {"picks": ["0"]}, "number from 1"),
        (["levels/workshop"], {"picks": ["workshp-0002"]}, "Did you mean workshop-0002"),
        (["levels/workshop"], {"settings": ["board.width=9"]}, "not on levels"),
        (["levels"], {}, "try levels.workshop"),
        (["nromal"], {}, "Did you mean normal"),
        (["gone.jsonl"], {}, "gone.jsonl"),
        (["mine.yaml"], {"settings": ["board.pieces=64"]}, "board.pieces = 64"),
        (["mine.yaml"], {"count": 0}, "count"),
        ([""], {}, "empty"),
    ],
)
def test_refusals(specs, options, message):
    with pytest.raises(InputError, match=message):
        load_sources(specs, **options)


def test_a_broken_file_in_a_folder_is_not_passed_over():
    write("levels/workshop/torn.json", '{"format": "kali-level/1", "board": [')
    with pytest.raises(InputError, match=r"torn\.json"):
        load_sources(["levels/workshop"])


def test_levels_older_than_their_profile_draw_a_warning():
    assert not warnings("levels/workshop")
    assert not warnings("levels/workshop", settings=["spawn.rate=4"])
    write("mine.yaml", "# only a comment is new\nname: workshop\nspawn: {rate: 2.0}\n")
    assert not warnings("levels/workshop")
    write("mine.yaml", "name: workshop\nspawn: {rate: 3}\n")
    (warning,) = warnings("levels/workshop")
    assert "5 of 5 levels are older" in warning and "mine.yaml" in warning


def test_an_edit_to_a_parent_profile_is_noticed(kaligen):
    write("configs/child.yaml", "extends: ../mine.yaml\n")
    kaligen("generate", "configs/child.yaml", "--count", 1)
    write("mine.yaml", "max_moves: 50\n")
    assert warnings("levels/child")


def test_an_override_is_not_taken_for_an_edit(kaligen):
    kaligen("generate", "normal", "--set", "knots.density=0:0.1", "--out", "set.jsonl")
    assert not warnings("set.jsonl")
    Path("mine.yaml").unlink()
    assert not warnings("levels/workshop")


@pytest.mark.parametrize("name", ["x", "normal"])
def test_a_profile_is_found_deeper_in_the_working_folder(kaligen, name):
    Path("sub/dir").mkdir(parents=True)
    write(f"sub/dir/{name}.yaml", "max_moves: 77\n")
    kaligen("generate", f"sub/dir/{name}.yaml", "--count", 1)
    assert not warnings(f"levels/{name}")
    write(f"sub/dir/{name}.yaml", "max_moves: 78\n")
    (warning,) = warnings(f"levels/{name}")
    assert str(Path(f"sub/dir/{name}.yaml")) in warning
