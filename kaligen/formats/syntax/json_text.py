"""JSON at the standard library's speed. Lines are looked for only when something is wrong."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from kaligen.engine.checks import KeyPath
from kaligen.formats.limits import MAX_JSON_BRACKETS, MAX_JSON_KEYS, MAX_JSON_VALUES
from kaligen.formats.problems import TOO_DEEP, FileError, file_error, shown

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_TOKEN = re.compile(rf'{_STRING}|[][{{}}:,\n]|[^][{{}}:,\s"]+')
_COMMENT = r"(?://|\#)[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_NUMBER = r"-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?"
_GAP = rf"(?:\s++|{_COMMENT})*+"
# Valid JSON is matched in long runs, so that a large damaged file is still refused quickly.
_SLIP = re.compile(
    rf"""(?P<blank> \A\s*+--- | {_COMMENT} | \u00a0 | ,(?={_GAP}(?:[]}}]|\Z)) )
    | (?P<sound> (?: {_STRING} | [^-+.,/\#"\d\u00a0]++ | ,(?!{_GAP}(?:[]}}]|\Z))
        | {_NUMBER}(?![-+.\deE]|[ ]?%) )++ )
    | (?P<number> [-+.\d][-+.\deE]*+(?:[ ]?%)? )""",
    re.VERBOSE,
)
_MOST_SLIPS = 100_000
_MOST_TOKENS = 500_000  # beyond this many, an error names the enclosing value's line
_SPACE = re.compile(r"\s*")
_BREAKS = re.compile("[\x85\u2028\u2029]")
_LONGEST_LINE = 84
_BEFORE_ITEM = re.compile(r"\s*[,\[]\s*")
NUMBER = re.compile(_NUMBER)


class _DuplicateKeyError(Exception):
    pass


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = dict(pairs)
    if len(keys) < len(pairs):
        raise _DuplicateKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return keys


_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys)


def parse_json(text: str, file: str, line: int = 1) -> list[tuple[Any, str, int]]:
    """Each value in the text, with its own text and first line. The text starts on `line`."""
    if len(text) > MAX_JSON_BRACKETS:
        _check_size(text, file, line)
    try:
        try:
            if "\n" not in text and text.startswith("{"):  # most lines of a pack
                value, end = _DECODER.raw_decode(text)
                if end == len(text):
                    return [(value, text, line)]
            return list(_values(text, line))
        except json.JSONDecodeError:
            text = _without_slips(text)
            return list(_values(text, line))
    except json.JSONDecodeError as error:
        raise _syntax_error(error, file, line) from None
    except _DuplicateKeyError as error:
        raise _duplicate_error(str(error), text, file, line) from None
    except RecursionError:
        raise file_error(file, line, TOO_DEEP) from None
    except ValueError:
        raise file_error(file, line, "found a number with thousands of digits") from None


def _check_size(text: str, file: str, line: int) -> None:
    """Counting punctuation is quick, and bounds the time and memory that parsing can take."""
    for marks, limit, what in (
        ("{[", MAX_JSON_BRACKETS, "lists and mappings"),
        (":", MAX_JSON_KEYS, "keys"),
        (",", MAX_JSON_VALUES, "values"),
    ):
        if sum(map(text.count, marks)) > limit:
            message = (
                f"more {what} than the limit of {limit:,}. Many levels belong in a .jsonl pack"
            )
            raise file_error(file, line, message)


def _values(text: str, line: int) -> Iterator[tuple[Any, str, int]]:
    end = previous = 0
    while end < len(text):
        space = _SPACE.match(text, end)
        start = space.end() if space else end
        if start == len(text):
            return
        if end and text[start] not in "{[":
            raise json.JSONDecodeError("Extra data", text, start)
        value, end = _DECODER.raw_decode(text, start)
        line += text.count("\n", previous, start)
        previous = start
        yield value, text[start:end], line


def json_items(text: str, line: int) -> Iterator[tuple[Any, str, int]]:
    """As `parse_json`, for the items of a list that has been parsed once already."""
    end = previous = 0
    while gap := _BEFORE_ITEM.match(text, end):
        value, end = _DECODER.raw_decode(text, gap.end())
        line += text.count("\n", previous, gap.end())
        previous = gap.end()
        yield value, text[previous:end], line


def _without_slips(text: str) -> str:
    """Mend what a hand edit leaves: comments, a trailing comma, and numbers such as 08 or 6%."""

    def mend(match: re.Match[str]) -> str:
        if match.lastgroup == "blank":
            return re.sub(r"[^\n]", " ", match[0])
        is_number = match.lastgroup == "number" and re.search(r"\d", match[0])
        return f'"{match[0]}"' if is_number else match[0]

    return _SLIP.sub(mend, text, _MOST_SLIPS)


def _syntax_error(error: json.JSONDecodeError, file: str, line: int) -> FileError:
    rest = error.doc[error.pos :].strip()
    unclosed = error.msg.startswith("Unterminated") or not re.search(r"[]}]", rest)
    if unclosed and error.msg != "Extra data" and error.doc.lstrip().startswith(("{", "[")):
        last = line + error.doc.rstrip().count("\n")
        return file_error(file, last, "the JSON ends before it is complete: it is truncated")
    cause = error.msg.removesuffix(" at")
    found = shown(rest.partition("\n")[0][:20])
    message = f"not valid JSON: {cause[0].lower()}{cause[1:]} at column {error.colno}, near {found}"
    if re.search(r"\d,\d+\s*[,}\n]", error.doc[max(error.pos - 8, 0) : error.pos + 8]):
        message += ". Inside brackets a comma always separates: write 2.5 or 1000"
    return file_error(file, line + error.lineno - 1, message)


def _duplicate_error(key: str, text: str, file: str, line: int) -> FileError:
    seen: dict[KeyPath, int] = {}
    for path, offset in places(text):
        if not path:
            seen.clear()
        if path in seen:
            message = f"duplicate key, first given on line {line + seen[path]}"
            return file_error(file, line + offset, message, path)
        seen[path] = offset
    return file_error(file, line, "duplicate key", (key,))


def places(text: str) -> Iterator[tuple[KeyPath, int]]:
    """The path of every value in sound JSON, and how many lines down its key or start is."""
    path: list[str | int] = []
    offset = 0
    previous = ""
    for match in islice(_TOKEN.finditer(text), _MOST_TOKENS):
        token = match[0]
        if token == "\n":
            offset += 1
            continue
        if token in ("]", "}"):
            del path[-1:]
        elif token == "," and path and isinstance(path[-1], int):
            path[-1] += 1
        elif token not in (",", ":"):
            if path and isinstance(path[-1], str) and previous != ":":
                path[-1] = json.loads(token)
            if previous != ":":
                yield tuple(path), offset
            if token in ("[", "{"):
                path.append(0 if token == "[" else "")
        previous = token


_compact = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode
_spaced = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def json_line(data: Any) -> str:
    """One line of a .jsonl file."""
    return _safe_breaks(_compact(data)) + "\n"


def json_page(data: Any) -> str:
    """JSON for people: a board has a row on each line, and whatever is short takes one line."""
    return _safe_breaks(_laid_out(data, "", spread=True)) + "\n"


def _safe_breaks(text: str) -> str:
    """Escape Unicode's line separators, since some readers would split a line there."""
    return text if text.isascii() else _BREAKS.sub(lambda c: f"\\u{ord(c[0]):04x}", text)


def _laid_out(data: Any, indent: str, *, spread: bool = False) -> str:
    if not spread and len(text := _spaced(data)) <= _LONGEST_LINE:
        return text
    inner = f"{indent}  "
    if isinstance(data, dict) and data:
        brackets = "{}"
        lines = [
            f"{_spaced(str(key))}: {_laid_out(value, inner, spread=key == 'board')}"
            for key, value in data.items()
        ]
    elif isinstance(data, list) and data:
        brackets, lines = "[]", [_laid_out(item, inner) for item in data]
    else:
        return _spaced(data)
    body = f",\n{inner}".join(lines)
    return f"{brackets[0]}\n{inner}{body}\n{indent}{brackets[1]}"
