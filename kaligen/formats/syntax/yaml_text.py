"""YAML without its surprises. An unquoted word stays text until a model says what it is."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from kaligen.formats.limits import MAX_DOCUMENT_BYTES, MAX_NESTING, MAX_YAML_VALUES, MEGABYTE
from kaligen.formats.problems import TOO_DEEP, FileError, file_error, fold, shown
from kaligen.formats.syntax.yaml_spaces import (
    LINE_END,
    TextSpan,
    with_plain_spaces,
    with_texts_restored,
)

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TAG = "tag:yaml.org,2002:"
_HARMLESS_TAGS = {f"{_TAG}{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq")}
_ANCHOR_AND_TAG = re.compile(r"\A(?:[&!]\S*+\s++)*+")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Word(str):
    """A scalar written without quotes."""

    __slots__ = ()


class Wrapped(str):
    """A scalar whose lines YAML has joined with spaces. A board reads them as its rows."""

    rows: list[str]


class Keys(dict[str, Any]):
    """A mapping that knows the line of each key."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[str, int] = {}

    def inherit(self, sources: list["Keys"]) -> None:
        """For YAML's `<<`: add the keys that this lacks in any spelling. An earlier source wins."""
        own = set(map(fold, self))
        for source in sources:
            for key in source:
                if fold(key) not in own:
                    self[key], self.lines[key] = source[key], source.lines[key]
            own.update(map(fold, source))


class Items(list[Any]):
    """A sequence that knows the line of each item."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[int] = []


@dataclass
class _Open:
    """A mapping or sequence whose end has not come yet."""

    value: Keys | Items
    anchor: str | None
    line: int
    size_before: tuple[int, int]
    key: tuple[str, int] | None = None
    merged: list[Keys] = field(default_factory=list)


def parse_yaml(text: str, file: str) -> list[tuple[Any, int]]:
    """Each document that is not empty, with its first line."""
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise file_error(file, line, f"found the control character {control[0]}; expected text")
    plain = with_plain_spaces(text)
    builder = _build(plain, text, file)
    if plain != text and builder.long_texts:
        builder = _build(with_texts_restored(plain, text, builder.long_texts), text, file)
    return builder.documents


def _build(text: str, original: str, file: str) -> "_Builder":
    builder = _Builder(file, text, has_marks=LINE_END not in original)
    try:
        for event in yaml.parse(text, _LOADER):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, original, file) from None
    return builder


def _syntax_error(error: yaml.MarkedYAMLError, text: str, file: str) -> FileError:
    lines = text.rstrip("\n").split("\n")
    index = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    if re.match(r" *(- *)?\t", lines[index]):
        return file_error(file, index + 1, "found a tab as indentation; YAML allows only spaces")
    if "nesting depth" in str(error.problem):  # libyaml looks ahead, and may notice first
        return file_error(file, index + 1, TOO_DEEP)
    message = f"not valid YAML: {error.problem}"
    if error.context and error.context_mark:
        message += f", {error.context} from line {min(error.context_mark.line + 1, len(lines))}"
    return file_error(file, index + 1, f"{message}. The line reads {shown(lines[index].strip())}")


class _Builder:
    """Builds from events, not nodes, so that it can stop as soon as a limit is passed."""

    def __init__(self, file: str, text: str, has_marks: bool) -> None:
        self.documents: list[tuple[Any, int]] = []
        self.long_texts: list[TextSpan] = []
        self._mark = LINE_END if has_marks else ""
        self._file = file
        self._text = text
        self._open: list[_Open] = []
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._values = 0
        self._characters = 0

    def take(self, event: Any) -> None:
        line = event.start_mark.line + 1
        tag = getattr(event, "tag", None)
        if tag is not None and tag not in _HARMLESS_TAGS:
            raise self._error(
                line, f"found the tag {tag.replace(_TAG, '!!')}; tags are not allowed"
            )
        if isinstance(event, yaml.ScalarEvent):
            self._take_scalar(event, line)
        elif isinstance(event, yaml.AliasEvent):
            self._take_alias(str(event.anchor), line)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(self._open) >= MAX_NESTING:
                raise file_error(self._file, line, TOO_DEEP)
            value = Keys() if isinstance(event, yaml.MappingStartEvent) else Items()
            self._open.append(_Open(value, event.anchor, line, (self._values, self._characters)))
            self._count(1, 0, line)
        elif isinstance(event, yaml.CollectionEndEvent):
            self._close(self._open.pop())

    def _take_scalar(self, event: Any, line: int) -> None:
        value = event.value = event.value.replace(self._mark, "")
        if event.style and event.start_mark.line != event.end_mark.line:
            span = TextSpan(event.style, event.start_mark.index, event.end_mark.index)
            self.long_texts.append(span)
        if value and event.style != "|" and event.start_mark.line != event.end_mark.line:
            value = self._wrapped(event)
        elif not event.style and event.tag != f"{_TAG}str":
            value = Word(value) if value else None
        if event.anchor:
            self._anchors[event.anchor] = value, 1, len(event.value)
        self._count(1, len(event.value), line)
        self._add(value, line)

    def _wrapped(self, event: Any) -> str:
        written = _ANCHOR_AND_TAG.sub("", self._text[event.start_mark.index : event.end_mark.index])
        written = written.replace(self._mark, "")
        rows = written.split("\n")[1:] if event.style == ">" else written.strip("\"'").split("\n")
        if " ".join(rows).split() != event.value.split():  # an escape or a comment is in it
            return Word(event.value) if not event.style else str(event.value)
        wrapped = Wrapped(event.value)
        wrapped.rows = [row for row in rows if row.strip()]
        return wrapped

    def _take_alias(self, name: str, line: int) -> None:
        if name not in self._anchors:
            raise self._error(line, f"the alias *{name} has no finished anchor &{name} before it")
        value, values, characters = self._anchors[name]
        self._count(values, characters, line)
        self._add(value, line)

    def _count(self, values: int, characters: int, line: int) -> None:
        self._values += values
        self._characters += characters
        if self._values > MAX_YAML_VALUES or self._characters > MAX_DOCUMENT_BYTES:
            limit = f"{MAX_YAML_VALUES:,} values or {MAX_DOCUMENT_BYTES // MEGABYTE} MB"
            raise file_error(self._file, line, f"past the limit of {limit}, with aliases expanded")

    def _close(self, done: _Open) -> None:
        if isinstance(done.value, Keys) and done.merged:
            done.value.inherit(done.merged)
        if done.anchor:
            values, characters = done.size_before
            size = self._values - values, self._characters - characters
            self._anchors[done.anchor] = done.value, *size
        self._add(done.value, done.line)

    def _add(self, value: Any, line: int) -> None:
        if not self._open:
            if value is not None:
                self.documents.append((value, line))
            return
        parent = self._open[-1]
        if isinstance(parent.value, Items):
            parent.value.append(value)
            parent.value.lines.append(line)
        elif parent.key is None:
            if not isinstance(value, str):
                raise self._error(line, f"found {shown(value)} as a key; a key is text")
            parent.key = value, line
        else:
            self._set(parent.value, parent.merged, *parent.key, value)
            parent.key = None

    def _set(self, keys: Keys, merged: list[Keys], key: str, line: int, value: Any) -> None:
        if isinstance(key, Word) and key == "<<":
            sources = value if isinstance(value, list) else [value]
            if not all(isinstance(source, Keys) for source in sources):
                raise self._error(line, f"found {shown(value)}; only mappings can be merged")
            merged.extend(sources)
        elif key in keys:
            raise self._error(line, f"duplicate key, first given on line {keys.lines[key]}")
        else:
            keys[str(key)], keys.lines[str(key)] = value, line

    def _error(self, line: int, message: str) -> FileError:
        steps = (
            len(part.value) if isinstance(part.value, Items) else part.key and str(part.key[0])
            for part in self._open
        )
        return file_error(self._file, line, message, tuple(s for s in steps if s is not None))


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    # Quote whatever any version of YAML might take for something else, such as 1e3.
    plain = re.fullmatch(r"[^\W\d][\w./-]*( [\w./-]+)*", text)
    return dumper.represent_scalar(f"{_TAG}str", text, None if plain else '"')


_Dumper.add_representer(str, _represent_text)


def yaml_text(data: Any, *, flow: bool | None = None) -> str:
    """YAML that reads back as `data`. By default, collections of scalars take one line."""
    text = yaml.dump(
        data,
        Dumper=_Dumper,
        default_flow_style=flow,
        sort_keys=False,
        allow_unicode=True,
        width=MAX_DOCUMENT_BYTES,
    )
    return text.removesuffix("...\n") if text.endswith("\n...\n") else text
