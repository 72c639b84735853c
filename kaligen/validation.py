"""Every problem in a file of any of our kinds.

Whatever needs the compiled engine is imported late, so that a typo is reported quickly.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from kaligen.engine.level import MIN_SIDE, Level
from kaligen.errors import InputError
from kaligen.formats.documents import folder_files, read_document, read_documents
from kaligen.formats.kinds import KINDS, document_kind, kind_of
from kaligen.formats.layout import load_layout
from kaligen.formats.level_reading import LevelNames, read_levels
from kaligen.formats.limits import MAX_PROBLEMS
from kaligen.formats.model import check_format
from kaligen.formats.problems import FileError, FileProblem, file_error, fold, note, shown
from kaligen.formats.profile import find_profile, load_profile
from kaligen.formats.replay import Replay, play_replay, read_replays, result_problems
from kaligen.formats.syntax.reading import LINES_SUFFIXES, YAML_SUFFIXES, is_table
from kaligen.formats.syntax.text import is_folder
from kaligen.store.manifest import RUN_MANIFEST, matches, read_manifest
from kaligen.store.result_kinds import RESULT_KINDS

if TYPE_CHECKING:
    from kaligen.engine.game import Game


@dataclass
class Validation:
    file: str
    kind: str | None = None
    count: int = 0
    """The levels or replays that could be read; 1 for another kind."""
    problems: list[FileProblem] = field(default_factory=list)

    @property
    def exit_status(self) -> int:
        return max((1 if problem.failed_check else 2 for problem in self.problems), default=0)


def validate(name: str) -> Iterator[Validation]:
    """Check a file, a built-in profile, or each file in a folder."""
    try:
        files = _files(name)
    except InputError as error:
        yield Validation(name, problems=_problems(error, name))
        return
    names = LevelNames()
    for path in files:
        found = Validation(name if len(files) == 1 and not is_folder(Path(name)) else str(path))
        try:
            _check(path, found, names)
        except InputError as error:
            found.problems += _problems(error, found.file)
        found.problems.sort(key=lambda problem: (problem.file != str(path), problem.line or 0))
        del found.problems[MAX_PROBLEMS:]
        yield found


def _files(name: str) -> list[Path]:
    path = Path(name)
    if not is_folder(path):
        return [find_profile(name)]
    if files := folder_files(path):
        return files
    raise file_error(name, None, "the folder holds no .yaml, .json or .jsonl file")


def _problems(error: InputError, file: str) -> list[FileProblem]:
    if isinstance(error, FileError):
        return error.problems
    return [FileProblem(file, None, (), str(error))]


def _check(path: Path, found: Validation, names: LevelNames) -> None:
    found.kind = kind = _kind(path)
    if kind == "level":
        for level in read_levels(path, names, found.problems):
            found.count += 1
            found.problems += [
                FileProblem(str(path), None, (), f"{shown(level.name)}: {text}", failed_check=True)
                for text in _unproved_needs(level)
            ]
    elif kind in ("tileset", "schema"):  # a tileset is checked with the maps that use it
        found.count = 1
    elif kind == "replay":
        _check_replays(path, found)
    else:
        loaded = _checker(kind)(path)
        found.count = len(loaded) if kind == "solution" and isinstance(loaded, list) else 1


def _checker(kind: str) -> Callable[[Path], object]:
    """It raises InputError for any fault."""
    if kind in _FULLER_CHECKS:
        return _FULLER_CHECKS[kind]
    return KINDS[kind].load if kind in KINDS else partial(_check_result, kind=kind)


def _kind(path: Path) -> str:
    suffix = path.suffix.lower()
    if is_table(path):
        return "table"
    if path.name.endswith(".schema.json") and read_document(path):
        return "schema"
    if (suffix == ".txt" and kind_of(path) is None) or (
        suffix in YAML_SUFFIXES and _is_layout(path)
    ):
        return "layout"
    likely = "level" if suffix in LINES_SUFFIXES else "profile"
    broken: list[FileProblem] = []  # a pack's first lines may be the broken ones
    documents = islice(read_documents(path, broken), 10)
    try:
        return next(filter(None, (document_kind(each, likely) for each in documents)), likely)
    except FileError:
        if broken:  # too many lines are broken to tell; the full reading will list them
            return likely
        raise


def _is_layout(path: Path) -> bool:
    """Whether YAML holds rows and nothing else. Under `board.layout` they are a profile too."""
    try:
        data = read_document(path).data
    except FileError:  # bare rows need not be YAML
        with suppress(FileError):
            return bool(load_layout(path))
        return False
    if isinstance(data, dict):
        keys = {fold(key): value for key, value in data.items() if key != "$schema"}
        if "layout" in keys:
            return not keys.keys() & {"format", "board", "extends", "targets"}
        return (
            [*keys] == ["board"]
            and isinstance(keys["board"], str | list)
            and _is_rows(keys["board"])
        )
    return _is_rows(data)


def _is_rows(data: object) -> bool:
    rows = data.split() if isinstance(data, str) else data
    return isinstance(rows, list) and len(rows) >= MIN_SIDE and not isinstance(rows[0], dict)


def _check_result(path: Path, kind: str) -> None:
    document = read_document(path)
    try:
        if kind not in RESULT_KINDS:
            raise ValueError(f"found kali-{kind}; allowed: {', '.join(sorted(KINDS))}")
        check_format(document.data["format"], RESULT_KINDS[kind].format)
    except (ValueError, LookupError, TypeError) as error:
        raise document.error(("format",), str(error)) from None


def _check_replays(path: Path, found: Validation) -> None:
    for replay in read_replays(path, found.problems):
        found.count += 1
        try:
            if differences := result_problems(replay, _played(replay).result()):
                raise FileError(differences)
        except FileError as error:
            note(error, found.problems)


def _played(replay: Replay) -> "Game":
    """A kit's case may end in an action to refuse, which its trace then leaves out."""
    last = len(replay.moves) - 1
    if (
        isinstance(replay.meta, dict)
        and "rule" in replay.meta
        and replay.trace is not None
        and len(replay.trace) == last
    ):
        game = play_replay(replay, last)
        if replay.moves[last] not in game.legal_actions():
            return game
    return play_replay(replay)


def _check_profile(path: Path) -> None:
    profile = load_profile(path)
    from kaligen.generate import check_profile

    check_profile(profile)


def _check_gate(path: Path) -> None:
    from kaligen.balance.gate.file import load_gate

    gate = load_gate(path)
    from kaligen.balance.gate.request import check_request

    check_request(gate)


def _check_plan(path: Path) -> None:
    from kaligen.balance.campaign.file import load_plan

    plan = load_plan(path)
    from kaligen.balance.campaign.aims import PlanAims

    PlanAims(plan)  # it loads the players


def _check_run(manifest: Path, only: str | None = None) -> None:
    """Check that a run can be reported on again, and that its files are as it wrote them."""
    from kaligen.simulate.stored_run import load_run

    folder = manifest.parent
    listed = read_manifest(manifest)
    load_run(folder)
    message = "missing, or changed since the run wrote it"
    if problems := [
        FileProblem(str(folder / name), None, (), message, failed_check=True)
        for name, checksum in listed.items()
        if only in (None, name) and not matches(folder / name, checksum)
    ]:
        raise FileError(problems)


def _check_table(path: Path) -> None:
    """A table is one of a run's files, or else players' attempts for `calibrate`."""
    if path.name in read_manifest(manifest := path.with_name(RUN_MANIFEST)):
        _check_run(manifest, only=path.name)
    else:
        # Imported late, since it loads pyarrow.
        from kaligen.balance.calibrate.file import read_attempts

        read_attempts(path)


def _unproved_needs(level: Level) -> list[str]:
    if not level.needs:
        return []
    from kaligen.solve.needs import unproved_needs

    return unproved_needs(level)


_FULLER_CHECKS: dict[str, Callable[[Path], object]] = {
    "gate": _check_gate,
    "layout": load_layout,
    "manifest": _check_run,
    "plan": _check_plan,
    "profile": _check_profile,
    "table": _check_table,
}
"""For the files that the registry of kinds has no reader for, or where reading is not enough."""
