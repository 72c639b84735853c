import io
import json
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.image import imread

from kaligen.engine.level import Level, Target
from kaligen.formats.replay import replay_from_data
from kaligen.report.board.browser import replay_frames
from kaligen.report.board.layout import single
from kaligen.report.board.position import board_data, position_of
from kaligen.report.board.raster import sheet_png
from kaligen.report.board.sprites import GOLD, KIND_COLOURS, RIM, SQUARE
from kaligen.report.board.svg import board_svg
from kaligen.report.board.text import board_text
from kaligen.report.board.themes import CRAFTS
from tests.play.boards import rule_replay
from tests.support import read_cases

EVERYTHING = Level(
    board=("CHSPE", "chxsp", "CS...", "E.p.."),
    targets=(Target("a3", ("CHS", "PCH")),),
)


def sprites_by_square(svg):
    found = {}
    for use in ET.fromstring(svg).findall(".//{*}use"):
        column, row = ((int(use.get(axis)) - RIM) // SQUARE for axis in "xy")
        found.setdefault(f"{'abcde'[column]}{row + 1}", []).append(use.get("href").split("-", 1)[1])
    return found


def test_the_terminal_board_reads_without_colour():
    assert [line.rstrip() for line in board_text(EVERYTHING).plain.splitlines()] == [
        "    a   b   c   d   e",
        " 1  C   H   S   P   E",
        " 2  c   h   x   s   p",
        " 3 [C] S/H (S)  .   .",
        " 4 [E] (C) p/H  .   .",
    ]


def test_each_square_gets_its_sprites():
    drawn = sprites_by_square(board_svg(EVERYTHING))
    assert drawn["c2"] == ["table-1", "on-x"]
    assert drawn["a3"] == ["ask-C", "edge-top", "edge-left", "on-1"]
    assert drawn["b3"] == ["ask-H", "edge-top", "on-S", "badge-H"]
    assert drawn["c4"] == ["ask-H", "edge-right", "edge-bottom", "on-p", "badge-H"]


@pytest.mark.parametrize("theme", CRAFTS)
def test_an_svg_defines_all_that_it_uses(theme):
    root = ET.fromstring(board_svg(replace(EVERYTHING, theme=theme)))
    defined = {f"#{group.get('id')}" for group in root.find("{*}defs")}
    assert {use.get("href") for use in root.findall(".//{*}use")} == defined
    assert all(name.startswith(f"#{theme}-") for name in defined)


def test_no_two_kinds_share_a_symbol_or_a_name():
    symbols = [draw("#000000", "#ffffff") for c in CRAFTS.values() for draw in c.symbols.values()]
    names = [name for craft in CRAFTS.values() for name in craft.names.values()]
    assert len(set(symbols)) == len(set(names)) == 10


def test_the_png_has_each_piece_in_its_colour():
    png = sheet_png(single(position_of(EVERYTHING)))
    pixels = np.round(255 * imread(io.BytesIO(png))).astype(np.uint8)

    def face(row, column):
        return "#" + pixels[RIM + row * SQUARE + 50, RIM + column * SQUARE + 85, :3].tobytes().hex()

    assert pixels.shape == (4 * SQUARE + 2 * RIM, 5 * SQUARE + 2 * RIM, 4)
    assert [face(0, column) for column in range(4)] == [KIND_COLOURS[kind] for kind in "CHSP"]
    assert face(2, 0) == face(3, 0) == GOLD


def test_frames_tell_the_path_the_clearing_and_the_chain():
    frames = replay_frames(rule_replay("last-target-ends-the-chain-at-two"))
    assert frames["status"] == "won"
    assert frames["steps"][0] == [30, [11, 9], [2, 3, 8, 11], "....", [], 0, [2, 3, 8, 9], 1, 100]
    assert frames["steps"][1][5:] == [1, [22, 23, 28, 29], 2, 1000, [22]]


def test_boards_and_frames_are_small_enough_for_a_page_of_thousands():
    def size(data):
        return len(json.dumps(data, separators=(",", ":")))

    replays = [replay_from_data(case) for case in read_cases("replays")[:30]]
    steps = [step for replay in replays for step in replay_frames(replay)["steps"]]
    assert size(steps) / len(steps) < 100
    assert size(board_data(replace(EVERYTHING, board=(*EVERYTHING.board, *["....."] * 9)))) < 200
