"""From an exported playtest to the report on it, whose links open the games."""

from kaligen import calibrate
from tests.browser.back_ends import TESTER, Exported
from tests.browser.tabs import PHONE, ChromiumTab
from tests.play.boards import AWKWARD_NAME, WINNING_MOVES, rescored, two_targets

NOTE = '=1+1 "é" <img src=x>'


def test_the_report_on_a_playtest_shows_notes_and_games(visit, tmp_path):
    levels = [rescored(name=AWKWARD_NAME), two_targets(name="second")]
    playtest = Exported(tmp_path, levels)
    tab = playtest.enter(ChromiumTab(visit(playtest.address, **PHONE, has_touch=True)))
    tab.play(*WINNING_MOVES)
    tab.tap("[data-rating='too easy']")
    tab.type("#note", NOTE)
    tab.tap("#next")
    tab.play(WINNING_MOVES[0])
    playtest.replays(tab)
    result = calibrate(playtest.results, levels=levels, games=4, jobs=1)
    first, second = result.data["playtest"]
    assert (first["wins"], first["too_easy"], second["attempts"]) == (1, 1, 1)
    assert first["minutes"] > 0
    report = result.write(tmp_path / "fit")
    page = visit(report)
    assert page.get_by_role("cell", name=NOTE).count() == 1
    chosen = page.locator(".replays select")
    page.get_by_role("link", name=f"{TESTER} 1 (unfinished)").click()
    page.wait_for_function("document.querySelector('.replays select').selectedIndex === 1")
    assert 0 <= chosen.bounding_box()["y"] < 450
    chosen.select_option(index=0)
    page.get_by_role("link", name=f"{TESTER} 1 (unfinished)").click()
    assert chosen.evaluate("it => it.selectedIndex") == 1
    linked = visit(f"{report.as_uri()}#game-2").locator(".replays select")
    assert linked.evaluate("it => it.selectedIndex") == 1
