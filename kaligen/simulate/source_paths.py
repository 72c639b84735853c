"""Where a run's sources were, by which a later run tells them from others of the same name.

The paths are no part of the results, so they are noted apart from them.
"""

import os
from contextlib import suppress
from pathlib import Path

from kaligen.errors import InputError
from kaligen.formats.profile import is_builtin
from kaligen.generate.sources import Source
from kaligen.simulate.request import RunRequest
from kaligen.store.own_json import json_text, read_json, reading
from kaligen.store.places import OutputFolder

_NOTE, _FORMAT = ".kaligen-run.sources", "kali-run-sources/1"


def record_paths(folder: OutputFolder, request: RunRequest) -> None:
    paths = {it.name: way for it in request.sources if (way := path_from(folder.path, it))}
    folder.note(_NOTE, json_text({"format": _FORMAT, "paths": paths}) if paths else None)


def recorded_paths(run: Path) -> dict[str, str]:
    """By the source's name. Runs of the first two releases have none."""
    with suppress(InputError, OSError), reading(run):
        return dict(read_json(run / _NOTE, _FORMAT)["paths"])
    return {}


def path_from(run: Path, source: Source) -> str | None:
    """The way to the source, unless that is built in or has no file.

    It starts at the working folder, so that a run's files do not depend on where in it they go.
    A run outside it may be met from any folder, so then it starts at the run.
    """
    if source.path is None or is_builtin(source.spec):
        return None
    here, run = Path.cwd().resolve(), run.resolve()
    start = here if run.is_relative_to(here) else run
    try:
        return Path(os.path.relpath(source.path.resolve(), start)).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return source.path.resolve().as_posix()
