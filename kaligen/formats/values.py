"""The types of our keys. Each reads a value as people write it, and says what it allows.

A model uses them as `Annotated[int, Whole(1, 16)]`, or through the aliases at the end.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

from pydantic_core import core_schema

from kaligen.engine.seeds import Seed, normal_seed
from kaligen.formats.limits import MAX_NAME_LENGTH, MAX_NESTING
from kaligen.formats.problems import TOO_DEEP, fold, shown, suggestion
from kaligen.formats.syntax.json_text import NUMBER
from kaligen.formats.syntax.yaml_text import Word

Amount = TypeVar("Amount", int, float)

_DECIMAL = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]{1,3})?", re.IGNORECASE)
_THOUSAND_OR_NOT = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
_POINT_THOUSAND = re.compile(r"([1-9][0-9]{0,2})\.000")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([_ \u00a0\u202f][0-9]{3})+")
_RANGE_IN_WORDS = re.compile(r"[0-9%] *(-|\u2013|\.\.|to) *[0-9]")
# The full-width forms of East Asian keyboards, and a typesetter's minus.
_TYPED_OTHERWISE = {code + 0xFEE0: code for code in range(ord("+"), ord(":"))} | {0x2212: ord("-")}
_LONGEST_NUMBER = 400
_LARGEST = 2**53
_YES = ("true", "yes", "on", "y", "1")
_NO = ("false", "no", "off", "n", "0")
NULL_WORDS = ("~", "null", "Null", "NULL")


class Span(NamedTuple, Generic[Amount]):
    """A range with both ends included. A single value is a span whose ends are equal."""

    low: Amount
    high: Amount

    def as_data(self: Any) -> Any:
        """As a file has it: one number, or a list of two."""
        return self.low if self.low == self.high else [self.low, self.high]


class Value(ABC):
    @property
    @abstractmethod
    def allowed(self) -> str: ...

    @abstractmethod
    def read(self, value: Any) -> Any:
        """The value in its proper type, or a ValueError with a message for the user."""

    @abstractmethod
    def schema(self) -> dict[str, Any]: ...

    def refuse(self, value: object, hint: str = "") -> ValueError:
        return ValueError(f"found {shown(value)}; allowed: {self.allowed}{hint}")

    def __get_pydantic_core_schema__(self, *_: object) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(self.read)

    def __get_pydantic_json_schema__(self, *_: object) -> dict[str, Any]:
        return self.schema()


def tidy(number: float) -> float:
    """A whole number as an int, so that 3.0 and 3 are written and hashed alike."""
    return int(number) if float(number).is_integer() else number


def is_percentage(value: object) -> bool:
    return isinstance(value, str) and value.rstrip().endswith("%")


@dataclass(frozen=True)
class Number(Value):
    low: float = 0
    high: float = _LARGEST
    places: int | None = None

    @property
    def allowed(self) -> str:
        noun = "a whole number" if self.places == 0 else "a number"
        places = f" with at most {self.places} decimal places" if self.places else ""
        if self.high == _LARGEST:
            return f"{noun} of at least {self.low}{places}"
        return f"{noun} from {self.low} to {self.high}{places}"

    def read(self, value: Any) -> Any:
        if type(value) is int and self.low <= value <= self.high:
            return value
        number = self.decimal(value)
        if not self.low <= float(number) <= self.high:
            raise self.refuse(value, self._hint(value, number))
        if self.places is not None and round(float(number), self.places) != float(number):
            raise self.refuse(value)
        return tidy(float(number))

    def _hint(self, value: object, number: Decimal) -> str:
        return ". It cannot be negative" if number < 0 == self.low else ""

    def decimal(self, value: object, text: str | None = None) -> Decimal:
        if isinstance(value, bool) or not isinstance(value, int | float | str):
            raise self.refuse(value)
        text = (str(value) if text is None else text).strip().translate(_TYPED_OTHERWISE)
        if _THOUSAND_OR_NOT.fullmatch(text):
            whole, fraction = text.replace(",", ""), tidy(float(text.replace(",", ".")))
            if self.places == 0 and not isinstance(fraction, int):
                return Decimal(whole)  # only one of the two readings is a whole number
            raise ValueError(
                f"found {text}, which is ambiguous: the comma could mark thousands or decimals. "
                f"Write {whole} or {fraction}"
            )
        if _GROUPED.fullmatch(text):
            text = re.sub(r"[^-0-9]", "", text)
        if len(text) > _LONGEST_NUMBER or not _DECIMAL.fullmatch(text):
            commas = text.count(",") > 1 and text.replace(",", "").isdigit()
            raise self.refuse(value, ". Leave out the commas" if commas else "")
        try:
            return Decimal(text.replace(",", "."))
        except InvalidOperation:
            raise self.refuse(value) from None

    def schema(self) -> dict[str, Any]:
        kind = "integer" if self.places == 0 else "number"
        top = {} if self.high == _LARGEST else {"maximum": self.high}
        return {"type": kind, "minimum": self.low, **top}


@dataclass(frozen=True)
class Whole(Number):
    places: int | None = 0

    def read(self, value: Any) -> Any:
        match = _POINT_THOUSAND.fullmatch(value.strip()) if isinstance(value, str) else None
        if match and int(match[1]) * 1000 <= self.high:
            raise ValueError(
                f"found {value}, which is ambiguous: the point could mark thousands or decimals. "
                f"Write {match[1]}000 or {match[1]}"
            )
        return super().read(value)


@dataclass(frozen=True)
class Proportion(Number):
    """From 0 to 1, or a percentage."""

    high: float = 1

    @property
    def allowed(self) -> str:
        return f"{super().allowed}, or a percentage such as 6%"

    def decimal(self, value: object, text: str | None = None) -> Decimal:
        if is_percentage(value):
            return super().decimal(value, str(value).strip()[:-1]) / 100
        return super().decimal(value)

    def _hint(self, value: object, number: Decimal) -> str:
        if 1 < number <= 100 and not is_percentage(value):
            return f". Did you mean {tidy(float(number))}% ({tidy(float(number / 100))})?"
        return super()._hint(value, number)

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [super().schema(), {"type": "string", "pattern": r"^[0-9.,]+ ?%$"}]}


@dataclass(frozen=True)
class Ranged(Value):
    """One number, `[low, high]` or `low:high`, read as a Span."""

    each: Number

    @property
    def allowed(self) -> str:
        return f"{self.each.allowed}, or a range [low, high]"

    def read(self, value: Any) -> Span[Any]:
        ends = value.split(":") if isinstance(value, str) and ":" in value else value
        if isinstance(ends, str) and _RANGE_IN_WORDS.search(ends[:_LONGEST_NUMBER]):
            raise self.refuse(value)
        if not isinstance(ends, list | tuple):
            return Span(*[self.each.read(value)] * 2)
        if len(ends) != 2:
            comma = ". Inside brackets a comma always separates: write 2.5, not 2,5"
            raise self.refuse(value, comma if len(ends) > 2 else "")
        low, high = map(self.each.read, ends)
        if low > high:
            meant = f"{high}:{low}" if isinstance(value, str) else f"[{high}, {low}]"
            raise ValueError(f"found {shown(value)}, a range with its ends swapped: write {meant}")
        return Span(low, high)

    def schema(self) -> dict[str, Any]:
        one = self.each.schema()
        return {"anyOf": [one, {"type": "array", "items": one, "minItems": 2, "maxItems": 2}]}


class Choice(Value):
    def __init__(self, *names: str) -> None:
        self._names = {fold(name): name for name in names}

    @property
    def allowed(self) -> str:
        return ", ".join(self._names.values())

    def read(self, value: Any) -> str:
        if isinstance(value, str) and fold(value) in self._names:
            return self._names[fold(value)]
        raise self.refuse(value, suggestion(shown(value), self._names.values()))

    def schema(self) -> dict[str, Any]:
        return {"enum": list(self._names.values())}


@dataclass(frozen=True)
class Keyed(Value):
    """A mapping whose keys no model lists. `convert` reads what is in it."""

    holds: str
    convert: Callable[[dict[str, Any]], Any] = lambda mapping: mapping

    @property
    def allowed(self) -> str:
        return f"a mapping of {self.holds}"

    def read(self, value: Any) -> Any:
        if not isinstance(value, dict):
            raise self.refuse(value)
        return self.convert(value)

    def schema(self) -> dict[str, Any]:
        return {"type": "object"}


class YesNo(Value):
    allowed = "true or false"

    def read(self, value: Any) -> bool:
        word = str(value).strip().lower() if isinstance(value, str | int) else None
        if word not in (*_YES, *_NO):
            raise self.refuse(value)
        return word in _YES

    def schema(self) -> dict[str, Any]:
        return {"type": "boolean"}


@dataclass(frozen=True)
class Words(Value):
    """Text as it was written, even where it looks like a number or a date."""

    longest: int = 4096

    @property
    def allowed(self) -> str:
        return f"text of 1 to {self.longest} characters"

    def read(self, value: Any) -> Any:
        is_text = isinstance(value, str | int | float) and not isinstance(value, bool)
        text = str(value) if is_text else ""
        if not text.strip() or len(text) > self.longest or re.search("[\ud800-\udfff]", text):
            raise self.refuse(value)
        return text

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "number"], "minLength": 1, "maxLength": self.longest}


class _SeedText(Words):
    def read(self, value: Any) -> Seed:
        return normal_seed(super().read(value))


class Anything(Value):
    """The user's own data. Unquoted YAML means what the same characters would mean in JSON."""

    allowed = "any data that JSON can hold, so no infinity and no NaN"

    def read(self, value: Any, depth: int = 1) -> Any:
        if type(value) in (str, int):
            return value
        if depth >= MAX_NESTING:
            raise ValueError(TOO_DEEP)
        if isinstance(value, dict):
            return {key: self.read(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.read(item, depth + 1) for item in value]
        if isinstance(value, Word):
            value = _as_json_reads(value)
        elif isinstance(value, str):
            value = str(value)
        if isinstance(value, float) and not math.isfinite(value):
            raise self.refuse(value)
        return value

    def schema(self) -> dict[str, Any]:
        return {}


def _as_json_reads(word: Word) -> Any:
    if word in NULL_WORDS:
        return None
    if word.lower() in ("true", "false"):
        return word.lower() == "true"
    if NUMBER.fullmatch(word):
        return int(word) if word.lstrip("-").isdigit() else float(word)
    return str(word)


ANYTHING = Anything()

Count = Annotated[int, Whole()]
Real = Annotated[float, Number(-_LARGEST)]
Share = Annotated[float, Proportion()]
Band = Annotated[Span[float], Ranged(Proportion())]
Flag = Annotated[bool, YesNo()]
Text = Annotated[str, Words()]
Name = Annotated[str, Words(MAX_NAME_LENGTH)]
RunSeed = Annotated[Seed, _SeedText()]
Data = Annotated[Any, ANYTHING]
