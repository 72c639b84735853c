"""Boards as SVG, for a file or inside a page."""

from collections.abc import Iterator
from html import escape

from kaligen.engine.game import Game
from kaligen.engine.level import Level
from kaligen.report.board.layout import (
    CAPTION_COLOUR,
    CAPTION_SIZE,
    PlacedBoard,
    Sheet,
    labels,
    placements,
    rim,
    single,
)
from kaligen.report.board.position import position_of
from kaligen.report.board.shapes import Shape
from kaligen.report.board.sprites import LABEL_COLOUR, LABEL_SIZE, PAPER, sprites

_PIXELS_A_UNIT = 0.6


def board_svg(subject: Level | Game) -> str:
    return sheet_svg(single(position_of(subject)))


def sheet_svg(sheet: Sheet) -> str:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {sheet.width} {sheet.height}"'
        f' width="{sheet.width * _PIXELS_A_UNIT:.0f}" height="{sheet.height * _PIXELS_A_UNIT:.0f}"'
        ' role="img" aria-label="Kali board" stroke-linecap="round" stroke-linejoin="round"'
        ' font-family="system-ui, DejaVu Sans, sans-serif" text-anchor="middle">',
        f"<defs>{''.join(_definitions(sheet))}</defs>",
    ]
    if sheet.has_captions:
        parts.append(f'<rect width="100%" height="100%" fill="{PAPER}"/>')
    for slot in sheet.slots:
        parts.append("".join(_board(slot)))
    return "\n".join([*parts, "</svg>\n"])


def _definitions(sheet: Sheet) -> Iterator[str]:
    used = {
        (slot.position.theme, placed.name)
        for slot in sheet.slots
        for placed in placements(slot.position)
    }
    for theme, name in sorted(used):
        yield f'<g id="{theme}-{name}">{"".join(map(_path, sprites(theme)[name]))}</g>'


def _board(slot: PlacedBoard) -> Iterator[str]:
    position = slot.position
    if slot.caption:
        yield f'<g fill="{CAPTION_COLOUR}" font-size="{CAPTION_SIZE}">'
        yield _text(slot.caption, *slot.caption_centre) + "</g>"
    yield f'<g transform="translate({slot.x} {slot.y})">{_path(rim(position))}'
    for name, x, y in placements(position):
        yield f'<use href="#{position.theme}-{name}" x="{x}" y="{y}"/>'
    yield f'<g fill="{LABEL_COLOUR}" font-size="{LABEL_SIZE}">'
    yield from (_text(*label) for label in labels(position))
    yield "</g></g>"


def _path(shape: Shape) -> str:
    attributes = " ".join(f'{name}="{value}"' for name, value in shape.attributes().items())
    return f"<path {attributes}/>"


def _text(text: str, x: int, y: int) -> str:
    return f'<text x="{x}" y="{y}" dy=".35em">{escape(text)}</text>'
