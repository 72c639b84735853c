"""Levels as `kaligen show` draws them."""

import logging
from collections.abc import Iterator, Sequence

from rich.text import Text

from kaligen import wording
from kaligen.drawing.layout import gallery, single
from kaligen.drawing.position import position_of
from kaligen.drawing.text import board_text, key_texts
from kaligen.engine.level import Level
from kaligen.formats.level_data import is_stale
from kaligen.formats.measured import figures_of
from kaligen.formats.problems import printable

PICTURE_SUFFIXES = (".png", ".svg")
MAX_BOARDS_A_PICTURE = 100


def picture(levels: Sequence[Level], suffix: str) -> str | bytes:
    """One level fills the picture; several are laid out in a grid, over their names."""
    from kaligen.drawing.svg import sheet_svg
    from kaligen.store.renewal import picture_stamp

    boards = [(level.name, position_of(level)) for level in levels]
    sheet = single(boards[0][1]) if len(boards) == 1 else gallery(boards)
    stamp = picture_stamp(levels)
    if suffix.lower() == ".svg":
        return sheet_svg(sheet, [f"<!-- {stamp} -->"])
    # Without a writable home, importing matplotlib says so at length.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    from kaligen.drawing.raster import sheet_png

    return sheet_png(sheet, stamp)


def level_texts(levels: Sequence[Level]) -> Iterator[Text]:
    for level in levels:
        yield Text(printable(level.name), "bold")
        yield Text(f"{_facts(level)}\n{_targets(level)}\n")
        yield board_text(level) + "\n"
    yield from key_texts(levels)


def _facts(level: Level) -> str:
    facts = [
        f"{level.width}x{level.height}",
        f"spawn rate {wording.setting(level.rules.spawn_rate)}",
        f"{level.spawns} spawns",
        f"seed {level.seed}",
    ]
    if level.ranks:
        facts.append(f"ranks from {' / '.join(map(wording.number, level.ranks))}")
    if level.needs:
        facts.append(f"needs {wording.listed(level.needs, len(level.needs))}")
    return printable(", ".join([*facts, *_measured(level)]))


def _targets(level: Level) -> str:
    """The targets in words, since plain text cannot show where two touching targets meet."""
    patterns = (f"{'/'.join(target.pattern)} at {target.at}" for target in level.targets)
    return f"{wording.counted(len(level.targets), 'target')}: {', '.join(patterns)}"


def _measured(level: Level) -> Iterator[str]:
    measured = figures_of(level)
    if is_stale(level):
        yield "edited since it was measured"
        return
    if measured.get("par") is not None:
        yield f"par {measured['par']}"
    if measured.get("win_rate") is not None:
        player = f" for {measured['player']}" if measured.get("player") else ""
        yield f"win rate {wording.percent(measured['win_rate'])}{player}"
