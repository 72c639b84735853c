"""Filling in the files that go with the engine."""

import json
from typing import Any

import jinja2

from kaligen.assets import asset
from kaligen.engine.state import STATUSES
from kaligen.formats.level_model import LevelFile
from kaligen.ship.engine.portable.interface import ERRORS
from kaligen.version import ENGINE_VERSION, __version__

STACK_BYTES = 256 * 1024
"""No call uses more of the stack."""

EXAMPLE_LEVEL = {
    "format": "kali-level/1",
    "name": "first-steps",
    "seed": 7,
    "board": ["SHCC..", "PPC..C", "......", "SS..CH", "S....C", "h....."],
    "targets": [{"at": "e4", "pattern": ["CH", "HC"]}],
    "rules": {"spawn": {"rate": 2.5}},
}


def render(name: str, **values: Any) -> str:
    template: jinja2.Template = jinja2.Template(
        asset(f"{name}.jinja", __package__),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    return template.render(
        engine=ENGINE_VERSION,
        release=__version__,
        format=LevelFile.FORMAT,
        statuses=STATUSES,
        errors=ERRORS,
        stack=STACK_BYTES // 1024,
        level=[f"{json.dumps(key)}: {json.dumps(value)}" for key, value in EXAMPLE_LEVEL.items()],
        **values,
    )
