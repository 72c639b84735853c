"""From a Level to the data and text of its file, and back."""

import hashlib
import json
import re
import sys
from contextlib import suppress
from functools import lru_cache
from typing import Any, get_args

from kaligen.engine.level import (
    GAP,
    MAX_SEED,
    MAX_SIDE,
    MAX_TARGETS,
    Level,
    Rules,
    Spawns,
    Target,
    Theme,
)
from kaligen.formats.documents import Document
from kaligen.formats.kinds import model_from
from kaligen.formats.level_model import (
    LEVEL_FORMATS,
    ORIGIN,
    SQUARE,
    LevelFile,
    Measured,
    RulesFile,
)
from kaligen.formats.limits import MAX_NAME_LENGTH, MAX_YAML_BYTES
from kaligen.formats.model import split_format
from kaligen.formats.problems import FileError, FileProblem, fold, refusal, shown
from kaligen.formats.rules import LATER_SETTINGS, rules_to_data
from kaligen.formats.syntax.json_text import json_line, json_page
from kaligen.formats.syntax.yaml_text import parse_yaml, yaml_text
from kaligen.formats.values import ANYTHING

_KEYS = {"format", *LevelFile.model_fields} - {"ranks", "needs"}
_REQUIRED = {"format", "name", "board", "targets", "rules"}
_SPAWNS = {name: name for name in get_args(Spawns)}
_THEMES = {name: name for name in get_args(Theme)}
_CLEAN_LETTERS = re.compile(f"[A-Za-z._]{{0,{MAX_SIDE**2}}}")
_json = json.JSONEncoder().encode


def level_to_data(level: Level) -> dict[str, Any]:
    """As JSON holds it."""
    data = {
        "format": format_for(level),
        "name": level.name,
        "seed": level.seed,
        "spawns": level.spawns,
        "theme": level.theme,
        "board": list(level.board),
        "targets": [{"at": target.at, "pattern": list(target.pattern)} for target in level.targets],
        "rules": rules_to_data(level.rules),
    }
    if level.ranks:
        data["ranks"] = [int(score) for score in level.ranks]
    if level.needs:
        data["needs"] = list(level.needs)
    if level.origin is not None:
        data["origin"] = dict(level.origin)
    if level.measured is not None:
        data["measured"] = dict(level.measured)
    if level.meta is not None:
        data["meta"] = level.meta
    return data


def later_features(level: Level) -> dict[str, int]:
    """What it uses that the first format lacks, each with the version that brought it."""
    rules = level.rules
    used = {it.key: it.since for it in LATER_SETTINGS if it.is_stored(getattr(rules, it.name))}
    others = {"gaps": GAP in "".join(level.board), "ranks": level.ranks, "needs": level.needs}
    return used | {name: 2 for name, is_used in others.items() if is_used}


def format_for(level: Level) -> str:
    return LEVEL_FORMATS[max(later_features(level).values(), default=1)]


def understated_format(level: Level, document: Document) -> FileProblem | None:
    """kaligen reads such a level as it is meant, but a game's older loader would misread it."""
    if not (used := later_features(level)) or not isinstance(document.data, dict):
        return None
    key, stated = next((it for it in document.data.items() if fold(it[0]) == "format"), ("", None))
    if (found := split_format(stated)) is None or found[1] >= max(used.values()):
        return None
    message = f"found {stated}, which has no {', '.join(used)}. Write {format_for(level)}"
    return document.problem((key,), message, failed_check=True)


def content_hash(level: Level) -> str:
    """A hash of all that affects play. Stored levels carry it, so its recipe must never change."""
    targets = sorted(list(target.squares()) for target in level.targets)
    content = [level.board, targets, rules_to_data(level.rules), level.seed, level.spawns]
    return hashlib.sha256(json.dumps(content).encode("ascii")).hexdigest()[:16]


def is_stale(level: Level) -> bool:
    """Whether the level has changed since its `measured` figures were taken."""
    stored = (level.measured or {}).get("content")
    return stored is not None and str(stored).lower() != content_hash(level)


def unchecked_level(document: Document, default_name: str) -> Level:
    """The level in a document, which the engine's checks have yet to pass."""
    if document.text is not None and (level := _clean_level(document.data)):
        return level
    return model_from(document, LevelFile).level(default_name)


def _clean_level(data: Any) -> Level | None:
    """The quick way for JSON as kaligen writes it. For anything else the model decides."""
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


def level_text(level: Level, *, as_yaml: bool = False) -> str:
    """One level, laid out for people to read and edit."""
    data = level_to_data(level)
    if not as_yaml:
        return json_page(data)
    parts = []
    for key, value in json.loads(json_line(data)).items():
        if key == "board":
            parts += ["board: |\n", *(f"  {' '.join(row)}\n" for row in value)]
        else:
            parts.append(
                yaml_text({key: value}, flow=None if isinstance(value, dict | list) else False)
            )
    return _readable_yaml("".join(parts), level)


def _readable_yaml(text: str, level: Level) -> str:
    """JSON has room for a larger `meta`, and for half of a surrogate pair."""
    with suppress(FileError):
        if len(text.encode("utf-8")) <= MAX_YAML_BYTES and parse_yaml(text, ""):
            return text
    raise refusal(f"the meta of {shown(level.name)} does not fit YAML; write .json")
