"""People's results, level by level: from their replays, or from a table of attempts and wins."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from kaligen.balance.calibrate.analytics.dates import in_one_order
from kaligen.balance.calibrate.analytics.left_out import LeftOut
from kaligen.balance.calibrate.analytics.level_names import LevelBy, LevelFinder
from kaligen.balance.calibrate.file import Table, games_and_wins, read_attempts
from kaligen.balance.calibrate.histories import Histories
from kaligen.balance.calibrate.matching import PlayRecord
from kaligen.balance.calibrate.replays import UNNAMED, PlayedGame, played_games
from kaligen.caller import argument, caller
from kaligen.engine.level import Level
from kaligen.engine.records import LevelRecords
from kaligen.errors import InputError
from kaligen.formats.problems import FileError, FileProblem, file_error
from kaligen.formats.replay import Replay
from kaligen.generate.sources import Source, StoredSource
from kaligen.measure.counting import LOG_MOVES, count_games
from kaligen.measure.tally import Tally
from kaligen.players.games import GAME_ROW, STATUSES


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
    guesses: Sequence[str] = ()
    """What the user should check of how the tables were read."""
    games: Sequence[PlayedGame] = ()
    """From replays, each game once, whether or not it counts."""
    failed: Sequence[FileProblem] = ()
    """Why a replay or a file could not be read, or played through the engine."""

    def columns_data(self) -> list[dict[str, str]]:
        return [{"file": file, **names} for file, names in self.columns.items()]


def from_replays(
    replays: Sequence[Replay],
    unread: Sequence[FileProblem] = (),
    current: Sequence[Level] | None = None,
) -> Evidence:
    """`unread` has the faults met in reading them. With `current`, only those levels count."""
    played = played_games(replays, current)
    failed = [*unread, *played.failed]
    if not played.games:
        raise FileError(failed)
    reasons = Counter(game.left_out for game in played.games)
    if not (fair := [game for game in played.games if not game.left_out]):
        cause = "every game used undo or a hint, was taken over or is the solver's"
        if not reasons["assisted"]:
            cause = f"no game is on the present version of a level of {argument('levels')}"
        raise InputError(f"{cause}, so none can be counted")
    levels: dict[str, Level] = {}
    games = defaultdict(list)
    for game in fair:
        levels.setdefault(game.content, game.replay.level)
        games[game.player].append(game)
    places, stored = {content: at for at, content in enumerate(levels)}, tuple(levels.values())
    return Evidence(
        levels=stored,
        records=StoredSource(name="replays", stored=stored).records(),
        everyone=_results(fair, places),
        players={name: _results(own, places) for name, own in games.items()},
        assisted=reasons["assisted"],
        unfinished=sum(game.status == "playing" for game in fair),
        repeated=played.repeated,
        selected=_selected([game.replay for game in fair]),
        histories=_histories(games, places),
        games=played.games,
        failed=failed,
    )


def _results(games: Sequence[PlayedGame], places: Mapping[str, int]) -> PlayRecord:
    tally, finished = Tally.empty(len(places)), defaultdict(list)
    for game in games:
        # A game that was given up counts as lost, and has no length.
        if game.status == "playing":
            tally.levels["games"][places[game.content]] += 1
        else:
            finished[places[game.content]].append(game)
    for level, own in finished.items():
        rows = np.zeros((1, len(own)), GAME_ROW)
        rows["status"] = [STATUSES.index(game.status) for game in own]
        rows["moves"] = [game.moves for game in own]
        tally.add(count_games(rows, tracked=[LOG_MOVES]), level)
    return PlayRecord.of(tally)


def _histories(
    games: Mapping[str, Sequence[PlayedGame]], places: Mapping[str, int]
) -> Histories | None:
    named = [own for name, own in sorted(games.items()) if name != UNNAMED]
    rows = [
        (n, places[it.content], 1, it.status == "won") for n, own in enumerate(named) for it in own
    ]
    players, played, tries, wins = np.array(rows, np.int64).reshape(-1, 4).T
    # Replays do not tell the order of the levels, so no learning is looked for.
    return Histories.of(players, played, tries, wins, places=np.zeros(len(places), np.int64))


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
        guesses=attempts.warnings,
    )
