"""The record that a mend leaves in a level's `origin`, from which the level before it follows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from kaligen.balance.campaign.slot_fit import shipped_ranks
from kaligen.balance.search.edits import Edit
from kaligen.engine.checks import check_level
from kaligen.engine.level import Level
from kaligen.engine.notation import square_name
from kaligen.errors import InputError
from kaligen.formats.level_data import content_hash
from kaligen.formats.level_settings import apply_settings, edits_of
from kaligen.formats.measured import figures_of
from kaligen.formats.settings import Edits

# It follows from the weights, and setting it would scale them anew.
_DERIVED = "spawn.embellishment_chance"


@dataclass(frozen=True)
class Mend:
    before: Level
    after: Level
    quit: tuple[float, float]
    """The share of all who started that left here, before and after, as forecast at the time."""

    @property
    def settings(self) -> Edits:
        return edits_of(self.before, self.after)

    @property
    def squares(self) -> list[Edit]:
        return [
            Edit(square_name(row, column), new)
            for row, rows in enumerate(zip(self.before.board, self.after.board, strict=True))
            for column, (old, new) in enumerate(zip(*rows, strict=True))
            if old != new
        ]

    def noted(self) -> Level:
        """The mended level, with this mend as the last of its record."""
        origin = dict(self.before.origin or {})
        was = {
            "board": list(self.before.board),
            "set": {key: old for key, (old, _) in self.settings.items() if key != _DERIVED},
            "ranks": list(shipped_ranks(self.before)),
            "win_rate": figures_of(self.before).get("win_rate"),
        }
        now = {"content": content_hash(self.after), "ranks": list(shipped_ranks(self.after))}
        mends = [*_records(self.before), {**now, "was": was, "quit": list(self.quit)}]
        return replace(self.after, origin={**origin, "mends": mends})

    def to_data(self) -> dict[str, Any]:
        squares = [(it.square, it.before(self.before), it.letter) for it in self.squares]
        return {
            "level": self.after.name,
            "changes": {key: {"from": old, "to": new} for key, (old, new) in self.settings.items()},
            "squares": [{"square": at, "from": old, "to": new} for at, old, new in squares],
            "quit": {"from": self.quit[0], "to": self.quit[1]},
        }


def mends_of(level: Level) -> Iterator[Mend]:
    """The latest first, back to any edit by hand."""
    while mend := _last_mend(level):
        yield mend
        level = mend.before


def _records(level: Level) -> list[Any]:
    records = (level.origin or {}).get("mends")
    return records if isinstance(records, list) else []


def _last_mend(level: Level) -> Mend | None:
    """A user may have typed anything under `origin`, and what cannot be read is no mend."""
    try:
        *earlier, last = _records(level)
        was, (quit_before, quit_after) = last["was"], map(float, last["quit"])
        if (last["content"], last["ranks"]) != (content_hash(level), list(shipped_ranks(level))):
            return None
        before = replace(
            apply_settings(level, was["set"]),
            board=tuple(was["board"]),
            origin={"mends": earlier},
            measured={"ranks": list(map(int, was["ranks"])), "win_rate": float(was["win_rate"])},
        )
        check_level(before)
    except (InputError, LookupError, TypeError, ValueError):
        return None
    is_alike = (before.width, before.height) == (level.width, level.height)
    return Mend(before, level, (quit_before, quit_after)) if is_alike else None
