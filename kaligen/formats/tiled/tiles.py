"""Our tileset. A tile means what its `kali` property says, so any art can stand in for ours."""

from importlib.resources import files
from itertools import product
from typing import NamedTuple

from kaligen.engine import level as engine
from kaligen.formats.problems import fold
from kaligen.formats.tiled import PIECES, TABLE, TARGETS

MEANING = "kali"
TILE_PIXELS = 64
COLUMNS = 8


class Tile(NamedTuple):
    layer: str
    letter: str = ""
    number: int = 0
    """For a target's tile. Tiles that touch and have the same number form one target."""

    @property
    def meaning(self) -> str:
        """Such as `table`, `piece C`, `knot x` or `target 2 H`."""
        if self.layer == PIECES:
            return f"{'knot' if self.letter in engine.KNOTS else 'piece'} {self.letter}"
        return f"target {self.number} {self.letter}" if self.layer == TARGETS else TABLE


# Maps on disk refer to the picture by these places, so a new tile must take a free one.
TILES: dict[int, Tile] = {
    **dict.fromkeys((0, 1), Tile(TABLE)),
    **{2 + place: Tile(PIECES, letter) for place, letter in enumerate(engine.PIECES)},
    **{10 + place: Tile(PIECES, letter) for place, letter in enumerate(engine.KNOTS)},
    **{
        16 + place: Tile(TARGETS, kind, number + 1)
        for place, (number, kind) in enumerate(product(range(engine.MAX_TARGETS), engine.KINDS))
    },
}
ROWS = max(TILES) // COLUMNS + 1
_BY_MEANING = {fold(tile.meaning): tile for tile in TILES.values()}


def tile_meant(meaning: object) -> Tile | None:
    return _BY_MEANING.get(fold(str(meaning)))


def picture_name(theme: engine.Theme) -> str:
    return f"kali-{theme}.png"


def picture(theme: engine.Theme) -> bytes:
    """The tileset's PNG. `drawing.tileset` draws it ahead, so every machine has the same."""
    return (files(__package__) / "assets" / picture_name(theme)).read_bytes()
