import csv
import json

import pytest

from kaligen import load_levels
from kaligen.formats.problems import printable
from kaligen.report.document import Finding, Gallery, GalleryBoard, Mention, Plot, Report, Section
from kaligen.report.files import report_files
from kaligen.report.page import page as page_text
from kaligen.simulate.report.explorer import explorer
from kaligen.wording import percent
from tests.report.made_up import HOSTILE, run_of, source_of, write_run_report
from tests.support import read_cases, run_in_process

NAMES = [*(name for name in HOSTILE if name.isprintable()), *(f"plain-{n}" for n in range(9))]
RANKS = [-9000, 0]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    levels = [
        level | {"name": name, "ranks": RANKS}
        for level, name in zip(read_cases("medium"), NAMES, strict=False)
    ]
    pack = folder / "pack.jsonl"
    pack.write_text("\n".join(map(json.dumps, levels)), encoding="utf-8")
    options = ["--players", "random,greedy", "--games", 50, "--jobs", 1]
    run_in_process("simulate", pack, *options, "--out", folder / "run")
    return folder / "run"


def names_shown(page):
    return page.locator("#level-table tbody button").all_text_contents()


def open_level(page, name):
    page.get_by_label("Filter by name").fill(name)
    page.locator("#level-table tbody button").first.click()


def test_the_table_sorts_both_ways_and_turns_pages(run, visit):
    with (run / "levels.csv").open(encoding="utf-8-sig", newline="") as file:
        rates = [
            float(row["win_rate"]) for row in csv.DictReader(file) if row["player"] == "greedy"
        ]
    page = visit(run / "report.html")
    for sign in (1, -1):
        page.locator("#level-table th").get_by_role("button", name="greedy").click()
        shown = names_shown(page)
        page.locator("#level-next").click()
        expected = sorted(NAMES, key=lambda name: sign * rates[NAMES.index(name)])
        assert shown + names_shown(page) == expected != NAMES


def test_the_table_filters(run, visit):
    page = visit(run / "report.html")
    page.get_by_label("Filter by name").fill("A|B")
    assert names_shown(page) == ["a|b"]
    page.get_by_label("Show").select_option("impossible")
    assert page.locator("#level-count").text_content() == "No level matches."


def test_a_filter_by_win_rate_says_whose_it_is(run, visit):
    with (run / "levels.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    page, counts = visit(run / "report.html"), {}
    for player in ("random", "greedy", "all together"):
        page.get_by_label("Show").select_option(label=f"Won under 25% by {player}")
        counts[player] = page.locator("#level-count").text_content()
    hard = sum(float(row["win_rate"]) < 0.25 for row in rows if row["player"] == "random")
    assert counts["random"].endswith(f" of {hard}")
    assert counts["greedy"] == counts["all together"] == "No level matches."


def test_each_replay_steps_to_its_stored_result(run, visit):
    lines = (run / "replays.jsonl").read_text(encoding="utf-8").splitlines()
    stored = [it for it in map(json.loads, lines) if it["level"]["name"] == NAMES[0]]
    page = visit(run / "report.html")
    open_level(page, NAMES[0])
    assert page.locator("#level-name").text_content() == NAMES[0]
    buttons = page.locator("#level-views span").last.get_by_role("button").all()
    assert len(buttons) == len(stored) >= 3
    for button, replay in zip(buttons, stored, strict=True):
        button.click()
        keys = ["ArrowRight"] * len(replay["moves"]) if replay is stored[0] else ["End"]
        for key in keys:
            page.keyboard.press(key)
        for figure in ("score", "moves"):
            shown = page.locator(f"[data-kali={figure}]").text_content()
            assert int(shown.replace(",", "").replace("\u2212", "-")) == replay["result"][figure]


def test_a_level_shows_where_its_games_got_stuck(run, visit):
    page = visit(run / "report.html")
    open_level(page, NAMES[0])
    assert page.locator("#level-board .kali-board").is_visible()
    assert page.locator(".kali-heat").count() == 0
    page.get_by_role("button", name="Where random got stuck").click()
    patterns = [row for target in read_cases("medium")[0]["targets"] for row in target["pattern"]]
    assert page.locator(".kali-heat").count() == len("".join(patterns).replace(".", ""))
    page.keyboard.press("Escape")
    assert not page.locator("#level").is_visible()


def test_it_fits_a_phone_and_every_plot_loads(run, visit, overflow):
    page = visit(run / "report.html", width=400)
    assert overflow(page) == 0
    loaded = page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)")
    assert loaded == [True] * len(list((run / "plots").iterdir()))
    open_level(page, NAMES[0])
    page.get_by_role("button", name="Solution").click()
    assert page.locator("#level").evaluate("(it) => it.scrollWidth - it.clientWidth") == 0


def test_sources_and_players_with_any_name_stay_text(tmp_path, visit, overflow):
    names = [HOSTILE[0], "w" * 200]
    sources = (source_of([100], name=name, players=HOSTILE[-3:]) for name in names)
    write_run_report(run_of(*sources), tmp_path, plots=True)
    page = visit(tmp_path / "report.html", width=400)
    assert overflow(page) == 0
    headings = page.locator("#level-table th").all_text_contents()
    assert headings[3:6] == [printable(name) for name in HOSTILE[-3:]]
    page.get_by_label("Source").select_option(label=HOSTILE[0])
    assert names_shown(page) == ["level-1"]
    open_level(page, "level-1")
    assert "left out" in page.locator("#level-caption").text_content()


def test_the_table_rounds_as_the_rest_of_the_page_does(tmp_path, visit):
    wins = [33, 17, 35, 23]
    report = Report("", sections=[Section("", [explorer(run_of(source_of(wins, 40)))])])
    (tmp_path / "report.html").write_text(page_text(report), encoding="utf-8")
    cells = visit(tmp_path / "report.html").locator("#level-table td:nth-child(3)")
    assert cells.all_text_contents() == [percent(won / 40) for won in wins]


def test_back_returns_to_the_filter_the_order_and_the_replay(run, visit):
    page = visit(run / "report.html")
    page.get_by_label("Show").select_option("replays")
    page.locator("#level-table th").get_by_role("button", name="greedy").click()
    open_level(page, "plain")
    page.get_by_role("button", name="Solution").click()
    shown, name = names_shown(page), page.inner_text("#level-name")
    page.goto("about:blank")
    page.go_back()
    assert page.input_value("#level-search") == "plain"
    assert page.input_value("#level-kind") == "replays"
    assert (names_shown(page), page.inner_text("#level-name")) == (shown, name)
    assert page.inner_text("#level-views [aria-pressed=true]") == "Solution"


def test_on_a_phone_names_stay_in_sight_and_a_replay_opens_below_the_heading(run, visit):
    page = visit(run / "report.html", width=400, height=700)
    page.locator("#levels .scrolls").evaluate("(it) => it.scrollTo(1000, 0)")
    assert page.locator("#level-table tbody button").first.bounding_box()["x"] > 0
    open_level(page, NAMES[0])
    page.get_by_role("button", name="Solution").click()
    head, board = (page.locator(it).bounding_box() for it in (".level-head", "#level .kali-board"))
    assert head["y"] + head["height"] <= board["y"] < 700 - board["height"]


def test_the_sort_parts_ties_as_the_findings_do_and_their_names_open_levels(tmp_path, visit):
    source = source_of([10, 10, 30, 10, 30], 40)
    for tally in source.tallies.values():
        tally.levels["squares_left"] = [50, 70, 20, 60, 20]
    mentions = [Mention("level-2", 0, 1), Mention("<gone>", 0, 9)]
    finding = Finding("The hardest is level-2, not level-22 or <gone>.", mentions=mentions)
    report = Report("", "", [finding], [Section("", [explorer(run_of(source))])])
    (tmp_path / "report.html").write_text(page_text(report), encoding="utf-8")
    page = visit(tmp_path / "report.html")
    order = [source.level_names[index] for index in source.hardest_first()]
    for expected in (order, order[::-1]):
        page.locator("#level-table th:nth-child(3) button").click()
        assert names_shown(page) == expected
    assert page.inner_text(".findings li") == finding.text
    page.get_by_role("link").click()
    assert page.inner_text("#level-name") == order[0] == "level-2"


def test_a_level_tells_why_its_games_were_lost_and_who_earned_its_ranks(run, visit):
    with (run / "games.csv").open(encoding="utf-8-sig", newline="") as file:
        games = [row for row in csv.DictReader(file) if row["level"] == "plain-0"]
    page = visit(run / "report.html")
    open_level(page, "plain-0")
    lost = sum(row["player"] == "random" and row["status"] != "won" for row in games)
    *shares, total = page.locator("#level-causes td:nth-child(2)").all_inner_texts()
    assert int(total) == lost and sum(int(share.rstrip("%")) for share in shares) in range(98, 103)
    assert "The board flooded" in page.inner_text("#level-causes")
    wins = [
        int(row["score"]) for row in games if (row["player"], row["status"]) == ("greedy", "won")
    ]
    shown = page.locator("#level-figures tr:last-child td").all_inner_texts()[-2:]
    assert shown == [percent(sum(score >= rank for score in wins) / 50) for rank in RANKS]
    assert shown[0] != shown[1]


def test_back_closes_the_open_level_and_closing_it_leaves_no_step_to_go_back(run, visit):
    page = visit(run / "report.html")
    open_level(page, "plain-3")
    page.go_back()
    page.wait_for_selector("#level", state="hidden")
    assert page.input_value("#level-search") == "plain-3"
    page.go_forward()
    page.wait_for_selector("#level")
    assert page.inner_text("#level-name") == "plain-3"
    page.keyboard.press("Escape")
    page.wait_for_function("!history.state.levels.level")
    assert page.evaluate("document.activeElement.textContent") == "plain-3"
    page.go_back()
    assert page.url == "about:blank"


def test_the_focus_stays_on_the_button_that_reached_the_last_page(run, visit):
    page = visit(run / "report.html")
    page.focus("#level-next")
    for _ in range(3):
        page.keyboard.press("Enter")
    assert page.inner_text("#level-count") == f"16 to {len(NAMES)} of {len(NAMES)}"
    assert page.evaluate("document.activeElement.id") == "level-next"


IS_COVERED = """() => {
  const focused = document.activeElement, box = focused.getBoundingClientRect();
  if (box.height > innerHeight / 2 || !focused.closest("section")) return false;
  const found = document.elementFromPoint(box.left + 2, box.top + Math.min(box.height / 2, 8));
  return Boolean(found?.closest("nav, .level-head, th") && !found.contains(focused)
    && !focused.contains(found)) && focused.outerHTML;
}"""


@pytest.mark.parametrize("is_open", [False, True])
def test_the_focus_never_hides_under_what_stays_put(run, visit, is_open):
    page = visit(run / "report.html", width=400, height=500)
    page.focus("#level-next")
    if is_open:
        open_level(page, NAMES[0])
        page.get_by_role("button", name="Solution").click()
        page.get_by_role("button", name="Last").focus()
    for _ in range(16 if is_open else 32):
        page.keyboard.press("Shift+Tab")
        assert not page.evaluate(IS_COVERED)


def test_on_a_phone_a_wide_plot_is_whole_and_a_board_can_be_enlarged(run, visit, tmp_path):
    plot = Plot("wide", "Wide", lambda axes: axes.plot([1, 2]), "See `kaligen solve`.", wide=True)
    boards = [GalleryBoard(level, "`a`") for level in load_levels(run.parent / "pack.jsonl")[:2]]
    files = report_files(Report("", sections=[Section("", [plot, Gallery(boards), "`b` <i>"])]))
    (tmp_path / "report.html").write_text(files["report.html"], encoding="utf-8")
    page = visit(tmp_path / "report.html", width=400)
    shown = page.locator("img").bounding_box()
    assert shown["x"] + shown["width"] <= 400
    assert shown["width"] > 0.6 * page.locator("img").evaluate("(it) => it.naturalWidth")
    board = page.get_by_role("button", name="Enlarge `a`").first
    small = board.bounding_box()["width"]
    board.press("Enter")
    assert board.bounding_box()["width"] > 2 * small
    board.press("Enter")
    assert board.bounding_box()["width"] == small
    assert page.inner_text("code") == "kaligen solve"
    assert page.inner_text("section > p") == "`b` <i>"
    assert "See `kaligen solve`." in files["report.md"] and "\\`b\\`" in files["report.md"]
