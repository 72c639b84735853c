"""Whether a level's stored figures are current, and fit a slot."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

from kaligen.balance.search.aim import Goal
from kaligen.balance.search.criteria import Criteria, WinRateAim, judge
from kaligen.balance.search.held import figures_for, holding_games, missed_goals
from kaligen.balance.search.measured import Measurement, take, with_figures
from kaligen.balance.search.stored import player_hash
from kaligen.engine.level import Level, Mechanic
from kaligen.errors import InputError
from kaligen.formats.level_data import content_hash
from kaligen.formats.measured import MeasuredFigures, figures_of
from kaligen.formats.replay import SOLVER, Replay, make_replay
from kaligen.formats.values import Span
from kaligen.solve.needs import unproved_needs

_RANKING_KEYS = ("rank_percentiles", "rank_players", "rank_player_hashes", "rank_step")


class Asked(NamedTuple):
    """A level, and what its slot asks of its games."""

    level: Level
    aim: WinRateAim
    confirm: bool
    """Whether the slot holds the win rate to the aim's band."""
    goals: tuple[Goal, ...]


@dataclass(frozen=True)
class Checked:
    """A level with current figures. With a `problem`, no slot can take it."""

    level: Level
    problem: str = ""


def slot_of(level: Level) -> int | None:
    match = re.search(r"-([0-9]{1,4})$", level.name)
    return int(match[1]) if match else None


def shipped_ranks(level: Level) -> tuple[int, ...]:
    """The thresholds that the level stores, even if its figures are stale."""
    return level.ranks or tuple(map(ceil, figures_of(level).get("ranks") or ()))


def winning_replay(level: Level) -> Replay:
    """The stored solution, played through the engine."""
    moves = str(figures_of(level).get("solution", "")).split()
    return make_replay(level, level.seed, moves, player=SOLVER)


def is_within(level: Level, band: Span[float]) -> bool:
    """Whether the interval by which the level was accepted lies in the band.

    The stored win rate comes from further games, and would be biased if levels were kept or dropped
    by it. Its interval is used only for a level that has no `confirmed` one.
    """
    figures = figures_of(level)
    low, high = figures.get("confirmed") or (figures["win_rate_low"], figures["win_rate_high"])
    return bool(band.low <= low and high <= band.high)


def meets(level: Level, criteria: Criteria) -> bool:
    """It trusts the level's stored figures and needs, so pass the level to `refreshed` first."""
    figures, aim, par = figures_of(level), criteria.win_rate, criteria.par
    return bool(
        (not aim or is_within(level, aim.band))
        and not missed_goals(level, criteria.expect)
        and (not par or par.low <= figures["par"] <= par.high)
        and set(criteria.needs) <= set(level.needs)
        and (not criteria.without or _is_won_without(level, criteria.without))
    )


def _is_won_without(level: Level, mechanics: tuple[Mechanic, ...]) -> bool:
    return isinstance(judge(level, Criteria(without=mechanics)), Level)


def measurement_of(
    level: Level, aim: WinRateAim, confirm: bool, goals: tuple[Goal, ...] = ()
) -> Measurement:
    return Measurement(level, True, aim.player, aim.games, aim.ranking, confirm, goals)


def measured_anew(measurement: Measurement) -> Checked:
    level, solution = take(measurement)
    if solution and solution.verdict != "solved":
        verdict = f"Its verdict is {solution.verdict}: {solution.reason}"
        return Checked(level, f"{level.name} is not proved solvable. {verdict}")
    return _with_needs_proved(level)


def refreshed(asked: Asked) -> Checked:
    """Measure the level again if its figures are outdated, or if more games may make it fit."""
    level, aim, _, goals = asked
    figures = figures_of(level)
    if are_current(level, aim):
        low, high = aim.band
        could_fit = figures["games"] < aim.games and low <= figures["win_rate"] <= high
        if is_within(level, aim.band) or not could_fit:
            if missed_goals(level, goals):
                held = figures_for(level, goals, holding_games(level, goals))
                level = with_figures(level, {**figures, "expect": held})
            return _with_needs_proved(level)
    return measured_anew(measurement_of(*asked))


def _with_needs_proved(level: Level) -> Checked:
    faults = unproved_needs(level)
    return Checked(level, f"{level.name}: {faults[0]}" if faults else "")


def are_current(level: Level, aim: WinRateAim) -> bool:
    """Whether the figures are complete, and were measured on this level as the aim asks."""
    figures = figures_of(level)
    numbers = [figures.get(key) for key in ("par", "win_rate", "win_rate_low", "win_rate_high")]
    confirmed = figures.get("confirmed", [0, 1])
    ranking = {key: value for key, value in figures.items() if key in _RANKING_KEYS}
    if not (
        figures.get("content") == content_hash(level)
        and figures.get("player_hash") == player_hash(aim.player, level)
        and ranking == (aim.ranking.facts(level) if aim.ranking else {})
        and isinstance(figures.get("ranks"), list)
        and isinstance(confirmed, list)
        and len(confirmed) == 2
        and all(isinstance(it, int | float) for it in (*numbers, figures.get("games"), *confirmed))
        and ("wanted" in figures or not _has_old_ranks(figures))
    ):
        return False
    with suppress(InputError):
        result = winning_replay(level).result or {}
        return (result["status"], result["moves"]) == ("won", figures["par"])
    return False


def _has_old_ranks(figures: MeasuredFigures) -> bool:
    """Whether the first release set these ranks in a way that has since changed.

    It moved equal thresholds one point apart, and did not take percentile 0 to mean any win.
    """
    is_parted = any(high - low == 1 for low, high in pairwise(figures["ranks"]))
    return is_parted or 0 in figures["rank_percentiles"]


def with_wanted(level: Level, wanted: float | None, eased: dict[str, Any] | None = None) -> Level:
    """Store the slot's win rate, by which `simulate` tells a planned spike from a fault."""
    figures = figures_of(level)
    content = figures.pop("content")  # it stays last, where measuring again would put it
    figures.pop("eased", None)
    planned = {"wanted": wanted, **({"eased": eased} if eased else {})}
    return replace(level, measured={**figures, **planned, "content": content})
