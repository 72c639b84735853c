"""The one game page. A back end is a script that defines `send`, and so answers its calls."""

from typing import Any

from kaligen.assets import asset
from kaligen.drawing.browser import viewer_css, viewer_js
from kaligen.report.page import fill

_SCRIPTS = ("rules.js", "clock.js", "squares.js", "play.js")


def page_html(**inside: Any) -> str:
    """An exported file has its `style`, `script` and `playtest` inside. A server's has none."""
    return fill("page.html", __package__, inside=inside)


def page_css() -> str:
    return f"{viewer_css()}\n{asset('play.css', __package__)}"


def page_js(*back_end: str) -> str:
    return "\n".join([viewer_js(), *(asset(name, __package__) for name in (*_SCRIPTS, *back_end))])
