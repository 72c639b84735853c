"""The game page, served and exported, in both browsers, on a phone's screen."""

from contextlib import ExitStack
from dataclasses import replace

import pytest

from kaligen import calibrate, load_levels
from kaligen.formats.recordings import latest_copies
from kaligen.formats.replay import load_replays, play_replay, result_problems
from tests.browser.back_ends import TESTER, Exported, Served
from tests.browser.tabs import PHONE, ChromiumTab, FirefoxTab
from tests.play.boards import AWKWARD_NAME, SHAPED, WINNING_MOVES, quick_win, rescored, two_targets
from tests.support import CASES

PLAY_ALL = """async (games) => {
  const find = (selector) => document.querySelector(selector);
  const send = async (selector, type = "click") => {
    find(selector).dispatchEvent(new UIEvent(type));
    while (document.body.ariaBusy === "true") await new Promise((done) => setTimeout(done, 20));
  };
  const views = [];
  for (const [index, actions] of games.entries()) {
    find("#levels").value = index + 1;
    await send("#levels", "change");
    for (const action of actions) {
      if (action === "special") await send("#special");
      else for (const square of action.split("-")) await send(`[data-square=${square}]`);
      // The server's path has only its corners.
      const marks = find(".kali-marks").innerHTML.replace(/points="[^"]*"/g, "");
      const parts = [".kali-layers", "#figures", "#points", "#buttons", "[data-kali=status]"];
      const caption = index + 1 < games.length && find("#caption").textContent;
      views.push([marks, caption, ...parts.map((part) => find(part).innerHTML)]);
    }
  }
  return views;
}"""
HOLD_ANIMATIONS = """void (Element.prototype.animate = function (frames, timing) {
  const animation = new Animation(new KeyframeEffect(this, frames, timing));
  animation.pause();
  return animation;
})"""
STILL_PHONE = {**PHONE, "reduced_motion": "reduce"}
NOTE = '=1+1 "é" </b>'

in_both_browsers = pytest.mark.parametrize("program", ["chromium", "firefox"])
on_both_back_ends = pytest.mark.parametrize("kind", [Served, Exported])
# Firefox meets the server in the test of a restart.
everywhere = pytest.mark.parametrize(
    ("kind", "program"), [(Served, "chromium"), (Exported, "chromium"), (Exported, "firefox")]
)


@pytest.fixture
def program():
    return "chromium"


@pytest.fixture
def open_game(request, program, tmp_path, page_faults):
    """Gives the back end and a tab on it. A file is opened from disk with the network off."""

    def start(kind, *levels, enter=True, **options):
        back_end = kind(tmp_path, levels, **options)
        stack.callback(back_end.stop)
        if program == "firefox":
            tab = FirefoxTab(request.getfixturevalue("firefox"), back_end.address)
            stack.callback(lambda: page_faults.extend(tab.close()))
        else:
            phone = {**STILL_PHONE, "has_touch": True, "offline": kind is Exported}
            tab = ChromiumTab(request.getfixturevalue("visit")(back_end.address, **phone))
        return back_end, back_end.enter(tab) if enter else tab

    with ExitStack() as stack:
        yield start


def lessons():
    return load_levels(CASES / "lessons.jsonl")


def assert_fits(tab):
    for part in ("#board svg", "#goal", "#idea", "[data-kali=left]", "#restart", "#next"):
        assert tab.is_on_screen(part), part
    assert tab.js("document.documentElement.scrollWidth <= innerWidth")
    assert tab.of("#board", "it.clientHeight") >= 280


@everywhere
def test_a_playtest_by_touch_reaches_calibrate(open_game, kind):
    back_end, tab = open_game(kind, rescored(name=AWKWARD_NAME), two_targets(theme="tailoring"))
    assert (tab.text("h1"), tab.figure("left")) == (AWKWARD_NAME, "10")
    assert_fits(tab)
    tab.play(*WINNING_MOVES)
    assert (tab.figure("status"), tab.figure("score")) == ("Won ★★", "4,020")
    tab.tap("[data-rating='too easy']")
    tab.type("#note", NOTE)
    tab.js("scrollTo(0, 30)")
    tab.tap("#next")
    assert_fits(tab)
    tab.play(*WINNING_MOVES, "special")
    assert "Hemming" in tab.text("#key") and tab.count(".kali-marks .kali-removed") == 6
    back_end.come_back(tab)
    assert tab.of("#levels", "it.value") == "2" and tab.count(".kali-marks .kali-removed") == 6
    won, unfinished = sorted(back_end.replays(tab), key=lambda replay: len(replay.moves))
    assert (won.player, won.level.name) == (TESTER, AWKWARD_NAME)
    assert (won.moves, won.rating, won.note) == (WINNING_MOVES, "too easy", NOTE)
    assert 0 < won.times[0] < won.times[1] and unfinished.result["status"] == "playing"
    assert not any(result_problems(it, play_replay(it).result()) for it in (won, unfinished))
    back_end.replays(tab)  # A second file repeats the first.
    found = calibrate(back_end.results, games=4, jobs=1).data
    assert (found["games"], found["unfinished"], found["assisted"]) == (2, 1, 0)


@everywhere
def test_a_game_by_keyboard_with_a_hint_an_undo_and_a_restart(open_game, kind):
    back_end, tab = open_game(kind, quick_win(spawns="fixed"), SHAPED)
    tab.press("h")
    assert tab.count(".hinted") == 2
    back_end.come_back(tab)
    assert "hint used" in tab.text("#saved")
    tab.press(*["Tab"] * (3 if kind is Served else 4))
    move = [*["ArrowRight"] * 7, "ArrowDown", "Enter", "ArrowLeft", "ArrowLeft", "Enter"]
    tab.press(*move)
    assert tab.figure("score") == "30"
    tab.press("r", "Enter")
    assert tab.figure("score") == "30"
    tab.press("u")
    assert tab.figure("score") == "0"
    tab.press("r", "Tab", "Enter")
    assert "hint used" in tab.text("#saved") and "undo used" not in tab.text("#saved")
    (replay,) = back_end.replays(tab)
    assert (replay.moves, replay.used_hint, replay.used_undo) == ((), True, True)
    tab.press("n", "Tab", "Enter")
    assert tab.count("[data-square]") == SHAPED.square_count
    visited = []
    for key in ("ArrowDown", "ArrowRight", "ArrowUp", "ArrowRight"):
        tab.press(key)
        visited.append(tab.js("document.activeElement.dataset.square"))
    assert visited == ["b2", "d2", "d1", "e2"]


@on_both_back_ends
def test_a_lesson_says_its_idea_and_when_it_is_spoilt(open_game, kind):
    knot, special = lessons()
    idea = "</script><!-- ".ljust(200, "W")
    _, tab = open_game(kind, knot, replace(special, title="<b>Boom", idea=idea))
    assert tab.text("h1") == "Clear a knot" and "2\u00d72 group" in tab.text("#idea")
    assert_fits(tab)
    tab.play("d5-c5")
    assert "can no longer be won" in tab.text("#caption") and tab.of("#hint", "it.disabled")
    tab.tap("#undo")
    assert (tab.figure("status"), tab.figure("left")) == ("", "12")
    tab.tap("#next", "#confirm-yes")
    assert (tab.text("h1"), tab.text("#idea")) == ("<b>Boom", idea)
    assert tab.is_on_screen("#restart")
    tab.play("d5-e5")
    assert tab.figure("status") == ""
    tab.play("a5-b5")
    assert tab.figure("status") == "Cannot be won"
    tab.tap("#restart")
    assert (tab.figure("status"), tab.figure("left")) == ("", "8")


@on_both_back_ends
def test_without_help_there_is_no_undo_and_no_hint(open_game, kind):
    back_end, tab = open_game(kind, lessons()[0], helps=False)
    tab.press("h")
    tab.play("d5-c5")
    tab.press("u")
    assert tab.text("#caption").endswith("Restart to try again.")
    assert not tab.is_on_screen("#undo") and not tab.is_on_screen("#hint")
    (replay,) = back_end.replays(tab)
    assert (replay.moves, replay.used_hint, replay.used_undo) == (("d5-c5",), False, False)


@on_both_back_ends
def test_a_piece_shows_its_reach_and_travels_and_its_points_are_listed(open_game, kind):
    back_end, tab = open_game(kind, rescored())
    tab.tap("[data-square=b1]")
    assert "It cannot move" in tab.text("#caption") and tab.count(".destination") == 0
    tab.tap("[data-square=f2]")
    assert tab.count(".destination") == "".join(quick_win().board).count(".")
    tab.press("Escape")
    assert tab.count(".destination") == 0
    tab.page.emulate_media(reduced_motion="no-preference")
    tab.js(HOLD_ANIMATIONS)
    tab.play(WINNING_MOVES[0])
    assert tab.count(".kali-travel") == 1
    tab.js("document.getAnimations().forEach((it) => it.finish())")
    tab.wait_for("!document.querySelector('.kali-travel')")
    tab.play(WINNING_MOVES[1])
    rows = {
        row.get_attribute("data-points"): row.locator("td").all_inner_texts()
        for row in tab.page.locator("[data-points]").all()
    }
    assert rows == {
        "target": ["+1,000", "1,000"],
        "group": ["", "100"],
        "chain": ["+120", "120"],
        "win": ["+2,000", "2,000"],
        "spare_moves": ["+800", "800"],
        "score": ["+3,920", "4,020"],
    }
    assert tab.figure("rank") == "Rank 2 of 3 earned."
    tab.tap("#undo")
    endings = [(it.result["status"], it.used_undo) for it in latest_copies(back_end.replays(tab))]
    assert endings == [("won", False), ("playing", True)]


@on_both_back_ends
def test_time_with_the_page_hidden_is_not_counted(open_game, kind):
    back_end, tab = open_game(kind, quick_win())
    # The clock is the test's, so that no real time passes.
    tab.js("window.at = performance.now(), void (performance.now = () => at)")
    tab.play(WINNING_MOVES[0])
    for seconds, hidden in ((3, "true"), (500, "false")):
        tab.js(f"at += {seconds * 1000}")
        tab.js(
            f"void Object.defineProperty(document, 'hidden', {{value: {hidden}, configurable: 1}})"
        )
        tab.js("document.dispatchEvent(new Event('visibilitychange'))")
    tab.js("at += 4000")
    tab.play(WINNING_MOVES[1])
    first, second = back_end.replays(tab)[0].times
    assert second - first == pytest.approx(7, abs=0.02)


@on_both_back_ends
def test_a_stale_tab_is_refused_and_catches_up(open_game, kind, page_faults):
    back_end, stale = open_game(kind, rescored())
    stale.play("f2-d2")
    other = stale.page.context.new_page()
    other.goto(back_end.address)
    ChromiumTab(other).play("b1-c1")
    if kind is Exported:
        stale.wait_for("Object.values(localStorage).join().includes('b1-c1')")
    stale.tap("#undo")
    assert "another tab" in stale.text("#problem") and stale.figure("left") == "8"
    assert kind is Exported or "409" in page_faults.pop()
    stale.tap("#undo")
    assert (stale.figure("left"), stale.text("#problem")) == ("9", "")


@pytest.mark.parametrize("program", ["firefox"])
def test_an_open_tab_carries_on_after_the_server_is_restarted(open_game, page_faults):
    served, tab = open_game(Served, SHAPED, quick_win())
    tab.tap("#next", "#confirm-yes")
    tab.play(WINNING_MOVES[0])
    served.stop()
    tab.tap("#hint")
    assert "has stopped" in tab.text("#problem")
    assert "Thinking" not in tab.text("#caption") and tab.text("#saved") == ""
    served.start()
    tab.wait_for("!document.querySelector('#problem').textContent")
    served.stop()
    served.start()
    tab.play(WINNING_MOVES[1])
    assert tab.figure("status") == "Won"
    assert [replay.moves for replay in served.replays(tab)] == [WINNING_MOVES]
    assert all("Failed to load" in fault for fault in page_faults)
    page_faults.clear()


@in_both_browsers
def test_two_playtests_in_one_browser_do_not_mix(open_game, tmp_path):
    exported, tab = open_game(Exported, quick_win(), SHAPED, SHAPED)
    assert tab.count("option:disabled") == 2
    tab.play(*WINNING_MOVES)
    assert tab.count("option:disabled") == 1
    # Both are opened from one path, since a browser may keep each file's storage apart by itself.
    Exported(tmp_path, [quick_win(), SHAPED, SHAPED], name="round two.html")
    tab.reload()
    exported.enter(tab).play(WINNING_MOVES[0])
    assert [len(replay.moves) for replay in exported.replays(tab)] == [1]
    Exported(tmp_path, [quick_win(), SHAPED, SHAPED])
    tab.reload()
    assert [len(replay.moves) for replay in exported.replays(tab)] == [2]


@pytest.mark.parametrize(
    "fault",
    [
        "Storage.prototype.setItem = () => { throw new Error('full') }",
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error('forbidden') } })",
    ],
)
def test_a_browser_that_stores_nothing_says_so_and_plays_on(open_game, fault):
    exported, tab = open_game(Exported, quick_win(), enter=False)
    tab.page.add_init_script(fault)
    tab.reload()
    exported.enter(tab).play(*WINNING_MOVES)
    assert "will not store" in tab.text("#problem") and tab.is_on_screen("#restart")
    assert [replay.moves for replay in exported.replays(tab)] == [WINNING_MOVES]


def test_results_go_to_the_share_sheet_with_the_games_of_each_tester(open_game):
    _, tab = open_game(Exported, quick_win())
    tab.js("void (navigator.canShare = () => true)")
    tab.js("void (navigator.share = async ({ files }) => (window.shared = files[0]))")
    tab.play(WINNING_MOVES[0])
    tab.tap("#save", "#change-tester")
    tab.press(*"Bo", "Enter")
    tab.play(*WINNING_MOVES)
    tab.tap("#save", "#share")
    assert tab.text("#results-count") == f"2 games, played by Bo and {TESTER}."
    assert tab.js("shared.name").endswith(".jsonl") and tab.js("shared.text()").count("\n") == 2
    tab.js("void (navigator.share = () => Promise.reject(new DOMException('', 'NotAllowedError')))")
    assert tab.download("#share")[1].count(b"\n") == 2


def test_the_file_shows_the_same_as_the_server(visit, tmp_path):
    """Recorded cases of the rules, compared after each action."""
    replays = [it for it in load_replays(CASES / "rules.jsonl") if len(it.moves) > 1]
    levels = [replace(it.level, seed=it.seed, spawns="fixed") for it in replays]
    served = Served(tmp_path / "served", levels)
    views = []
    try:
        for back_end in (served, Exported(tmp_path, levels)):
            tab = back_end.enter(ChromiumTab(visit(back_end.address, **STILL_PHONE)))
            views.append(tab.page.evaluate(PLAY_ALL, [replay.moves for replay in replays]))
    finally:
        served.stop()
    assert len(views[0]) == sum(len(replay.moves) for replay in replays) > 15
    assert views[0] == views[1]
