"""The base of every file's model: lenient about spelling, strict about meaning."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Annotated, Any, ClassVar, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from kaligen.engine.checks import KeyPath
from kaligen.formats.limits import MAX_LIST_LENGTH
from kaligen.formats.problems import MISSING, ItemError, fold, nearest, shown
from kaligen.formats.syntax.document import Document
from kaligen.formats.syntax.yaml_text import Word
from kaligen.formats.values import NULL_WORDS

Item = TypeVar("Item")
AnyModel = TypeVar("AnyModel", bound="Model")

# For editors, and for keys that only hold anchors.
IGNORED_KEYS = re.compile(r"^(\$schema$|[xX]-)")
_FORMAT = re.compile(r"(kali[a-z]+)/0*([1-9][0-9]{0,8})")
_MOST_KEYS = 100
_ALLOWED = {
    "dict_type": "a mapping of keys to values",
    "list_type": "a list",
    "tuple_type": "a list",
}


@dataclass(frozen=True)
class _Refused:
    """Stands in for the value of a bad key, so that it is reported along with other faults."""

    message: str


class Model(BaseModel):
    """Keys match in any letter case, with `-` or a space for `_`, and may be dotted.

    A model of a whole file sets `FORMAT`, and then takes an optional `format` key.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    FORMAT: ClassVar[str | None] = None
    SYNONYMS: ClassVar[Mapping[str, str]] = {}

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, data: Any) -> Any:
        if isinstance(data, cls):
            return data
        if _is_null(data):  # a section whose keys are all commented out
            return {}
        if not isinstance(data, dict):
            keys = ", ".join(_keys(cls).values())
            raise ValueError(f"found {shown(data)}; allowed: a mapping with the keys {keys}")
        return _matched(cls, data)


def _is_null(value: object) -> bool:
    return value is None or (isinstance(value, Word) and value in NULL_WORDS)


@cache
def _keys(model: type[Model]) -> dict[str, str]:
    names = (field.alias or name for name, field in model.model_fields.items())
    return {fold(name): name for name in names}


@cache
def sections(model: type[Model]) -> dict[str, type[Model]]:
    """The keys of a model that hold a model in turn."""
    return {
        name: inner
        for name, field in model.model_fields.items()
        for inner in (field.annotation, *get_args(field.annotation))
        if isinstance(inner, type) and issubclass(inner, Model)
    }


def dotted_keys(model: type[Model]) -> Iterator[str]:
    for name in _keys(model).values():
        if inner := sections(model).get(name):
            yield from (f"{name}.{key}" for key in dotted_keys(inner))
        else:
            yield name


def match_key(model: type[Model], key: str) -> str | None:
    folded = fold(key)
    return _keys(model).get(folded) or model.SYNONYMS.get(folded)


def _matched(model: type[Model], data: dict[Any, Any]) -> dict[str, Any]:
    matched: dict[str, Any] = {}
    spellings: dict[str, str] = {}
    dotted: list[tuple[str, str, Any]] = []
    for written, value in data.items():
        key = str(written)
        head, _, rest = key.partition(".")
        name = match_key(model, key)
        if name in spellings:
            first = spellings[name]
            refusal = _Refused(f"duplicate key: {first} and {key} are the same")
            matched[first if key == name else key] = refusal
        elif name:
            spellings[name] = key
            matched[name] = None if _is_null(value) and name != "name" else value
        elif rest and (section := match_key(model, head)) in sections(model):
            dotted.append((str(section), rest, value))
        elif model.FORMAT and fold(key) == "format":
            check_format(value, model.FORMAT)
        elif model.model_config.get("extra") == "allow":
            matched[key] = value
        elif not IGNORED_KEYS.match(key):
            matched[key] = _Refused(_unknown(model, key))
            if len(matched) > _MOST_KEYS:
                break
    for section, key, value in dotted:
        inner = matched.get(section) or {}
        if isinstance(inner, dict) and key not in inner:
            matched[section] = {**inner, key: value}
        else:
            matched[f"{section}.{key}"] = _Refused(f"duplicate key: it is also under {section}")
    return matched


@lru_cache(maxsize=1024)
def _unknown(model: type[Model], key: str) -> str:
    if re.fullmatch(r"[0-9]+%?", key):
        return "unknown key. Inside brackets a comma always separates: write 2.5 or 1000"
    own = list(_keys(model).values())
    hint = f" Did you mean {match}?" if (match := nearest_key(model, key)) else ""
    if ":" in key:
        hint = " Put a space after the colon."
    return f"unknown key.{hint} Allowed here: {', '.join(own)}"


def nearest_key(model: type[Model], key: str) -> str | None:
    """A key of the model or of its sections, which may have been put at the wrong depth."""
    paths = [*dotted_keys(model)]
    paths += [path.rpartition(".")[0] for path in paths if path.count(".") > 1]
    known = {path.rpartition(".")[2]: path for path in reversed(paths)}
    known |= {name: name for name in (*paths, *_keys(model).values())}
    if match := nearest(key, known, likeness=0.75, partly=False):
        return known[match]
    return nearest(key, paths if "." in key else _keys(model).values())


def split_format(value: object) -> tuple[str, int] | None:
    """`kali-level/1` as ("level", 1)."""
    match = _FORMAT.fullmatch(fold(value)) if isinstance(value, str) else None
    return (match[1].removeprefix("kali"), int(match[2])) if match else None


class _FormatError(ValueError):
    pass


def check_format(found: object, current: str) -> None:
    """Raise ValueError unless `found` is `current` or an earlier version of it."""
    theirs, ours = split_format(found), split_format(current)
    if not theirs or not ours or theirs[0] != ours[0]:
        raise _FormatError(f"found {shown(found)}; allowed: {current}")
    if theirs[1] > ours[1]:
        raise _FormatError(
            f"found {found}, a newer format version than {current}, which this release reads. "
            "Upgrade kaligen"
        )


def check_model(document: Document, model: type[AnyModel]) -> AnyModel:
    """The document as a model, or a FileError with all of its problems."""
    try:
        return model.model_validate(document.data)
    except ValidationError as error:
        raise document.errors(map(_fault, error.errors(include_url=False))) from None


def _fault(error: ErrorDetails) -> tuple[KeyPath, str]:
    path = tuple(step for step in error["loc"] if step != "[key]")
    found, cause = error["input"], error.get("ctx", {}).get("error")
    if isinstance(found, _Refused):
        return path, found.message
    if isinstance(cause, _FormatError):
        return (*path, "format"), str(cause)
    if isinstance(cause, ItemError):
        return (*path, cause.index), str(cause)
    if cause is not None:
        return path, str(cause)
    if error["type"] == "missing":
        return path, MISSING
    if allowed := _ALLOWED.get(error["type"]):
        return path, f"found {shown(found)}; allowed: {allowed}"
    return path, f"found {shown(found)}; {error['msg'][0].lower()}{error['msg'][1:]}"


def _as_list(value: Any) -> Any:
    if isinstance(value, list) and len(value) > MAX_LIST_LENGTH:
        raise ValueError(f"found {shown(value)}, longer than the limit of {MAX_LIST_LENGTH:,}")
    return value if value is None or isinstance(value, list | tuple) else [value]


Many = Annotated[tuple[Item, ...], BeforeValidator(_as_list)]
"""A list, whose brackets may be left out around a single item."""
