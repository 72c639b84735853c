"""Levels into a pack, a single file or a folder."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from kaligen.caller import caller
from kaligen.engine.level import Level, Theme
from kaligen.errors import InputError
from kaligen.formats.documents import LIST_KEY, ORDER_FILE, SUFFIXES, natural_order, read_documents
from kaligen.formats.level_data import level_text, level_to_data
from kaligen.formats.limits import MAX_DOCUMENT_BYTES, MAX_LEVELS
from kaligen.formats.problems import FileError, refusal, shown
from kaligen.formats.quoting import name_hash, safe_file_name
from kaligen.formats.syntax.json_text import json_line, parse_json
from kaligen.formats.syntax.reading import LINES_SUFFIXES, YAML_SUFFIXES, parse_file
from kaligen.formats.tiled import MAP_SUFFIXES, tiled_type
from kaligen.formats.tiled.tiles import picture, picture_name
from kaligen.store.output import Destination, Output
from kaligen.store.places import Content, OutputFolder

Form = Literal["tiled", "list", "object"]
"""A map for each level; one JSON list, even of one level; or an object that holds that list."""
LIST_FORMS = ("list", "object")


class LevelsPlace(NamedTuple):
    """Where levels go. A map needs `output` too, to write its tileset's picture beside it."""

    output: Output
    destination: Destination
    form: Form | None = None

    @property
    def path(self) -> Path:
        return self.destination.path


def write_levels(levels: Iterable[Level], path: Path | str, force: bool = False) -> int:
    """To a file, in the format that its suffix names, or else to a folder. Returns how many."""
    with Output(force) as output:
        place = open_levels(output, Path(path))
        if isinstance(place.destination, OutputFolder):
            # A program may rely on finding nothing but levels in a folder that it wrote. Only
            # levels that would come back in another order get a hidden file.
            place.destination.adds_manifest = False
        return put_levels(place, levels)


def open_levels(
    output: Output,
    path: Path,
    spares: Callable[[str], bool] | None = None,
    form: Form | None = None,
) -> LevelsPlace:
    suffix = path.suffix.lower()
    if form in LIST_FORMS and suffix != ".json":
        raise refusal(f"a list is a .json file, and {path} is not")
    if form == "tiled" and suffix in SUFFIXES and suffix not in MAP_SUFFIXES:
        raise refusal(f"maps go to a folder, a .tmj or a .tmx file, and {path} is none of these")
    if suffix in SUFFIXES:
        return LevelsPlace(output, output.file(path), form)

    def is_spared(name: str) -> bool:  # a picture may serve other maps, or have been repainted
        return name.endswith(".png") or bool(spares and spares(name))

    return LevelsPlace(output, output.folder(path, "levels", is_spared), form)


def put_levels(place: LevelsPlace, levels: Iterable[Level]) -> int:
    destination = place.destination
    names: set[str] = set()
    levels = _uniquely_named(levels, names)
    if isinstance(destination, OutputFolder):
        _put_files(destination, levels, as_maps=place.form == "tiled")
        return len(names)
    first = next(levels)
    destination.write(file_content(place.path, chain([first], levels), place.form))
    if place.path.suffix.lower() in MAP_SUFFIXES:
        _put_picture(place, first.theme)
    return len(names)


def file_content(path: Path, levels: Iterable[Level], form: Form | None) -> Content:
    """In the format that the suffix names. A map that is there keeps what its designer added."""
    suffix, levels = path.suffix.lower(), iter(levels)
    if suffix in LINES_SUFFIXES:
        return (json_line(level_to_data(level)) for level in levels)
    first = list(islice(levels, 2))
    check_room(path, len(first))
    if len(first) > 1 or form in LIST_FORMS:
        return _list_text(chain(first, levels), path, form)
    if suffix in MAP_SUFFIXES or form == "tiled":
        from kaligen.formats.tiled.writing import map_text, updated_map

        updated = path.is_file() and updated_map(path, first[0])
        return updated or map_text(first[0], as_xml=suffix == ".tmx")
    return level_text(first[0], as_yaml=suffix in YAML_SUFFIXES)


def form_of(path: Path) -> Form | None:
    """That of a file of levels, which keeps it when it is written in place."""
    if path.suffix.lower() != ".json":
        return "tiled" if path.suffix.lower() in MAP_SUFFIXES else None
    data = next(parse_file(path)).data
    if isinstance(data, list):
        return "list"
    if tiled_type(data) == "map":
        return "tiled"
    return "object" if isinstance(next(read_documents(path)).data, list) else None


def holds_one_level(path: Path) -> bool:
    """Whether a file with this suffix usually holds one level. A .json can also hold a list."""
    return path.suffix.lower() in (".json", *YAML_SUFFIXES, *MAP_SUFFIXES)


def check_room(path: Path, count: int) -> None:
    """Refuse, before any long work, a path that cannot take that many levels."""
    if count > 1 and path.suffix.lower() in (*YAML_SUFFIXES, *MAP_SUFFIXES):
        is_map = path.suffix.lower() in MAP_SUFFIXES
        # `write_levels` has no keyword that asks for maps, or that picks levels.
        has_flags = caller().is_command_line
        maps = "a folder with pack --as tiled" if has_flags else "a separate map for each level"
        others = maps if is_map else "a .jsonl, a .json or a folder"
        raise refusal(
            f"{path} can hold only one level, and there are more. "
            f"Write to {others}, or ask for one level"
        )


def _list_text(levels: Iterable[Level], path: Path, form: Form | None) -> str:
    """A JSON list with a level on each line. One too large for kaligen to read back is refused."""
    start, end = (f'{{"{LIST_KEY}": [', "]}") if form == "object" else ("[", "]")
    lines, size = [], len(start + end) + 1
    for level in levels:
        lines.append(json_line(level_to_data(level)).rstrip("\n"))
        size += len(lines[-1].encode("utf-8", "backslashreplace")) + 2
        if size > MAX_DOCUMENT_BYTES:
            break
    text = f"{start}\n" + ",\n".join(lines) + f"\n{end}\n"
    with suppress(FileError):
        if size <= MAX_DOCUMENT_BYTES and parse_json(text, ""):
            return text
    lists = "lists with --level 1:5000" if caller().is_command_line else "lists, of levels[:5000]"
    raise refusal(
        f"{path} would be too large for one JSON list, which holds about 10,000 levels. "
        f"Write a .jsonl pack, or several {lists} and so on"
    )


def _put_picture(place: LevelsPlace, theme: Theme) -> None:
    if not (beside := place.path.with_name(picture_name(theme))).exists():
        place.output.file(beside).write(picture(theme))


def _put_files(folder: OutputFolder, levels: Iterable[Level], *, as_maps: bool) -> None:
    text_of: Callable[[Level], str]
    suffix, text_of = ".json", level_text
    if as_maps:
        from kaligen.formats.tiled.writing import map_text

        suffix, text_of = ".tmj", map_text
    names, themes = [], set[Theme]()
    for stem, level in _with_stems(levels):
        names.append(f"{stem}{suffix}")
        folder.write({names[-1]: text_of(level)})
        themes.add(level.theme)
    if any(one > other for one, other in pairwise(map(natural_order, map(Path, names)))):
        folder.write({ORDER_FILE: (f"{name}\n" for name in names)})
    for theme in sorted(themes) if as_maps else ():
        if not (folder.path / picture_name(theme)).exists():
            folder.write({picture_name(theme): picture(theme)})


def _uniquely_named(levels: Iterable[Level], names: set[str]) -> Iterator[Level]:
    """Refuse what `load_levels` would: a repeated name, too many levels, or none."""
    for level in levels:
        if level.name in names:
            raise refusal(f"two levels have the name {shown(level.name)}")
        if len(names) >= MAX_LEVELS:
            raise InputError(f"more levels than the limit of {MAX_LEVELS:,}")
        names.add(level.name)
        yield level
    if not names:
        raise InputError("there are no levels to write")


def _with_stems(levels: Iterable[Level]) -> Iterator[tuple[str, Level]]:
    taken = set()
    for level in levels:
        stem = safe_file_name(level.name)
        # To Windows and macOS, Boss and boss are one file.
        while (folded := unicodedata.normalize("NFC", stem).casefold()) in taken:
            stem = f"{stem}-{name_hash(level.name)}"
        taken.add(folded)
        yield stem, level
