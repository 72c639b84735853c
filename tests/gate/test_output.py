"""JUnit, Markdown and the report's folder."""

import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.gate.workspace import (
    SHORT,
    check,
    one_move_level,
    read,
    record,
    spoil,
    write_gate,
    write_pack,
    write_profile,
)
from tests.support import COMMAND, child_environment

NAMES = [
    "<script>",
    "$5_$",
    "=1+1",
    "a|b",
    "木工",
    "[red]x",
    "\x1b[2J\x00",
    "\\x1b[2J\\x00",
    "x-]]>",
]


@pytest.fixture
def failing(kaligen):
    write_profile()
    write_gate()
    record(kaligen)
    write_profile(**SHORT)
    return kaligen


def test_names_stay_text_everywhere(kaligen, monkeypatch):
    levels = [one_move_level(name, seed) for seed, name in enumerate(NAMES)]
    write_pack(levels, "a & b.jsonl")
    write_gate(sources=["a & b.jsonl"])
    record(kaligen)
    for level in levels:
        spoil(level)
    write_pack(levels, "a & b.jsonl")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    output = kaligen("check", "gate.yaml", "--junit", "j.xml", "--out", "out", status=1).stdout
    cases = ElementTree.parse("j.xml").findall(".//testcase")
    names = [case.get("name") for case in cases]
    assert len(set(names)) == len(names) == len(NAMES) + 2
    for name in NAMES[:6]:
        assert f"a & b, level {name}, greedy: win rate drift" in names
        assert f"a & b, level {name}, greedy: win rate 100% -> 0%" in output
    summary = Path("summary.md").read_text(encoding="utf-8")
    assert "&lt;script>" in summary and r"\$5\_\$" in summary and r"a\|b" in summary
    for text in (summary, Path("out/report.html").read_text(encoding="utf-8")):
        assert "level <script>" not in text and "\x1b" not in text
    assert "\x1b" not in output and "--only 'a & b.jsonl'" in output
    assert [each["level"] for each in read("out/check.json")["checks"][1:]] == NAMES
    assert Path("out/plots/drift.png").is_file()


def test_junit_explains_a_failure_in_its_text_and_never_passes_what_is_unsettled(failing):
    (look,) = check(failing, "--junit", "fail.xml", status=1)["checks"]
    suites = ElementTree.parse("fail.xml").getroot()
    assert (suites.get("tests"), suites.get("failures")) == ("1", "1")
    assert suites.find(".//failure").text == look["message"]
    write_gate(budget=1)
    check(failing, "--junit", "open.xml", status=3)
    assert "more games" in ElementTree.parse("open.xml").find(".//error").text


def test_the_job_summary_is_added_to(failing, monkeypatch):
    Path("summary.md").write_text("earlier step", encoding="utf-8")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    check(failing, "--out", "out", "--no-plots", status=1)
    report = Path("out/report.md").read_text(encoding="utf-8")
    assert Path("summary.md").read_text(encoding="utf-8") == f"earlier step\n{report}"
    assert report.startswith("# Balance gate: fail") and "Cause: max_moves 30 -> 4." in report


def test_a_job_summary_that_cannot_be_written_leaves_the_verdict(failing, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "no/such/folder.md")
    assert "GITHUB_STEP_SUMMARY" in failing("check", "gate.yaml", status=1).stderr


@pytest.mark.parametrize("flags", [("--junit", "j.xml"), ("--out", "out", "--no-plots")])
def test_output_that_differs_is_replaced_only_by_force(failing, flags):
    check(failing, *flags, status=1)
    check(failing, *flags, status=1)
    write_profile()
    refused = failing("check", "gate.yaml", *flags, status=2)
    assert "--force" in refused.stderr and "PASS" in refused.stdout
    check(failing, *flags, "--force")


def test_force_does_not_replace_a_file_of_the_user_s(failing):
    assert (
        "in the way"
        in failing("check", "gate.yaml", "--junit", "game.yaml", "--force", status=2).stderr
    )


def test_a_closed_pipe_does_not_turn_a_failure_into_a_pass(failing):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*COMMAND, "check", "gate.yaml"],
        stdout=writing,
        stderr=subprocess.PIPE,
        env=child_environment(),
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")
