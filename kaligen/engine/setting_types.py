"""The types that a level's settings can have: what each allows, and how a record holds it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

# Kernels use whole numbers only, so they count a rate in thousandths.
RATE_UNIT = 1000


class SettingType(ABC):
    @property
    @abstractmethod
    def allowed(self) -> str:
        """The allowed values in words, for error messages and the docs."""

    @abstractmethod
    def accepts(self, value: Any) -> bool: ...

    def encode(self, value: Any) -> Any:
        """The value as a kernel sees it: a whole number, or a tuple of them."""
        return value

    def decode(self, stored: Any) -> Any:
        return stored

    def to_data(self, value: Any) -> Any:
        """The value as a level file has it."""
        return value


@dataclass(frozen=True)
class WholeType(SettingType):
    low: int
    high: int

    @property
    def allowed(self) -> str:
        return f"a whole number from {self.low} to {self.high}"

    def accepts(self, value: Any) -> bool:
        whole = type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))
        return whole and bool(self.low <= value <= self.high)


@dataclass(frozen=True)
class RateType(SettingType):
    high: int

    @property
    def allowed(self) -> str:
        return f"a number from 0 to {self.high} with at most three decimal places"

    def accepts(self, value: Any) -> bool:
        is_number = isinstance(value, float | int | Real)
        in_range = is_number and 0 <= value <= self.high
        return bool(in_range and abs(value * RATE_UNIT - round(value * RATE_UNIT)) < 1e-7)

    def encode(self, value: float) -> int:
        return round(value * RATE_UNIT)

    def decode(self, stored: int) -> float:
        return self.to_data(stored / RATE_UNIT)

    def to_data(self, value: float) -> float:
        rate = round(float(value), 3)
        return int(rate) if rate.is_integer() else rate


@dataclass(frozen=True)
class ChoiceType(SettingType):
    """One of a few words. A kernel sees the word's position in `names`."""

    names: tuple[str, ...]

    @property
    def allowed(self) -> str:
        return " or ".join(self.names)

    def accepts(self, value: Any) -> bool:
        return value in self.names

    def encode(self, value: str) -> int:
        return self.names.index(value)

    def decode(self, stored: Any) -> Any:
        return self.names[int(stored)]


@dataclass(frozen=True)
class WeightsType(SettingType):
    """A weight for each letter. `accepts` checks only their number, and `each` checks a weight."""

    letters: str
    each: WholeType

    @property
    def allowed(self) -> str:
        return f"a weight for each of {', '.join(self.letters)}"

    def accepts(self, value: Any) -> bool:
        return isinstance(value, tuple | list) and len(value) == len(self.letters)

    def decode(self, stored: Any) -> tuple[int, ...]:
        return tuple(stored.tolist())

    def to_data(self, value: tuple[int, ...]) -> dict[str, int]:
        return dict(zip(self.letters, value, strict=True))
