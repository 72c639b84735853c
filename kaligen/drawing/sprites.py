"""The look of the board, which the SVG, the PNG and the browser all take from here.

A sprite is what is drawn on one square, centred on the origin.
"""

from collections.abc import Mapping
from functools import cache

from kaligen.drawing.outline import Rounding
from kaligen.drawing.position import LOCKED_CODES
from kaligen.drawing.shapes import (
    Coat,
    Shape,
    Sprite,
    blend,
    circle,
    filled,
    placed,
    rounded,
    stroked,
)
from kaligen.drawing.themes import CRAFTS, Symbol
from kaligen.engine.level import KINDS, PIECES, Theme

SQUARE = 100
RIM = 42
"""The room round the squares, for the table's edge and the names of rows and columns."""
LABEL_SIZE = 23
LABEL_PLACE = 12

# No kind's colour is near gold, because gold marks a locked piece.
KIND_COLOURS = {"C": "#c8402c", "H": "#1f6cb4", "S": "#17825d", "P": "#8a45a8", "E": "#27303f"}
GOLD = "#ffcb30"
PAPER = "#fffaf0"
# Behind a sheet of boards. It differs from PAPER, or a gap would look like a target.
FLOOR = "#d9ded6"
RIM_COLOUR = "#55341c"
LABEL_COLOUR = "#87694a"  # It reads on a light page and on a dark one.
_WOODS = ("#d3a56e", "#c9985f")
_BARK = "#3a2212"
_BLACK = "#000000"

TOP_ROUNDING = Rounding(margin=0.08, outer=0.3, inner=0.62)
UNDER_SQUARES = (
    Coat(Shape((), fill=_BLACK, opacity=0.14), drop=33),
    Coat(Shape((), fill="#2e1b0e", stroke="#2e1b0e", width=17), drop=13),
    Coat(Shape((), fill="#6b4224")),
)
OVER_SQUARES = (Coat(Shape((), stroke="#6b4224", width=17)),)
"""A table top is its shadow, thickness and face, then the squares, then the edge over them."""

# A target lies within its squares, so that wood shows between two that touch.
TARGET_ROUNDING = Rounding(margin=-0.055, outer=0.18, inner=0.08)
TARGET_PAPERS = (PAPER, "#cfe2f0", "#f7d9cf", "#f5efb8")
TARGET_COATS = tuple(Coat(Shape((), paper, _BARK, 4)) for paper in TARGET_PAPERS)

_WHOLE_SQUARE = "M-50 -50 L50 -50 50 50 -50 50Z"
_TILE = rounded(-40, -42, 40, 37, 16)
_GRAIN = (
    "M-49 -37C-20 -42 10 -31 49 -36 M-49 -21C-25 -17 5 -26 49 -20 M-49 -3C-15 -9 20 3 49 -2"
    "M-49 13C-30 16 0 8 30 13 M-20 25C0 22 25 29 49 25 M-49 38C-15 33 15 42 49 37"
)
_KNOT = "M-3 -43C22 -45 44 -28 43 -2C44 24 27 44 1 43C-24 45 -45 26 -43 1C-44 -22 -26 -42 -3 -43Z"


def _table(wood: str, turn: int) -> Sprite:
    """A block of parquet."""
    return (
        filled(_WHOLE_SQUARE, wood),
        *placed([stroked(_GRAIN, blend(wood, _BARK, 0.09), 2)], turn=turn),
        stroked(_WHOLE_SQUARE, blend(_WOODS[1], _BARK, 0.25), 1.5),
    )


def _target_square(symbol: Symbol, colour: str) -> Sprite:
    return placed(symbol(blend(PAPER, colour, 0.72), PAPER), scale=0.92)


def _badge(symbol: Symbol, colour: str) -> Sprite:
    """What a target square asks for, shown over the wrong piece or knot that hides it."""
    disc = circle(0, 0, 42)
    badge = (filled(disc, PAPER), stroked(disc, colour, 5), *symbol(colour, PAPER))
    return placed(badge, x=29, y=29, scale=0.43)


def _tile(symbol: Symbol, face: str, ink: str, edge: str) -> Sprite:
    return (
        filled(rounded(-40, -34, 42, 46, 17), _BARK, opacity=0.25),
        filled(rounded(-40, -36, 40, 43, 16), edge),
        filled(_TILE, face),
        stroked(_TILE, edge, 1.5),
        stroked("M-34 -22Q-34 -36 -20 -36 L8 -36", blend(face, PAPER, 0.35), 2.5),
        *placed(symbol(ink, face), y=-2, scale=0.95),
    )


def _locked_piece(symbol: Symbol, colour: str) -> Sprite:
    # The pins say "locked" to those who cannot tell the gold.
    edge = "#9c6a00"
    pins = "".join(circle(x, y, 3.6) for x in (-29, 29) for y in (-31, 26))
    return *_tile(symbol, GOLD, blend(colour, _BLACK, 0.3), edge), filled(pins, "#6b4700")


def _knot(symbol: Symbol | None = None, colour: str = PAPER) -> Sprite:
    heart, ring = "#4a2c17", "#7a4f2b"
    outer = (filled(_KNOT, heart), stroked(_KNOT, blend(_WOODS[1], _BARK, 0.45), 4))
    rings = [
        shape
        for scale in ((0.82,) if symbol else (0.82, 0.6, 0.38, 0.16))
        for shape in placed([stroked(_KNOT, ring, 2.6 / scale)], scale=scale, turn=200 * scale)
    ]
    pattern = placed(symbol(blend(colour, PAPER, 0.5), heart), scale=0.78) if symbol else ()
    return *outer, *rings, *pattern


@cache
def sprites(theme: Theme) -> Mapping[str, Sprite]:
    """Every sprite of a theme, under the names that `layout` uses."""
    symbols = CRAFTS[theme].symbols
    found = {f"table-{index}": _table(wood, 90 * index) for index, wood in enumerate(_WOODS)}
    for kind, locked in zip(PIECES, LOCKED_CODES, strict=True):
        symbol, colour = symbols[kind], KIND_COLOURS[kind]
        found[f"on-{locked}"] = _locked_piece(symbol, colour)
        if kind in KINDS:
            found[f"on-{kind}"] = _tile(symbol, colour, PAPER, blend(colour, _BLACK, 0.4))
            found[f"on-{kind.lower()}"] = _knot(symbol, colour)
            found[f"ask-{kind}"] = _target_square(symbol, colour)
            found[f"badge-{kind}"] = _badge(symbol, colour)
        else:
            found[f"on-{kind}"] = _tile(symbol, "#eef1f7", colour, "#7d8799")
    found["on-x"] = _knot()
    return found
