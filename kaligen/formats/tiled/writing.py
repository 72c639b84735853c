"""From a level to the text of a map."""

import re
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from kaligen.engine.level import EMPTY, GAP, Level, Target
from kaligen.formats.problems import FileError, refusal, shown
from kaligen.formats.syntax.json_text import json_page
from kaligen.formats.tiled import LAYERS, PIECES, TABLE, TARGETS
from kaligen.formats.tiled.maps import MapFile, sound
from kaligen.formats.tiled.nodes import Node, children, listed_property, properties_of
from kaligen.formats.tiled.properties import (
    level_properties,
    our_properties,
    own_properties,
    set_in_place,
)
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
_TILESET = "kali"
_TILE_SIZE = {"tilewidth": TILE_PIXELS, "tileheight": TILE_PIXELS}
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def map_text(level: Level, *, as_xml: bool = False) -> str:
    """Its tileset is embedded, and has the picture beside the map that `picture_name` gives."""
    size = {"width": level.width, "height": level.height}
    about = {"version": "1.8", "tiledversion": "1.8.0", "orientation": "orthogonal"}
    head = {**about, "renderorder": "right-down", **size, **_TILE_SIZE, "infinite": False}
    head |= {"nextlayerid": len(LAYERS) + 1, "nextobjectid": 1}
    tileset = {"firstgid": 1, "name": _TILESET, **_TILE_SIZE, "margin": 0, "spacing": 0}
    tileset |= {"tilecount": COLUMNS * ROWS, "columns": COLUMNS}
    image = picture_name(level.theme), COLUMNS * TILE_PIXELS, ROWS * TILE_PIXELS
    layers = [
        ({"id": number, "name": name, **size}, tiles)
        for number, (name, tiles) in enumerate(_layers(level).items(), 1)
    ]
    root = (_xml_map if as_xml else _json_map)(head, tileset, image, layers)
    return _text(root, level_properties(level))


def updated_map(path: Path, level: Level) -> str | bytes | None:
    """The map at that path with this level's properties, if it has this level's drawing.

    That keeps all that a designer has added in Tiled, when only rules or figures change. Another
    drawing is refused if it would lose any of that.
    """
    try:
        file = MapFile.read(path)
    except FileError:
        return None
    with sound(path, "the map's properties"):
        if _has_drawing(file, level):
            ours = {it.name: it.value for it in our_properties(properties_of(file.root))}
            if ours == level_properties(level):
                return path.read_bytes()
            return _text(file.root, set_in_place(file.root, level, path))
        if own := _own_parts(file):
            raise refusal(
                f"{path} holds {shown(own[0])}, a layer, tileset or property of your own, which "
                "another drawing would lose. Make the edit in Tiled, or write another file"
            )
    return None


def _has_drawing(file: MapFile, level: Level) -> bool:
    try:
        board, targets = drawing(file)
    except FileError:
        return False
    drawn = [[*Target(**it).squares()] for it in targets]
    return (board, drawn) == ([*level.board], [[*it.squares()] for it in level.targets])


def _own_parts(file: MapFile) -> list[str]:
    tilesets = children(file.root, "tileset")
    tiles = [tile for each in tilesets for tile in children(each, "tile")]
    parts = [*(layer.node for layer in file.layers), *tilesets, *tiles]
    return [
        *(layer.name for layer in file.own_layers),
        *(it.name for it in own_properties(file.root)),
        *(it.name for part in parts for it in properties_of(part) if it.name != MEANING),
        *(it.get("source", it.get("name")) for it in tilesets if it.get("name") != _TILESET),
    ]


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
        _add_xml_properties(SubElement(tiles, "tile", id=str(place)), {MEANING: tile.meaning})
    for layer, data in layers:
        element = SubElement(SubElement(root, "layer", _attributes(layer)), "data", encoding="csv")
        element.text = "\n" + _in_rows([*map(str, data)], layer["width"], ",", ",\n") + "\n"
    return root


def _text(root: Node, properties: Mapping[str, Any]) -> str:
    """The map as text, with these properties before any that it has."""
    if isinstance(root, Element):
        if _NOT_IN_XML.search(name := properties.get("name", "")):
            raise refusal(f"XML cannot hold the name {shown(name)}; write .tmj")
        _add_xml_properties(root, properties)
        ElementTree.indent(root, " ")
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'

    def in_rows(match: re.Match[str]) -> str:
        indent = match[1]
        rows = _in_rows(re.findall(r"\d+", match[2]), root["width"], ", ", f",\n{indent}")
        return f'"data": [\n{indent}{rows}'

    text = json_page(root | {"properties": _listed(properties) + root.get("properties", [])})
    return re.sub(r'"data": \[\n( +)([\d,\s]*\d)', in_rows, text)


def _in_rows(numbers: list[str], width: int, comma: str, between: str) -> str:
    starts = range(0, len(numbers), width)
    return between.join(comma.join(numbers[start : start + width]) for start in starts)


def _listed(properties: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [listed_property(*each) for each in properties.items()]


def _add_xml_properties(element: Element, properties: Mapping[str, Any]) -> None:
    if (holder := element.find("properties")) is None:
        element.insert(0, holder := Element("properties"))
    holder[:0] = [Element("property", _attributes(it)) for it in _listed(properties)]


def _attributes(values: _Head) -> dict[str, str]:
    return {key: str(int(it) if isinstance(it, bool) else it) for key, it in values.items()}
