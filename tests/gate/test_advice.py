"""Each kind of failure, and the commands that the gate prints for it, which must end in a pass."""

import shlex
import shutil
from pathlib import Path

import pytest

from tests.gate.workspace import (
    check,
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
from tests.support import CASES, run_in_process

PACK = "levels/story/levels.jsonl"
GATE = {
    "sources": [f"../{PACK}"],
    "players": ["casual"],
    "tolerance": {"win_rate": 0.15},
    "level_tolerance": {"win_rate": 0.3},
    "pack_changes": "fail",
}
PLAN = {
    "name": "story",
    "profile": "game.yaml",
    "levels": 3,
    "spawns": "fixed",
    "curve": [0.6, 0.6, 0.6],
    "tolerance": 0.2,
    "vary": {"max_moves": [5, 30]},
    "pin": {"1": "boss.json"},
}


def follow_advice(kaligen, gate, cause):
    """Run what a failing gate prints, as a designer would, and see it pass."""
    text = kaligen("check", gate, status=1).stdout
    assert cause in " ".join(text.split()) and "/../" not in text
    commands = [line.strip() for line in text.splitlines() if line.strip().startswith("kaligen ")]
    assert commands
    for command in commands:
        kaligen(*shlex.split(command)[1:])
    assert "PASS" in kaligen("check", gate).stdout


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("built"))
        write_profile("configs/game.yaml", spawn={"rate": 2})
        write("configs/boss.json", one_move_level("boss"))
        write("configs/story.yaml", PLAN)
        write("configs/bare.yaml", GATE | {"baseline": "baseline.json"})
        expect = [{"source": f"../{PACK}", "plan": "story.yaml"}]
        write("configs/gate.yaml", GATE | {"baseline": "baseline.json", "expect": expect})
        run_in_process("campaign", "configs/story.yaml", "--out", "levels/story", "--no-plots")
        run_in_process("check", "configs/gate.yaml", "--update-baseline")
    return folder


@pytest.fixture
def story(kaligen, built, monkeypatch):
    # The commands are run as they are printed, and plots would only make them slow.
    monkeypatch.setattr("kaligen.options.Options.plots", False)
    shutil.copytree(built, ".", dirs_exist_ok=True)
    return read_pack(PACK)


@pytest.mark.parametrize("gate", ["configs/gate.yaml", "configs/bare.yaml"])
def test_a_level_of_a_campaign_is_edited(kaligen, story, gate):
    story[1]["rules"]["score"]["target4"] += 500
    write_pack(story, PACK)
    follow_advice(kaligen, gate, "story, level story-02: its measured figures are stale")
    assert read_pack(PACK)[1]["rules"] == story[1]["rules"]
    assert read_pack("levels/story/replays.jsonl")[1]["level"]["rules"] == story[1]["rules"]
    kaligen("validate", PACK, "levels/story/replays.jsonl")


def test_an_edit_takes_a_level_off_its_curve(kaligen, story):
    story[1]["rules"]["max_moves"] = 1
    write_pack(story, PACK)
    follow_advice(kaligen, "configs/gate.yaml", "curve asks for")
    assert read_pack(PACK)[2]["board"] == story[2]["board"]


@pytest.mark.parametrize("gate", ["configs/gate.yaml", "configs/bare.yaml"])
def test_a_pinned_file_is_edited(kaligen, story, gate):
    boss = read("configs/boss.json")
    boss["board"][0] = "CH..C."
    write("configs/boss.json", boss)
    follow_advice(kaligen, gate, f"{Path('configs/boss.json')} was edited")
    assert read_pack(PACK)[0]["board"] == boss["board"]


def test_a_level_of_a_campaign_is_replaced_under_a_new_name_and_seed(kaligen, story):
    story[2] = one_move_level("other", 9)
    write_pack(story, PACK)
    follow_advice(kaligen, "configs/gate.yaml", "added other")


def test_levels_of_a_campaign_are_swapped(kaligen, story):
    write_pack(story[::-1], PACK)
    follow_advice(kaligen, "configs/gate.yaml", "reordered")
    assert [each["board"] for each in read_pack(PACK)] == [each["board"] for each in story]


def test_the_plan_gains_a_slot(kaligen, story):
    write("configs/story.yaml", PLAN | {"levels": 4})
    follow_advice(kaligen, "configs/gate.yaml", "its plan has 4 slots")


@pytest.mark.parametrize(
    ("key", "change", "cause"),
    [
        ("win_rate", lambda _: 0.97, "contradict its stored win rate"),
        ("ranks", lambda ranks: [10 * rank for rank in ranks], "contradict its stored ranks"),
        ("ranks", lambda ranks: [rank - 5000 for rank in ranks], "contradict its stored ranks"),
        ("par", lambda par: par + 1, "but its par is"),
    ],
)
def test_a_stored_figure_is_typed_over(kaligen, story, key, change, cause):
    figures = story[2]["measured"]
    true, figures[key] = figures[key], change(figures[key])
    write_pack(story, PACK)
    follow_advice(kaligen, "configs/gate.yaml", cause)
    assert read_pack(PACK)[2]["measured"][key] == true


def test_the_same_in_a_pack_that_is_no_campaign(kaligen, story):
    story[2]["measured"]["win_rate"] = 0.97
    del story[2]["measured"]["player"]
    write_pack(story)
    write("gate.yaml", GATE | {"sources": ["pack.jsonl"]})
    assert record(kaligen, status=1)["commands"][-1].endswith("--update-baseline")
    for command in record(kaligen, status=1)["commands"]:
        kaligen(*shlex.split(command)[1:])
    check(kaligen)


@pytest.fixture
def levels(kaligen):
    levels = [one_move_level(f"level-{number}", number) for number in range(1, 5)]
    write_pack(levels)
    write_gate(sources=["pack.jsonl"], pack_changes="fail")
    record(kaligen)
    return levels


@pytest.mark.parametrize(
    ("change", "listed"),
    [
        (lambda levels: levels[::-1], "reordered: level-4, level-3 and level-2 moved"),
        (lambda levels: [*levels[1:], levels[0]], "reordered: level-1 moved"),
        (lambda levels: levels[:2], "removed level-3"),
        (lambda levels: [*levels[:3], one_move_level("new", 9)], "added new"),
    ],
)
def test_a_pack_changes(kaligen, levels, change, listed):
    write_pack(change(levels))
    write_gate(sources=["pack.jsonl"])
    text = " ".join(kaligen("check", "gate.yaml").stdout.split())
    assert listed in text and "pack_changes: fail" in text
    write_gate(sources=["pack.jsonl"], pack_changes="fail", tolerance={}, level_tolerance={})
    follow_advice(kaligen, "gate.yaml", listed)


def test_a_level_can_no_longer_be_won_and_has_solutions_beside_it(kaligen, levels):
    kaligen("solve", "pack.jsonl", "--out", ".")
    spoil(levels[0])
    write_pack(levels)
    follow_advice(kaligen, "gate.yaml", "its solution in solutions.jsonl no longer wins")


def test_a_profile_drifts(kaligen):
    write_profile()
    write_gate()
    record(kaligen)
    write_profile(max_moves=3)
    follow_advice(kaligen, "gate.yaml", "Cause: max_moves 30 -> 3")


def test_a_broken_band_is_for_the_designer_to_settle(kaligen):
    write_profile(max_moves=3)
    write_gate(tolerance={}, expect=[{"source": "game.yaml", "win_rate": [0.9, 1]}])
    result = check(kaligen, status=1)
    assert not result["commands"] and 'edit "expect"' in result["advice"][0]


def test_a_gate_that_meets_the_rescored_profiles_names_the_released_one(kaligen):
    write_gate(sources=["normal@1"], players=["novice"], tolerance={"mean_score": 2000})
    record(kaligen)
    for name in ("gate.yaml", "gate.baseline.json"):
        text = Path(name).read_text(encoding="utf-8")
        Path(name).write_text(text.replace("normal@1", "normal"), encoding="utf-8")
    assert "write normal@1 in its place" in check(kaligen, status=1)["advice"][0]
    write_gate(sources=["normal@1"], players=["novice"], tolerance={"mean_score": 2000})
    assert not check(kaligen)["dropped"]


def test_needs_are_proved_again(kaligen, levels):
    levels[0] |= {"needs": ["chain"], "spawns": "fixed"}
    write_pack(levels)
    assert "said to need chain" in kaligen("validate", "pack.jsonl", status=1).stdout
    assert "said to need chain" in check(kaligen, status=1)["faults"][0]["message"]


def test_each_pack_answers_for_its_own_needs(kaligen, levels):
    lesson = read_pack(CASES / "lessons.jsonl")[0]
    del lesson["measured"]
    write_pack([lesson], "lesson.jsonl")
    write_pack([levels[0] | {"needs": ["chain"], "spawns": "fixed"}])
    write_gate(sources=["lesson.jsonl", "pack.jsonl"], players=["random"])
    (fault,) = record(kaligen, status=1)["faults"]
    assert fault["source"] == "pack" and "said to need chain" in fault["message"]


def test_the_gate_and_compare_warn_of_dithering(kaligen):
    level = one_move_level("stalls")
    spoil(level)
    level["rules"]["max_moves"] = 60
    write_pack([level])
    write_gate(sources=["pack.jsonl"], players=["random"])
    assert "no progress" in [each["kind"] for each in record(kaligen)["warnings"]]
    assert "dithering" in kaligen("check", "gate.yaml").stdout
    both = ("pack.jsonl", "pack.jsonl", "--players", "random", "--no-plots")
    assert "dithering" in kaligen("compare", *both).stdout
