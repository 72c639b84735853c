import threading

import pytest

from kaligen.formats.replay import load_replays
from kaligen.play.server import address_of, open_server, serve
from kaligen.play.session import Session, open_replay_folder
from kaligen.play.starts import level_start
from tests.play.boards import AWKWARD_NAME, SHAPED, WINNING_MOVES, quick_win, rescored, two_targets

# A hint may have to compile the planner first.
PATIENCE_MS = 300_000


@pytest.fixture
def sitting(tmp_path):
    """Serve some levels, and give the address."""
    running = []

    def start(*levels):
        folder = open_replay_folder(tmp_path, "tester")
        server = open_server(Session(list(map(level_start, levels)), folder))
        running.append((server, threading.Thread(target=serve, args=[server])))
        running[-1][1].start()
        return address_of(server)

    yield start
    for server, thread in running:
        server.shutdown()
        thread.join()


@pytest.fixture
def address(sitting):
    return sitting(quick_win(name=AWKWARD_NAME), two_targets(theme="tailoring"), SHAPED)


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


def test_a_first_game_shows_its_rules_then_its_points_and_rank(visit, sitting):
    page = settled(visit(sitting(rescored()), width=400, height=720))
    brief = page.locator("#brief")
    for words in ("filling each outlined target", "or after 10 moves", "Knots never move"):
        assert words in brief.inner_text()
    board = page.locator("#board").bounding_box()
    assert brief.bounding_box()["y"] < board["y"] < 720 - board["height"]
    move(page, *WINNING_MOVES)
    rows = {
        row.get_attribute("data-points"): row.locator("td").all_inner_texts()
        for row in page.locator("[data-points]").all()
    }
    assert rows == {
        "target": ["+1,000", "1,000"],
        "group": ["", "100"],
        "chain": ["+120", "120"],
        "win": ["+2,000", "2,000"],
        "spare_moves": ["+800", "800"],
        "score": ["+3,920", "4,020"],
    }
    assert figure(page, "rank") == "Rank 2 of 3 earned."


def test_a_stale_tab_is_refused_and_catches_up(visit, address, page_faults):
    first = settled(visit(address))
    move(first, "f2-d2")
    stale = settled(visit(address))
    move(first, "b1-c1")
    press(stale, "Undo")
    assert "another tab" in stale.inner_text("#problem") and figure(stale, "moves") == "2"
    assert "409" in page_faults.pop()
    press(stale, "Undo")
    assert figure(stale, "moves") == "1"


def test_no_level_is_skipped_and_a_game_is_resumed_after_a_restart(visit, address, sitting):
    page = settled(visit(address))
    move(page, "f2-d2")
    page.dblclick("#next")
    assert settled(page).input_value("#levels") == "2"
    assert page.locator("option").first.inner_text() == f"1. {AWKWARD_NAME} · resume at move 1"
    page.select_option("#levels", "1")
    assert figure(settled(page), "moves") == "1"
    later = settled(visit(sitting(SHAPED, quick_win(name=AWKWARD_NAME))))
    assert (later.input_value("#levels"), figure(later, "moves")) == ("2", "1")


def test_the_keyboard_steps_over_gaps(visit, sitting):
    page = settled(visit(sitting(SHAPED)))
    assert page.locator("[data-square]").count() == SHAPED.square_count
    visited = []
    for key in ("Tab", "ArrowDown", "ArrowRight", "ArrowUp", "ArrowRight"):
        page.keyboard.press(key)
        visited.append(page.locator(":focus").get_attribute("data-square"))
    assert visited == ["b1", "b2", "d2", "d1", "e2"]
