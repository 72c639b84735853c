"""How often each whole number came up, in bounded memory."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

MAX_VALUES = 1 << 16
EXACT_BITS = 63


def _nothing() -> Integers:
    return np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Histogram:
    """Rising `values` with their `counts`.

    It is exact up to MAX_VALUES different values. Past that, values keep only their leading `bits`
    binary digits: as many as fit, so the outcome is the same in whatever order parts are added.
    """

    values: Integers = field(default_factory=_nothing)
    counts: Integers = field(default_factory=_nothing)
    bits: int = EXACT_BITS

    @classmethod
    def of(cls, numbers: NDArray[np.integer]) -> Self:
        if not numbers.size:
            return cls()
        numbers = numbers.astype(np.int64, copy=False).ravel()
        least = int(numbers.min())
        if int(numbers.max()) - least < 4 * numbers.size:
            dense = np.bincount(numbers - least).astype(np.int64, copy=False)
            seen = np.flatnonzero(dense)
            return cls._bounded(seen + least, dense[seen], EXACT_BITS)
        return cls._bounded(*np.unique(numbers, return_counts=True), EXACT_BITS)

    @classmethod
    def _bounded(cls, values: Integers, counts: Integers, bits: int) -> Self:
        while len(values) > MAX_VALUES:
            bits = min(bits, int(np.abs(values).max()).bit_length()) - 1
            values, counts = _gather(_shorten(values, bits), counts)
        return cls(values, counts, bits)

    def __add__(self, other: "Histogram") -> "Histogram":
        if not len(self.values) or not len(other.values):
            return self if len(self.values) else other
        bits = min(self.bits, other.bits)
        values = _shorten(np.concatenate([self.values, other.values]), bits)
        return self._bounded(*_gather(values, np.concatenate([self.counts, other.counts])), bits)

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def exact(self) -> bool:
        return self.bits == EXACT_BITS

    def numbers(self) -> Integers:
        return self.values.repeat(self.counts)

    def mean(self) -> float | None:
        if not self.total:
            return None
        pairs = zip(self.values.tolist(), self.counts.tolist(), strict=True)
        return float(sum(value * count for value, count in pairs) / self.total)

    def percentile(self, percent: float) -> int | None:
        """The least value that `percent` in 100 of the numbers do not exceed."""
        if not self.total:
            return None
        return int(self.values[np.searchsorted(self.counts.cumsum(), percent * self.total / 100)])

    def at_most(self, limits: NDArray[np.integer]) -> Integers:
        """How many of the numbers do not exceed each limit."""
        running: Integers = np.concatenate([[0], self.counts.cumsum()])
        return running[np.searchsorted(self.values, limits, side="right")]


def _shorten(values: Integers, bits: int) -> Integers:
    if bits == EXACT_BITS:
        return values
    sizes = np.abs(values)
    lengths = np.searchsorted(1 << np.arange(EXACT_BITS, dtype=np.int64), sizes, side="right")
    dropped = np.maximum(lengths - bits, 0)
    shortened: Integers = np.sign(values) * (sizes >> dropped << dropped)
    return shortened


def _gather(values: Integers, counts: Integers) -> tuple[Integers, Integers]:
    order = np.argsort(values, kind="stable")
    values = values[order]
    firsts = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
    return values[firsts], np.add.reduceat(counts[order], firsts)
