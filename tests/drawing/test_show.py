import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from matplotlib.image import imread

from kaligen.store.levels import write_levels
from tests.play.boards import AWKWARD_NAME, quick_win, two_targets
from tests.support import CASES


@pytest.fixture
def pack(kaligen):
    levels = [quick_win(name=AWKWARD_NAME), two_targets(name="hem\x1b[2J", theme="tailoring")]
    write_levels(levels, Path("pack.jsonl"), False)
    return "pack.jsonl"


def test_the_terminal_shows_each_level_and_its_themes_key(kaligen, pack):
    shown = kaligen("show", pack).stdout
    assert AWKWARD_NAME in shown
    assert "hem\\x1b[2J" in shown
    assert " 5  S   .  (P) (S) (H) [C]" in shown
    assert "2 targets: CH/HC at e4, PS/SP at c5" in shown
    assert "Sanding" in shown and "Stitching" in shown


def test_a_profile_shows_the_levels_that_generate_writes(kaligen):
    kaligen("generate", "normal", "--count", 9, "--seed", 5, "--out", "made.jsonl")
    from_profile = kaligen("show", "normal", "--seed", 5, "--level", 9).stdout
    assert from_profile == kaligen("show", "made.jsonl", "--level", 9).stdout


def test_names_stay_text_in_pictures(kaligen, pack):
    kaligen("show", pack, "--out", "both.svg")
    kaligen("show", pack, "--out", "both.PNG")
    texts = [text.text for text in ET.parse("both.svg").findall(".//{*}text")]
    assert any(text.startswith("</script>") for text in texts)
    assert "hem\\x1b[2J" in texts
    height, width, _ = imread("both.PNG").shape
    assert width > 1.5 * height


def test_a_picture_that_differs_needs_force(kaligen, pack):
    kaligen("show", pack, "--level", 1, "--out", "a.png")
    first = Path("a.png").read_bytes()
    kaligen("show", pack, "--level", 1, "--out", "a.png")
    assert "--force" in kaligen("show", pack, "--level", 2, "--out", "a.png", status=2).stderr
    assert Path("a.png").read_bytes() == first
    kaligen("show", pack, "--level", 2, "--out", "a.png", "--force")
    assert Path("a.png").read_bytes() != first


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["normal", "--out", "a.jpg"], "must end in .png or .svg"),
        (["normal", "--count", 101, "--out", "a.svg"], "Choose some with --level"),
        ([CASES / "rules.jsonl"], "replay"),
    ],
)
def test_refusals_write_nothing(kaligen, arguments, message):
    assert message in kaligen("show", *arguments, status=2).stderr
    assert not list(Path().iterdir())
