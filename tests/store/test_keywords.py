"""A refusal names the keyword to a Python program, and the flag on the command line."""

import pytest

from kaligen import generate_levels, load_profile, simulate_games, sweep, write_levels
from kaligen.store import levels as stored_levels


@pytest.fixture
def levels():
    return generate_levels(load_profile("easy"), 2)


def test_a_file_that_differs(kaligen, refusal, levels):
    write_levels(levels, "a.jsonl")
    assert "Use force=True to" in refusal(write_levels, levels[:1], "a.jsonl")
    assert "Use --force to" in kaligen("pack", "hard", "--out", "a.jsonl", status=2).stderr


def test_write_levels_advises_no_flag_that_it_lacks(kaligen, refusal, levels, monkeypatch):
    monkeypatch.setattr(stored_levels, "MAX_DOCUMENT_BYTES", 100)
    write_levels(levels, "a.jsonl")
    for out, in_python, as_flag in (
        ("a.tmj", "a separate map for each level", "a folder with pack --as tiled"),
        ("a.json", "of levels[:5000] and so on", "with --level 1:5000 and so on"),
    ):
        assert in_python in refusal(write_levels, levels, out)
        assert as_flag in kaligen("pack", "a.jsonl", "--out", out, status=2).stderr


def test_a_level_that_is_not_there(kaligen, refusal):
    message = refusal(sweep, "easy", vary={"spawn.rate": (1, 2)}, level="boss")
    assert message.startswith('level: no level "boss"')
    assert '--level: no level "boss"' in kaligen("show", "easy", "--level=boss", status=2).stderr


def test_a_setting_without_a_value(kaligen, refusal):
    assert refusal(load_profile, "easy", ["spawns"]).startswith("settings='spawns': write KEY=")
    assert "--set spawns: write KEY=" in kaligen("show", "easy", "--set=spawns", status=2).stderr


def test_a_scheduler_without_dask(kaligen, refusal, monkeypatch):
    monkeypatch.setattr("kaligen.workers.find_spec", lambda _: None)
    address = "unused"
    assert refusal(simulate_games, "easy", scheduler=address).startswith("scheduler needs Dask")
    said = kaligen("simulate", "easy", "--scheduler", address, status=2).stderr
    assert "--scheduler needs Dask" in said
