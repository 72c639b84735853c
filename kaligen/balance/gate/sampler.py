"""The gate's games, on the real engine."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from kaligen.balance.gate.claims import Matchup
from kaligen.balance.gate.rounds import GameRequest
from kaligen.balance.gate.statistics import Observations, Outcomes
from kaligen.engine.level import Level
from kaligen.engine.records import LevelRecords
from kaligen.engine.seeds import Seed
from kaligen.engine.state import TIMEOUT, WON
from kaligen.generate import generate_levels
from kaligen.generate.sources import Source
from kaligen.measure.intervals import Floats
from kaligen.measure.trials import FreshLevels, Rows, Trial, play_all
from kaligen.players import Player
from kaligen.progress import Progress
from kaligen.solve import Question, Solution, solve_questions
from kaligen.workers import Workers

SOLVER_NODES = 1_000_000
"""For each level."""

_MOST_ROWS = 1 << 15
_MOST_SOLVED = 1 << 11
# Where the move limit is vast, no game is expected to run on for longer than this, until one does.
_LONGEST_UNSEEN_GAME = 1000


def find_wins(levels: Iterable[Level], workers: Workers, progress: Progress) -> Iterator[Solution]:
    questions = (Question(level, None) for level in levels)
    return solve_questions(questions, workers, progress, budget=SOLVER_NODES, first_win=True)


@dataclass
class EngineSampler:
    """Deals the games of one purpose. On a profile, each game has a fresh level."""

    sources: Mapping[str, Source]
    players: Mapping[str, Player]
    seed: Seed
    purpose: str
    workers: Workers
    progress: Progress
    label: str
    _packs: dict[str, tuple[LevelRecords, list[str]]] = field(default_factory=dict)

    def samples(self, matchups: Iterable[Matchup]) -> dict[Matchup, Observations]:
        """An empty one for each cell."""
        return {
            matchup: Observations(self.timeouts(matchup), exact=self._is_exact(matchup))
            for matchup in dict.fromkeys(matchups)
        }

    def _is_exact(self, matchup: Matchup) -> bool:
        return matchup.player is None and not self.sources[matchup.source].profile

    def timeouts(self, matchup: Matchup) -> Floats:
        """For each level, the score and the moves of a game that runs to the limit."""
        source = self.sources[matchup.source]
        rules = [source.profile.rules()] if source.profile else [each.rules for each in source]
        moves = np.array([min(each.max_moves, _LONGEST_UNSEEN_GAME) for each in rules], np.float64)
        return np.column_stack([-moves * [each.move_cost for each in rules], moves])

    def __call__(self, requests: Sequence[GameRequest]) -> Iterator[tuple[GameRequest, Outcomes]]:
        self.progress.start(self.label, sum(request.size for request in requests))
        games = [request for request in requests if request.matchup.player is not None]
        parts = [part for request in games for part in _parts(request, _MOST_ROWS)]
        played = play_all(map(self._trial, parts), self.workers, self.progress)
        for part, rows in zip(parts, played, strict=True):
            yield part, outcomes_of(rows.reshape(len(part.levels), part.games))
        for request in requests:
            if request.matchup.player is None:
                yield from ((part, self._solve(part)) for part in _parts(request, _MOST_SOLVED))

    def _trial(self, request: GameRequest) -> Trial:
        (key, name), levels, first, games = request
        source, player = self.sources[key], self.players[str(name)]
        if source.profile:
            return Trial(FreshLevels(source.profile, games, first), player, self.seed, self.purpose)
        if key not in self._packs:
            self._packs[key] = source.records(), source.names()
        records, names = self._packs[key]
        chosen = [names[index] for index in levels]
        return Trial(records[levels], player, self.seed, self.purpose, games, first, chosen)

    def _solve(self, request: GameRequest) -> Outcomes:
        source = self.sources[request.matchup.source]
        if profile := source.profile:
            first, count = request.first, request.games
            levels = generate_levels(profile, count, self.seed, start=first, purpose=self.purpose)
        else:
            levels = source.levels(request.levels[0], request.levels[-1] + 1)
        solutions = find_wins(levels, self.workers, self.progress)
        won = np.array([each.verdict == "solved" for each in solutions])
        won = won.reshape(len(request.levels), request.games)
        nothing = np.zeros(won.shape, np.int64)
        return Outcomes(won, np.zeros_like(won), nothing, nothing)


def outcomes_of(rows: Rows) -> Outcomes:
    won, timed_out = rows["status"] == WON, rows["status"] == TIMEOUT
    return Outcomes(won, timed_out, rows["score"], rows["moves"].astype(np.int64))


def _parts(request: GameRequest, most: int) -> Iterator[GameRequest]:
    """Pieces of at most that many games, which bounds the memory of a round."""
    games = min(request.games, most)
    levels = most // games
    for start in range(0, len(request.levels), levels):
        for done in range(0, request.games, games):
            some = request.levels[start : start + levels]
            yield GameRequest(
                request.matchup, some, request.first + done, min(games, request.games - done)
            )
