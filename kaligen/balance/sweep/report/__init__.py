"""A sweep in words and tables."""

from collections.abc import Callable, Iterator
from itertools import product

from kaligen import wording
from kaligen.balance.sweep.method import Sweep, SweepStep, Values
from kaligen.balance.sweep.report.plots import feel_plots, sweep_plots
from kaligen.engine.level import Level
from kaligen.measure.intervals import Estimate
from kaligen.report.colours import player_colours
from kaligen.report.document import Block, Cell, Finding, Link, Report, Section, Table
from kaligen.report.feel import FEEL_COLUMNS, FEEL_NOTE, FEEL_TITLE, feel_cells
from kaligen.report.warnings import warning_findings
from kaligen.store.result_kinds import SWEEP_TABLE

_MOST_CLIFFS = 4
_MOST_TIED = 3


def sweep_report(sweep: Sweep) -> Report:
    request = sweep.request
    return Report(
        f"Sweep of {wording.listed(request.keys)} on {request.subject.name}",
        _sample(sweep),
        list(_findings(sweep)),
        [
            Section("Plots", list(sweep_plots(sweep))),
            Section("Cliffs", [_cliffs_table(sweep)] if sweep.cliffs() else []),
            Section("Figures", [_points_table(sweep), Link("The same, as CSV", SWEEP_TABLE)]),
            Section(FEEL_TITLE, [*feel_plots(sweep), _feel_table(sweep, FEEL_NOTE)]),
        ],
    )


def sweep_summary(sweep: Sweep) -> list[Block]:
    is_curve = len(sweep.request.keys) == 1
    tables = (_points_table(sweep), "", _feel_table(sweep)) if is_curve else _grids(sweep)
    return [_sample(sweep), "", *tables, "", *_findings(sweep)]


def _sample(sweep: Sweep) -> str:
    request = sweep.request
    played = f"{wording.counted(request.count * request.games, 'game')} at each point"
    if not isinstance(request.subject, Level):
        levels, games = (
            wording.counted(request.count, "level"),
            wording.counted(request.games, "game"),
        )
        played = f"{levels} at each point, {games} on each"
    spawns = "" if "spawns" in request.keys else f"{request.subject.spawns} spawns, "
    return f"{played}; {spawns}seed {request.seed}. Intervals are 95%."


def _findings(sweep: Sweep) -> Iterator[Finding]:
    for player in sweep.outcomes:
        yield _extremes(sweep, player, "win_rate", "wins", wording.percent)
        if _is_of_scoring(sweep):
            yield _extremes(sweep, player, "score", "scores", wording.number)
    cliffs, steps = sweep.cliffs(), sweep.steps()
    for cliff in cliffs[:_MOST_CLIFFS]:
        yield Finding(f"Cliff: {_step(sweep, cliff)}.", "warning")
    if len(cliffs) > _MOST_CLIFFS:
        more = wording.counted(len(cliffs) - _MOST_CLIFFS, "more cliff")
        yield Finding(f"{more}, listed in the report under Cliffs.", "warning")
    if steps and not cliffs:
        yield _no_cliff(sweep, steps[0])
    if sweep.invalid:
        point, reason = next(iter(sweep.invalid.items()))
        yield Finding(
            f"No valid level at {len(sweep.invalid)} of {len(sweep.points)} points. "
            f"At {wording.settings(sweep.named(point))}: {reason}.",
            "warning",
        )
    yield from warning_findings(sweep.warnings())


def _extremes(
    sweep: Sweep, player: str, figure: str, verb: str, spell: Callable[[float], str]
) -> Finding:
    """Points whose figures read the same are named together."""
    found: dict[Values, Estimate] = {
        point: getattr(outcome, figure) for point, outcome in sweep.outcomes[player].items()
    }
    least, most = (end(found.values(), key=lambda it: it.value) for end in (min, max))
    if spell(least.value) == spell(most.value):
        return Finding(f"{player} {verb} {spell(most.value)} at every point.")

    def where(end: Estimate) -> str:
        text = spell(end.value)
        tied = [point for point, each in found.items() if spell(each.value) == text]
        names = [wording.settings(sweep.named(point)) for point in tied[:_MOST_TIED]]
        names += [f"{len(tied) - _MOST_TIED:,} more"] * (len(tied) > _MOST_TIED)
        low, high = end.low or 0, end.high or 0
        near = sum(low <= it.value <= high for point, it in found.items() if point not in tied)
        text += f", with {wording.counted(near, 'other point')} inside its interval" * bool(near)
        if len(tied) == 1:
            return f"at {names[0]} ({text})"
        return f"({text}) in a tie of {len(tied):,} points: {'; '.join(names)}"

    top, bottom = where(most), where(least)
    join = ", and least" if top.startswith("at ") else f". It {verb} least"
    return Finding(f"{player} {verb} most {top}{join} {bottom}.")


def _no_cliff(sweep: Sweep, largest: SweepStep) -> Finding:
    step = _step(sweep, largest)
    if not largest.is_sheer:
        return Finding(f"No cliff. The largest step: {step}.")
    if largest.is_small:
        advice = "There are too few games to tell: raise --count"
    else:
        advice = "The step is too wide to tell: raise --steps"
    return Finding(f"Perhaps a cliff: {step}. {advice}.", "warning")


def _move(sweep: Sweep, step: SweepStep) -> str:
    parts = [
        f"{key} {wording.setting(start)}" + f" -> {wording.setting(end)}" * (key == step.key)
        for key, start, end in zip(sweep.request.keys, step.start, step.end, strict=True)
    ]
    return " at ".join(parts if step.key == sweep.request.keys[0] else reversed(parts))


def _step(sweep: Sweep, step: SweepStep) -> str:
    change = wording.rate_change(step.change)
    return f"{_move(sweep, step)} changes {step.player}'s win rate by {change}"


def _cliffs_table(sweep: Sweep) -> Table:
    rows = [
        [cliff.player, _move(sweep, cliff), wording.rate_change(cliff.change)]
        for cliff in sweep.cliffs()
    ]
    return Table(["player", "step", "change in win rate"], rows)


def _points_table(sweep: Sweep) -> Table:
    colours = player_colours(sweep.outcomes)
    cliffs = {(cliff.player, cliff.end) for cliff in sweep.cliffs()}
    rows: list[list[str | Cell]] = []
    for player, outcomes in sweep.outcomes.items():
        for point in sweep.points:
            row: list[str | Cell] = [Cell(player, colour=colours[player])]
            row += map(wording.setting, point)
            if outcome := outcomes.get(point):
                rate = outcome.win_rate
                row.append(Cell(wording.rate(rate), colour=colours[player], bar=rate))
                row += [wording.mean(outcome.score), wording.mean(outcome.moves)]
                row.append(Cell("after a cliff" * ((player, point) in cliffs), "warning"))
            else:
                row += [*[wording.MISSING] * 3, Cell("no valid level", "warning")]
            rows.append(row)
    return Table(["player", *sweep.request.keys, "win rate", "mean score", "mean moves", ""], rows)


def _feel_table(sweep: Sweep, note: str = "") -> Table:
    colours = player_colours(sweep.outcomes)
    rows: list[list[str | Cell]] = [
        [Cell(player, colour=colours[player]), *map(wording.setting, point), *feel_cells(it.feel)]
        for player, outcomes in sweep.outcomes.items()
        for point, it in outcomes.items()
    ]
    return Table(["player", *sweep.request.keys, *map(str.lower, FEEL_COLUMNS)], rows, note=note)


def _is_of_scoring(sweep: Sweep) -> bool:
    return any(key.startswith("score.") for key in sweep.request.keys)


def _grids(sweep: Sweep) -> Iterator[Table]:
    (across_key, down_key), (across, down) = sweep.request.keys, sweep.request.axes
    figures: list[tuple[str, str, Callable[[float], str]]]
    figures = [("Win rate", "win_rate", wording.percent)]
    if _is_of_scoring(sweep):
        figures.append(("Mean score", "score", wording.number))
    for (player, outcomes), (title, figure, spell) in product(sweep.outcomes.items(), figures):
        cells = {point: spell(getattr(it, figure).value) for point, it in outcomes.items()}
        yield Table(
            [down_key, *map(wording.setting, across)],
            [
                [wording.setting(y), *(cells.get((x, y), wording.MISSING) for x in across)]
                for y in down
            ],
            f"{title} of {player}, with {across_key} across",
        )
