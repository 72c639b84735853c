import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from kaligen.drawing.svg import board_svg
from kaligen.formats.replay import (
    TurningPoint,
    make_replay,
    play_replay,
    replay_from_data,
    replay_to_data,
)
from tests.play.boards import AWKWARD_NAME, WINNING_MOVES, rescored, two_targets
from tests.support import read_cases

DRAWN = """[...document.querySelectorAll(".kali-viewer .kali-layers use")].map(
    (use) => ["href", "x", "y"].map((name) => use.getAttribute(name).replace("#kali-", "#")))"""
OUTLINES = """[...new Set([...document.querySelectorAll(".kali-viewer .kali-layers > path")].map(
    (path) => path.getAttribute("d")))]"""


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
    cases = read_cases("edges") + read_cases("replays")[::24]
    cases += read_cases("gaps")[1::10] + read_cases("scores")[::10]
    replays = list(map(replay_from_data, cases))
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
        top, *papers = page.evaluate(OUTLINES)
        assert f'd="{top}"' in board_svg(game) and all(d in board_svg(game) for d in papers)
        assert len(papers) == stored["targets_left"]
        assert page.inner_text("[data-points=score] td:last-child") == f"{stored['score']:,}"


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


def test_a_win_shows_its_bonuses_and_rank_only_at_its_end(watch):
    page = watch(make_replay(rescored(), 7, WINNING_MOVES))
    assert page.locator(".kali-earned").count() == 0
    page.keyboard.press("End")
    caption = page.inner_text(".kali-caption")
    assert "Link 2 of a chain adds 120." in caption and "Spare moves add 800." in caption
    assert page.locator(".kali-earned").all_inner_texts() == ["★ 2,000", "★★ 4,000"]


def test_the_turning_point_shows_both_moves_on_the_position_before_it(watch, eventful):
    point = TurningPoint(2, 0.8, 0.25, "b1-c1", 0.9, "<b>planner")
    page = watch(replace(eventful, turning_point=point))
    arrows = page.locator(".kali-marks :is(.kali-played, .kali-better)")
    assert arrows.count() == 0
    press(page, "Go to the turning point")
    assert (arrows.count(), figure(page, "moves")) == (2, "1")
    assert "<b>planner would have played b1-c1, for 90%." in page.inner_text(".kali-turning")
    played = eventful.moves[1]
    assert page.inner_text(".kali-counter").startswith("Before action 2 of")
    assert (
        page.inner_text(".kali-caption") == f"The turning point, {played}, is about to be played."
    )
    for button, action in (("Back", 1), ("Forward", 2)):
        press(page, button)
        assert page.inner_text(".kali-counter").startswith(f"Action {action} of")
        assert page.inner_text(".kali-caption").startswith(eventful.moves[action - 1])
        assert arrows.count() == 0


def test_the_arrows_work_the_replay_that_was_picked_and_back_returns_to_it(watch, eventful):
    page = watch(eventful, make_replay(rescored(), 7, WINNING_MOVES), eventful)
    page.focus("select")
    for key in ("ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    picked = page.locator("select").evaluate
    assert (picked("(list) => list.selectedIndex"), figure(page, "score")) == (1, "100")
    page.goto("about:blank")
    page.go_back()
    assert picked("(list) => list.selectedIndex") == 1
    assert page.inner_text(".kali-caption") == "This game has 2 actions."
