"""Replays as games: each played through the engine, kept once, and marked if it cannot count."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Literal

from kaligen.engine.level import Level
from kaligen.formats.level_data import content_hash
from kaligen.formats.problems import FileError, FileProblem
from kaligen.formats.recordings import latest_copies
from kaligen.formats.replay import SOLVER, Replay, play_replay, result_problems

UNNAMED = "unnamed"

Reason = Literal["assisted", "older version", "unknown level"]


@dataclass(frozen=True, slots=True)
class PlayedGame:
    replay: Replay
    content: str
    """The hash of its level."""
    status: str
    moves: int
    squares_left: int
    left_out: Reason | None

    @property
    def player(self) -> str:
        return self.replay.player or UNNAMED

    @property
    def is_by_a_person(self) -> bool:
        """A run marks its bots' games with their source."""
        replay = self.replay
        return bool(replay.id) or not (replay.source or _is_foreseen(replay))


@dataclass(frozen=True)
class PlayedGames:
    games: Sequence[PlayedGame]
    failed: Sequence[FileProblem]
    repeated: int


def played_games(replays: Sequence[Replay], current: Sequence[Level] | None = None) -> PlayedGames:
    """`current` has the levels as they stand today. Games then come in the order of those."""
    distinct = {_identity(replay): replay for replay in replays}.values()
    sound, broken, failed = {}, [], []
    for replay in distinct:
        try:
            sound[id(replay)] = _played(replay)
        except FileError as error:
            broken.append(replay)
            failed.append(error.problems[0])
    # Of two copies that are as late, the sound one wins. But an earlier copy cannot stand in for a
    # broken one, since it would count as given up.
    latest = _latest(latest_copies([*(game.replay for game in sound.values()), *broken]))
    games = [sound[id(replay)] for replay in latest if id(replay) in sound]
    repeated = len(replays) - len(games) - len(failed)
    return PlayedGames(games if current is None else _placed(games, current), failed, repeated)


def _played(replay: Replay) -> PlayedGame:
    game = play_replay(replay)
    if problems := result_problems(replay, game.result()):
        raise FileError(problems)
    asked = sum(len(list(target.squares())) for target in game.targets)
    helped = replay.used_undo or replay.used_hint or replay.from_move is not None
    return PlayedGame(
        replay,
        content_hash(replay.level),
        game.status,
        game.moves,
        squares_left=asked - len(game.locked()),
        left_out="assisted" if helped or _is_foreseen(replay) else None,
    )


def _is_foreseen(replay: Replay) -> bool:
    # A person may take the solver's name, but the games of people are numbered.
    return replay.player == SOLVER and replay.game is None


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


def _placed(games: Sequence[PlayedGame], current: Sequence[Level]) -> list[PlayedGame]:
    """A level is known by its content under any name. After an edit, it is known by its name."""
    by_content = {content_hash(level): place for place, level in enumerate(current)}
    by_name = {level.name: place for place, level in enumerate(current)}

    def placed(game: PlayedGame) -> tuple[int, PlayedGame]:
        if (place := by_content.get(game.content)) is not None:
            level = replace(game.replay.level, name=current[place].name)
            return place, replace(game, replay=replace(game.replay, level=level))
        if (place := by_name.get(game.replay.level.name)) is not None:
            return place, replace(game, left_out="older version")
        return len(current), replace(game, left_out="unknown level")

    return [game for _, game in sorted(map(placed, games), key=lambda pair: pair[0])]
