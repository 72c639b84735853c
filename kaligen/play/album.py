"""Where a player's games are kept: a folder under their name, with a file for each game."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.json_text import json_page
from kaligen.formats.limits import MAX_NAME_LENGTH
from kaligen.formats.output import check_writable, safe_file_name, write_file
from kaligen.formats.replay import Replay, replay_to_data
from kaligen.formats.values import Words


@dataclass(frozen=True, slots=True)
class Album:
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

    def claim(self, level: Level, number: int) -> tuple[int, Path]:
        """A new file, from that number on. Another sitting may have taken some meanwhile."""
        self.folder.mkdir(parents=True, exist_ok=True)
        while True:
            with suppress(FileExistsError):
                self._path(level, number).touch(exist_ok=False)
                return number, self._path(level, number)
            number += 1

    def save(self, replay: Replay, path: Path) -> None:
        write_file(path, json_page(replay_to_data(replay)), force=True)

    def _path(self, level: Level, number: int) -> Path:
        return self.folder / f"{safe_file_name(level.name)}-game-{number:03}.json"


def open_album(parent: Path, player: str) -> Album:
    """Refuse now a name or a folder under which no game could be saved."""
    try:
        album = Album(parent, Words(MAX_NAME_LENGTH).read(player))
    except ValueError as error:
        raise InputError(f"--name: {error}") from None
    check_writable(album.folder, folder=True)
    return album
