"""The replays that a command line names."""

import re
from collections.abc import Sequence
from pathlib import Path

from kaligen.errors import InputError
from kaligen.formats.documents import folder_files
from kaligen.formats.problems import printable, suggestion
from kaligen.formats.replay import Replay, load_replays


def load_recordings(paths: Sequence[Path], picks: Sequence[str] = ()) -> list[Replay]:
    """A pick is a replay's number from 1, or else the name of a level."""
    replays = [replay for path in paths for part in _parts(path) for replay in load_replays(part)]
    chosen = dict.fromkeys(index for pick in picks for index in _picked(replays, pick))
    return [replays[index] for index in chosen] if picks else replays


def _parts(path: Path) -> list[Path]:
    """A folder that has no files of its own is taken for one with a folder for each player."""
    if not path.is_dir() or folder_files(path):
        return [path]
    inner = (each for each in sorted(path.iterdir()) if each.is_dir() and folder_files(each))
    return list(inner) or [path]


def _picked(replays: Sequence[Replay], pick: str) -> list[int]:
    if re.fullmatch("[1-9][0-9]{0,8}", pick) and int(pick) <= len(replays):
        return [int(pick) - 1]
    names = [replay.level.name for replay in replays]
    if named := [index for index, name in enumerate(names) if name == pick]:
        return named
    allowed = f"a number from 1 to {len(replays)}, or the name of a replay's level"
    raise InputError(
        printable(f"--level: found {pick}; allowed: {allowed}{suggestion(pick, names)}")
    )
