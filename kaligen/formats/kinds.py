"""Which kind of file this is, and reading it as that kind.

A module of this package declares a kind by defining `KIND`.
"""

import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path

from kaligen import formats
from kaligen.formats.documents import Document, read_document, read_documents
from kaligen.formats.model import AnyModel, Model, check_model, match_key, split_format
from kaligen.formats.problems import FileError, fold
from kaligen.formats.tiled import tiled_type


@dataclass(frozen=True)
class FileKind:
    """`name` is the one in its format, `kali-NAME/1`.

    `load` reads a file and raises InputError for any fault; without it, the model is the check.
    """

    name: str
    model: type[Model]
    load: Callable[[Path], object] | None = None


@cache
def kinds() -> dict[str, FileKind]:
    modules = pkgutil.iter_modules(formats.__path__, f"{formats.__name__}.")
    found = (getattr(import_module(module.name), "KIND", None) for module in modules)
    return {kind.name: kind for kind in found if kind}


def kind_of(path: Path) -> str | None:
    """Such as "profile" or "level", judged by the first document. None if it is none of ours."""
    return document_kind(next(read_documents(path)))


def document_kind(document: Document, likely: str = "profile") -> str | None:
    """By its `format`, or else by whose keys it has most of. `likely` wins a tie."""
    data = document.data
    if isinstance(data, list) and data:
        data = data[0]
    if not isinstance(data, dict):
        return None
    if tiled_type(data) == "tileset":
        return "tileset"
    keys = {fold(str(key)).partition(".")[0]: value for key, value in islice(data.items(), 100)}
    if stated := split_format(keys.get("format")):
        return stated[0]
    board, targets = keys.get("board"), keys.get("targets")
    if not isinstance(targets, dict) and (_is_drawing(board) or _are_placed(targets)):
        return "level"
    fits = {name: _fit(kind.model, keys) for name, kind in kinds().items()}
    if isinstance(board, dict) and not isinstance(targets, list):
        fits["level"] = 0
    if "skill" in keys and not isinstance(keys["skill"], dict):
        fits["audience"] -= 1  # a skill that is one number is a player's
    best = max(fits, key=lambda name: (fits[name], name == likely))
    return best if fits[best] or not keys else None


def _is_drawing(board: object) -> bool:
    """Not a size such as `8x8` or `[8, 8]`, which is a slip in a profile."""
    rows = board.split(maxsplit=2) if isinstance(board, str) else board
    return isinstance(rows, list) and len(rows) > 1 and not str(rows[0])[:1].isdigit()


def _are_placed(targets: object) -> bool:
    first = targets[0] if isinstance(targets, list) and targets else None
    return isinstance(first, dict) and "pattern" in map(fold, first)


def _fit(model: type[Model], keys: Iterable[str]) -> int:
    """One optional key proves nothing: `seed` alone is a slip in a profile, not a gate."""
    matched = {match_key(model, key) for key in keys} - {None}
    required = {name for name, field in model.model_fields.items() if field.is_required()}
    return 0 if len(matched) == 1 and required and not matched & required else len(matched)


def expect_kind(document: Document, wanted: str) -> None:
    """Refuse a file of another kind in one sentence, not with a complaint about each key."""
    found = document_kind(document, wanted)
    if found not in (None, wanted):
        raise document.error((), f"found a {found} where a {wanted} belongs")


def read_model(path: Path | str, model: type[AnyModel]) -> AnyModel:
    return model_from(read_document(Path(path)), model)


def model_from(document: Document, model: type[AnyModel]) -> AnyModel:
    """Keep the document to report later faults with their lines: `document.error(path, text)`."""
    try:
        return check_model(document, model)
    except FileError:
        if wanted := split_format(model.FORMAT):
            expect_kind(document, wanted[0])
        raise
