"""Sentences and short tables on standard output."""

import io
import sys
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from kaligen.drawing.marks import Tone
from kaligen.formats.problems import printable
from kaligen.report.document import Block, Bullets, Code, Finding, Table

_STYLES: dict[Tone, str] = {"plain": "", "good": "green", "warning": "yellow", "bad": "bold red"}
_UNLIMITED = 10_000
_NARROWEST_WORDS = 5


def show(*blocks: Block) -> None:
    """Print sentences, findings, bullets, code and tables. Other blocks are left out."""
    _print(_console(), blocks)


def plain_text(*blocks: Block) -> str:
    """What `show` would print into a file."""
    text = io.StringIO()
    console = Console(
        file=text, width=_UNLIMITED, highlight=False, color_system=None, force_jupyter=False
    )
    _print(console, blocks)
    return text.getvalue().rstrip()


def _print(console: Console, blocks: Iterable[Block]) -> None:
    for block in blocks:
        if isinstance(block, Table):
            _show_table(console, block)
        for line in _lines(block):
            console.print(line, soft_wrap=True)


def show_texts(texts: Iterable[Text]) -> None:
    """Print text that has its own colours, such as a board."""
    console = _console()
    for text in texts:
        console.print(text, soft_wrap=True)


def _console() -> Console:
    # In a file or a pipe a row stays on one line, for the sake of grep.
    return Console(width=None if sys.stdout.isatty() else _UNLIMITED, highlight=False)


def _lines(block: Block) -> list[Text]:
    match block:
        case str():
            return [_text(block)]
        case Finding():
            return [_text(block.text, block.tone)]
        case Bullets():
            return [_text(f"  - {item}") for item in block.items]
        case Code():
            return [_text(f"    {line}") for line in block.text.split("\n")]
    return []


def _show_table(console: Console, table: Table) -> None:
    if not table.rows:
        return
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    keep_numbers = _least_width(table) <= console.width
    for column, numeric in zip(table.columns, table.numeric(), strict=True):
        grid.add_column(
            _text(column),
            justify="right" if numeric else "left",
            overflow="fold",
            no_wrap=numeric and keep_numbers,
        )
    for row in table.cells():
        grid.add_row(*(_text(cell.text, cell.tone) for cell in row))
    if table.title:
        console.print(_text(table.title), style="bold", soft_wrap=True)
    console.print(grid)
    if table.note:
        console.print(_text(table.note), style="dim", soft_wrap=True)


def _least_width(table: Table) -> int:
    """The width in which each number fits on one line, if the words wrap."""
    columns = zip(
        table.columns, *([cell.text for cell in row] for row in table.cells()), strict=True
    )
    return sum(
        2 + (max(map(len, texts)) if numeric else _NARROWEST_WORDS)
        for texts, numeric in zip(columns, table.numeric(), strict=True)
    )


def _text(text: str, tone: Tone = "plain") -> Text:
    return Text(printable(text), _STYLES[tone])
