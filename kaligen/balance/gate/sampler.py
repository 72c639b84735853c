"""The gate's games, on the real engine."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from kaligen.balance.gate.claims import Matchup, Samples
from kaligen.balance.gate.request import CheckRequest
from kaligen.balance.gate.rounds import GameRequest
from kaligen.balance.gate.statistics import Observations
from kaligen.engine.level import Level
from kaligen.engine.rules import win_bonus
from kaligen.figures import COLUMNS
from kaligen.generate import generate_levels
from kaligen.generate.sources import Source
from kaligen.measure.intervals import Floats
from kaligen.measure.sampler import Extension, Sample, extend_samples
from kaligen.measure.tally import Tally
from kaligen.progress import Progress
from kaligen.solve.solution import Solution
from kaligen.solve.solver import SolveTask, solve_tasks
from kaligen.workers import Workers

SOLVER_NODES = 1_000_000
"""The solver's budget on each level."""

_LEVELS_AT_ONCE = 1 << 11
# Under a very high move limit, the rare game that has not been seen is taken to last this long.
_LONGEST_UNSEEN_GAME = 1000


def find_wins(levels: Iterable[Level], workers: Workers, progress: Progress) -> Iterator[Solution]:
    tasks = (SolveTask(level, None) for level in levels)
    return solve_tasks(tasks, workers, progress, budget=SOLVER_NODES, first_win=True)


@dataclass
class EngineSampler:
    """Plays the games of one purpose, and keeps each matchup's observations."""

    request: CheckRequest
    purpose: str
    workers: Workers
    progress: Progress
    label: str
    _samples: dict[Matchup, Sample] = field(default_factory=dict)
    _observed: dict[Matchup, Observations] = field(default_factory=dict)

    def samples(self, matchups: Iterable[Matchup]) -> Samples:
        """Start an empty sample for each matchup."""
        request = self.request
        for matchup in dict.fromkeys(matchups):
            source = request.sources[matchup.source]
            if matchup.player is None:
                tally = Tally.empty(1 if source.profile else len(source))
            else:
                levels = source.profile or source.records()
                names = () if source.profile else source.names()
                player = request.players[matchup.player]
                sample = Sample(levels, player, request.seed, self.purpose, names, request.columns)
                self._samples[matchup], tally = sample, sample.tally
            exact = matchup.player is None and not source.profile
            self._observed[matchup] = Observations(tally, worst_cases(source), exact)
        return self._observed

    def __call__(self, requests: Sequence[GameRequest]) -> None:
        self.progress.start(self.label, sum(asked.size for asked in requests))
        extensions = (
            Extension(self._samples[matchup], games, levels)
            for matchup, levels, games in requests
            if matchup.player is not None
        )
        extend_samples(extensions, self.workers, self.progress)
        self._solve([asked for asked in requests if asked.matchup.player is None])

    def _solve(self, requests: Sequence[GameRequest]) -> None:
        """The solver's games count as won where it finds a win. The sources go side by side."""
        levels = chain.from_iterable(map(self._unsearched, requests))
        found = find_wins(levels, self.workers, self.progress)
        for asked in requests:
            tally = self._observed[asked.matchup].tally
            own = islice(found, len(tally.levels) * asked.games)
            solved = np.reshape([each.verdict == "solved" for each in own], (-1, asked.games))
            tally.add(Tally.of_wins(asked.games, solved.sum(axis=1)))

    def _unsearched(self, asked: GameRequest) -> Iterator[Level]:
        source = self.request.sources[asked.matchup.source]
        if not source.profile:
            yield from source
            return
        seed, first = self.request.seed, self._observed[asked.matchup].tally.games
        for start in range(first, first + asked.games, _LEVELS_AT_ONCE):
            count = min(_LEVELS_AT_ONCE, first + asked.games - start)
            yield from generate_levels(
                source.profile, count, seed, start=start, purpose=self.purpose
            )


def worst_cases(source: Source) -> dict[str, Floats]:
    """By column and level, what a rare game, such as a timeout, could come to."""
    rules = [source.profile.rules()] if source.profile else [each.rules for each in source]
    moves = np.array([min(each.max_moves, _LONGEST_UNSEEN_GAME) for each in rules], np.float64)
    points = moves * [max(each.move_cost, each.group4, each.link) for each in rules]
    bonus = np.array([win_bonus(each, moves=0) for each in rules], np.float64)
    lowest = -moves * [each.move_cost for each in rules]
    # An event is taken to happen once a move at most.
    cases = {column.name: points if column.sign else moves for column in COLUMNS}
    # Where a win brings a bonus, a rare win moves the mean score as a rare timeout does.
    return cases | {"win_bonus": bonus, "score": np.stack([lowest, lowest + bonus], axis=1)}
