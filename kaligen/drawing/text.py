"""Boards for a terminal. They are plain ASCII, and read the same without their colours."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from kaligen.drawing.layout import labels
from kaligen.drawing.position import LOCKED_CODES, letter_of, position_of
from kaligen.drawing.shapes import blend
from kaligen.drawing.sprites import GOLD, KIND_COLOURS, PAPER, RIM_COLOUR, TARGET_PAPERS
from kaligen.drawing.themes import CRAFTS
from kaligen.engine.game import Game
from kaligen.engine.level import EMPTY, GAP, KNOTS, Level, Theme
from kaligen.engine.notation import SPECIAL_TEXT
from kaligen.formats.problems import printable
from kaligen.formats.replay import Replay, TurningPoint
from kaligen.wording import percent


def board_text(subject: Level | Game) -> Text:
    position = position_of(subject)
    cells = [_cell(code, None) for code in position.codes]
    for target, paper in zip(position.targets, position.papers, strict=True):
        for square, kind in target.items():
            cells[square] = _cell(position.codes[square], kind, paper)
    names = [label.name for label in labels(position)]
    lines = [Text("    " + "   ".join(names[: position.width]), "dim")]
    for row, name in enumerate(names[position.width :]):
        own = cells[row * position.width : (row + 1) * position.width]
        lines.append(Text(" ").join([Text(f"{name:>2}", "dim"), *own]))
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


def key_texts(levels: Sequence[Level]) -> Iterator[Text]:
    """The key to the boards of these levels."""
    yield from map(key_text, dict.fromkeys(level.theme for level in levels))
    if any(GAP in row for level in levels for row in level.board):
        yield Text(f"A blank is a gap, where there is no square. A level's file has {GAP} for it.")


def turning_text(replay: Replay, point: TurningPoint) -> str:
    def named(action: str) -> str:
        return "the special move" if action == SPECIAL_TEXT else action

    text = (
        f"Turning point: action {point.action:,}, {named(replay.moves[point.action - 1])}, took "
        f"the chance of winning from {percent(point.before)} to {percent(point.after)}."
    )
    if point.expected is not None and percent(point.expected) != percent(point.after):
        is_luck = point.expected - point.after >= point.before - point.expected
        opening = "That was mostly bad luck: on" if is_luck else "On"
        text += f" {opening} average it leaves {percent(point.expected)}."
    if not point.better:
        return text
    text += f" {printable(point.adviser or 'A stronger player')} would have played"
    if point.better == replay.moves[point.action - 1]:
        return f"{text} the same."
    chance = "" if point.better_chance is None else f", for {percent(point.better_chance)}"
    doubt = ", which is not shown to be better" if point.no_better else ""
    return f"{text} {named(point.better)}{chance}{doubt}."


def _cell(code: str, asked: str | None, shade: int = 0) -> Text:
    if code == GAP:
        return Text("   ")
    if code in LOCKED_CODES:
        return Text(f"[{letter_of(code)}]", f"bold {RIM_COLOUR} on {GOLD}")
    if asked is None:
        return Text(f" {code} ", _style(code))
    paper = f"{KIND_COLOURS[asked]} on {TARGET_PAPERS[shade % len(TARGET_PAPERS)]}"
    if code == EMPTY:
        return Text(f"({asked})", paper)
    return Text.assemble((code, _style(code)), (f"/{asked}", paper))


def _style(code: str) -> str:
    if code == EMPTY:
        return "dim"
    if code in KNOTS:
        return f"{blend(KIND_COLOURS.get(code.upper(), PAPER), PAPER, 0.55)} on {RIM_COLOUR}"
    return f"bold {PAPER} on {KIND_COLOURS[code]}"
