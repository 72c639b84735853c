"""A calibration in words, tables and plots, and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

from kaligen.balance.calibrate import Calibration
from kaligen.balance.calibrate.matching import Match, Misfit, PlayRecord
from kaligen.measure.intervals import Estimate, binomial_rate
from kaligen.report import colours, plots, wording
from kaligen.report.document import Axes, Cell, Finding, Plot, Report, Section, Table
from kaligen.version import versions

CALIBRATION_FORMAT = "kali-calibration/1"

_VAGUE_WIDTH = 0.4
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
    }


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
    drawn = [
        Plot(
            "skill",
            "Win rate against skill",
            partial(_draw_ladder, calibration),
            "The matching skill is where the bots' line crosses the win rate of these games. "
            "The bands are 95% intervals; the flatter the line, the less a win rate tells.",
        ),
        Plot(
            "levels",
            "Level by level",
            partial(_draw_levels, calibration),
            "Each dot is a level, with the 95% interval of these games. "
            "Those far from the diagonal were harder or easier than the bot finds them.",
        ),
    ]
    return Report(
        "Calibration",
        f"{_sample(calibration)}; seed {calibration.seed}",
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
        yield Finding(f"skill={_skill(match.skill)} matches these {won}{together}.", "good")
        if (match.skill.high or 0) - (match.skill.low or 0) > _VAGUE_WIDTH:
            yield Finding(
                "That interval is wide. More games would narrow it, most of all on levels "
                "that are won about half of the time.",
                "warning",
            )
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


def _bot_name(match: Match) -> str:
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
    columns = ["level", "spawns", "games", "win rate", _bot_name(calibration.everyone)]
    return Table(columns, rows, note=f"The levels with the widest gap come first.{left_out}")


def _draw_ladder(calibration: Calibration, axes: Axes) -> None:
    results, ladder, match = calibration.evidence.everyone, calibration.ladder, calibration.everyone
    # Levels count as often as people played them, which makes the bots' games worth fewer.
    games = max(1, round(ladder.games * results.games.sum() ** 2 / (results.games**2).sum()))
    rates = [binomial_rate(round(rate * games), games) for rate in match.ladder_rates]
    plots.curve(axes, ladder.skills, rates, _BOTS, "bots")
    theirs = _win_rate(results)
    axes.axhline(theirs.value, color=_PEOPLE, label="these games")
    axes.axhspan(theirs.low or 0, theirs.high or 0, color=_PEOPLE, alpha=0.18, linewidth=0)
    if match.skill:
        plots.points(axes, [theirs.value], [match.skill], colours.INK, "matching skill", along="x")
    axes.set(xlabel="skill", ylabel="win rate")
    plots.percent_axis(axes)
    plots.legend(axes)


def _draw_levels(calibration: Calibration, axes: Axes) -> None:
    match = calibration.everyone
    axes.plot([0, 1], [0, 1], color=colours.FAINT, linestyle="--", linewidth=1)
    plots.points(axes, match.level_rates, _level_rates(calibration.evidence.everyone), _PEOPLE)
    for whiskers in axes.collections:
        whiskers.set(alpha=0.35, linewidth=1)
    axes.set(xlabel=f"win rate of {_bot_name(match)}", ylabel="win rate in these games")
    plots.percent_axis(axes, "x")
    plots.percent_axis(axes, "y")
