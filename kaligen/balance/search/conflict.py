"""Why goals cannot all be met: which two pull against each other, and how near a search came."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np

from kaligen.balance.search.aim import Aim, Goal, Reached
from kaligen.balance.search.games import SearchGames
from kaligen.engine.level import Level
from kaligen.measure.intervals import Estimate, Floats
from kaligen.measure.trials import affordable

# A figure that rests on fewer games says nothing of what can be reached.
_FEWEST_GAMES = 10
# One result may be near by luck, so a pair of goals is judged by this many.
_NEAREST = 3
# A search gives up after so many candidates if none came within this many tolerances of the aim,
# and in any case after screening them on so many games for each level.
_CANDIDATES_IF_FAR, _NEAR = 120, 1.5
_GAMES_PER_LEVEL = 100_000
_GAMES_ON_THE_NEAREST = 1000
# Single levels lie up to about this many tolerances from their profile's average.
_LEVEL_SPREAD = 4


class Conflict(NamedTuple):
    """Two goals that were never met together, or one that is out of reach alone."""

    goals: tuple[Goal, ...]
    nearest: tuple[Estimate | None, ...]
    """Their figures where the search came nearest, on fresh games."""

    def __str__(self) -> str:
        pairs = list(zip(*self, strict=True))
        found = " with ".join(goal.spell_estimate(estimate) for goal, estimate in pairs)
        is_rare = all(estimate and not goal.miss(estimate.value) for goal, estimate in pairs)
        if len(pairs) == 1:
            verdict = "is too seldom met to be confirmed" if is_rare else "is out of reach"
            return f"The aim for {self.goals[0]} {verdict}. The nearest was {found}"
        rare = " They are too seldom met together to be confirmed." if is_rare else ""
        return (
            f"Two aims pull against each other: {self.goals[0]}, and {self.goals[1]}.{rare} "
            f"The nearest to both was {found}"
        )


def _misses(aim: Aim, seen: Sequence[Reached]) -> Floats:
    """By goal and result. A figure that rests on too few games misses by infinity."""
    values, games = np.array(seen).transpose(1, 2, 0)
    is_known = games >= np.minimum(_FEWEST_GAMES, games.max(axis=1, keepdims=True)).clip(1)
    misses = [goal.miss(row) for goal, row in zip(aim.goals, values, strict=True)]
    return np.where(is_known, misses, np.inf)


def pulling_apart(
    aim: Aim, seen: Sequence[Reached], in_reach: Collection[int] = ()
) -> tuple[int, ...]:
    """The places in the aim of a goal that is out of reach, or else of the worst pair."""
    values, misses = np.array([each.values for each in seen]).T, _misses(aim, seen)

    def shortfall(index: int) -> float:
        (low, high), known = aim.goals[index].band(), values[index, np.isfinite(misses[index])]
        is_spanned = known.size and known.min() <= high and low <= known.max()
        return 0 if is_spanned or index in in_reach else float(misses[index].min())

    def strain(pair: tuple[int, int]) -> tuple[float, int]:
        joint = np.sort(np.hypot(*misses[[*pair]]))
        return round(float(joint[:_NEAREST].mean()), 6), -int((joint == 0).sum())

    places = range(len(aim.goals))
    if shortfall(worst := max(places, key=shortfall)) or len(places) == 1:
        return (worst,)
    return max(combinations(places, 2), key=strain)


class Sighting(NamedTuple):
    """A candidate, and what its screening showed."""

    level: Level
    reached: Reached


@dataclass
class Sightings:
    """What a search has seen of its aim since it last found a level."""

    aim: Aim
    candidates: list[Sighting] = field(default_factory=list)
    profiles: list[Reached] = field(default_factory=list)
    """What the profile averaged at the settings that were tried."""
    _found: int = 0
    _games: int = 0
    _came_near: bool = False

    def add(self, seen: Iterable[Sighting], *, is_met: bool = False) -> None:
        for sighting in seen:
            games = sighting.reached.games
            self.candidates.append(sighting)
            self._games += max(games)
            if min(games) >= _FEWEST_GAMES and self.aim.miss_of(sighting.reached) <= _NEAR:
                self._came_near = True
        if is_met:
            self.candidates, self._found = [], self._found + 1

    @property
    def is_hopeless(self) -> bool:
        is_far = len(self.candidates) >= _CANDIDATES_IF_FAR and not (self._came_near or self._found)
        return is_far or self._games >= _GAMES_PER_LEVEL * (self._found + 1)

    def conflict(self) -> Conflict | None:
        """None if no candidate got as far as playing."""
        if not (seen := [each.reached for each in self.candidates]):
            return None
        places = pulling_apart(self.aim, [*self.profiles, *seen], self._held_back(seen))
        aim = Aim(tuple(self.aim.goals[place] for place in places))

        def miss(sighting: Sighting) -> tuple[bool, float]:
            values, games = ([row[place] for place in places] for row in sighting.reached)
            return min(games) < _FEWEST_GAMES, float(aim.miss(values))

        levels = [each.level for each in sorted(self.candidates, key=miss)[:_NEAREST]]
        count = min(affordable(_GAMES_ON_THE_NEAREST, it, seconds=2) for it in aim.players)
        played = SearchGames(aim, 0, "nearest").apart(levels, count)
        games = min(played, key=lambda each: aim.miss_of(aim.reached(each)))
        return Conflict(aim.goals, tuple(goal.estimate(games) for goal in aim.goals))

    def _held_back(self, seen: Sequence[Reached]) -> list[int]:
        """The goals that other settings would have reached, had the other goals allowed those."""
        if not self.profiles:
            return []
        averages, levels = (_misses(self.aim, it).min(axis=1) for it in (self.profiles, seen))
        return np.flatnonzero((averages < levels) & (averages <= _LEVEL_SPREAD)).tolist()
