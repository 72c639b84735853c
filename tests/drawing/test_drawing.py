import io
import json
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.image import imread

from kaligen.drawing.browser import board_data, replay_frames
from kaligen.drawing.layout import gallery, single
from kaligen.drawing.marks import SquareMark
from kaligen.drawing.position import position_of, square_number
from kaligen.drawing.raster import sheet_pixels, sheet_png
from kaligen.drawing.sprites import GOLD, KIND_COLOURS, RIM, SQUARE, TARGET_PAPERS
from kaligen.drawing.svg import board_svg
from kaligen.drawing.text import board_text
from kaligen.drawing.themes import CRAFTS
from kaligen.engine.game import Game
from kaligen.engine.level import Level, Target
from kaligen.formats.replay import replay_from_data
from tests.play.boards import SHAPED, WINNING_MOVES, rule_replay, two_targets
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
    assert drawn["a3"] == ["table-0", "ask-C", "on-1"]
    assert drawn["b3"] == ["table-1", "ask-H", "on-S", "badge-H"]
    assert drawn["c4"] == ["table-1", "ask-H", "on-p", "badge-H"]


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


def test_frames_agree_with_the_game_played_step_by_step(monkeypatch):
    monkeypatch.setattr("kaligen.drawing.frames._ACTIONS_AT_ONCE", 7)
    for case in [*read_cases("replays")[::8], *read_cases("gaps")[::8]]:
        replay = replay_from_data(case)
        game, told = Game(replay.level, replay.seed), replay_frames(replay)
        codes = list(told["board"]["codes"])
        for action, frame, scored in zip(replay.moves, told["steps"], told["scored"], strict=True):
            step, (score, path, changed, letters, *_) = game.play(action), [*frame, *[[]] * 4]
            for square, letter in zip(changed, letters, strict=True):
                codes[square] = letter
            assert "".join(codes) == board_data(game)["codes"]
            assert (score or 0, scored) == (game.score, step.scored)
            squares = [square_number(name, replay.level.width) for name in step.path]
            assert path == [square for square in squares if square in path]
            assert path[:1] + path[-1:] == squares[:1] + squares[-1:]


def test_boards_and_frames_are_small_enough_for_a_page_of_thousands():
    def size(data):
        return len(json.dumps(data, separators=(",", ":")))

    replays = [replay_from_data(case) for case in read_cases("replays")[:30]]
    steps = [step for replay in replays for step in replay_frames(replay)["steps"]]
    assert size(steps) / len(steps) < 100
    assert size(board_data(replace(EVERYTHING, board=(*EVERYTHING.board, *["....."] * 9)))) < 500


def test_a_gap_is_blank_in_text_and_has_no_sprite():
    assert board_text(SHAPED).plain.splitlines()[1].rstrip() == " 1      C   .   ."
    assert sprites_by_square(board_svg(SHAPED)).keys() == {
        f"{'abcde'[column]}{row + 1}"
        for row, line in enumerate(SHAPED.board)
        for column, letter in enumerate(line)
        if letter != "_"
    }


def test_one_sees_through_every_gap_and_through_no_square():
    for case in read_cases("gaps"):
        level = replay_from_data(case).level
        if max(level.width, level.height) <= 8:
            alpha = sheet_pixels(single(position_of(level)), 0.5)[..., 3]
            first, step = (RIM + SQUARE // 2) // 2, SQUARE // 2
            clear = alpha[first::step, first::step][: level.height, : level.width] == 0
            assert clear.tolist() == [[letter == "_" for letter in row] for row in level.board]


def test_targets_that_touch_have_wood_between_them_and_papers_of_their_own():
    pixels = sheet_pixels(single(position_of(SHAPED)), 1)

    def colour(x, y):
        return "#" + pixels[RIM + y, RIM + x, :3].tobytes().hex()

    assert (colour(100, 400), colour(300, 400)) == TARGET_PAPERS[:2]
    assert colour(200, 400) not in TARGET_PAPERS and pixels[RIM + 400, RIM + 202, 0] > 150


def test_a_target_keeps_its_paper_when_its_neighbour_is_finished():
    game = Game(two_targets())
    before = position_of(game).papers
    for move in WINNING_MOVES:
        game.play(move)
    assert (before, position_of(game).papers) == ((0, 1), (1,))


@pytest.mark.parametrize(("boards", "columns"), [(2, 2), (4, 2), (7, 4), (60, 10)])
def test_a_sheet_fills_its_rows_and_no_boards_overlap(boards, columns):
    sheet = gallery([("level", position_of(SHAPED))] * boards)
    across, down = (sorted({getattr(slot, axis) for slot in sheet.slots}) for axis in "xy")
    side = 5 * SQUARE + 2 * RIM
    assert len(across) == columns
    assert min(*np.diff([*across, sheet.width]), *np.diff([*down, sheet.height])) > side


def test_a_marks_label_stays_text():
    marks = [SquareMark(["b1"], "<&>", "bad", 1), SquareMark(["a4", "b4"])]
    assert "<&>" in [text.text for text in ET.fromstring(board_svg(SHAPED, marks)).iter()]


def test_levels_and_games_draw_themselves_in_a_notebook():
    game = Game(replace(SHAPED, name="<b>&"))
    game.play("b1-c1")
    for subject, caption in [(game.level, "<b>&"), (game, "playing: score -70, 1 move")]:
        drawn = subject._repr_svg_()
        assert sprites_by_square(drawn) == sprites_by_square(board_svg(subject))
        assert caption in [text.text for text in ET.fromstring(drawn).iter()]
    assert replace(SHAPED, board=("?",))._repr_svg_() is None
