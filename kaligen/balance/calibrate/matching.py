"""Which skill gives results like a group of people's, if any does.

The skill is the one that wins as often on the same levels. It is then checked against what was not
used to find it: which levels were won, and how long the games were.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.optimize import isotonic_regression
from scipy.special import chdtri

from kaligen.measure.counting import LOG_MOVES, LOG_UNIT
from kaligen.measure.counts import no_moments, whole_sums
from kaligen.measure.intervals import CONFIDENCE, Estimate, Floats, normal_quantile
from kaligen.measure.tally import Tally

# People are never exactly a bot, so with enough games any test would refuse every skill. A misfit
# must be beyond chance at this confidence, and also larger than these allowances.
REFUSAL_CONFIDENCE = 0.999
LEVEL_ALLOWANCE = 0.10  # in a level's win rate
LENGTH_ALLOWANCE = 1.25  # as a ratio of moves

_DIAL = np.linspace(0, 1, 1001)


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


@dataclass(frozen=True)
class Ladder:
    """The bots' games. Each array has a row per skill, and a column per level."""

    skills: Floats
    games: int
    win_rates: Floats
    mean_lengths: Floats
    length_variances: Floats

    @classmethod
    def of(cls, skills: Sequence[float], tallies: Sequence[Tally]) -> Self:
        return cls(
            np.array(skills),
            tallies[0].games_per_level,
            np.array([tally.level_means("won") for tally in tallies]),
            np.array([tally.level_means(LOG_MOVES) * LOG_UNIT for tally in tallies]),
            np.array([tally.level_variances(LOG_MOVES) * LOG_UNIT**2 for tally in tallies]),
        )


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


def match_skill(people: PlayRecord, ladder: Ladder) -> Match:
    attempts, wins = people.games.sum(), people.wins.sum()
    rung_wins = ladder.win_rates @ people.games
    expected = _along_dial(ladder, isotonic_regression(rung_wins).x)
    error = np.sqrt(_along_dial(ladder, _variance_of_wins(people, ladder)))
    reachable = np.clip(wins, expected[0], expected[-1])

    def within(count: float, confidence: float) -> Floats:
        # The half is the continuity correction for a count.
        return _DIAL[np.abs(count - expected) - 0.5 <= normal_quantile(confidence) * error]

    gaps = np.abs(reachable - expected)
    nearest = float(np.median(_DIAL[gaps <= gaps.min() + 1e-9]))
    possible = within(wins, REFUSAL_CONFIDENCE)
    if not len(possible):
        misfits = [Misfit("win_rate", wins / attempts, reachable / attempts)]
    elif any(not _misfits(people, ladder, skill) for skill in [nearest, *possible[::10]]):
        misfits = []
    else:
        misfits = _misfits(people, ladder, nearest)
    interval = [nearest, *within(reachable, CONFIDENCE)]
    skill = Estimate(*(round(float(end), 3) for end in (nearest, min(interval), max(interval))))
    return Match(
        None if misfits else skill,
        tuple(misfits),
        rung_wins / attempts,
        _at(ladder, ladder.win_rates, nearest),
    )


def _along_dial(ladder: Ladder, values: Floats) -> Floats:
    return np.asarray(PchipInterpolator(ladder.skills, values)(_DIAL), np.float64)


def _at(ladder: Ladder, table: Floats, skill: float) -> Floats:
    """A row between the two nearest rungs."""
    rung_shares = [np.interp(skill, ladder.skills, rung) for rung in np.eye(len(ladder.skills))]
    return np.array(rung_shares) @ table


def _variance_of_wins(people: PlayRecord, ladder: Ladder) -> Floats:
    """Of the people's wins less those expected: their luck, and the bots' own."""
    spread = ladder.win_rates * (1 - ladder.win_rates) * ladder.games / (ladder.games - 1)
    # Bots that lost no game might still have lost the next.
    one_bot_game = people.games.max() / ladder.games
    variance: Floats = spread @ (people.games * (1 + people.games / ladder.games))
    return variance + float(one_bot_game) ** 2


def _misfits(people: PlayRecord, ladder: Ladder, skill: float) -> list[Misfit]:
    found = (check(people, ladder, skill) for check in (_length_misfit, _level_misfit))
    return [misfit for misfit in found if misfit]


def _length_misfit(people: PlayRecord, ladder: Ladder, skill: float) -> Misfit | None:
    games = people.finished.sum()
    if not games:
        return None
    shares = people.finished / games
    means = _at(ladder, ladder.mean_lengths, skill)
    variances = _at(ladder, ladder.length_variances, skill)
    theirs, bots = people.length_sums.sum() / games, shares @ means
    about_bots = people.length_squares.sum() - 2 * people.length_sums @ means
    their_variance = about_bots / games + shares @ means**2 - (theirs - bots) ** 2
    # A few games cannot tell their own spread, so it is taken to be at least the bot's.
    luck = max(their_variance, shares @ variances) / games + shares**2 @ variances / ladder.games
    margin = np.log(LENGTH_ALLOWANCE) + normal_quantile(REFUSAL_CONFIDENCE) * np.sqrt(luck)
    if abs(theirs - bots) <= margin:
        return None
    return Misfit("moves", float(np.exp(theirs)), float(np.exp(bots)))


def _level_misfit(people: PlayRecord, ladder: Ladder, skill: float) -> Misfit | None:
    played = people.games > 0
    games, wins = people.games[played], people.wins[played]
    bots = _at(ladder, ladder.win_rates, skill)[played]
    pooled = (wins + bots * ladder.games) / (games + ladder.games)
    # The floor and the half game keep one surprise on a near-certain level from deciding.
    luck = np.maximum(pooled * (1 - pooled), 0.05) * (1 / games + 1 / ladder.games)
    gaps = np.abs(wins / games - bots)
    statistic = (np.maximum(gaps - 0.5 / games, 0) ** 2 / (luck + LEVEL_ALLOWANCE**2)).sum()
    if statistic <= chdtri(len(games), 1 - REFUSAL_CONFIDENCE):
        return None
    typical_gap = np.sqrt(np.average(gaps**2, weights=games))
    return Misfit("levels", float(typical_gap), LEVEL_ALLOWANCE)
