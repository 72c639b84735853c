"""A report as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote

from kaligen.formats.problems import printable
from kaligen.report.document import (
    COMMAND,
    Block,
    Bullets,
    Cell,
    Code,
    Finding,
    Link,
    Plot,
    Report,
    Table,
)
from kaligen.store.recognition import PAGE, SIGNATURE
from kaligen.wording import MISSING

# An underscore between letters or digits is never emphasis, so setting names stay readable.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^>|^[-+](?=[ -]|$)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def escape(text: str) -> str:
    """Text that renders as itself, in a paragraph or in a table."""
    parts = COMMAND.split(printable(text).strip())
    text = "".join(
        f"`{part}`" if index % 2 else _MARKUP.sub(r"\\\g<0>", part)
        for index, part in enumerate(parts)
    )
    return _LIST_NUMBER.sub(r"\1\\\2", text).replace("&", "&amp;").replace("<", "&lt;")


def markdown(report: Report, plots: Mapping[str, str] | None = None) -> str:
    """`plots` has each plot's path by its name. A plot without one is left out."""
    findings = [_finding(finding) for finding in report.toned_findings()]
    parts = [f"# {escape(report.title)}", escape(report.subtitle), _bullets(findings)]
    for section in report.sections:
        blocks = [text for block in section.blocks if (text := _block(block, plots or {}))]
        if blocks:
            parts += [f"## {escape(section.title)}" if section.title else "", *blocks]
    return _paragraphs([*parts, f"<!-- {SIGNATURE} -->"]) + "\n"


def _block(block: Block, plots: Mapping[str, str]) -> str:
    match block:
        case str():
            return escape(block)
        case Finding():
            return _finding(block)
        case Table():
            # The page is written only along with the plots.
            return _table(block, has_page=bool(plots))
        case Bullets():
            return _bullets(map(escape, block.items))
        case Code():
            lines = "\n".join(map(printable, block.text.split("\n")))
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", lines))])
            return f"{fence}\n{lines}\n{fence}"
        case Link():
            return f"[{escape(block.text)}]({quote(block.path)})"
        case Plot() if block.name in plots:
            title = escape(block.title)
            image = f"![{title}]({quote(plots[block.name])})"
            return _paragraphs([f"### {title}", image, escape(block.how_to_read)])
    return ""


def _finding(finding: Finding) -> str:
    text = escape(finding.text)
    return f"**{text}**" if finding.tone in ("warning", "bad") else text


def _table(table: Table, has_page: bool) -> str:
    if not table.rows:
        return ""
    lines = [
        [escape(column) for column in table.columns],
        ["---:" if numeric else "---" for numeric in table.numeric()],
        *([_cell(cell, has_page) for cell in row] for row in table.cells()),
    ]
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return _paragraphs([table.title and f"### {escape(table.title)}", grid, escape(table.note)])


def _cell(cell: Cell, has_page: bool) -> str:
    if cell.links and has_page:
        return ", ".join(f"[{escape(link.text)}]({PAGE}#{link.anchor})" for link in cell.links)
    return cell.text if cell.text in ("", MISSING) else _finding(Finding(cell.text, cell.tone))


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))
