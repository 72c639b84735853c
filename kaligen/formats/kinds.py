"""The registry of the kinds of file that users write, and telling which kind a file is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name

from kaligen.formats.documents import read_document, read_documents
from kaligen.formats.model import AnyModel, Model, check_model, match_key, split_format
from kaligen.formats.problems import FileError, fold
from kaligen.formats.syntax.document import Document
from kaligen.formats.tiled import tiled_type


@dataclass(frozen=True)
class FileKind:
    """Where a kind's model and reader are. They are named, and imported on first use, since a
    question's own file is declared in that question's folder.
    """

    module: str
    model_name: str
    reader_name: str | None = None

    @property
    def model(self) -> type[Model]:
        model: type[Model] = resolve_name(f"{self.module}:{self.model_name}")
        return model

    @property
    def load(self) -> Callable[[Path], object]:
        """It raises InputError for any fault. Without a reader, the model is the whole check."""
        if self.reader_name is None:
            return partial(read_model, model=self.model)
        reader: Callable[[Path], object] = resolve_name(f"{self.module}:{self.reader_name}")
        return reader


KINDS = {
    "audience": FileKind("kaligen.balance.funnel.file", "Audience"),
    "baseline": FileKind("kaligen.balance.gate.baseline", "Baseline", "load_baseline"),
    "gate": FileKind("kaligen.balance.gate.file", "GateFile", "load_gate"),
    "level": FileKind("kaligen.formats.level_reading", "LevelFile", "load_levels"),
    "plan": FileKind("kaligen.balance.campaign.file", "PlanFile", "load_plan"),
    "player": FileKind("kaligen.formats.player", "PlayerModel", "read_player"),
    "profile": FileKind("kaligen.formats.profile", "ProfileFile", "load_profile"),
    "replay": FileKind("kaligen.formats.replay", "ReplayFile", "load_replays"),
    "solution": FileKind("kaligen.solve.file", "SolutionFile", "load_solutions"),
}
"""By the name in the kind's format, `kali-NAME/1`."""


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
    fits = {name: _fit(kind.model, keys) for name, kind in KINDS.items()}
    if isinstance(board, dict) and not isinstance(targets, list):
        fits["level"] = 0
    if "skill" in keys and not isinstance(keys["skill"], dict):
        fits["audience"] -= 1  # a skill that is one number is a player's
    best = max(fits, key=lambda name: (fits[name], name == likely))
    return best if fits[best] or not keys else None


def _is_drawing(board: object) -> bool:
    """Whether `board` is drawn in rows. A size such as `8x8` is a mistake in a profile."""
    rows = board.split(maxsplit=2) if isinstance(board, str) else board
    return isinstance(rows, list) and len(rows) > 1 and not str(rows[0])[:1].isdigit()


def _are_placed(targets: object) -> bool:
    first = targets[0] if isinstance(targets, list) and targets else None
    return isinstance(first, dict) and "pattern" in map(fold, first)


def _fit(model: type[Model], keys: Iterable[str]) -> int:
    """How many of the keys the model has. One optional key, such as `seed`, proves nothing."""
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
