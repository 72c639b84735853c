import json
from dataclasses import replace
from pathlib import Path

import pytest

from kaligen.engine.level import Rules, Target
from kaligen.errors import IllegalActionError
from kaligen.formats.level_data import content_hash, is_stale, level_to_data
from kaligen.formats.level_reading import level_from_data, load_levels
from kaligen.formats.level_settings import apply_settings
from kaligen.formats.replay import (
    load_replays,
    make_replay,
    play_replay,
    replay_to_data,
    result_problems,
)
from kaligen.formats.settings import parse_settings
from kaligen.store.levels import write_levels
from tests.formats.examples import DRAWN, FULL, WON, edited, level_data, lines
from tests.support import CASES


@pytest.fixture
def level():
    return level_from_data(json.loads(FULL))


@pytest.mark.parametrize("out", ["pack.jsonl", "folder"])
def test_many_levels_read_back(tmp_path, out):
    levels = load_levels(CASES / "heavy.jsonl")
    assert write_levels(iter(levels), tmp_path / out) == 100
    assert load_levels(tmp_path / out) == levels


def test_rules_left_out_have_their_defaults_and_letters_left_out_weigh_nothing():
    assert level_from_data(level_data(rules={})).rules == Rules()
    rules = level_from_data(level_data(rules={"spawn": {"weights": {"H": 2}}})).rules
    assert rules == Rules(weights=(0, 2, 0, 0, 0))


def test_levels_without_names_take_the_files(write):
    nameless = {key: value for key, value in level_data().items() if key != "name"}
    assert load_levels(write("boss.json", lines(nameless)))[0].name == "boss"
    pack = load_levels(write("set.jsonl", lines(nameless, nameless)))
    assert [level.name for level in pack] == ["set-0001", "set-0002"]


def test_a_folder_is_read_in_natural_order_without_what_is_no_level(write):
    for name in ("l10", "L9", "l1"):
        write(f"set/{name}.json", lines(level_data(name=name)))
    write("set/copy of l1.json", lines(level_data(name="l1")))
    write("set/won.json", WON)
    write("set/._l1.json", b"\0\5\26\7")
    write("set/notes.txt", "hello")
    assert [level.name for level in load_levels("set")] == ["l1", "L9", "l10"]


def test_unquoted_meta_means_what_it_would_in_json(write):
    meta = "meta: {My Key: [no, 010, 2027-01-31, 1.5, 7, true, null, '7'], 5: {a-b: 1}}"
    assert load_levels(write("l.yaml", DRAWN + meta))[0].meta == {
        "My Key": ["no", "010", "2027-01-31", 1.5, 7, True, None, "7"],
        "5": {"a-b": 1},
    }


def test_the_content_hash_covers_play_and_nothing_else(level):
    other = Target("a3", ("CH", "HC"))
    assert not is_stale(replace(level, name="b", theme="tailoring", meta=1, origin=None))
    assert not is_stale(replace(level, targets=(Target("d4", (".CH", ".HC")),)))
    assert not is_stale(replace(level, seed=8, measured={"par": 2}))
    both = (*level.targets, other)
    assert len({content_hash(replace(level, targets=order)) for order in (both, both[::-1])}) == 1
    for change in (
        {"seed": 8},
        {"spawns": "fresh"},
        {"board": level.board[::-1]},
        {"targets": (other,)},
        {"rules": replace(level.rules, move_cost=71)},
    ):
        assert is_stale(replace(level, **change))


def test_set_on_levels(level, refusal):
    def changed(*texts):
        return apply_settings(level, parse_settings(texts))

    result = changed("spawn.rate=1", "score.move=5", "spawn.weights.E=0", "spawns=fresh")
    assert result.rules == Rules(1, (24, 24, 24, 24, 0), move_cost=5, max_moves=80)
    assert (result.spawns, result.meta) == ("fresh", level.meta)
    assert changed("spawn.embellishment_chance=20%").rules.weights == (20,) * 5
    assert "not on levels" in refusal(changed, "knots.density=0")
    assert "one number" in refusal(changed, "spawn.rate=[1, 2]")
    assert "whole number" in refusal(changed, "spawn.weights.C=0.5")
    assert "every weight" in refusal(changed, "spawn.weights={C: 0, H: 0, S: 0, P: 0, E: 0}")


def test_no_name_leaves_the_folder_or_meets_another(tmp_path, level):
    names = [
        "../x",
        "..\\x",
        "/etc/x",
        "C:x",
        ".",
        "..",
        ".a",
        "NUL",
        "a|b",
        "a_b",
        "A_B",
        "木" * 200,
    ]
    write_levels([replace(level, name=name) for name in names], tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert len({path.name.casefold() for path in (tmp_path / "out").glob("*.json")}) == len(names)
    assert sorted(level.name for level in load_levels(tmp_path / "out")) == sorted(names)


def test_what_could_not_be_read_back_is_not_written(tmp_path, level, refusal):
    other = replace(level, name="other")
    assert "only one level" in refusal(write_levels, [level, other], tmp_path / "a" / "l.yaml")
    assert "two levels" in refusal(write_levels, [level, level], tmp_path / "a" / "p.jsonl")
    half_an_emoji = replace(level, meta="\ud83d")
    assert "does not fit YAML" in refusal(write_levels, [half_an_emoji], tmp_path / "l.yaml")
    assert "no levels" in refusal(write_levels, [], tmp_path / "a" / "folder")
    assert list(tmp_path.iterdir()) == []


def test_force_replaces_our_levels_and_spares_the_users(write, level, refusal):
    write_levels([replace(level, name=name) for name in "ab"], "out")
    own = level_to_data(replace(level, name="mine", origin=None))
    write("out/mine.json", json.dumps(own))
    write("out/favourite.json", Path("out/a.json").read_bytes())
    assert "0 to replace, 1 to remove" in refusal(write_levels, [replace(level, name="a")], "out")
    write_levels([replace(level, name="a", seed=1)], "out", force=True)
    assert sorted(path.stem for path in Path("out").iterdir()) == ["a", "favourite", "mine"]
    assert load_levels("out/a.json")[0].seed == 1
    assert "did not write" in refusal(write_levels, [replace(level, name="mine")], "out", True)


def test_a_replay_reads_back_with_its_extras(write, level):
    replay = make_replay(level, 3, ["f2-d2"], player="木工", game=0, used_undo=True, from_move=0)
    assert replay.result["score"] == 30
    assert load_replays(write("r.jsonl", lines(replay_to_data(replay)))) == [replay]


def test_a_replay_takes_the_levels_seed_and_checks_only_what_it_states(write):
    data = {"level": level_data(), "moves": ["f2-d2"], "result": {"score": 31, "moves": 1}}
    (replay,) = load_replays(write("r.json", lines(data)))
    assert replay.seed == 7
    assert list(map(str, result_problems(replay, play_replay(replay).result()))) == [
        "r.json, line 1: result.score: the stored result has 31, but the engine gives 30"
    ]


def test_an_illegal_action_is_named_with_its_place_and_reason(write, refusal):
    (replay,) = load_replays(write("r.json", edited(WON, "b1-e5", "a6-b6")))
    assert play_replay(replay, 1).moves == 1
    assert "no move 3" in refusal(play_replay, replay, 3)
    with pytest.raises(IllegalActionError, match=r"r.json, line 26: .*action 2 .*a6-b6 .*knot"):
        play_replay(replay)


def test_solutions_stand_for_their_wins(write, refusal):
    unknown = {"format": "kali-solution/1", "name": "a", "verdict": "unknown", "reason": "budget"}
    solved = unknown | {"verdict": "solved", "par": 2, "replay": json.loads(WON)}
    replays = load_replays(write("out/solutions.jsonl", lines(unknown, solved)).parent)
    assert replays == load_replays(write("won.json", WON))
    assert "no level in it was solved" in refusal(load_replays, write("s.jsonl", lines(unknown)))
