"""Where a person's games begin: at a level's start, or partway through a recorded game."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.documents import folder_files
from kaligen.formats.kinds import kind_of
from kaligen.formats.profile import is_builtin
from kaligen.formats.recordings import load_recordings
from kaligen.formats.replay import Replay, play_replay
from kaligen.formats.syntax.text import missing_file
from kaligen.generate.sources import Source


@dataclass(frozen=True, slots=True)
class Start:
    """Where a game begins. Without a seed, each attempt gets a new stream of spawns."""

    level: Level
    seed: int | None
    taken_over: tuple[str, ...] | None = None
    """The actions that a recorded game has already played."""

    def begins(self, replay: Replay) -> bool:
        """Whether a game on this level could have come from this start."""
        if self.seed not in (None, replay.seed):
            return False
        if self.taken_over is None or replay.from_move is None:
            return self.taken_over is None and replay.from_move is None
        # An undo can take back recorded actions too, so only those that remain must match.
        kept = replay.from_move if replay.used_undo else None
        return replay.moves[: replay.from_move] == self.taken_over[:kept]


def level_start(level: Level, game_seed: int | None = None) -> Start:
    if game_seed is None and level.spawns == "fixed":
        return Start(level, level.seed)
    return Start(level, game_seed)


def level_starts(sources: Sequence[Source], game_seed: int | None) -> list[Start]:
    return [level_start(level, game_seed) for source in sources for level in source]


def replay_starts(path: Path, picks: Sequence[str], from_move: int) -> list[Start]:
    return [
        Start(replay.level, replay.seed, play_replay(replay, from_move).history)
        for replay in load_recordings([path], picks)
    ]


def are_replays(specs: Sequence[str], from_move: int | None, changes_the_game: bool) -> bool:
    """Whether a command's sources are recorded games. Flags that do not suit them are refused."""
    others = [spec for spec in specs if not _holds_replays(spec)]
    if others and from_move is not None:
        if not is_builtin(others[0]) and not Path(others[0]).exists():
            raise missing_file(Path(others[0]))
        raise InputError("--from-move needs a replay, not a profile or levels")
    if 0 < len(others) < len(specs):
        raise InputError("give either replays, or profiles and levels, but not both")
    if not others and changes_the_game:
        raise InputError("--set and --game-seed cannot change a recorded game")
    return not others


def _holds_replays(source: str) -> bool:
    """Whether it is a file of replays or solutions, or a folder with those and no levels."""
    path = Path(source)
    if is_builtin(source) or not path.exists():
        return False
    files = folder_files(path) if path.is_dir() else [path]
    found = set()
    for kind in map(kind_of, files):
        if kind in ("level", "profile"):
            return False
        found.add(kind)
    return bool(found & {"replay", "solution"})
