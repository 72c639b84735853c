import csv
import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from kaligen.balance import criteria
from kaligen.balance.campaign import builder
from kaligen.formats.level_data import is_stale
from kaligen.formats.level_reading import load_levels
from kaligen.formats.plan import load_plan
from kaligen.formats.replay import load_replays, play_replay
from kaligen.generate.symmetry import canonical_key
from kaligen.measure.trials import Trial, measure
from kaligen.players import load_player
from kaligen.store.levels import write_levels
from kaligen.workers import LocalWorkers
from tests.support import run_in_process

PROFILE = "board: {width: 5, height: 5, pieces: 8}\ntargets: {count: 1, six_square_share: 0}\n"
PLAN = {
    "name": "tour",
    "profile": "small.yaml",
    "levels": 4,
    "player": "greedy",
    "spawns": "fixed",
    "curve": [0.9, 0.3],
    "tolerance": 0.12,
    "vary": {"spawn.rate": [0.5, 7], "knots.density": [0, 0.2]},
    "stages": [{"levels": [1, 2], "set": {"knots.density": 0}}],
}
# One move from a win, so any player wins it.
BOSS = "board: [CC.., C..C, ...., ....]\ntargets: [{at: a1, pattern: [CC, CC]}]\nmeta: {by: me}\n"


def write_plan(folder=Path(), **changes):
    (folder / "plan.yaml").write_text(json.dumps(PLAN | changes), encoding="utf-8")


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def boards(pack="out/levels.jsonl"):
    return [level.board for level in load_levels(pack)]


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("campaign")
    (folder / "small.yaml").write_text(PROFILE, encoding="utf-8")
    (folder / "boss.yaml").write_text(BOSS, encoding="utf-8")
    write_plan(folder)
    run_in_process("campaign", folder / "plan.yaml", "--out", folder / "out", "--no-plots")
    return folder


@pytest.fixture
def campaign(kaligen, first_run, tmp_path):
    """Run the command again, in a copy of the first run's folder."""
    shutil.copytree(first_run, tmp_path, dirs_exist_ok=True)

    def run(*flags, status=0, out="out", **changes):
        write_plan(**changes)
        arguments = ["plan.yaml", "--out", out, "--no-plots", "--json", *flags]
        result = kaligen("campaign", *arguments, status=status)
        if status == 2:
            return result.stderr
        return json.loads(result.stdout)["slots"]

    return run


def states(slots):
    return " ".join(slot["state"] for slot in slots)


def test_the_pack_follows_the_plan(first_run):
    plan, levels = load_plan(first_run / "plan.yaml"), load_levels(first_run / "out/levels.jsonl")
    assert [level.name for level in levels] == ["tour-01", "tour-02", "tour-03", "tour-04"]
    assert len({canonical_key(level) for level in levels}) == 4
    with LocalWorkers(1) as workers:
        tally = measure(Trial(levels, load_player("greedy"), 1, "test", 2000), workers)
    for slot, level, wins in zip(plan.slots, levels, tally.levels["won"], strict=True):
        (low, high), figures = plan.band(slot), level.measured
        assert low <= figures["win_rate_low"] and figures["win_rate_high"] <= high
        assert low <= wins / 2000 <= high
        assert figures["ranks"] == sorted(set(figures["ranks"])) and len(figures["ranks"]) == 3
        assert level.spawns == "fixed" and not is_stale(level)
        assert 0.5 <= level.rules.spawn_rate <= 7
        assert slot > 2 or not set("".join(level.board)) & set("chspx")


def test_each_level_has_a_winning_replay_and_a_row(first_run):
    levels = load_levels(first_run / "out/levels.jsonl")
    replays = load_replays(first_run / "out/replays.jsonl")
    with (first_run / "out/slots.csv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table))
    for level, replay, row in zip(levels, replays, rows, strict=True):
        game = play_replay(replay)
        assert (replay.level, replay.seed) == (level, level.seed)
        assert (game.status, game.moves) == ("won", level.measured["par"])
        assert (row["level"], float(row["win_rate"])) == (level.name, level.measured["win_rate"])


def test_it_repeats_for_a_seed_on_any_number_of_cores(campaign):
    campaign("--jobs", 3, out="again")
    assert contents("again") == contents("out")
    campaign("--seed", 1, out="other")
    assert not set(boards("other/levels.jsonl")) & set(boards())


def test_every_task_and_result_can_travel_to_a_cluster(campaign, monkeypatch):
    def travelling(_, function, tasks):
        for task in tasks:
            work, argument = pickle.loads(pickle.dumps((function, task)))
            yield pickle.loads(pickle.dumps(work(argument)))

    monkeypatch.setattr(LocalWorkers, "map", travelling)
    assert states(campaign("--redo=1", "--force", pin={4: "boss.yaml"})) == "new kept kept pinned"


def test_a_rerun_changes_nothing(campaign):
    before = contents("out")
    assert states(campaign("--seed", 5)) == "kept kept kept kept"
    assert contents("out") == before


def test_each_redo_gives_a_level_not_seen_before(campaign):
    versions = [boards()]
    for _ in range(2):
        assert states(campaign("--redo", 3)) == "kept kept new kept"
        versions.append(boards())
    assert [len(set(slot)) for slot in zip(*versions, strict=True)] == [1, 1, 3, 1]
    assert states(campaign()) == "kept kept kept kept"


def test_a_new_stage_replaces_only_its_slots_and_only_by_force(campaign):
    before, stages = contents("out"), [*PLAN["stages"], {"levels": 4, "set": {"board.pieces": 9}}]
    assert "tour-04" in campaign(stages=stages, status=2)
    assert "tour-04" in campaign("--redo", 1, stages=stages, status=2)
    assert contents("out") == before
    assert states(campaign("--force", stages=stages)) == "kept kept kept new"


def test_levels_follow_their_place_on_the_curve_to_another_slot(campaign):
    before, longer = boards(), {"levels": 5, "curve": {1: 0.9, 2: 0.7, 3: 0.7, 5: 0.3}}
    assert "--force" in campaign(**longer, status=2)
    slots = campaign("--force", **longer)
    assert states(slots).count("kept") == 4 and slots[4]["level"] == "tour-05"
    assert boards()[4] == before[3]


def test_an_edited_profile_or_level_is_noticed(campaign):
    levels = load_levels("out/levels.jsonl")
    levels[0] = replace(levels[0], rules=replace(levels[0].rules, max_moves=1))
    levels[1] = replace(levels[1], rules=replace(levels[1].rules, move_cost=71), meta="mine")
    write_levels(levels, "out/levels.jsonl", force=True)
    assert states(campaign("--force")) == "new kept kept kept"
    edited = load_levels("out/levels.jsonl")[1]
    assert edited.meta == "mine" and not is_stale(edited)
    Path("small.yaml").write_text(PROFILE + "max_moves: 400\n", encoding="utf-8")
    assert states(campaign("--force")) == "new new new new"


def test_a_pinned_level_is_measured_and_kept_even_off_the_curve(campaign):
    pin = {4: "boss.yaml"}
    assert states(campaign("--force", pin=pin)) == "kept kept kept pinned"
    boss = load_levels("out/levels.jsonl")[3]
    assert (boss.name, boss.board, boss.meta) == ("boss-04", boards("boss.yaml")[0], {"by": "me"})
    assert (boss.measured["par"], boss.measured["win_rate"]) == (1, 1)
    assert "slot 4 is off the curve" in Path("out/report.md").read_text(encoding="utf-8")
    assert states(campaign(pin=pin)) == "kept kept kept pinned"
    assert "pinned" in campaign("--redo", 4, pin=pin, status=2)
    assert states(campaign("--redo", "all", pin=pin)) == "new new new pinned"


def test_a_pinned_level_that_cannot_be_won_leaves_its_slot_unfilled(campaign):
    stuck = BOSS.replace("C..C", "C...") + "rules: {spawn: {rate: 0}}\n"
    Path("boss.yaml").write_text(stuck, encoding="utf-8")
    slots = campaign("--force", pin={2: "boss.yaml"}, status=1)
    assert states(slots) == "kept unfilled kept kept" and "impossible" in slots[1]["problem"]


def test_an_unfilled_slot_keeps_the_rest_under_another_name(campaign, monkeypatch):
    monkeypatch.setattr(criteria, "_EFFORT_PER_LEVEL", 400)
    stages = [*PLAN["stages"], {"levels": 3, "set": {"max_moves": 1}}]
    slots = campaign(out="new", stages=stages, status=1)
    assert states(slots) == "new new unfilled new" and "too hard: 400" in slots[2]["problem"]
    assert len(boards("new/levels.partial.jsonl")) == 3 and not Path("new/levels.jsonl").exists()
    assert "Slot 3 is unfilled" in Path("new/report.md").read_text(encoding="utf-8")

    assert states(campaign(out="new")) == "kept kept new kept"
    assert contents("new") == contents("out")

    campaign("--force", stages=stages, status=1)
    assert contents("out")["levels.jsonl"] == contents("new")["levels.jsonl"]


def test_two_slots_never_get_the_same_level(campaign, monkeypatch):
    monkeypatch.setattr(builder.SlotSearch, "purpose", "shared")
    campaign(out="new", curve=0.6, stages=[])
    assert len(set(boards("new/levels.jsonl"))) == 4


def test_a_users_files_are_never_replaced(campaign):
    Path("out/notes.txt").write_text("mine", encoding="utf-8")
    campaign("--redo", 1, "--force")
    assert Path("out/notes.txt").exists()
    Path("out/report.md").write_text("mine", encoding="utf-8")
    assert "report.md is in the way" in campaign("--force", status=2)
    write_levels(load_levels("boss.yaml"), "mine/levels.jsonl")
    assert "levels.jsonl is in the way" in campaign("--force", out="mine", status=2)


@pytest.mark.parametrize(
    ("flags", "changes", "message"),
    [
        (["--redo", "5"], {}, "1 to 4"),
        ([], {"player": "casul"}, "casual"),
        ([], {"pin": {1: "boss.yaml", 2: "boss.yaml"}}, "same level"),
        ([], {"pin": {1: "out/levels.jsonl"}}, "holds 4 levels"),
        ([], {"stages": [{"levels": 3, "set": {"targets.count": 9}}]}, "slot 3: profile small"),
    ],
)
def test_bad_input_writes_nothing(campaign, flags, changes, message):
    assert message in campaign(*flags, **changes, out="new", status=2)
    assert not Path("new").exists()


def test_the_page_plots_the_curve_and_shows_each_board(campaign, kaligen):
    write_plan(name="<script>$5_$")
    printed = kaligen("campaign", "plan.yaml", "--out", "out", "--force").stdout
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "4 of 4 slots on the curve" in printed and "<script>$5_$-04" in printed
    assert "<script>$5" not in page and page.count("&lt;script&gt;$5_$-04") >= 2
    assert Path("out/plots/curve.png").read_bytes().startswith(b"\x89PNG")
    kaligen("campaign", "plan.yaml", "--out", "out", "--force", "--no-plots")
    assert not Path("out/plots/curve.png").exists()
