"""The arguments of `calibrate` that say whose games to fit, checked and read."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, cast, get_args

from kaligen.balance.calibrate.analytics.columns import Columns, parse_columns
from kaligen.balance.calibrate.analytics.frames import NamedFrame, is_frame, named_frames
from kaligen.balance.calibrate.analytics.level_names import LevelBy
from kaligen.balance.calibrate.people import Evidence, from_replays, from_tables
from kaligen.caller import argument
from kaligen.formats.documents import SUFFIXES
from kaligen.formats.problems import refusal
from kaligen.formats.recordings import salvage_recordings, starts_as_replay
from kaligen.formats.syntax.reading import is_table
from kaligen.formats.syntax.table_files import is_event_log
from kaligen.generate.loading import Playable
from kaligen.options import AnyPath, Options, as_list, bad_argument, checked_path, checked_texts

if TYPE_CHECKING:
    import pandas as pd

Files: TypeAlias = "AnyPath | pd.DataFrame | Iterable[AnyPath | pd.DataFrame]"


def read_evidence(
    files: Files,
    levels: Playable | None,
    columns: Columns | None,
    level_by: LevelBy | None,
    events: str | Iterable[str] | None,
    count: int,
    options: Options,
) -> Evidence:
    """Tables need `levels`. With replays, it tells the present version of each level."""
    paths, frames = _paths_and_frames(files)
    if levels is None:
        _refuse_tables([*(path for path in paths if is_table(path)), *frames])
    if recorded := [path for path in paths if levels is None or _holds_replays(path)]:
        if frames or len(recorded) < len(paths):
            raise refusal(f"{recorded[0]}: give either replays or tables, but not both")
        if columns is not None or level_by is not None or events is not None:
            given = f"{argument('columns')}, {argument('events')} and {argument('level_by')}"
            raise refusal(f"{given} go with a table, which needs {argument('levels', 'SOURCE')}")
        sources = [] if levels is None else options.sources([levels], count)
        current = [level for source in sources for level in source]
        return from_replays(*salvage_recordings(paths), current or None)
    assert levels is not None
    named, by = parse_columns(columns), _checked_level_by(level_by)
    own = [name.strip() for text in checked_texts("events", events) for name in text.split(",")]
    return from_tables([*paths, *frames], options.sources([levels], count), named, by, own)


def _paths_and_frames(files: object) -> tuple[list[Path], list[NamedFrame]]:
    given = [files] if is_frame(files) else as_list(files) or [files]
    paths, frames = [], []
    for each in given:
        if is_frame(each):
            frames.append(each)
        elif isinstance(each, str | PathLike):
            paths.append(checked_path("files", each))
        else:
            raise bad_argument("files", each, "a path or a pandas DataFrame, or a list of them")
    return paths, named_frames(frames)


def _refuse_tables(tables: Sequence[Path | NamedFrame]) -> None:
    if tables:
        needs = f"a table needs {argument('levels', 'SOURCE')}, for its levels"
        raise refusal(f"{tables[0]}: {needs}")


def _holds_replays(path: Path) -> bool:
    could = path.suffix.lower() in SUFFIXES or path.is_dir() or starts_as_replay(path)
    return could and not (is_table(path) or is_event_log(path))


def _checked_level_by(given: object) -> LevelBy | None:
    if given is None:
        return None
    if not isinstance(given, str) or given.lower() not in get_args(LevelBy):
        raise bad_argument("level_by", given, '"name" or "number"')
    return cast(LevelBy, given.lower())
