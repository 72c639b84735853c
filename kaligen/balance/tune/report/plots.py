"""Where the search of a tuning looked."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from kaligen.balance.search.aim import Goal
from kaligen.balance.subject import settings_of
from kaligen.balance.tune.outcome import Tuning
from kaligen.figures import FIGURES
from kaligen.formats.flags import Vary
from kaligen.measure.intervals import Estimate
from kaligen.report import colours, plots
from kaligen.report.document import Axes, Plot

# An axis is logarithmic if its range reaches this many times the value that was chosen.
_WIDE = 30


def result_label(tuning: Tuning) -> str:
    return "tuned" if tuning.met else "closest"


def tune_plots(tuning: Tuning) -> Iterator[Plot]:
    how = "Each dot is a point that the search tried, with its 95% interval. The aim is green."
    how += " They were tried on the edited board." * bool(tuning.effects)
    first, *others = tuning.request.aim.goals
    several = len(tuning.request.varied) > 1
    for vary in tuning.request.varied:
        yield Plot(
            f"search-{vary.key}",
            f"{_title(tuning, first).capitalize()} against {vary.key}",
            partial(_draw_setting, tuning, vary),
            how + " The other settings differ from dot to dot." * several,
            wide=not several and not others,
        )
    for index, goal in enumerate(others if tuning.tried else (), 1):
        is_length = tuning.request.aim.key_of(goal) == "mean_moves"
        yield Plot(
            "search-moves" if is_length else f"search-aim-{index + 1}",
            f"{_title(tuning, first).capitalize()} against {_title(tuning, goal)}",
            partial(_draw_goal, tuning, index),
            "Both aims are met where the green bands cross.",
        )


def _title(tuning: Tuning, goal: Goal) -> str:
    whose = f" of {goal.player.name}" * (len(tuning.request.aim.players) > 1)
    return FIGURES[goal.figure].title + whose


def _draw_setting(tuning: Tuning, vary: Vary, axes: Axes) -> None:
    def middle(settings: Mapping[str, Any]) -> float:
        value = settings[vary.key]
        if vary.choices:
            return vary.choices.index(value) if value in vary.choices else np.nan
        return float(np.mean(value))

    original, best = settings_of(tuning.request.subject), middle(tuning.best.settings)
    tried = [middle(each.settings) for each in tuning.tried]
    _draw_search(tuning, axes, tried, middle(original), best)
    plots.setting_axis(axes, vary)
    if vary.high > _WIDE * max(best, 1):
        axes.set_xscale("symlog", linthresh=1)
        ends = vary.low, vary.high, middle(original)
        axes.set_xlim(0.8 * min(ends) - 0.1, 1.3 * max(ends))
        axes.xaxis.set_major_formatter(lambda value, _: f"{value:,.0f}")
    is_range = isinstance(original[vary.key], list)
    axes.set_xlabel(vary.key + " (the middle of its range)" * is_range)


def _draw_goal(tuning: Tuning, index: int, axes: Axes) -> None:
    def value(estimate: Estimate | None) -> float:
        return estimate.value if estimate else np.nan

    goal = tuning.request.aim.goals[index]
    original = value(tuning.original.figures[index]) if tuning.original else np.nan
    tried = [value(goal.estimate(each.games)) for each in tuning.tried]
    axes.axvspan(*goal.band(), color=colours.GOOD, alpha=0.18, linewidth=0)
    _draw_search(tuning, axes, tried, original, value(tuning.best.figures[index]))
    (plots.percent_axis if goal.is_rate else plots.number_axis)(axes, "x")
    axes.set_xlabel(_title(tuning, goal))


def _draw_search(
    tuning: Tuning, axes: Axes, tried: list[float], original: float, best: float
) -> None:
    """The first goal's figure, against these places."""
    goal, empty = tuning.request.aim.goals[0], Estimate(np.nan)
    axes.axhspan(*goal.band(), color=colours.GOOD, alpha=0.18, linewidth=0)
    figures = [goal.estimate(each.games) or empty for each in tuning.tried]
    plots.points(axes, tried, figures, colours.FAINT, "tried")
    if tuning.original:
        figures = [tuning.original.figures[0] or empty]
        plots.points(axes, [original], figures, colours.INK, "original", series=1)
    colour, figures = colours.player_colour(goal.player.name), [tuning.best.figures[0] or empty]
    plots.points(axes, [best], figures, colour, result_label(tuning), series=2)
    (plots.percent_axis if goal.is_rate else plots.number_axis)(axes, "y")
    axes.set_ylabel(_title(tuning, goal))
    plots.legend(axes)
