"""Whether a profile's fullest level fits its board, as far as arithmetic can tell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from kaligen.errors import InputError
from kaligen.formats.problems import printable
from kaligen.formats.profile import Profile
from kaligen.formats.settings import LAYOUT
from kaligen.generate.blueprint import kind_weights, most_knots

_BOARD = ("board.width", "board.height")
_TARGETS = ("targets.count", "targets.six_square_share")
_WEIGHTS = "spawn.weights"


class ImpossibleProfileError(InputError):
    """`reason` is the message without the profile's name; `settings` are the keys that clash."""

    reason = ""
    settings: tuple[str, ...] = ()


def impossible(profile: Profile, reason: str, *keys: str) -> ImpossibleProfileError:
    values = profile.settings() | {_WEIGHTS: list(dict(profile.spawn.weights).values())}
    texts = {key: str(values[key]).lower() for key in keys}
    if LAYOUT in keys:
        names = profile.board.layout.names()
        texts[LAYOUT] = names[0] if len(names) == 1 else f"a list of {len(names)}"
    clash = ", ".join(f"{key} = {text}" for key, text in texts.items())
    full_reason = f"{reason}. The settings that clash: {clash}"
    error = ImpossibleProfileError(
        printable(f"profile {profile.name} is impossible: {full_reason}")
    )
    error.reason, error.settings = full_reason, keys
    return error


@dataclass(frozen=True)
class FullestBoard:
    """The most that a profile can ask of a board of one size."""

    profile: Profile
    width: int
    height: int

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def target_size(self) -> int:
        return 6 if self.profile.targets.six_square_share.high else 4

    @property
    def target_squares(self) -> int:
        return self.profile.targets.count.high * self.target_size

    @property
    def knots(self) -> int:
        return most_knots(self.profile, self.area)

    @property
    def pieces(self) -> int:
        return self.profile.board.pieces.high

    def __str__(self) -> str:
        return f"a board of {self.width}x{self.height}"

    def check(self) -> None:
        self._check_targets()
        self._check_stock()

    def is_roomy(self) -> bool:
        """Whether the pieces and knots fit outside the targets, with room in every window."""
        spacers = (self.width // 2) * (self.height // 2)
        return self.knots + self.pieces <= self.area - self.target_squares - spacers

    def crowding(self) -> ImpossibleProfileError:
        """The error for a board that has enough squares, but where no sound start was found."""
        return crowding(self.profile, self.pieces, self.knots, str(self), _BOARD)

    def _check_targets(self) -> None:
        targets = self.profile.targets
        # Shapes of six always pack up to the area, and a shape of four fits inside one of six.
        if self.target_size == 4 and targets.shape == "rectangle":
            most = (self.width // 2) * (self.height // 2)
        else:
            most = self.area // self.target_size
        if targets.count.high > most:
            reason = (
                f"{self} holds at most {most} targets of {self.target_size} squares, "
                f"not {targets.count.high}"
            )
            if self.target_size == 6 and targets.six_square_share.low < 1:
                reason += ", and by chance every target of a level may have 6"
            shape = ["targets.shape"] if self.target_squares <= self.area else []
            raise impossible(self.profile, reason, *_BOARD, *_TARGETS, *shape)

    def _check_stock(self) -> None:
        profile, beside = self.profile, self.area - self.target_squares
        check_pieces(profile, 0, 0)
        density = ["knots.density"] if self.knots else []
        if self.knots + self.pieces >= self.area:
            reason = f"{self._stock()} leave no empty square to move to on {self}"
            raise impossible(profile, reason, *_BOARD, "board.pieces", *density)
        knots_beside = 0 if profile.knots.on_targets else self.knots
        room = f"{self} may have only {beside} squares outside its targets"
        if knots_beside > beside:
            keys = (*_BOARD, *_TARGETS, *density, "knots.on_targets")
            raise impossible(profile, f"{room}, too few for {some(self.knots, 'knot')}", *keys)
        if (embellishments := profile.board.embellishments.high) + knots_beside > beside:
            reason = (
                f"an embellishment on a target would be locked, and {room}, too few for "
                f"{some(embellishments, 'embellishment')}"
                + (f" and {some(knots_beside, 'knot')}" if knots_beside else "")
            )
            raise impossible(profile, reason, *_BOARD, "board.embellishments", *_TARGETS, *density)
        if sum(map(bool, kind_weights(profile))) == 1 and self.pieces + knots_beside > beside:
            reason = (
                f"with one kind, a piece on a target would be locked, and {room}, "
                f"too few for {self._stock()}"
            )
            raise impossible(
                profile, reason, *_BOARD, "board.pieces", *_TARGETS, *density, _WEIGHTS
            )

    def _stock(self) -> str:
        return stock_text(self.pieces, self.knots)


def check_pieces(profile: Profile, drawn_pieces: int, drawn_embellishments: int) -> None:
    pieces, embellishments = profile.board.pieces.low, profile.board.embellishments.high
    if embellishments > max(pieces, drawn_embellishments):
        reason = (
            f"embellishments count among the pieces, and a level may have {embellishments} "
            f"of them but only {some(pieces, 'piece')}"
        )
        raise impossible(profile, reason, "board.embellishments", "board.pieces")
    if not pieces and not drawn_pieces:
        raise impossible(profile, "a level needs a piece to have a legal move", "board.pieces")


def crowding(
    profile: Profile, pieces: int, knots: int, board: str, board_keys: Sequence[str]
) -> ImpossibleProfileError:
    keys = [*board_keys, "board.pieces", "targets.count"]
    if profile.board.embellishments.high:
        keys += ["board.embellishments"]
    if knots:
        keys += ["knots.density", "knots.plain_share"]
    if not all(kind_weights(profile)):
        keys += [_WEIGHTS, "targets.kinds"]
    return impossible(
        profile,
        f"no dependable way was found to put {stock_text(pieces, knots)} on {board} so that "
        "nothing is complete, no piece is locked and one can move",
        *keys,
    )


def stock_text(pieces: int, knots: int) -> str:
    return some(pieces, "piece") + (f" and {some(knots, 'knot')}" if knots else "")


def fullest_boards(profile: Profile) -> Iterator[FullestBoard]:
    """One for each board size. The smallest need not be the tightest: a larger board has more
    knots, and targets pack worse along an odd side.
    """
    sides = (range(low, high + 1) for low, high in (profile.board.width, profile.board.height))
    return (FullestBoard(profile, width, height) for width, height in product(*sides))


def some(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
