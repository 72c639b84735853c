import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure as Canvas

from kaligen.measure.differences import independent_difference
from kaligen.measure.histogram import Histogram
from kaligen.measure.intervals import Estimate
from kaligen.measure.skill import SkillCurve, SkillPoint
from kaligen.report import images
from kaligen.report.document import Plot
from kaligen.report.markdown import markdown
from kaligen.report.terminal import show
from kaligen.simulate.report import explorer
from kaligen.simulate.report.findings import findings, run_warnings
from kaligen.simulate.report.game_plots import _bin_edges, _binned
from kaligen.simulate.report.printing import run_summary
from kaligen.simulate.report.sections import run_report
from kaligen.simulate.results import LevelVerdict, ResultChange, RunChanges
from tests.report.made_up import HOSTILE, run_of, source_of, write_run_report
from tests.support import CASES

SOLVED = LevelVerdict("solved", "a win in 9 moves was found", "a win was found")
WALLED = LevelVerdict("impossible", "knots wall in c3", "a square can never be reached")
UNKNOWN = LevelVerdict("unknown", "900 nodes found nothing", "the budget ran out")
CURVE = SkillCurve(
    30,
    10,
    (
        SkillPoint("skill=0", 0, Estimate(0.1, 0.05, 0.2), 300),
        SkillPoint("skill=1", 1, Estimate(0.8, 0.7, 0.9), 300),
        SkillPoint("planner", None, Estimate(0.95, 0.9, 0.99), 90),
    ),
    {"board": Estimate(0.2, 0.1, 0.3), "spawn_luck": Estimate(0.3), "player": Estimate(0.5)},
)


def print_run(*arguments):
    show(*run_summary(*arguments))


def sentences(run):
    return "\n".join(finding.text for finding in findings(run))


def text_of(run):
    return markdown(run_report(run, page=False))


def page_data(html):
    return json.loads(re.search(r'id="level-data">(.*?)</script>', html)[1])


def test_findings_say_how_hard_how_solvable_and_which_levels_stand_out():
    run = run_of(source_of([80, 0, 100, 20], verdicts=[SOLVED, WALLED, SOLVED, UNKNOWN]))
    found = sentences(run)
    assert found.startswith("On pack, casual wins 50% (")
    assert "2 of 4 levels (50%) are known to be solvable" in found
    assert "Proved impossible on its own seed: level-2." in found
    assert "Neither solved nor proved impossible on its own seed: level-4." in found
    assert "hardest level is level-2, won in 0% of games, and the easiest is level-3" in found
    assert "Of 200 lost games, 100% ended with no legal move" in found


def test_findings_say_how_wins_score_and_why_that_is_below_zero():
    cheap, dear = source_of([50], name="cheap"), source_of([50], name="dear")
    dear.tallies["casual"].win_scores = Histogram(np.array([-2500, 100]), np.array([30, 20]))
    found = sentences(run_of(cheap, dear, source_of([0], name="hopeless")))
    assert "The median win scores 1,300 on cheap and -2,500 on dear." in found
    assert "Most wins on dear score below zero" in found
    assert "below zero" not in sentences(run_of(cheap))


def test_levels_that_were_won_equally_often_are_not_ranked():
    assert "hardest" not in text_of(run_of(source_of([100, 100, 100]))).lower()


def test_a_tie_names_all_its_levels_in_the_order_of_the_table():
    source = source_of([20, 90, 20, 50, 90])
    source.tallies["casual"].levels["squares_left"] = [160, 10, 300, 100, 20]
    (found,) = [each for each in findings(run_of(source)) if "hardest" in each.text]
    assert found.text == (
        "The hardest levels are level-3 and level-1, each won in 20% of games, "
        "and the easiest are level-2 and level-5 (90% each)."
    )
    order = source.hardest_first()
    links = [part.index for part in found.parts() if not isinstance(part, str)]
    assert links == [order[0], order[1], order[-1], order[-2]]


def test_a_meant_move_limit_is_told_of_but_is_no_warning():
    run = run_of(source_of([80] * 50, ending="timeout"))
    assert "no spell of 30 idle moves: 20% for casual" in sentences(run) and run_warnings(run) == []


def test_luck_is_given_for_each_player_and_never_pooled():
    def shares(board, spawns):
        parts = {"board": board, "spawn_luck": spawns, "player": 1 - board - spawns}
        return {cause: Estimate(share) for cause, share in parts.items()}

    own = {"novice": shares(0.1, 0.05), "greedy": shares(0.3, 0.2), "planner": {}}
    found = sentences(run_of(source_of([50, 60], skill_curve=replace(CURVE, player_shares=own))))
    assert "luck's share in a game is 90% for novice and 70% for greedy" in found
    assert "5% for novice and 20% for greedy" in found and "to the player" not in found


def test_a_scoring_shows_only_the_parts_that_it_has():
    source = source_of([50])
    assert "Win bonus" not in text_of(run_of(source))
    source.tallies["casual"].totals.update(win_bonus=50_000, move_cost=-105_000)
    text = text_of(run_of(source))
    assert "| Chain bonus | Win bonus | Mean score |" in text and "| +500 |" in text


@pytest.mark.parametrize(
    ("source", "warning"),
    [
        (source_of([1] * 50, 2), "only 2 games per level"),
        (source_of([50] * 5, scope="population"), "Only 5 levels stand for pack"),
        (source_of([50], scope="population"), "no interval for pack"),
        (source_of([20], 40), "could be anywhere in 35-65%"),
        (source_of([90] * 50, ending="stalled"), "with no progress: 10% for casual"),
    ],
)
def test_each_reason_for_distrust_is_given_alone(source, warning):
    (found,) = run_warnings(run_of(source))
    assert warning in found.text


def test_a_sound_run_raises_no_warning():
    assert run_warnings(run_of(source_of([50] * 50, scope="population"))) == []


def test_tables_hold_the_runs_figures():
    source = source_of([75, 25], verdicts=[WALLED, SOLVED], skill_curve=CURVE)
    text = text_of(run_of(source))
    assert re.search(r"\| casual \| 50% \(.*?\) \| 2.0 \| 50% \| 0% \| -50 \| 15.0 \|", text)
    for row in (
        "| pack | 2 | 1 (50%) | 1 (50%) | 0 (0%) |",
        "| 1 | a square can never be reached | level-1: knots wall in c3 |",
        "| casual | won | 100 | 1,300 | 1,300 |",
        "| casual | lost | 100 | -1,400 | -1,400 |",
        "| casual | +1,000 | 0 | 0 | -1,050 |",
        "| planner | 90 | 95% (90-99%) |",
        "20% to the board, 30% to spawn luck and 50% to the player",
    ):
        assert row in text


@pytest.mark.parametrize(
    ("fixed", "spawns"), [([0, 0], "fresh"), ([1, 1], "fixed"), ([0, 1], "mixed")]
)
def test_the_way_of_dealing_is_named(fixed, spawns, capsys):
    run = run_of(source_of([1, 2], fixed_spawns=np.array(fixed, bool)))
    print_run(run, Path("out"))
    assert f"{spawns} spawns" in capsys.readouterr().out
    assert f"Spawns are {spawns} in pack" in text_of(run)


@pytest.mark.parametrize(
    "sources",
    [
        [source_of([0, 0, 0], ordered=True)],
        [source_of([100, 100])],
        [source_of([1], 1, scope="population")],
        [source_of([90, 20, 90], players=HOSTILE, ordered=True, skill_curve=CURVE)],
        [source_of([50], name=name) for name in HOSTILE],
    ],
    ids=["no wins", "no losses", "one game", "many players", "many sources"],
)
def test_every_plot_has_a_labelled_axis_and_a_line_on_how_to_read_it(sources):
    blocks = run_report(run_of(*sources), page=False).blocks()
    figures = [block for block in blocks if isinstance(block, Plot)]
    assert len({figure.name for figure in figures}) == len(figures) >= 5
    for figure in figures:
        figure.draw(axes := Canvas().add_subplot())
        assert figure.how_to_read and axes.get_xlabel()
        assert axes.get_ylabel() or axes.yaxis_inverted()  # named rows need no label
        assert np.isfinite([*axes.get_xlim(), *axes.get_ylim()]).all()


def test_bins_lose_no_game_and_show_no_false_peaks():
    even = Histogram.of(np.arange(-7000, 7000, 70))
    counts = _binned(even, _bin_edges([even], tail=0))
    assert len(set(counts[:-1])) == 1
    with_stragglers = even + Histogram.of(np.full(5, -1_000_000))
    edges = _bin_edges([with_stragglers], tail=1)
    assert edges[0] > -30_000
    assert _binned(with_stragglers, edges).sum() == with_stragglers.total


def test_changes_are_told_from_noise(capsys):
    def change(figure, before, after):
        return ResultChange("casual", figure, before, after, independent_difference(before, after))

    results = [
        change("win_rate", Estimate(0.72, 0.7, 0.74), Estimate(0.61, 0.59, 0.63)),
        change("mean_score", Estimate(1000, 900, 1100), Estimate(1010, 910, 1110)),
    ]
    changes = [RunChanges("pack", "old", {"spawn.rate": (2.5, [2, 3.0])}, results)]
    print_run(run_of(source_of([61])), Path("new"), [*changes, RunChanges("other", "old", {}, [])])
    printed = capsys.readouterr().out
    assert "spawn.rate: 2.5 -> [2, 3]" in printed
    assert re.search(r"win rate +72% +61% +-11 points \(-14 to -8\) +harder", printed)
    assert re.search(r"score +1,000 +1,010 .* within noise", printed)
    assert "Nothing has changed since the last run of other (old)." in printed


def test_ten_thousand_levels_fit_in_the_page(tmp_path):
    source = source_of(np.arange(10_000) % 101, players=["novice", "casual", "greedy"])
    write_run_report(run_of(source), tmp_path, plots=True)
    html = (tmp_path / "report.html").read_bytes()
    assert len(page_data(html.decode())["rows"]) == 10_000
    assert len(html) + explorer.BOARDS_ROOM + explorer.REPLAYS_ROOM < 10_000_000


def test_the_levels_give_way_to_large_plots(tmp_path, monkeypatch):
    large = images.Image(b"", bytes(800_000))
    monkeypatch.setattr(images, "render", lambda _: large)
    write_run_report(run_of(source_of(np.arange(20_000) % 101)), tmp_path, plots=True)
    html = (tmp_path / "report.html").read_bytes()
    assert len(html) < 10_000_000
    assert b"levels of middling difficulty were left out" in html


def test_a_full_page_keeps_the_extremes_and_says_what_it_left_out(monkeypatch):
    monkeypatch.setattr(explorer, "ROWS_ROOM", 1000)
    html = explorer.explorer(run_of(source_of(np.arange(101)))).html
    shown = [row[1] for row in page_data(html)["rows"]]
    assert {0, 1, 99, 100} <= set(shown) and 50 not in shown
    assert f"{101 - len(shown)} levels of middling difficulty were left out" in html


def test_a_stored_run_gives_the_same_report_again(kaligen):
    options = ["--level", 1, "--level", 2, "--games", 20, "--players", "random,greedy"]
    kaligen("simulate", CASES / "medium.jsonl", *options, "--out", "run", "--jobs", 1)
    paths = [Path("run/report.md"), Path("run/report.html"), *Path("run/plots").iterdir()]
    first = {path: path.read_bytes() for path in paths}
    for path in paths:
        path.unlink()
    kaligen("report", "run")
    assert {path: path.read_bytes() for path in paths} == first
    linked = re.findall(r"\]\((plots/.*?)\)", first[paths[0]].decode())
    assert {Path("run", link) for link in linked} == set(paths[2:])


def test_a_run_of_very_many_sources_stays_short():
    run = run_of(*(source_of([number % 101], name=f"file-{number}") for number in range(300)))
    text = text_of(run)
    assert "On file-0, one of the 3 joint hardest of 300 sources, casual wins 0%" in text
    assert "These are the first 100 of 300 rows." in text
    assert "| file-150 |" not in text
    rows = page_data(explorer.explorer(run).html)["rows"]
    assert [row[-2][0] for row in rows] == [number % 101 for number in range(300)]


def test_the_terminal_shows_the_skill_curve(tmp_path, capsys):
    print_run(run_of(source_of([50], skill_curve=CURVE)), tmp_path)
    printed = " ".join(capsys.readouterr().out.split())
    assert "planner 90 95% (90-99%)" in printed
    assert "20% to the board, 30% to spawn luck" in printed


def test_a_few_values_far_apart_get_narrow_bars():
    edges = _bin_edges([Histogram.of(np.array([3, 3, 10]))], tail=1)
    assert edges.tolist() == list(range(3, 12))
