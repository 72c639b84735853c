"""Text that a reader or a writer once changed in silence, or failed on."""

import json
from pathlib import Path

import pytest

from kaligen.formats.problems import suggestion
from kaligen.formats.syntax.csv_text import csv_text
from kaligen.formats.syntax.yaml_text import parse_yaml
from kaligen.formats.values import Whole
from tests.gate.workspace import one_move_level


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("|\n  a\t\n  b \t\n", "a\t\nb \t\n"),
        ("|\t\n  a\n  \t\n\t\n  \t# b\n  \u00a0c\t", "a\n\t\n\n\t# b\n\u00a0c\t"),
        (">-\n  a\t\n  b\n\t# a comment\n", "a\t b"),
        ('"a\t\n  b"\t\n', "a\t b"),
        ("'a\t\n\t\n  b'\n", "a\t\nb"),
        ('"a\\\t\n  b"\n', "a\t b"),
        ("|2\n    x\t\n  y\t\n", "  x\t\ny\t\n"),
        ("a\t\n", "a"),
    ],
)
def test_a_tab_in_a_text_is_kept_and_a_stray_one_is_not(written, text):
    [(data, _)] = parse_yaml(f"name: x\t\n\t\nmeta: {written}", "file")
    assert data == {"name": "x", "meta": text}


HALF = "x\ud83dy"


@pytest.mark.parametrize("suffix", ["json", "jsonl"])
@pytest.mark.parametrize(
    "keys", [{"name": HALF}, {HALF: 1}, {"measured": {"player": HALF}}, {"board": [HALF] * 4}]
)
def test_half_an_emoji_is_refused_with_the_file_s_name(kaligen, write, suffix, keys):
    path = write(f"half.{suffix}", json.dumps(one_move_level("one") | keys))
    for command in (["show"], ["pack", "--out", "copy.json"], ["simulate", "--quick"]):
        assert path.name in kaligen(*command, path, status=2).stderr
    assert path.name in kaligen("validate", path, status=2).stdout


def test_a_table_spells_control_characters_out():
    names = ["a\x1b[2Jb", "\t=1", "two\r\nlines", "caf\u00e9\u00a0\u200d"]
    expected = "a\\x1b[2Jb,'\\t=1,two\\r\\nlines,caf\u00e9\u00a0\u200d\n"
    assert csv_text(names, []) == expected


def test_a_comma_in_a_whole_number_marks_thousands_unless_it_could_be_either():
    assert Whole().read("1,200") == 1200
    with pytest.raises(ValueError, match="ambiguous"):
        Whole().read("1,000")


@pytest.mark.parametrize("date", ["1/31/2027", "31.01.27", "2027/1/31", "31/01/2027 00:00"])
def test_a_date_that_a_spreadsheet_rewrote_gets_a_hint(date):
    assert "mean 2027-01-31?" in suggestion(date, ["2027-01-30", "2027-01-31", "2027-03-01"])


@pytest.mark.parametrize(
    ("keys", "used"),
    [
        ({"rules": {"score": {"win": 5}}}, "score.win"),
        ({"board": ["CH.C._", *["......"] * 3]}, "gaps"),
        ({"ranks": [100, 200]}, "ranks"),
    ],
)
def test_what_is_new_is_written_as_version_2_and_must_say_so(kaligen, write, keys, used):
    level = one_move_level("one") | keys
    kaligen("pack", write("new.json", json.dumps(level)), "--out", "copy.json")
    assert json.loads(Path("copy.json").read_bytes())["format"] == "kali-level/2"
    kaligen("validate", "copy.json")
    write("old.json", json.dumps({"format": "kali-level/1"} | level))
    assert f"no {used}. Write kali-level/2" in kaligen("validate", "old.json", status=1).stdout
