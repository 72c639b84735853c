"""`kaligen.check`, and what it refuses before it plays."""

import html
import shutil
from pathlib import Path

import pytest

import kaligen as api
from kaligen.balance.gate import method
from tests.gate.workspace import (
    SHORT,
    check,
    one_move_level,
    read,
    record,
    write,
    write_gate,
    write_pack,
    write_profile,
)

BASELINE = Path("gate.baseline.json")


@pytest.fixture(autouse=True)
def workspace(kaligen):
    write_profile()
    write_gate()


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_an_update_writes_what_the_command_does_and_nothing_until_asked(kaligen):
    before = everything()
    result = api.check(Path("gate.yaml"), update_baseline=True, junit="ci/j.xml", out="out")
    assert everything() == before and ".write()" in repr(result)
    assert result.table.empty and "verdict" in result.table

    assert result.write(no_plots=True) == Path("out/report.md")
    written = everything()
    assert {BASELINE, Path("ci/j.xml")} < written.keys() and ".write()" not in repr(result)
    BASELINE.unlink()
    for folder in ("ci", "out"):
        shutil.rmtree(folder)
    assert record(kaligen, "--junit", "ci/j.xml", "--out", "out", "--no-plots") == result.data
    assert everything() == written


def test_an_update_goes_to_its_own_gate_from_any_working_folder(monkeypatch):
    result = api.check("gate.yaml", update_baseline=True, junit="j.xml", out="out", no_plots=True)
    Path("other").mkdir()
    monkeypatch.chdir("other")
    BASELINE.write_text("another gate's", encoding="utf-8")
    before = everything()
    result.write()
    assert everything() == before
    monkeypatch.chdir("..")
    assert Path("j.xml").is_file() and Path("out/check.json").is_file()
    assert api.check("gate.yaml").verdict == "pass"


def test_a_failure_is_a_verdict_with_a_table_and_no_file(kaligen, monkeypatch):
    record(kaligen)
    write_profile(**SHORT)
    printed, before = check(kaligen, "--seed", 5, status=1), everything()
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    result = api.check("gate.yaml", seed=5)
    assert (result.verdict, result.data) == ("fail", printed)
    ((_, row),) = result.table.iterrows()
    assert (row.verdict, row.allowed_low, row.allowed_high) == ("fail", -0.1, 0.1)
    assert (row.value, row.message) == tuple(
        printed["checks"][0][it] for it in ("value", "message")
    )
    assert "max_moves 30 -> 4" in html.unescape(html.unescape(result._repr_html_()))
    assert result.write() is None and everything() == before


def test_an_update_that_fails_writes_no_baseline():
    write_gate(expect=[{"source": "game.yaml", "win_rate": [0, 0.01]}])
    result = api.check("gate.yaml", update_baseline=True, junit="j.xml")
    result.write()
    assert result.verdict == "fail" and Path("j.xml").exists() and not BASELINE.exists()


def test_one_refused_file_keeps_the_others_from_being_written(refusal):
    api.check("gate.yaml", update_baseline=True, out="out", no_plots=True).write()
    result = api.check("gate.yaml", update_baseline=True, seed=1, junit="j.xml", no_plots=True)
    before = everything()
    assert refusal(result.write, "out").endswith("Use force=True to replace it")
    assert everything() == before
    result.write("out", force=True)
    assert read(BASELINE)["recorded"]["game.yaml"]["seed"] == read("out/check.json")["seed"] == 1


def test_updates_of_different_sources_that_overlap_in_time_are_both_kept():
    write_profile("short.yaml", **SHORT)
    write_gate(sources=["game.yaml", "short.yaml"])
    first = api.check("gate.yaml", update_baseline=True, only=Path("short.yaml"))
    second = api.check("gate.yaml", update_baseline=True, only=["game"])
    first.write()
    second.write()
    assert list(read(BASELINE)["recorded"]) == ["game.yaml", "short.yaml"]


@pytest.mark.parametrize(
    ("files", "flags", "words"),
    [
        ({"out/check.json": {"format": "kali-check/2"}}, ["--force"], "a newer kaligen"),
        ({"out/report.md": "My notes"}, ["--force"], "in the way"),
        ({}, ["--seed", 1], "Use --force"),
        ({}, ["--junit", "game.yaml", "--force"], "in the way"),
        ({}, ["--junit", BASELINE, "--update-baseline"], "two outputs"),
    ],
)
def test_a_place_that_cannot_be_written_is_refused_before_playing(
    kaligen, monkeypatch, files, flags, words
):
    record(kaligen, "--out", "out", "--no-plots")
    for name, data in files.items():
        write(name, data)
    before = everything()
    monkeypatch.setattr(method, "settle", lambda *_: pytest.fail("it played"))
    refused = kaligen("check", "gate.yaml", "--out", "out", *flags, status=2)
    assert words in refused.stderr and everything() == before


@pytest.mark.parametrize(
    "wrong",
    [
        {"gate": None},
        {"gate": {"sources": ["game.yaml"]}},
        {"update_baseline": "no"},
        {"only": "game.yaml"},
        {"only": "other.yaml", "update_baseline": True},
        {"only": 1.5, "update_baseline": True},
        {"junit": True},
        {"seed": []},
    ],
)
def test_errors_name_the_keyword(refusal, wrong):
    message = refusal(api.check, **{"gate": "gate.yaml"} | wrong)
    assert message.startswith(next(iter(wrong))) and "--" not in message


def test_the_error_for_a_missing_baseline_gives_the_call_that_records_it(refusal):
    call = "kaligen.check('gate.yaml', update_baseline=True).write()"
    assert refusal(api.check, "gate.yaml").endswith(call)


def test_a_fault_of_the_gates_file_reads_as_on_the_command_line(kaligen, refusal):
    write_pack([one_move_level("first")])
    expect = [{"source": "pack.jsonl", "passed": 0.5, "level": "last"}]
    write_gate(sources=["pack.jsonl"], expect=expect)
    printed = kaligen("check", "gate.yaml", status=2).stderr
    assert printed == f"Error: {refusal(api.check, 'gate.yaml')}\n"
