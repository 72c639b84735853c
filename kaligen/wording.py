"""Numbers, lists and settings as text, written the same way in every report."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from kaligen.figures import RATES

if TYPE_CHECKING:
    from kaligen.measure.intervals import Estimate

MISSING = "-"


def number(value: float | None, digits: int | None = None) -> str:
    """1,234 or 12.3 or 0.25: unless `digits` is given, decimals only where they matter."""
    if value is None or not math.isfinite(value):
        return MISSING
    if digits is None:
        digits = 0 if isinstance(value, int) else _digits_for(value)
    return f"{value:z,.{digits}f}"


def signed(value: float, digits: int | None = None) -> str:
    text = number(value, digits)
    return f"+{text}" if value > 0 and text.strip("0.") else text


def percent(rate: float | None, digits: int = 0) -> str:
    """72%. It says 0% or 100% only if that is exact: 99.8%, or >99.99%."""
    if rate is None or not math.isfinite(rate):
        return MISSING
    if not 1e-12 < rate < 1 - 1e-12:
        return f"{100 * rate:z.0f}%"
    for places in range(digits, max(digits, 2) + 1):
        if 0 < round(100 * rate, places) < 100:
            return f"{100 * rate:.{places}f}%"
    return "<0.01%" if rate < 0.5 else ">99.99%"


def rate(estimate: "Estimate") -> str:
    """72% (69-75%), with a decimal if the interval is narrow."""
    value, digits = bare_rate(estimate), _rate_digits(estimate)
    if estimate.low is None or estimate.high is None:
        return value
    return f"{value} ({rate_range(estimate.low, estimate.high, digits)})"


def bare_rate(estimate: "Estimate") -> str:
    """72%, as `rate` would round it."""
    return percent(estimate.value, _rate_digits(estimate))


def rate_range(low: float, high: float, digits: int = 0) -> str:
    """69-75%. Unlike a rate, an interval may be rounded out to 0% or 100%."""
    low = 0 if round(100 * low, digits) == 0 else low
    high = 1 if round(100 * high, digits) == 100 else high
    return f"{percent(low, digits).removesuffix('%')}-{percent(high, digits)}"


def mean(estimate: "Estimate") -> str:
    """1,234 (1,190 to 1,278)."""
    return _with_interval(estimate, number, _digits_for(estimate.value))


def figure(name: str, estimate: "Estimate | None") -> str:
    """As `rate` or `mean`, whichever the named figure is. An empty one is MISSING."""
    return MISSING if estimate is None else (rate if name in RATES else mean)(estimate)


def figure_change(name: str, change: "Estimate | None") -> str:
    return MISSING if change is None else (rate_change if name in RATES else mean_change)(change)


def mean_change(change: "Estimate") -> str:
    """+120 (+80 to +160)."""
    largest = max(abs(each or 0) for each in (change.value, change.low, change.high))
    return _with_interval(change, signed, _digits_for(largest))


def rate_change(change: "Estimate") -> str:
    """-11 points (-13 to -9)."""
    return _with_interval(
        change, lambda value, digits: signed(100 * value, digits), _rate_digits(change), " points"
    )


def counted(count: int, noun: str, plural: str = "") -> str:
    """1 level, or 1,200 levels."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 5) -> str:
    """a, b and c; or a, b and 7 more."""
    shown = list(items) if len(items) <= most else [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def setting(value: object) -> str:
    """A setting's value as a profile spells it."""
    match value:
        case None:
            return "not set"
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.10g}"
        case list() | tuple():
            return f"[{', '.join(map(setting, value))}]"
    return str(value)


def settings(values: Mapping[str, object]) -> str:
    """spawn.rate 3, max_moves 60."""
    return ", ".join(f"{key} {setting(value)}" for key, value in values.items())


def edit(before: object, after: object) -> str:
    return f"{setting(before)} -> {setting(after)}"


def edits(changed: Mapping[str, tuple[object, object]]) -> list[str]:
    """spawn.rate 3 -> 2, and so for each setting."""
    return [f"{key} {edit(*values)}" for key, values in changed.items()]


def shortened(name: str, most: int = 28) -> str:
    """A long name loses its middle, since its end is often what tells it from the next."""
    if len(name) <= most:
        return name
    tail = (most - 3) // 2
    return f"{name[: most - 3 - tail]}...{name[-tail:]}"


def _digits_for(value: float) -> int:
    return 0 if abs(value) >= 100 else 1 if abs(value) >= 1 else 2


def _rate_digits(estimate: "Estimate") -> int:
    if estimate.low is None or estimate.high is None:
        return 0
    width = estimate.high - estimate.low
    return 0 if width >= 0.03 else 1 if width >= 0.002 else 2


def _with_interval(
    estimate: "Estimate", spell: Callable[[float, int], str], digits: int, unit: str = ""
) -> str:
    value = spell(estimate.value, digits) + unit
    if estimate.low is None or estimate.high is None:
        return value
    return f"{value} ({spell(estimate.low, digits)} to {spell(estimate.high, digits)})"
