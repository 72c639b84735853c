"""The warnings that go with a win rate, in the same words for every command."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import get_args

from kaligen.measure.stalls import IDLE_MOVES
from kaligen.measure.warnings import FigureWarning, WarningKind
from kaligen.report.document import Finding
from kaligen.wording import counted, listed, number, percent, rate_range


def warning_findings(
    warnings: Iterable[FigureWarning], *, name_places: bool = True
) -> list[Finding]:
    """One finding for each kind of warning. Turn `name_places` off if there is only one source."""
    ordered = sorted(warnings, key=lambda warning: get_args(WarningKind).index(warning.kind))
    return [
        Finding(_text(kind, list(alike), name_places), "warning")
        for kind, alike in groupby(ordered, lambda warning: warning.kind)
    ]


def _text(kind: WarningKind, warnings: Sequence[FigureWarning], name_places: bool) -> str:
    places = (
        listed([*dict.fromkeys(each.where for each in warnings if each.where)]) or "the profile"
    )
    ranked = sorted(warnings, key=lambda it: (it.value, it.where, it.player), reverse=True)
    worst = ranked[0]

    def on(warning: FigureWarning) -> str:
        return f" on {warning.where}" if name_places and warning.where else ""

    shares = listed([f"{percent(it.value)} for {it.player}{on(it)}" for it in ranked], 3)
    levels = list(dict.fromkeys(name for each in ranked for name in each.levels))
    match kind:
        case "few games":
            return (
                f"With only {counted(int(worst.value), 'game')} per level and player, a single "
                "level's figures are rough, and so is the order of the levels. Raise --games."
            )
        case "one level":
            return f"One level says little of a profile, so there is no interval for {places}."
        case "few levels":
            return (
                f"Only {number(int(worst.value))} levels stand for {places}, so the intervals are "
                "rough. Raise --count."
            )
        case "wide interval":
            span = rate_range(worst.win_rate.low or 0, worst.win_rate.high or 0)
            where = f" on {worst.where}" if worst.where else ""
            return (
                f"The sample is small: the win rate of {worst.player}{where} "
                f"could be anywhere in {span}."
            )
        case "many timeouts":
            return (
                f"Many games hit the move limit: {shares}. Unless that limit is meant, "
                "these may be a bot's dead ends and not a level's difficulty."
            )
        case "no progress":
            return (
                f"Many games hit the move limit after {IDLE_MOVES} moves or more with no progress: "
                f"{shares}. Unless they could no longer be won, that is a bot dithering, and the "
                "win rate is no fair measure of difficulty."
            )
        case "no progress on levels":
            players = listed([*dict.fromkeys(each.player for each in ranked)], 3)
            return (
                f"On {counted(len(levels), 'level')}, {players} lost mostly by making no progress "
                f"until the move limit, in up to {percent(worst.value)} of games: "
                f"{listed(levels, 3)}. Unless such a level cannot be won, it may be easier than it "
                "looks here."
            )
        case "weaker player wins":
            leads = [f"{it.player} beats {it.stronger} by {_points(it)}{on(it)}" for it in ranked]
            return (
                f"A weaker player wins more often, beyond chance: {listed(leads, 3)}. These win "
                "rates say more of the bots than of the difficulty."
            )
        case "weaker player wins on levels":
            return (
                f"On {counted(len(levels), 'level')} a weaker player wins more often, beyond "
                f"chance: {listed(levels, 3)}. On {worst.levels[0]}, {worst.player} beats "
                f"{worst.stronger} by {_points(worst)}, which says more of the bots than of it."
            )


def _points(warning: FigureWarning) -> str:
    return f"{number(100 * warning.value, 0 if warning.value >= 0.1 else 1)} points"
