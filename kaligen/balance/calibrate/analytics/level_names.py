"""Which level of a source a table's row means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from decimal import Decimal
from typing import Literal

from kaligen.caller import argument
from kaligen.formats.problems import shown, suggestion
from kaligen.formats.values import Whole

LevelBy = Literal["name", "number"]

_NUMERAL = re.compile(r"[0-9]{1,30}([.,][0-9]{1,30})?([eE]\+?[0-9]{1,2})?")


class UnknownLevelError(ValueError):
    """A cell that means no level of the source. Any other ValueError is for an ambiguous one."""


class LevelFinder:
    """A cell is a level's name, or else its number from 1. `by` allows only one of these.

    A spreadsheet saves the name 001 as 1, so a number is refused if it could be either.
    """

    def __init__(self, names: Sequence[str], by: LevelBy | None = None) -> None:
        self._names, self._by = names, by
        self._named: dict[str, list[int]] = defaultdict(list)
        self._valued: dict[Decimal | None, list[int]] = defaultdict(list)
        for place, name in enumerate(names):
            self._named[_plain(name)].append(place)
            self._valued[_value(name)].append(place)
        self._valued.pop(None, None)
        self._examples: dict[LevelBy, str] = {}

    def place(self, text: str) -> int:
        """The level's place from 0, or else a ValueError with a message for the user."""
        numbered = None if self._by == "name" else self._numbered(text)
        exact = self._named.get(_plain(text), [])
        named = [] if self._by == "number" else exact or self._valued.get(_value(text), [])
        if len(named) > 1 and (exact or numbered is None):
            several = f"several levels of {argument('levels')}"
            raise ValueError(f"found {shown(text)}, which names {several}")
        if numbered is not None and not exact and (others := set(named) - {numbered}):
            raise ValueError(
                f"found {text}, which is ambiguous: level number {numbered + 1} is "
                f"{self._names[numbered]}, and a spreadsheet saves the name "
                f"{self._names[min(others)]} that way too. {_how_to_settle()}"
            )
        if named:
            if numbered not in (None, named[0]) and not text.startswith("0"):
                self._agree("name", text)
            return named[0]
        if numbered is None:
            raise UnknownLevelError(f"found {shown(text)}; allowed: {self._allowed(text)}")
        self._agree("number", text)
        return numbered

    def match(self, text: str) -> tuple[LevelBy, int] | None:
        """How a cell could mean a level, and which. This refuses nothing, and notes nothing."""
        if self._by != "number" and (named := self._named.get(_plain(text))):
            return "number" if _value(text) is not None else "name", named[0]
        if self._by != "name" and (numbered := self._numbered(text)) is not None:
            return "number", numbered
        valued = self._by != "number" and self._valued.get(_value(text))
        return ("number", valued[0]) if valued else None

    def first_from_zero(self, unknown: Iterable[str], places: Container[int]) -> str | None:
        """The unknown cell that is 0, if the places found leave room for it to be the first."""
        is_open = not self._by and "number" in self._examples and len(self._names) - 1 not in places
        return next((text for text in unknown if is_open and _value(text) == 0), None)

    def _numbered(self, text: str) -> int | None:
        try:
            return int(Whole(1, len(self._names)).read(text)) - 1
        except ValueError:
            return None

    def _agree(self, by: LevelBy, text: str) -> None:
        """Refuse a table in which one numeral is read as a name and another as a number.

        With levels named tutorial, 1 and 2, the cells 2 and 3 would both mean the last level.
        """
        self._examples.setdefault(by, text)
        if len(self._examples) > 1 and not self._by:
            name, number = self._examples["name"], self._examples.pop("number")
            raise ValueError(
                f"found {text}, which is ambiguous: {number} can only be a level's number, but "
                f"{name} is the name of a level with another number. {_how_to_settle()}"
            )

    def _allowed(self, text: str) -> str:
        name, span = f"the name of a level of {argument('levels')}", f"from 1 to {len(self._names)}"
        if self._by == "number":
            return f"a level's number {span}"
        number = "" if self._by else f", or its number {span}"
        return name + number + suggestion(text, self._names)


def _how_to_settle() -> str:
    return f"Add {argument('level_by', 'name')} or {argument('level_by', 'number')}"


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _value(text: str) -> Decimal | None:
    return Decimal(text.replace(",", ".")) if _NUMERAL.fullmatch(text) else None
