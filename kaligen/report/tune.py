"""A tuning in words, plots, and the profile that it writes."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from kaligen.balance.tune.aim import WIN_RATE_TOLERANCE, Goal
from kaligen.balance.tune.tuning import Shortfall, TuneRequest, Tuning
from kaligen.formats.flags import Vary
from kaligen.formats.problems import printable
from kaligen.formats.profile import profile_text
from kaligen.measure.intervals import Estimate, binomial_rate
from kaligen.report import colours, plots, wording
from kaligen.report.document import Axes, Block, Finding, Plot, Report, Section, Table

_REACHES = {"win_rate": ("win rates", wording.rate), "moves": ("mean moves", wording.mean)}
_WIDEN = "Widen a --vary range, or vary another setting."
_ADVICE: dict[Shortfall, str] = {
    "no effect": "The aim is out of reach: within these ranges, the settings are not shown to "
    f"change the {{}}. {_WIDEN}",
    "out of reach": f"The aim is out of reach. {_WIDEN}",
    "luck": "That misses by no more than luck could. Raise --count, or allow a wider band.",
    "not both": "Each aim is within reach, but no values were found that meet both. Vary another "
    "setting: targets.count changes the length of a game the most.",
    "missed": "The aim lies within that range, but the search missed it. Narrow the --vary ranges.",
    "between steps": "The aim seems to fall between two steps of these settings. "
    "Also vary one that has finer steps, such as spawn.rate.",
}


def tuned_text(tuning: Tuning, name: str) -> str:
    """The profile, under comments that say where it came from."""
    request = tuning.request
    lines = [
        f"Tuned from {request.profile.name} for {_aim(request)}.",
        *(f"Changed {key}: {wording.edit(*values)}" for key, values in tuning.changes.items()),
        *["No setting had to change."] * (not tuning.changes),
        f"{_confirmation(tuning)}.",
        request.stamp,
    ]
    head = "".join(f"# {printable(line)}\n" for line in lines)
    return head + profile_text(tuning.profile.with_settings({"name": name}))


def tune_report(tuning: Tuning) -> Report:
    request = tuning.request
    searched = sum(tried.sample.games for tried in tuning.tried)
    method = (
        f"The search played {wording.counted(searched, 'game')} at "
        f"{wording.counted(len(tuning.tried), 'point')}, each on a new level. "
        "None of them counts in the figures above."
    )
    return Report(
        f"Tuning of {request.profile.name}",
        f"For {_aim(request)}; {request.profile.spawns} spawns, seed {request.seed}. "
        "Intervals are 95%.",
        list(_findings(tuning)),
        [
            Section("Result", [_settings_table(tuning), _figures_table(tuning)]),
            Section("The search", [method, *_plots(tuning)]),
        ],
    )


def tune_summary(tuning: Tuning) -> list[Block]:
    return [_figures_table(tuning), "", *_findings(tuning)]


def _aim(request: TuneRequest) -> str:
    aim = request.aim
    text = f"{request.player.name} to win {_goal(aim.win_rate, _percent)}"
    return f"{text} in {_goal(aim.moves, _moves)} moves" if aim.moves else text


def _goal(goal: Goal, spell: Callable[[float], str]) -> str:
    band = " to ".join(map(spell, goal.band()))
    return f"{spell(goal.asked.low)} ({band})" if goal.is_point else band


def _percent(rate: float) -> str:
    return f"{round(100 * rate, 2):g}%"


def _moves(moves: float) -> str:
    return f"{round(moves, 1):,.10g}"


def _result(tuning: Tuning) -> str:
    outcome = tuning.best.outcome
    moves = f" in {wording.mean(outcome.moves)} moves" if tuning.request.aim.moves else ""
    return f"{tuning.request.player.name} wins {wording.rate(outcome.win_rate)}{moves}"


def _confirmation(tuning: Tuning) -> str:
    levels = wording.counted(tuning.best.outcome.games, "fresh level")
    return f"On {levels} with {tuning.request.profile.spawns} spawns, {_result(tuning)}"


def _findings(tuning: Tuning) -> Iterator[Finding]:
    aim = _aim(tuning.request)
    if tuning.met:
        yield Finding(f"The aim is met: {aim}. {_confirmation(tuning)}.", "good")
        changes = [f"{key} {wording.edit(*values)}" for key, values in tuning.changes.items()]
        yield Finding(f"Changed: {'; '.join(changes)}." if changes else "No setting had to change.")
        goal = tuning.request.aim.win_rate
        if goal.is_point and goal.tolerance > WIN_RATE_TOLERANCE:
            yield Finding(
                f"With so few levels, a miss of {100 * goal.tolerance:.3g} points was allowed, "
                f"not {100 * WIN_RATE_TOLERANCE:g}. A larger --count narrows that.",
                "warning",
            )
        return
    yield Finding(f"The aim is not met: {aim}.", "bad")
    for figure, ends in tuning.reach.items():
        name, spell = _REACHES[figure]
        lowest, highest = (
            f"{spell(getattr(end.outcome, figure))} at {wording.settings(end.settings)}"
            for end in ends
        )
        yield Finding(f"The range of {name} that can be reached: {lowest}, to {highest}.")
    yield Finding(f"Closest: {wording.settings(tuning.best.settings)}, where {_result(tuning)}.")
    shortfall, figure = tuning.shortfall()
    yield Finding(
        _ADVICE[shortfall].format("length of a game" if figure == "moves" else "win rate")
    )


def _settings_table(tuning: Tuning) -> Table:
    original = tuning.request.profile.settings()
    rows = [
        [
            vary.key,
            f"{wording.setting(vary.low)} to {wording.setting(vary.high)}",
            wording.setting(original[vary.key]),
            wording.setting(tuning.best.settings[vary.key]),
        ]
        for vary in tuning.request.varied
    ]
    return Table(["setting", "allowed", "original", _label(tuning)], rows)


def _label(tuning: Tuning) -> str:
    return "tuned" if tuning.met else "closest"


def _figures_table(tuning: Tuning) -> Table:
    outcomes = {"original": tuning.original, _label(tuning): tuning.best.outcome}
    rows = [
        [
            label,
            wording.rate(outcome.win_rate),
            wording.mean(outcome.moves),
            wording.mean(outcome.score),
            wording.number(outcome.games),
        ]
        for label, outcome in outcomes.items()
        if outcome
    ]
    return Table(["profile", "win rate", "mean moves", "mean score", "levels"], rows)


def _plots(tuning: Tuning) -> Iterator[Plot]:
    how = "Each dot is a point that the search tried, with its 95% interval. The aim is green."
    several = len(tuning.request.varied) > 1
    for vary in tuning.request.varied:
        yield Plot(
            f"search-{vary.key}",
            f"Win rate against {vary.key}",
            partial(_draw_setting, tuning, vary),
            how + " The other settings differ from dot to dot." * several,
            wide=not several and not tuning.request.aim.moves,
        )
    if goal := tuning.request.aim.moves:
        yield Plot(
            "search-moves",
            "Win rate against game length",
            partial(_draw_moves, tuning, goal),
            "Both aims are met where the green bands cross.",
        )


def _draw_setting(tuning: Tuning, vary: Vary, axes: Axes) -> None:
    def middle(settings: Mapping[str, Any]) -> float:
        return float(np.mean(settings[vary.key]))

    original = tuning.request.profile.settings()
    tried = [middle(each.settings) for each in tuning.tried]
    _draw_search(tuning, axes, tried, middle(original), middle(tuning.best.settings))
    plots.number_axis(axes, "x", integer=vary.whole)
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
    plots.points(axes, [best], [tuning.best.outcome.win_rate], colour, _label(tuning), series=2)
    plots.percent_axis(axes)
    axes.set_ylabel("win rate")
    plots.legend(axes)
