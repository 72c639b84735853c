import pickle

import pytest

from kaligen.formats.layout import shipped_layouts
from kaligen.formats.profile import Profile, builtin_base, load_profile, profile_text
from kaligen.formats.rules import LATER_DEFAULTS

ROWS = ("_..._", ".11k.", ".11o.", "C...x")
SPACED = [" ".join(row) for row in ROWS]


def block(rows, indent="    "):
    return "".join(f"\n{indent}{row}" for row in rows)


def with_layout(value):
    return Profile().with_settings({"board.layout": value})


@pytest.mark.parametrize(
    "text",
    [
        "|" + block(SPACED),
        ">" + block(SPACED),
        block(ROWS),
        block(SPACED, "    - "),
        f"[{', '.join(ROWS)}]",
        f"[[{', '.join(ROWS)}]]",
        "\n    - |" + block(SPACED, "      "),
        " ".join(ROWS).replace("...", "\u2026"),
    ],
)
def test_the_ways_to_draw(write, text):
    board = load_profile(write("p.yaml", f"board:\n  width: 9\n  layout: {text}\n")).board
    assert [layout.rows for layout in board.layout] == [ROWS]
    assert (board.width, board.height) == ((5, 5), (4, 4))


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("top.txt", "# My table: a note\n\n" + "\r\n".join(SPACED)),
        ("top.layout", "\n".join(ROWS).encode("utf-16")),
        ("top.tsv", "\n".join(map("\t".join, ROWS))),
        ("top.csv", "\n".join(map(";".join, ROWS))),
        ("top.yaml", "layout: |" + block(SPACED)),
        ("top.yaml", "name: other\nboard:\n  layout: |" + block(SPACED)),
        ("top.json", str(list(ROWS)).replace("'", '"')),
    ],
)
def test_a_file_is_found_beside_the_profile_that_names_it(write, file, text):
    write(f"game/tops/{file}", text)
    write("game/base.yaml", f"board: {{layout: [tops/{file}, Round Table]}}")
    profile = load_profile(write("child.yaml", "extends: game/base.yaml"))
    assert profile.board.layout == (("top", ROWS), shipped_layouts()["round-table"])
    assert (profile.board.width, profile.board.height) == ((5, 8), (4, 8))


@pytest.mark.parametrize(
    "value", ["chair", ROWS, "chair.txt", ["chair", "tray"], ["chair.txt", ROWS]]
)
def test_settings_and_text_stand_without_the_file(write, value):
    file = write("chair.txt", "\n".join(ROWS))
    profile = with_layout(value)
    file.unlink()
    assert Profile().with_settings(profile.stored_settings()) == profile
    assert load_profile(write("p.yaml", profile_text(profile))) == profile
    assert pickle.loads(pickle.dumps(profile)) == profile


def test_the_hash_follows_the_drawing_and_not_where_it_is_kept(write):
    write("top.txt", "\n".join(shipped_layouts()["chair"].rows))
    assert with_layout("top.txt").settings_hash == with_layout("chair").settings_hash
    write("top.txt", "\n".join(shipped_layouts()["frame"].rows))
    assert with_layout("top.txt").settings_hash != with_layout("chair").settings_hash


def test_later_settings_stay_out_of_files_at_their_defaults():
    assert LATER_DEFAULTS.items() <= Profile().settings().items()
    assert not LATER_DEFAULTS.keys() & Profile().stored_settings().keys()
    assert "layout" not in profile_text(Profile())
    assert with_layout("chair").with_settings({"board.layout": "None"}) == Profile()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("|" + block([*ROWS[:2], ".1#o.", ROWS[3]]), "line 5: board.layout[3]: unknown letter '#'"),
        ("|" + block([*ROWS, "...."]), "line 7: board.layout[5]: ragged rows"),
        ("|" + block([*ROWS, "1...."]), "the target 1 at b2 covers 5 squares"),
        ("|" + block([*ROWS, "22.22"]), "the target 2 at a5 are not connected"),
        ("|" + block(ROWS[:3]), "the number of rows is 3"),
        ("|" + block(["." * 17] * 4), "the number of columns is 17"),
        (
            "[tray, chiar]",
            "is no file and no shipped layout. Did you mean chair?",
        ),
        ("sofa", "The shipped ones are armchair, "),
        ("bad", "Did you mean bad.txt?"),
        ("top.txt", "top.txt: no such file"),
        ("bad.txt", "bad.txt, line 2: unknown letter '#'"),
        ("{rows: 4}", "allowed: a drawing"),
    ],
)
def test_a_faulty_layout(write, refusal, text, message):
    write("bad.txt", "# Walls\n# # # # #\n" + "\n".join(SPACED))
    assert message in refusal(load_profile, write("p.yaml", f"board:\n  layout: {text}\n"))


def test_the_builtin_at_the_end_of_a_chain(write):
    write("a.yaml", "extends: hard")
    specs = ["normal", "normal@1", write("b.yaml", "extends: a"), write("c.yaml", "{}")]
    assert list(map(builtin_base, specs)) == ["normal", None, "hard", None]
