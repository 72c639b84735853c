"""A report, described once as data. Every string in it is plain text, never markup."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile
from typing import TYPE_CHECKING, TypeAlias

from kaligen.drawing.marks import SquareMark, Tone

if TYPE_CHECKING:
    import matplotlib.axes

    from kaligen.engine.level import Level
    from kaligen.formats.replay import Replay
    from kaligen.measure.intervals import Estimate

# The type is in quotes, so that a report without plots never imports matplotlib.
Axes: TypeAlias = "matplotlib.axes.Axes"

_NUMBER = re.compile(r"[<>]?[-+]?\d[\d,.]*(%|x| |$)|-?$")
COMMAND = re.compile(r"`(kaligen [a-z][\w -]*)`")
"""A command within a sentence, which is set as code. Any other backtick may be a user's text."""


@dataclass(frozen=True)
class Mention:
    """A level's name within a text. On a page with the table of levels, it opens that level."""

    text: str
    source: int
    """The source's place in the run, from 0."""
    index: int


@dataclass(frozen=True)
class Finding:
    """A sentence that a reader should not miss."""

    text: str
    tone: Tone = "plain"
    mentions: Sequence[Mention] = field(default=(), compare=False)

    def parts(self) -> list[str | Mention]:
        """The text, split at the levels that it mentions. Each mention is used once, in order."""
        waiting: dict[str, list[Mention]] = {}
        for mention in self.mentions:
            waiting.setdefault(mention.text, []).append(mention)
        names = "|".join(map(re.escape, sorted(filter(None, waiting), key=len, reverse=True)))
        if not names:
            return [self.text]
        # Match whole names only. A level called 1 must not match in 1,200 or 1%, nor a count at
        # the start of the text.
        whole = rf"(?:(?<=[ (])|^(?!\d))({names})(?=(?:'s)?[,.;:)]*(?: |$))"
        pieces = re.split(whole, self.text)
        return [
            waiting[piece].pop(0) if index % 2 and waiting[piece] else piece
            for index, piece in enumerate(pieces)
        ]


@dataclass(frozen=True)
class PageLink:
    """A link to a place on the report's page, such as a game in the viewer."""

    text: str
    anchor: str


@dataclass(frozen=True)
class Cell:
    """A table cell with more than text: a tone, a player's colour, or a rate drawn as a bar."""

    text: str
    tone: Tone = "plain"
    colour: str | None = None
    bar: "Estimate | None" = None
    mention: Mention | None = field(default=None, compare=False)
    """The level that the whole cell names."""
    links: Sequence[PageLink] = ()
    """They take the place of the text, wherever there is a page to go to."""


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

    def name_column(self) -> int | None:
        """The column that names the rows: the most varied text column before the figures."""
        numeric, cells = self.numeric(), self.cells()
        after_numbering = dropwhile(numeric.__getitem__, range(len(numeric)))
        words = list(takewhile(lambda column: not numeric[column], after_numbering))
        if not words or words[-1] == len(numeric) - 1:
            return None
        return max(words, key=lambda column: len({row[column].text for row in cells}))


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
    marks: Sequence[SquareMark] = ()


@dataclass(frozen=True)
class Gallery:
    """Pictures of boards. Only the HTML page shows them."""

    boards: Sequence[GalleryBoard]
    large: bool = False
    """Whether to draw them large enough to read each square."""


@dataclass(frozen=True)
class ShownReplay:
    replay: "Replay"
    title: str
    anchor: str = ""
    """A `PageLink` to it opens this game."""


@dataclass(frozen=True)
class Replays:
    """The replay viewer, with a choice among these games. Only the HTML page shows it."""

    games: Sequence[ShownReplay]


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
    """Markup that goes into the HTML page unescaped. Equal styles and scripts are included once."""

    html: str
    styles: Sequence[str] = ()
    scripts: Sequence[str] = ()


@dataclass(frozen=True)
class LaterWidget:
    """A widget that is slow to make, so it is made only for a page, while the plots are drawn."""

    make: Callable[[], Widget]


Block = (
    str | Finding | Table | Plot | Gallery | Replays | Bullets | Code | Link | Widget | LaterWidget
)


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
