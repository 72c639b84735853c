"""Telling kaligen's files by their content, where no manifest vouches for them.

That is so in a folder from the first release, which wrote manifests only for runs, and for a file
that has been edited since its manifest was written. A new kind of output needs no entry here.
"""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from kaligen.formats.documents import read_document
from kaligen.formats.level_model import LEVEL_FORMATS
from kaligen.formats.model import split_format
from kaligen.formats.quoting import name_hash, safe_file_name
from kaligen.formats.syntax.json_text import json_page

SIGNATURE = "Written by kaligen"
"""Each file of a report carries it, and so do JUnit files and those of `init`."""
MARKDOWN, PAGE, PLOTS = "report.md", "report.html", "plots"

RESULT_EXTRAS = {
    "sweep": ("sweep.csv",),
    "tune": (),
    "analysis": ("levels.csv", "fitted-farmer.yaml", "replays.jsonl", "replays.html"),
}
"""The files that come with KIND.json and the report."""

_SIGNED_WITHIN = 400  # bytes of either end


def is_signed(path: Path, *, at_start: bool = False) -> bool:
    content = path.read_bytes() if path.is_file() else b""
    end = b"" if at_start else content[-_SIGNED_WITHIN:]
    return SIGNATURE.encode() in content[:_SIGNED_WITHIN] + end


def stored_result(folder: Path, kind: str) -> dict[str, Any] | None:
    """What KIND.json holds, if it is a result of that kind."""
    try:
        result = json.loads((folder / f"{kind}.json").read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    stated = split_format(result.get("format")) if isinstance(result, dict) else None
    return result if stated and stated[0] == kind else None


def is_same_result(earlier: Any, now: Any, key: str = "") -> bool:
    """Whether JSON data is equal, but for versions that the earlier did not record."""
    if isinstance(earlier, dict) and isinstance(now, dict):
        has_keys = (
            earlier.keys() <= now.keys() if key == "versions" else earlier.keys() == now.keys()
        )
        return has_keys and all(is_same_result(earlier[each], now[each], each) for each in earlier)
    if isinstance(earlier, list) and isinstance(now, list):
        return len(earlier) == len(now) and all(map(is_same_result, earlier, now))
    return bool(earlier == now)


def is_recognised(kind: str, folder: Path, name: str) -> bool:
    return _TESTS.get(kind, _is_of_report)(folder, name)


def _is_of_report(folder: Path, name: str) -> bool:
    """The name counts too, because a user's renamed copy still has the signature."""
    named = name in (MARKDOWN, PAGE) or (name.startswith(f"{PLOTS}/") and name.endswith(".png"))
    return named and is_signed(folder / name)


def _is_report_or_data(kind: str, folder: Path, name: str) -> bool:
    return _is_of_report(folder, MARKDOWN if name == f"{kind}.json" else name)


def _is_of_result(kind: str, folder: Path, name: str) -> bool:
    named = name in (f"{kind}.json", *RESULT_EXTRAS[kind])
    return (named or _is_of_report(folder, name)) and stored_result(folder, kind) is not None


def _is_of_campaign(folder: Path, name: str) -> bool:
    """A campaign reads its packs first, and stops if they are not a campaign's."""
    packs, table = ("levels.jsonl", "levels.partial.jsonl"), folder / "slots.csv"
    # A spreadsheet may add a byte-order mark on saving, or change the separator.
    has_table = table.is_file() and b"slot,level," in table.read_bytes()[:20].replace(b";", b",")
    if name == table.name:
        return has_table
    named = name in (*packs, "replays.jsonl", "replays.partial.jsonl", ".kaligen-campaign.plan")
    is_campaign = has_table or any((folder / pack).is_file() for pack in packs)
    return is_campaign and (named or _is_of_report(folder, name))


def _is_level(folder: Path, name: str) -> bool:
    """A level under its own name that was generated, or is laid out exactly as kaligen does it."""
    if not name.endswith(".json"):
        return False
    try:
        document = read_document(folder / name)
        data = document.data
        stem = safe_file_name(data["name"])
        return (
            data["format"] in LEVEL_FORMATS.values()
            and name in (f"{stem}.json", f"{stem}-{name_hash(data['name'])}.json")
            and ("origin" in data or f"{document.text}\n" == json_page(data))
        )
    except (ValueError, KeyError, TypeError):
        return False


def _is_schema(_folder: Path, name: str) -> bool:
    return name.endswith(".schema.json")


def _is_of_workspace(folder: Path, name: str) -> bool:
    if name.startswith("schemas/"):
        return _is_schema(folder, name)
    return name.startswith(("configs/", ".github/", ".gitattributes")) and (
        f"# {SIGNATURE} init.".encode() in (folder / name).read_bytes()
    )


_TESTS: dict[str, Callable[[Path, str], bool]] = {
    **{kind: partial(_is_of_result, kind) for kind in RESULT_EXTRAS},
    **{kind: partial(_is_report_or_data, kind) for kind in ("check", "comparison", "calibration")},
    "campaign": _is_of_campaign,
    "levels": _is_level,
    "workspace": _is_of_workspace,
    "schemas": _is_schema,
    "solutions": lambda _, name: name == "solutions.jsonl",
    "run": lambda _, __: False,  # every run has had a manifest
}
