"""Replacing the tabs and no-break spaces that YAML refuses, but not within the user's texts."""

import re
from collections.abc import Iterable
from typing import NamedTuple

LINE_END = "\U0010fffd"
"""A private character. YAML drops a tab that ends a quoted line, so this is put after it."""

_TRAILING_SPACE = re.compile(r"(?<![ \t])[ \t]+$", re.MULTILINE)
_LINE_START = re.compile(r"^[- \u00a0]*+(?:[\w.-]++:[ \u00a0]*+)?", re.MULTILINE)
_TAB_BEFORE_COMMENT = re.compile(r"^( *)\t[ \t]*(?=#)", re.MULTILINE)


class TextSpan(NamedTuple):
    """Where a quoted or block text of several lines stands, in characters."""

    style: str
    start: int
    end: int


def with_plain_spaces(text: str) -> str:
    """Without pasted no-break spaces in indents, or tabs at a line's end or before a comment."""
    if "\u00a0" in text:
        text = _LINE_START.sub(lambda start: start[0].replace("\u00a0", " "), text)
    if "\t" not in text:
        return text
    text = _TRAILING_SPACE.sub(lambda space: "" if "\t" in space[0] else space[0], text)
    return _TAB_BEFORE_COMMENT.sub(r"\1", text)


def with_texts_restored(plain: str, original: str, texts: Iterable[TextSpan]) -> str:
    """Undo `with_plain_spaces` within `texts`, which are spans of `plain` in rising order."""
    lines, written = plain.split("\n"), original.split("\n")
    line = seen = 0
    for style, start, end in texts:
        line += plain.count("\n", seen, start)
        last, seen = line + plain.count("\n", start, end), start
        if style in "|>":
            body = range(line + 1, last + 1)
            filled = (each for each in plain[start:end].split("\n")[1:] if each.strip())
            indent = " " * min((len(each) - len(each.lstrip(" ")) for each in filled), default=0)
            for index in body if indent else ():
                if written[index].startswith(indent):
                    lines[index] = written[index]
        elif LINE_END not in original:
            for index in range(line, last):
                ending = _TRAILING_SPACE.search(written[index])
                if ending and "\t" in ending[0] and lines[index].strip():
                    lines[index] += ending[0] + LINE_END
    return "\n".join(lines)
