"""Whether the scoring is fit to ship."""

from collections.abc import Iterator
from typing import Any

from kaligen import wording
from kaligen.balance.analyze.proof import FarmingProof
from kaligen.balance.analyze.rescoring import ScoreSettings
from kaligen.balance.analyze.scoring import (
    FEWEST_WINS,
    MOST_UPSETS,
    SCORING_PLAYERS,
    WEAKEST_CORRELATION,
    ScoreFigures,
    Scoring,
)
from kaligen.report.document import Block, Cell, Code, Finding, Section, Table

_FIGURES = {
    "below_zero": ("games that end below zero", "none"),
    "upsets": ("a loss scores as much as a win", f"under {100 * MOST_UPSETS:g}%"),
    "correlation": ("correlation of score and moves", f"{WEAKEST_CORRELATION:g} or stronger"),
}


def findings(scoring: Scoring) -> Iterator[Finding]:
    failed = scoring.figures.failed
    for name, text in _sentences(scoring.figures).items():
        is_known = getattr(scoring.figures, name) is not None
        yield Finding(text, "bad" if name in failed else "good" if is_known else "plain")
    if advice := scoring.advice:
        text = f"To mend the scoring, set {settings_text(advice.settings)}. Tried on other games, "
        if still := [_FIGURES[name][0] for name in advice.figures.failed]:
            yield Finding(f"{text}this still fails: {'; '.join(still)}.", "warning")
        else:
            yield Finding(f"{text}that passes.")
    elif failed:
        yield Finding("No allowed setting was found to mend the scoring.", "warning")


def settings_text(settings: ScoreSettings) -> str:
    return wording.listed([f"{key} to {value}" for key, value in settings.items()])


def _sentences(figures: ScoreFigures) -> dict[str, str]:
    below_zero = "No game ends below zero."
    if figures.below_zero:
        below_zero = f"{wording.percent(figures.below_zero)} of games end below zero."
    if figures.upsets is None:
        upsets = "No level was both won and lost, so wins and losses cannot be compared."
    elif figures.upsets:
        share = _cell_text(figures, "upsets")
        upsets = f"A loss scores as much as a win on its level in {share} of pairs."
    else:
        upsets = "No loss scores as much as a win on its level."
    if figures.correlation is None:
        order = (
            f"No level has {FEWEST_WINS} wins that differ in length, to show whether quicker "
            "wins score more."
        )
    else:
        verb = "do not reliably score" if "correlation" in figures.failed else "score"
        order = (
            f"Quicker wins {verb} more: among a level's wins, the rank correlation of score and "
            f"moves is {_cell_text(figures, 'correlation')}."
        )
    return {"below_zero": below_zero, "upsets": upsets, "correlation": order}


def proof_findings(proof: FarmingProof, *, advise: bool) -> Iterator[Finding]:
    """Nothing is said where chains multiply, since no such proof is known for them."""
    if not (bound := proof.closest):
        return
    income, cost = wording.number(float(bound.income)), wording.number(bound.cost)
    if proof.holds:
        yield Finding(
            f"Endless farming loses points, by arithmetic: groups and links earn at most {income} "
            f"a move, after a head start of up to {wording.number(bound.head_start)}, and a move "
            f"costs {cost}.",
            "good",
        )
        return
    if not (bound.income or bound.cost):
        yield Finding(
            "Endless farming earns nothing, and costs nothing: only targets and wins score."
        )
        return
    text = "Arithmetic does not rule out endless farming"
    if proof.proved:
        text += f" on {proof.levels - proof.proved:,} of {proof.levels:,} levels"
    if bound.loss > 0:
        text += ", whose chains multiply."
    else:
        text += f": groups and links could earn {income} a move, and a move costs {cost}."
    if advise and proof.settings:
        text += f" It would if you set {settings_text(proof.settings)}."
    yield Finding(text, "warning")


def rows(scoring: Scoring) -> list[dict[str, Any]]:
    """The section's table, as numbers."""
    judged = {when.replace(" ", "_"): figures for when, figures in _judged(scoring).items()}
    return [
        {"figure": name, **{when: getattr(figures, name) for when, figures in judged.items()}}
        for name in _FIGURES
    ]


def _judged(scoring: Scoring) -> dict[str, ScoreFigures]:
    advised = {"as advised": scoring.advice.figures} if scoring.advice else {}
    return {"now": scoring.figures, **advised}


def section(scoring: Scoring) -> Section:
    judged = _judged(scoring)
    cells: list[list[str | Cell]] = [
        [title, wanted, *(_cell(figures, name) for figures in judged.values())]
        for name, (title, wanted) in _FIGURES.items()
    ]
    levels = "the level" if scoring.levels == 1 else f"each of {scoring.levels:,} levels"
    note = (
        f"From {wording.counted(scoring.games, 'game')} by each of "
        f"{wording.listed(SCORING_PLAYERS)} on {levels}. "
        "Wins and losses are compared within a level."
    )
    blocks: list[Block] = [Table(["figure", "wanted", *judged], cells, note=note)]
    if scoring.advice:
        flags = " ".join(f"--set {key}={value}" for key, value in scoring.advice.settings.items())
        blocks += ["To try the advice, add this to any command:", Code(flags)]
    return Section("Is the scoring fit to ship?", blocks)


def _cell(figures: ScoreFigures, name: str) -> Cell:
    if getattr(figures, name) is None:
        return Cell(wording.MISSING)
    return Cell(_cell_text(figures, name), "bad" if name in figures.failed else "good")


def _cell_text(figures: ScoreFigures, name: str) -> str:
    value = getattr(figures, name)
    if name == "correlation":
        # A figure that just fails must not be rounded to the limit.
        return wording.number(value, 3 if round(value, 2) == WEAKEST_CORRELATION else 2)
    return wording.percent(value, 2 if value < 0.01 else 0)
