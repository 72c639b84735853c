"""`expect`: the bands in which figures must lie, as a gate, a plan and `--expect` give them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeAlias

from pydantic import Field, create_model, model_validator

from kaligen.caller import argument
from kaligen.figures import FIGURES, SOLVED, Figure
from kaligen.formats.model import Model, check_model, match_key
from kaligen.formats.problems import refusal, shown, suggestion
from kaligen.formats.settings import parse_value
from kaligen.formats.syntax.document import Document, plain_data
from kaligen.formats.values import Number, Proportion, Ranged, Span, Words

Expected: TypeAlias = str | Mapping[str, Any] | Iterable[str | Mapping[str, Any]]
"""The texts of `--expect`, or the mappings of a plan's `expect`."""

PLAYED = tuple(name for name in FIGURES if name != SOLVED)
"""The figures that a player's games give."""


class Expect(NamedTuple):
    """One band for one figure. Without a `player`, it is for the one that the request names."""

    figure: str
    band: Span[float]
    player: str | None = None


@dataclass(frozen=True)
class _Band(Ranged):
    may_be_point: bool = False

    @property
    def allowed(self) -> str:
        return f"a band [low, high], each end {self.each.allowed}"

    def read(self, value: Any) -> Span[Any]:
        band = super().read(value)
        if band.low == band.high and not self.may_be_point:
            raise self.refuse(value, ". No number of games can show that a figure is exactly this")
        if isinstance(self.each, Proportion) and tuple(band) == (0, 1):
            raise ValueError(f"found {shown(value)}, which holds every rate and so checks nothing")
        return band

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": self.each.schema(), "minItems": 2, "maxItems": 2}


class _PathText(Words):
    def read(self, value: Any) -> Any:
        if "\0" in (text := super().read(value)):
            raise ValueError("found a NUL character, which no path can hold")
        return text


PathText = Annotated[str, _PathText()]


def _values_of(figure: Figure) -> Number:
    return Proportion() if figure.kind == "rate" else Number(-(2**53))


def band_of(figure: Figure) -> Any:
    # The solver's share of a pack is exact, so [1, 1] can ask for a win on every level.
    return Annotated[Span[float], _Band(_values_of(figure), may_be_point=figure.name == SOLVED)]


def with_figure_keys(
    name: str, base: type[Model], type_of: Callable[[Figure], Any], figures: Iterable[Figure]
) -> Any:
    """A model with an optional key for each figure."""
    keys: dict[str, Any] = {
        figure.name: (type_of(figure) | None, Field(None, description=figure.meaning))
        for figure in figures
    }
    return create_model(name, __base__=base, __module__=base.__module__, **keys)


def bands_in(model: Model) -> dict[str, Span[float]]:
    return {figure: band for figure, band in model if isinstance(band, Span)}


class _Whose(Model):
    player: PathText | None = None
    """The default is the plan's."""


if TYPE_CHECKING:
    _PlayersBands: TypeAlias = _Whose
else:
    _PlayersBands = with_figure_keys("_PlayersBands", _Whose, band_of, map(FIGURES.get, PLAYED))


class LevelExpectation(_PlayersBands):
    """Bands in which one player's figures must lie, on each level."""

    @property
    def expects(self) -> list[Expect]:
        return [Expect(figure, band, self.player) for figure, band in bands_in(self).items()]

    @model_validator(mode="after")
    def _expects_something(self) -> "LevelExpectation":
        if not self.expects:
            raise ValueError("it expects nothing: add a band, such as near_miss_rate: [0.6, 1]")
        return self


def parse_expect(given: Expected | None) -> list[Expect]:
    """Such as `greedy:win_rate=0:0.9`, or `{"player": "greedy", "win_rate": (0, 0.9)}`."""
    expects, items = [], plain_data([] if given is None else given)
    for item in items if isinstance(items, list) else [items]:
        if isinstance(item, Mapping):
            expects += check_model(Document(item, "expect"), LevelExpectation).expects
            continue
        try:
            expects.append(_from_text(item))
        except ValueError as error:
            raise refusal(f"{argument('expect', item)}: {error}") from None
    return expects


def _from_text(text: object) -> Expect:
    """A player's name may hold `=` or `:`, as `skill=0.5` and `module:function` do."""
    head, _, values = text.rpartition("=") if isinstance(text, str) else ("", "", "")
    player, _, name = head.rpartition(":")
    if not (name.strip() and values.strip()):
        raise ValueError("write [PLAYER:]FIGURE=LOW:HIGH, such as greedy:win_rate=0:0.9")
    figure = match_key(LevelExpectation, name)
    if figure is None or figure not in PLAYED:
        hint = suggestion(name, PLAYED)
        raise ValueError(f"found {shown(name)} as a figure; allowed: {', '.join(PLAYED)}{hint}")
    # As in `--win-rate`, a point stands for a small band around it.
    band = Ranged(_values_of(FIGURES[figure])).read(parse_value(values))
    return Expect(figure, band, player.strip() or None)
