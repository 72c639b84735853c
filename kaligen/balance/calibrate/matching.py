"""Which skill gives results like a group of people's, if any does.

The skill is the one that wins as often on the same levels. It is then checked against what was not
used to find it: which levels were won, and how long the games were.
"""

from dataclasses import astuple, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import isotonic_regression
from scipy.special import chdtri

from kaligen.measure.counting import LOG_MOVES, LOG_UNIT
from kaligen.measure.counts import no_moments, whole_sums
from kaligen.measure.intervals import CONFIDENCE, Estimate, Floats, normal_quantile
from kaligen.measure.ladder import Curves, Ladder
from kaligen.measure.linear import dot
from kaligen.measure.tally import Tally

# People are never exactly a bot, so with enough games any test would refuse every skill. A misfit
# must be beyond chance at this confidence, and also larger than these allowances.
REFUSAL_CONFIDENCE = 0.999
LEVEL_ALLOWANCE = 0.10
"""A difference in a level's win rate."""
LENGTH_ALLOWANCE = 1.25
"""A ratio of the moves in a game."""

_STEPS_A_SKILL = 1000


@dataclass(frozen=True)
class PlayRecord:
    """People's games, by level. A game's length is the logarithm of its moves, so that a few
    long games do not drown the rest."""

    games: Floats
    wins: Floats
    finished: Floats
    """The games whose length is known. A table of attempts has none."""
    length_sums: Floats
    length_squares: Floats

    @classmethod
    def of(cls, tally: Tally) -> Self:
        lengths = tally.moments.get(LOG_MOVES, no_moments(len(tally.levels)))
        columns = (
            tally.levels["games"],
            tally.levels["won"],
            lengths["count"],
            whole_sums(lengths, "sum") * LOG_UNIT,
            whole_sums(lengths, "squares") * LOG_UNIT**2,
        )
        return cls(*np.array(columns, np.float64))

    @classmethod
    def of_wins(cls, games: ArrayLike, wins: ArrayLike) -> Self:
        counts = np.array([games, wins], np.float64)
        return cls(*counts, *np.zeros((3, counts.shape[1])))

    def only(self, levels: NDArray[np.bool_]) -> Self:
        """The games on those levels, or all games if they have none."""
        if not self.games[levels].any():
            return self
        return type(self)(*(column * levels for column in astuple(self)))

    def totals(self) -> dict[str, int]:
        return {
            "levels": int((self.games > 0).sum()),
            "games": int(self.games.sum()),
            "wins": int(self.wins.sum()),
        }


@dataclass(frozen=True)
class Misfit:
    """`figure` is `win_rate`, `moves` (a geometric mean) or `levels` (a typical gap in wins)."""

    figure: str
    theirs: float
    bots: float


@dataclass(frozen=True)
class Match:
    skill: Estimate | None
    """None if there are misfits."""
    misfits: tuple[Misfit, ...]
    ladder_rates: Floats
    """The win rate of each skill of the ladder, on these people's mix of levels."""
    level_rates: Floats
    """Each level's win rate at the skill that comes nearest in wins, whether or not it fits."""
    nearest: Estimate
    """The skill that comes nearest in wins."""


def match_skill(people: PlayRecord, ladder: Ladder) -> Match:
    attempts, wins = people.games.sum(), people.wins.sum()
    dial = np.linspace(0, ladder.skills[-1], round(ladder.skills[-1] * _STEPS_A_SKILL) + 1)

    def along_dial(values: Floats) -> Floats:
        return np.asarray(Curves(ladder.skills, values[None]).at(dial)[0])

    rung_wins = dot(ladder.win_rates, people.games)
    expected = along_dial(isotonic_regression(rung_wins, weights=ladder.rung_games).x)
    error = np.sqrt(along_dial(_variance_of_wins(people, ladder)))
    reachable = np.clip(wins, expected[0], expected[-1])

    def within(count: float, confidence: float) -> Floats:
        # The half is the continuity correction for a count.
        return dial[np.abs(count - expected) - 0.5 <= normal_quantile(confidence) * error]

    gaps = np.abs(reachable - expected)
    nearest = float(np.median(dial[gaps <= gaps.min() + 1e-9 * max(attempts / 1000, 1)]))
    possible = within(wins, REFUSAL_CONFIDENCE)
    if not len(possible):
        misfits = [Misfit("win_rate", wins / attempts, reachable / attempts)]
    elif any(not _misfits(people, ladder, skill) for skill in [nearest, *possible[::10]]):
        misfits = []
    else:
        misfits = _misfits(people, ladder, nearest)
    interval = [nearest, *within(reachable, CONFIDENCE)]
    skill = Estimate(*(round(float(end), 3) for end in (nearest, min(interval), max(interval))))
    rates = ladder.at(ladder.win_rates, nearest)
    return Match(None if misfits else skill, tuple(misfits), rung_wins / attempts, rates, skill)


def _variance_of_wins(people: PlayRecord, ladder: Ladder) -> Floats:
    """The variance of the people's wins less each rung's, from the luck of people and of bots."""
    games = ladder.rung_games[:, None]
    spread = ladder.win_rates * (1 - ladder.win_rates) * games / (games - 1)
    # Bots that lost no game might still have lost the next.
    one_bot_game = people.games.max() / ladder.rung_games
    variance: Floats = dot(spread, people.games * (1 + people.games / games)) + one_bot_game**2
    return variance


def _misfits(people: PlayRecord, ladder: Ladder, skill: float) -> list[Misfit]:
    rates, games = ladder.at(ladder.win_rates, skill), ladder.games_at(skill)
    found = _length_misfit(people, ladder, skill), level_misfit(people, rates, games)
    return [misfit for misfit in found if misfit]


def _length_misfit(people: PlayRecord, ladder: Ladder, skill: float) -> Misfit | None:
    games = people.finished.sum()
    if not games:
        return None
    shares = people.finished / games
    means = ladder.at(ladder.mean_lengths, skill)
    variances = ladder.at(ladder.length_variances, skill)
    theirs, bots = people.length_sums.sum() / games, dot(shares, means)
    about_bots = people.length_squares.sum() - 2 * dot(people.length_sums, means)
    their_variance = about_bots / games + dot(shares, means**2) - (theirs - bots) ** 2
    # A few games cannot tell their own spread, so it is taken to be at least the bot's.
    luck = max(their_variance, dot(shares, variances)) / games
    luck += dot(shares**2, variances) / ladder.games_at(skill)
    margin = np.log(LENGTH_ALLOWANCE) + normal_quantile(REFUSAL_CONFIDENCE) * np.sqrt(luck)
    if abs(theirs - bots) <= margin:
        return None
    return Misfit("moves", float(np.exp(theirs)), float(np.exp(bots)))


def level_misfit(people: PlayRecord, rates: Floats, bot_games: float) -> Misfit | None:
    played = people.games > 0
    games, wins = people.games[played], people.wins[played]
    bots = rates[played]
    pooled = (wins + bots * bot_games) / (games + bot_games)
    # The least variance and the half game taken off each gap keep one surprising result, on a
    # level that is nearly always won or lost, from deciding the test.
    luck = np.maximum(pooled * (1 - pooled), 0.05) * (1 / games + 1 / bot_games)
    gaps = np.abs(wins / games - bots)
    statistic = (np.maximum(gaps - 0.5 / games, 0) ** 2 / (luck + LEVEL_ALLOWANCE**2)).sum()
    # Offsets make up for gaps, so long as the bots tell more than one win rate for all levels does.
    real = wins / games
    tells = (gaps**2 / luck).sum() < ((real - np.average(real, weights=1 / luck)) ** 2 / luck).sum()
    if tells or statistic <= chdtri(len(games), 1 - REFUSAL_CONFIDENCE):
        return None
    typical_gap = np.sqrt(np.average(gaps**2, weights=games))
    return Misfit("levels", float(typical_gap), LEVEL_ALLOWANCE)
