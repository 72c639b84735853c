"""Where a person's games begin: at a level's start, or partway through a recorded game."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kaligen.engine.level import Level
from kaligen.formats.documents import folder_files
from kaligen.formats.kinds import kind_of
from kaligen.formats.profile import is_builtin
from kaligen.formats.replay import play_replay
from kaligen.generate.sources import Source
from kaligen.play.recordings import load_recordings


@dataclass(frozen=True, slots=True)
class Start:
    """Without a seed, each attempt gets a new stream of spawns."""

    level: Level
    seed: int | None
    taken_over: tuple[str, ...] | None = None
    """The actions that a recorded game has already played."""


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


def holds_replays(source: str) -> bool:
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
