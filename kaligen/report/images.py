"""A plot as PNG and SVG bytes, the same on every run."""

import io
import logging
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from kaligen.caller import caller
from kaligen.drawing.fonts import FONT, drawable, fonts, has_glyph
from kaligen.formats.problems import printable
from kaligen.report import colours
from kaligen.report.document import Plot
from kaligen.store.recognition import SIGNATURE
from kaligen.workers.forks import forked

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

HALF_WIDTH = 5.4
FULL_WIDTH = 11.2
_DPI = 130
_NO_METADATA = dict.fromkeys(["Date", "Creator", "Format", "Type"])
# Past this many marks, a scatter or a mesh is smaller as pixels.
_MOST_VECTOR_MARKS = 1500

_STYLE: dict[str, Any] = {
    "font.size": 9.5,
    "text.parse_math": False,
    "text.color": colours.INK,
    "axes.labelcolor": colours.MUTED,
    "axes.edgecolor": colours.FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": f"cycler(color={list(colours.SERIES)})",
    "grid.color": colours.GRID,
    "xtick.color": colours.FAINT,
    "xtick.labelcolor": colours.INK,
    "ytick.labelcolor": colours.INK,
    "ytick.major.size": 0,
    "lines.linewidth": 1.8,
    "lines.markersize": 4,
    "image.cmap": "cividis",
    "legend.frameon": False,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.3,
    "legend.borderaxespad": 0.1,
    # Text stays text in the page, where the browser finds a font for any script.
    "svg.fonttype": "none",
    "svg.hashsalt": "kaligen",
}


@dataclass(frozen=True)
class Image:
    png: bytes
    svg: bytes
    narrow_svg: bytes | None = None
    """A wide plot drawn again for a phone, where it would be too small to read."""


def render_all(plots: Sequence[Plot], jobs: int = 1) -> dict[str, Image]:
    """Each plot's image by its name, drawn on up to `jobs` cores."""
    if jobs < 2 or len(plots) < 2:
        return {plot.name: render(plot) for plot in plots}
    _import_matplotlib()  # before forking, so that no child has to import it again
    half = jobs // 2
    with forked(partial(render_all, plots[1::2], half)) as others:
        return render_all(plots[::2], jobs - half) | others()


def _import_matplotlib() -> None:
    # Without a writable home matplotlib manages with a temporary folder, but says so at length.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    if caller().owns_process:
        from matplotlib.artist import Artist

        # Writing the help of each artist's `set` takes a third of the import, and nobody reads it.
        setattr(Artist, "_update_set_signature_and_docstring", lambda: None)  # noqa: B010
    for module in ("style", "figure", "backends.backend_agg", "backends.backend_svg"):
        import_module(f"matplotlib.{module}")


def render(plot: Plot) -> Image:
    _import_matplotlib()
    from matplotlib import style

    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        narrow = _save(_drawn(plot, HALF_WIDTH), "svg", _NO_METADATA) if plot.wide else None
        canvas = _drawn(plot, FULL_WIDTH if plot.wide else HALF_WIDTH)
        svg = _save(canvas, "svg", _NO_METADATA)
        if _rewrite(canvas, drawable):
            _lay_out(canvas)
        return Image(_save(canvas, "png", {"Software": SIGNATURE}), svg, narrow)


def _drawn(plot: Plot, width: float) -> "Canvas":
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure as Canvas

    canvas = Canvas((width, plot.height), dpi=_DPI, layout="constrained")
    FigureCanvasAgg(canvas)
    plot.draw(canvas.add_subplot())
    _rasterize_crowds(canvas)
    _rewrite(canvas, printable)
    _lay_out(canvas)
    return canvas


def _lay_out(canvas: "Canvas") -> None:
    """Fix the layout now. It is most of a plot's cost, and each save would otherwise redo it."""
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    ConstrainedLayoutEngine(w_pad=0.06, h_pad=0.05).execute(canvas)
    canvas.set_layout_engine(None)


def _save(canvas: "Canvas", kind: str, metadata: dict[str, Any]) -> bytes:
    file = io.BytesIO()
    canvas.savefig(file, format=kind, metadata=metadata)
    return file.getvalue()


def _rasterize_crowds(canvas: "Canvas") -> None:
    import numpy as np

    for axes in canvas.axes:
        for marks in axes.collections:
            if max(np.size(marks.get_offsets()) // 2, len(marks.get_paths())) > _MOST_VECTOR_MARKS:
                marks.set_rasterized(True)
        for line in axes.lines:
            if np.size(line.get_xdata()) > _MOST_VECTOR_MARKS:
                line.set_rasterized(True)


def _rewrite(canvas: "Canvas", change: Callable[[str], str]) -> bool:
    """Apply `change` to each line of text. True if a tick changed or the font lacks a letter."""
    from matplotlib.text import Text

    def changed(text: str) -> str:
        return "\n".join(map(change, text.split("\n")))

    unusual = False
    for axis in (axis for axes in canvas.axes for axis in (axes.xaxis, axes.yaxis)):
        places = list(axis.get_majorticklocs())
        labels = axis.get_major_formatter().format_ticks(places)
        if labels != list(map(changed, labels)):
            unusual = True
            axis.set_ticks(places, list(map(changed, labels)))
    for text in canvas.findobj(Text):
        if not all(has_glyph(FONT, letter) for letter in text.get_text().replace("\n", "")):
            unusual = True
            text.set_fontfamily([*fonts(), "sans-serif"])
        text.set_text(changed(text.get_text()))
    return unusual
