"""The search for a few edits of a board that meet an aim.

Edits are added one at a time. Each is chosen by a race, whose rounds give ever more games to ever
fewer options.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np

from kaligen.balance.search.aim import Aim, Reached
from kaligen.balance.search.edits import Edit, apply_edits
from kaligen.balance.tune.allowed_edits import AllowedEdits, Option
from kaligen.balance.tune.estimates import EffectEstimates
from kaligen.engine.checks import problems_of_each
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed, seed_key
from kaligen.measure.intervals import Floats

PlayLevels = Callable[[Sequence[Level], int], list[Reached]]
"""Plays that many new games on each level."""

# How many options each round plays. The closing rounds are played only if one is near the aim.
_OPENING, _MIDDLE, _CLOSING = (128, 128), (64, 32, 16, 8), (8, 4, 3)
# The games of a round, of a first look at a level and of a closer look, as shares of the number
# that confirms the result.
_ROUND, _LOOK, _SETTLING = 1 / 6, 1 / 10, 1 / 3
_FEWEST_GAMES = 4
# A level is accepted, or counts as near, within this many tolerances of the aim's centre. Less
# than a whole tolerance is accepted, to allow for luck in the confirming games.
_ACCEPTED, _IN_SIGHT = 0.55, 1.75
_SPARE_RACES = 2
# A race stops trying proofs after this many have failed. A level with `needs` is allowed more,
# since many edits break what a level needs, but few make it unwinnable.
_MOST_REFUSALS, _MOST_REFUSALS_WITH_NEEDS = 10, 60
# Proofs cost more than games, so they wait until this few options are left.
_PROVED_FROM = 16


class EditedLevel(NamedTuple):
    options: tuple[Option, ...]
    level: Level
    reached: Reached

    @property
    def edits(self) -> list[Edit]:
        return [edit for option in self.options for edit in option]


class EditSearch:
    """`objection` says why a level will not do, whatever its figures."""

    def __init__(
        self,
        allowed: AllowedEdits,
        aim: Aim,
        count: int,
        seed: Seed,
        play: PlayLevels,
        objection: Callable[[Level], str | None],
    ) -> None:
        self._allowed, self._aim, self._count, self._seed = allowed, aim, count, seed
        self._play, self._objection = play, objection
        self._estimates: EffectEstimates | None = None
        self.tried: set[Option] = set()

    def best(self, level: Level, most: int, may_overshoot: bool = False) -> EditedLevel:
        """The attempt that meets the aim with the fewest edits found, or else the nearest.

        With `may_overshoot`, the search stops once it has passed the first goal, since the
        varied settings can then bring it back.
        """
        start = nearest = self._attempt((), level)
        side, spare_races = self._side(start), _SPARE_RACES
        while not self._will_do(nearest):
            if may_overshoot and side * self._side(nearest) < 0:
                return nearest
            # After a near miss, another last edit is better than one more.
            is_retry = spare_races and nearest is not start and self._miss(nearest) <= _IN_SIGHT
            if is_retry:
                spare_races -= 1
            else:
                start = nearest
            if not (found := self._race(start, most - len(start.edits))):
                return nearest
            if self._miss(found) < self._miss(nearest) or self._objection(nearest.level):
                nearest = found
            elif not is_retry and (spare_races := spare_races - 1) < 0:
                return nearest
        return self._pruned(level, nearest)

    def _side(self, attempt: EditedLevel) -> int:
        return self._aim.goals[0].side(attempt.reached.values[0])

    def _miss(self, attempt: EditedLevel) -> float:
        return self._aim.miss_of(attempt.reached, 0)

    def _will_do(self, attempt: EditedLevel) -> bool:
        missed = self._aim.miss_of(attempt.reached, _ACCEPTED)
        return not missed and not self._objection(attempt.level)

    def _games(self, share: float) -> int:
        return max(round(share * self._count), _FEWEST_GAMES)

    def _attempt(self, options: tuple[Option, ...], level: Level) -> EditedLevel:
        """Measure a level on new games. It was picked partly by luck, so its own overrate it."""
        (reached,) = self._play([level], self._games(_LOOK))
        if self._aim.miss_of(reached, 0) <= _IN_SIGHT:
            reached = reached.pooled(*self._play([level], self._games(_SETTLING)))
        return EditedLevel(options, level, reached)

    def _race(self, start: EditedLevel, most: int) -> EditedLevel | None:
        """Choose the next option. Each round plays those most likely to beat the leader."""
        levels = self._allowed.options(start.level, start.edits, most) if most else {}
        if not levels:
            return None
        # Unplayed options of one sort tie, and in reading order the top rows would always win.
        options = sorted(levels, key=lambda option: seed_key(self._seed, "tune", repr(option)))
        estimates = self._estimates
        opening = _OPENING if not estimates or start.level.spawns == "fixed" else ()
        if not estimates or estimates.level != start.level:
            estimates = EffectEstimates(self._aim, start.level, start.reached, options, estimates)
        self._estimates = estimates
        field = _Field([levels[option] for option in options], self._objection)
        for rounds in (opening + _MIDDLE, _CLOSING):
            for width in rounds:
                lead = field.least(estimates.misses())
                chances = estimates.chances(max(lead, _ACCEPTED))
                prove = bool(start.level.needs) and width <= _PROVED_FROM
                runners = field.first(width, -chances, prove)
                played = self._play(
                    [field.levels[index] for index in runners], self._games(_ROUND / width)
                )
                for index, reached in zip(runners, played, strict=True):
                    estimates.add(index, reached)
                    self.tried.add(options[index])
            if field.least(estimates.misses()) > _IN_SIGHT + 1:
                break
        for index in field.first(1, estimates.misses(), prove=True):
            found = self._attempt((*start.options, options[index]), field.levels[index])
            estimates.add(index, found.reached)
            return found
        return None

    def _pruned(self, level: Level, attempt: EditedLevel) -> EditedLevel:
        """Drop each early edit that the later ones have made needless."""
        for index in range(len(attempt.options) - 1):
            options = attempt.options[:index] + attempt.options[index + 1 :]
            stages = edited_stages(level, options)
            if any(problems_of_each(stages)) or not self._allowed.keeps_symmetry(stages[-1]):
                continue
            (glance,) = self._play(stages[-1:], self._games(_LOOK / 4))
            if self._aim.miss_of(glance, 0) <= _IN_SIGHT + 1 and self._will_do(
                shorter := self._attempt(options, stages[-1])
            ):
                return self._pruned(level, shorter)
        return attempt


def edited_stages(level: Level, options: Sequence[Option]) -> list[Level]:
    """The level after each option in turn."""
    stages = accumulate(options, lambda at, it: apply_edits(at, it, check=False), initial=level)
    return list(islice(stages, 1, None))


class _Field:
    """The levels in a race. A level drops out when its proof fails."""

    def __init__(self, levels: list[Level], objection: Callable[[Level], str | None]) -> None:
        self.levels, self._objection = levels, objection
        self._most_refusals = _MOST_REFUSALS_WITH_NEEDS if levels[0].needs else _MOST_REFUSALS
        self._proved: set[int] = set()
        self._refused = np.zeros(len(levels), bool)

    def least(self, values: Floats) -> float:
        return float(values.min(where=~self._refused, initial=np.inf))

    def first(self, count: int, ranks: Floats, prove: bool) -> list[int]:
        order = np.argsort(ranks, kind="stable").tolist()
        running = (index for index in order if not self._refused[index])
        return list(islice(filter(self._is_proved, running) if prove else running, count))

    def _is_proved(self, index: int) -> bool:
        if index not in self._proved and self._refused.sum() < self._most_refusals:
            if self._objection(self.levels[index]):
                self._refused[index] = True
            else:
                self._proved.add(index)
        return index in self._proved
