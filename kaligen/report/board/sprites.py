"""The look of the board, which the SVG, the PNG and the browser all take from here.

A sprite is what is drawn on one square, centred on the origin.
"""

from collections.abc import Mapping
from functools import cache

from kaligen.engine.level import KINDS, PIECES, Theme
from kaligen.report.board.position import LOCKED_CODES
from kaligen.report.board.shapes import Sprite, blend, circle, filled, placed, rounded, stroked
from kaligen.report.board.themes import CRAFTS, Symbol

SQUARE = 100
RIM = 42
RIM_RADIUS = 20
LABEL_SIZE = 24

# None is near gold, which is kept for locked pieces.
KIND_COLOURS = {"C": "#c8402c", "H": "#1f6cb4", "S": "#17825d", "P": "#8a45a8", "E": "#27303f"}
GOLD = "#ffcb30"
PAPER = "#fffaf0"
RIM_COLOUR = "#55341c"
LABEL_COLOUR = "#ecd3ab"
_WOODS = ("#d3a56e", "#c9985f")
_BARK = "#3a2212"
_BLACK = "#000000"

SIDES = {"top": (-1, 0), "right": (0, 1), "bottom": (1, 0), "left": (0, -1)}
"""Clockwise, each with the step in rows and columns that crosses it."""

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
    paper = blend(PAPER, colour, 0.08)
    return (
        filled(_WHOLE_SQUARE, paper),
        stroked(_WHOLE_SQUARE, blend(PAPER, _BARK, 0.25), 1.5),
        *placed(symbol(blend(paper, colour, 0.62), paper), scale=0.9),
    )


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
    for index, side in enumerate(SIDES):
        found[f"edge-{side}"] = placed([stroked("M-50 -50 L50 -50", _BARK, 6)], turn=90 * index)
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
