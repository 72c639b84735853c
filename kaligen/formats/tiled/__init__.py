"""Levels as maps of the Tiled editor, in its JSON (.tmj) and its XML (.tmx)."""

from typing import Any

MAP_SUFFIXES = (".tmj", ".tmx")

TABLE, TARGETS, PIECES = LAYERS = ("table", "targets", "pieces")
"""The tile layers that hold a level, from the bottom up. Knots are among the pieces."""


def tiled_type(data: Any) -> str | None:
    """`map` or `tileset` for Tiled's JSON, which it may also save as .json."""
    is_tiled = isinstance(data, dict) and "tilewidth" in data
    return data["type"] if is_tiled and data.get("type") in ("map", "tileset") else None
