"""Holding a level to goals: screening it, confirming it on fresh games, and what it then stores."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from kaligen.balance.search.aim import Aim, Games, Goal, Reached
from kaligen.balance.search.stored import CONFIDENCE, held_figures, player_hash, rounded
from kaligen.engine.level import Level
from kaligen.engine.records import encode_levels
from kaligen.formats.measured import HeldFigure, figures_of
from kaligen.measure.intervals import Estimate
from kaligen.measure.tally import Tally
from kaligen.measure.trials import Trial
from kaligen.players import Player

_LOOKS = (48, 192, 768)
SCREENING_CONFIDENCE = 0.9
# A level is confirmed on so many games that its interval should reach this share of the way from
# its figure to the nearer end of the band.
_REACH = 0.6
_FEWEST_GAMES, _MOST_GAMES = 400, 200_000
# A level that would need more is passed over, unless it lies in the middle third of its band.
_USUAL_GAMES = 10_000


class Screened(NamedTuple):
    reached: Reached
    games: Games
    missed: Goal | None
    """A goal that the level is unlikely to meet."""


def screen(level: Level, aim: Aim, *, in_full: bool = False) -> Screened:
    """Quadruple the games each time. Unless `in_full`, stop once a goal looks out of reach."""
    records, games = encode_levels([level]), {it.name: Tally.empty(1) for it in aim.players}
    for look in _LOOKS:
        for player in aim.players:
            tally = games[player.name]
            numbers = look - tally.games, tally.games, [level.name], aim.tracked
            tally.add(Trial(records, player, 0, "screening", *numbers).count())
        missed = next((goal for goal in aim.goals if _is_outside(goal, games)), None)
        if missed and not in_full:
            break
    return Screened(aim.reached(games), games, missed)


def _is_outside(goal: Goal, games: Games) -> bool:
    found = goal.estimate(games, confidence=SCREENING_CONFIDENCE)
    return found is not None and found.lies_outside(*goal.band())


def is_promising(goal: Goal, screened: Games) -> bool:
    """Whether the figure lies far enough inside its band for fresh games to confirm it."""
    found, (low, high) = goal.estimate(screened), goal.band()
    needed = _games_needed(goal, screened)
    is_central = found is not None and abs(found.value - (low + high) / 2) <= (high - low) / 6
    return needed <= (_MOST_GAMES if is_central else _USUAL_GAMES)


def _games_needed(goal: Goal, screened: Games) -> float:
    found = goal.estimate(screened, confidence=CONFIDENCE)
    if found is None or found.low is None or found.high is None or goal.miss(found.value):
        return math.inf
    needed = 0.0
    for end, limit, bound in zip(goal.band(), goal.limits, (found.low, found.high), strict=True):
        reach, room = abs(bound - found.value), _REACH * abs(end - found.value)
        if reach and end != limit:
            needed = max(needed, (reach / room) ** 2 if room else math.inf)
    return needed * screened[goal.player.name].games


def holding_games(level: Level, goals: Sequence[Goal], screened: Games | None = None) -> Games:
    """Fresh games. Their number is fixed by the screening, so that their intervals are exact."""
    aim = Aim(tuple(goals))
    known = screened or screen(level, aim, in_full=True).games

    def count(player: Player) -> int:
        own = (goal for goal in goals if goal.player.name == player.name)
        most = max(
            _games_needed(goal, known) if is_promising(goal, known) else _USUAL_GAMES
            for goal in own
        )
        return max(100 * math.ceil(most / 100), _FEWEST_GAMES)

    return {
        it.name: Trial([level], it, 0, "expect", count(it), tracked=aim.tracked).count()
        for it in aim.players
    }


def figures_for(level: Level, goals: Iterable[Goal], games: Games) -> list[HeldFigure]:
    """What the level stores under `measured.expect`."""
    return [
        {
            "player": goal.player.name,
            "figure": goal.figure,
            "band": goal.stored_band(),
            **_numbers(goal.estimate(games, confidence=CONFIDENCE)),  # type: ignore[typeddict-item]
            "games": games[goal.player.name].games,
            "player_hash": player_hash(goal.player, level),
        }
        for goal in goals
    ]


def _numbers(estimate: Estimate | None) -> dict[str, float | None]:
    numbers = rounded(estimate) if estimate else (None, None, None)
    return dict(zip(("value", "low", "high"), numbers, strict=True))


def is_met(held: HeldFigure) -> bool:
    """Whether the whole interval lies in the band. An empty figure meets none."""
    low, high, band = held["low"], held["high"], held["band"]
    return low is not None and high is not None and band[0] <= low and high <= band[1]


def current_figure(level: Level, goal: Goal) -> HeldFigure | None:
    """What the level stores for a goal, now under that goal's band. Its content is not checked."""
    wanted = goal.player.name, goal.figure, player_hash(goal.player, level)
    for held in held_figures(level):
        if (held["player"], held["figure"], held["player_hash"]) == wanted:
            return {**held, "band": goal.stored_band()}
    return None


def missed_goals(level: Level, goals: Iterable[Goal]) -> list[Goal]:
    """Those that the level's stored figures do not show to be met."""
    return [goal for goal in goals if not ((it := current_figure(level, goal)) and is_met(it))]


def held_to(level: Level, goals: Iterable[Goal]) -> Level:
    """The level with only the stored figures that these goals ask for."""
    kept = [held for goal in goals if (held := current_figure(level, goal))]
    figures = {**figures_of(level), "expect": kept}
    return replace(level, measured={k: it for k, it in figures.items() if kept or k != "expect"})
