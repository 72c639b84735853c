"""From a level to the text of a map."""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from kaligen.engine.level import EMPTY, GAP, Level, Target
from kaligen.formats.problems import FileError, fold, refusal, shown
from kaligen.formats.syntax.json_text import json_page
from kaligen.formats.tiled import LAYERS, PIECES, TABLE, TARGETS
from kaligen.formats.tiled.maps import MapFile, Node
from kaligen.formats.tiled.properties import is_ours, level_properties
from kaligen.formats.tiled.reading import drawing
from kaligen.formats.tiled.tiles import (
    COLUMNS,
    MEANING,
    ROWS,
    TILE_PIXELS,
    TILES,
    Tile,
    picture_name,
)

_NUMBERS = {tile: place + 1 for place, tile in reversed(TILES.items())}
_TYPES = {str: "string", int: "int", float: "float"}
_LAYER_TAGS = ("layer", "objectgroup", "imagelayer", "group")
_TILE_SIZE = {"tilewidth": TILE_PIXELS, "tileheight": TILE_PIXELS}
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def map_text(level: Level, *, as_xml: bool = False) -> str:
    """Its tileset is embedded, and has the picture beside the map that `picture_name` gives."""
    size = {"width": level.width, "height": level.height}
    about = {"version": "1.8", "tiledversion": "1.8.0", "orientation": "orthogonal"}
    head = {**about, "renderorder": "right-down", **size, **_TILE_SIZE, "infinite": False}
    head |= {"nextlayerid": len(LAYERS) + 1, "nextobjectid": 1}
    tileset = {"firstgid": 1, "name": "kali", **_TILE_SIZE, "margin": 0, "spacing": 0}
    tileset |= {"tilecount": COLUMNS * ROWS, "columns": COLUMNS}
    image = picture_name(level.theme), COLUMNS * TILE_PIXELS, ROWS * TILE_PIXELS
    layers = [
        ({"id": number, "name": name, **size}, tiles)
        for number, (name, tiles) in enumerate(_layers(level).items(), 1)
    ]
    root = (_xml_map if as_xml else _json_map)(head, tileset, image, layers)
    return _text(root, level)


def updated_map(path: Path, level: Level) -> str | bytes | None:
    """The map at that path with this level's properties, if it has this level's drawing.

    That keeps all that a designer has added in Tiled, when only rules or figures change. Another
    drawing is refused if it would lose any of that.
    """
    try:
        file = MapFile.read(path)
    except FileError:
        return None
    with suppress(FileError):
        board, targets = drawing(file)
        drawn = [[*Target(**it).squares()] for it in targets]
        if (board, drawn) == ([*level.board], [[*it.squares()] for it in level.targets]):
            ours = {name: value for name, value in file.properties.items() if is_ours(name)}
            return path.read_bytes() if ours == level_properties(level) else _text(file.root, level)
    if own := _own_parts(file):
        raise refusal(
            f"{path} holds {shown(own[0])}, a layer or property of your own, which another drawing "
            "would lose. Make the edit in Tiled, or write another file"
        )
    return None


def _own_parts(file: MapFile) -> list[str]:
    if isinstance(file.root, Element):
        layers = [each.get("name", "") for each in file.root if each.tag in _LAYER_TAGS]
    else:
        layers = [str(each.get("name")) for each in file.root.get("layers", ())]
    own_layers = [name for name in layers if fold(name) not in LAYERS]
    return own_layers + [name for name in file.properties if not is_ours(name)]


def _layers(level: Level) -> dict[str, list[int]]:
    asks = {
        (row, column): _NUMBERS[Tile(TARGETS, kind, number)]
        for number, target in enumerate(level.targets, 1)
        for row, column, kind in target.squares()
    }
    layers: dict[str, list[int]] = {name: [] for name in LAYERS}
    for row, column in product(range(level.height), range(level.width)):
        letter = level.board[row][column]
        layers[TABLE].append(0 if letter == GAP else _NUMBERS[Tile(TABLE)] + (row + column) % 2)
        layers[TARGETS].append(asks.get((row, column), 0))
        layers[PIECES].append(0 if letter in GAP + EMPTY else _NUMBERS[Tile(PIECES, letter)])
    return layers


_Head = Mapping[str, Any]
_Layers = list[tuple[dict[str, Any], list[int]]]


def _json_map(head: _Head, tileset: _Head, image: tuple[str, int, int], layers: _Layers) -> Node:
    tiles = [{"id": at, "properties": _listed({MEANING: it.meaning})} for at, it in TILES.items()]
    picture = dict(zip(("image", "imagewidth", "imageheight"), image, strict=True))
    usual = {"type": "tilelayer", "x": 0, "y": 0, "opacity": 1, "visible": True}
    return {
        "type": "map",
        **head,
        "properties": [],
        "layers": [{**layer, **usual, "data": data} for layer, data in layers],
        "tilesets": [{**tileset, **picture, "tiles": tiles}],
    }


def _xml_map(head: _Head, tileset: _Head, image: tuple[str, int, int], layers: _Layers) -> Node:
    root = Element("map", _attributes(head))
    tiles = SubElement(root, "tileset", _attributes(tileset))
    picture = dict(zip(("source", "width", "height"), image, strict=True))
    SubElement(tiles, "image", _attributes(picture))
    for place, tile in TILES.items():
        _set_xml_properties(SubElement(tiles, "tile", id=str(place)), {MEANING: tile.meaning})
    for layer, data in layers:
        element = SubElement(SubElement(root, "layer", _attributes(layer)), "data", encoding="csv")
        element.text = "\n" + _in_rows([*map(str, data)], layer["width"], ",", ",\n") + "\n"
    return root


def _text(root: Node, level: Level) -> str:
    """The map as text, with the level's properties set. The user's own properties stay."""
    properties = level_properties(level)
    if isinstance(root, Element):
        if _NOT_IN_XML.search(level.name):
            raise refusal(f"XML cannot hold the name {shown(level.name)}; write .tmj")
        _set_xml_properties(root, properties)
        ElementTree.indent(root, " ")
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'

    def in_rows(match: re.Match[str]) -> str:
        indent = match[1]
        rows = _in_rows(re.findall(r"\d+", match[2]), root["width"], ", ", f",\n{indent}")
        return f'"data": [\n{indent}{rows}'

    others = [each for each in root.get("properties", ()) if not is_ours(str(each.get("name")))]
    text = json_page(root | {"properties": _listed(properties) + others})
    return re.sub(r'"data": \[\n( +)([\d,\s]*\d)', in_rows, text)


def _in_rows(numbers: list[str], width: int, comma: str, between: str) -> str:
    starts = range(0, len(numbers), width)
    return between.join(comma.join(numbers[start : start + width]) for start in starts)


def _listed(properties: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [{"name": key, "type": _TYPES[type(it)], "value": it} for key, it in properties.items()]


def _set_xml_properties(element: Element, properties: Mapping[str, Any]) -> None:
    if (holder := element.find("properties")) is None:
        element.insert(0, holder := Element("properties"))
    others = [each for each in holder if not is_ours(each.get("name", ""))]
    holder[:] = [*(Element("property", _attributes(it)) for it in _listed(properties)), *others]


def _attributes(values: _Head) -> dict[str, str]:
    return {key: str(int(it) if isinstance(it, bool) else it) for key, it in values.items()}
