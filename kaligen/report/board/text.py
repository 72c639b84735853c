"""Boards for a terminal. They are plain ASCII, and read the same without their colours."""

from rich.text import Text

from kaligen.engine.game import Game
from kaligen.engine.level import EMPTY, KNOTS, Level, Theme
from kaligen.report.board.layout import labels
from kaligen.report.board.position import LOCKED_CODES, letter_of, position_of
from kaligen.report.board.shapes import blend
from kaligen.report.board.sprites import GOLD, KIND_COLOURS, PAPER, RIM_COLOUR
from kaligen.report.board.themes import CRAFTS


def board_text(subject: Level | Game) -> Text:
    position = position_of(subject)
    asks = position.asks
    names = [label.name for label in labels(position)]
    lines = [Text("    " + "   ".join(names[: position.width]), "dim")]
    for row, name in enumerate(names[position.width :]):
        squares = range(row * position.width, (row + 1) * position.width)
        cells = [_cell(position.codes[square], asks.get(square)) for square in squares]
        lines.append(Text(" ").join([Text(f"{name:>2}", "dim"), *cells]))
    return Text("\n", no_wrap=True, overflow="ignore").join(lines)


def key_text(theme: Theme) -> Text:
    """What the letters and marks of `board_text` mean."""
    craft = CRAFTS[theme]
    kinds = [(_cell(kind, None), name) for kind, name in craft.names.items()]
    knots = [
        (_cell("c", None), f"{craft.knot} with that kind's pattern"),
        (_cell("x", None), f"plain {craft.knot}"),
    ]
    targets = [
        (_cell(EMPTY, "C"), "target square that asks for C"),
        (_cell(LOCKED_CODES[0], "C"), "locked"),
        (_cell("H", "C"), "H where C is asked for"),
    ]
    return Text("\n").join(
        Text("  ").join(Text.assemble(cell, " ", meaning) for cell, meaning in line)
        for line in (kinds, knots, targets)
    )


def _cell(code: str, asked: str | None) -> Text:
    if code in LOCKED_CODES:
        return Text(f"[{letter_of(code)}]", f"bold {RIM_COLOUR} on {GOLD}")
    if asked is None:
        return Text(f" {code} ", _style(code))
    paper = f"{KIND_COLOURS[asked]} on {PAPER}"
    if code == EMPTY:
        return Text(f"({asked})", paper)
    return Text.assemble((code, _style(code)), (f"/{asked}", paper))


def _style(code: str) -> str:
    if code == EMPTY:
        return "dim"
    if code in KNOTS:
        return f"{blend(KIND_COLOURS.get(code.upper(), PAPER), PAPER, 0.55)} on {RIM_COLOUR}"
    return f"bold {PAPER} on {KIND_COLOURS[code]}"
