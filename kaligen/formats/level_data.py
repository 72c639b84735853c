"""From a Level to the data and text of its file; its format and its hash."""

import hashlib
import json
from contextlib import suppress
from typing import Any

from kaligen.engine.level import (
    GAP,
    Level,
)
from kaligen.formats.level_model import (
    LEVEL_FORMATS,
)
from kaligen.formats.limits import MAX_YAML_BYTES
from kaligen.formats.measured import figures_of
from kaligen.formats.model import split_format
from kaligen.formats.problems import FileError, FileProblem, fold, refusal, shown
from kaligen.formats.rules import LATER_SETTINGS, rules_to_data
from kaligen.formats.syntax.document import Document
from kaligen.formats.syntax.json_text import json_line, json_page
from kaligen.formats.syntax.yaml_text import parse_yaml, yaml_text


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
    if level.title:
        data["title"] = level.title
    if level.idea:
        data["idea"] = level.idea
    if level.origin is not None:
        data["origin"] = dict(level.origin)
    if level.measured is not None:
        data["measured"] = dict(level.measured)
    if level.meta is not None:
        data["meta"] = level.meta
    return data


def later_features(level: Level) -> dict[str, int]:
    """What the level uses that `kali-level/1` lacks, each with the version that added it."""
    rules = level.rules
    used = {it.key: it.since for it in LATER_SETTINGS if it.is_stored(getattr(rules, it.name))}
    others = {"gaps": GAP in "".join(level.board), "ranks": level.ranks, "needs": level.needs}
    return used | {name: 2 for name, is_used in others.items() if is_used}


def format_for(level: Level) -> str:
    return LEVEL_FORMATS[max(later_features(level).values(), default=1)]


def understated_format(level: Level, document: Document) -> FileProblem | None:
    """Report a file that states too early a format. A game's older loader would misread it."""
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
    stored = figures_of(level).get("content")
    return stored is not None and str(stored).lower() != content_hash(level)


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
    """Refuse YAML that would not read back: a huge `meta`, or half of a surrogate pair."""
    with suppress(FileError):
        if len(text.encode("utf-8")) <= MAX_YAML_BYTES and parse_yaml(text, ""):
            return text
    raise refusal(f"the meta of {shown(level.name)} does not fit YAML; write .json")
