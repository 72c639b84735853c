"""A tuning in words, plots, and the profile that it writes."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from kaligen.balance.tune import TuneRequest, Tuning
from kaligen.balance.tune.aim import WIN_RATE_TOLERANCE, Goal
from kaligen.formats.flags import Vary
from kaligen.formats.problems import printable
from kaligen.formats.profile import profile_text
from kaligen.measure.differences import independent_difference
from kaligen.measure.intervals import Estimate, binomial_rate
from kaligen.measure.performance import Performance
from kaligen.report import colours, plots, wording
from kaligen.report.document import Block, Finding, Plot, Report, Section, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def tuned_text(tuning: Tuning, name: str) -> str:
    """The profile, under comments that say where it came from."""
    request = tuning.request
    lines = [
        f"Tuned from {request.profile.name} for {_aim(request)}.",
        *(f"Changed {key}: {_change(old, new)}" for key, (old, new) in tuning.changes.items()),
        *["No setting had to change."] * (not tuning.changes),
        f"{_confirmation(tuning)}.",
        request_mark(request),
    ]
    head = "".join(f"# {printable(line)}\n" for line in lines)
    return head + profile_text(tuning.profile.with_settings({"name": name}))


def request_mark(request: TuneRequest) -> str:
    """A line by which a rerun knows its own output before it starts."""
    data = request.to_data()
    # Profiles on disk carry this hash, which was defined with these two versions.
    data["versions"] = {part: data["versions"][part] for part in ("kaligen", "generator")}
    text = json.dumps(data, sort_keys=True, allow_nan=False)
    return f"Tuning request {hashlib.sha256(text.encode('ascii')).hexdigest()[:16]}."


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
            Section("The search", [method, *_figures(tuning)]),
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


def _change(old: object, new: object) -> str:
    return f"{wording.setting(old)} -> {wording.setting(new)}"


def _place(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} {wording.setting(value)}" for key, value in settings.items())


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
        changes = [f"{key} {_change(*values)}" for key, values in tuning.changes.items()]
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
        spell: Callable[[Performance], str] = _REACHES[figure][1]
        lowest, highest = (f"{spell(end.outcome)} at {_place(end.settings)}" for end in ends)
        yield Finding(f"The {_REACHES[figure][0]} that can be reached: {lowest}, to {highest}.")
    yield Finding(f"Closest: {_place(tuning.best.settings)}, where {_result(tuning)}.")
    yield Finding(_advice(tuning))


_REACHES: dict[str, tuple[str, Callable[[Performance], str]]] = {
    "win_rate": ("range of win rates", lambda outcome: wording.rate(outcome.win_rate)),
    "moves": ("range of mean moves", lambda outcome: wording.mean(outcome.moves)),
}


def _advice(tuning: Tuning) -> str:
    aim, best = tuning.request.aim, tuning.best.outcome
    goals = {"win_rate": aim.win_rate, "moves": aim.moves}
    within_luck = True
    for figure, ends in tuning.reach.items():
        goal, estimate = goals[figure], getattr(best, figure)
        assert goal
        low, high = goal.band()
        lowest, highest = (getattr(end.outcome, figure) for end in ends)
        if high < lowest.value or low > highest.value:
            if not independent_difference(lowest, highest).is_significant:
                name = "win rate" if figure == "win_rate" else "length of a game"
                return (
                    "The aim is out of reach: within these ranges, the settings are not shown to "
                    f"change the {name}. Widen a --vary range, or vary another setting."
                )
            return "The aim is out of reach. Widen a --vary range, or vary another setting."
        within_luck &= (estimate.low or 0) <= high and low <= (estimate.high or 0)
    if within_luck:
        return "That misses by no more than luck could. Raise --count, or allow a wider band."
    if aim.moves:
        return (
            "Each aim is within reach, but no values were found that meet both. Vary another "
            "setting: targets.count changes the length of a game the most."
        )
    if any(vary.key == "spawn.rate" for vary in tuning.request.varied):
        return "The aim lies within that range, but the search missed it. Narrow the --vary ranges."
    return (
        "The aim seems to fall between two steps of these settings. "
        "Also vary one that has finer steps, such as spawn.rate."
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


def _figures(tuning: Tuning) -> Iterator[Plot]:
    reading = "Each dot is a point that the search tried, with its 95% interval. The aim is green."
    several = len(tuning.request.varied) > 1
    for vary in tuning.request.varied:
        yield Plot(
            f"search-{vary.key}",
            f"Win rate against {vary.key}",
            partial(_draw_setting, tuning, vary),
            reading + " The other settings differ from dot to dot." * several,
            wide=not several and not tuning.request.aim.moves,
        )
    if goal := tuning.request.aim.moves:
        yield Plot(
            "search-moves",
            "Win rate against game length",
            partial(_draw_moves, tuning, goal),
            "Both aims are met where the green bands cross.",
        )


def _draw_setting(tuning: Tuning, vary: Vary, axes: "Axes") -> None:
    def middle(settings: Mapping[str, Any]) -> float:
        return float(np.mean(settings[vary.key]))

    original = tuning.request.profile.settings()
    tried = [middle(each.settings) for each in tuning.tried]
    _draw_search(tuning, axes, tried, middle(original), middle(tuning.best.settings))
    plots.number_axis(axes, "x", integer=vary.whole)
    is_range = isinstance(original[vary.key], list)
    axes.set_xlabel(vary.key + " (the middle of its range)" * is_range)


def _draw_moves(tuning: Tuning, goal: Goal, axes: "Axes") -> None:
    axes.axvspan(*goal.band(), color=colours.GOOD, alpha=0.18, linewidth=0)
    original = tuning.original.moves.value if tuning.original else 0
    tried = [each.sample.value("mean_moves") for each in tuning.tried]
    _draw_search(tuning, axes, tried, original, tuning.best.outcome.moves.value)
    plots.number_axis(axes, "x")
    axes.set_xlabel("mean moves")


def _draw_search(
    tuning: Tuning, axes: "Axes", tried: list[float], original: float, best: float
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
