"""`board.layout`: a board as its designer draws it, for the generator to fill in."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from kaligen.engine.level import BOARD_LETTERS, GAP, MAX_SIDE, MIN_SIDE, TARGET_SIZES
from kaligen.engine.notation import Place, square_name
from kaligen.formats.configs import configs_folder
from kaligen.formats.documents import read_document
from kaligen.formats.level_model import Drawing
from kaligen.formats.limits import MAX_NAME_LENGTH, MAX_YAML_BYTES
from kaligen.formats.problems import (
    FileError,
    ItemError,
    file_error,
    fold,
    printable,
    shown,
    suggestion,
)
from kaligen.formats.syntax.text import is_file, missing_file, name_from, read_text
from kaligen.formats.values import Value

STARTS_EMPTY = "o"
ANY_KNOT = "k"
DIGITS = "0123456789"
LAYOUT_LETTERS = BOARD_LETTERS + STARTS_EMPTY + ANY_KNOT + DIGITS
NO_LAYOUT = "none"
MAX_LAYOUTS = 100

_ROWS = Drawing(LAYOUT_LETTERS)
_NAMED = re.compile(rf"([^\n]{{1,{MAX_NAME_LENGTH}}}):\s(.*)", re.DOTALL)
_CELL_BORDERS = str.maketrans(",;", "  ")  # of a drawing saved from a spreadsheet
_FOLDER = ContextVar("folder", default=Path())


class BoardLayout(NamedTuple):
    """`name` is that of a shipped layout or of a file. One drawn in place has none."""

    name: str
    rows: tuple[str, ...]

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def height(self) -> int:
        return len(self.rows)

    def targets(self) -> list[frozenset[Place]]:
        """The squares of each drawn target, in the order of their digits."""
        return [squares for digit in DIGITS if (squares := places_of(self.rows, digit))]

    def is_shipped(self) -> bool:
        return shipped_layouts().get(self.name) == self

    def as_data(self) -> str:
        """One line that reads back as this layout, with no need of the user's files."""
        if self.is_shipped():
            return self.name
        return " ".join([f"{self.name}:", *self.rows] if self.name else self.rows)


class BoardLayouts(tuple[BoardLayout, ...]):
    """Those that a profile draws from. There may be none."""

    __slots__ = ()

    def as_data(self) -> str | list[str]:
        data = [layout.as_data() for layout in self]
        return data if len(data) > 1 else next(iter(data), NO_LAYOUT)

    def names(self) -> list[str]:
        """As a level's origin has them."""
        if len(self) == 1:
            return [self[0].name or "drawn"]
        return [layout.name or f"drawn-{number}" for number, layout in enumerate(self, 1)]


def places_of(rows: Sequence[str], letters: str) -> frozenset[Place]:
    return frozenset(
        (row, column)
        for row, line in enumerate(rows)
        for column, letter in enumerate(line)
        if letter in letters
    )


@cache
def shipped_layouts() -> Mapping[str, BoardLayout]:
    return {path.stem: load_layout(path) for path in sorted(configs_folder().glob("layouts/*.txt"))}


@contextmanager
def layouts_beside(folder: Path) -> Iterator[None]:
    """While a file in `folder` is read, the paths of its layouts start from there."""
    token = _FOLDER.set(folder)
    try:
        yield
    finally:
        _FOLDER.reset(token)


class _Layouts(Value):
    allowed = "a drawing, the name of a shipped layout, a file, a list of these, or none"

    def read(self, value: Any) -> BoardLayouts:
        if isinstance(value, BoardLayouts):
            return value
        if value is None or (isinstance(value, str) and fold(value) == NO_LAYOUT):
            return BoardLayouts()
        if (
            not isinstance(value, list | tuple)
            or isinstance(value, BoardLayout)
            or _are_rows(value)
        ):
            return BoardLayouts([self._one(value)])
        if len(value) > MAX_LAYOUTS:
            raise ValueError(f"found {shown(value)}, longer than the limit of {MAX_LAYOUTS}")
        layouts = []
        for index, item in enumerate(value):
            try:
                layouts.append(self._one(item))
            except ValueError as error:
                raise ItemError(index, str(error)) from None
        return BoardLayouts(layouts)

    def _one(self, value: Any) -> BoardLayout:
        if isinstance(value, BoardLayout):
            return _drawn(value.name, value.rows)
        if isinstance(value, list | tuple):
            return _drawn("", value)
        if not isinstance(value, str) or not value.strip():
            raise self.refuse(value)
        text, shipped = value.strip(), shipped_layouts()
        if name := next((name for name in shipped if fold(name) == fold(text)), None):
            return shipped[name]
        # A file written on Windows may name its neighbours with backslashes.
        paths = [_FOLDER.get() / each for each in (text, text.replace("\\", "/"))]
        try:
            if found := next(filter(is_file, paths), None):
                return load_layout(found)
            if named := _NAMED.fullmatch(text):
                return _drawn(named[1], named[2])
            if "\n" in text or _is_mostly_letters(text):
                return _drawn("", value)
            if Path(text).suffix or Path(text).name != text:
                raise missing_file(paths[1])
        except FileError as error:
            raise ValueError(str(error)) from None
        own = [f"{text}.txt"] if is_file(_FOLDER.get() / f"{text}.txt") else []
        hint = suggestion(text, own or shipped, 0 if own else 0.6)
        hint = hint or f". The shipped ones are {', '.join(shipped)}"
        raise ValueError(f"found {shown(text)}, which is no file and no shipped layout{hint}")

    def schema(self) -> dict[str, Any]:
        text = {"type": "string", "minLength": 1}
        one = {"anyOf": [text, {"type": "array", "items": text}]}
        named = {"enum": [NO_LAYOUT, *shipped_layouts()]}  # for an editor to offer
        return {"anyOf": [named, text, {"type": "array", "items": one, "maxItems": MAX_LAYOUTS}]}


LAYOUTS = _Layouts()


def _is_mostly_letters(text: str) -> bool:
    """Whether text is a drawing, not a layout's name. A drawing may have a typo or two."""
    marks = "".join(text.split()).replace("\u2026", "...")
    return "/" not in text and 4 * sum(map(LAYOUT_LETTERS.__contains__, marks)) >= 3 * len(marks)


def _are_rows(items: Sequence[Any]) -> bool:
    """Whether a list is the rows of one drawing, and not several layouts."""

    def is_row(item: Any) -> bool:
        if isinstance(item, list):
            return all(isinstance(letter, str) and len(letter) == 1 for letter in item)
        if not isinstance(item, str) or is_file(_FOLDER.get() / item):
            return False
        words = item.split()
        one_line = len(words) == 1 or (
            "\n" not in item.strip() and len("".join(words)) == len(words)
        )
        return one_line and _is_mostly_letters(item) and item not in shipped_layouts()

    return 2 * sum(map(is_row, items[: MAX_LAYOUTS + 1])) > len(items)


def load_layout(path: Path) -> BoardLayout:
    """A file holds the rows alone, or YAML with the rows under `layout` or `board.layout`."""
    name = printable(name_from(path))[:MAX_NAME_LENGTH]
    lines = read_text(path, MAX_YAML_BYTES).split("\n")
    numbered = [(n, line) for n, line in enumerate(lines, 1) if line.strip() and not _is_note(line)]
    if not numbered:
        raise file_error(path, 1, "the file holds no drawing")
    if re.match(r"\s*([-|\[{\"']|[\w.$]+:)", numbered[0][1]):
        return _in_yaml(path, name)
    try:
        return _drawn(name, "\n".join(line for _, line in numbered).translate(_CELL_BORDERS))
    except ValueError as error:
        row = error.index if isinstance(error, ItemError) and len(numbered) > 1 else 0
        raise file_error(path, numbered[row][0], str(error)) from None


def _in_yaml(path: Path, name: str) -> BoardLayout:
    document = read_document(path)
    keys: tuple[str, ...] = ()
    drawing = document.data
    while isinstance(drawing, dict):
        key = next((it for it in drawing if fold(it) in ("board", "layout", "board.layout")), None)
        if key is None:
            raise document.error(keys, "found no layout; the file should hold the rows of one")
        keys, drawing = (*keys, key), drawing[key]
    try:
        return _drawn(name, drawing)
    except ValueError as error:
        row = (error.index,) if isinstance(error, ItemError) else ()
        raise document.error((*keys, *row), str(error)) from None


def _is_note(line: str) -> bool:
    """A comment. A row that uses # for walls is none, and must not vanish without a word."""
    text = line.strip()
    return text == "#" or (text.startswith("#") and bool(text.strip(f"# \t{LAYOUT_LETTERS}")))


def _drawn(name: str, drawing: Any) -> BoardLayout:
    layout = BoardLayout(name, _ROWS.read(drawing))
    rows, sides = layout.rows, f"allowed: {MIN_SIDE} to {MAX_SIDE}"
    lengths = [len(row) for row in rows]
    for index, row in enumerate(rows):
        if unknown := row.strip(LAYOUT_LETTERS):
            raise ItemError(
                index,
                f"unknown letter {unknown[0]!r} in row {index + 1}, column "
                f"{row.index(unknown[0]) + 1}; allowed: {' '.join(LAYOUT_LETTERS.rstrip(DIGITS))} "
                "and digits",
            )
        if len(row) != (usual := max(lengths, key=lengths.count)):
            message = f"ragged rows: row {index + 1} has {len(row)} squares, and most have {usual}"
            raise ItemError(index, f"{message}. Write {GAP} where there is no square")
    if not MIN_SIDE <= len(rows) <= MAX_SIDE:
        hint = ". Start a block of rows with | to keep its line breaks" if len(rows) == 1 else ""
        raise ValueError(f"the number of rows is {len(rows)}; {sides}{hint}")
    if not MIN_SIDE <= layout.width <= MAX_SIDE:
        raise ValueError(f"the number of columns is {layout.width}; {sides}")
    for squares in layout.targets():
        _check_target(rows, squares)
    return layout


def _check_target(rows: Sequence[str], squares: frozenset[Place]) -> None:
    row, column = min(squares)
    target = f"the target {rows[row][column]} at {square_name(row, column)}"
    if len(squares) not in TARGET_SIZES:
        raise ItemError(
            row,
            f"{target} covers {len(squares)} squares; allowed: 4 or 6. "
            "Each target has a digit of its own",
        )
    joined = [(row, column)]
    for down, across in joined:
        near = {(down - 1, across), (down + 1, across), (down, across - 1), (down, across + 1)}
        joined.extend(near & squares - {*joined})
    if len(joined) < len(squares):
        raise ItemError(row, f"the squares of {target} are not connected along their edges")
