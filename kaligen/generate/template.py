"""What a layout, a symmetry and a spacing settle about a board, before any chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.level import EMPTY, GAP, KNOTS, MAX_SIDE, MAX_TARGETS, PIECES
from kaligen.engine.notation import Place, square_name
from kaligen.engine.records import LEVEL_RECORD
from kaligen.formats.layout import ANY_KNOT, DIGITS, STARTS_EMPTY, BoardLayout, places_of
from kaligen.formats.profile import Profile
from kaligen.formats.settings import LAYOUT
from kaligen.generate.blueprint import most_knots, target_sizes
from kaligen.generate.feasibility import (
    ImpossibleProfileError,
    check_pieces,
    crowding,
    fullest_boards,
    impossible,
    some,
    stock_text,
)
from kaligen.generate.packing import TargetRoom, find_packing
from kaligen.generate.shapes import FLIPS, TargetShape, flipped

# The bits of `marks`.
FOR_TARGETS, FOR_A_KNOT, PINNED = 1, 2, 4

TEMPLATE_RECORD = np.dtype(
    [
        ("level", LEVEL_RECORD),  # the gaps, pieces, knots and targets that are drawn
        ("width", "i8"),
        ("height", "i8"),
        ("marks", "u1", (MAX_SIDE, MAX_SIDE)),
        # Both are indexed by the number of targets asked for. They give the nearest number that the
        # symmetry allows, and one way to fit the targets that are not drawn.
        ("target_counts", "i8", (MAX_TARGETS + 1,)),
        ("packings", "u1", (MAX_TARGETS + 1, MAX_SIDE, MAX_SIDE)),
    ],
    align=True,
)

_EMBELLISHMENT = PIECES[-1]
_SYMMETRY, _SPACING = "board.symmetry", "targets.spacing"


@dataclass(frozen=True)
class Template:
    """One of a profile's layouts or, if it has none, a blank board of one of its sizes.

    Its properties raise ImpossibleProfileError if the profile asks for more than fits.
    """

    profile: Profile
    layout: BoardLayout

    def __str__(self) -> str:
        if not self.profile.board.layout:
            return f"a board of {self.layout.width}x{self.layout.height}"
        return "the layout" if self.layout.name == "drawn" else f"the layout {self.layout.name}"

    @cached_property
    def targets(self) -> list[TargetShape]:
        """Those drawn, and then the images that the symmetry adds to them."""
        targets = self.layout.targets()
        # A target may lie under a drawn piece, as long as its pattern does not lock it.
        allowed = self._places(EMPTY + STARTS_EMPTY + PIECES.replace(_EMBELLISHMENT, ""))
        for drawn in self.layout.targets():
            for image in self._images(drawn):
                if image not in targets:
                    if blocked := image - allowed.difference(*targets):
                        raise self._no_image("target", min(drawn), min(blocked))
                    targets.append(image)
        if len(targets) > MAX_TARGETS:
            reason = f"{self} and its images have {len(targets)} targets, not {MAX_TARGETS} or less"
            raise impossible(self.profile, reason, LAYOUT, _SYMMETRY)
        for one, other in combinations(targets, 2):
            if self._near(one) & other:
                reason = (
                    f"in {self}, the targets at {square_name(*min(one))} and "
                    f"{square_name(*min(other))} lie closer together than the spacing allows"
                )
                raise impossible(self.profile, reason, *self._keys())
        return targets

    @cached_property
    def knots(self) -> frozenset[Place]:
        """The squares of those drawn, and of their images."""
        drawn = self._places(KNOTS + ANY_KNOT)
        allowed = drawn | self._places(EMPTY)
        for place in sorted(drawn):
            for image in self._images(frozenset([place])):
                if not image <= allowed:
                    raise self._no_image("knot", place, min(image))
        return drawn.union(*self._images(drawn))

    @cached_property
    def record(self) -> NDArray[np.void]:
        """An array of one TEMPLATE_RECORD."""
        record = np.zeros(1, TEMPLATE_RECORD)
        level, marks = record["level"], record["marks"][0]
        record["width"] = level["width"] = self.layout.width
        record["height"] = level["height"] = self.layout.height
        for row, column in self._places(GAP + PIECES + KNOTS):
            level["letters"][0, row, column] = ord(self.layout.rows[row][column])
        level["target_count"] = len(self.targets)
        _number(level["target"][0], self.targets)
        for mark, places in (
            (FOR_TARGETS, self._room.squares),
            (FOR_A_KNOT, self.knots - self._places(KNOTS)),
            (PINNED, self.knots | self._places(STARTS_EMPTY + PIECES)),
        ):
            for place in places:
                marks[place] |= mark
        fewest, most = self.profile.targets.count
        for asked in range(most, fewest - 1, -1):
            record["target_counts"][0, asked], packing = self._nearest_packing(asked)
            _number(record["packings"][0, asked], packing)
        self._check_stock(int(record["target_counts"].max()))
        return record

    def crowding(self) -> ImpossibleProfileError:
        """The error for a template that has enough squares, but where no sound start was found."""
        from kaligen.engine.stepping import find_complete

        grids = np.zeros((1, MAX_SIDE, MAX_SIDE), np.uint8)
        find_complete(np.array([self.record["level"][0]], LEVEL_RECORD), grids)
        if squares := ", ".join(square_name(*place) for place in np.argwhere(grids[0]).tolist()):
            reason = f"in {self}, a group is already complete on {squares}"
            return impossible(self.profile, reason, LAYOUT)
        return crowding(self.profile, *self._most_stock(), str(self), self._keys())

    @cached_property
    def _room(self) -> TargetRoom:
        settings = self.profile.targets
        squares = (self._places(EMPTY) - self.knots).difference(*map(self._near, self.targets))
        return TargetRoom(
            self.layout.width,
            self.layout.height,
            squares.intersection(*self._images(squares)),
            FLIPS[self.profile.board.symmetry],
            settings.spacing,
            target_sizes(self.profile),
            settings.shape == "free",
        )

    def _nearest_packing(self, asked: int) -> tuple[int, tuple[TargetShape, ...]]:
        """The number of targets nearest to `asked` that fits, and one way to fit those not drawn.

        A symmetry places targets in twos or fours, so the number may be off by one or by three.
        """
        drawn, slack = len(self.targets), len(self._room.flips)
        if asked <= drawn:
            return drawn, ()
        counts = range(max(asked - slack, drawn, 1), min(asked + slack, MAX_TARGETS) + 1)
        for count in sorted(counts, key=lambda count: abs(count - asked)):
            if (packing := find_packing(self._room, count - drawn)) is not None:
                return count, packing
        sizes = " or ".join(map(str, self._room.sizes))
        reason = f"no way was found to fit {some(asked, 'target')} of {sizes} squares on {self}"
        keys = [*self._keys(), "targets.count"]
        keys += ["targets.six_square_share"] if self._room.sizes == (6,) else []
        keys += [] if self._room.free_shapes else ["targets.shape"]
        raise impossible(self.profile, reason + (f", which draws {drawn}" if drawn else ""), *keys)

    def _most_stock(self) -> tuple[int, int]:
        """The most pieces and knots of a level, with those drawn."""
        board, area = self.profile.board, self.layout.width * self.layout.height
        added = max(0, board.embellishments.high - len(self._places(_EMBELLISHMENT)))
        knots = most_knots(self.profile, area - len(self._places(GAP)))
        return max(board.pieces.high, len(self._places(PIECES)) + added), max(
            knots, len(self.knots)
        )

    def _check_stock(self, target_count: int) -> None:
        profile, drawn = self.profile, len(self._places(PIECES))
        check_pieces(profile, drawn, len(self._places(_EMBELLISHMENT)))
        pieces, knots = self._most_stock()
        open_squares = self._places(EMPTY + DIGITS) - self.knots
        added_knots = knots - len(self.knots)
        added_targets = (target_count - len(self.targets)) * self._room.sizes[0]
        beside = len(open_squares.difference(*self.targets)) - added_targets
        if added_knots > beside and not profile.knots.on_targets:
            most = some(len(self.knots) + beside, "knot")
            reason = f"{self} has room for {most} outside its targets, not for {knots}"
            keys = ("targets.count", "knots.density", "knots.on_targets")
            raise impossible(profile, reason, *self._keys(), *keys)
        # A symmetry may round the number of knots down, so only the fewest are counted here. A
        # close case is left to the generator's trial.
        fewest_knots = max(0, added_knots - len(self._room.flips))
        room = len(open_squares) - (0 if self._places(STARTS_EMPTY) else 1)
        if pieces - drawn + fewest_knots > room:
            reason = (
                f"{self} has room for {room + drawn + len(self.knots)} pieces and knots with an "
                f"empty square to move to, not for {stock_text(pieces, knots)}"
            )
            density = ["knots.density"] if added_knots else []
            raise impossible(profile, reason, *self._size_keys(), "board.pieces", *density)

    def _places(self, letters: str) -> frozenset[Place]:
        return places_of(self.layout.rows, letters)

    def _images(self, squares: frozenset[Place]) -> list[frozenset[Place]]:
        flips = FLIPS[self.profile.board.symmetry]
        return [flipped(squares, flip, self.layout.width, self.layout.height) for flip in flips]

    def _near(self, target: TargetShape) -> set[Place]:
        steps = range(-self.profile.targets.spacing, self.profile.targets.spacing + 1)
        return {(r + down, c + across) for (r, c), down, across in product(target, steps, steps)}

    def _size_keys(self) -> list[str]:
        return [LAYOUT] if self.profile.board.layout else ["board.width", "board.height"]

    def _keys(self) -> list[str]:
        used = {
            _SYMMETRY: FLIPS[self.profile.board.symmetry],
            _SPACING: self.profile.targets.spacing,
        }
        return self._size_keys() + [key for key, value in used.items() if value]

    def _no_image(self, thing: str, place: Place, blocked: Place) -> ImpossibleProfileError:
        letter = self.layout.rows[blocked[0]][blocked[1]]
        holds = "another target's image" if letter == EMPTY else letter
        reason = (
            f"{self} lacks the symmetry: the image of its {thing} at {square_name(*place)} needs "
            f"{square_name(*blocked)}, which has {holds}"
        )
        return impossible(self.profile, reason, LAYOUT, _SYMMETRY)


def templates_of(profile: Profile) -> tuple[Template, ...]:
    """One for each layout, or else for each board size, in the order that the kernels expect."""
    if given := profile.board.layout:
        layouts = [
            BoardLayout(name, it.rows) for name, it in zip(given.names(), given, strict=True)
        ]
    else:
        sizes = fullest_boards(profile)
        layouts = [BoardLayout("", (EMPTY * size.width,) * size.height) for size in sizes]
    return tuple(Template(profile, layout) for layout in layouts)


def template_records(templates: Sequence[Template]) -> NDArray[np.void]:
    """The kernels need at least one record, so a profile without templates gets a blank one."""
    records = np.zeros(max(len(templates), 1), TEMPLATE_RECORD)
    for index, template in enumerate(templates):
        records[index] = template.record[0]
    return records


def _number(grid: NDArray[np.uint8], targets: Sequence[TargetShape]) -> None:
    for number, target in enumerate(targets, 1):
        for place in target:
            grid[place] = number
