"""How a notebook comes to draw levels and games, although the engine knows nothing of pictures."""

from collections.abc import Callable
from typing import Any

draw: Callable[[Any], str | None] | None = None
"""Draws a level or a game as SVG. `kaligen/__init__.py` sets it."""


class Displayed:
    """Shows as its board wherever IPython's rich display is understood."""

    __slots__ = ()

    def _repr_svg_(self) -> str | None:
        return draw(self) if draw else None
