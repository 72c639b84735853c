"""Each theme's names and symbols. A symbol is centred on the origin and about 60 across."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from kaligen.drawing.shapes import Sprite, circle, filled, placed, rounded, star, stroked
from kaligen.engine.level import Theme

Symbol = Callable[[str, str], Sprite]
"""Draws in one colour, the ink, on another, the paper."""


def _saw_blade(ink: str, paper: str) -> Sprite:
    return (
        filled(star(10, 31, 21, lean=0.1), ink),
        stroked(circle(0, 0, 13), paper, 2),
        filled(circle(0, 0, 5.5), paper),
    )


def _mallet(ink: str, paper: str) -> Sprite:
    upright = (
        filled(rounded(-5, -10, 5, 35, 4), ink),
        filled(rounded(-23, -28, 23, -3, 5), ink),
        stroked("M-14 -27 L-14 -4 M14 -27 L14 -4", paper, 2.4),
    )
    return placed(upright, x=-1, y=2, turn=40)


def _sandpaper(ink: str, paper: str) -> Sprite:
    grit = ((-13, -14), (1, -15), (14, -12), (-7, -3), (8, -2), (-15, 7), (-2, 9), (-11, 17))
    sheet = (
        filled("M-23 -24 L23 -24 23 7 6 24 -23 24Z", ink),
        stroked("M22 7 L6 7 6 23", paper, 2.4),
        filled("".join(circle(x, y, 2.7) for x, y in grit), paper),
    )
    return placed(sheet, turn=-8)


def _oil_drop(ink: str, paper: str) -> Sprite:
    drop = "M0 -31C6 -19 21 -5 21 9C21 21 12 29 0 29C-12 29 -21 21 -21 9C-21 -5 -6 -19 0 -31Z"
    return filled(drop, ink), stroked("M-12 8Q-12 19 -2 20.5", paper, 3.6)


def _inlay(ink: str, paper: str) -> Sprite:
    return (
        *placed([filled(star(4, 24, 10), ink)], turn=45),
        stroked(star(4, 32, 10), paper, 4),
        filled(star(4, 32, 10), ink),
    )


def _scissors(ink: str, paper: str) -> Sprite:
    return (
        filled("M-17 -31Q-1 -18 11 13 L6 15Q-15 -8 -17 -31Z", ink),
        filled("M17 -31Q1 -18 -11 13 L-6 15Q15 -8 17 -31Z", ink),
        stroked(circle(-14, 19, 8) + circle(14, 19, 8), ink, 5),
        filled(circle(0, -1, 2), paper),
    )


def _spool(ink: str, paper: str) -> Sprite:
    return (
        filled(rounded(-21, -29, 21, -20, 3) + rounded(-21, 20, 21, 29, 3), ink),
        filled("M-15 -17.5 L15 -17.5 15 17.5 -15 17.5Z", ink),
        stroked("M-15 -6 L15 -12 M-15 3 L15 -3 M-15 12 L15 6", paper, 2.2),
    )


def _needle(ink: str, paper: str) -> Sprite:
    upright = (
        filled("M0 39Q-7 0 -7 -27C-7 -39 7 -39 7 -27Q7 0 0 39Z", ink),
        stroked("M0 -29 L0 -19", paper, 4),
    )
    thread = stroked("M12 -19C-12 -36 -36 -12 -13 -3C4 4 30 2 24 17Q20 26 6 25", ink, 3.4)
    return thread, *placed(upright, turn=42)


def _iron(ink: str, paper: str) -> Sprite:
    return (
        stroked("M-8 -20 L14 -20Q22 -20 22 -12 L22 0", ink, 7),
        filled("M-30 15Q-24 -6 -2 -6 L26 -6 28 15Z", ink),
        filled(rounded(-30, 18, 28, 23, 2.5), ink),
        filled("".join(circle(x, 5, 2.6) for x in (-6, 4, 14)), paper),
    )


def _button(ink: str, paper: str) -> Sprite:
    holes = "".join(circle(x, y, 4) for x in (-7, 7) for y in (-7, 7))
    return (
        filled(circle(0, 0, 27), ink),
        stroked(circle(0, 0, 20.5), paper, 2),
        filled(holes, paper),
    )


@dataclass(frozen=True, slots=True)
class Craft:
    """What a theme calls and draws each of C, H, S, P and E."""

    names: Mapping[str, str]
    symbols: Mapping[str, Symbol]
    knot: str


CRAFTS: Mapping[Theme, Craft] = {
    "furnishing": Craft(
        {"C": "Cutting", "H": "Shaping", "S": "Sanding", "P": "Polishing", "E": "Embellishment"},
        {"C": _saw_blade, "H": _mallet, "S": _sandpaper, "P": _oil_drop, "E": _inlay},
        knot="knot",
    ),
    "tailoring": Craft(
        {"C": "Clipping", "H": "Hemming", "S": "Stitching", "P": "Pressing", "E": "Button"},
        {"C": _scissors, "H": _spool, "S": _needle, "P": _iron, "E": _button},
        knot="tangle",
    ),
}
