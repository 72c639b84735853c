"""`kaligen.calibrate`, the tables that it takes from Python, and the folder of its result."""

import html
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kaligen as api
from kaligen.balance.calibrate import method
from kaligen.balance.calibrate.analytics.frames import named_frames
from kaligen.balance.calibrate.file import games_and_wins, read_attempts
from tests.support import CASES, files_in

TOTALS = pd.DataFrame({"level": [1, 2, 3], "attempts": [40, 25, 30], "wins": [24, 13, 15]})
COMMAND = ("calibrate", "live.csv", "--levels", "pack.jsonl", "--games", 6, "--no-plots")


@pytest.fixture
def levels(kaligen):
    """They are also in pack.jsonl, beside TOTALS in live.csv."""
    levels = api.load_levels(CASES / "medium.jsonl")[:3]
    api.write_levels(levels, "pack.jsonl")
    TOTALS.to_csv("live.csv", index=False)
    return levels


def test_the_function_gives_what_the_command_prints_and_writes(kaligen, levels):
    printed = json.loads(kaligen(*COMMAND, "--json", "--out", "command").stdout)
    before = sorted(Path().rglob("*"))
    result = api.calibrate("live.csv", levels=levels, games=6, out="function")
    assert sorted(Path().rglob("*")) == before

    assert result.data == printed
    held_out = pd.DataFrame(printed["held_out"]["levels"])
    pd.testing.assert_frame_equal(result.table[held_out.columns], held_out)
    assert list(result.table.wins) == list(TOTALS.wins)
    assert result.write(no_plots=True) == Path("function/report.md")
    assert files_in("function") == files_in("command")
    assert "Win rate against skill" in html.unescape(result._repr_html_())
    assert f"skill={printed['skill']:.2f}" in repr(result)


def test_the_command_takes_the_chosen_events_and_says_what_it_left(kaligen, levels, write):
    rows = ["event,level,won,game_count", "duel,1,1,1", "duel,2,0,1", "duel,x,0,1", "raid,1,1,1"]
    write("live.csv", "\n".join(rows))
    said = kaligen(*COMMAND, "--events", "duel", "--json", "--out", "fit")
    found = json.loads(said.stdout)
    assert found["left_out"] == {"unknown_levels": {"x": 1}, "other_events": {"raid": 1}}
    assert found["games"] == 2 and "--columns count=game_count" in said.stderr
    assert "count=game_count" in found["guesses"][0]
    assert "each row is counted once" in Path("fit/report.md").read_text("utf-8")


def test_a_dataframe_is_fitted_as_its_file_is(levels):
    random = np.random.RandomState(0)
    events = pd.DataFrame(
        {
            "User ID": random.choice([*range(8), np.nan], 200),
            "stage": random.randint(1, 4, 200),
            "ok": random.choice([0, 1, 1, np.nan], 200),
        }
    )
    events.convert_dtypes().to_csv("events.csv", index=False)
    stored = api.calibrate("events.csv", levels="pack.jsonl", columns="outcome=ok", games=6).data
    found = api.calibrate(events, levels=levels, columns={"outcome": "ok"}, games=6).data
    assert found.pop("columns") == [stored.pop("columns")[0] | {"file": "the DataFrame"}]
    assert found == stored
    assert (found["fitted_players"], found["games"]) == (8, events.ok.count())


@pytest.mark.parametrize(
    "tables",
    [
        [TOTALS.astype(float)],
        [TOTALS.astype("Int64").reindex([0, 7, 8, 9, 1, 2])],
        [TOTALS.astype(str).astype("category")],
        [TOTALS.groupby("level").sum()],
        [TOTALS.set_index("level", drop=False)],
        [TOTALS[:1], TOTALS[1:]],
        [TOTALS, TOTALS],
    ],
    ids=["floats", "empty rows", "text", "grouped", "index too", "in parts", "given twice"],
)
def test_each_form_of_dataframe_gives_the_same_sums(tables, monkeypatch):
    monkeypatch.setattr("kaligen.formats.syntax.tables.BATCH_ROWS", 2)
    games, wins = games_and_wins(read_attempts(named_frames(tables)).sums)
    assert (list(games), list(wins)) == (list(TOTALS.attempts), list(TOTALS.wins))


def test_a_funnel_takes_the_result_as_it_takes_its_file(levels, refusal):
    fit = api.calibrate(TOTALS, levels=levels, games=6, no_plots=True)
    file = fit.write().with_name("audience.yaml")
    first, second = (api.funnel(levels, audience=each, games=10).data for each in (fit, file))
    assert first == second and first["request"]["audience"] == fit.audience
    assert fit.audience["skill"]["mean"] == fit.data["skill"]

    unlike_any_bot = pd.DataFrame({"level": [1, 2, 3], "attempts": 900, "wins": [900, 0, 0]})
    misfit = api.calibrate(unlike_any_bot, levels=levels, games=40)
    assert not misfit.data["fits"] and misfit.audience is None
    assert "no skill fits" in refusal(api.funnel, levels, audience=misfit)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"files": []}, "files: found []; allowed: a path or a pandas DataFrame"),
        ({"files": {"level": [1]}}, "files: found a mapping"),
        ({"files": TOTALS[:0]}, "the DataFrame: the table has a header but no rows"),
        ({"files": TOTALS.assign(wins=[1, None, 0.5])}, "the DataFrame, row 2: wins: found noth"),
        ({"files": [TOTALS, TOTALS.assign(level=9)]}, 'DataFrame 2, row 1: level: found "9"'),
        ({"files": TOTALS.rename(columns={"level": "levl"})}, "Then add columns='level=levl'"),
        ({"levels": None}, "the DataFrame: a table needs levels="),
        ({"columns": {"levels": "a"}}, 'columns: found "levels"; allowed: level, attempts'),
        ({"level_by": 1}, "level_by: found 1"),
        ({"games": 1}, "games: found 1"),
    ],
)
def test_the_functions_errors_name_the_keyword_or_the_row(levels, refusal, wrong, message):
    found = refusal(api.calibrate, **{"files": TOTALS, "levels": levels} | wrong)
    assert message in found and "--" not in found and "validate" not in found


def test_a_folder_that_is_sure_to_differ_is_refused_before_playing(kaligen, levels, monkeypatch):
    command = (*COMMAND, "--out", "out")
    kaligen(*command)
    kaligen(*command)
    monkeypatch.delattr(method, "play_ladder")
    for other in (("--seed", 1), ("--games", 7)):
        assert "--force" in kaligen(*command, *other, status=2).stderr
    TOTALS.assign(wins=9).to_csv("live.csv", index=False)
    assert "--force" in kaligen(*command, status=2).stderr

    stored = Path("out/calibration.json")
    stored.write_bytes(stored.read_bytes().replace(b"calibration/1", b"calibration/2"))
    assert "newer kaligen" in kaligen(*command, "--force", status=2).stderr
