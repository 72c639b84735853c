import csv
import html
import json
import pickle
import shlex
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kaligen as api
from kaligen.balance.campaign import builder, outdated, survey
from kaligen.balance.campaign.file import load_plan
from kaligen.balance.campaign.variety import layouts_in_turn
from kaligen.balance.search import criteria
from kaligen.balance.search.level_search import find_level
from kaligen.balance.search.measured import (
    Measurement,
    Ranking,
    confirming_games,
    remeasure,
    take,
    win_rate_bounds,
)
from kaligen.engine.level import Level, Rules, Target
from kaligen.formats.level_data import is_stale
from kaligen.formats.level_reading import load_levels
from kaligen.formats.replay import load_replays, play_replay
from kaligen.generate.symmetry import canonical_key
from kaligen.measure.trials import Trial, measure
from kaligen.players import load_player
from kaligen.solve.solver import solve_level
from kaligen.store.campaigns import campaign_folder
from kaligen.store.draft import Draft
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


def edit_pack(index, **changes):
    levels = load_levels("out/levels.jsonl")
    levels[index] = replace(levels[index], **changes)
    write_levels(levels, "out/levels.jsonl", force=True)
    return levels[index]


@pytest.fixture(scope="module", autouse=True)
def short_survey():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(survey, "_MOST_GAMES", 60)
        yield


@pytest.fixture(scope="module")
def first_run(tmp_path_factory, short_survey):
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
        assert low <= figures["confirmed"][0] < figures["confirmed"][1] <= high
        assert figures["wanted"] == plan.wanted(slot)
        assert low <= wins / 2000 <= high
        assert figures["ranks"] == sorted(figures["ranks"]) and len(figures["ranks"]) == 3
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
    def travelling(_, function, tasks, **__):
        for task in tasks:
            work, argument = pickle.loads(pickle.dumps((function, task)))
            yield pickle.loads(pickle.dumps(work(argument)))

    monkeypatch.setattr(LocalWorkers, "map", travelling)
    assert states(campaign("--redo=1", "--force", pin={4: "boss.yaml"})) == "new kept kept pinned"


def test_a_slow_slot_does_not_hold_up_the_later_ones(campaign, monkeypatch):
    last_began, waits = threading.Event(), []

    def slow_at_first(search):
        if search.place == 9:
            last_began.set()
        elif search.place == 1:
            waits.append(last_began.wait(60))
        return find_level(search)

    monkeypatch.setattr(builder, "find_level", slow_at_first)
    campaign("--jobs", 2, out="long", levels=9)
    assert waits == [True]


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
    Path("small.yaml").write_text(PROFILE.replace("pieces: 8", "pieces: 9"), encoding="utf-8")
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
    def with_shared_candidates(search):
        return find_level(replace(search, purpose="shared", place=0))

    monkeypatch.setattr(builder, "find_level", with_shared_candidates)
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
        ([], {"stages": [{"levels": 2, "needs": "knot", "without": "group"}]}, "slot 2: no level"),
        ([], {"player": "casul"}, "casual"),
        ([], {"pin": {1: "boss.yaml", 2: "boss.yaml"}}, "same level"),
        ([], {"pin": {1: "out/levels.jsonl"}}, "holds 4 levels"),
        ([], {"stages": [{"levels": 3, "set": {"targets.count": 9}}]}, "slot 3: profile small"),
    ],
)
def test_bad_input_writes_nothing(campaign, flags, changes, message):
    assert message in campaign(*flags, **changes, out="new", status=2)
    assert not Path("new").exists()


def test_each_slot_says_how_it_feels_in_new_games(first_run):
    table, levels = (
        pd.read_csv(first_run / "out/slots.csv"),
        load_levels(first_run / "out/levels.jsonl"),
    )
    report = (first_run / "out/report.md").read_text("utf-8")
    for row, level in zip(table.itertuples(), levels, strict=True):
        games = api.simulate_games(level, "greedy", games=2000).query("status == 'won'")
        margin = row.mean_win_moves_high - row.mean_win_moves_low
        assert row.mean_win_moves == pytest.approx(games["moves"].mean(), abs=margin)
        assert f"| {row.par} | {row.mean_win_moves:.0f} |" in report
    assert table["near_miss_rate_low"].le(table["near_miss_rate"]).iloc[-1]


def test_the_page_plots_the_curve_and_shows_each_board(campaign, kaligen):
    write_plan(name="<script>$5_$")
    printed = kaligen("campaign", "plan.yaml", "--out", "out", "--force").stdout
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "4 of 4 slots on the curve" in printed and "<script>$5_$-04" in printed
    assert "<script>$5" not in page and page.count("&lt;script&gt;$5_$-04") >= 2
    for name in ("curve", "tension", "lengths"):
        assert Path(f"out/plots/{name}.png").read_bytes().startswith(b"\x89PNG")
    kaligen("campaign", "plan.yaml", "--out", "out", "--force", "--no-plots")
    assert not Path("out/plots/curve.png").exists()


def test_stored_figures_come_from_games_that_did_not_pick_the_level(first_run):
    levels = load_levels(first_run / "out/levels.jsonl")
    stored = [[it.measured["win_rate_low"], it.measured["win_rate_high"]] for it in levels]
    picking = [
        list(win_rate_bounds(confirming_games(it, load_player("greedy"), it.measured["games"])))
        for it in levels
    ]
    assert picking == [level.measured["confirmed"] for level in levels] != stored
    with LocalWorkers(1) as workers:
        assert remeasure(levels[:1], workers) == levels[:1]


def test_a_level_is_kept_whatever_its_further_sample_shows(campaign):
    figures = load_levels("out/levels.jsonl")[3].measured
    edit_pack(3, measured={**figures, "win_rate_high": 0.43})
    assert states(campaign("--force")) == "kept kept kept kept"


def test_round_ranks_and_one_for_any_win(campaign):
    before = boards()
    slots = campaign("--force", ranks=[0, 50, 90], rank_step=100)
    assert boards() == before
    for slot in slots:
        assert slot["ranks"][0] == 1000 - 70 * 500 and not any(n % 100 for n in slot["ranks"])
        assert abs(slot["rank_shares"]["greedy"][0] - slot["win_rate"]) < 0.2
        assert list(slot["rank_shares"]) == ["novice", "casual", "greedy"]
    assert "| Player | Rank 1 | Rank 2 | Rank 3 |" in Path("out/report.md").read_text("utf-8")


@pytest.mark.parametrize("own", ["ranks: [5, 900]", "measured: {ranks: [5, 900]}"])
def test_a_designers_ranks_are_never_overwritten(campaign, own):
    Path("boss.yaml").write_text(BOSS + own, encoding="utf-8")
    edit_pack(0, ranks=(1, 2, 3, 4))
    slots = campaign("--force", "--set", "score.move=71", pin={4: "boss.yaml"})
    assert (slots[0]["ranks"], slots[3]["ranks"]) == ([1, 2, 3, 4], [5, 900])
    assert load_levels("out/levels.jsonl")[3].ranks == (5, 900)
    with Path("out/slots.csv").open(encoding="utf-8") as table:
        row = list(csv.DictReader(table))[3]
    assert [row[f"rank_{n}"] for n in (1, 2, 3, 4)] == ["5", "900", "", ""]


def as_the_release_wrote_it():
    for index, level in enumerate(load_levels("out/levels.jsonl")):
        edit_pack(index, origin={key: it for key, it in level.origin.items() if key != "rules"})


@pytest.mark.parametrize("released", [False, True])
def test_approved_boards_survive_a_change_of_rules(campaign, released):
    campaign("--redo", 3)
    if released:
        as_the_release_wrote_it()
    first = load_levels("out/levels.jsonl")[0]
    edit_pack(0, rules=replace(first.rules, max_moves=499))
    before = contents("out"), boards()
    Path("small.yaml").write_text(PROFILE + "score: {move: 80}\n", encoding="utf-8")
    for flags in ([], ["--redo", 1]):
        assert "score.move 70 -> 80" in campaign(*flags, status=2)
    assert contents("out") == before[0]
    assert states(campaign("--force")) == "kept kept kept kept"
    levels = load_levels("out/levels.jsonl")
    assert boards() == before[1] and not any(map(is_stale, levels))
    assert {level.rules.move_cost for level in levels} == {80}
    assert released or levels[0].rules.max_moves == 499
    after = contents("out")
    assert states(campaign()) == "kept kept kept kept" and contents("out") == after


def test_only_a_level_that_no_longer_fits_under_new_rules_is_replaced(campaign):
    before = load_levels("out/levels.jsonl")
    weights = "spawn: {weights: {cutting: 1.001}}\n"
    Path("small.yaml").write_text(PROFILE + weights, encoding="utf-8")
    too_few = {"levels": 4, "set": {"max_moves": before[3].measured["par"] - 1}}
    assert states(campaign("--force", stages=[*PLAN["stages"], too_few])) == "kept kept kept new"
    after = load_levels("out/levels.jsonl")
    assert after[0].board == before[0].board and after[0].rules.weights != before[0].rules.weights


def test_a_campaign_on_a_released_profile_is_told_its_name(campaign):
    def build(base, *flags, **changes):
        Path("small.yaml").write_text(f"extends: {base}\n{PROFILE}", encoding="utf-8")
        return campaign(*flags, out="old", levels=1, stages=[], **changes)

    build("normal@1")
    before = boards("old/levels.jsonl")
    assert "write normal@1 in its place" in build("normal", status=2)
    assert "normal@1" not in build("normal@1", "--set", "score.move=0", status=2)
    assert states(build("normal", "--force")) == "kept" and boards("old/levels.jsonl") == before


def test_one_command_brings_an_edited_campaign_up_to_date(campaign, kaligen):
    (boss,) = load_levels("boss.yaml")
    edited = edit_pack(3, board=boss.board, targets=boss.targets)
    typed_over = load_levels("out/levels.jsonl")[0].measured
    edit_pack(0, measured={**typed_over, "win_rate": 0.1})
    folder = campaign_folder(Path("out/levels.jsonl"))
    command = outdated.remeasure_command(outdated.find_plan(folder), folder)
    assert "slot 4 is off the curve" in kaligen(*shlex.split(command)[1:]).stdout
    levels = load_levels("out/levels.jsonl")
    assert (levels[0].measured, levels[3].board) == (typed_over, edited.board)
    assert [replay.level for replay in load_replays("out/replays.jsonl")] == levels
    assert Path("out/slots.csv").read_text("utf-8").splitlines()[4].split(",")[4] == "1"

    edit_pack(1, rules=replace(levels[1].rules, max_moves=1))
    before = contents("out")
    assert "tour-02 is not proved solvable" in kaligen(*shlex.split(command)[1:], status=1).stderr
    assert "slot 5" in campaign("--remeasure", levels=5, status=2)
    assert "no campaign" in campaign("--remeasure", out="elsewhere", status=2)
    assert contents("out") == before


@pytest.mark.parametrize("name", ["boss", "normal-0001"])
def test_a_level_put_in_by_hand_takes_the_slot_of_its_line(campaign, kaligen, name):
    levels, boss = load_levels("out/levels.jsonl"), replace(load_levels("boss.yaml")[0], name=name)
    write_levels([*levels, boss], "out/levels.jsonl", force=True)
    assert f"no place for: {name}-05" in campaign(status=2)
    printed = kaligen("campaign", "plan.yaml", "--out=out", "--no-plots", "--force").stdout
    assert f"added by hand: {name}-05" in printed and load_levels("out/levels.jsonl") == levels

    write_levels([levels[1], levels[0], boss, levels[3]], "out/levels.jsonl", force=True)
    printed = kaligen("campaign", "plan.yaml", "--out=out", "--no-plots", "--remeasure").stdout
    assert "back in the order" in printed
    assert boards() == [level.board for level in (*levels[:2], boss, levels[3])]
    assert states(campaign("--redo", 3)) == "kept kept new kept"


def test_the_folder_knows_its_plan_among_copies(campaign):
    shutil.copy("plan.yaml", "copy.yaml")
    assert outdated.find_plan(Path("out")) == Path("plan.yaml")
    shutil.copytree("out", "moved/out")
    assert states(campaign(out="moved/out")) == "kept kept kept kept"
    Path("copy.yaml").unlink()
    assert outdated.find_plan(Path("moved/out")).resolve() == Path("plan.yaml").resolve()


@pytest.mark.parametrize("place", ["file", "pack"])
def test_an_edited_pin_is_seen_and_its_advice_keeps_the_edit(campaign, kaligen, place):
    pin, paths = {4: "boss.yaml"}, (Path("plan.yaml"), Path("out"))
    campaign("--force", pin=pin)
    assert not list(outdated.pin_faults(*paths))
    if place == "file":
        Path("boss.yaml").write_text(BOSS.replace("by: me", "by: you"), encoding="utf-8")
    else:
        edit_pack(3, meta={"by": "you"})
        assert "kaligen pack" in campaign("--remeasure", pin=pin, status=2)
    ((name, _, commands),) = outdated.pin_faults(*paths)
    for command in commands:
        kaligen(*shlex.split(command)[1:])
    boss = load_levels("out/levels.jsonl")[3]
    assert (boss.name, boss.meta) == (name, {"by": "you"})
    assert not list(outdated.pin_faults(*paths))


def test_chapters_have_their_layouts_and_lessons(campaign):
    layouts = ["_..._ ..... ..... ..... _..._", "..... ..... .._.. ..... ....."]
    stages = [
        {"levels": 1, "profile": "lesson", "needs": "group", "par": [3, 5], "off_curve": True},
        {"levels": 1, "without": "knot"},
        {"levels": [2, 4], "name": "=<Tops>", "layout": layouts},
    ]
    plan = {"out": "new", "stages": stages, "curve": 0.6, "spawns": "fresh"}
    slots = campaign(**plan)
    lesson, *others = load_levels("new/levels.jsonl")
    assert (lesson.needs, lesson.spawns, lesson.measured["wanted"]) == (("group",), "fixed", None)
    assert 3 <= lesson.measured["par"] <= 5 and slots[0]["wanted"] is None
    assert solve_level(lesson, without="knot").verdict == "solved"
    assert ["".join(level.board).count("_") for level in others] == [4, 1, 4]
    assert [slot["layout"] for slot in slots] == [None, "drawn-1", "drawn-2", "drawn-1"]
    report = Path("new/report.md").read_text(encoding="utf-8")
    assert "3 of 3 slots on the curve" in report and "0 in layout" in report
    assert ",=<Tops>" not in Path("new/slots.csv").read_text(encoding="utf-8")
    assert states(campaign(**plan)) == "kept kept kept kept"
    stages[0]["par"], stages[2]["layout"] = lesson.measured["par"] + 1, layouts[:1]
    assert states(campaign("--force", **plan)) == "new kept new kept"


def test_a_level_off_the_curve_that_is_seldom_won_is_warned_of(campaign):
    hard = "board: [C..C, ...., ...., C..C]\ntargets: [{at: b2, pattern: [CC, CC]}]\n"
    Path("hard.yaml").write_text(hard + "rules: {spawn.rate: 0, max_moves: 4}\n", encoding="utf-8")
    Path("easy.yaml").write_text(BOSS + "rules: {spawn.rate: 0}\n", encoding="utf-8")
    stages, pins = [{"levels": [1, 2], "off_curve": True}], {1: "hard.yaml", 2: "easy.yaml"}
    campaign(out="new", levels=2, player="random", stages=stages, pin=pins)
    report = Path("new/report.md").read_text(encoding="utf-8")
    assert "random wins under 10% of its games on hard-01, off the curve." in report


def test_layouts_are_taken_in_turn_and_differ_from_levels_in_hand():
    turns = layouts_in_turn(dict.fromkeys((1, 2, 3, 4, 6), "abc"), {5: "a", 7: "b"})
    assert "".join(order[0] for order in turns.values()) == "abcbc"
    assert turns[2][-1] == "a"


def test_a_win_rate_is_reached_in_different_ways(campaign):
    Path("small.yaml").write_text("board: {width: 7, height: 7}\n", encoding="utf-8")
    vary = {"spawn.rate": [1.5, 7], "targets.count": [1, 4]}
    plan = {"levels": 6, "curve": 0.6, "tolerance": 0.2, "vary": vary, "stages": []}
    settings = [slot["settings"] for slot in campaign(out="new", **plan)]
    ways = sorted((each["targets.count"], each["spawn.rate"]) for each in settings)
    assert len(dict(ways)) >= 3 and ways[0][1] > ways[-1][1]


def test_a_level_that_the_bot_never_wins_takes_its_ranks_from_par():
    level = Level(
        board=("C..C", "....", "....", "C..C"),
        targets=(Target("b2", ("CC", "CC")),),
        rules=Rules(spawn_rate=0, max_moves=5),
    )
    measured, _ = take(Measurement(level, True, load_player("random"), 20, Ranking((0, 50, 90))))
    assert (measured.measured["win_rate"], measured.measured["ranks"]) == (0, [650, 720, 720])


def test_the_function_gives_what_the_command_prints_and_writes(campaign, kaligen):
    shutil.copytree("out", "function")
    flags = ("--redo", 2, "--seed", 3, "--no-plots", "--json")
    printed = json.loads(kaligen("campaign", "plan.yaml", "--out", "out", *flags).stdout)
    before = sorted(Path().rglob("*")), contents("function")
    result = api.campaign(Path("plan.yaml"), out="function", redo=2, seed=3)
    assert (sorted(Path().rglob("*")), contents("function")) == before

    assert result.data | {"out": "out", "pack": printed["pack"]} == printed
    assert result.levels == load_levels("out/levels.jsonl")
    stored = pd.read_csv("out/slots.csv").drop(columns="problem")
    pd.testing.assert_frame_equal(result.table.drop(columns="problem"), stored, atol=1e-6)
    for _ in range(2):
        assert result.write(no_plots=True) == Path("function/report.md")
        assert contents("function") == contents("out")
    page = html.unescape(result._repr_html_())
    assert page.startswith("<iframe") and "tour-04" in page and "tour-04" in repr(result)


def test_the_function_takes_a_mapping_and_reads_the_commands_default_folder(campaign):
    shutil.copytree("out", "levels/tour")
    plan = PLAN | {"profile": Path("small.yaml"), "curve": {1: np.float64(0.9), 4: 0.3}}
    plan["vary"] = {key: tuple(ends) for key, ends in PLAN["vary"].items()}
    result = api.campaign(plan, no_plots=True)
    assert not list(Path("levels/tour").glob("*.lock"))
    assert states(result.data["slots"]) == "kept kept kept kept"
    assert result.write() == Path("levels/tour/report.md")
    assert contents("levels/tour") == contents("out")
    result.write(force=True)
    assert contents("out").keys() - contents("levels/tour").keys() == {".kaligen-campaign.plan"}


def test_a_mapping_takes_profiles_and_levels_in_place_of_paths(campaign, refusal):
    Path("boss.yaml").write_text(BOSS, encoding="utf-8")

    def plan(profile, boss):
        stages = [{"levels": 1, "profile": profile}]
        return PLAN | {"levels": 2, "profile": profile, "pin": {2: boss}, "stages": stages}

    profile, (boss,) = api.load_profile("small.yaml"), load_levels("boss.yaml")
    result = api.campaign(plan(profile, boss), out="new")
    assert result.levels == api.campaign(plan("small.yaml", "boss.yaml"), out="new").levels
    assert result.levels[1].meta == {"by": "me"}
    result.write(no_plots=True)
    assert api.campaign(plan(profile, boss), out="new", seed=9).levels == result.levels
    assert "profile: found a level" in refusal(api.campaign, plan(boss, boss))
    assert "found a profile" in refusal(api.campaign, plan(profile, profile))


def test_the_folder_that_was_read_is_written_from_any_working_folder(campaign, monkeypatch):
    result, before = api.campaign("plan.yaml", out="out", redo=1, no_plots=True), contents("out")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    result.write()
    assert not any(Path().iterdir()) and contents("../out") != before


def test_writing_never_loses_an_edit_made_since_the_folder_was_read(campaign, refusal):
    result = api.campaign("plan.yaml", out="out", redo=[1], force=True, no_plots=True)
    edit_pack(3, meta={"by": "me"})
    before = contents("out")
    assert "levels.jsonl has changed since it was read" in refusal(result.write)
    assert contents("out") == before
    result.write("new")
    assert load_levels("new/levels.jsonl") == result.levels


@pytest.mark.parametrize("flags", ["--redo 1", "--force", "--remeasure"])
def test_the_command_never_loses_an_edit_saved_while_it_searched(
    campaign, kaligen, monkeypatch, flags
):
    fill = builder.CampaignBuilder.fill

    def fill_during_an_edit(*arguments):
        edit_pack(3, meta={"by": "me"})
        return fill(*arguments)

    monkeypatch.setattr(builder.CampaignBuilder, "fill", fill_during_an_edit)
    again = f"campaign plan.yaml --out out --no-plots {flags}".split()
    assert "has changed since it was read" in kaligen(*again, status=2).stderr
    assert load_levels("out")[3].meta == {"by": "me"}


def test_writing_elsewhere_never_replaces_levels_that_were_not_read(campaign, refusal):
    shutil.copytree("out", "copy")
    result = api.campaign("plan.yaml", out="out", redo=1, no_plots=True)
    assert "force=True" in refusal(result.write, "copy")
    result.write("copy", force=True)
    assert load_levels("copy/levels.jsonl") == result.levels

    write_levels(load_levels("boss.yaml"), "unfinished/levels.partial.jsonl")
    shutil.copy("out/slots.csv", "unfinished")
    write_levels(load_levels("boss.yaml"), "copy/levels.jsonl", force=True)
    for folder in ("unfinished", "copy"):
        before = contents(folder)
        assert "was not built from" in refusal(result.write, folder, force=True)
        assert contents(folder) == before


def test_the_function_warns_of_an_unfilled_slot(campaign):
    stuck = BOSS.replace("C..C", "C...") + "rules: {spawn: {rate: 0}}\n"
    Path("boss.yaml").write_text(stuck, encoding="utf-8")
    with pytest.warns(UserWarning, match="slot 2 could not be filled"):
        result = api.campaign(PLAN | {"pin": {2: "boss.yaml"}}, out="out", force=True)
    assert len(result.levels) == 3 and "impossible" in result.table["problem"][1]


def test_the_function_does_not_read_a_folder_that_is_half_replaced(campaign, refusal):
    Path("out/levels.jsonl").unlink()
    Path("out/.kaligen.swap").write_text("{}", encoding="utf-8")
    assert "half replaced" in refusal(api.campaign, "plan.yaml", out="out")


def test_the_command_holds_the_folders_lock_while_it_searches(campaign, monkeypatch):
    could_lock = []

    def watched(search):
        could_lock.append(Draft(Path("out").resolve(), ".kaligen").acquire())
        return find_level(search)

    monkeypatch.setattr(builder, "find_level", watched)
    campaign("--redo", 1)
    assert could_lock == [False]


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"plan": 3}, "plan: found 3"),
        ({"plan": PLAN | {"curve": object()}}, "plan: curve"),
        ({"plan": PLAN | {"levels": 5}}, "Use force=True"),
        ({"plan": PLAN | {"pin": {4: "boss.yaml"}}, "redo": 4}, "redo=4: that slot is pinned"),
        ({"redo": 1.5}, "redo: found 1.5"),
        ({"remeasure": "no"}, "remeasure: found"),
        ({"remeasure": True, "settings": {"max_moves": 9}}, "cannot go with settings"),
        ({"remeasure": True, "out": "new"}, "Give its folder as out"),
        ({"settings": {"score.move": 80}}, "Use force=True"),
        ({"seed": []}, "seed: found"),
    ],
)
def test_the_functions_errors_name_the_keyword(campaign, refusal, wrong, words):
    message = refusal(api.campaign, **{"plan": "plan.yaml", "out": "out"} | wrong)
    assert words in message and "--" not in message
