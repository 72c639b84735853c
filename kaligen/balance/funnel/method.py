"""Send an audience through a pack in order: who finishes, and where the rest leave."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kaligen.balance.funnel.intervals import PLACES, estimate
from kaligen.balance.funnel.members import PASSED, Visit
from kaligen.balance.funnel.minutes import Minutes, minutes_of
from kaligen.balance.funnel.offsets import Offset
from kaligen.balance.funnel.request import FunnelRequest
from kaligen.balance.funnel.sample import Change, FunnelSample
from kaligen.measure.intervals import Estimate, Floats
from kaligen.measure.warnings import FigureWarning
from kaligen.progress import SILENT, Progress
from kaligen.store.result_kinds import FUNNEL
from kaligen.workers import Workers

EASING = 2
"""An eased level has this many times the odds of being won, at every skill."""

_MOST_LEAKS = 5
_LEAST_LEAK = 0.0005


@dataclass(frozen=True)
class FunnelLevel:
    """One level. `reached`, `passed`, `quit` and `bored` are shares of all who started."""

    name: str
    number: int
    """Its place in its pack, from 1, even if only some levels were picked."""
    offset: Offset | None
    """None if the audience has no offsets."""
    reached: Estimate
    passed: Estimate
    quit: Estimate
    """The share that ran out of patience on this level."""
    bored: float
    """The share that passed this level and did not start the next."""
    win_rate: Estimate | None
    """Wins over attempts. Like the attempts, it is None if nobody gets here."""
    median_attempts: int | None
    p90_attempts: int | None

    def to_data(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("reached", "passed", "quit", "win_rate")}
        return {
            "level": self.name,
            **{name: each and each.value for name, each in figures.items()},
            "median_attempts": self.median_attempts,
            "p90_attempts": self.p90_attempts,
            "bored": self.bored,
            "number": self.number,
            **{
                f"{name}_{end}": each and getattr(each, end)
                for name, each in figures.items()
                for end in ("low", "high")
            },
            **({"offset": it.value, "offset_basis": it.basis} if (it := self.offset) else {}),
        }


class Leak(NamedTuple):
    """A level that loses many players. Gains are in the share that finishes the pack."""

    place: int
    eased_win_rate: float
    eased_quit: float
    gain: Estimate
    most_gain: float
    """The gain if nobody ever lost the level."""


class Scenario(NamedTuple):
    """The share that finishes, with one assumption changed."""

    key: str
    value: float
    finished: float


@dataclass(frozen=True)
class Funnel:
    request: FunnelRequest
    games: int
    """How many games the bots played, on all levels together."""
    levels: list[FunnelLevel]
    leaks: list[Leak]
    scenarios: list[Scenario]
    warnings: list[FigureWarning]
    minutes: Minutes | None = None
    """None unless the audience has its seconds for a move."""

    @property
    def finished(self) -> Estimate:
        return self.levels[-1].passed

    def rows(self) -> list[dict[str, Any]]:
        rows = [level.to_data() for level in self.levels]
        for row, minutes in zip(rows, self.minutes.levels if self.minutes else (), strict=False):
            row["minutes"] = minutes
        return rows

    def to_data(self) -> dict[str, Any]:
        return {
            "format": FUNNEL.format,
            "request": self.request.to_data(),
            "bot_games": self.games,
            **self.finished.to_data("finished"),
            **(
                {"minutes_to_finish": self.minutes.to_finish, "minutes_played": self.minutes.played}
                if self.minutes
                else {}
            ),
            "levels": self.rows(),
            "easing": [
                {
                    "level": self.levels[leak.place].name,
                    "quit": self.levels[leak.place].quit.value,
                    "eased_win_rate": leak.eased_win_rate,
                    "eased_quit": leak.eased_quit,
                    **leak.gain.to_data("gain"),
                    "most_gain": leak.most_gain,
                }
                for leak in self.leaks
            ],
            "sensitivity": [scenario._asdict() for scenario in self.scenarios],
            "warnings": [warning.to_data() for warning in self.warnings],
        }


def run_funnel(request: FunnelRequest, workers: Workers, progress: Progress = SILENT) -> Funnel:
    sample = request.sample()
    sample.extend(request.games, workers, progress)
    progress.start("Following the audience")
    levels, finishers = [], np.empty(0)
    for place, visit in enumerate(sample.visits()):
        shares = visit.shares()
        levels.append(_level(sample, place, request.source.number(place), visit, shares))
        finishers = shares[:, PASSED]
    worst = sorted(range(len(levels)), key=lambda place: -levels[place].quit.value)[:_MOST_LEAKS]
    leaks = [_leak(sample, at, finishers) for at in worst if levels[at].quit.value >= _LEAST_LEAK]
    scenarios = [
        Scenario(*change, _rounded(sample.shares(audience, replicated=False)[0, PASSED]))
        for change, audience in request.alternatives.items()
    ]
    seconds = request.audience.seconds_per_move
    minutes = minutes_of(sample, seconds) if seconds else None
    return Funnel(request, sample.games, levels, leaks, scenarios, sample.warnings(), minutes)


def _level(
    sample: FunnelSample, place: int, number: int, visit: Visit, shares: Floats
) -> FunnelLevel:
    which = sample.names[place], number, sample.offsets[place] if sample.offsets else None
    reached, passed, gone, win_rate = map(estimate, shares.T)
    boredom = sample.audience.boredom if place + 1 < sample.levels else 0
    bored = _rounded(shares[0, PASSED] * boredom)
    if not reached.value:
        return FunnelLevel(*which, reached, passed, gone, bored, None, None, None)
    attempts = visit.attempts(0.5), visit.attempts(0.9)
    return FunnelLevel(*which, reached, passed, gone, bored, win_rate, *attempts)


def _leak(sample: FunnelSample, place: int, finishers: Floats) -> Leak:
    def only_there(change: Callable[[Floats], Floats]) -> Change:
        return lambda index, rates: change(rates) if index == place else rates

    eased = only_there(lambda rates: np.minimum(EASING * rates / (1 + (EASING - 1) * rates), 1))
    *_, gone, win_rate = sample.shares(change=eased, levels=place + 1, replicated=False)[0]
    gain = estimate(sample.shares(change=eased)[:, PASSED] - finishers)
    most = sample.shares(change=only_there(np.ones_like), replicated=False)[0, PASSED]
    return Leak(place, _rounded(win_rate), _rounded(gone), gain, _rounded(most - finishers[0]))


def _rounded(value: float) -> float:
    return round(float(value), PLACES)
