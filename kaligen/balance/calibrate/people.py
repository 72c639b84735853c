"""People's results, level by level: from their replays, or from a table of attempts and wins."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from kaligen.balance.calibrate.matching import PlayRecord
from kaligen.engine.game import Game
from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.attempts import read_attempts
from kaligen.formats.level_data import content_hash
from kaligen.formats.problems import file_error, shown, suggestion
from kaligen.formats.replay import SOLVER, Replay, play_replay, result_problems
from kaligen.formats.values import Whole
from kaligen.measure.counting import LOG_MOVES, count_games
from kaligen.measure.tally import Tally
from kaligen.players.games import GAME_ROW, STATUSES

UNNAMED = "unnamed"


@dataclass(frozen=True)
class Evidence:
    levels: Sequence[Level]
    everyone: PlayRecord
    players: Mapping[str, PlayRecord] = field(default_factory=dict)
    assisted: int = 0
    """Games left out for an undo, a hint, a takeover or the solver's foresight."""
    unfinished: int = 0
    """Games counted as lost because they were given up."""
    repeated: int = 0
    """Replays left out because they were given twice."""
    selected: Sequence[str] = ()
    """Players whose games in a run have gaps in their numbers, and so are a selection."""


@dataclass(frozen=True, slots=True)
class _HumanGame:
    level: int
    status: str
    moves: int


def from_replays(replays: Sequence[Replay]) -> Evidence:
    distinct = list({_identity(replay): replay for replay in replays}.values())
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
    return Evidence(
        levels=[level for _, level in places.values()],
        everyone=_results(everyone, len(places)),
        players={name: _results(own, len(places)) for name, own in games.items()},
        assisted=len(distinct) - len(fair),
        unfinished=sum(game.status == "playing" for game in everyone),
        repeated=len(replays) - len(distinct),
        selected=_selected(fair),
    )


def _is_assisted(replay: Replay) -> bool:
    # A person may take the solver's name, but the games of people are numbered.
    foreseen = replay.player == SOLVER and replay.game is None
    return foreseen or replay.used_undo or replay.used_hint or replay.from_move is not None


def _identity(replay: Replay) -> tuple[object, ...]:
    """Without a number, two games that went alike are told apart by where they are stored."""
    stored = (replay.written.file, replay.written.line) if replay.game is None else ()
    return (replay, *stored)


def _checked_game(replay: Replay) -> Game:
    game = play_replay(replay)
    if problems := result_problems(replay, game.result()):
        raise InputError(f"{problems[0]}, so this is not the game that was played")
    return game


def _results(games: Sequence[_HumanGame], levels: int) -> PlayRecord:
    tally, finished = Tally.empty(levels), defaultdict(list)
    for game in games:
        if game.status == "playing":  # given up, so it is lost and has no length
            tally.levels["games"][game.level] += 1
        else:
            finished[game.level].append(game)
    for level, own in finished.items():
        rows = np.zeros((1, len(own)), GAME_ROW)
        rows["status"] = [STATUSES.index(game.status) for game in own]
        rows["moves"] = [game.moves for game in own]
        tally.add(count_games(rows, tracked=[LOG_MOVES]), level)
    return PlayRecord.of(tally)


def _selected(replays: Sequence[Replay]) -> list[str]:
    numbers = defaultdict(set)
    for replay in replays:
        if replay.source and replay.game is not None:
            numbers[replay.player or UNNAMED, replay.source, replay.level.name].add(replay.game)
    return sorted({key[0] for key, games in numbers.items() if max(games) > len(games)})


def from_tables(paths: Sequence[Path], levels: Sequence[Level]) -> Evidence:
    """Rows of one level add up, as they do in an export with a row for each day."""
    attempts: Counter[int] = Counter()
    wins: Counter[int] = Counter()
    for path in {path.resolve(): path for path in paths}.values():
        for place, tried, won in _rows(path, levels):
            attempts[place] += tried
            wins[place] += won
    played = sorted(+attempts)
    if not played:
        raise file_error(paths[0], None, "no level has any attempts")
    tally = Tally.of_wins([attempts[place] for place in played], [wins[place] for place in played])
    return Evidence([levels[place] for place in played], PlayRecord.of(tally))


def _rows(path: Path, levels: Sequence[Level]) -> Iterator[tuple[int, int, int]]:
    places: dict[str, list[int]] = defaultdict(list)
    for place, level in enumerate(levels):
        places[level.name].append(place)
    for line, row in read_attempts(path):
        try:
            yield _place(row["level"], places, len(levels)), row["attempts"], row["wins"]
        except ValueError as error:
            raise file_error(path, line, str(error), ("level",)) from None


def _place(name: str, places: Mapping[str, list[int]], count: int) -> int:
    if name not in places:
        try:
            return int(Whole(1, count).read(name)) - 1
        except ValueError:
            raise ValueError(
                f"found {shown(name)}; allowed: the name of a level of --levels, or its number "
                f"from 1 to {count}{suggestion(name, places)}"
            ) from None
    if len(places[name]) > 1:
        raise ValueError(f"found {shown(name)}, which names several levels of --levels")
    return places[name][0]
