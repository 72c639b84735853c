"""A funnel in words, tables and plots."""

from collections.abc import Iterator
from functools import partial

from kaligen import wording
from kaligen.balance.funnel.file import Audience
from kaligen.balance.funnel.method import EASING, Funnel, FunnelLevel, Leak
from kaligen.balance.funnel.offsets import assumptions, offset_spread
from kaligen.report import colours, plots
from kaligen.report.document import Axes, Block, Cell, Finding, Plot, Report, Section, Table
from kaligen.report.warnings import warning_findings
from kaligen.store.result_kinds import FUNNEL_TABLE

_MOST_LEVEL_ROWS = 200
_STAYING, _QUITTING, _BORED = colours.SERIES[0], colours.SERIES[2], colours.FAINT
_MEANINGS = {
    "skill.mean": "the average player's skill at the first level",
    "skill.spread": "how much players differ in skill",
    "patience.median": "losses on one level before a typical player leaves",
    "patience.spread": "how much players differ in patience",
    "learning": "skill gained with each level won",
    "boredom": "the chance of leaving after any win",
}


def funnel_summary(funnel: Funnel) -> list[Block]:
    return [*_findings(funnel), _leaks_table(funnel)]


def funnel_report(funnel: Funnel) -> Report:
    source = funnel.request.source
    levels, games = wording.counted(len(source), "level"), wording.counted(funnel.games, "game")
    staying = Plot(
        "funnel",
        "Who is still playing",
        partial(_draw_funnel, funnel),
        "The share of all who started that passes each level. The band is a 95% interval for "
        + (
            "the bots' luck and the levels' offsets: it takes the rest of the audience as given."
            if funnel.request.audience.offsets
            else "the bots' luck alone: it takes the audience as given."
        ),
        wide=True,
    )
    leaving = Plot(
        "leaving",
        "Where they leave",
        partial(_draw_leaving, funnel),
        "As shares of all who started. A late level can lose few players because only the "
        "strong and patient get there.",
        wide=True,
        height=2.8,
    )
    moved = [
        Plot(
            key.partition(".")[0],
            f"If their {key.partition('.')[0]} differs",
            partial(_draw_scenarios, funnel, key),
            "The share that finishes, with all else unchanged. The black dot marks this audience.",
        )
        for key in ("skill.mean", "patience.median")
    ]
    offsets = ", apart from the offsets" * bool(funnel.request.audience.offsets)
    caution = (
        "Only the bots' win rates are measured. All below is assumed, and so is this: that "
        f"people find the same levels hard as bots do{offsets}, play in order, retry until they "
        "win or leave, and gain nothing from having tried a level before. kaligen has been tested "
        "on no games of Kali by people."
    )
    return Report(
        f"Funnel of {source.name}",
        f"{levels}; {games} by bots; seed {funnel.request.seed}",
        list(_findings(funnel)),
        [
            Section("", [staying, leaving, _leaks_table(funnel)]),
            Section("Assumptions", [caution, _assumptions_table(funnel), *moved]),
            Section("Levels", [_levels_table(funnel)]),
        ],
    )


def _findings(funnel: Funnel) -> Iterator[Finding]:
    levels = funnel.levels
    gone, bored = sum(it.quit.value for it in levels), sum(it.bored for it in levels)
    whole = "the one level" if len(levels) == 1 else f"all {len(levels):,} levels"
    yield Finding(
        f"{wording.rate(funnel.finished)} of a simulated audience finish {whole} of "
        f"{funnel.request.source.name}. {wording.percent(gone)} run out of patience, and "
        f"{wording.percent(bored)} leave after a win."
    )
    if minutes := funnel.minutes:
        finish = f"Those who finish take {wording.number(minutes.to_finish, 1)} minutes. "
        yield Finding(
            f"{finish * (minutes.to_finish is not None)}All who start play for "
            f"{wording.number(minutes.played, 1)} minutes on average, at "
            f"{wording.setting(funnel.request.audience.seconds_per_move)} seconds a move."
        )
    if funnel.leaks:
        yield _worst_leak(funnel, funnel.leaks[0])
    spans = [
        f"{wording.rate_range(min(shares), max(shares))} for a {words} from "
        f"{wording.setting(min(points))} to {wording.setting(max(points))}"
        for key, words in (("patience.median", "median patience"), ("skill.mean", "mean skill"))
        for points in [_points(funnel, key)]
        for shares in [points.values()]
    ]
    if any(each.finished != funnel.finished.value for each in funnel.scenarios):
        yield Finding(f"The share that finishes is {wording.listed(spans)}.")
    is_default = funnel.request.audience.to_data() == Audience().to_data()
    whose = (
        "The audience is the default, which is mostly guessed: `kaligen calibrate` fits one to "
        "your players"
        if is_default
        else "The audience is an assumption"
    )
    if funnel.request.audience.offsets:
        yield from _offset_findings(funnel)
    else:
        yield Finding(
            f"{whose}. The games are bots', not people's, and intervals count only the bots' luck.",
            "warning",
        )
    yield from warning_findings(funnel.warnings, name_places=False)


def _offset_findings(funnel: Funnel) -> Iterator[Finding]:
    names = [level.name for level in funnel.levels]
    offsets = [level.offset for level in funnel.levels if level.offset]
    measured = sum(each.basis == "measured" for each in offsets)
    yield Finding(
        f"The audience has played {measured:,} of {wording.counted(len(names), 'level')} in the "
        "present form. On those, an offset moves the bots' win rates to what the players did."
    )
    yield from (Finding(text, "warning") for text in assumptions(names, offsets))
    if not all(each.entry for each in offsets):
        spread = wording.number(offset_spread(funnel.request.audience), 2)
        yield Finding(
            "A level with no offset has an interval as wide as the known offsets are spread: "
            f"{spread} in log-odds."
        )


def _worst_leak(funnel: Funnel, leak: Leak) -> Finding:
    level = funnel.levels[leak.place]
    loses = (
        f"{level.name} (level {level.number}) loses the most: {wording.rate(level.quit)} of "
        "all who started."
    )
    if not level.win_rate or not level.win_rate.value:
        keeps = f"If all won it, {wording.percent(leak.most_gain, 1)} more of them would finish."
        return Finding(f"{loses} No bot of their skill ever won it. {keeps}", "bad")
    return Finding(
        f"{loses} Eased from a win rate of {wording.percent(level.win_rate.value)} to "
        f"{wording.percent(leak.eased_win_rate)}, it would lose "
        f"{wording.percent(leak.eased_quit, 1)}, and {wording.percent(leak.gain.value, 1)} more "
        "of them would finish."
    )


def _points(funnel: Funnel, key: str) -> dict[float, float]:
    """The share that finishes at each value tried for one setting, in rising order of value."""
    points = {each.value: each.finished for each in funnel.scenarios if each.key == key}
    points[funnel.request.audience.settings()[key]] = funnel.finished.value
    return dict(sorted(points.items()))


def _leaks_table(funnel: Funnel) -> Table:
    rows = []
    for leak in funnel.leaks:
        level = funnel.levels[leak.place]
        rows.append(
            [
                str(level.number),
                level.name,
                wording.rate(level.quit),
                wording.percent(level.win_rate.value if level.win_rate else None),
                wording.percent(leak.eased_win_rate or None),
                wording.rate(leak.gain),
                wording.percent(leak.most_gain, 1 if leak.most_gain >= 0.01 else 2),
            ]
        )
    return Table(
        ["#", "level", "quit", "win rate", "eased to", "more finish", "at most"],
        rows,
        "The levels that lose most players",
        'Shares are of all who started. "Eased to" is the win rate if the odds of a win were '
        f'multiplied by {EASING} at every skill, and "more finish" is how many more would then '
        'finish the pack. "At most" is that gain if nobody ever lost the level. It can be less '
        "than the share that quits, since some would leave later.",
    )


def _assumptions_table(funnel: Funnel) -> Table:
    defaults, rows = Audience().settings(), []
    for key, value in funnel.request.audience.settings().items():
        points = _points(funnel, key)
        ends = [end for end in (min(points), max(points)) if end != value]
        tried = [f"{wording.percent(points[end])} at {wording.setting(end)}" for end in ends]
        default = "estimated from another game" if key == "skill.spread" else "a guess"
        basis = f"the default, {default}" if value == defaults[key] else "your file"
        rows.append([key, _MEANINGS[key], wording.setting(value), basis, "; ".join(tried) or "-"])
    return Table(["input", "meaning", "value", "from", "who would finish"], rows)


def _levels_table(funnel: Funnel) -> Table:
    columns = ["#", "level", "reached", "passed", "quit", "win rate", "median attempts"]
    rows = list(map(_level_row, funnel.levels[:_MOST_LEVEL_ROWS]))
    note = (
        "The win rate is wins over attempts, as analytics would show it. Attempts are those "
        "of all who reach the level, until they win or leave."
    )
    if has_offsets := bool(funnel.request.audience.offsets):
        note += " An offset is in log-odds, and below 0 if people find the level harder than bots."
    columns += ["90% within", *["offset"] * has_offsets]
    if funnel.minutes:
        columns.append("minutes")
        for row, minutes in zip(rows, funnel.minutes.levels, strict=False):
            row.append(wording.number(minutes, 1))
        note += " Minutes are the mean over all those attempts, if each is as long as a bot's."
    if len(funnel.levels) > len(rows):
        note += f" The other levels are in {FUNNEL_TABLE}."
    return Table(columns, rows, note=note)


def _level_row(level: FunnelLevel) -> list[str | Cell]:
    # The three shares are rounded alike, or else more might seem to pass than arrive.
    reached, passed, gone = (
        wording.percent(each.value, 1) for each in (level.reached, level.passed, level.quit)
    )
    interval = wording.rate_range(level.passed.low or 0, level.passed.high or 0, 1)
    row: list[str | Cell] = [
        str(level.number),
        level.name,
        reached,
        Cell(f"{passed} ({interval})", bar=level.passed, colour=_STAYING),
        gone,
        wording.rate(level.win_rate) if level.win_rate else wording.MISSING,
        wording.number(level.median_attempts),
        wording.number(level.p90_attempts),
    ]
    if offset := level.offset:
        value = wording.signed(offset.value, 2) if offset.entry else "none"
        row.append(value if offset.basis == "measured" else f"{value}, {offset.basis}")
    return row


def _level_axis(funnel: Funnel, axes: Axes) -> None:
    """Levels stand at 1, 2 and so on, and are labelled with their numbers in the pack."""
    labels = {place: f"{level.number:,}" for place, level in enumerate(funnel.levels, 1)}
    labels[0] = "start"
    axes.set_xlabel("level")
    plots.number_axis(axes, "x", integer=True)
    axes.xaxis.set_major_formatter(lambda place, _: labels.get(round(place), ""))


def _draw_funnel(funnel: Funnel, axes: Axes) -> None:
    passed = [funnel.levels[0].reached, *(level.passed for level in funnel.levels)]
    plots.curve(axes, range(len(passed)), passed, _STAYING)
    axes.set(ylabel="share that passes it", xlim=(-0.6, len(passed) - 0.4))
    _level_axis(funnel, axes)
    plots.percent_axis(axes)


def _draw_leaving(funnel: Funnel, axes: Axes) -> None:
    levels, numbers = funnel.levels, range(1, len(funnel.levels) + 1)
    gone, bored = [it.quit.value for it in levels], [it.bored for it in levels]
    axes.bar(numbers, gone, color=_QUITTING, label="out of patience")
    axes.bar(numbers, bored, bottom=gone, color=_BORED, label="after a win")
    for leak in funnel.leaks:
        top = leak.place + 1, gone[leak.place] + bored[leak.place]
        number = str(levels[leak.place].number)
        axes.annotate(number, top, (0, 2), textcoords="offset points", ha="center")
    highest = max(map(sum, zip(gone, bored, strict=True)))
    axes.set(ylabel="share that leaves", xlim=(-0.6, len(levels) + 0.6))
    axes.set_ylim(0, max(1.15 * highest, 0.001))
    _level_axis(funnel, axes)
    plots.percent_axis(axes, whole=False)
    plots.legend(axes)


def _draw_scenarios(funnel: Funnel, key: str, axes: Axes) -> None:
    points = _points(funnel, key)
    axes.plot(list(points), list(points.values()), color=_STAYING, marker=".")
    plots.points(axes, [funnel.request.audience.settings()[key]], [funnel.finished], colours.INK)
    axes.set(xlabel=_MEANINGS[key], ylabel="share that finishes")
    plots.percent_axis(axes)
