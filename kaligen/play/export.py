"""A playtest in one file: the game page, with the engine and the levels inside."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from markupsafe import Markup

from kaligen.drawing.browser import board_data
from kaligen.drawing.position import LOCKED_CODES
from kaligen.engine.level import PIECES
from kaligen.errors import InputError
from kaligen.formats.level_data import content_hash, is_stale, level_to_data
from kaligen.formats.problems import printable, refusal
from kaligen.formats.replay_model import REPLAY_FORMAT
from kaligen.generate.sources import Source
from kaligen.play.page import page_css, page_html, page_js
from kaligen.play.page_state import level_facts
from kaligen.play.starts import Start, level_starts
from kaligen.report.page import script_json
from kaligen.ship.engine.javascript import javascript_module
from kaligen.ship.levels import shipped
from kaligen.store.output import Output
from kaligen.version import ENGINE_VERSION

MAX_LEVELS = 1000


def export_playtest(
    sources: Sequence[Source], game_seed: int | None, path: Path, *, helps: bool, force: bool
) -> int:
    """Write the page. Gives the number of its levels."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise refusal(f"--export {path}: the name must end in .html")
    if (count := sum(map(len, sources))) > MAX_LEVELS:
        limit = f"{count:,} levels are more than the {MAX_LEVELS:,} that a playtest holds"
        raise InputError(f"{limit}. Choose some with --level")
    with Output(force) as output:
        file = output.file(path)
        file.write(playtest_page(level_starts(sources, game_seed), path.name, helps=helps))
    return count


def playtest_page(starts: Sequence[Start], file_name: str, *, helps: bool = True) -> str:
    playtest = {
        "id": _identity(starts, file_name, helps),
        "help": helps,
        "format": REPLAY_FORMAT,
        "locks": dict(zip(PIECES, LOCKED_CODES, strict=True)),
        "levels": [_level_entry(start) for start in starts],
    }
    # The engine's names stay inside a function, where they cannot meet the page's.
    engine = javascript_module().rpartition("\nexport ")[0]
    script = f"const Game = await (async () => {{\n{engine}\nreturn Game;\n}})();\n"
    script += page_js("shelf.js", "playtest.js", "tester.js")
    return page_html(
        style=Markup(page_css()), script=Markup(script), playtest=script_json(playtest)
    )


def _level_entry(start: Start) -> dict[str, Any]:
    # An edited level is worth testing before it is measured again, so only its figures go.
    # The page has no use for `meta`, which may be large or private.
    measured = None if is_stale(start.level) else start.level.measured
    level = shipped(replace(start.level, measured=measured, meta=None))
    return {
        "data": level_to_data(level),
        "label": printable(level.name),
        "seed": start.seed,
        "facts": level_facts(level),
        "board": board_data(level),
    }


def _identity(starts: Sequence[Start], file_name: str, helps: bool) -> str:
    """Names the playtest in a browser's storage. Mending a lesson's words does not change it."""
    levels = [(start.level.name, content_hash(start.level), start.seed) for start in starts]
    text = json.dumps([ENGINE_VERSION, file_name, helps, levels])
    return hashlib.sha256(text.encode("ascii")).hexdigest()[:16]
