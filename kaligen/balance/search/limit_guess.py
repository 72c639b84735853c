"""A first guess at what every move limit would give, from one set of games without a limit."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np

from kaligen.balance.search.aim import Aim, Games, Reached
from kaligen.balance.subject import Subject, with_settings
from kaligen.engine.level import MAX_MOVES
from kaligen.figures import CLOSE_MOVES
from kaligen.formats.flags import Vary
from kaligen.measure.histogram import Histogram, Integers
from kaligen.measure.intervals import Floats
from kaligen.measure.tally import Tally

LIMIT = "max_moves"

# A bot that goes round in circles needs some limit. This one is too far off to hurry any player.
_TIMES_THE_LONGEST, _LEAST_UNLIMITED, _MOST_UNLIMITED = 3, 200, 2000


class LimitGuess:
    """A game that ends in n moves is taken to end so under any limit of n or more.

    Players hurry under a tight limit, so that is only a guess, which `correct` improves.
    """

    def __init__(self, aim: Aim, games: Games, vary: Vary) -> None:
        self._aim, self._vary = aim, vary
        last = max(min(vary.high, _MOST_UNLIMITED), vary.low)
        self._limits = np.arange(int(vary.low), int(last) + 1)
        figures = {name: _figures_at(tally, self._limits) for name, tally in games.items()}
        self._guesses = {
            index: figures[goal.player.name][goal.figure]
            for index, goal in enumerate(aim.goals)
            if goal.figure in figures.get(goal.player.name, ())
        }

    @classmethod
    def of(
        cls, subject: Subject, aim: Aim, varied: Sequence[Vary], play: Callable[[Subject], Games]
    ) -> Self | None:
        """None if the limit may not vary."""
        if not (vary := next((each for each in varied if each.key == LIMIT), None)):
            return None
        far = min(max(_TIMES_THE_LONGEST * vary.high, _LEAST_UNLIMITED), _MOST_UNLIMITED, MAX_MOVES)
        return cls(aim, play(with_settings(subject, {LIMIT: int(far)})), vary)

    def best(self, near: int) -> int:
        """Of the limits that seem to miss the aim least, the nearest to `near`."""
        goals, misses = self._aim.goals, np.zeros(len(self._limits))
        for index, values in self._guesses.items():
            misses = np.hypot(misses, goals[index].miss(values, 0))
        best = self._limits[np.round(misses, 6) == np.round(misses, 6).min()]
        if near > best[-1] == self._limits[-1]:
            return near
        return int(best[np.abs(best - near).argmin()])

    def correct(self, limit: int, reached: Reached) -> None:
        """Shift the guesses to agree with games that were played under this limit."""
        place = min(limit - int(self._vary.low), len(self._limits) - 1)
        for index, values in self._guesses.items():
            if reached.games[index]:
                self._guesses[index] = values + reached.values[index] - values[place]


def _figures_at(tally: Tally, limits: Integers) -> dict[str, Floats]:
    """The figures that the lengths of the games settle. A win is close here by its moves alone."""
    games, wins = tally.games, tally.win_moves.at_most(limits)
    stuck, roomy = tally.stuck_moves.at_most(limits), limits - CLOSE_MOVES - 1
    timeouts, win_moves = games - wins - stuck, _moves_within(tally.win_moves, limits)
    moves = win_moves + _moves_within(tally.stuck_moves, limits) + timeouts * limits
    return {
        "win_rate": wins / games,
        "stuck_rate": stuck / games,
        "timeout_rate": timeouts / games,
        "mean_moves": moves / games,
        "mean_win_moves": np.where(wins, win_moves / np.maximum(wins, 1), limits),
        "close_win_rate": 1 - tally.win_moves.at_most(roomy) / np.maximum(wins, 1),
    }


def _moves_within(moves: Histogram, limits: Integers) -> Integers:
    """For each limit, the sum of the moves of the games that end within it."""
    return Histogram(moves.values, moves.counts * moves.values).at_most(limits)
