"""A calibration's report, with its tables and plots."""

from functools import partial

from kaligen import wording
from kaligen.balance.calibrate.matching import PlayRecord
from kaligen.balance.calibrate.method import Calibration
from kaligen.balance.calibrate.playtest import playtest_levels
from kaligen.balance.calibrate.report.playtest import (
    faults_section,
    playtest_sections,
    playtest_summary,
)
from kaligen.balance.calibrate.report.sentences import (
    findings,
    overall_win_rate,
    sample_text,
    surprises,
)
from kaligen.measure.intervals import Estimate, Floats, binomial_rate
from kaligen.report import colours, plots
from kaligen.report.document import Axes, Block, Cell, Finding, Plot, Report, Section, Table

_MOST_LEVEL_ROWS, _MOST_LABELS = 200, 5
_PEOPLE, _BOTS = colours.SERIES[2], colours.SERIES[0]


def calibration_summary(calibration: Calibration) -> list[Block]:
    playtest = playtest_summary(playtest_levels(calibration), _bot_name(calibration))
    return [*findings(calibration), _players_table(calibration), *playtest]


def calibration_report(calibration: Calibration) -> Report:
    match, bot = calibration.everyone, _bot_name(calibration)
    crossing = (
        "The players' mean need not lie where the lines cross, because the weak make most attempts."
        if calibration.population
        else "The matching skill is where the bots' line crosses the win rate of these games."
    )
    if calibration.levels.gaps.surprising.any():
        crossing += " The skill is fitted so that the surprising levels do not drag it from there."
    drawn = [
        Plot(
            "skill",
            "Win rate against skill",
            partial(_draw_ladder, calibration),
            f"{crossing} The bands are 95% intervals; the flatter the line, the less a win rate "
            "tells.",
        ),
        Plot(
            "levels",
            "Level by level",
            partial(_draw_rates, calibration, match.level_rates, f"win rate of {bot}"),
            "Each dot is a level, with the 95% interval of these games. "
            "Those far from the diagonal were harder or easier than the bot finds them.",
        ),
    ]
    if calibration.held_out:
        how = (
            "Each dot is a level whose win rate was predicted by a fit to other levels only. The "
            "nearer the diagonal, the better the bots will predict a new level for these players."
        )
        draw = partial(_draw_rates, calibration, calibration.held_out.rates, "predicted win rate")
        drawn.append(Plot("held-out", "Levels held out of the fit", draw, how))
    playtest = playtest_sections(playtest_levels(calibration), bot)
    return Report(
        "Calibration",
        f"{sample_text(calibration)}; seed {calibration.seed}. The method is tested on bots only.",
        # The terminal has had the guesses as warnings, before the bots played.
        [*findings(calibration), *(Finding(it, "warning") for it in calibration.evidence.guesses)],
        [
            *playtest,
            Section("The fit" if playtest else "", [_players_table(calibration), *drawn]),
            Section("Levels", [_levels_table(calibration)]),
            *faults_section(calibration.evidence),
        ],
    )


def _bot_name(calibration: Calibration) -> str:
    if calibration.population:
        return "bots like these players"
    match = calibration.everyone
    return f"skill={match.skill.value:.2f}" if match.skill else "the nearest bot"


def _players_table(calibration: Calibration) -> Table:
    """The table is empty unless there are several players."""
    rows = []
    for name, match in calibration.players.items() if len(calibration.players) > 1 else ():
        results = calibration.evidence.players[name]
        misfits = ", ".join(misfit.figure.replace("_", " ") for misfit in match.misfits)
        skill = wording.mean(match.skill) if match.skill else f"none fits: {misfits}"
        games = wording.number(int(results.games.sum()))
        rows.append([name, games, wording.rate(overall_win_rate(results)), skill])
    return Table(["player", "games", "win rate", "skill"], rows, "Each player")


def _level_rates(results: PlayRecord) -> list[Estimate]:
    counts = zip(results.wins, results.games, strict=True)
    return [binomial_rate(int(wins), int(games)) for wins, games in counts]


def _levels_table(calibration: Calibration) -> Table:
    evidence, bots = calibration.evidence, calibration.everyone.level_rates
    rates, offsets = _level_rates(evidence.everyone), calibration.levels.offsets
    surprising = calibration.levels.gaps.surprising
    order = sorted(range(len(rates)), key=lambda place: -abs(rates[place].value - bots[place]))
    rows: list[list[str | Cell]] = [
        [
            evidence.levels[place].name,
            evidence.levels[place].spawns,
            wording.number(int(evidence.everyone.games[place])),
            Cell(wording.rate(rates[place]), bar=rates[place], colour=_PEOPLE),
            wording.percent(bots[place]),
            Cell(wording.mean_change(offsets[place]), "warning" if surprising[place] else "plain"),
        ]
        for place in order[:_MOST_LEVEL_ROWS]
    ]
    left_out = f" The other {len(order) - len(rows):,} are left out." * (len(order) > len(rows))
    columns = ["level", "spawns", "games", "win rate", _bot_name(calibration), "offset"]
    if held_out := calibration.held_out:
        columns.append("predicted when held out")
        for row, place in zip(rows, order, strict=False):
            row.append(wording.percent(held_out.rates[place]))
    note = (
        "The levels with the widest gap come first. An offset is the gap in log-odds, shrunk "
        f"towards zero where games are few.{left_out}"
    )
    return Table(columns, rows, note=note)


def _draw_ladder(calibration: Calibration, axes: Axes) -> None:
    results, ladder, match = calibration.evidence.everyone, calibration.ladder, calibration.everyone
    # Levels are weighed by how often people played them. Uneven weights make a mean less certain,
    # so the bots' interval is that of this smaller number of games.
    worth = (ladder.rung_games * results.games.sum() ** 2 / (results.games**2).sum()).round()
    pairs = zip(match.ladder_rates.tolist(), worth.astype(int).tolist(), strict=True)
    rates = [binomial_rate(round(rate * games), games) for rate, games in pairs]
    plots.curve(axes, ladder.skills, rates, _BOTS, "bots")
    theirs = overall_win_rate(results)
    axes.axhline(theirs.value, color=_PEOPLE, label="these games")
    axes.axhspan(theirs.low or 0, theirs.high or 0, color=_PEOPLE, alpha=0.18, linewidth=0)
    if match.skill:
        label = "mean skill" if calibration.population else "matching skill"
        plots.points(axes, [theirs.value], [match.skill], colours.INK, label, along="x")
    axes.set(xlabel="skill", ylabel="win rate")
    plots.percent_axis(axes)
    plots.legend(axes)


def _draw_rates(calibration: Calibration, expected: Floats, label: str, axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=colours.FAINT, linestyle="--", linewidth=1)
    plots.points(axes, expected, _level_rates(calibration.evidence.everyone), _PEOPLE)
    for whiskers in axes.collections:
        whiskers.set(alpha=0.35, linewidth=1)
    people = calibration.evidence.everyone
    for place in surprises(calibration)[:_MOST_LABELS]:
        dot = expected[place], people.wins[place] / people.games[place]
        name = calibration.evidence.levels[place].name
        step, side = (-6, "right") if dot[0] > 0.5 else (6, "left")
        axes.annotate(name, dot, (step, -3), textcoords="offset points", ha=side, size="small")
    axes.set(xlabel=label, ylabel="win rate in these games")
    plots.percent_axis(axes, "x")
    plots.percent_axis(axes, "y")
