"""The script and styles that draw boards and replays in a page. They request nothing."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from kaligen.report.board import sprites as look
from kaligen.report.board.position import LOCKED_CODES, code_names
from kaligen.report.board.themes import CRAFTS

_SCRIPTS = ("board.js", "steps.js", "viewer.js")
_EXPORTS = "drawBoard, legend, replayViewer, svg, figures, readStep, describe, ending"


def viewer_css() -> str:
    return _asset("board.css")


@cache
def viewer_js() -> str:
    """Defines the one global `Kali`."""
    return "\n".join(
        [
            "const Kali = (() => {",
            '"use strict";',
            f"const LOOK = {json.dumps(_look(), separators=(',', ':'))};",
            *map(_asset, _SCRIPTS),
            f"return {{ {_EXPORTS} }};",
            "})();",
        ]
    )


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _look() -> dict[str, Any]:
    return {
        "square": look.SQUARE,
        "rim": {"width": look.RIM, "radius": look.RIM_RADIUS, "colour": look.RIM_COLOUR},
        "label": {"size": look.LABEL_SIZE, "colour": look.LABEL_COLOUR},
        "sides": look.SIDES,
        "locked": LOCKED_CODES,
        "themes": {
            theme: {
                "names": code_names(theme),
                "knot": craft.knot,
                "sprites": {
                    name: [shape.attributes() for shape in sprite]
                    for name, sprite in look.sprites(theme).items()
                },
            }
            for theme, craft in CRAFTS.items()
        },
    }
