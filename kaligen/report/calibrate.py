"""A calibration in words, tables and plots, and as JSON."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

from kaligen.balance.calibrate import Calibration
from kaligen.balance.calibrate.histories import FEWEST_PLAYERS
from kaligen.balance.calibrate.matching import Match, Misfit, PlayRecord
from kaligen.formats.audience import audience_text
from kaligen.measure.intervals import Estimate, Floats, binomial_rate
from kaligen.report import colours, plots, wording
from kaligen.report.document import Axes, Cell, Finding, Plot, Report, Section, Table
from kaligen.report.doubts import doubt_findings
from kaligen.version import versions

CALIBRATION_FORMAT = "kali-calibration/1"
AUDIENCE_FILE = "audience.yaml"

_VAGUE_WIDTH = 0.4
_CLEAR_GAP = 0.02
_MOST_LEVEL_ROWS = 200
_PEOPLE, _BOTS = colours.SERIES[2], colours.SERIES[0]


def calibration_data(calibration: Calibration) -> dict[str, Any]:
    evidence, ladder = calibration.evidence, calibration.ladder
    return {
        "format": CALIBRATION_FORMAT,
        "versions": versions(),
        "seed": calibration.seed,
        "bot_games": ladder.games,
        **_match_data(evidence.everyone, calibration.everyone),
        "assisted": evidence.assisted,
        "unfinished": evidence.unfinished,
        "players": [
            {"player": name, **_match_data(evidence.players[name], match)}
            for name, match in calibration.players.items()
        ],
        "ladder": [
            {"skill": skill, "win_rate": rate}
            for skill, rate in zip(
                ladder.skills.tolist(), calibration.everyone.ladder_rates.tolist(), strict=True
            )
        ],
        **_population_data(calibration),
        "leans": "low" if _leans_low(calibration) else None,
        "columns": [{"file": file, **names} for file, names in evidence.columns.items()],
        "held_out": _held_out_data(calibration),
        "warnings": [caveat.to_data() for caveat in calibration.warnings],
    }


def _population_data(calibration: Calibration) -> dict[str, Any]:
    fits, histories = calibration.everyone.skill, calibration.evidence.histories
    population, patience = fits and calibration.population, fits and calibration.patience
    figures = {
        "skill_spread": population and population.spread,
        "learning": population and population.learning,
        "patience": patience and patience.median,
        "patience_spread": patience and patience.spread,
    }
    data: dict[str, Any] = {}
    for name, estimate in figures.items():
        data |= estimate.to_data(name) if estimate else dict.fromkeys(Estimate(0).to_data(name))
    return data | {
        "fitted_players": histories and histories.count,
        "pooled_skill": calibration.pooled_skill,
    }


def _held_out_data(calibration: Calibration) -> dict[str, Any] | None:
    if not (held_out := calibration.held_out):
        return None
    evidence = calibration.evidence
    people = evidence.everyone
    columns = evidence.levels, people.games, people.wins, held_out.rates.tolist()
    levels = [
        {"level": level.name, "games": int(games), "win_rate": wins / games, "predicted": rate}
        for level, games, wins, rate in zip(*columns, strict=True)
    ]
    return {"error": held_out.error, "naive_error": held_out.naive_error, "levels": levels}


def audience_file(calibration: Calibration) -> dict[str, str]:
    """Its text by its name. There is none if no skill fits."""
    if not (fitted := calibration.fitted()):
        return {}
    audience = calibration.audience()
    notes = {
        key: "fitted" if key in fitted else "the default, as this data does not tell it"
        for key in audience.settings()
    }
    if _leans_low(calibration):
        notes["skill.mean"] = (
            "fitted to all attempts together, so it leans low for those levels' players"
        )
    heading = f"For `kaligen funnel`, from {_sample(calibration)}."
    return {AUDIENCE_FILE: audience_text(audience, heading, notes)}


def _match_data(results: PlayRecord, match: Match) -> dict[str, Any]:
    no_skill = dict.fromkeys(["skill", "skill_low", "skill_high"])
    return {
        "fits": match.skill is not None,
        **(match.skill.to_data("skill") if match.skill else no_skill),
        "misfits": [asdict(misfit) for misfit in match.misfits],
        "levels": int((results.games > 0).sum()),
        "games": int(results.games.sum()),
        "wins": int(results.wins.sum()),
    }


def calibration_report(calibration: Calibration) -> Report:
    match, bot = calibration.everyone, _bot_name(calibration)
    crossing = (
        "The players' mean need not lie where the lines cross, because the weak make most attempts."
        if calibration.population
        else "The matching skill is where the bots' line crosses the win rate of these games."
    )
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
    return Report(
        "Calibration",
        f"{_sample(calibration)}; seed {calibration.seed}. The method is tested on bots only.",
        list(findings(calibration)),
        [
            Section("", [players_table(calibration), *drawn]),
            Section("Levels", [_levels_table(calibration)]),
        ],
    )


def _sample(calibration: Calibration) -> str:
    evidence = calibration.evidence
    games = wording.counted(int(evidence.everyone.games.sum()), "game")
    return f"{games} on {wording.counted(len(evidence.levels), 'level')}"


def findings(calibration: Calibration) -> Iterator[Finding]:
    evidence, match = calibration.evidence, calibration.everyone
    won = f"{_sample(calibration)}, of which {wording.rate(_win_rate(evidence.everyone))} were won"
    players = len(calibration.players)
    together = f", taking all {players} players together" if players > 1 else ""
    if match.skill is None:
        yield Finding(f"No skill fits these {won}{together}.", "bad")
        yield from (Finding(_misfit_text(misfit)) for misfit in match.misfits)
    else:
        if calibration.population:
            yield from _population_findings(calibration, won)
        else:
            yield Finding(f"skill={_skill(match.skill)} matches these {won}{together}.", "good")
        if (match.skill.high or 0) - (match.skill.low or 0) > _VAGUE_WIDTH:
            yield Finding(
                "That interval is wide. More games would narrow it, most of all on levels "
                "that are won about half of the time.",
                "warning",
            )
    if _leans_low(calibration):
        yield Finding(
            "That is the skill of the average attempt. If players retry until they win, the weak "
            "make most attempts, so it leans low: the average player of these levels is stronger. "
            "Newcomers may be weaker, if only the strong get this far. "
            f"{_how_to_mend_the_lean(calibration)}"
        )
    if held_out := calibration.held_out:
        yield Finding(
            f"On levels held out of the fit, the predicted win rate is {_points(held_out.error)} "
            "from the real one on average. Guessing the other levels' win rate is "
            f"{_points(held_out.naive_error)} off.",
            "warning" if held_out.error > held_out.naive_error + _CLEAR_GAP else "plain",
        )
    yield from _column_findings(calibration)
    for count, sentence in (
        (evidence.assisted, "Left out for an undo, a hint, a takeover or foresight: {}."),
        (evidence.repeated, "Left out because they were given twice: {}."),
        (evidence.unfinished, "Unfinished, and counted as lost: {}."),
    ):
        if count:
            yield Finding(sentence.format(wording.counted(count, "game")))
    if evidence.selected:
        yield Finding(
            f"The games of {wording.listed(evidence.selected)} are a selection from a run, so "
            "their win rate is not the player's. Simulate with --replays all.",
            "warning",
        )
    yield from doubt_findings(calibration.warnings, name_places=False)


def _population_findings(calibration: Calibration, won: str) -> Iterator[Finding]:
    population, histories = calibration.population, calibration.evidence.histories
    assert population and histories
    players = wording.counted(histories.count, "player")
    if histories.one_in > 1:
        players = f"a sample of {players}, one in {histories.one_in:,},"
    yield Finding(
        f"skill={_skill(population.mean)} is the mean of {players} in these {won}. Their skills "
        f"spread by {_with_interval(population.spread, 3)}.",
        "good",
    )
    if (learning := population.learning) and learning.value:
        yield Finding(
            f"That mean is at the first level played. They gain {_with_interval(learning, 4)} "
            "a level."
        )
    if not histories.begin_together:
        yield Finding(
            "Many players are first seen after the first level. They are those who got that far, "
            "so skill, patience and learning lean high for newcomers, and the audience keeps the "
            "default learning. For a funnel, export players from their first level on.",
            "warning",
        )
    if patience := calibration.patience:
        yield Finding(
            f"The median player leaves after {_with_interval(patience.median, 1)} losses on one "
            f"level, with a spread of {_with_interval(patience.spread, 2)}. That takes the "
            f"{patience.leavers:,} whose games end in losses to have left, so if some are "
            "still playing, the median leans low and the spread high."
        )
    else:
        yield Finding("The data does not show who left for losing, so patience is not fitted.")


def _leans_low(calibration: Calibration) -> bool:
    evidence = calibration.evidence
    is_pooled = not calibration.population and (evidence.columns or len(evidence.players) > 1)
    return bool(is_pooled and calibration.everyone.skill)


def _how_to_mend_the_lean(calibration: Calibration) -> str:
    tables = calibration.evidence.columns.values()
    if tables and not any("player" in names for names in tables):
        return "With a player column, calibrate fits the players themselves."
    return f"With {FEWEST_PLAYERS} players or more, calibrate fits them as a population."


def _column_findings(calibration: Calibration) -> Iterator[Finding]:
    evidence, files = calibration.evidence, defaultdict(list)
    for file, names in evidence.columns.items():
        files[", ".join(f"{role}={name}" for role, name in names.items())].append(file)
    for taken, alike in files.items():
        if taken != "level=level, attempts=attempts, wins=wins":
            yield Finding(f"Columns taken from {wording.listed(alike, 3)}: {taken}.")
    if evidence.blank:
        yield Finding(f"Left out for having no outcome: {wording.counted(evidence.blank, 'row')}.")


def _points(gap: float) -> str:
    return f"{wording.number(100 * gap, 1)} points"


def _with_interval(estimate: Estimate, digits: int) -> str:
    value, low, high = (
        wording.number(each, digits) for each in (estimate.value, estimate.low, estimate.high)
    )
    return value if estimate.low is None else f"{value} ({low} to {high})"


def _misfit_text(misfit: Misfit) -> str:
    if misfit.figure == "win_rate":
        side, end = ("more", "highest") if misfit.theirs > misfit.bots else ("less", "lowest")
        return f"That is {side} than the {end} skill wins on them, {wording.percent(misfit.bots)}."
    bot = "the bot that wins as often"
    if misfit.figure == "levels":
        gap = wording.number(100 * misfit.theirs, 0)
        return f"A typical level's win rate is {gap} points away from that of {bot}."
    theirs, bots = wording.number(misfit.theirs), wording.number(misfit.bots)
    return f"A typical game took {theirs} moves, against {bots} for {bot}."


def _bot_name(calibration: Calibration) -> str:
    if calibration.population:
        return "bots like these players"
    match = calibration.everyone
    return f"skill={match.skill.value:.2f}" if match.skill else "the nearest bot"


def _skill(skill: Estimate) -> str:
    return f"{skill.value:.2f} (95% interval {skill.low:.2f} to {skill.high:.2f})"


def _win_rate(results: PlayRecord) -> Estimate:
    return binomial_rate(int(results.wins.sum()), int(results.games.sum()))


def players_table(calibration: Calibration) -> Table:
    """Empty unless there are several players."""
    rows = []
    for name, match in calibration.players.items() if len(calibration.players) > 1 else ():
        results = calibration.evidence.players[name]
        misfits = ", ".join(misfit.figure.replace("_", " ") for misfit in match.misfits)
        skill = wording.mean(match.skill) if match.skill else f"none fits: {misfits}"
        games = wording.number(int(results.games.sum()))
        rows.append([name, games, wording.rate(_win_rate(results)), skill])
    return Table(["player", "games", "win rate", "skill"], rows, "Each player")


def _level_rates(results: PlayRecord) -> list[Estimate]:
    counts = zip(results.wins, results.games, strict=True)
    return [binomial_rate(int(wins), int(games)) for wins, games in counts]


def _levels_table(calibration: Calibration) -> Table:
    evidence, bots = calibration.evidence, calibration.everyone.level_rates
    rates = _level_rates(evidence.everyone)
    order = sorted(range(len(rates)), key=lambda place: -abs(rates[place].value - bots[place]))
    rows: list[list[str | Cell]] = [
        [
            evidence.levels[place].name,
            evidence.levels[place].spawns,
            wording.number(int(evidence.everyone.games[place])),
            Cell(wording.rate(rates[place]), bar=rates[place], colour=_PEOPLE),
            wording.percent(bots[place]),
        ]
        for place in order[:_MOST_LEVEL_ROWS]
    ]
    left_out = f" The other {len(order) - len(rows):,} are left out." * (len(order) > len(rows))
    columns = ["level", "spawns", "games", "win rate", _bot_name(calibration)]
    if held_out := calibration.held_out:
        columns.append("predicted when held out")
        for row, place in zip(rows, order, strict=False):
            row.append(wording.percent(held_out.rates[place]))
    return Table(columns, rows, note=f"The levels with the widest gap come first.{left_out}")


def _draw_ladder(calibration: Calibration, axes: Axes) -> None:
    results, ladder, match = calibration.evidence.everyone, calibration.ladder, calibration.everyone
    # Levels count as often as people played them, which makes the bots' games worth fewer.
    worth = (ladder.rung_games * results.games.sum() ** 2 / (results.games**2).sum()).round()
    pairs = zip(match.ladder_rates.tolist(), worth.astype(int).tolist(), strict=True)
    rates = [binomial_rate(round(rate * games), games) for rate, games in pairs]
    plots.curve(axes, ladder.skills, rates, _BOTS, "bots")
    theirs = _win_rate(results)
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
    axes.set(xlabel=label, ylabel="win rate in these games")
    plots.percent_axis(axes, "x")
    plots.percent_axis(axes, "y")
