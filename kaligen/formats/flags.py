"""The values of `--win-rate` and `--vary`. `--set` is in `settings`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from kaligen.caller import argument
from kaligen.errors import InputError
from kaligen.formats.problems import printable, refusal
from kaligen.formats.settings import parse_value, setting_key, setting_type, warn_of_sign
from kaligen.formats.syntax.document import plain_data
from kaligen.formats.values import Choice, Number, Proportion, Ranged, Span, YesNo, tidy

Band: TypeAlias = float | str | Sequence[float]
Varied: TypeAlias = Mapping[str, Any] | Iterable[str]
"""Each setting's `(low, high)` or choices, by its key; or the texts of `--vary`."""

_FINEST_PLACES = 4


@dataclass(frozen=True)
class Vary:
    """A setting and the values that it may take. `places` is 0 for a whole one.

    One that is no number has `choices`, and `low` and `high` are then positions among them.
    """

    key: str
    low: float
    high: float
    places: int
    choices: tuple[str | bool, ...] = ()

    @property
    def whole(self) -> bool:
        return self.places == 0

    def snap(self, value: float) -> float:
        """The nearest value that the setting allows within the range."""
        return tidy(min(max(round(float(value), self.places), self.low), self.high))

    def value(self, number: float) -> Any:
        """The setting's value at a number from `low` to `high`."""
        return self.choices[round(number)] if self.choices else number

    def as_data(self) -> list[Any]:
        return [*self.choices] or [self.low, self.high]


def parse_span(keyword: str, given: Band, each: Number) -> Span[float]:
    """A point such as `20`, or a band such as `15:25` or `(15, 25)`."""
    try:
        return Ranged(each).read(_parsed(given))
    except ValueError as error:
        raise refusal(f"{argument(keyword, given)}: {error}") from None


def parse_win_rate(given: Band) -> Span[float]:
    """`0.6`, `60%` or `0.5:0.7`. A point has equal ends."""
    return parse_span("win_rate", given, Proportion())


def parse_vary(given: Varied, *, choices: bool = False) -> list[Vary]:
    """Such as `spawn.rate=1:5`, or with `choices` also `score.chain=flat,multiply`."""
    items: list[Any] = [given]
    if isinstance(given, Mapping):
        items = [{key: values} for key, values in given.items()]
    elif isinstance(given, Iterable) and not isinstance(given, str):
        items = list(given)
    varied: dict[str, Vary] = {}
    for item in items:
        try:
            key, values = _key_and_values(item)
            vary = (choices and _vary_choices(key, values)) or make_vary(key, _parsed(values))
            if varied.setdefault(vary.key, vary) is not vary:
                raise InputError(f"{vary.key} is varied twice")
        except InputError as error:
            raise InputError(f"{printable(argument('vary', item))}: {error}") from None
    return list(varied.values())


def _key_and_values(item: object) -> tuple[str, Any]:
    if isinstance(item, Mapping) and len(item) == 1:
        [(key, values)] = plain_data(item).items()
        if isinstance(values, list) and len(values) > 2 and not _has_choices(key):
            raise InputError(f"{key}: found {len(values):,} values; give its range as (low, high)")
        return key, values
    if isinstance(item, str) and "=" in item:
        key, _, values = item.partition("=")
        return key, values
    if isinstance(item, str):
        raise InputError("write KEY=LOW:HIGH, such as spawn.rate=1:5")
    raise InputError('give each setting its range, such as {"spawn.rate": (1, 5)}')


def _parsed(given: Any) -> Any:
    """A value as a file would give it. Any text in it is read as a flag's would be."""
    if isinstance(given := plain_data(given), list):
        return list(map(_parsed, given))
    return parse_value(given) if isinstance(given, str) else given


def _has_choices(key: str) -> bool:
    return isinstance(setting_type(setting_key(key)), Choice | YesNo)


def _vary_choices(key: str, values: Any) -> Vary | None:
    key = setting_key(key)
    allows = setting_type(key)
    if not isinstance(allows, Choice | YesNo):
        return None
    is_list = isinstance(values, list | tuple)
    words = values if is_list else [word.strip() for word in str(values).strip(" []").split(",")]
    try:
        read: list[Any] = [allows.read(word) for word in words if len(words) > 1]
    except ValueError as error:
        raise refusal(f"{key}: {error}") from None
    if len(choices := tuple(dict.fromkeys(read))) < 2:
        example = ",".join(allows.schema().get("enum", ("false", "true")))
        raise InputError(f"{key} is not a number: list two values or more, as {key}={example}")
    return Vary(key, 0, len(choices) - 1, 0, choices)


def make_vary(key: str, ends: Any) -> Vary:
    """From a setting's key and `[low, high]` or `low:high`, as a flag or a file gives them."""
    key = setting_key(key)
    allows = setting_type(key)
    each = allows.each if isinstance(allows, Ranged) else allows
    if not isinstance(each, Number):
        raise InputError(f"{key} is not a number, so it cannot be varied")
    try:
        low, high = Ranged(each).read(ends)
    except ValueError as error:
        raise refusal(f"{key}: {error}") from None
    if low == high:
        raise InputError(f"{key}: found only {low}; give two different ends, as LOW:HIGH")
    warn_of_sign(key, ends, [low, high])
    return Vary(key, low, high, _FINEST_PLACES if each.places is None else each.places)
