"""Marks that point out squares of a drawn board."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["plain", "good", "warning", "bad"]
"""Whether something is good news or bad. Each has its colour, on a board and in a report."""


@dataclass(frozen=True)
class SquareMark:
    """A ring round some squares of a drawn board."""

    squares: Sequence[str]
    label: str = ""
    """Up to five characters fit a square."""
    tone: Tone = "plain"
    strength: float = 0
    """From 0 to 1: how deeply the squares are tinted."""
