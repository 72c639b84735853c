"""The JSON files that only kaligen writes, and that need no leniency."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kaligen.errors import InputError


def read_json(path: Path, format_name: str) -> dict[str, Any]:
    with reading(path):
        data: dict[str, Any] = json.loads(path.read_bytes())
        check_stored_format(path, data, format_name)
    return data


def json_text(data: Mapping[str, Any]) -> str:
    return json.dumps(data, indent=2, allow_nan=False) + "\n"


def check_stored_format(path: Path, data: Mapping[str, Any], format_name: str) -> None:
    kind, _, version = format_name.partition("/")
    found_kind, _, found_version = data["format"].partition("/")
    if found_kind != kind:
        raise InputError(f"{path} holds {data['format']!r}, where {format_name} belongs")
    if int(found_version) > int(version):
        raise InputError(
            f"{path} is in the format {data['format']}, from a newer kaligen; this one reads up "
            f"to {format_name}. Upgrade kaligen"
        )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Only kaligen writes these files, so whatever is amiss in one is damage."""
    try:
        yield
    except InputError:
        raise
    except (
        AttributeError,
        EOFError,
        LookupError,
        RuntimeError,  # from a zip file that claims to be encrypted, and from deep nesting
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(
            f"{path} is damaged, or was not written by kaligen ({type(error).__name__}: {error})"
        ) from None
