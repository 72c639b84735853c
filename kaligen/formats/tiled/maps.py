"""The parts of a map file that make a level, whichever way Tiled saved them."""

import struct
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from kaligen.engine.notation import Place
from kaligen.errors import InputError
from kaligen.formats.problems import file_error, fold, shown
from kaligen.formats.syntax.json_text import parse_json
from kaligen.formats.syntax.text import is_file, read_text
from kaligen.formats.tiled import LAYERS
from kaligen.formats.tiled.layers import TILE_LAYER, WITHOUT_FLIPS, Layer, layer_tiles, layers_of
from kaligen.formats.tiled.nodes import Node, children, properties_of
from kaligen.formats.tiled.tiles import MEANING, tile_meant

_SQUARE_GRIDS = ("orthogonal", "isometric")
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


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
        with sound(self.path, "the map's size"):
            return int(self.root.get("height", 0)), int(self.root.get("width", 0))

    @cached_property
    def layers(self) -> list[Layer]:
        with sound(self.path, "the layers"):
            return list(layers_of(self.root))

    @property
    def own_layers(self) -> list[Layer]:
        """The user's, which are no part of the level."""
        return [it for it in self.layers if it.kind != TILE_LAYER or fold(it.name) not in LAYERS]

    def tiles(self, name: str) -> dict[Place, int]:
        """The number of each tile of that layer, at the place where Tiled shows it."""
        found = [it for it in self.layers if it.kind == TILE_LAYER and fold(it.name) == name]
        if len(found) != 1:
            count = f"{len(found)} tile layers" if found else "no tile layer"
            advice = "Rename the others" if found else "Start from a map that kaligen wrote"
            raise file_error(self.path, None, f"the map has {count} named {name}. {advice}")
        with sound(self.path, f"layer {name}"):
            tiles = layer_tiles(found[0].node)
            down, right = self._shift(found[0]) if tiles and any(found[0].offset) else (0, 0)
        return {(row + down, column + right): it for (row, column), it in tiles.items()}

    def count_kali_tiles(self, layer: Layer) -> int:
        """In one of the user's layers, as tiles or as objects. What cannot be read is passed over,
        since the level does not depend on it.
        """
        count = 0
        with suppress(InputError), sound(self.path, layer.name):
            numbers = Counter(layer_tiles(layer.node).values() if layer.kind == TILE_LAYER else ())
            templates = Counter[str]()
            for each in children(layer.node, "object"):
                if each.get("gid"):
                    numbers[int(each.get("gid"))] += 1
                elif each.get("template"):
                    templates[each.get("template")] += 1
            count += sum(uses for number, uses in numbers.items() if self._is_kali(number))
            count += sum(uses for name, uses in templates.items() if self._is_kali(name))
        return count

    def meaning(self, number: int) -> Any:
        """A tile's `kali` property. A tileset is read only if one of its tiles is asked for."""
        with sound(self.path, "a tileset"):
            tilesets = {int(it.get("firstgid", 1)): it for it in children(self.root, "tileset")}
            first = max((each for each in tilesets if each <= number), default=0)
            if first and first not in self._meanings:
                self._meanings[first] = {
                    int(tile.get("id", -1)): it.value
                    for tile in children(self._tileset(tilesets[first]), "tile")
                    for it in properties_of(tile)
                    if it.name == MEANING
                }
            return self._meanings[first].get(number - first) if first else None

    def _is_kali(self, tile: int | str) -> bool:
        """`tile` is a tile's number, or the file of an object's template."""
        with suppress(InputError), sound(self.path, "a template"):
            if isinstance(tile, int):
                return tile_meant(self.meaning(tile & WITHOUT_FLIPS)) is not None
            root: Any = _root(path := self.path.parent / tile, "template")
            shape: Any = root.find("object") if isinstance(root, Element) else root["object"]
            root = root if isinstance(root, Element) else {"tilesets": [root["tileset"]]}
            return MapFile(path, root)._is_kali(int(shape.get("gid", 0)))
        return False

    def _shift(self, layer: Layer) -> Place:
        """A layer's offset in rows and columns."""
        width, height = (float(self.root.get(key, 0)) for key in ("tilewidth", "tileheight"))
        right, down = layer.offset[0] / width, layer.offset[1] / height
        if self.root.get("orientation") == "isometric":
            right, down = down + right, down - right
        if max(abs(each - round(each)) for each in (right, down)) > 1e-6:
            message = (
                f"layer {layer.name} is offset by {layer.offset[0]:g}, {layer.offset[1]:g} pixels, "
                f"so its tiles lie between squares, which are {width:g} by {height:g}. "
                "Make the Offset of the layer, and of any group that it is in, whole squares or 0"
            )
            raise file_error(self.path, None, message)
        return round(down), round(right)

    def _tileset(self, node: Node) -> Node:
        if not (source := node.get("source")):
            return node
        if not is_file(path := self.path.parent / source):
            raise file_error(self.path, None, f"its tileset {shown(source)} is missing")
        return _root(path, "tileset")


@contextmanager
def sound(path: Path, part: str) -> Iterator[None]:
    """Within this, a fault in the file's structure is refused as damage to that part."""
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, OSError, zlib.error, struct.error) as error:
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
