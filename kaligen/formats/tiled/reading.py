"""From a map to the data of a level file."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from kaligen.caller import caller
from kaligen.engine.level import EMPTY, GAP, MAX_SIDE, TARGET_SIZES, Target
from kaligen.engine.notation import Place, places_around, square_name
from kaligen.formats.limits import MAX_PROBLEMS
from kaligen.formats.problems import FileError, FileProblem, file_error, printable, shown
from kaligen.formats.tiled import LAYERS, PIECES, TABLE, TARGETS
from kaligen.formats.tiled.layers import TILE_LAYER
from kaligen.formats.tiled.maps import MapFile, sound
from kaligen.formats.tiled.properties import PADDED, level_keys
from kaligen.formats.tiled.tiles import MEANING, Tile, tile_meant


def level_data(path: Path) -> dict[str, Any]:
    file = MapFile.read(path)
    with sound(path, "the map's properties"):
        data = level_keys(file.root, path)
    _warn_of_unread_tiles(file)
    board, targets = drawing(file)
    padded = data.pop(PADDED, None)
    # The padding changes nothing in play, so a damaged record of it is ignored.
    with suppress(ValueError, TypeError, KeyError):
        written = {(*Target(it["at"], it["pattern"]).squares(),): it for it in padded or ()}
        drawn = [(tuple(Target(**it).squares()), it) for it in targets]
        targets = [written.get(squares, it) for squares, it in drawn]
    return data | {"board": board, "targets": targets}


def drawing(file: MapFile) -> tuple[list[str], list[dict[str, Any]]]:
    """The board, and the targets in the order of their numbers."""
    numbers = {layer: file.tiles(layer) for layer in LAYERS}
    found = {layer: _tiles(file, each) for layer, each in numbers.items()}
    table = {place for place, tile in found[TABLE].items() if tile and tile.layer == TABLE}
    if not found[TABLE]:
        raise file_error(file.path, None, f"layer {TABLE} is empty, so the level has no squares")
    (top, left), (height, width) = _bounds(table or set(found[TABLE]), file.size)

    def on_board(place: Place) -> Place:
        return place[0] - top, place[1] - left

    def refuse(faults: list[tuple[str, Place, str]]) -> None:
        problems = [
            FileProblem(
                str(file.path), None, (), f"layer {layer}, {_named(at, on_board(at))}: {why}"
            )
            for layer, at, why in faults[:MAX_PROBLEMS]
        ]
        if problems:
            raise FileError(problems)

    refuse(
        [
            (layer, place, f"a stray tile: {why}{_offset_hint(file)}")
            for layer, tiles in found.items()
            for place in sorted(tiles)
            if (why := _stray(file.meaning(numbers[layer][place]), layer, place in found[TABLE]))
        ]
    )
    if max(height, width) > MAX_SIDE:
        message = f"layer {TABLE} spans {width} by {height} squares; the most is {MAX_SIDE}"
        raise file_error(file.path, None, message)
    asks, pieces = (
        {at: tile for at, tile in found[layer].items() if tile} for layer in (TARGETS, PIECES)
    )
    targets = list(_joined(asks))
    refuse([(TARGETS, min(it), _misfit(len(it))) for it in targets if len(it) not in TARGET_SIZES])
    letters = dict.fromkeys(table, EMPTY) | {at: tile.letter for at, tile in pieces.items()}
    patterns = []
    for target in targets:
        corner, size = _bounds(target)
        pattern = _rows({at: asks[at].letter for at in target}, corner, size, EMPTY)
        patterns.append({"at": square_name(*on_board(corner)), "pattern": pattern})
    return _rows(letters, (top, left), (height, width), GAP), patterns


def _warn_of_unread_tiles(file: MapFile) -> None:
    for layer in file.own_layers:
        if count := file.count_kali_tiles(layer):
            how = "" if layer.kind == TILE_LAYER else ", placed as objects"
            message = (
                f"{file.path}: layer {shown(layer.name)} has {count:,} of Kali's tiles{how}, which "
                f"the level leaves out. Only the tile layers {TABLE}, {TARGETS} and {PIECES} count"
            )
            caller().warn(printable(message))


def _tiles(file: MapFile, numbers: Mapping[Place, int]) -> dict[Place, Tile | None]:
    tiles = {number: tile_meant(file.meaning(number)) for number in set(numbers.values())}
    return {place: tiles[number] for place, number in numbers.items()}


def _bounds(places: set[Place], whole: Place = (0, 0)) -> tuple[Place, Place]:
    """The board's corner and size: the whole map if that fits, or else a box round `places`."""
    rows, columns = zip(*places, strict=True)
    top, left, bottom, right = min(rows), min(columns), max(rows) + 1, max(columns) + 1
    if min(top, left) >= 0 and bottom <= whole[0] <= MAX_SIDE and right <= whole[1] <= MAX_SIDE:
        return (0, 0), whole
    return (top, left), (bottom - top, right - left)


def _named(on_map: Place, on_board: Place) -> str:
    """A square's name for a message, with the position that Tiled's status bar shows."""
    position = f"{on_map[1]}, {on_map[0]} in Tiled"
    has_name = all(0 <= each < MAX_SIDE for each in on_board)
    return f"square {square_name(*on_board)} ({position})" if has_name else position


def _stray(meaning: object, layer: str, has_table: bool) -> str | None:
    if meaning is None:
        return f"it has no {MEANING} property. Erase it, or move it to a layer of your own"
    if (tile := tile_meant(meaning)) is None:
        allowed = "such as table, piece C, knot x or target 1 H"
        return f"its {MEANING} property is {shown(meaning)}; expected one {allowed}"
    if tile.layer != layer:
        return f"{tile.meaning} belongs in layer {tile.layer}"
    return None if has_table else f"{tile.meaning} lies in a gap, where layer {TABLE} is empty"


def _offset_hint(file: MapFile) -> str:
    """An offset is easily set by a slip of the mouse, and strands tiles at the board's edge."""
    moved = [it.name for it in file.layers if any(it.offset) and it not in file.own_layers]
    return f". Tiles are read where the Offset of layer {moved[0]} puts them" if moved else ""


def _misfit(size: int) -> str:
    if size == 1:
        return "a stray tile: it touches no target square with its number"
    return (
        f"the target there has {size} squares; expected 4 or 6. "
        "Targets that touch need different numbers, and each target just one"
    )


def _joined(asks: Mapping[Place, Tile]) -> Iterator[set[Place]]:
    unseen = set(asks)
    for start in sorted(asks, key=lambda place: (asks[place].number, place)):
        if start not in unseen:
            continue
        unseen.remove(start)
        places = [start]
        for row, column in places:
            near = places_around(row, column)
            joined = {at for at in near & unseen if asks[at].number == asks[start].number}
            unseen -= joined
            places += joined
        yield set(places)


def _rows(letters: Mapping[Place, str], corner: Place, size: Place, blank: str) -> list[str]:
    rows, columns = (range(start, start + it) for start, it in zip(corner, size, strict=True))
    return ["".join(letters.get((row, column), blank) for column in columns) for row in rows]
