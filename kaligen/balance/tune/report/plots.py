"""Where the search of a tuning looked."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from kaligen.balance.subject import settings_of
from kaligen.balance.tune.aim import Goal
from kaligen.balance.tune.outcome import Tuning
from kaligen.formats.flags import Vary
from kaligen.measure.intervals import Estimate, binomial_rate
from kaligen.report import colours, plots
from kaligen.report.document import Axes, Plot

# An axis is logarithmic if its range reaches this many times the value that was chosen.
_WIDE = 30


def result_label(tuning: Tuning) -> str:
    return "tuned" if tuning.met else "closest"


def tune_plots(tuning: Tuning) -> Iterator[Plot]:
    how = "Each dot is a point that the search tried, with its 95% interval. The aim is green."
    how += " They were tried on the edited board." * bool(tuning.effects)
    several = len(tuning.request.varied) > 1
    for vary in tuning.request.varied:
        yield Plot(
            f"search-{vary.key}",
            f"Win rate against {vary.key}",
            partial(_draw_setting, tuning, vary),
            how + " The other settings differ from dot to dot." * several,
            wide=not several and not tuning.request.aim.moves,
        )
    if tuning.tried and (goal := tuning.request.aim.moves):
        yield Plot(
            "search-moves",
            "Win rate against game length",
            partial(_draw_moves, tuning, goal),
            "Both aims are met where the green bands cross.",
        )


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


def _draw_moves(tuning: Tuning, goal: Goal, axes: Axes) -> None:
    axes.axvspan(*goal.band(), color=colours.GOOD, alpha=0.18, linewidth=0)
    original = tuning.original.moves.value if tuning.original else 0
    tried = [each.sample.value("mean_moves") for each in tuning.tried]
    _draw_search(tuning, axes, tried, original, tuning.best.outcome.moves.value)
    plots.number_axis(axes, "x")
    axes.set_xlabel("mean moves")


def _draw_search(
    tuning: Tuning, axes: Axes, tried: list[float], original: float, best: float
) -> None:
    axes.axhspan(*tuning.request.aim.win_rate.band(), color=colours.GOOD, alpha=0.18, linewidth=0)
    rates: list[Estimate] = [binomial_rate(t.sample.wins, t.sample.games) for t in tuning.tried]
    plots.points(axes, tried, rates, colours.FAINT, "tried")
    if tuning.original:
        plots.points(
            axes, [original], [tuning.original.win_rate], colours.INK, "original", series=1
        )
    colour = colours.player_colour(tuning.request.player.name)
    plots.points(
        axes, [best], [tuning.best.outcome.win_rate], colour, result_label(tuning), series=2
    )
    plots.percent_axis(axes)
    axes.set_ylabel("win rate")
    plots.legend(axes)
