"""One or two settings against the results."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

from kaligen.balance.subject import (
    Subject,
    invalid_reason,
    scope_of,
    trial_on,
    with_settings,
)
from kaligen.balance.sweep.request import SweepRequest
from kaligen.errors import InputError
from kaligen.formats.flags import Vary
from kaligen.measure.differences import independent_difference
from kaligen.measure.intervals import Estimate
from kaligen.measure.performance import Performance
from kaligen.measure.ratios import feel_data
from kaligen.measure.trials import measure_all
from kaligen.measure.warnings import FigureWarning, Reading, find_warnings
from kaligen.progress import SILENT, Progress
from kaligen.store.result_kinds import SWEEP
from kaligen.workers import Workers

# A step is small if it covers at most this share of the range, or is the least a setting allows.
_SMALL_STEP = 0.25
# A small step is a cliff if it moves the win rate by SHEER, or by STEEP and also by twice as much
# as the mean step of its line.
SHEER = 0.25
STEEP = 0.10

Values = tuple[Any, ...]
"""A value for each varied setting: a number, or one of its choices."""


@dataclass(frozen=True)
class SweepStep:
    """The change in win rate between two neighbouring values of one setting."""

    player: str
    key: str
    start: Values
    end: Values
    change: Estimate
    is_small: bool
    is_cliff: bool

    @property
    def is_sheer(self) -> bool:
        """Whether it is as large as a cliff, though it may not be shown to be one."""
        return abs(self.change.value) >= SHEER


@dataclass(frozen=True)
class Sweep:
    request: SweepRequest
    outcomes: dict[str, dict[Values, Performance]]
    """By player, then by the values of the varied settings."""
    invalid: dict[Values, str]
    """Why these values give no level."""

    @property
    def points(self) -> list[Values]:
        return list(product(*self.request.axes))

    def steps(self) -> list[SweepStep]:
        """The largest first. Choices have no order, and so no steps."""
        steps = [
            step
            for player, outcomes in self.outcomes.items()
            for axis, vary in enumerate(self.request.varied)
            if not vary.choices
            for line in self._lines(axis)
            for step in _steps_along(line, axis, vary, player, outcomes)
        ]
        return sorted(steps, key=lambda step: -abs(step.change.value))

    def cliffs(self) -> list[SweepStep]:
        return [step for step in self.steps() if step.is_cliff]

    def warnings(self) -> list[FigureWarning]:
        return find_warnings(
            Reading(outcome, player, self.label(point))
            for player, outcomes in self.outcomes.items()
            for point, outcome in outcomes.items()
        )

    def label(self, point: Values) -> str:
        """As `--set` would take it."""
        return " ".join(f"{key}={str(it).lower()}" for key, it in self.named(point).items())

    def _lines(self, axis: int) -> list[list[Values]]:
        lines: dict[Values, list[Values]] = {}
        for point in self.points:
            lines.setdefault(point[:axis] + point[axis + 1 :], []).append(point)
        return list(lines.values())

    def rows(self) -> Iterator[dict[str, Any]]:
        """One for each point and player, all with the same keys."""
        cliffs = {(step.player, step.end) for step in self.cliffs()}
        some = next(outcome for each in self.outcomes.values() for outcome in each.values())
        for point, (player, outcomes) in product(self.points, self.outcomes.items()):
            figures = outcomes.get(point, some).to_data()
            yield {
                **self.named(point),
                "player": player,
                "valid": point in outcomes,
                **(figures if point in outcomes else dict.fromkeys(figures)),
                "cliff": (player, point) in cliffs,
                "reason": self.invalid.get(point),
                **feel_data(outcomes[point].feel if point in outcomes else {}),
            }

    def to_data(self) -> dict[str, Any]:
        cliffs = [
            {
                "player": step.player,
                "setting": step.key,
                "from": self.named(step.start),
                "to": self.named(step.end),
                **step.change.to_data("win_rate_change"),
            }
            for step in self.cliffs()
        ]
        return {
            "format": SWEEP.format,
            "request": self.request.to_data(),
            "results": [*self.rows()],
            "cliffs": cliffs,
            "warnings": [warning.to_data() for warning in self.warnings()],
        }

    def named(self, point: Values) -> dict[str, Any]:
        return dict(zip(self.request.keys, point, strict=True))


def run_sweep(request: SweepRequest, workers: Workers, progress: Progress = SILENT) -> Sweep:
    """Every point uses the same level and game seeds, so that neighbours differ little by luck."""
    subjects: dict[Values, Subject] = {}
    invalid: dict[Values, str] = {}
    for point in product(*request.axes):
        settings = dict(zip(request.keys, point, strict=True))
        if reason := invalid_reason(request.subject, settings):
            invalid[point] = reason
        else:
            subjects[point] = with_settings(request.subject, settings)
    if not subjects:
        reason = next(iter(invalid.values()))
        raise InputError(f"no point of the sweep gives a valid level. At the first: {reason}")

    jobs = list(product(request.players, subjects))
    progress.start("Sweeping", len(jobs) * request.count * request.games)
    trials = (
        trial_on(subjects[at], player, request.seed, "sweep", request.count, request.games)
        for player, at in jobs
    )
    outcomes: dict[str, dict[Values, Performance]] = {player.name: {} for player in request.players}
    for (player, point), tally in zip(jobs, measure_all(trials, workers, progress), strict=True):
        outcomes[player.name][point] = Performance.of(tally, scope_of(request.subject))
    return Sweep(request, outcomes, invalid)


def _steps_along(
    line: list[Values], axis: int, vary: Vary, player: str, outcomes: dict[Values, Performance]
) -> Iterator[SweepStep]:
    changes = {
        (start, end): independent_difference(outcomes[start].win_rate, outcomes[end].win_rate)
        for start, end in pairwise(line)
        if start in outcomes and end in outcomes
    }
    total = sum(abs(change.value) for change in changes.values())
    small = max(_SMALL_STEP * (vary.high - vary.low), 10**-vary.places) * (1 + 1e-9)
    for (start, end), change in changes.items():
        shown = change.least_size
        stands_out = shown >= STEEP and abs(change.value) >= 2 * total / len(changes)
        is_small = end[axis] - start[axis] <= small
        is_cliff = is_small and (shown >= SHEER or stands_out)
        yield SweepStep(player, vary.key, start, end, change, is_small, is_cliff)
