import threading

import pytest

from kaligen.formats.replay import load_replays
from kaligen.play.server import address_of, open_server, serve
from kaligen.play.session import Session, open_replay_folder
from kaligen.play.starts import level_start
from tests.play.boards import AWKWARD_NAME, WINNING_MOVES, quick_win, two_targets

# A hint may have to compile the planner first.
PATIENCE_MS = 300_000


@pytest.fixture
def address(tmp_path):
    levels = [quick_win(name=AWKWARD_NAME), two_targets(theme="tailoring")]
    server = open_server(
        Session(list(map(level_start, levels)), open_replay_folder(tmp_path, "tester"))
    )
    thread = threading.Thread(target=serve, args=[server])
    thread.start()
    yield address_of(server)
    server.shutdown()
    thread.join()


def settled(page):
    page.wait_for_selector("body[aria-busy=false]", timeout=PATIENCE_MS)
    return page


def click(page, *squares):
    for square in squares:
        page.click(f"[data-square={square}]")
    settled(page)


def move(page, *moves):
    click(page, *(square for each in moves for square in each.split("-")))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settled(page)


def figure(page, name):
    return page.locator(f"[data-kali={name}]").inner_text()


@pytest.mark.parametrize("width", [1280, 400])
def test_a_level_is_won_by_clicking(visit, address, overflow, tmp_path, width):
    page = settled(visit(address, width=width))
    assert page.locator("h1").inner_text() == AWKWARD_NAME
    move(page, *WINNING_MOVES)
    assert (figure(page, "status"), figure(page, "score")) == ("Won", "1,960")
    assert overflow(page) == 0
    (replay,) = load_replays(tmp_path / "tester")
    assert (replay.moves, replay.result["status"]) == (WINNING_MOVES, "won")


def test_a_piece_shows_where_it_can_go(visit, address):
    page = settled(visit(address))
    click(page, "b1")
    assert "It cannot move" in page.inner_text("#caption")
    assert page.locator(".destination").count() == 0
    click(page, "f2")
    assert page.locator(".destination").count() == "".join(quick_win().board).count(".")
    page.keyboard.press("Escape")
    assert settled(page).locator(".destination").count() == 0


def test_undo_hint_restart_next_and_special(visit, address):
    page = settled(visit(address))
    move(page, "f2-f1")
    press(page, "Undo")
    assert figure(page, "moves") == "0" and "undo used" in page.inner_text("#saved")
    press(page, "Hint")
    assert page.locator(".hinted").count() == 2
    move(page, page.inner_text("#caption").removeprefix("Hint: ").rstrip("."))
    assert figure(page, "moves") == "1" and "hint used" in page.inner_text("#saved")
    press(page, "Restart")
    assert figure(page, "moves") == "0"
    press(page, "Next level")
    assert "Hemming" in page.inner_text("#key") and page.is_disabled("#special")
    move(page, *WINNING_MOVES)
    press(page, "Special move")
    assert page.locator(".kali-marks .kali-removed").count() == 6


def test_a_move_by_keyboard(visit, address):
    page = settled(visit(address))
    for key in [
        "Tab",
        *["ArrowRight"] * 7,
        "ArrowDown",
        "Enter",
        "ArrowLeft",
        "ArrowLeft",
        "Enter",
    ]:
        page.keyboard.press(key)
    assert figure(settled(page), "score") == "30"
