"""`simulate --watch`: figures that sharpen until a file is saved, and then begin again.

The games are a run's, so the figures are those that a run of the same size gives. The clock
decides only how far they get.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError, KaligenError
from kaligen.formats.level_data import content_hash
from kaligen.formats.problems import FileError
from kaligen.formats.syntax.text import is_folder, on_reading
from kaligen.generate.sources import ProfileSource, Source
from kaligen.measure.batches import MOST_ROWS
from kaligen.measure.counting import count_games, won
from kaligen.measure.differences import independent_difference, paired_difference
from kaligen.measure.intervals import Estimate, estimate_rate
from kaligen.measure.tally import Tally
from kaligen.measure.trials import Trial, play_rows
from kaligen.measure.warnings import Reading, find_warnings
from kaligen.options import Options
from kaligen.players import Player
from kaligen.simulate.arguments import RunArguments
from kaligen.simulate.request import PURPOSE, RunRequest, differences
from kaligen.simulate.saves import SavedError, WatchedFiles
from kaligen.simulate.sizing import read_precision
from kaligen.simulate.watch_events import (
    Event,
    Loaded,
    Refused,
    Searched,
    Sharpened,
    Unchanged,
    Watched,
)
from kaligen.solve.solution import Solution
from kaligen.solve.solver import SolveTask, solve_tasks
from kaligen.workers import Workers, open_workers

# An editor may save in several steps, between which a file is empty or gone.
SETTLE_SECONDS = 0.25
# A file that does not exist yet is never read and so not watched. Only a retry can find it.
RETRY_SECONDS = 1.0
BATCH_SECONDS = 0.04
FIRST_SECONDS = 0.01
GROWTH = 4
PRECISION = 0.005
MOST_GAMES = 1 << 18
LEVELS_AT_ONCE = 1024
MOST_BOARDS = 3
SOLVED_LEVELS_OF_A_PROFILE = 10
BUDGETS = (100_000, 1_000_000)
"""The solver's nodes for each level, after the first round of games and after the second."""

Wins = NDArray[np.bool_]


@dataclass(frozen=True)
class WatchLimits:
    """The precision or the sizes at which no more games are played."""

    precision: float = PRECISION
    games: int | None = None
    count: int | None = None
    solve: bool = True


@dataclass(eq=False)
class _Games:
    """One player's games on one saved version of a source.

    On a profile they grow by more levels, and on stored levels by more games on each.
    """

    source: Source
    player: Player
    seed: Seed
    wins: Wins = field(default_factory=lambda: np.zeros((0, 0), np.bool_))
    """Whether each game was won, with a row for each level."""
    tally: Tally = field(default_factory=lambda: Tally.empty(0))

    def extend(self, levels: int, games: int, workers: Workers, files: WatchedFiles) -> None:
        while len(self.wins) < levels or self.wins.shape[1] < games:
            # Play in parts, since generating levels cannot be interrupted, and rows take memory.
            if self.source.profile:
                step = max(min(LEVELS_AT_ONCE, MOST_ROWS // games), 1)
                self._play(min(levels, len(self.wins) + step), games, workers, files)
            else:
                step = max(MOST_ROWS // levels, 1)
                self._play(levels, min(games, self.wins.shape[1] + step), workers, files)

    def _play(self, levels: int, games: int, workers: Workers, files: WatchedFiles) -> None:
        source, (had_levels, had_games) = self.source, self.wins.shape
        start, first = 0, had_games
        if isinstance(source, ProfileSource):
            source, start, first = replace(source, count=levels), had_levels, 0
        records, names = source.records(start), source.names(start)
        trial = Trial(records, self.player, self.seed, PURPOSE, games - first, first, names)
        began = time.monotonic()
        rows = play_rows(trial, workers, files)
        # A batch cannot be interrupted, so slow levels need smaller ones to notice a save soon.
        spent = max((time.monotonic() - began) * workers.cores, 1e-6)
        workers.task_seconds = BATCH_SECONDS * min(trial.size / self.player.pace / spent, 1)
        tally, wins = Tally.empty(levels), np.empty((levels, games), np.bool_)
        tally.add(self.tally)
        tally.add(count_games(rows, first_game=first), start)
        wins[:had_levels, :had_games], wins[start:, first:] = self.wins, won(rows)
        self.tally, self.wins = tally, wins

    def win_rate(self) -> Estimate:
        return estimate_rate(self.wins.sum(axis=1), self.wins.shape[1], self.source.scope)

    def change_since(self, before: "_Games", workers: Workers, files: WatchedFiles) -> Estimate:
        ours, theirs = self.source, before.source
        if ours.scope != theirs.scope or (not ours.profile and len(ours) != len(theirs)):
            return independent_difference(before.win_rate(), self.win_rate())
        levels, games = self.wins.shape
        before.extend(levels, games, workers, files)
        return paired_difference(before.wins[:levels, :games], self.wins, ours.scope, is_rate=True)


class Watch:
    """`load` reads the files anew. `folders` are watched for files that come and go."""

    def __init__(
        self,
        load: Callable[[], Watched],
        folders: Sequence[Path],
        seed: Seed,
        limits: WatchLimits,
        workers: Workers,
    ) -> None:
        self._load, self._folders, self._seed = load, folders, seed
        self._limits, self._workers = limits, workers
        self._files, self._is_first = WatchedFiles(), True
        self._solutions: dict[tuple[str, str, int], Solution] = {}
        self._subject: Watched | None = None
        self._now: dict[tuple[str, str], _Games] = {}
        self._before: dict[tuple[str, str], _Games] = {}
        workers.task_seconds = BATCH_SECONDS

    def events(self) -> Iterator[Event]:
        """The events never end, unless the command has an error that no save could fix."""
        is_sound = is_sharp = False
        while True:
            subject = self._try_reading()
            if isinstance(subject, Refused):
                if self._files.wait(SETTLE_SECONDS):
                    continue
                is_sound = False
                yield subject
                while not self._files.wait(RETRY_SECONDS) and self._try_reading() == subject:
                    pass
                continue
            if is_sound and self._is_in_hand(subject):
                yield Unchanged()
            else:
                is_sound, is_sharp = True, False
                yield self._take(subject)
            try:
                if not is_sharp:
                    yield from self._sharpen(subject)
                    is_sharp = True
            except SavedError:
                continue
            except KaligenError as error:
                is_sound = False
                yield Refused(str(error))
            self._files.wait()

    def _try_reading(self) -> Watched | Refused:
        is_first, self._is_first, self._files = self._is_first, False, WatchedFiles()
        for folder in self._folders:
            self._files.note(folder)
        try:
            with on_reading(self._files.note):
                return self._of_the_same_kind(self._load())
        except InputError as error:
            if is_first and not (isinstance(error, FileError) and any(self._files.stamps.values())):
                raise
            return Refused(str(error))
        except OSError as error:
            if is_first:
                raise
            return Refused(f"{error.filename}: {error.strerror}")

    def _of_the_same_kind(self, subject: Watched) -> Watched | Refused:
        """A level's first lines alone, such as its name, would read as a whole profile."""
        earlier = self._subject.sources if self._subject else ()
        of_levels = {source.spec for source in earlier if not source.profile}
        for source in subject.sources:
            if source.profile and source.spec in of_levels:
                return Refused(f"{source.spec}: it was a level, but now has no board or targets")
        return subject

    def _is_in_hand(self, subject: Watched) -> bool:
        def identity(of: Watched) -> list[dict[str, Any]]:
            return [it.describe() for it in of.sources] + [it.describe() for it in of.players]

        return self._subject is not None and identity(subject) == identity(self._subject)

    def _take(self, subject: Watched) -> Loaded:
        earlier = self._subject
        if not self._is_in_hand(subject):
            # A save that was never played is nothing to compare with.
            self._before |= {key: games for key, games in self._now.items() if games.wins.size}
            self._now = {
                (source.name, player.name): _Games(source, player, self._seed)
                for source in subject.sources
                for player in subject.players
            }
        self._subject = subject
        seen = set(map(content_hash, _first_levels(earlier))) if earlier else set()
        edited = [level for level in _first_levels(subject) if content_hash(level) not in seen]
        boards = edited[: MOST_BOARDS if earlier else 1] or subject.sources[0].levels(0, 1)
        return Loaded(subject, boards, _edited_settings(earlier, subject), earlier is None)

    def _sharpen(self, subject: Watched) -> Iterator[Event]:
        games = max(round(FIRST_SECONDS / sum(1 / player.pace for player in subject.players)), 2)
        games = round(games, -2 if games >= 100 else -1 if games >= 10 else 0)
        rough, budgets = list(subject.sources), iter(BUDGETS)
        unsolved = {source.name: source for source in subject.sources if self._limits.solve}
        shown: dict[str, int] = {}
        while rough or unsolved:
            for source in list(rough):
                figures = self._figures(source, subject.players, games)
                if figures.is_last or figures.games != shown.get(source.name):
                    shown[source.name] = figures.games
                    yield figures
                if figures.is_last:
                    rough.remove(source)
            budget = next(budgets, BUDGETS[-1])
            for source in list(unsolved.values()):
                found = self._search(source, budget)
                if budget == BUDGETS[-1] or all(it.verdict != "unknown" for it in found.solutions):
                    del unsolved[source.name]
                    yield found
            games *= GROWTH

    def _figures(self, source: Source, players: Sequence[Player], wanted: int) -> Sharpened:
        limits, ours = self._limits, [self._now[source.name, it.name] for it in players]
        if source.profile:
            games = limits.games or 1
            most = limits.count or max(MOST_GAMES // games, 2)
            levels = size = min(max(wanted // games, 2, len(ours[0].wins)), most)
        else:
            levels, most = len(source), limits.games or max(MOST_GAMES // len(source), 1)
            games = size = min(max(wanted // levels, 1, ours[0].wins.shape[1]), most)
        rates, changes = {}, {}
        for each in ours:
            each.extend(levels, games, self._workers, self._files)
            rates[each.player.name] = each.win_rate()
            if before := self._before.get((source.name, each.player.name)):
                changes[each.player.name] = each.change_since(before, self._workers, self._files)
        is_last = size == most or all(it.reach <= limits.precision for it in rates.values())
        names = source.names() if is_last and not source.profile else ()
        found = find_warnings(
            Reading(it.tally, it.player, source.name, source.scope, names) for it in ours
        )
        return Sharpened(source.name, levels * games, rates, changes, found, is_last)

    def _search(self, source: Source, budget: int) -> Searched:
        levels = source.levels(0, SOLVED_LEVELS_OF_A_PROFILE if source.profile else None)
        keys = [(level.name, content_hash(level), budget) for level in levels]
        # Of a pack, only the levels that were edited are searched again.
        due = {key: it for key, it in zip(keys, levels, strict=True) if key not in self._solutions}
        found = solve_tasks(
            map(SolveTask, due.values()), self._workers, self._files, budget=budget, first_win=True
        )
        self._solutions.update(zip(due, found, strict=True))
        return Searched(source.name, [self._solutions[key] for key in keys])


@contextmanager
def open_watch(arguments: RunArguments, options: Options) -> Iterator[Watch]:
    def load() -> Watched:
        sources = options.sources(arguments.sources, arguments.count_or())
        players = arguments.load_players(options)
        # The request is made only for its checks, so that a watch refuses what a run would.
        RunRequest(sources, players, 1 if arguments.games is None else arguments.games)
        return Watched(sources, players)

    precision = PRECISION if arguments.precision is None else read_precision(arguments.precision)
    limits = WatchLimits(precision, arguments.games, arguments.count, not arguments.no_solve)
    folders = [path for path in map(Path, arguments.sources) if is_folder(path)]
    with open_workers(options.jobs, options.scheduler) as workers:
        yield Watch(load, folders, options.seed, limits, workers)


def _first_levels(subject: Watched) -> Iterator[Level]:
    """Every stored level, and the first level of each profile."""
    for source in subject.sources:
        yield from source.levels(0, 1 if source.profile else None)


def _edited_settings(earlier: Watched | None, now: Watched) -> dict[str, tuple[Any, Any]]:
    before = {it.name: it.profile for it in earlier.sources} if earlier else {}
    edits: dict[str, tuple[Any, Any]] = {}
    for source in now.sources:
        if source.profile and (profile := before.get(source.name)):
            edits |= differences(profile.settings(), source.profile.settings())
    return edits
