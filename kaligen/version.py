"""The versions that results record, and the hash that notices a change of code without one."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

__version__ = "0.3.0"

# docs/architecture.md says when each must rise.
ENGINE_VERSION = 1
GENERATOR_VERSION = 1
PLAYERS_VERSION = 3
SOLVER_VERSION = 1
PROFILES_VERSION = 2

PACKAGE = Path(__file__).resolve().parent


def players_version(*, tight: bool) -> int:
    """Version 3 differs only under a tight move limit, so other results still record 2."""
    return PLAYERS_VERSION if tight or PLAYERS_VERSION > 3 else 2


def versions(*, tight: bool = False) -> dict[str, int | str]:
    """For a result. `tight` says whether any of its levels may have a tight move limit."""
    return {
        "kaligen": __version__,
        "engine": ENGINE_VERSION,
        "generator": GENERATOR_VERSION,
        "players": players_version(tight=tight),
        "solver": SOLVER_VERSION,
        "profiles": PROFILES_VERSION,
    }


def deciding_versions(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The versions that a result depends on: all but the number of kaligen's own release."""
    return {part: version for part, version in stored.items() if part != "kaligen"}


def without_tightness(
    changes: Mapping[str, tuple[Any, Any]], first: Mapping[str, Any], second: Mapping[str, Any]
) -> dict[str, tuple[Any, Any]]:
    """The changes between two results with these versions, less any that only mark a tight limit.

    Within one release, the players of versions 2 and 3 are the same bots.
    """
    is_one_release = first.get("kaligen") == second.get("kaligen")
    marks = [(2, 3), (3, 2)] if is_one_release else []
    return {
        key: both
        for key, both in changes.items()
        if not ("player" in key and "version" in key and both in marks)
    }


def source_hash(files: Iterable[Path]) -> str:
    """The same with either line ending. Users' files hold it, so its recipe must never change."""
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


@cache
def package_hash(folder: Path) -> str:
    """Of a package's source, with its subpackages."""
    return source_hash(sorted(folder.rglob("*.py"), key=Path.as_posix))
