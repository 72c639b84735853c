"""A map's layers, and the tiles in them, in any of Tiled's layer formats."""

import base64
import struct
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from kaligen.engine.notation import Place
from kaligen.formats.problems import shown
from kaligen.formats.tiled.nodes import Node, children

TILE_LAYER = "tilelayer"
WITHOUT_FLIPS = (1 << 28) - 1  # the top four bits of a tile's number say how it is turned
_KINDS = {"layer": TILE_LAYER, **{it: it for it in ("objectgroup", "imagelayer", "group")}}
_MOST_UNPACKED = 1 << 22  # bytes, of which a tile takes four


class Layer(NamedTuple):
    name: str
    kind: str
    node: Node
    offset: tuple[float, float]
    """Pixels to the right and down, with those of the groups that it is in."""


def layers_of(parent: Node, offset: tuple[float, float] = (0, 0)) -> Iterator[Layer]:
    """Every layer, shown or hidden, and in whichever group."""
    found: list[tuple[str, Any]]
    if isinstance(parent, Element):
        found = [(_KINDS[it.tag], it) for it in parent if it.tag in _KINDS]
    else:
        found = [(it.get("type"), it) for it in children(parent, "layer")]
    for kind, node in found:
        own = offset[0] + float(node.get("offsetx", 0)), offset[1] + float(node.get("offsety", 0))
        yield Layer(str(node.get("name", "")), kind, node, own)
        yield from layers_of(node, own)


def layer_tiles(layer: Node) -> dict[Place, int]:
    """The number of each tile of a tile layer, at its place before any offset."""
    data = layer.find("data") if isinstance(layer, Element) else layer
    if data is None:
        return {}
    chunks = children(data, "chunk")
    tiles, held = {}, 0
    for block in chunks or [data]:
        sized: Any = block if chunks else layer
        numbers = _numbers(block, data.get("encoding"), data.get("compression"))
        if not numbers:  # an endless map's empty layer has no size
            continue
        if 4 * (held := held + len(numbers)) >= _MOST_UNPACKED:
            raise ValueError("it holds far more than a board")
        width, height = int(sized.get("width", 0)), int(sized.get("height", 0))
        if len(numbers) != width * height:
            raise ValueError(f"it has {len(numbers):,} tiles for {width} by {height} squares")
        top, left = (int(sized.get(axis, 0)) for axis in "yx")
        for index, number in enumerate(numbers):
            if number & WITHOUT_FLIPS:
                tiles[top + index // width, left + index % width] = number & WITHOUT_FLIPS
    return tiles


def _numbers(block: Node, encoding: str | None, compression: str | None) -> list[int]:
    data: Any = (block.text or "").strip() if isinstance(block, Element) else block.get("data")
    if data and encoding == "base64":
        packed = _unpacked(base64.b64decode(data), compression)
        return [number for (number,) in struct.iter_unpack("<I", packed)]
    if isinstance(block, Element):
        data = data.split(",") if data else [it.get("gid", 0) for it in block.findall("tile")]
    # A script that edits a map's JSON may write 3 as 3.0.
    return [int(str(number).removesuffix(".0")) for number in data or ()]


def _unpacked(data: bytes, compression: str | None) -> bytes:
    if compression == "zstd":
        import pyarrow as pa  # We need it for tables anyway, and it has wheels everywhere.

        data = pa.input_stream(pa.py_buffer(data), compression).read(_MOST_UNPACKED)
    elif compression in ("zlib", "gzip"):
        either_header = 32 + zlib.MAX_WBITS
        data = zlib.decompressobj(either_header).decompress(data, _MOST_UNPACKED)
    elif compression:
        raise ValueError(f"its compression is {shown(compression)}; allowed: zlib, gzip, zstd")
    return data
