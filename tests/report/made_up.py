"""Runs whose figures are chosen, so that a report can be held to them."""

from collections import Counter

import numpy as np

from kaligen.measure.histogram import Histogram
from kaligen.measure.tally import Tally
from kaligen.simulate.report.sections import run_report_files
from kaligen.simulate.results import Run, SourceRun
from kaligen.store.output import Output

HOSTILE = [
    "<script>alert(1)</script>",
    "$5_$",
    "=1+1",
    "a|b",
    "木工",
    "[red]x[/red]",
    "_under_",
    "../x",
    "bell\a\x1b[31m",
    '"><img src=x>',
]


def repeated(value, times):
    return Histogram(np.array([value]), np.array([times])) if times else Histogram()


def tally_of(wins, games, ending="stuck"):
    """Wins take 10 moves and score 1,300. Losses take 20, score -1,400 and miss by 2 squares."""
    wins = np.asarray(wins)
    tally, losses = Tally.empty(len(wins)), games - wins
    won, lost = int(wins.sum()), int(losses.sum())
    tally.levels["games"], tally.levels["won"], tally.levels[ending] = games, wins, losses
    if ending == "stalled":
        ending, tally.levels["timeout"] = "timeout", losses
    for name, in_a_win, in_a_loss in (("score", 1300, -1400), ("moves", 10, 20)):
        moments = tally.moments[name]
        moments["count"], moments["sum"][:, 0] = games, in_a_win * wins + in_a_loss * losses
        moments["squares"][:, 0] = in_a_win**2 * wins + in_a_loss**2 * losses
    tally.totals = Counter(target_points=2000 * won, move_cost=700 * won + 1400 * lost)
    tally.totals["chains_1"] = won
    tally.win_scores, tally.loss_scores = repeated(1300, won), repeated(-1400, lost)
    tally.win_moves, tally.squares_left = repeated(10, won), repeated(2, lost)
    tally.specials_used = repeated(0, won + lost)
    setattr(tally, f"{ending}_moves", repeated(20, lost))
    return tally


def source_of(wins, games=100, *, name="pack", players=("casual",), ending="stuck", **fields):
    usual = {
        "scope": "these_levels",
        "fixed_spawns": np.zeros(len(wins), bool),
        "ordered": False,
        "description": {},
        "level_names": [f"level-{number + 1}" for number in range(len(wins))],
        "tallies": {player: tally_of(wins, games, ending) for player in players},
    }
    return SourceRun(name=name, **usual | fields)


def run_of(*sources):
    tallies = sources[0].tallies
    games = next(iter(tallies.values())).games_per_level
    return Run(0, games, {player: {} for player in tallies}, list(sources), {"kaligen": "1"}, {})


def write_run_report(run, folder, plots):
    with Output() as output:
        output.folder(folder, "trial").write(run_report_files(run, plots))
