"""Boards as pixels, drawn by matplotlib's renderer from the same shapes as the SVG."""

import io
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.image import imsave
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from kaligen.drawing.fonts import drawable, fonts
from kaligen.drawing.layout import CAPTION_COLOUR, Sheet, layers
from kaligen.drawing.shapes import Shape, filled, rounded
from kaligen.drawing.sprites import FLOOR, LABEL_COLOUR, LABEL_SIZE, sprites

MAX_PIXELS_A_SIDE = 5000

_CODES = {"M": Path.MOVETO, "L": Path.LINETO, "Q": Path.CURVE3, "C": Path.CURVE4}


def sheet_png(sheet: Sheet, comment: str = "") -> bytes:
    scale = min(1, MAX_PIXELS_A_SIDE / max(sheet.width, sheet.height))
    pixels, file = sheet_pixels(sheet, scale), io.BytesIO()
    # Without the default metadata, which names matplotlib's version.
    metadata = {"Software": "kaligen", "Comment": comment}
    imsave(file, pixels, format="png", origin="upper", metadata=metadata)
    return file.getvalue()


def sheet_pixels(sheet: Sheet, scale: float, background: str | None = None) -> NDArray[np.uint8]:
    """Rows of red, green, blue and alpha."""
    canvas = Painter(sheet, scale)
    if floor := background or (FLOOR if sheet.has_captions else None):
        canvas.shape(filled(rounded(-1, -1, sheet.width + 1, sheet.height + 1, 0), floor), 0, 0)
    for slot in sheet.slots:
        position = slot.position
        for layer in layers(position):
            if isinstance(layer, Shape):
                canvas.shape(layer, slot.x, slot.y)
            else:
                for shape in sprites(position.theme)[layer.name]:
                    canvas.shape(shape, slot.x + layer.x, slot.y + layer.y)
        for text, x, y in sheet.labels(position):
            canvas.text(text, slot.x + x, slot.y + y, LABEL_SIZE, LABEL_COLOUR)
        if slot.caption.strip():
            canvas.text(slot.caption, *slot.caption_centre, sheet.caption_size, CAPTION_COLOUR)
    return np.array(canvas.renderer.buffer_rgba())


class Painter:
    def __init__(self, sheet: Sheet, scale: float) -> None:
        width, height = round(sheet.width * scale), round(sheet.height * scale)
        # At 72 dots an inch, a line's width in points is its width in pixels.
        self.renderer: Any = RendererAgg(width, height, 72)  # type: ignore[no-untyped-call]
        self._scale = scale
        self._to_pixels = Affine2D().scale(scale, -scale).translate(0, height)

    def shape(self, shape: Shape, x: float, y: float) -> None:
        self._draw(_outline(shape), Affine2D().translate(x, y), shape)

    def text(self, text: str, x: float, y: float, size: int, colour: str) -> None:
        outline = _lettering(text, size)
        across = np.asarray(outline.vertices)[:, 0]
        left = x - (across.min() + across.max()) / 2
        self._draw(
            outline, Affine2D().scale(1, -1).translate(left, y + 0.35 * size), Shape((), colour)
        )

    def _draw(self, outline: Path, place: Affine2D, style: Shape) -> None:
        pen = self.renderer.new_gc()
        pen.set_snap(False)
        pen.set_capstyle("round")
        pen.set_joinstyle("round")
        pen.set_linewidth(style.width * self._scale)
        if style.stroke:
            pen.set_foreground(to_rgba(style.stroke, style.opacity))
        face = to_rgba(style.fill, style.opacity) if style.fill else None
        self.renderer.draw_path(pen, outline, place + self._to_pixels, face)


@lru_cache(maxsize=1024)
def _outline(shape: Shape) -> Path:
    vertices, codes = [], []
    for command, points in shape.segments:
        for point in points or [(0.0, 0.0)]:
            vertices.append(point)
            codes.append(_CODES.get(command, Path.CLOSEPOLY))
    return Path(vertices, codes)


def _lettering(text: str, size: int) -> Path:
    font = FontProperties(family=list(fonts()))
    return TextPath((0, 0), drawable(text).replace("$", r"\$"), size=size, prop=font)
