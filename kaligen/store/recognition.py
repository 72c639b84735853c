"""Telling kaligen's files by their content, where no manifest vouches for them.

That is so in a folder from the first release, which wrote manifests only for runs, and for a file
that has been edited since its manifest was written. A new kind of output needs no entry here.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from kaligen.formats.documents import ORDER_FILE, read_document
from kaligen.formats.level_model import LEVEL_FORMATS
from kaligen.formats.quoting import name_hash, safe_file_name
from kaligen.formats.syntax.json_text import json_page
from kaligen.store import campaigns
from kaligen.store.result_kinds import RESULT_KINDS, ResultKind

SIGNATURE = "Written by kaligen"
"""Each file of a report carries it, and so do JUnit files and those of `init`."""
MARKDOWN, PAGE, PLOTS = "report.md", "report.html", "plots"

_SIGNED_WITHIN = 400  # bytes of either end


def is_signed(path: Path, *, at_start: bool = False) -> bool:
    content = path.read_bytes() if path.is_file() else b""
    end = b"" if at_start else content[-_SIGNED_WITHIN:]
    return SIGNATURE.encode() in content[:_SIGNED_WITHIN] + end


def is_recognised(kind: str, folder: Path, name: str) -> bool:
    return kind in _TESTS and _TESTS[kind](folder, name)


def _is_of_report(folder: Path, name: str) -> bool:
    """The name counts too, because a user's renamed copy still has the signature."""
    named = name in (MARKDOWN, PAGE) or (name.startswith(f"{PLOTS}/") and name.endswith(".png"))
    return named and is_signed(folder / name)


def _is_of_result(kind: ResultKind, folder: Path, name: str) -> bool:
    if kind.known_by == "data":
        named = name in (kind.data_file, *kind.extras) or _is_of_report(folder, name)
        return named and kind.stored_in(folder) is not None
    by_report = kind.known_by == "report" and name == kind.data_file
    # Without its data beside it, a report is another command's.
    has_data = (folder / kind.data_file).is_file()
    return has_data and _is_of_report(folder, MARKDOWN if by_report else name)


def _is_of_campaign(folder: Path, name: str) -> bool:
    """A campaign reads its packs first, and stops if they are not a campaign's."""
    packs, table = (campaigns.PACK, campaigns.PARTIAL_PACK), folder / campaigns.TABLE
    # A spreadsheet may add a byte-order mark on saving, or change the separator.
    has_table = table.is_file() and b"slot,level," in table.read_bytes()[:20].replace(b";", b",")
    if name == table.name:
        return has_table
    named = name in (*packs, campaigns.REPLAYS, campaigns.PARTIAL_REPLAYS, campaigns.PLAN_RECORD)
    is_campaign = has_table or any((folder / pack).is_file() for pack in packs)
    return is_campaign and (named or _is_of_report(folder, name))


def _is_level(folder: Path, name: str) -> bool:
    """A level under its own name that was generated, or is laid out exactly as kaligen does it."""
    if not name.endswith(".json"):
        return name == ORDER_FILE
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
    **{name: partial(_is_of_result, kind) for name, kind in RESULT_KINDS.items()},
    "campaign": _is_of_campaign,
    "levels": _is_level,
    "workspace": _is_of_workspace,
    "schemas": _is_schema,
    "solutions": lambda _, name: name == "solutions.jsonl",
}
