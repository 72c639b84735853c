import json
import re
from pathlib import Path

import pytest

from kaligen.formats.replay import make_replay, play_replay, replay_from_data, replay_to_data
from kaligen.report.board.svg import board_svg
from tests.play.boards import AWKWARD_NAME, WINNING_MOVES, two_targets
from tests.support import read_cases

DRAWN = """[...document.querySelectorAll(".kali-viewer .kali-layers use")].map(
    (use) => ["href", "x", "y"].map((name) => use.getAttribute(name).replace("#kali-", "#")))"""


@pytest.fixture
def watch(kaligen, visit):
    def open_viewer(*replays, **options):
        lines = "".join(json.dumps(replay_to_data(replay)) + "\n" for replay in replays)
        Path("games.jsonl").write_text(lines, encoding="utf-8")
        kaligen("replay", "games.jsonl", "--out", "game.html")
        return visit(Path("game.html"), **options)

    return open_viewer


@pytest.fixture
def eventful():
    level = two_targets(name=AWKWARD_NAME, theme="tailoring")
    return make_replay(level, 7, [*WINNING_MOVES, "special", "c6-a1"], player="<i>me")


def figure(page, name):
    return page.locator(f"[data-kali={name}]").inner_text()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_replays_end_on_their_stored_result_drawn_as_the_svg_draws_it(watch):
    replays = [replay_from_data(case) for case in read_cases("edges") + read_cases("replays")[::12]]
    page = watch(*replays)
    for index, replay in enumerate(replays):
        page.select_option("select", index=index)
        page.locator(".kali-viewer").press("End")
        shown = page.locator("dd[data-kali]").all_inner_texts()
        game, stored = play_replay(replay), replay.result
        wanted = [stored["score"], stored["moves"], stored["targets_left"], game.chain]
        assert shown == [f"{value:,}" for value in (*wanted, stored["specials"])]
        in_svg = re.findall(r'<use href="(.+?)" x="(\d+)" y="(\d+)"', board_svg(game))
        assert page.evaluate(DRAWN) == list(map(list, in_svg))


def test_each_step_shows_what_it_did(watch, eventful):
    page = watch(eventful)

    def marks():
        kinds = ("path", "cleared", "removed", "spawned")
        return [page.locator(f".kali-marks .kali-{kind}").count() for kind in kinds]

    for expected, caption in [
        ([1, 4, 0, 0], "f2-d2. Cleared 4 squares for 100 points."),
        ([1, 4, 0, 0], "Link 2 of a chain"),
        ([0, 0, 6, 0], "Special move: 6 pieces removed."),
        ([1, 0, 0, 3], "c6-a1. 3 pieces spawned."),
    ]:
        press(page, "Forward")
        assert marks() == expected
        assert caption in page.locator(".kali-caption").inner_text()
    assert figure(page, "status") == "Unfinished"


def test_it_steps_and_scrubs_by_keyboard_and_mouse(watch, eventful):
    page = watch(eventful)
    for key, score in [
        ("ArrowRight", "30"),
        ("End", "1,890"),
        ("ArrowLeft", "1,960"),
        ("Home", "0"),
    ]:
        page.keyboard.press(key)
        assert figure(page, "score") == score
    page.get_by_role("slider").click()
    assert (figure(page, "moves"), figure(page, "chain")) == ("2", "2")
    page.keyboard.press("ArrowLeft")
    assert figure(page, "moves") == "1"


def test_play_runs_to_the_end_and_stops(watch, eventful):
    page = watch(eventful)
    page.clock.install()
    press(page, "Play")
    page.clock.run_for(10_000)
    assert figure(page, "score") == "1,890"
    assert page.get_by_role("button", name="Play").is_visible()


def test_it_fits_a_phone_with_names_as_text_and_its_themes_key(watch, eventful, overflow):
    page = watch(eventful, width=400)
    assert overflow(page) == 0
    assert page.locator(".kali-board").bounding_box()["width"] > 340
    assert page.locator("h1").inner_text() == AWKWARD_NAME
    assert "<i>me" in page.locator(".subtitle").inner_text()
    assert "Hemming" in page.locator(".replay-key").inner_text()
