"""`check` on level files."""

from pathlib import Path

import pytest

from tests.gate.workspace import (
    check,
    failures,
    one_move_level,
    read,
    read_pack,
    record,
    spoil,
    write,
    write_gate,
    write_pack,
    write_profile,
)


def levels_of(count):
    return [one_move_level(f"level-{number}", number) for number in range(1, count + 1)]


@pytest.fixture
def levels(kaligen):
    """Three, with a baseline."""
    write_pack(levels_of(3))
    write_gate(sources=["pack.jsonl"])
    record(kaligen)
    return levels_of(3)


def messages(result):
    return [fault["message"] for fault in result["faults"]]


def test_one_broken_level_in_a_hundred_is_found(kaligen):
    levels = levels_of(100)
    write_pack(levels)
    write("gate.yaml", {"sources": "pack.jsonl", "players": "greedy"})
    record(kaligen)
    check(kaligen)
    spoil(levels[56])
    write_pack(levels)
    result = check(kaligen, status=1)
    (failure,) = failures(result)
    assert failure["message"].startswith("pack, level level-57, greedy: win rate 100% -> 0%")
    assert "Cause: the board, targets or seed of level-57 changed." in failure["message"]
    assert "the solver finds no other" in messages(result)[0]


def test_added_removed_renamed_and_edited_levels_are_listed(kaligen, levels):
    levels[0]["name"] = "opening"
    levels[1]["rules"]["max_moves"] = 6
    write_pack([*levels[:2], one_move_level("new", 9)])
    result = check(kaligen)
    changes = result["changes"]["pack"]
    assert (changes["added"], changes["removed"]) == (["new"], ["level-3"])
    assert changes["renamed"] == {"level-1": "opening"}
    edit = {"redrawn": False, "settings": {"max_moves": {"before": 5, "after": 6}}}
    assert changes["edited"] == {"level-2": edit}
    assert [each["level"] for each in result["checks"]] == [None, "opening", "level-2"]
    assert "edited level-2 (max_moves 5 -> 6)" in kaligen("check", "gate.yaml").stdout


def test_a_broken_level_does_not_get_in_under_a_new_name(kaligen, levels):
    write_gate(sources=["pack.jsonl"], tolerance={})
    levels[0]["name"] = "opening"
    spoil(levels[0])
    write_pack(levels)
    (message,) = messages(check(kaligen, "--junit", "junit.xml", status=1))
    assert message.startswith("pack, level opening: it is new, and the solver finds no win")
    assert message in Path("junit.xml").read_text("utf-8")
    record(kaligen)
    check(kaligen)


@pytest.mark.parametrize("lost", [["level-2"], ["level-1", "level-2", "level-3"]])
def test_a_baseline_that_has_lost_levels_is_damaged(kaligen, levels, lost):
    baseline = read("gate.baseline.json")
    for name in lost:
        del baseline["recorded"]["pack.jsonl"]["levels"][name]
    write("gate.baseline.json", baseline)
    assert "--update-baseline" in kaligen("check", "gate.yaml", status=2).stderr


def test_a_level_s_rules_are_undone_like_a_profile_s(kaligen):
    write_profile(spawns="fixed")
    kaligen("generate", "game.yaml", "--count", 4, "--out", "pack.jsonl")
    write_gate(sources=["pack.jsonl"], level_tolerance={"win_rate": 0.3})
    record(kaligen)
    levels = read_pack()
    for level in levels:
        level["rules"]["max_moves"] = 1
        level["rules"]["spawn"]["weights"]["C"] += 1
    write_pack(levels)
    for failure in failures(check(kaligen, status=1))[:2]:
        first, second = failure["cause"]["settings"]
        assert (first["key"], second["key"]) == ("max_moves", "spawn.weights.C")
        assert first["effect"] < -0.5 and second["effect"] is not None


def test_an_edit_that_leaves_another_win_passes(kaligen, levels):
    levels[0]["board"][0] = "CH..C."
    write_pack(levels)
    assert check(kaligen)["changes"]["pack"]["edited"]["level-1"]["redrawn"]


def test_a_baseline_s_solution_must_win_on_a_level_that_is_the_same(kaligen, levels):
    baseline = read("gate.baseline.json")
    baseline["recorded"]["pack.jsonl"]["levels"]["level-2"]["solution"] = "d1-c2"
    write("gate.baseline.json", baseline)
    (message,) = messages(check(kaligen, status=1))
    assert message.startswith("pack, level level-2: its solution in the baseline no longer wins")


@pytest.mark.parametrize("file", ["replays.jsonl", "solutions.jsonl", "elsewhere/solutions.jsonl"])
def test_solution_files_are_played_on_the_levels_as_they_are_now(kaligen, levels, file):
    if file == "replays.jsonl":
        write_pack([{"level": level, "moves": ["d1-b2"]} for level in levels], file)
    else:
        kaligen("solve", "pack.jsonl", "--out", "elsewhere")
        Path("elsewhere/solutions.jsonl").replace(file)
    write_gate(sources=["pack.jsonl"], **({"solutions": file} if "/" in file else {}))
    assert "Played 6 stored solutions again." in kaligen("check", "gate.yaml").stdout
    levels[2]["board"][0] = "CH..C."
    write_pack(levels)
    (message,) = messages(check(kaligen, status=1))
    assert f"level level-3: its solution in {Path(file)} no longer wins (action 1" in message


def test_stale_figures_fail_a_check_and_an_update(kaligen, levels):
    levels[1]["measured"] = {"par": 1, "content": "0123456789abcdef"}
    write_pack(levels)
    for result in (check(kaligen, status=1), record(kaligen, status=1)):
        (message,) = messages(result)
        assert "level-2: its measured figures are stale" in message and not result["accepted"]
    kaligen(*message.rpartition("Run: kaligen ")[2].split())
    check(kaligen)


def test_a_stale_level_in_a_folder_is_mended_in_its_own_file(kaligen):
    write("set/fine.json", one_move_level("fine"))
    write("set/old.json", one_move_level("stale", 1) | {"measured": {"par": 1, "content": "0"}})
    write_gate(sources=["set"])
    (message,) = messages(record(kaligen, status=1))
    assert f"kaligen pack {Path('set/old.json')} --remeasure" in message


def test_the_share_solved_is_exact_on_a_pack(kaligen, levels):
    everything = {"source": "pack.jsonl", "solved_share": [1, 1]}
    write_gate(sources=["pack.jsonl"], tolerance={}, level_tolerance={}, expect=[everything])
    assert check(kaligen)["games"] == 3
    spoil(levels[0])
    write_pack(levels)
    (failure,) = failures(check(kaligen, status=1))
    assert failure["low"] == failure["high"] == pytest.approx(2 / 3)


def test_sources_that_are_solved_side_by_side_keep_their_own_shares(kaligen, levels):
    Path("pack.jsonl").rename("sound.jsonl")
    spoil(levels[0])
    write_pack(levels)
    sources = ["sound.jsonl", "pack.jsonl"]
    expect = [{"source": each, "solved_share": [0, 0.5]} for each in sources]
    write_gate(sources=sources, tolerance={}, level_tolerance={}, expect=expect)
    shares = [failure["low"] for failure in failures(check(kaligen, status=1))]
    assert shares == pytest.approx([1, 2 / 3])


def test_a_pack_is_held_to_its_plan_s_curve(kaligen):
    levels = levels_of(3)
    spoil(levels[2])
    write_pack(levels)
    write("boss.json", levels[1])
    plan = {"levels": 3, "player": "greedy", "curve": [1, 0.5, 0], "pin": {"2": "boss.json"}}
    write("plan.yaml", plan)
    expect = [{"source": "pack.jsonl", "plan": "plan.yaml"}]
    write_gate(sources=["pack.jsonl"], tolerance={}, level_tolerance={}, expect=expect)
    assert [each["level"] for each in check(kaligen)["checks"]] == ["level-1", "level-3"]
    write("plan.yaml", plan | {"curve": [1, 0.5, 0.3]})
    (failure,) = failures(check(kaligen, status=1))
    assert failure["level"] == "level-3" and "curve asks for 25-35%" in failure["message"]
    write_pack(levels[:2])
    assert "its plan has 3 slots" in messages(check(kaligen, status=1))[0]


def test_a_pack_with_no_level_in_the_baseline_is_never_a_pass(kaligen, levels):
    write_pack([one_move_level("new", 9)])
    write_gate(sources=["pack.jsonl"], tolerance={})
    assert "would check nothing" in kaligen("check", "gate.yaml", status=2).stderr


def test_a_budget_below_one_game_a_level_is_inconclusive(kaligen, levels):
    write_gate(sources=["pack.jsonl"], budget=2)
    result = check(kaligen, status=3)
    assert result["games"] == 0 and all(each["more_games"] for each in result["checks"])


def test_a_folder_stands_for_its_profiles_and_its_levels(kaligen):
    write_profile("game files/game.yaml")
    write("game files/boss.json", one_move_level("boss"))
    write_gate(sources=["game files"])
    record(kaligen)
    assert list(read("gate.baseline.json")["recorded"]) == ["game files/game.yaml", "game files"]
    assert len(check(kaligen)["checks"]) == 3
    Path("game files/game.yaml").unlink()
    assert check(kaligen)["dropped"] == ["game files/game.yaml"]


@pytest.mark.parametrize("edit", [{"seed": 9}, {"name": "opening"}, {"rules": {"max_moves": 6}}])
def test_strict_fails_an_edited_level_until_the_baseline_is_updated(kaligen, levels, edit):
    write_pack([levels[0] | edit, *levels[1:]])
    write_gate(sources=["pack.jsonl"], pack_changes="fail")
    check(kaligen)
    write_gate(sources=["pack.jsonl"], pack_changes="strict")
    (message,) = messages(check(kaligen, status=1))
    assert "pack_changes is strict" in message
    record(kaligen)
    check(kaligen)
