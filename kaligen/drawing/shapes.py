"""Vector shapes, in the few path commands that both SVG and matplotlib can draw."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

Vertex = tuple[float, float]
Segment = tuple[str, tuple[Vertex, ...]]
"""One of SVG's absolute commands M, L, Q, C and Z, with its points."""

# How far a cubic curve's handles reach to follow a quarter of a circle.
_HANDLE = 0.5523


@dataclass(frozen=True, slots=True)
class Shape:
    """A filled or stroked outline. Strokes have round ends and corners."""

    segments: tuple[Segment, ...]
    fill: str | None = None
    stroke: str | None = None
    width: float = 0
    opacity: float = 1

    def attributes(self) -> dict[str, str]:
        """As an SVG `path` element has them."""
        outline = "".join(
            command + " ".join(f"{round(value, 1):g}" for point in points for value in point)
            for command, points in self.segments
        )
        attributes = {"d": outline, "fill": self.fill or "none"}
        if self.stroke:
            attributes |= {"stroke": self.stroke, "stroke-width": f"{round(self.width, 1):g}"}
        if self.opacity < 1:
            attributes["opacity"] = f"{self.opacity:g}"
        return attributes


Sprite = tuple[Shape, ...]


@dataclass(frozen=True, slots=True)
class Coat:
    """One layer of paint for any outline: the colours of `style`, shifted down by `drop`."""

    style: Shape
    drop: int = 0

    def on(self, outline: str) -> Shape:
        return placed([replace(self.style, segments=tuple(_parse(outline)))], y=self.drop)[0]

    def attributes(self) -> dict[str, str]:
        """As an SVG `path` element has them, with `d` left empty."""
        return self.style.attributes() | {"transform": f"translate(0 {self.drop})"}


def filled(outline: str, colour: str, opacity: float = 1) -> Shape:
    return Shape(tuple(_parse(outline)), fill=colour, opacity=opacity)


def stroked(outline: str, colour: str, width: float, opacity: float = 1) -> Shape:
    return Shape(tuple(_parse(outline)), stroke=colour, width=width, opacity=opacity)


def _parse(outline: str) -> Iterator[Segment]:
    for command, text in re.findall(r"([MLQCZ])([^MLQCZ]*)", outline):
        numbers = [float(number) for number in text.split()]
        points = tuple(zip(numbers[::2], numbers[1::2], strict=True))
        if command == "L":
            yield from ((command, (point,)) for point in points)
        else:
            yield command, points


def placed(
    shapes: Iterable[Shape], x: float = 0, y: float = 0, scale: float = 1, turn: float = 0
) -> Sprite:
    """The shapes turned clockwise by degrees and scaled about the origin, then moved."""
    factor = scale * complex(math.cos(math.radians(turn)), math.sin(math.radians(turn)))

    def move(point: Vertex) -> Vertex:
        moved = complex(*point) * factor + complex(x, y)
        return moved.real, moved.imag

    return tuple(
        replace(
            shape,
            segments=tuple((name, tuple(map(move, points))) for name, points in shape.segments),
            width=shape.width * scale,
        )
        for shape in shapes
    )


def rounded(left: float, top: float, right: float, bottom: float, radius: float) -> str:
    """The outline of a rectangle with round corners."""
    near = radius * (1 - _HANDLE)
    return (
        f"M{left + radius} {top} L{right - radius} {top}"
        f"C{right - near} {top} {right} {top + near} {right} {top + radius}"
        f"L{right} {bottom - radius}"
        f"C{right} {bottom - near} {right - near} {bottom} {right - radius} {bottom}"
        f"L{left + radius} {bottom}"
        f"C{left + near} {bottom} {left} {bottom - near} {left} {bottom - radius}"
        f"L{left} {top + radius}"
        f"C{left} {top + near} {left + near} {top} {left + radius} {top}Z"
    )


def circle(x: float, y: float, radius: float) -> str:
    reach = radius * _HANDLE
    left, top, right, bottom = x - radius, y - radius, x + radius, y + radius
    return (
        f"M{x} {top}C{x + reach} {top} {right} {y - reach} {right} {y}"
        f"C{right} {y + reach} {x + reach} {bottom} {x} {bottom}"
        f"C{x - reach} {bottom} {left} {y + reach} {left} {y}"
        f"C{left} {y - reach} {x - reach} {top} {x} {top}Z"
    )


def star(points: int, outer: float, inner: float, lean: float = 0.5) -> str:
    """A star about the origin. Each notch lies `lean` of the way to the next point."""
    corners = []
    for index in range(points):
        for radius, step in ((outer, index), (inner, index + lean)):
            angle = math.tau * step / points
            corners.append(f"{radius * math.sin(angle):.2f} {-radius * math.cos(angle):.2f}")
    return f"M{corners[0]} L{' '.join(corners[1:])}Z"


def blend(colour: str, other: str, share: float) -> str:
    """`colour` with that share of `other` mixed in."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(ours + (theirs - ours) * share) for ours, theirs in pairs).hex()
