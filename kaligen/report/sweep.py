"""A sweep in words and tables."""

from collections.abc import Iterator

from kaligen.balance.sweep import Sweep, SweepStep
from kaligen.report import wording
from kaligen.report.colours import player_colours
from kaligen.report.document import Block, Cell, Finding, Link, Report, Section, Table
from kaligen.report.sweep_plots import sweep_plots

TABLE = "sweep.csv"

_MOST_CLIFFS = 4


def sweep_report(sweep: Sweep) -> Report:
    request = sweep.request
    return Report(
        f"Sweep of {wording.listed(request.keys)} on {request.profile.name}",
        _sample(sweep),
        list(_findings(sweep)),
        [
            Section("Plots", list(sweep_plots(sweep))),
            Section("Cliffs", [_cliffs_table(sweep)] if sweep.cliffs() else []),
            Section("Figures", [_points_table(sweep), Link("The same, as CSV", TABLE)]),
        ],
    )


def sweep_summary(sweep: Sweep) -> list[Block]:
    tables = [_points_table(sweep)] if len(sweep.request.keys) == 1 else _grids(sweep)
    return [_sample(sweep), "", *tables, "", *_findings(sweep)]


def _sample(sweep: Sweep) -> str:
    request = sweep.request
    return (
        f"{wording.counted(request.count, 'level')} at each point, "
        f"{wording.counted(request.games, 'game')} on each; {request.profile.spawns} spawns, "
        f"seed {request.seed}. Intervals are 95%."
    )


def _findings(sweep: Sweep) -> Iterator[Finding]:
    for player, outcomes in sweep.outcomes.items():
        ranked = sorted(outcomes, key=lambda point: outcomes[point].win_rate.value)
        least, most = (outcomes[point].win_rate.value for point in (ranked[0], ranked[-1]))
        if least == most:
            yield Finding(f"{player} wins {wording.percent(most)} at every point.")
            continue
        worst, best = (wording.settings(sweep.named(ranked[end])) for end in (0, -1))
        yield Finding(
            f"{player} wins most at {best} ({wording.percent(most)}), "
            f"and least at {worst} ({wording.percent(least)})."
        )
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


def _grids(sweep: Sweep) -> list[Table]:
    (across_key, down_key), (across, down) = sweep.request.keys, sweep.request.axes
    return [
        Table(
            [down_key, *map(wording.setting, across)],
            [
                [
                    wording.setting(y),
                    *(
                        wording.percent(
                            outcomes[x, y].win_rate.value if (x, y) in outcomes else None
                        )
                        for x in across
                    ),
                ]
                for y in down
            ],
            f"Win rate of {player}, with {across_key} across",
        )
        for player, outcomes in sweep.outcomes.items()
    ]
