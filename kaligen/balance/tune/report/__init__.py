"""A tuning's report, summary and tables."""

from typing import Any

from kaligen import wording
from kaligen.balance.subject import settings_of
from kaligen.balance.tune.outcome import Tuning
from kaligen.balance.tune.report import sentences
from kaligen.balance.tune.report.plots import result_label, tune_plots
from kaligen.drawing.marks import SquareMark
from kaligen.engine.level import Level
from kaligen.measure.performance import HEADLINE_FIGURES
from kaligen.report.document import Block, Gallery, GalleryBoard, Report, Section, Table


def tune_report(tuning: Tuning) -> Report:
    request = tuning.request
    result: list[Block] = [_settings_table(tuning)] if request.varied else []
    result.append(_figures_table(tuning))
    board: list[Block] = []
    if isinstance(request.subject, Level) and isinstance(tuning.tuned, Level):
        board.append(_boards(tuning, request.subject, tuning.tuned))
        board += [_edits_table(tuning)] if tuning.effects else []
    return Report(
        f"Tuning of {request.subject.name}",
        f"For {sentences.aim_text(request)}; {tuning.tuned.spawns} spawns, seed {request.seed}. "
        "Intervals are 95%.",
        list(sentences.findings(tuning)),
        [
            Section("Result", result),
            Section("The board", board),
            Section("The search", [sentences.method(tuning), *tune_plots(tuning)]),
        ],
    )


def tune_summary(tuning: Tuning) -> list[Block]:
    edits: list[Block] = [_edits_table(tuning), ""] if tuning.effects else []
    return [_figures_table(tuning), "", *edits, *sentences.findings(tuning)]


def tune_rows(tuning: Tuning) -> list[dict[str, Any]]:
    """The table of figures as numbers, with the value of each varied setting."""
    request, best = tuning.request, tuning.best
    sides = [
        ("original", settings_of(request.subject), tuning.original),
        (result_label(tuning), best.settings, best),
    ]
    return [
        {
            sentences.kind(tuning): label,
            **{vary.key: settings[vary.key] for vary in request.varied},
            **tuning.figures_data(outcome),
        }
        for label, settings, outcome in sides
        if outcome
    ]


def _settings_table(tuning: Tuning) -> Table:
    original = settings_of(tuning.request.subject)
    rows = [
        [
            vary.key,
            (" or " if vary.choices else " to ").join(map(wording.setting, vary.as_data())),
            wording.setting(original[vary.key]),
            wording.setting(tuning.best.settings[vary.key]),
        ]
        for vary in tuning.request.varied
    ]
    return Table(["setting", "allowed", "original", result_label(tuning)], rows)


def _edits_table(tuning: Tuning) -> Table:
    rows = [
        [str(number), sentences.edit_text(effect), wording.rate_change(effect.change)]
        for number, effect in enumerate(tuning.effects, 1)
    ]
    note = "Each effect is measured with the edits above it in place, on games of its own."
    return Table(["edit", "what changes", "effect on the win rate"], rows, note=note)


def _boards(tuning: Tuning, before: Level, after: Level) -> Gallery:
    marks = [
        SquareMark([edit.square], str(number))
        for number, effect in enumerate(tuning.effects, 1)
        for edit in effect.option
    ]
    titles = ("Before", "After") if tuning.met else ("Original", "Closest, which misses the aim")
    sides = zip(titles, (before, after), (tuning.original, tuning.best), strict=True)
    if not marks:
        return Gallery([GalleryBoard(after, after.name, "The board is as it was.")], large=True)
    player = tuning.request.player.name
    boards = [
        GalleryBoard(level, title, f"{player} wins {wording.rate(it.outcome.win_rate)}", marks)
        for title, level, it in sides
        if it
    ]
    return Gallery(boards, large=True)


def _figures_table(tuning: Tuning) -> Table:
    """The headline figures, and a column for each other goal."""
    aim, sides = (
        tuning.request.aim,
        {"original": tuning.original, result_label(tuning): tuning.best},
    )
    others = {at: it for at, it in enumerate(aim.goals) if aim.key_of(it) not in HEADLINE_FIGURES}
    rows = [
        [
            label,
            *([wording.rate(theirs)] if (theirs := tuning.audience_rate(side)) else []),
            wording.rate(side.outcome.win_rate),
            wording.mean(side.outcome.moves),
            wording.mean(side.outcome.score),
            *(goal.spell_estimate(side.figures[at]) for at, goal in others.items()),
            wording.number(side.outcome.games),
        ]
        for label, side in sides.items()
        if side
    ]
    rates = ["audience wins", "bot wins"] if tuning.audience_rate(tuning.best) else ["win rate"]
    columns = [*rates, "mean moves", "mean score", *map(aim.key_of, others.values())]
    return Table([sentences.kind(tuning), *columns, f"{sentences.unit(tuning)}s"], rows)
