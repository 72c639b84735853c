"""What a calibration found, in words."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from kaligen import wording
from kaligen.balance.calibrate.histories import FEWEST_PLAYERS
from kaligen.balance.calibrate.matching import Misfit, PlayRecord
from kaligen.balance.calibrate.method import Calibration
from kaligen.balance.calibrate.patience import FEWEST_LEAVERS
from kaligen.balance.calibrate.playtest import playtest_levels
from kaligen.balance.calibrate.report.playtest import left_out_findings, playtest_findings
from kaligen.measure.intervals import Estimate, binomial_rate
from kaligen.report.document import Finding
from kaligen.report.warnings import warning_findings

_VAGUE_WIDTH = 0.4
_CLEAR_GAP = 0.02
_MOST_SURPRISES = 10


def findings(calibration: Calibration) -> Iterator[Finding]:
    evidence, match = calibration.evidence, calibration.everyone
    rate = wording.rate(overall_win_rate(evidence.everyone))
    won = f"{sample_text(calibration)}, of which {rate} were won"
    players = len(calibration.players)
    together = f", taking all {players} players together" if players > 1 else ""
    playtest = playtest_levels(calibration)
    if match.skill is None:
        yield Finding(f"No skill fits these {won}{together}.", "bad")
        yield from (Finding(_misfit_text(misfit)) for misfit in match.misfits)
        if playtest:
            yield from _surprise_findings(calibration)
    else:
        if calibration.population:
            yield from _population_findings(calibration, won)
        else:
            yield Finding(f"skill={_skill(match.skill)} matches these {won}{together}.", "good")
        yield from _surprise_findings(calibration)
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
    yield from playtest_findings(playtest)
    yield from left_out_findings(evidence)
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
    yield from _leaving_findings(calibration)


def _leaving_findings(calibration: Calibration) -> Iterator[Finding]:
    leaving = calibration.leaving
    assert leaving
    if leaving.away is not None:
        when = "on the last date"
        if leaving.away:
            when = f"in the last {_duration(leaving.away)}"
        yield Finding(
            f"{wording.counted(leaving.playing, 'player')} seen {when} may still be playing, and "
            "so tell nothing yet of who leaves."
        )
    if patience := calibration.patience:
        undated = (
            f" With no dates to go by, that takes the {patience.leavers:,} whose games end in "
            "losses to have left. If some are still playing, the median leans low and the spread "
            "high."
        ) * (leaving.away is None)
        yield Finding(
            f"The median player leaves after {_with_interval(patience.median, 1)} losses on one "
            f"level, with a spread of {_with_interval(patience.spread, 2)}.{undated}"
        )
    else:
        yield Finding(
            f"Patience is not fitted. That takes {FEWEST_LEAVERS} players who retried a level and "
            "left without winning it, and the data does not show as many."
        )
    if boredom := calibration.boredom:
        is_kept = "boredom" in calibration.fitted()
        vague = "" if is_kept else " That is vague, so the audience keeps the default boredom."
        yield Finding(f"Players leave after {wording.rate(boredom)} of their wins.{vague}")


def _duration(days: float) -> str:
    for unit, amount in (("day", days), ("hour", 24 * days)):
        if amount >= 1:
            return wording.counted(round(amount), unit)
    return wording.counted(math.ceil(24 * 60 * days), "minute")


def surprises(calibration: Calibration) -> list[int]:
    """The places of the levels that surprise, with the largest offset first."""
    gaps = calibration.levels.gaps
    return sorted(
        np.flatnonzero(gaps.surprising).tolist(), key=lambda at: -abs(gaps.offsets[0][at])
    )


def _surprise_findings(calibration: Calibration) -> Iterator[Finding]:
    people, bots = calibration.evidence.everyone, calibration.everyone.level_rates
    offsets = calibration.levels.gaps.offsets[0]
    for sign, word in ((-1, "Harder"), (1, "Easier")):
        named = [
            f"{calibration.evidence.levels[place].name} (won "
            f"{wording.percent(people.wins[place] / people.games[place])}, "
            f"not {wording.percent(bots[place])})"
            for place in surprises(calibration)
            if sign * offsets[place] > 0
        ]
        if named:
            levels = wording.listed(named, _MOST_SURPRISES)
            yield Finding(
                f"{word} for these players than for bots of their skill: {levels}.", "warning"
            )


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
    yield from map(Finding, evidence.left_out.sentences())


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
