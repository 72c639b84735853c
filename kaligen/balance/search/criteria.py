"""Whether one candidate level meets the criteria. The answer depends on nothing else."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from itertools import pairwise, product

from kaligen.balance.search.aim import Aim, Games, Goal
from kaligen.balance.search.conflict import Conflict, Sighting, Sightings
from kaligen.balance.search.held import (
    SCREENING_CONFIDENCE,
    figures_for,
    holding_games,
    is_met,
    is_promising,
    screen,
)
from kaligen.balance.search.measured import (
    Ranking,
    confirming_games,
    game_figures,
    solution_figures,
    win_rate_bounds,
    with_figures,
)
from kaligen.balance.search.stored import CONFIDENCE
from kaligen.engine.level import Level, Mechanic
from kaligen.engine.records import encode_levels
from kaligen.formats.measured import MeasuredFigures
from kaligen.formats.problems import refusal
from kaligen.formats.profile import Profile
from kaligen.formats.values import Span, tidy
from kaligen.measure.intervals import binomial_bounds, normal_quantile
from kaligen.measure.tally import Tally
from kaligen.measure.trials import Trial
from kaligen.measure.warnings import is_dithering
from kaligen.players import Player
from kaligen.solve.needs import objections
from kaligen.solve.solution import Solution
from kaligen.solve.solver import decide, solve_level

# Below the solver's usual budget, since trying the next candidate costs less than a long search.
_BUDGET_FOR_A_WIN = 2_000_000
_BUDGET_FOR_A_PROOF = 2_000_000
_FEWEST_GAMES = 400
_FIRST_SAMPLE = 12
# A level is confirmed with so many games that half its interval is this share of the band's width.
_REACH = 1 / 6
# Clearing a knot takes a group, and earning the special move takes a chain.
_RESTS_ON: dict[Mechanic, tuple[Mechanic, ...]] = {"knot": ("group",), "special": ("chain",)}


class Rejection(Enum):
    """Why a candidate was turned down, and roughly what it cost to find out."""

    TOO_EASY = "too easy", 1
    TOO_HARD = "too hard", 1
    UNCONFIRMED = "not confirmed on fresh games", 10
    IMPOSSIBLE = "proved impossible", 10
    UNKNOWN = "no win found", 60
    DUPLICATE = "a duplicate", 10
    UNBUILDABLE = "settings that give no level", 1
    # Small puzzles are quick to decide, and only one in hundreds may need a mechanic.
    UNWINNABLE = "cannot be won", 0.25
    NOT_NEEDED = "can be won without the mechanic", 0.5
    UNPROVED = "not proved to need the mechanic", 20
    NEEDS_MORE = "no win found without the mechanics left out", 3
    DITHERING = "hard only because the bot makes no progress", 30
    PAR_TOO_LOW = "par too low", 3
    PAR_TOO_HIGH = "par too high", 3
    MISSED = "outside an expected band", 1
    RARELY_WON = "too hard for a lesson", 60

    def __init__(self, reason: str, effort: float) -> None:
        self.reason, self.effort = reason, effort


Rejections = Counter[Rejection]

_EFFORT_PER_LEVEL = 3000


def is_hopeless(rejections: Rejections, found: int = 0) -> bool:
    """Whether to give up. A search may spend a fixed effort, and that again per level found."""
    effort = sum(rejection.effort * number for rejection, number in rejections.items())
    return effort >= _EFFORT_PER_LEVEL * (found + 1)


def main_obstacle(rejections: Rejections) -> Rejection:
    """The commonest reason for rejection, on which the advice to the user is based.

    Most candidates for a lesson are unwinnable or do not need its mechanic, whatever the settings.
    Those two reasons therefore count only if no candidate got past them.
    """
    first_tests = (Rejection.UNWINNABLE, Rejection.NOT_NEEDED)

    def weight(rejection: Rejection) -> tuple[int, int]:
        # A proof that ran out of budget is no sign that the mechanic was needed.
        test = Rejection.NOT_NEEDED if rejection is Rejection.UNPROVED else rejection
        stage = first_tests.index(test) if test in first_tests else len(first_tests)
        return stage, rejections[rejection]

    return max(rejections, key=weight)


def reasons(rejections: Rejections) -> dict[str, int]:
    return {each.reason: rejections[each] for each in Rejection if rejections[each]}


def reasons_text(rejections: Rejections) -> str:
    return ", ".join(f"{reason}: {number:,}" for reason, number in reasons(rejections).items())


@dataclass(frozen=True)
class WinRateAim:
    player: Player
    band: Span[float]
    ranking: Ranking | None = None
    further_sample: bool = True
    """Whether the stored figures come from games that played no part in accepting the level."""
    must_be_won: bool = True
    """Whether a level that the player never wins, and that so has no ranks, is too hard."""

    @property
    def games(self) -> int:
        """How many games confirm a level. Stopping early would make the interval inexact."""
        low, high = self.band
        noisiest = min(max(0.5, low), high)
        errors = normal_quantile(CONFIDENCE) / (_REACH * (high - low))
        return max(100 * math.ceil(noisiest * (1 - noisiest) * errors**2 / 100), _FEWEST_GAMES)

    def holds(self, low: float, high: float) -> bool:
        return self.band.low <= low and high <= self.band.high

    def promising(self) -> Span[float]:
        """The win rates whose interval would lie within the band.

        No margin is needed at 0 or 1, since no interval reaches past them.
        """
        low, high = self.band
        reach = _REACH * (high - low)
        return Span(low + reach if low > 0 else 0.0, high - reach if high < 1 else 1.0)


@dataclass(frozen=True)
class Criteria:
    solvable: bool = False
    win_rate: WinRateAim | None = None
    needs: tuple[Mechanic, ...] = ()
    """Mechanics without which the level must be unwinnable. It is then given fixed spawns."""
    par: Span[int] | None = None
    without: tuple[Mechanic, ...] = ()
    """The level must have a win that uses none of these, as when they are yet to be taught."""
    expect: tuple[Goal, ...] = ()
    """The bands for other figures than `win_rate`, or for other players."""

    @property
    def aim(self) -> Aim:
        rate = self.win_rate
        return Aim(
            (Goal(rate.player, "win_rate", rate.band), *self.expect) if rate else self.expect
        )

    def aiming_at(self, goals: Iterable[Goal], rate: WinRateAim) -> "Criteria":
        """With these goals. One for the win rate of `rate`'s player becomes the band of `rate`."""
        others = list(Aim.of(rate.player, goals).goals)
        if others and (others[0].player.name, others[0].figure) == (rate.player.name, "win_rate"):
            band = Span(*map(tidy, others.pop(0).stored_band()))
            return replace(self, win_rate=replace(rate, band=band), expect=tuple(others))
        return replace(self, win_rate=None, expect=tuple(others))

    @property
    def stores_par(self) -> bool:
        return bool(self.solvable or self.needs or self.par or self.without)

    def check(self, profile: Profile, varied: Collection[str] = ()) -> None:
        """Refuse at once what no level of the profile can meet, unless `varied` settings help."""
        for needed, barred in product(self.needs, self.without):
            if barred in (needed, *_RESTS_ON.get(needed, ())):
                raise refusal(f"no level can need {needed} and be won without {barred}")
        for key, problem in self._clashes(profile):
            if key not in varied:
                raise refusal(f"profile {profile.name} {problem}")

    def _clashes(self, profile: Profile) -> Iterator[tuple[str, str]]:
        if self.par and self.par.low > (limit := profile.rules().max_moves):
            yield "max_moves", f"has max_moves = {limit}, so no par can reach {self.par.low}"
        if "special" in self.needs and not profile.rules().special_clears:
            yield "special.clears", "has special.clears = 0, so no level can need the special move"
        if "knot" in self.needs and not profile.knots.density.high and not profile.board.layout:
            yield "knots.density", "has knots.density = 0, so no level can need a knot cleared"


def judge(
    level: Level, criteria: Criteria, sightings: list[Sighting] | None = None
) -> Level | Rejection:
    """The level with its figures, or why it will not do. The cheaper tests come first.

    If it is screened for `expect`, what that shows is added to `sightings`.
    """
    aim, figures = criteria.win_rate, MeasuredFigures()
    if criteria.needs:
        level = replace(level, spawns="fixed", needs=criteria.needs)
        if rejection := _unless_needed(level):
            return rejection
    if criteria.without and decide(level, criteria.without, _BUDGET_FOR_A_WIN).verdict != "solved":
        return Rejection.NEEDS_MORE
    screened = _screen_all(level, criteria, sightings) if criteria.expect else {}
    if isinstance(screened, Rejection):
        return screened
    if aim:
        if rejection := _screen(level, aim):
            return rejection
        tally = confirming_games(level, aim.player, aim.games)
        if rejection := _unless_confirmed(tally, aim):
            return rejection
    held = _confirm_expected(level, criteria.expect, screened) if criteria.expect else {}
    if isinstance(held, Rejection):
        return held
    if criteria.stores_par:
        solution = _solution(level, criteria)
        if isinstance(solution, Rejection):
            return solution
        figures = solution_figures(solution)
    if aim:
        further = aim.further_sample
        figures |= game_figures(level, aim.player, tally, aim.ranking, further_sample=further)
    return with_figures(level, figures | held) if figures or held else level


def _screen_all(
    level: Level, criteria: Criteria, sightings: list[Sighting] | None
) -> Games | Rejection:
    reached, games, missed = screen(level, criteria.aim)
    if sightings is not None:
        sightings.append(Sighting(level, reached))
    if missed and missed not in criteria.expect:
        wins = games[missed.player.name].value("win_rate")
        return Rejection.TOO_EASY if missed.side(wins) > 0 else Rejection.TOO_HARD
    if missed or not all(is_promising(goal, games) for goal in criteria.expect):
        return Rejection.MISSED
    return games


def _confirm_expected(
    level: Level, goals: Sequence[Goal], screened: Games
) -> MeasuredFigures | Rejection:
    games = holding_games(level, goals, screened)
    if any(map(is_dithering, games.values())):
        return Rejection.DITHERING
    held = figures_for(level, goals, games)
    return {"expect": held} if all(map(is_met, held)) else Rejection.UNCONFIRMED


def conflict_in(sightings: Sightings, rejections: Rejections) -> Conflict | None:
    """Why a search gave up, unless candidates met its goals and failed for another reason."""
    later = (Rejection.PAR_TOO_LOW, Rejection.PAR_TOO_HIGH, Rejection.DITHERING)
    is_later = any(rejections[each] for each in (*later, Rejection.IMPOSSIBLE, Rejection.UNKNOWN))
    return None if is_later else sightings.conflict()


def _unless_confirmed(tally: Tally, aim: WinRateAim) -> Rejection | None:
    if is_dithering(tally):
        return Rejection.DITHERING
    if not aim.holds(*win_rate_bounds(tally)):
        return Rejection.UNCONFIRMED
    return Rejection.TOO_HARD if aim.must_be_won and not tally.wins else None


def _unless_needed(level: Level) -> Rejection | None:
    found = next(objections(level, level.needs, _BUDGET_FOR_A_PROOF), None)
    if found is None:
        return None
    if found.verdict == "unknown":
        return Rejection.UNPROVED
    return Rejection.NOT_NEEDED if found.verdict == "solved" else Rejection.UNWINNABLE


def _solution(level: Level, criteria: Criteria) -> Solution | Rejection:
    """The solution that `kaligen solve` gives. A short search first rejects hopeless levels."""
    if not criteria.needs and not criteria.without:  # their tests have found a win already
        verdict = solve_level(level, budget=_BUDGET_FOR_A_WIN, first_win=True).verdict
        if verdict != "solved":
            return Rejection.IMPOSSIBLE if verdict == "impossible" else Rejection.UNKNOWN
    solution = solve_level(level)
    if solution.par is None:
        return Rejection.UNKNOWN
    if criteria.par and solution.par < criteria.par.low:
        return Rejection.PAR_TOO_LOW
    if criteria.par and solution.par > criteria.par.high:
        return Rejection.PAR_TOO_HIGH
    return solution


def _screen(level: Level, aim: WinRateAim) -> Rejection | None:
    """Quadruple the games each time, and stop once the level is unlikely to fit."""
    sizes = [aim.games // 3]
    while sizes[0] // 4 >= _FIRST_SAMPLE:
        sizes.insert(0, sizes[0] // 4)
    trial = Trial(encode_levels([level]), aim.player, 0, "screening", names=[level.name])
    promising, wins = aim.promising(), 0
    for played, games in pairwise([0, *sizes]):
        wins += replace(trial, games=games - played, first_game=played).count_wins()
        low, high = _screening_bounds(wins, games) if games < sizes[-1] else (wins / games,) * 2
        if low > promising.high:
            return Rejection.TOO_EASY
        if high < promising.low:
            return Rejection.TOO_HARD
    return None


@cache
def _screening_bounds(wins: int, games: int) -> tuple[float, float]:
    low, high = binomial_bounds(wins, games, SCREENING_CONFIDENCE)
    return float(low), float(high)
