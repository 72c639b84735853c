"""The pictures of the tileset for Tiled. After a change of the art, run this module."""

from pathlib import Path
from typing import get_args

import numpy as np
from matplotlib.image import imsave
from numpy.typing import NDArray

from kaligen.drawing.layout import Sheet
from kaligen.drawing.raster import Painter
from kaligen.drawing.shapes import circle, filled, placed, rounded, stroked
from kaligen.drawing.sprites import KIND_COLOURS, PAPER, RIM_COLOUR, SQUARE, TARGET_PAPERS, sprites
from kaligen.engine.level import Theme
from kaligen.formats import tiled
from kaligen.formats.tiled.tiles import COLUMNS, ROWS, TILE_PIXELS, TILES, picture_name

_MIDDLE = SQUARE // 2


def tileset_pixels(theme: Theme) -> NDArray[np.uint8]:
    pixels = np.zeros((ROWS, TILE_PIXELS, COLUMNS, TILE_PIXELS, 4), np.uint8)
    for place in TILES:
        pixels[place // COLUMNS, :, place % COLUMNS] = _tile_pixels(place, theme)
    return pixels.reshape(ROWS * TILE_PIXELS, COLUMNS * TILE_PIXELS, 4)


def _tile_pixels(place: int, theme: Theme) -> NDArray[np.uint8]:
    """Each is drawn alone, so that none spills into the next."""
    tile, art = TILES[place], sprites(theme)
    painter = Painter(Sheet((), SQUARE, SQUARE), TILE_PIXELS / SQUARE)
    if tile.layer == tiled.TABLE:
        shapes = art[f"table-{place}"]
    elif tile.layer == tiled.PIECES:
        shapes = placed(art[f"on-{tile.letter}"], scale=0.86)
    else:
        # A piece may cover the middle, so the frame shows the kind, and the corner the target.
        frame = rounded(-46, -46, 46, 46, 8)
        shapes = (
            filled(frame, TARGET_PAPERS[(tile.number - 1) % len(TARGET_PAPERS)]),
            stroked(frame, KIND_COLOURS[tile.letter], 5),
            *placed(art[f"ask-{tile.letter}"], scale=0.8),
            filled(circle(-37, -37, 13), RIM_COLOUR),
        )
    for shape in shapes:
        painter.shape(shape, _MIDDLE, _MIDDLE)
    if tile.number:
        painter.text(str(tile.number), _MIDDLE - 37, _MIDDLE - 37, 18, PAPER)
    return np.array(painter.renderer.buffer_rgba())


if __name__ == "__main__":
    for each in get_args(Theme):
        path = Path(tiled.__file__).with_name("assets") / picture_name(each)
        imsave(path, tileset_pixels(each), origin="upper", metadata={"Software": "kaligen"})
