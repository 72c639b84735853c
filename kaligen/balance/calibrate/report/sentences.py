"""What a calibration found, in words."""

from collections import defaultdict
from collections.abc import Iterator

from kaligen import wording
from kaligen.balance.calibrate.histories import FEWEST_PLAYERS
from kaligen.balance.calibrate.matching import Misfit, PlayRecord
from kaligen.balance.calibrate.method import Calibration
from kaligen.measure.intervals import Estimate, binomial_rate
from kaligen.report.document import Finding
from kaligen.report.warnings import warning_findings

_VAGUE_WIDTH = 0.4
_CLEAR_GAP = 0.02


def findings(calibration: Calibration) -> Iterator[Finding]:
    evidence, match = calibration.evidence, calibration.everyone
    rate = wording.rate(overall_win_rate(evidence.everyone))
    won = f"{sample_text(calibration)}, of which {rate} were won"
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
    if calibration.leans_low:
        yield Finding(
            "That is the skill of the average attempt. If players retry until they win, the weak "
            "make most attempts, so it leans low: the average player of these levels is stronger. "
            "Newcomers may be weaker, if only the strong get this far. "
            f"{_how_to_fit_the_players(calibration)}"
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
    yield from warning_findings(calibration.warnings, name_places=False)


def sample_text(calibration: Calibration) -> str:
    evidence = calibration.evidence
    games = wording.counted(int(evidence.everyone.games.sum()), "game")
    return f"{games} on {wording.counted(len(evidence.levels), 'level')}"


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


def _how_to_fit_the_players(calibration: Calibration) -> str:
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


def _skill(skill: Estimate) -> str:
    return f"{skill.value:.2f} (95% interval {skill.low:.2f} to {skill.high:.2f})"


def overall_win_rate(results: PlayRecord) -> Estimate:
    return binomial_rate(int(results.wins.sum()), int(results.games.sum()))
