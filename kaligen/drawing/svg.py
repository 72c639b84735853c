"""Boards as SVG, for a file or inside a page."""

from collections.abc import Iterator, Sequence
from html import escape

from kaligen.drawing.layout import (
    CAPTION_COLOUR,
    Placed,
    PlacedBoard,
    Sheet,
    centre,
    layers,
    outline_round,
    single,
)
from kaligen.drawing.marks import SquareMark, Tone
from kaligen.drawing.outline import Rounding
from kaligen.drawing.position import position_of, square_number
from kaligen.drawing.shapes import Shape, filled, rounded, stroked
from kaligen.drawing.sprites import FLOOR, LABEL_COLOUR, LABEL_SIZE, PAPER, sprites
from kaligen.engine.game import Game
from kaligen.engine.level import Level
from kaligen.formats.problems import printable

_PIXELS_A_UNIT = 0.6
_MARK_COLOURS: dict[Tone, str] = {
    "plain": "#0a58ff",
    "good": "#0b7a3b",
    "warning": "#b45f00",
    "bad": "#c4161c",
}
_MARK_ROUNDING = Rounding(margin=-0.04, outer=0.18, inner=0.08)
_TAG_SIZE = 30


def board_svg(subject: Level | Game, marks: Sequence[SquareMark] = ()) -> str:
    position = position_of(subject)
    # All the tags come last, so that no outline crosses one.
    over = [part for draw in (_ring, _tag) for mark in marks for part in draw(mark, position.width)]
    return sheet_svg(single(position), over)


def sheet_svg(sheet: Sheet, over: Sequence[str] = ()) -> str:
    """`over` is markup to draw last."""
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {sheet.width} {sheet.height}"'
        f' width="{sheet.width * _PIXELS_A_UNIT:.0f}" height="{sheet.height * _PIXELS_A_UNIT:.0f}"'
        ' role="img" aria-label="Kali board" stroke-linecap="round" stroke-linejoin="round"'
        ' font-family="system-ui, DejaVu Sans, sans-serif" text-anchor="middle">',
        f"<defs>{''.join(_definitions(sheet))}</defs>",
    ]
    if sheet.has_captions:
        parts.append(f'<rect width="100%" height="100%" fill="{FLOOR}"/>')
    for slot in sheet.slots:
        parts.append("".join(_board(sheet, slot)))
    return "\n".join([*parts, *over, "</svg>\n"])


def _definitions(sheet: Sheet) -> Iterator[str]:
    used = {
        (slot.position.theme, layer.name)
        for slot in sheet.slots
        for layer in layers(slot.position)
        if isinstance(layer, Placed)
    }
    for theme, name in sorted(used):
        yield f'<g id="{theme}-{name}">{"".join(map(_path, sprites(theme)[name]))}</g>'


def _board(sheet: Sheet, slot: PlacedBoard) -> Iterator[str]:
    position = slot.position
    if slot.caption:
        yield f'<g fill="{CAPTION_COLOUR}" font-size="{sheet.caption_size}">'
        yield _text(slot.caption, *slot.caption_centre) + "</g>"
    yield f'<g transform="translate({slot.x} {slot.y})">'
    for layer in layers(position):
        if isinstance(layer, Shape):
            yield _path(layer)
        else:
            yield f'<use href="#{position.theme}-{layer.name}" x="{layer.x}" y="{layer.y}"/>'
    yield f'<g fill="{LABEL_COLOUR}" font-size="{LABEL_SIZE}">'
    yield from (_text(*label) for label in sheet.labels(position))
    yield "</g></g>"


def _ring(mark: SquareMark, width: int) -> Iterator[str]:
    squares = tuple(square_number(name, width) for name in mark.squares)
    path, colour = outline_round(squares, width, _MARK_ROUNDING), _MARK_COLOURS[mark.tone]
    tint = filled(path, colour, 0.45 * min(max(mark.strength, 0), 1))
    yield "".join(map(_path, (tint, stroked(path, PAPER, 12), stroked(path, colour, 7))))


def _tag(mark: SquareMark, width: int) -> Iterator[str]:
    if not mark.label or not mark.squares:
        return
    label = printable(mark.label)
    size = min(_TAG_SIZE, max(_TAG_SIZE * 4 // len(label), 20))
    length = 16 + round(0.66 * size * len(label))
    squares = [square_number(name, width) for name in mark.squares]
    # One square's tag is at its top, and a target's at its foot, since a square may have both.
    x, y = centre(max(squares), width)
    left, y = (x - 50, y - 34) if len(squares) == 1 else (x + 50 - length, y + 34)
    box = rounded(left, y - 18, left + length, y + 18, 10)
    yield _path(stroked(box, PAPER, 5)) + _path(filled(box, _MARK_COLOURS[mark.tone]))
    text = _text(label, left + length // 2, y)
    yield f'<g fill="#ffffff" font-size="{size}" font-weight="700">{text}</g>'


def _path(shape: Shape) -> str:
    attributes = " ".join(f'{name}="{value}"' for name, value in shape.attributes().items())
    return f"<path {attributes}/>"


def _text(text: str, x: int, y: int) -> str:
    return f'<text x="{x}" y="{y}" dy=".35em">{escape(text)}</text>'
