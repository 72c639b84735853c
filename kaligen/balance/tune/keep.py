"""The value of `--keep`: what the edits of a board must leave as it is."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

from kaligen.caller import argument
from kaligen.engine.notation import Place, parse_square, square_name
from kaligen.errors import InputError
from kaligen.formats.problems import refusal, shown, suggestion

_THINGS = ("targets", "knots", "pieces", "symmetry")


@dataclass(frozen=True)
class Keep:
    things: frozenset[str] = frozenset()
    squares: frozenset[Place] = frozenset()

    def as_data(self) -> list[str]:
        return [*sorted(self.things), *(square_name(*place) for place in sorted(self.squares))]


def parse_keep(texts: Iterable[str]) -> Keep:
    """Read texts such as `targets` and `knots,a1,c3:e5`."""
    things, squares = set(), set[Place]()
    for word in (part.strip().lower() for text in texts for part in text.split(",")):
        if word in _THINGS:
            things.add(word)
            continue
        try:
            rows, columns = zip(*map(parse_square, word.split(":", 1)), strict=True)
        except InputError:
            raise refusal(
                f"{argument('keep')}: found {shown(word)}; allowed: {', '.join(_THINGS)}, a square "
                f"such as c3, or a block such as c3:e5{suggestion(word, _THINGS)}"
            ) from None
        down, across = (range(min(ends), max(ends) + 1) for ends in (rows, columns))
        squares.update(product(down, across))
    return Keep(frozenset(things), frozenset(squares))
