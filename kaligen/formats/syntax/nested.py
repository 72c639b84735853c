"""Fields inside a table's cells: JSON text, Parquet's structs and maps, and Firebase's lists.

A path such as `params.level` names a field. As with columns, case and separators do not matter.
"""

import json
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kaligen.formats.problems import fold

_DEEPEST = 4
_FIREBASE_VALUES = ("string_value", "int_value", "float_value", "double_value")
# GameAnalytics' raw export has `Fail:World:Level` where its warehouse has these columns.
_PROGRESSIONS = ("Start:", "Fail:", "Complete:")
_PROGRESSION_PARTS = ("progression_status", "progression_1", "progression_2", "progression_3")
_folded = lru_cache(maxsize=4096)(fold)
# Numbers stay as they were written, so that a level named 1.10 is not 1.1.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)


def field_names(column: str, cell: object) -> Iterator[str]:
    return (f"{column}.{path}" for path in _fields(cell))


def json_fields(texts: pa.Array, paths: Collection[str]) -> dict[str, pa.Array]:
    """Arrow's reader of JSON refuses a field that is a number in one row and text in another."""
    if not paths:
        return {}
    coded, wanted = texts.dictionary_encode(), list(map(fold, paths))
    rows = []
    for text in coded.dictionary.to_pylist():
        fields = {_folded(path): value for path, value in _fields(text).items()}
        rows.append([_text(fields.get(path)) for path in wanted])
    return {
        path: pa.array([row[at] for row in rows], pa.string()).take(coded.indices)
        for at, path in enumerate(paths)
    }


def typed_field(column: pa.Array, path: str, as_text: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """A field of a nested Arrow column. It is null in the rows that lack it."""
    kind, (key, _, rest) = column.type, path.partition(".")
    if pa.types.is_map(kind):
        entry = pa.struct([kind.key_field.with_name("key"), kind.item_field.with_name("value")])
        return typed_field(column.cast(pa.list_(entry)), path, as_text)
    if pa.types.is_struct(kind):
        parts = dict(zip((fold(it.name) for it in kind), column.flatten(), strict=True))
        if fold(key) in parts:
            return typed_field(parts[fold(key)], rest, as_text)
        if values := [as_text(parts[it]) for it in map(fold, _FIREBASE_VALUES) if it in parts]:
            return pc.coalesce(*(pc.if_else(pc.equal(it, ""), None, it) for it in values))
    elif pa.types.is_list(kind) or pa.types.is_large_list(kind):
        entries = column.flatten()
        keys = as_text(typed_field(entries, "key", as_text))
        alike = [it for it in keys.unique().to_pylist() if fold(it) == fold(key)]
        found = pc.indices_nonzero(pc.is_in(keys, pa.array(alike, pa.string()))).to_numpy()
        rows = np.repeat(np.arange(len(column)), column.value_lengths().fill_null(0).to_numpy())
        places = np.full(len(column), -1)
        places[rows[found]] = found
        chosen = entries.take(pa.array(places, mask=places < 0))
        return typed_field(chosen, f"value.{rest}", as_text)
    elif not pa.types.is_nested(kind):
        return json_fields(as_text(column), [path])[path] if path else column
    return pa.nulls(len(column), pa.string())


def _fields(cell: object) -> dict[str, object]:
    if isinstance(cell, str):
        try:
            cell = _DECODER.decode(cell) if cell.lstrip().startswith(("{", "[")) else None
        except (ValueError, RecursionError):
            return {}
    # BigQuery's console wraps a cell in its column's name.
    if isinstance(cell, dict) and list(map(type, cell.values())) == [list]:
        (cell,) = cell.values()
    found: dict[str, object] = {}
    _collect(cell, "", found, _DEEPEST)
    return found


def _collect(value: Any, prefix: str, found: dict[str, object], depth: int) -> None:
    for key, inner in _entries(value):
        if isinstance(inner, dict) and any(name in inner for name in _FIREBASE_VALUES):
            filled = (it for it in map(inner.get, _FIREBASE_VALUES) if it is not None)
            found[f"{prefix}{key}"] = next(filled, None)
        elif not isinstance(inner, dict | list):
            found[f"{prefix}{key}"] = inner
            if key == "event_id" and str(inner).startswith(_PROGRESSIONS):
                parts = zip(_PROGRESSION_PARTS, str(inner).split(":"), strict=False)
                found.update((prefix + name, part) for name, part in parts)
        elif depth:
            _collect(inner, f"{prefix}{key}.", found, depth - 1)


def _entries(value: object) -> Collection[tuple[object, object]]:
    if isinstance(value, dict):
        return value.items()
    items = value if isinstance(value, list) else []
    pairs = [(it.get("key"), it.get("value")) if isinstance(it, dict) else it for it in items]
    return [it for it in pairs if isinstance(it, tuple) and it[0] is not None]


def _text(value: object) -> str:
    # JSON can spell half of a surrogate pair, which Arrow cannot hold.
    return "" if value is None else str(value).encode("utf-8", "backslashreplace").decode("utf-8")
