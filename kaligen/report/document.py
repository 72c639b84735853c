"""A report, described once as data. Every string in it is plain text, never markup."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    import matplotlib.axes

    from kaligen.engine.level import Level
    from kaligen.measure.intervals import Estimate

# In quotes, so that a report without plots never imports matplotlib.
Axes: TypeAlias = "matplotlib.axes.Axes"
Tone = Literal["plain", "good", "warning", "bad"]

_NUMBER = re.compile(r"[<>]?[-+]?\d[\d,.]*(%|x| |$)|-?$")


@dataclass(frozen=True)
class Finding:
    """A sentence that a reader should not miss."""

    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Cell:
    """A table cell with more than text: a tone, a player's colour, or a rate drawn as a bar."""

    text: str
    tone: Tone = "plain"
    colour: str | None = None
    bar: "Estimate | None" = None


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    title: str = ""
    note: str = ""

    def cells(self) -> list[list[Cell]]:
        return [[Cell(c) if isinstance(c, str) else c for c in row] for row in self.rows]

    def numeric(self) -> list[bool]:
        """Which columns hold numbers, and so line up on the right."""
        cells = self.cells()
        return [
            all(_NUMBER.match(row[column].text) for row in cells)
            for column in range(len(self.columns))
        ]


@dataclass(frozen=True)
class Plot:
    """`draw` fills the axes it is given, and is called only if plots are wanted."""

    name: str
    """The stem of its file under plots/."""
    title: str
    draw: Callable[[Axes], object]
    how_to_read: str
    wide: bool = False
    """Whether it takes the page's whole width, not half."""
    height: float = 3.3
    """In inches."""


@dataclass(frozen=True)
class GalleryBoard:
    level: "Level"
    title: str
    caption: str = ""


@dataclass(frozen=True)
class Gallery:
    """Drawn boards. They are on the page only."""

    boards: Sequence[GalleryBoard]


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Code:
    """Text to copy, such as a command."""

    text: str


@dataclass(frozen=True)
class Link:
    """A link to a file beside the report."""

    text: str
    path: str


@dataclass(frozen=True)
class Widget:
    """Trusted markup for the page only. Equal styles and scripts are included once."""

    html: str
    styles: Sequence[str] = ()
    scripts: Sequence[str] = ()


Block = str | Finding | Table | Plot | Gallery | Bullets | Code | Link | Widget


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str = ""
    findings: Sequence[str | Finding] = ()
    sections: Sequence[Section] = ()

    def blocks(self) -> Iterator[Block]:
        for section in self.sections:
            yield from section.blocks

    def toned_findings(self) -> list[Finding]:
        return [Finding(each) if isinstance(each, str) else each for each in self.findings]


def asset(name: str, package: str = "kaligen.report") -> str:
    """A template, style sheet or script from a package's assets folder."""
    return (files(package) / "assets" / name).read_text(encoding="utf-8")
