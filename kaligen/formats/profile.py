"""Profiles: finding one, following `extends`, and writing one out in full."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from kaligen.engine.level import Rules
from kaligen.errors import InputError
from kaligen.formats.configs import configs_folder
from kaligen.formats.descriptions import descriptions
from kaligen.formats.documents import read_document
from kaligen.formats.kinds import model_from
from kaligen.formats.layout import BoardLayout, BoardLayouts, layouts_beside
from kaligen.formats.limits import MAX_EXTENDS
from kaligen.formats.model import Model, check_model
from kaligen.formats.problems import FileError, FileProblem, file_error, fold, printable, suggestion
from kaligen.formats.profile_model import KindWeights, ProfileFile, Settings
from kaligen.formats.rules import is_stored, rules_in, whole_weights
from kaligen.formats.settings import (
    EMBELLISHMENT_WEIGHT,
    LAYOUT,
    WEIGHTS,
    Overrides,
    as_data,
    check_settings,
    flat_values,
    parse_settings,
)
from kaligen.formats.syntax.document import Document
from kaligen.formats.syntax.reading import YAML_SUFFIXES
from kaligen.formats.syntax.text import is_file, is_folder, missing_file, name_from
from kaligen.formats.syntax.yaml_text import yaml_text
from kaligen.formats.values import Name

PROFILE_NAMES = ("easy", "normal", "hard", "master")
"""The four difficulties."""
RELEASED_NAMES = tuple(f"{name}@1" for name in PROFILE_NAMES)
BUILTIN_PROFILES = (*PROFILE_NAMES, "lesson", *RELEASED_NAMES)

_COMMENT_COLUMN = 32


class Profile(Settings):
    """Every setting, resolved. One that may be a range is a Span: `profile.targets.count.low`."""

    name: Name = "profile"

    def settings(self) -> dict[str, Any]:
        """All but the name, under dotted keys. A range is a list of its two ends."""
        settings = flat_values(self)
        del settings["name"]
        return settings

    def stored_settings(self) -> dict[str, Any]:
        """Those that files and hashes include."""
        return {key: value for key, value in self.settings().items() if is_stored(key, value)}

    @property
    def settings_hash(self) -> str:
        stored = self.stored_settings()
        if self.board.layout:  # by what is drawn, wherever it is kept and whatever its name
            stored[LAYOUT] = [layout.rows for layout in self.board.layout]
        text = json.dumps(stored, sort_keys=True, allow_nan=False)
        return hashlib.sha256(text.encode("ascii")).hexdigest()[:16]

    def with_settings(self, settings: Mapping[str, Any]) -> "Profile":
        changes = check_settings(settings)
        if EMBELLISHMENT_WEIGHT in changes:
            raise InputError(
                f"{EMBELLISHMENT_WEIGHT} is a level's; on a profile, set spawn.embellishment_chance"
            )
        return _resolve(flat_values(self) | changes, Document(None))

    def rules(self) -> Rules:
        """The rules of its levels, with the low end of `spawn.rate`."""
        kinds = [weight for _, weight in self.spawn.weights]
        weights = whole_weights(kinds, self.spawn.embellishment_chance)
        return rules_in(self, spawn_rate=self.spawn.rate.low, weights=weights)


def _resolve(settings: dict[str, Any], written: Document) -> Profile:
    profile = check_model(Document(settings), Profile)
    if not any(profile.rules().weights[:-1]) and profile.spawn.embellishment_chance < 1:
        path = tuple(WEIGHTS.split("."))
        raise written.error(path, "found all four at 0; at least one must be above 0")
    if layouts := profile.board.layout:
        widths, heights = [it.width for it in layouts], [it.height for it in layouts]
        size = {
            "board.width": [min(widths), max(widths)],
            "board.height": [min(heights), max(heights)],
        }
        return check_model(Document(settings | size), Profile)
    return profile


def load_profile(
    name_or_path: str | Path, settings: Overrides = (), *, base: Path | None = None
) -> Profile:
    """A built-in profile or a file, with overrides. A relative path starts from `base`."""
    path = find_profile(name_or_path, base)
    if is_folder(path) and (name := _builtin_name(name_or_path)):
        path = _builtin_path(name)  # such as `lesson`, beside a folder of that name
    profile = _read_profile(path)
    overrides = parse_settings(settings)
    return profile.with_settings(overrides) if overrides else profile


@cache
def builtin_profile(name: str) -> Profile:
    """One of BUILTIN_PROFILES, whatever the working folder holds."""
    return _read_profile(_builtin_path(name))


def released_as(settings_hash: object, overrides: object = None) -> str | None:
    """Such as `normal@1`, if the hash is that profile's, with or without these overrides."""
    names = (it for it in RELEASED_NAMES if has_hash(builtin_profile(it), settings_hash, overrides))
    return next(names, None)


def builtin_base(name_or_path: str | Path, base: Path | None = None) -> str | None:
    """The one of PROFILE_NAMES that a sound profile is, or extends through any chain."""
    builtins = {_builtin_path(name).resolve(): name for name in PROFILE_NAMES}
    chain: tuple[Path, ...] = (find_profile(name_or_path, base),)
    while chain[-1].resolve() not in builtins and is_file(chain[-1]):
        document = read_document(chain[-1])
        if not (parent := _extended(document)):
            return None
        chain = (*chain, _parent(parent, document, chain))
    return builtins.get(chain[-1].resolve())


def has_hash(profile: Profile, settings_hash: object, overrides: object = None) -> bool:
    """Whether a stored hash is the profile's, with or without the overrides stored beside it."""
    with suppress(InputError):
        changed = profile.with_settings(overrides) if isinstance(overrides, Mapping) else profile
        return settings_hash in (changed.settings_hash, profile.settings_hash)
    return False


def is_builtin(name_or_path: str | Path, base: Path | None = None) -> bool:
    """Only a bare name as text is: `./normal` and Path("normal") are files.

    A name that the first release lacked gives way to the user's own file or folder in `base`.
    """
    name = _builtin_name(name_or_path)
    if name is None or name in PROFILE_NAMES:
        return name is not None
    return _existing(str(name_or_path), base or Path()) is None


def find_profile(name_or_path: str | Path, base: Path | None = None) -> Path:
    """The file that a name means. A bare name that could mean two profiles is refused."""
    folder = base or Path()
    if is_builtin(name_or_path, folder):
        return _builtin_beside(str(_builtin_name(name_or_path)), folder)
    return _local_profile(str(name_or_path), folder)


def _builtin_name(name_or_path: str | Path) -> str | None:
    name = name_or_path.strip().lower() if isinstance(name_or_path, str) else None
    return name if name in BUILTIN_PROFILES else None


def _builtin_path(name: str) -> Path:
    return configs_folder() / ("released" if name in RELEASED_NAMES else "") / f"{name}.yaml"


def _builtin_beside(name: str, folder: Path, chain: tuple[Path, ...] = ()) -> Path:
    builtin, visited = _builtin_path(name), [path.resolve() for path in chain]
    for local in _namesakes(name, folder) if name in PROFILE_NAMES else ():
        # normal.yaml may extend the built-in normal: it cannot mean itself.
        if local.resolve() in visited or not _differs(local, builtin, chain):
            continue
        # Beside a copy of the first release's profile, the name goes on meaning what it did.
        builtin = _builtin_path(f"{name}@1")
        if _differs(local, builtin, chain):
            raise InputError(_ambiguity(name, local))
    return builtin


def _namesakes(name: str, folder: Path) -> list[Path]:
    try:
        beside = sorted(path for path in folder.iterdir() if path.stem.lower() == name)
    except OSError:
        return []
    return [p for p in beside if p.suffix.lower() in ("", *YAML_SUFFIXES) and p.is_file()]


def _differs(local: Path, builtin: Path, children: tuple[Path, ...] = ()) -> bool:
    if local.resolve() == builtin.resolve():
        return False
    try:
        return _read_profile(local, children).settings() != _read_profile(builtin).settings()
    except FileError:
        return bool(local.suffix)


def _ambiguity(name: str, local: Path) -> str:
    return printable(
        f"{name} is ambiguous: it names a built-in profile, and {local} is a different one. "
        f"Write {local.name if local.suffix else f'./{local.name}'} for the file, "
        "or rename the file to use the built-in"
    )


def _existing(name: str, folder: Path) -> Path | None:
    # A file written on Windows may name its neighbours with backslashes.
    for candidate in (name, name.replace("\\", "/"), *(name + end for end in YAML_SUFFIXES)):
        try:
            if (folder / candidate).exists():
                return folder / candidate
        except (OSError, ValueError):
            break
    return None


def _local_profile(name: str, folder: Path) -> Path:
    if found := _existing(name, folder):
        return found
    if Path(name).suffix or Path(name).name != name:
        return folder / name
    names = RELEASED_NAMES if "@" in name else [it for it in BUILTIN_PROFILES if "@" not in it]
    known = f"no such file or built-in profile ({', '.join(names)})"
    raise file_error(name, None, known + suggestion(name, names))


def _read_profile(path: Path, children: tuple[Path, ...] = ()) -> Profile:
    document = read_document(path)
    try:
        with layouts_beside(path.parent):
            written = model_from(document, ProfileFile)
    except FileError as error:
        inherited = _inherited_problems(document, (*children, path))
        raise FileError([*error.problems, *inherited]) from None
    settings = flat_values(written, given_only=True)
    settings.pop("extends", None)
    settings["name"] = written.name or name_from(path)
    if written.extends:
        parent = _parent(written.extends, document, (*children, path))
        settings = _read_profile(parent, (*children, path)).settings() | settings
    return _resolve(settings, document)


def _inherited_problems(document: Document, chain: tuple[Path, ...]) -> list[FileProblem]:
    """What is wrong with `extends` in a profile that has faults of its own."""
    try:
        if parent := _extended(document):
            _read_profile(_parent(parent, document, chain), chain)
    except FileError as error:
        return error.problems
    return []


def _extended(document: Document) -> str | None:
    keys = document.data if isinstance(document.data, dict) else {}
    name = next((value for key, value in keys.items() if fold(key) == "extends"), None)
    return name if isinstance(name, str) and name.strip() else None


def _parent(name: str, document: Document, chain: tuple[Path, ...]) -> Path:
    folder, visited = chain[-1].parent, [path.resolve() for path in chain]
    if len(chain) > MAX_EXTENDS:
        raise document.error(("extends",), f"a chain longer than the limit of {MAX_EXTENDS}")
    if builtin := _builtin_name(name):
        own = None if builtin in PROFILE_NAMES else _existing(name, folder)
        if not own or not is_file(own) or own.resolve() in visited:
            try:
                return _builtin_beside(builtin, folder, chain)
            except InputError as error:
                raise document.error(("extends",), str(error)) from None
    try:
        parent = _local_profile(name, folder)
        if not is_file(parent):
            raise missing_file(parent)
    except FileError as error:
        raise document.error(("extends",), str(error)) from None
    if parent.resolve() in visited:
        cycle = " -> ".join(map(str, (*chain, parent)))
        raise document.error(("extends",), f"a cycle of extends: {cycle}")
    return parent


def profile_text(profile: Profile) -> str:
    """Commented YAML that spells out its stored settings, and so stands alone."""
    head = [f"format: {ProfileFile.FORMAT}", yaml_text({"name": profile.name}, flow=False).strip()]
    return "\n".join([*head, *_section_lines(profile, "")]) + "\n"


def _section_lines(section: Model, prefix: str) -> Iterator[str]:
    indent, meanings = "  " if prefix else "", descriptions(type(section))
    for name in type(section).model_fields:
        value = getattr(section, name)
        if isinstance(value, Model) and not isinstance(value, KindWeights):
            yield f"{name}:"
            yield from _section_lines(value, f"{name}.")
        elif isinstance(value, BoardLayouts) and not all(it.is_shipped() for it in value):
            yield f"{indent}# {meanings[name]}"
            yield from _layout_lines(value)
        elif name != "name" and is_stored(prefix + name, as_data(value)):
            data = dict(value) if isinstance(value, Model) else value
            text = yaml_text(as_data(data)).strip()
            line, about = f"{indent}{name}: {text}", f"# {meanings[name]}"
            if len(line) < _COMMENT_COLUMN:
                yield line.ljust(_COMMENT_COLUMN) + about
            else:
                yield from (indent + about, line)


def _layout_lines(layouts: BoardLayouts) -> Iterator[str]:
    if len(layouts) == 1:
        yield from _block_lines("  layout:", "    ", layouts[0])
    else:
        yield "  layout:"
        for layout in layouts:
            yield from _block_lines("    -", "      ", layout)


def _block_lines(head: str, indent: str, layout: BoardLayout) -> list[str]:
    if layout.is_shipped():
        return [f"{head} {layout.name}"]
    title = [f"{layout.name}:"] if layout.name else []
    return [f"{head} |", *(indent + line for line in (*title, *map(" ".join, layout.rows)))]
