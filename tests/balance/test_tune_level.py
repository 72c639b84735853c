import json
from dataclasses import replace
from pathlib import Path

import pytest

from kaligen import (
    Level,
    Rules,
    Target,
    generate_levels,
    load_levels,
    load_profile,
    tune,
    write_levels,
)
from kaligen.balance.search.aim import Aim, Goal, Reached
from kaligen.balance.search.edits import Edit, apply_edits
from kaligen.balance.search.measured import with_figures
from kaligen.balance.tune.allowed_edits import AllowedEdits
from kaligen.balance.tune.edit_search import EditSearch
from kaligen.balance.tune.keep import parse_keep
from kaligen.formats.flags import parse_win_rate
from kaligen.formats.level_data import is_stale
from kaligen.measure.trials import Trial
from kaligen.players import load_player
from kaligen.report.document import Gallery
from kaligen.solve.needs import unproved_needs

# Its knots and its target mirror each other, left to right. Its pieces do not.
BOSS = Level(
    name="boss",
    seed=5,
    board=("_C..H_", "s....p", "..S...", ".P...H", "....C.", "H.S..."),
    targets=(Target("c4", ("CH", "SP")),),
    rules=Rules(spawn_rate=2.5, max_moves=25),
    ranks=(100, 500),
    meta={"chapter": 3},
)
SMALL = ("--count", 1000, "--no-plots", "--jobs", 1)


@pytest.fixture
def boss(kaligen):
    figures = {"win_rate": 0.99, "games": 200, "player": "casual"}
    write_levels([with_figures(BOSS, figures)], "boss.yaml")
    return "boss.yaml"


def win_rate(level):
    return Trial([level], load_player("casual"), 0, "a test", 1500).count().wins / 1500


def tuned(kaligen, *arguments, status=0):
    return json.loads(kaligen("tune", *arguments, "--json", status=status).stdout)


def test_rules_alone_are_tuned_and_all_else_is_kept(kaligen, boss):
    aim = ("--win-rate", 0.35, "--vary", "spawn.rate=2:6", "--edits", 2)
    result = tuned(kaligen, boss, *aim, "--out", "new.yaml", *SMALL)

    (level,) = load_levels("new.yaml")
    assert (list(result["changes"]), result["edits"]) == (["spawn.rate"], [])
    assert replace(level, rules=BOSS.rules, measured=None) == BOSS
    assert win_rate(level) == pytest.approx(0.35, abs=0.08)
    assert not is_stale(level)
    assert level.measured["win_rate"] == pytest.approx(0.35, abs=0.15)


def test_ranks_written_by_hand_under_measured_are_not_lost(kaligen):
    write_levels([replace(BOSS, ranks=(), measured={"ranks": [7, 8], "games": 50})], "a.json")
    flags = ("--win-rate", "0:1", "--set", "max_moves=20", "--count", 100, "--no-plots")
    assert tuned(kaligen, "a.json", *flags, "--out", "b.json")["changes"]["max_moves"]["to"] == 20
    assert load_levels("b.json")[0].ranks == (7, 8)


def test_edits_meet_the_aim_and_the_report_shows_each(kaligen, boss):
    aim = ("--win-rate", 0.3, "--edits", 3, "--keep", "targets,a1:f2", "--count", 1000)
    result = tuned(kaligen, boss, *aim, "--out", "new.tmj")

    (level,) = load_levels("new.tmj")
    edits = [Edit(it["square"], it["to"]) for edit in result["edits"] for it in edit["squares"]]
    assert 1 <= len(edits) <= 3
    assert replace(level, measured=None) == apply_edits(BOSS, edits)
    assert level.board[:2] == BOSS.board[:2]
    assert win_rate(level) == pytest.approx(0.3, abs=0.08)
    effects = sum(edit["win_rate_change"] for edit in result["edits"])
    assert effects == pytest.approx(0.3 - win_rate(BOSS), abs=0.2)
    page = Path(result["report"]).read_text("utf-8")
    assert all(words in page for words in ("Before", "After", edits[0].sentence(BOSS)))


def test_an_aim_out_of_reach_gives_the_nearest_and_exit_1(kaligen, boss):
    aim = ("--win-rate", "0:0.01", "--edits", 1, "--keep", "a2:f6", "--count", 200, "--no-plots")
    result = tuned(kaligen, boss, *aim, "--out", "new.yaml", "--report", "r", status=1)
    assert result["shortfall"] in ("too few edits", "no edit helps")
    assert not Path("new.yaml").exists()
    assert load_levels("r/closest.json")[0].board[1:] == BOSS.board[1:]
    asked = {"win_rate": (0, 0.01), "edits": 1, "count": 200, "jobs": 1}
    (gallery,) = (it for it in tune(BOSS, **asked)._report(False).blocks() if type(it) is Gallery)
    assert [it.title for it in gallery.boards] == ["Original", "Closest, which misses the aim"]


def test_a_level_that_cannot_be_won_is_no_result(kaligen):
    write_levels([BOSS], "boss.yaml")
    aim = ("--win-rate", 0, "--vary", "max_moves=1:2", "--out", "new.yaml")
    result = tuned(kaligen, "boss.yaml", *aim, *SMALL, status=1)
    assert result["win_rate"] < 0.02
    assert result["shortfall"] == "not proved"


def test_what_a_level_needs_is_proved_again(kaligen):
    lessons = generate_levels(load_profile("lesson", {"spawns": "fixed"}), 40, 0)
    level = next(
        it for each in lessons if not unproved_needs(it := replace(each, needs=("group",)))
    )
    write_levels([level], "lesson.yaml")
    aim = "0:0.1" if win_rate(level) > 0.3 else "0.5:1"
    flags = ("--win-rate", aim, "--edits", 3, "--count", 400, "--out", "new.yaml", "--no-plots")
    assert tuned(kaligen, "lesson.yaml", *flags)["edits"]
    (new,) = load_levels("new.yaml")
    assert (new.needs, unproved_needs(new)) == (("group",), [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["normal", "--edits", 2], "--level"),
        (["pack.jsonl"], "holds 2 levels. Pick one with --level"),
        (["pack.jsonl", "--level", "1:2"], "more than one"),
        (["boss.yaml", "--vary", "targets.count=1:3"], "not on levels"),
        (["boss.yaml", "--keep", "knots"], "give that too"),
        (["boss.yaml", "--edits", 1, "--keep", "knot"], "Did you mean knots"),
        (["boss.yaml", "--edits", 1, "--keep", "c3:g7"], "g7 is off the board"),
        (["boss.yaml", "--edits", 1, "--keep", "knots,pieces,targets"], "no square"),
        (["boss.yaml", "--out", "boss.yaml", "--force"], "never changes"),
        (["boss.yaml", "--out", "new.txt"], "must end in"),
    ],
)
def test_bad_input_leaves_nothing_behind(kaligen, boss, arguments, cause):
    write_levels([BOSS, replace(BOSS, name="other")], "pack.jsonl")
    usual = ("tune", "--win-rate", 0.5, "--out", "new.yaml")
    assert cause in kaligen(*usual, *arguments, status=2).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["boss.yaml", "pack.jsonl"]


def edited(*keep):
    return AllowedEdits(BOSS, parse_keep(keep)).options(BOSS, [], 2)


def places(level, letters):
    return [[letter in letters for letter in row] for row in level.board]


def test_what_is_kept_never_changes():
    assert any(level.targets != BOSS.targets for level in edited().values())
    assert all(places(level, "_") == places(BOSS, "_") for level in edited().values())
    assert all(level.targets == BOSS.targets for level in edited("targets").values())
    for kept, letters in (("knots", "chspx"), ("pieces", "CHSPE")):
        for level in edited(kept).values():
            assert all(places(level, letter) == places(BOSS, letter) for letter in letters)
    assert {edit.square for (edit,) in edited("a1:f5", "F6:b6")} == {"a6"}


def test_a_symmetry_is_kept_by_editing_both_sides():
    options = edited("symmetry")
    for level in options.values():
        assert all(row == row[::-1] for row in places(level, "chspx"))
    assert (Edit("a3", "x"), Edit("f3", "x")) in options
    assert (Edit("a3", "C"),) in options
    assert (Edit("a2", "h"),) in options


EFFECTS = {Edit("c4", "x"): -0.3, Edit("d4", "h"): -0.18, Edit("c5", "c"): -0.1}


def made_up_search(aim, most, barred=()):
    """Three edits have a known effect, and the hundreds of others have none."""

    def has(level, edit):
        return edit.before(level) == edit.letter

    def play(levels, games):
        rates = (0.8 + sum(by for it, by in EFFECTS.items() if has(level, it)) for level in levels)
        return [Reached((rate,), (games,)) for rate in rates]

    def objection(level):
        return "barred" if any(has(level, edit) for edit in barred) else None

    allowed, wanted = AllowedEdits(BOSS, parse_keep([])), parse_win_rate(aim)
    search = EditSearch(
        allowed, Aim((Goal(load_player("casual"), "win_rate", wanted),)), 40_000, 0, play, objection
    )
    return [edit.square for edit in search.best(BOSS, most).edits]


@pytest.mark.parametrize(
    ("aim", "most", "squares"),
    [
        ("0.8", 5, []),
        ("0.62", 5, ["d4"]),
        ("0.4", 5, ["c4", "c5"]),
        ("0.05", 2, ["c4", "d4"]),
        ("0.05", 5, ["c4", "d4", "c5"]),
    ],
)
def test_the_search_takes_as_few_edits_as_will_do(aim, most, squares):
    assert made_up_search(aim, most) == squares


def test_an_edit_that_meets_an_objection_is_passed_over():
    assert made_up_search("0.51", 5, barred=[Edit("c4", "x")]) == ["d4", "c5"]


@pytest.mark.parametrize("name", ["new.yaml", "new.json"])
def test_a_level_with_no_file_is_tuned_and_written(kaligen, name):
    pack = [replace(BOSS, name="other"), BOSS]
    result = tune(pack, (0.1, 0.5), vary={"max_moves": (3, 25)}, level=2, count=200, no_plots=True)
    assert (result.met, result.profile) == (True, None)
    assert replace(result.level, rules=BOSS.rules) == BOSS != result.level
    result.write(name)
    assert load_levels(name) == [result.level]
