"""The values of `--win-rate` that give each day of the week a rate of its own."""

import re
from collections.abc import Iterable, Iterator

from kaligen.formats.flags import parse_win_rate
from kaligen.formats.problems import refusal, shown
from kaligen.formats.values import Span

# In the order of `date.weekday()`. The standard library's names follow the machine's language.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_SHORTEST_NAME = 2
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^\[]*\])")


def names_weekdays(text: str) -> bool:
    """Whether the text gives rates by weekday. One comma alone may be a decimal comma."""
    return "=" in text or len(_COMMA_OUTSIDE_BRACKETS.findall(text)) > 1


def parse_weekday_rates(texts: Iterable[str]) -> dict[int, Span[float]]:
    """Each weekday's rate, from 0 for Monday. A plain rate is for the days that no value names.

    A value is `0.6`, `mon=0.9,tue-fri=0.6:0.8`, or seven rates from Monday on.
    """
    usual: dict[int, Span[float]] = {}
    named: dict[int, Span[float]] = {}
    for text in texts:
        if not names_weekdays(text):
            usual = dict.fromkeys(range(len(WEEKDAYS)), parse_win_rate(text))
            continue
        for day, rate in _rates_in(text):
            if day in named:
                raise refusal(f"--win-rate {text}: {WEEKDAYS[day]} has a rate already")
            named[day] = rate
    return dict(sorted((usual | named).items()))


def _rates_in(text: str) -> Iterator[tuple[int, Span[float]]]:
    parts = _COMMA_OUTSIDE_BRACKETS.split(text)
    if "=" not in text and len(parts) == len(WEEKDAYS):
        yield from enumerate(map(parse_win_rate, parts))
        return
    for part in parts:
        days, equals, rate = part.partition("=")
        if not equals or not rate.strip():
            raise refusal(
                f"--win-rate {text}: write seven rates from Monday on, or give each its days, "
                "as in mon-fri=0.7,sat-sun=0.4"
            )
        ends = [_weekday(name, text) for name in days.split("-", 1)]
        for step in range((ends[-1] - ends[0]) % len(WEEKDAYS) + 1):
            yield (ends[0] + step) % len(WEEKDAYS), parse_win_rate(rate)


def _weekday(name: str, text: str) -> int:
    start = name.strip().capitalize()
    for day, full in enumerate(WEEKDAYS):
        if len(start) >= _SHORTEST_NAME and full.startswith(start):
            return day
    allowed = ", ".join(full[:3].lower() for full in WEEKDAYS)
    raise refusal(f"--win-rate {text}: found {shown(name)} as a weekday; allowed: {allowed}")
