"""A report as one HTML file that needs nothing else."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FunctionLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup, escape

from kaligen.assets import asset
from kaligen.formats.problems import printable
from kaligen.report.document import (
    COMMAND,
    Block,
    Gallery,
    LaterWidget,
    Replays,
    Report,
    Section,
    Widget,
)
from kaligen.store.recognition import SIGNATURE

_JSON: dict[str, Any] = {"separators": (",", ":"), "allow_nan": False}


def page(
    report: Report,
    drawings: Mapping[str, bytes] | None = None,
    narrow: Mapping[str, bytes] | None = None,
) -> str:
    """`drawings` has each plot's SVG by its name, and `narrow` any for a small screen."""
    sections = [(each.title, each.blocks) for each in with_widgets(report).sections]
    widgets = [block for _, blocks in sections for block in blocks if isinstance(block, Widget)]
    styles = [
        asset("page.css", __package__),
        *(style for widget in widgets for style in widget.styles),
    ]
    scripts = [script for widget in widgets for script in widget.scripts]
    if any(isinstance(block, Gallery) and not block.large for block in report.blocks()):
        scripts.append(asset("boards.js", __package__))
    return fill(
        "page.html",
        __package__,
        report=report,
        sections=[(title, _runs(blocks)) for title, blocks in sections if blocks],
        images={name: _address(svg) for name, svg in (drawings or {}).items()},
        narrow={name: _address(svg) for name, svg in (narrow or {}).items()},
        styles=[Markup(style) for style in dict.fromkeys(styles)],
        scripts=[Markup(script) for script in dict.fromkeys(scripts)],
        signature=SIGNATURE,
    )


def with_widgets(report: Report) -> Report:
    """The report with its replay viewers and later widgets made, which is a page's slow part."""
    sections = [Section(each.title, list(_on_a_page(each.blocks))) for each in report.sections]
    return replace(report, sections=sections)


def fill(template: str, package: str, /, **values: Any) -> str:
    """Render a template of that package. Values are escaped; `tojson` suits a script."""
    return _templates(package).get_template(template).render(values)


def script_json(data: object) -> Markup:
    """Compact JSON for a script element, escaped so that a `</script>` in it cannot end that."""
    return htmlsafe_json_dumps(data, **_JSON)


@cache
def _templates(package: str) -> Environment:
    templates = Environment(
        loader=FunctionLoader(partial(asset, package=package)),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.policies["json.dumps_kwargs"] = _JSON
    templates.filters |= {"address": quote, "drawn": _drawn, "prose": _prose}
    return templates


def _on_a_page(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, LaterWidget):
            yield block.make()
        elif not isinstance(block, Replays):
            yield block
        elif block.games:
            yield _viewer(block)


def _viewer(replays: Replays) -> Widget:
    from kaligen.drawing.browser import replay_frames, viewer_css, viewer_js

    games = [
        {"title": printable(game.title), "frames": replay_frames(game.replay)}
        for game in replays.games
    ]
    anchors = [(place, game.anchor) for place, game in enumerate(replays.games) if game.anchor]
    return Widget(
        fill("replays.html", __package__, games=games, anchors=anchors),
        styles=[viewer_css(), asset("replays.css", __package__)],
        scripts=[viewer_js(), asset("replays.js", __package__)],
    )


def _runs(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    """Group neighbouring blocks of one kind, so that plots can stand side by side."""
    return [(kind.__name__, list(run)) for kind, run in groupby(blocks, type)]


def _address(svg: bytes) -> str:
    # A plot is an image, not inline SVG, so that its ids and styles cannot reach another plot.
    return f"data:image/svg+xml;base64,{b64encode(svg).decode('ascii')}"


def _prose(text: str) -> Markup:
    return Markup(COMMAND.sub(r"<code>\1</code>", str(escape(printable(text)))))


def _drawn(gallery: Gallery) -> list[Markup]:
    from kaligen.drawing.svg import board_svg

    return [Markup(board_svg(board.level, board.marks)) for board in gallery.boards]
