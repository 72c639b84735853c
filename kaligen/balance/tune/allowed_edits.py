"""The edits that tuning may make to a board, given what the designer wants kept."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from kaligen.balance.search.edits import Edit, apply_edits
from kaligen.balance.tune.keep import Keep
from kaligen.caller import argument
from kaligen.engine.checks import problems_of_each
from kaligen.engine.level import EMPTY, GAP, KINDS, KNOTS, PIECES, Level
from kaligen.engine.notation import Place, parse_square, square_name
from kaligen.errors import InputError

Option = tuple[Edit, ...]
"""One edit, together with the matching edits that keep the board symmetric."""

_Turn = tuple[int, ...]
"""A rotation or a reflection. It lists where each square goes, in reading order."""


def check_keep(level: Level, keep: Keep) -> None:
    for row, column in sorted(keep.squares, reverse=True):
        if row >= level.height or column >= level.width:
            last = square_name(level.height - 1, level.width - 1)
            raise InputError(
                f"{argument('keep')}: {square_name(row, column)} is off the board, "
                f"which runs from a1 to {last}"
            )
    if not any(_is_free(edit, level, keep) for edit in _single_edits(level)):
        raise InputError(f"{argument('keep')} leaves no square that may be edited")


class AllowedEdits:
    def __init__(self, original: Level, keep: Keep) -> None:
        self._keep = keep
        self._symmetries = _symmetries(original) if "symmetry" in keep.things else {}

    @property
    def is_symmetric(self) -> bool:
        return any(self._symmetries.values())

    def options(self, level: Level, made: Sequence[Edit], most: int) -> dict[Option, Level]:
        """Each allowed next option of at most `most` edits, with the valid level that it gives.

        `level` already has the edits in `made`, and none of those is changed again.
        """
        taken = {(edit.square, edit.layer) for edit in made}
        found: dict[Option, Level] = {}
        for edit in _single_edits(level):
            for option in self._with_partners(edit, level):
                if len(option) <= most and all(
                    (it.square, it.layer) not in taken and _is_free(it, level, self._keep)
                    for it in option
                ):
                    edited = apply_edits(level, option, check=False)
                    if self.keeps_symmetry(edited):
                        found[option] = edited
                        break
        checked = zip(found.items(), problems_of_each([*found.values()]), strict=True)
        return {option: edited for (option, edited), problems in checked if not problems}

    def _with_partners(self, edit: Edit, level: Level) -> list[Option]:
        """The edit alone, and with its images under each set of symmetries; shortest first."""
        row, column = parse_square(edit.square)
        asks, options = asks_of(level) if self._symmetries else {}, {(edit,): None}
        every = [turn for turns in self._symmetries.values() for turn in turns]
        for turns in filter(None, (*self._symmetries.values(), every)):
            places = [divmod(at, level.width) for at in _orbit(row * level.width + column, turns)]
            if edit.layer == "board" or all(place in asks for place in places):
                images = (Edit(square_name(*at), edit.letter, edit.layer) for at in places)
                options[tuple(it for it in images if it.before(level) != it.letter)] = None  # type: ignore[index]
        return sorted(options, key=len)

    def keeps_symmetry(self, level: Level) -> bool:
        layers = _layers(level) if self._symmetries else {}
        return all(
            _is_unmoved(layers[name], turn)
            for name, turns in self._symmetries.items()
            for turn in turns
        )


def asks_of(level: Level) -> dict[Place, str]:
    return {(row, column): kind for it in level.targets for row, column, kind in it.squares()}


def _single_edits(level: Level) -> Iterator[Edit]:
    for row, column, letter in product(
        range(level.height), range(level.width), EMPTY + PIECES + KNOTS
    ):
        if level.board[row][column] not in (GAP, letter):
            yield Edit(square_name(row, column), letter)
    for place, asked in asks_of(level).items():
        yield from (Edit(square_name(*place), kind, "target") for kind in KINDS if kind != asked)


def _is_free(edit: Edit, level: Level, keep: Keep) -> bool:
    if parse_square(edit.square) in keep.squares:
        return False
    if edit.layer == "target":
        return "targets" not in keep.things
    kept = PIECES * ("pieces" in keep.things) + KNOTS * ("knots" in keep.things)
    return edit.letter not in kept and edit.before(level) not in kept


def _layers(level: Level) -> dict[str, str]:
    """Six grids to test for symmetry: knots, pieces and targets, by kind and by place alone."""
    board, asks = "".join(level.board), asks_of(level)
    places = product(range(level.height), range(level.width))
    wanted = (
        asks.get(at, GAP if it == GAP else EMPTY) for at, it in zip(places, board, strict=True)
    )
    layers = {
        "knot kinds": "".join(it if it in KNOTS + GAP else EMPTY for it in board),
        "piece kinds": "".join(it if it in PIECES + GAP else EMPTY for it in board),
        "target kinds": "".join(wanted),
    }
    for name, letters in list(layers.items()):
        marks = "".join(it if it in EMPTY + GAP else "#" for it in letters)
        layers[name.replace("kinds", "places")] = marks
    return layers


def _symmetries(level: Level) -> dict[str, list[_Turn]]:
    """For each layer, the turns that leave it unchanged."""
    grid = np.arange(level.width * level.height).reshape(level.height, level.width)
    views = [np.rot90(side, quarters) for side in (grid, grid.T) for quarters in range(4)][1:]
    turns = [tuple(view.ravel().tolist()) for view in views if view.shape == grid.shape]
    layers = _layers(level)
    found = {
        name: [turn for turn in turns if _is_unmoved(letters, turn)]
        for name, letters in layers.items()
        if letters.strip(EMPTY + GAP)
    }
    # On a board with no knots, new ones must follow the symmetry of the targets.
    return {"knot places": found["target places"]} | found


def _is_unmoved(letters: str, turn: _Turn) -> bool:
    return "".join(map(letters.__getitem__, turn)) == letters


def _orbit(square: int, turns: Sequence[_Turn]) -> list[int]:
    squares = [square]
    for each in squares:
        squares += sorted({turn[each] for turn in turns} - set(squares))
    return sorted(squares)
