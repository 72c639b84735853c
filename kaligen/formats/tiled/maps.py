"""The parts of a map file that make a level, whichever way Tiled saved them.

pytiled-parser decodes layers and properties. It is handed only ours, since it fails on things
that a user may add, such as a colour that is not set or an object whose template has moved.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from pytiled_parser import TileLayer
from pytiled_parser.parsers.json import layer as json_layer
from pytiled_parser.parsers.json import properties as json_properties
from pytiled_parser.parsers.tmx import layer as tmx_layer
from pytiled_parser.parsers.tmx import properties as tmx_properties
from zstd import Error as ZstdError  # type: ignore[import-untyped]

from kaligen.engine.notation import Place
from kaligen.errors import InputError
from kaligen.formats.problems import file_error, fold, shown
from kaligen.formats.syntax.json_text import parse_json
from kaligen.formats.syntax.text import is_file, read_text
from kaligen.formats.tiled.tiles import MEANING

Node = Element | dict[str, Any]
"""An element of the XML, or the same thing in the JSON."""

_WITHOUT_FLIPS = (1 << 28) - 1  # the top four bits of a tile's number say how it is turned
_PLAIN_TYPES = ("string", "int", "float", "bool")
_SQUARE_GRIDS = ("orthogonal", "isometric")
# The limit is far above a full board's data, yet too low to unpack into anything huge.
_LONGEST_COMPRESSED = 8192
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, AssertionError)


@dataclass
class MapFile:
    path: Path
    root: Node
    _meanings: dict[int, dict[int, Any]] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "MapFile":
        root = _root(path, "map")
        if (grid := root.get("orientation", "orthogonal")) not in _SQUARE_GRIDS:
            raise file_error(path, None, f"the map is {shown(grid)}; a level's is orthogonal")
        return cls(path, root)

    @cached_property
    def size(self) -> Place:
        """Rows and columns."""
        with _sound(self.path, "the map's size"):
            return int(self.root.get("height", 0)), int(self.root.get("width", 0))

    @cached_property
    def properties(self) -> dict[str, Any]:
        with _sound(self.path, "the map's properties"):
            return {str(name): value for name, value in _properties(self.root).items()}

    def tiles(self, name: str) -> dict[Place, int]:
        """The number of each tile of that layer, shown or hidden, and in whichever group."""
        with _sound(self.path, f"layer {name}"):
            found = [it for it in _layers(self.root) if fold(it.get("name", "")) == name]
            if len(found) != 1:
                count = f"{len(found)} tile layers" if found else "no tile layer"
                advice = "Rename the others" if found else "Start from a map that kaligen wrote"
                raise file_error(self.path, None, f"the map has {count} named {name}. {advice}")
            layer = _decoded(found[0])
            blocks: list[Any] = [(it.coordinates, it.size, it.data) for it in layer.chunks or ()]
            if layer.data and layer.size and not blocks:
                blocks = [((0, 0), layer.size, layer.data)]
            tiles = {}
            for (left, top), (width, height), rows in blocks:
                if (held := sum(map(len, rows))) != width * height:
                    raise ValueError(f"it has {held:,} tiles for {width} by {height} squares")
                for row, numbers in enumerate(rows, int(top)):
                    for column, number in enumerate(numbers, int(left)):
                        if number & _WITHOUT_FLIPS:
                            tiles[row, column] = number & _WITHOUT_FLIPS
            return tiles

    def meaning(self, number: int) -> Any:
        """A tile's `kali` property. A tileset is read only if one of its tiles is asked for."""
        with _sound(self.path, "a tileset"):
            tilesets = {int(it.get("firstgid", 1)): it for it in _children(self.root, "tileset")}
            first = max((each for each in tilesets if each <= number), default=0)
            if first and first not in self._meanings:
                tiles = _children(self._tileset(tilesets[first]), "tile")
                meanings = {int(it.get("id", -1)): _properties(it).get(MEANING) for it in tiles}
                self._meanings[first] = meanings
            return self._meanings[first].get(number - first) if first else None

    def _tileset(self, node: Node) -> Node:
        if not (source := node.get("source")):
            return node
        if not is_file(path := self.path.parent / source):
            raise file_error(self.path, None, f"its tileset {shown(source)} is missing")
        return _root(path, "tileset")


@contextmanager
def _sound(path: Path, part: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, EOFError, OSError, zlib.error, ZstdError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:200]
        raise file_error(path, None, f"{part} cannot be read: {cause}") from None


def _root(path: Path, kind: str) -> Node:
    text = read_text(path).strip()
    root: Any = None
    if "<!ENTITY" in text and text.startswith("<"):
        raise file_error(path, None, "found an XML entity, which Tiled never writes")
    if text.startswith("<"):
        try:
            root = ElementTree.fromstring(text)
        except ElementTree.ParseError as error:
            cause = str(error).partition(":")[0]
            raise file_error(path, error.position[0], f"not valid XML: {cause}") from None
    elif text:
        root = parse_json(text, str(path))[0][0]
    found = root.tag if isinstance(root, Element) else isinstance(root, dict) and root.get("type")
    if found != kind:
        raise file_error(path, 1, f"this is no Tiled {kind}" if text else "the file is empty")
    return root  # type: ignore[no-any-return]


def _children(node: Node, tag: str) -> list[Any]:
    return node.findall(tag) if isinstance(node, Element) else list(node.get(f"{tag}s", ()))


def _layers(root: Node) -> list[Any]:
    if isinstance(root, Element):
        return list(root.iter("layer"))
    layers = _children(root, "layer")
    for layer in layers:
        layers += _children(layer, "layer")
    return [layer for layer in layers if layer.get("type") == "tilelayer"]


def _properties(node: Node) -> dict[str, Any]:
    if isinstance(node, Element):
        plain = Element("properties")
        every = node.iterfind("properties/property")
        plain.extend([it for it in every if it.get("type", "string") in _PLAIN_TYPES])
        return tmx_properties.parse(plain)
    typed: Any = ({"type": "string", **each} for each in node.get("properties", ()))
    return json_properties.parse([each for each in typed if each["type"] in _PLAIN_TYPES])


def _decoded(node: Node) -> TileLayer:
    layer: Any
    if isinstance(node, Element):
        bare = Element("layer", {key: node.attrib[key] for key in ("width", "height")})
        bare.extend(node.findall("data"))
        for data in bare:
            for block in data.findall("chunk") or [data]:
                _check_length(data, block.text)
                if not data.get("encoding"):  # an element for each tile, which the library lacks
                    block.text = ",".join(tile.get("gid", "0") for tile in block.iter("tile"))
            if not len(data) and not (data.text or "").strip():  # an empty layer with no bounds
                bare.remove(data)
        layer = tmx_layer.parse(bare, "utf-8")
    else:
        kept = ("type", "name", "width", "height", "data", "chunks", "compression")
        raw: Any = {"opacity": 1, "visible": True, "compression": ""}
        raw |= {key: node[key] for key in kept if key in node}
        if node.get("encoding") == "base64":
            raw["encoding"] = "base64"
        for each in node.get("chunks") or [node]:
            _check_length(node, each.get("data"))
        layer = json_layer.parse(raw, "utf-8")
    return layer  # type: ignore[no-any-return]


def _check_length(data: Node, text: str | None) -> None:
    if (compression := data.get("compression")) and compression not in ("zlib", "gzip", "zstd"):
        raise ValueError(f"its compression is {shown(compression)}; allowed: zlib, gzip, zstd")
    if compression and len((text or "").strip()) > _LONGEST_COMPRESSED:
        raise ValueError("it holds far more than a board")
