"""One person's saved games."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.quoting import safe_file_name
from kaligen.formats.replay import Replay, read_replays, replay_to_data
from kaligen.formats.syntax.json_text import json_page
from kaligen.store.output import Output

_FILE_NAME = re.compile(r"(.+)-game-([0-9]{3,9})\.json")


@dataclass(frozen=True, slots=True)
class SavedGame:
    path: Path
    number: int
    replay: Replay
    content: bytes = field(repr=False)
    """The file as it was read or written, to tell whether another sitting has changed it."""

    @property
    def status(self) -> str | None:
        return (self.replay.result or {}).get("status")

    @property
    def mark(self) -> Path:
        """A hidden file that exists once the game is given up, so that no sitting resumes it."""
        return self.path.with_name(f".{self.path.stem}.given-up")


@dataclass(frozen=True, slots=True)
class ReplayFolder:
    parent: Path
    player: str

    @property
    def folder(self) -> Path:
        return self.parent / safe_file_name(self.player)

    def free_number(self, level: Level, after: int) -> int:
        number = after + 1
        while self._path(level, number).exists():
            number += 1
        return number

    def save(self, replay: Replay, over: SavedGame | None) -> SavedGame | None:
        """Write the game's file, unless another sitting has made or changed it: then give None.

        `over` is the game as this sitting last saved or read it.
        """
        number = replay.game or 0
        path = self._path(replay.level, number)
        with Output(force=True) as output:
            file = output.file(path)
            if path.exists() and (over is None or path.read_bytes() != over.content):
                return None
            content = json_page(replay_to_data(replay)).encode("utf-8")
            file.write(content)
        saved = SavedGame(path, number, replay, content)
        saved.mark.unlink(missing_ok=True)  # A deleted game of this number may have left one.
        return saved

    def listing(self) -> "Listing":
        try:
            names = [path.name for path in self.folder.iterdir()]
        except OSError:
            names = []
        files = defaultdict(list)
        for match in filter(None, map(_FILE_NAME.fullmatch, names)):
            files[match[1].casefold()].append((int(match[2]), match[0]))
        return Listing(self.folder, dict(files))

    def _path(self, level: Level, number: int) -> Path:
        return self.folder / f"{safe_file_name(level.name)}-game-{number:03}.json"


@dataclass(frozen=True, slots=True)
class Listing:
    """The files in the folder at one moment. Each is read only when it is asked for."""

    folder: Path
    files: dict[str, list[tuple[int, str]]]
    """Numbers and file names, by the level's part of the name."""

    def games(self, level: Level) -> list[SavedGame]:
        """The level's saved games, in order of number. A file that cannot be read is skipped."""
        paths = ((self.folder / name, number) for number, name in self._of(level))
        found = (_read(path, number, _stamp(path)) for path, number in paths)
        return [game for game in found if game and game.replay.level.name == level.name]

    def last_number(self, level: Level) -> int:
        return max((number for number, _ in self._of(level)), default=0)

    def last_played(self, level: Level) -> int:
        """When a game on the level was last saved, in nanoseconds, or 0 for never."""
        return max((_stamp(self.folder / name)[0] for _, name in self._of(level)), default=0)

    def _of(self, level: Level) -> list[tuple[int, str]]:
        return sorted(self.files.get(safe_file_name(level.name).casefold(), ()))


def _stamp(path: Path) -> tuple[int, int]:
    try:
        found = path.stat()
    except OSError:
        return 0, 0
    return found.st_mtime_ns, found.st_size


@lru_cache(maxsize=8192)
def _read(path: Path, number: int, stamp: tuple[int, int]) -> SavedGame | None:
    """`stamp` makes a changed file miss the cache."""
    try:
        content = path.read_bytes() if path.is_file() else b""
        replays = list(read_replays(path)) if content else []
    except (OSError, InputError):
        return None
    return SavedGame(path, number, replays[0], content) if len(replays) == 1 else None
