"""People's results, level by level: from their replays, or from a table of attempts and wins."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np

from kaligen.balance.calibrate.dates import in_one_order
from kaligen.balance.calibrate.file import Table, games_and_wins, read_attempts
from kaligen.balance.calibrate.histories import Histories
from kaligen.balance.calibrate.left_out import LeftOut
from kaligen.balance.calibrate.level_names import LevelBy, LevelFinder
from kaligen.balance.calibrate.matching import PlayRecord
from kaligen.caller import caller
from kaligen.engine.game import Game
from kaligen.engine.level import Level
from kaligen.engine.records import LevelRecords
from kaligen.errors import InputError
from kaligen.formats.level_data import content_hash
from kaligen.formats.problems import file_error
from kaligen.formats.recordings import latest_copies
from kaligen.formats.replay import SOLVER, Replay, play_replay, result_problems
from kaligen.generate.sources import Source, StoredSource
from kaligen.measure.counting import LOG_MOVES, count_games
from kaligen.measure.tally import Tally
from kaligen.players.games import GAME_ROW, STATUSES

UNNAMED = "unnamed"


@dataclass(frozen=True)
class Evidence:
    levels: Sequence[Level]
    records: LevelRecords
    everyone: PlayRecord
    players: Mapping[str, PlayRecord] = field(default_factory=dict)
    assisted: int = 0
    """How many games were left out for an undo, a hint, a takeover or the solver's foresight."""
    unfinished: int = 0
    """How many games count as lost because they were given up."""
    repeated: int = 0
    """How many replays were left out because they were given twice."""
    selected: Sequence[str] = ()
    """Players whose games in a run have gaps in their numbers, and so are a selection."""
    histories: Histories | None = None
    """Each player's games, if there are enough players to fit a population."""
    columns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each table, the column that was taken for each role."""
    left_out: LeftOut = field(default_factory=LeftOut)

    def columns_data(self) -> list[dict[str, str]]:
        return [{"file": file, **names} for file, names in self.columns.items()]


@dataclass(frozen=True, slots=True)
class _HumanGame:
    level: int
    status: str
    moves: int


def from_replays(replays: Sequence[Replay]) -> Evidence:
    distinct = _latest({_identity(replay): replay for replay in latest_copies(replays)}.values())
    fair = [replay for replay in distinct if not _is_assisted(replay)]
    if not fair:
        raise InputError(
            "every game used undo or a hint, was taken over or is the solver's, "
            "so none can be counted"
        )
    places: dict[str, tuple[int, Level]] = {}
    games: dict[str, list[_HumanGame]] = defaultdict(list)
    for replay in fair:
        place, _ = places.setdefault(content_hash(replay.level), (len(places), replay.level))
        game = _checked_game(replay)
        games[replay.player or UNNAMED].append(_HumanGame(place, game.status, game.moves))
    everyone = [game for own in games.values() for game in own]
    levels = tuple(level for _, level in places.values())
    return Evidence(
        levels=levels,
        records=StoredSource(name="replays", stored=levels).records(),
        everyone=_results(everyone, len(places)),
        players={name: _results(own, len(places)) for name, own in games.items()},
        assisted=len(distinct) - len(fair),
        unfinished=sum(game.status == "playing" for game in everyone),
        repeated=len(replays) - len(distinct),
        selected=_selected(fair),
        histories=_histories(games, len(levels)),
    )


def _is_assisted(replay: Replay) -> bool:
    # A person may take the solver's name, but the games of people are numbered.
    foreseen = replay.player == SOLVER and replay.game is None
    return foreseen or replay.used_undo or replay.used_hint or replay.from_move is not None


def _identity(replay: Replay) -> tuple[object, ...]:
    """What makes a replay distinct. Unnumbered games that went alike differ by file and line."""
    stored = (replay.written.file, replay.written.line) if replay.game is None else ()
    return (replay, *stored)


def _latest(replays: Collection[Replay]) -> list[Replay]:
    """A resumed game goes on in its file, so an older copy of that file is no game of its own."""
    games = defaultdict(list)
    for number, replay in enumerate(replays):
        whose = replay.player, replay.source, replay.game, replay.seed, replay.level
        games[number if replay.game is None else whose].append(replay)
    outgrown = {
        id(replay)
        for copies in games.values()
        for replay, other in permutations(copies, 2)
        if replay.id is None and other.moves[: len(replay.moves)] == replay.moves != other.moves
    }
    return [replay for replay in replays if id(replay) not in outgrown]


def _checked_game(replay: Replay) -> Game:
    game = play_replay(replay)
    if problems := result_problems(replay, game.result()):
        raise InputError(f"{problems[0]}, so this is not the game that was played")
    return game


def _results(games: Sequence[_HumanGame], levels: int) -> PlayRecord:
    tally, finished = Tally.empty(levels), defaultdict(list)
    for game in games:
        # A game that was given up counts as lost, and has no length.
        if game.status == "playing":
            tally.levels["games"][game.level] += 1
        else:
            finished[game.level].append(game)
    for level, own in finished.items():
        rows = np.zeros((1, len(own)), GAME_ROW)
        rows["status"] = [STATUSES.index(game.status) for game in own]
        rows["moves"] = [game.moves for game in own]
        tally.add(count_games(rows, tracked=[LOG_MOVES]), level)
    return PlayRecord.of(tally)


def _histories(games: Mapping[str, Sequence[_HumanGame]], levels: int) -> Histories | None:
    named = [own for name, own in sorted(games.items()) if name != UNNAMED]
    rows = [(n, it.level, 1, it.status == "won") for n, own in enumerate(named) for it in own]
    players, played, tries, wins = np.array(rows, np.int64).reshape(-1, 4).T
    # Replays do not tell the order of the levels, so no learning is looked for.
    return Histories.of(players, played, tries, wins, places=np.zeros(levels, np.int64))


def _selected(replays: Sequence[Replay]) -> list[str]:
    numbers = defaultdict(set)
    for replay in replays:
        if replay.source and replay.game is not None:
            numbers[replay.player or UNNAMED, replay.source, replay.level.name].add(replay.game)
    return sorted({key[0] for key, games in numbers.items() if max(games) > len(games)})


def from_tables(
    tables: Sequence[Table],
    sources: Sequence[Source],
    columns: Mapping[str, str] | None = None,
    level_by: LevelBy | None = None,
    events: Collection[str] = (),
) -> Evidence:
    """Rows of one level add up, as they do in an export with a row for each day."""
    levels = [level for source in sources for level in source]
    finder = LevelFinder([level.name for level in levels], level_by)
    attempts = read_attempts(tables, columns, finder, events)
    for warning in attempts.warnings:
        caller().warn(warning)
    games, wins = games_and_wins(attempts.sums)
    played = np.flatnonzero(games)
    if not len(played):
        raise file_error(tables[0], None, "no level has any attempts")
    own = attempts.by_player
    counted = games[own.levels] > 0
    histories = Histories.of(
        own.players[counted],
        np.searchsorted(played, own.levels[counted]),
        *games_and_wins(own.sums[counted]),
        places=played,
        one_in=own.one_in,
        days=in_one_order(own.days[counted]),
    )
    return Evidence(
        levels=[levels[place] for place in played],
        records=np.concatenate([source.records() for source in sources])[played],
        everyone=PlayRecord.of_wins(games[played], wins[played]),
        unfinished=attempts.unfinished,
        histories=histories,
        columns=attempts.columns,
        left_out=attempts.left_out,
    )
