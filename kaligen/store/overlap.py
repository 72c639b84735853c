"""Telling when a command's output is also its source, by any path or link."""

from collections.abc import Iterable
from pathlib import Path

from kaligen.caller import argument
from kaligen.formats.documents import folder_files
from kaligen.formats.problems import refusal


def among_sources(paths: Iterable[Path], sources: Iterable[Path]) -> list[Path]:
    """Those of the paths that are one of the sources, or a file that is read from one."""
    read = [it for it in sources if it.exists()]
    read += [file for folder in read if folder.is_dir() for file in folder_files(folder)]
    known = {_identity(it) for it in read if it.exists()}
    return [path for path in paths if path.exists() and _identity(path) in known]


def refuse_replacing_source(file: Path, sources: Iterable[Path]) -> None:
    if file.is_file() and among_sources([file], sources):
        advice = f"Choose another {argument('out')}"
        raise refusal(f"{file} is this command's source, and would be lost. {advice}")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
