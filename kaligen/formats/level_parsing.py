"""From one document to a Level, with a quick way for JSON as kaligen writes it."""

import json
import re
import sys
from functools import lru_cache
from typing import Any, get_args

from kaligen.engine.level import (
    MAX_SEED,
    MAX_SIDE,
    MAX_TARGETS,
    Level,
    Rules,
    Spawns,
    Target,
    Theme,
)
from kaligen.formats.kinds import model_from
from kaligen.formats.level_model import (
    LEVEL_FORMATS,
    ORIGIN,
    SQUARE,
    LevelFile,
    Measured,
    RulesFile,
)
from kaligen.formats.limits import MAX_NAME_LENGTH
from kaligen.formats.syntax.document import Document
from kaligen.formats.values import ANYTHING

_KEYS = {"format", *LevelFile.model_fields} - {"ranks", "needs", "title", "idea"}
_REQUIRED = {"format", "name", "board", "targets", "rules"}
_SPAWNS = {name: name for name in get_args(Spawns)}
_THEMES = {name: name for name in get_args(Theme)}
_CLEAN_LETTERS = re.compile(f"[A-Za-z._]{{0,{MAX_SIDE**2}}}")
_json = json.JSONEncoder().encode


def unchecked_level(document: Document, default_name: str) -> Level:
    """The level in a document. The engine has yet to check that it is sound."""
    if document.text is not None and (level := _clean_level(document.data)):
        return level
    return model_from(document, LevelFile).level(default_name)


def _clean_level(data: Any) -> Level | None:
    """The level, built without the slower model. None unless it is just as kaligen writes it."""
    if type(data) is not dict or not _REQUIRED <= data.keys() <= _KEYS:
        return None
    name, board, seed = data["name"], data["board"], data.get("seed", 0)
    try:
        if not (
            data["format"] in LEVEL_FORMATS.values()
            and type(name) is str
            and 0 < len(name.strip()) <= len(name) <= MAX_NAME_LENGTH
            and name.isprintable()
            and type(seed) is int
            and 0 <= seed <= MAX_SEED
            and type(data["targets"]) is list
            and len(data["targets"]) <= MAX_TARGETS
            and _are_clean_rows(board)
        ):
            return None
        origin, measured = data.get("origin"), data.get("measured")
        return Level(
            board=tuple(board),
            targets=tuple(map(_clean_target, data["targets"])),
            rules=_rules(_json(data["rules"])),
            name=name,
            seed=seed,
            spawns=_SPAWNS[data.get("spawns", "fresh")],
            theme=_THEMES[data.get("theme", "furnishing")],
            origin=None if origin is None else ORIGIN.read(origin),
            measured=None if measured is None else Measured.model_validate(measured).figures(),
            meta=ANYTHING.read(data.get("meta")),
        )
    except (ValueError, TypeError, KeyError, RecursionError):
        return None


def _are_clean_rows(rows: Any) -> bool:
    return (
        type(rows) is list
        and len(rows) <= MAX_SIDE
        and _CLEAN_LETTERS.fullmatch("".join(rows)) is not None
    )


def _clean_target(data: Any) -> Target:
    at, pattern = data["at"], data["pattern"]
    if len(data) != 2 or not _are_clean_rows(pattern):
        raise ValueError("not a clean target")
    return Target(_square(at), tuple(map(sys.intern, pattern)))


_square = lru_cache(maxsize=1024)(SQUARE.read)


@lru_cache(maxsize=4096)
def _rules(text: str) -> Rules:
    """Most levels of a pack share their rules."""
    return RulesFile.model_validate(json.loads(text)).rules()
