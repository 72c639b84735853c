"""Each variation gives the same result as the clean file."""

import codecs
import json
import re

import pytest

from kaligen.balance.calibrate.file import games_and_wins, read_attempts
from kaligen.formats.level_reading import load_levels
from kaligen.formats.profile import load_profile
from kaligen.formats.replay import load_replays
from kaligen.formats.syntax.tables import cell_value
from kaligen.formats.syntax.text import read_blocks, read_text
from tests.formats.examples import DRAWN, FULL, GAMES, PACK, PROFILE, WON, edited

TABLE = "level,attempts,wins\ncafé,1200,300\n010,45,0\n"


def load_table(path):
    table = read_attempts(path)
    names = [cell_value(name) for _, _, name in table.first_rows.values()]
    return [names, *(each.tolist() for each in games_and_wins(table.sums))]


FILES = {
    "profile.yaml": (PROFILE, load_profile),
    "level.yaml": (DRAWN, load_levels),
    "level.json": (FULL, load_levels),
    "pack.jsonl": (PACK, load_levels),
    "replay.json": (WON, load_replays),
    "replays.jsonl": (GAMES, load_replays),
    "table.csv": (TABLE, load_table),
}
SAVED = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16-unmarked": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "trailing-spaces": lambda text: text.replace("\n", "  \n"),
    "trailing-tabs": lambda text: text.replace("\n", " \t\n\t\n"),
    "dashes": lambda text: f"---\n{text}",
    "no-final-newline": str.rstrip,
    "blank-lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "fence": lambda text: f"```\n{text}```\n",
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", FILES)
def test_however_it_was_saved(write, name, saved):
    text, load = FILES[name]
    assert load(write(name, SAVED[saved](text))) == load(write(f"clean/{name}", text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    "text", ["name: £5 \xd72\n", "name: café", "name: ÉÈÀ \n", "#..#\n….\n", "_ . . _\n" * 4]
)
def test_short_texts_and_boards_are_not_taken_for_another_encoding(write, text, encoding):
    assert read_text(write("short", text.encode(encoding))) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
@pytest.mark.parametrize("start", [2**16 - 1, 2**21])
def test_the_first_accent_may_come_anywhere_in_a_long_file(write, encoding, start):
    text = "a" * start + "é€\n" * 70_000
    assert "".join(read_blocks(write("long", text.encode(encoding)))) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-be", "utf-32"])
def test_a_short_file_may_end_in_the_end_of_file_mark(write, encoding):
    assert read_text(write("short", "name: café\r\n\x1a".encode(encoding))) == "name: café\n"


def test_a_comment_in_another_code_page_does_no_harm(write):
    text = "# 第一章、はじめ\nname: one\n".encode("shift_jis")
    assert load_profile(write("p.yaml", text)).name == "one"


@pytest.mark.parametrize("name", FILES)
def test_any_extension(write, name):
    text, load = FILES[name]
    for other in (name.upper(), name.replace(".yaml", ".yml"), f"{name}.txt"):
        assert load(write(f"other/{other}", text)) == load(write(name, text))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("profile.yaml", "six_square_share", "Six Square-SHARE"),
        ("profile.yaml", "six_square_share: 0.25", "sixSquareShare: 25%"),
        ("profile.yaml", "0.08", "8 %"),
        ("profile.yaml", "0.08", "0,08"),
        ("profile.yaml", "0.08", ".080"),
        ("profile.yaml", "rate: 2.5", 'rate: "2.5"'),
        ("profile.yaml", "rate: 2.5", "rate: 2,5"),
        ("profile.yaml", "rate: 2.5", "rate: 25e-1"),
        ("profile.yaml", "rate: 2.5", "rate: \uff12.\uff15"),
        ("profile.yaml", "  rate: 2.5", "\u00a0\u00a0rate:\u00a02.5"),
        ("profile.yaml", "height: 8", "height: 08"),
        ("profile.yaml", "pieces: 10", "pieces: 010"),
        ("profile.yaml", "kinds: 3", "kinds: 3.0"),
        ("profile.yaml", "1200", "1_200"),
        ("profile.yaml", "[2, 3]", "[2,3]"),
        ("profile.yaml", "[2, 3]", "\n    - 2\n    - 3"),
        ("profile.yaml", "tailoring", "TAILORING"),
        ("profile.yaml", "true", "Yes"),
        ("profile.yaml", "kali-profile/1", "Kali_Profile/1"),
        ("profile.yaml", "shaping: 1, sanding: 1", "shaping: &one 1, sanding: *one"),
        (
            "profile.yaml",
            "special: {threshold: 500,",
            "x-a: &a {clears: 1, threshold: 500}\nspecial: {<<: *a,",
        ),
        (
            "profile.yaml",
            "special: {threshold: 500,",
            "special: {<<: [{Threshold: 500, CLEARS: 1}, {threshold: 1}],",
        ),
        ("profile.yaml", "special: {threshold: 500,", "special.threshold: 500\nspecial: {"),
        ("profile.yaml", "knots:\n", "knots:\n\t# a comment after a tab\n"),
        ("level.yaml", "e4", "E4"),
        ("level.yaml", "S H C C . .", "SHCC.."),
        ("level.yaml", ". . . . . .", "\u2026\u2026"),
        ("level.yaml", "[CH, HC]", "|\n      C H\n      H C"),
        ("level.yaml", "[CH, HC]", "[[C, H], [H, C]]"),
        ("level.yaml", "[CH, HC]", "CH HC"),
        ("level.yaml", "  - at", "    at"),
        ("level.yaml", "{rate: 2.5}", "{rate: 2.5, weights: {c: 24, h: 24, s: 24, p: 24, e: 4}}"),
        ("level.yaml", "  max_moves", "  score:\n  Max Moves"),
        ("level.json", '"seed": 7', '"Seed": 07'),
        ("level.json", '"seed": 7', '"seed": 7.0'),
        ("level.json", '"rate": 2.5', '"rate": "2,5"'),
        ("level.json", '"win_rate": 0.75', '"Win Rate": 75%'),
        ("level.json", '"h....."', '"h . . . . .", // the last row'),
        ("level.json", '"e4"', '"E4"'),
        ("level.json", '"format"', '"$schema": "level.schema.json", "format"'),
        ("level.json", '"index": 0', '"Index": 0'),
        ("pack.jsonl", '"fixed"', '"Fixed"'),
        ("pack.jsonl", "\n{", "\n\ufeff{"),
        ("replay.json", '"f2-d2"', '"F2 - D2"'),
        ("replay.json", '["f2-d2", "b1-e5"]', '"f2-d2, b1-e5"'),
        ("replay.json", '"won"', '"WON"'),
        ("table.csv", TABLE, TABLE.replace(",", ";")),
        ("table.csv", TABLE, TABLE.replace(",", "\t")),
        ("table.csv", TABLE, "Wins, by level; week 3\n,,\n" + TABLE + ",,\n"),
        ("table.csv", TABLE, "WINS;Note;Level;Attempts\n300;a, b;café;1 200\n0,0;;010;45\n"),
    ],
)
def test_however_it_was_typed(write, name, old, new):
    text, load = FILES[name]
    assert load(write(name, edited(text, old, new))) == load(write(f"clean/{name}", text))


@pytest.mark.parametrize(
    "name", ["no", "010", "2027-01-31", "2027-13-45", "1:30", "1e3", "null", "1.50"]
)
def test_a_name_stays_its_text(write, name):
    assert load_profile(write("p.yaml", f"name: {name}")).name == name
    assert load_levels(write("l.yaml", edited(DRAWN, "café", name)))[0].name == name


def test_several_levels_in_other_containers(write):
    levels = load_levels(write("pack.jsonl", PACK))
    data = [json.loads(line) for line in PACK.splitlines()]
    assert load_levels(write("list.json", json.dumps(data, indent=1))) == levels
    assert load_levels(write("lines.json", PACK)) == levels
    assert (
        load_levels(write("pages.jsonl", "".join(json.dumps(d, indent=1) for d in data))) == levels
    )
    assert load_levels(write("many.yaml", re.sub("(?m)^{", "---\n{", PACK))) == levels


def test_a_table_gives_its_values_and_lines(write):
    path = write("t.csv", "title\n\nlevel;wins;attempts\n'=1+1;2;3\n")
    assert load_table(path) == [["=1+1"], [3], [2]]
    assert read_attempts(path).first_rows[0][:2] == ("t.csv", 4)


@pytest.mark.parametrize("marks", [("", ""), ("&a", ""), (">", ""), ("'", "'"), ('"', '"')])
def test_a_drawing_keeps_its_rows_where_yaml_joins_them(write, marks):
    start, end = marks
    board = "".join(f"\n  {row}" for row in ("C . . .", ". . H .", ". . . .", "S . . ."))
    text = (
        f"name: café 木工 \U0001f9f5\nboard: {start}{board}{end}\n"
        f"targets:\n- at: a3\n  pattern: {start}\n    C H\n    H C{end}\n"
        "meta: two\n  lines\n"
    )
    (level,) = load_levels(write("level.yaml", text))
    assert level.board == ("C...", "..H.", "....", "S...")
    assert level.targets[0].pattern == ("CH", "HC")
    assert level.meta == "two lines" and type(level.meta) is str
