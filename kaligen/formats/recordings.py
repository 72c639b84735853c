"""Loading the replays of several files and folders, and picking some by number or name."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kaligen.caller import argument
from kaligen.errors import InputError
from kaligen.formats.documents import folder_files, read_entries
from kaligen.formats.flags import parse_span
from kaligen.formats.kinds import kind_of
from kaligen.formats.problems import FileError, FileProblem, file_error, refusal, suggestion
from kaligen.formats.profile import is_builtin
from kaligen.formats.replay import Replay, load_replays, may_hold_replays, read_replays
from kaligen.formats.syntax.reading import LINES_SUFFIXES
from kaligen.formats.syntax.text import is_file, missing_file
from kaligen.formats.values import Whole

_ARCHIVE_SUFFIX = ".zip"
_REPLAY_START = re.compile(rb'\W*"format":\s*"kali-replay/')


class _Entry(NamedTuple):
    name: str
    replay: Replay | None


def load_recordings(paths: Sequence[Path], picks: Sequence[str] = ()) -> list[Replay]:
    """A pick is a replay's number from 1, several as `2:5` or `2,7`, or the name of a level."""
    replays = [replay for path in paths for part in _parts(path) for replay in load_replays(part)]
    if not picks:
        return replays
    entries = _entries(replays)
    chosen = dict.fromkeys(index for pick in picks for index in _picked(entries, pick))
    return [replay for index in chosen if (replay := entries[index].replay)]


def salvage_recordings(paths: Sequence[Path]) -> tuple[list[Replay], list[FileProblem]]:
    """The replays that can be read, and the first fault of each line or file that cannot.

    A path that gives neither is refused, as one that is missing is.
    """
    replays: list[Replay] = []
    faults: list[FileProblem] = []
    for path in paths:
        before = len(replays) + len(faults)
        for file in _sent_files(path) if path.is_dir() else [path] * path.exists():
            if file.suffix.lower() == _ARCHIVE_SUFFIX:
                faults += file_error(file, None, "found an archive; unpack it first").problems
                continue
            # A file whose first line is broken has no known kind, but its other lines may be good.
            with suppress(FileError):
                if file != path and not may_hold_replays(file):
                    continue
            found: list[FileProblem] = []
            try:
                for replay in read_replays(file, found):
                    replays.append(replay)
            except FileError as error:
                found += error.problems
            first = {fault.line: fault for fault in reversed(found)}
            faults += sorted(first.values(), key=lambda fault: fault.line or 0)
        if len(replays) + len(faults) == before:
            replays += load_replays(path)  # its error says why
    return replays, faults


def starts_as_replay(path: Path) -> bool:
    """Whatever its name, which a phone or a mail program may have changed."""
    if not is_file(path):
        return False
    with suppress(OSError), path.open("rb") as file:
        # Without its zero bytes, UTF-16 reads as ASCII.
        return bool(_REPLAY_START.match(file.read(256).replace(b"\0", b"")))
    return False


def _sent_files(folder: Path) -> list[Path]:
    """The folder's own files, and then whatever may hold a tester's results, at any depth."""
    own = [file for part in _parts(folder) for file in folder_files(part)]
    others = (
        file
        for file in sorted({*folder.rglob("*")} - {*own})
        if is_file(file)
        and not any(name.startswith(".") for name in file.relative_to(folder).parts)
        and (file.suffix.lower() in (*LINES_SUFFIXES, _ARCHIVE_SUFFIX) or starts_as_replay(file))
    )
    return [*own, *others]


def latest_copies(replays: Iterable[Replay]) -> list[Replay]:
    """Of the replays that share an `id`, only the latest. Those without one are all kept."""
    latest: dict[str | int, Replay] = {}
    for place, replay in enumerate(replays):
        key = replay.id or place
        if key not in latest or (replay.revision or 0) > (latest[key].revision or 0):
            latest[key] = replay
    return list(latest.values())


def _parts(path: Path) -> list[Path]:
    """The path itself or, for a folder with no files, its subfolders, such as one per player."""
    if not path.is_dir() or folder_files(path):
        return [path]
    inner = (each for each in sorted(path.iterdir()) if each.is_dir() and folder_files(each))
    return list(inner) or [path]


def _entries(replays: Sequence[Replay]) -> list[_Entry]:
    """What a pick's number counts. In a file of solutions that includes the unsolved levels, which
    have no replay, so that a level has the same number there as in its pack.
    """
    file, *others = {Path(str(replay.written.file)) for replay in replays}
    if others or kind_of(file) != "solution":
        return [_Entry(replay.level.name, replay) for replay in replays]
    wins = iter(replays)
    entries = []
    for line in (document.data for document in read_entries(file)):
        win = None if "verdict" in line and not line.get("replay") else next(wins)
        entries.append(_Entry(win.level.name if win else str(line.get("name")), win))
    return entries


def _picked(entries: Sequence[_Entry], pick: str) -> list[int]:
    names = [entry.name for entry in entries]
    if re.fullmatch("[1-9][0-9]{0,8}", pick) and int(pick) <= len(entries):
        found = [int(pick) - 1]
    elif pick not in names and re.search("^[0-9 ]+[:,]", pick):
        spans = (parse_span("level", part, Whole(1, len(entries))) for part in pick.split(","))
        found = [index for low, high in spans for index in range(int(low) - 1, int(high))]
    else:
        found = [index for index, name in enumerate(names) if name == pick]
    if any(entries[index].replay for index in found):
        return found
    if found:
        message = (
            f"{argument('level', pick)}: {names[found[0]]} was not solved, so it has no replay"
        )
    else:
        allowed = f"a number from 1 to {len(entries)}, or the name of a replay's level"
        message = f"{argument('level')}: found {pick}; allowed: {allowed}{suggestion(pick, names)}"
    raise refusal(message)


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
