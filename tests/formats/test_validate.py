import json
import os

import pytest

from tests.formats.examples import DRAWN, FULL, PACK, PROFILE, WON, edited, level_data, lines
from tests.support import run_python


def places(result):
    return [line.split(": ")[:2] for line in result.stdout.splitlines()]


def test_sound_files_of_each_kind(kaligen, write):
    files = [write("p.yaml", PROFILE), write("set/l.jsonl", PACK).parent, write("r.json", WON)]
    assert kaligen("validate", "easy", *files).stdout.replace("\\", "/").splitlines() == [
        "easy: ok, 1 profile",
        "p.yaml: ok, 1 profile",
        "set/l.jsonl: ok, 2 levels",
        "r.json: ok, 1 replay",
    ]


def test_a_plain_file_loads_no_slow_library(write):
    code = (
        "import sys; from kaligen.cli import cli\n"
        "cli(['validate', 'easy', 'l.jsonl'], standalone_mode=False)\n"
        "assert not {'chardet', 'pandas', 'pyarrow'} & sys.modules.keys()"
    )
    write("l.jsonl", lines(level_data()))
    run_python("-c", code)


@pytest.mark.parametrize("form", ["layout: |\n{}", "board: |\n{}", "{}"])
def test_a_layout_may_be_yaml(kaligen, write, form):
    rows = "  _.....\n  .11...\n  .11...\n  ......\n"
    assert "ok, 1 layout" in kaligen("validate", write("a.yaml", form.format(rows))).stdout
    kaligen("validate", write("b.yaml", form.format(rows.replace("_", "%"))), status=2)


def test_a_plans_player_must_exist(kaligen, write):
    plan = "format: kali-plan/1\nprofile: easy\nlevels: 3\ncurve: [0.8, 0.5]\nplayer: Casual"
    kaligen("validate", write("a.yaml", plan))
    assert (
        "Did you mean casual?" in kaligen("validate", write("b.yaml", f"{plan}."), status=2).stdout
    )


def test_every_problem_in_every_file(kaligen, write):
    write("p.yaml", "extends: lost.yaml\nspawn: {rate: -1}\nknots:\n  density: 6\n  densty: 0")
    write("l.yaml", edited(edited(edited(DRAWN, "seed", "sed"), "h . .", "q . ."), "e4", "f6"))
    write("l.jsonl", "{broken}\n" + lines(level_data(), level_data(seed=-1), level_data(seed=1)))
    result = kaligen("validate", "p.yaml", "none.json", "l.yaml", "l.jsonl", status=2)
    assert places(result) == [
        ["p.yaml, line 1", "extends"],
        ["p.yaml, line 2", "spawn.rate"],
        ["p.yaml, line 4", "knots.density"],
        ["p.yaml, line 5", "knots.densty"],
        ["none.json", "no such file"],
        ["l.yaml, line 2", "sed"],
        ["l.yaml, line 10", "board[6]"],
        ["l.yaml, line 12", "targets[1].at"],
        ["l.jsonl, line 1", "not valid JSON"],
        ["l.jsonl, line 3", "seed"],
        ["l.jsonl, line 4", "name"],
    ]
    assert result.stderr == "Found 11 problems in 4 of 4 files.\n"


def test_the_list_has_an_end(kaligen, write):
    result = kaligen("validate", write("l.jsonl", lines(level_data(seed=-1)) * 1100), status=2)
    assert result.stdout.splitlines()[1000:] == ["l.jsonl: stopped after 1,000 problems"]


def test_stale_figures_fail_and_say_how_to_mend_them(kaligen, write):
    write("my level.json", edited(FULL, "h.....", "......"))
    output = kaligen("validate", "my level.json", status=1).stdout
    assert "measured: stale" in output
    assert "--remeasure" in output
    kaligen("validate", "my level.json", "none.json", status=2)


def test_replays_are_played(kaligen, write):
    wrong = kaligen("validate", write("r.json", edited(WON, "1960", "1961")), status=1)
    assert "has 1961, but the engine gives 1960" in wrong.stdout
    illegal = kaligen("validate", write("r.json", edited(WON, "f2-d2", "special")), status=2)
    assert "special is illegal" in illegal.stdout


def test_a_profile_that_cannot_be_generated(kaligen, write):
    write("p.yaml", "board: {width: 6, height: 6}\ntargets: {count: 9, six_square_share: 1}")
    assert "targets.count" in kaligen("validate", "p.yaml", status=2).stdout


def test_a_kind_from_a_later_release(kaligen, write):
    assert (
        "kali-maze" in kaligen("validate", write("m.yaml", "format: kali-maze/1"), status=2).stdout
    )


def test_json(kaligen, write):
    result = kaligen("validate", "--json", write("p.yaml", "\nmax_moves: 0"), status=2)
    message = "found 0; allowed: a whole number from 1 to 1000000"
    problem = {"file": "p.yaml", "line": 2, "key": "max_moves", "message": message}
    assert json.loads(result.stdout) == {
        "files": [{"file": "p.yaml", "kind": "profile", "ok": False, "problems": [problem]}]
    }


def test_a_table_of_attempts(kaligen, write):
    kaligen("validate", write("t.csv", "level;attempts;wins\na;3;3\n"))
    result = kaligen("validate", write("t.csv", "level;attempts;wins\na;3;4\nb;0;1\n"), status=2)
    assert places(result) == [["t.csv, line 2", "wins"], ["t.csv, line 3", "wins"]]


def test_a_run_and_its_files(kaligen, write):
    options = ["--players", "random", "--games", 2, "--jobs", 1, "--no-plots", "--no-solve"]
    kaligen("simulate", write("l.yaml", DRAWN), *options, "--out", "run")
    kaligen("validate", "run", "run/games.csv")
    write("run/games.csv", "source\n")
    assert "games.csv: missing, or changed" in kaligen("validate", "run", status=1).stdout
    kaligen("validate", "run/levels.csv")
    write("run/summary.json", '{"format": "kali-summary/2"}')
    assert "newer format" in kaligen("validate", "run/summary.json", status=2).stdout


def test_a_board_that_is_too_small_is_still_a_level(kaligen, write):
    write("l.json", '{"board": ["....", "...."], "targets": []}')
    assert "found 2 rows" in kaligen("validate", "l.json", status=2).stdout


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX")
def test_a_pipe(kaligen):
    reading, writing = os.pipe()
    with os.fdopen(reading):
        os.write(writing, PACK.encode())
        os.close(writing)
        assert "ok, 2 levels" in kaligen("validate", f"/dev/fd/{reading}").stdout


def test_a_gate_with_an_unknown_player(kaligen, write):
    kaligen("validate", write("g.yaml", "sources: [easy]\nplayers: [greedy]"))
    result = kaligen("validate", write("g.yaml", "sources: [easy]\nplayers: [gredy]"), status=2)
    assert "gredy" in result.stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("targets:\n- {at: a1, pattern: [CH, HC]}", "board: this key is required"),
        ("targets: {count: 2-3}", "or a range [low, high]"),
        ("knots: {density: 2% to 8%}", "or a range [low, high]"),
    ],
)
def test_a_slip_is_named_for_what_it_is(kaligen, write, text, message):
    assert message in kaligen("validate", write("slip.yaml", text), status=2).stdout


def test_a_runs_parquet_table_is_checked_against_its_manifest(kaligen, tmp_path):
    small = ["--count=1", "--games=2", "--players=random", "--no-plots", "--no-solve"]
    kaligen("simulate", "easy", *small, "--table=parquet", "--out=run")
    kaligen("validate", "run/games.parquet")
    (tmp_path / "run" / "games.parquet").write_bytes(b"PAR1")
    assert "changed since" in kaligen("validate", "run/games.parquet", status=1).stdout


def test_a_pack_of_nothing_but_broken_lines_is_listed_from_its_first(kaligen, write):
    result = kaligen("validate", write("l.jsonl", "x\n" * 1200), status=2)
    assert result.stdout.startswith("l.jsonl, line 1: not valid JSON")
