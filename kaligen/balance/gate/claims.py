"""What a gate asserts of each figure, and the test of whether the games so far bear it out."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from kaligen.balance.funnel.file import Audience
from kaligen.balance.gate.file import Tolerance
from kaligen.balance.gate.statistics import Observations, Statistic, z_score
from kaligen.figures import FIGURES, RATES
from kaligen.formats.values import Span
from kaligen.measure.differences import independent_difference
from kaligen.measure.intervals import Estimate

# The gate passes wrongly only if a claim that is false passes. That is one event, so each claim
# may use the whole of this risk.
WRONG_PASS = 0.025
# The gate fails wrongly if any of its claims does, so this risk is divided among them.
WRONG_FAIL = 0.005
# Testing again after each round would add up the risks, so they are spent in parts (alpha
# spending). Round r, from 0, gets 6 / ((r + 6)(r + 7)) of each, and these parts sum to 1.
_SPREAD = 6
# Once the check's own standard error is down to this share of the baseline's, further games
# could narrow the interval by 5% at most, so the check stops.
_FUTILE = 1 / 3
COARSEST = 1 / 6
"""The largest standard error that a baseline may have, as a share of the tolerance."""
_FINEST_ORDER = 0.03

PASSED, QUIT = "passed", "quit"
"""Shares of an audience on a level. They are not in `FIGURES`, which describe games."""
SHARES = (*RATES, PASSED, QUIT)
_AUDIENCE_TITLES = {PASSED: "share who pass", QUIT: "share who quit"}

ClaimKind = Literal["drift", "expect", "ordered", "curve", "funnel"]
GateVerdict = Literal["pass", "fail", "inconclusive"]


def title_of(figure: str) -> str:
    return _AUDIENCE_TITLES.get(figure) or FIGURES[figure].title


class Matchup(NamedTuple):
    """One player on one source. For the solver, `player` is None."""

    source: str
    player: str | None


Samples = Mapping[Matchup, Observations]


@dataclass(frozen=True, kw_only=True, eq=False)
class Claim:
    """A figure must lie in `allowed`.

    With `baseline` or `easier`, it is the figure's difference from that one that must lie there.
    """

    kind: ClaimKind
    matchup: Matchup
    figure: str
    allowed: Span[float]
    level: int | None = None
    baseline: Statistic | None = None
    tolerance: Tolerance | None = None
    easier: Matchup | None = None
    audience: Audience | None = None
    """The claims of one item of `expect` have the same object, and so share their games."""
    on_every_level: bool = False
    """Whether the audience's other levels have such a claim too."""

    @property
    def matchups(self) -> tuple[Matchup, ...]:
        return (self.matchup, self.easier) if self.easier else (self.matchup,)

    @property
    def scale(self) -> float:
        """The size of a difference that matters."""
        if self.kind == "ordered":
            return max(-self.allowed.high, _FINEST_ORDER)
        return (self.allowed.high - self.allowed.low) / 2

    @property
    def is_coarse(self) -> bool:
        """Whether the baseline is less precise than it would be recorded for this tolerance."""
        return self.baseline is not None and self.baseline.error > 1.01 * COARSEST * self.scale

    @property
    def limits(self) -> Span[float]:
        """`allowed`, with an end at 0 or 1 left open, since no rate can cross it."""
        low, high = self.allowed
        if self.kind in ("expect", "curve", "funnel") and self.figure in SHARES:
            return Span(low if low > 0 else -math.inf, high if high < 1 else math.inf)
        return self.allowed


def drift_claim(
    matchup: Matchup,
    figure: str,
    tolerance: Tolerance,
    baseline: Statistic,
    level: int | None = None,
) -> Claim:
    most = tolerance.around(baseline.value)
    if tolerance.relative:  # The baseline's noise moves the limit too.
        baseline = replace(baseline, error=baseline.error * (1 + tolerance.amount))
    return Claim(
        kind="drift",
        matchup=matchup,
        figure=figure,
        allowed=Span(-most, most),
        level=level,
        baseline=baseline,
        tolerance=tolerance,
    )


class Risks(NamedTuple):
    """The chances of being wrong that one test may take, at each end of an interval."""

    passing: float
    failing: float

    @classmethod
    def of_round(cls, number: int, claims: int) -> "Risks":
        share = _SPREAD / ((number + _SPREAD) * (number + _SPREAD + 1))
        return cls(WRONG_PASS * share, WRONG_FAIL * share / (2 * claims))


_WHOLE_RISKS = Risks(WRONG_PASS, WRONG_FAIL)


@dataclass(frozen=True)
class ClaimResult:
    """What the games showed of a claim. `estimate` is of the number that must lie in `allowed`."""

    claim: Claim
    verdict: GateVerdict = "inconclusive"
    now: Statistic | None = None
    before: Statistic | None = None
    estimate: Estimate | None = None
    risks: Risks = _WHOLE_RISKS

    @property
    def _played(self) -> list[Statistic]:
        statistics = (self.now, self.before if self.claim.easier else None)
        return [statistic for statistic in statistics if statistic]

    @property
    def games(self) -> int:
        return sum(statistic.games for statistic in self._played)

    @property
    def own_error(self) -> float:
        """The part of the standard error that more games can shrink."""
        return (
            math.hypot(*(statistic.error for statistic in self._played)) if self.now else math.inf
        )

    @property
    def baseline_error(self) -> float:
        return self.claim.baseline.error if self.claim.baseline else 0

    @property
    def futile(self) -> bool:
        return self.own_error <= _FUTILE * self.baseline_error

    @property
    def excess(self) -> float:
        """How far the figure lies outside its limits; negative if it is inside."""
        if self.estimate is None:
            return 0
        low, high = self.claim.limits
        return max(low - self.estimate.value, self.estimate.value - high)

    @property
    def severity(self) -> float:
        """`excess` in units of the claim's scale, by which different figures can be ranked."""
        return self.excess / (self.claim.scale or 1)

    @property
    def games_to_settle(self) -> int | None:
        """About how many more games would settle the claim, or None if no number would."""
        if self.now is None:
            return _first_guess(self.claim)
        z = z_score(self.risks.failing if self.excess > 0 else self.risks.passing)
        if self.futile or 0 < self.claim.scale <= z_score(self.risks.passing) * self.baseline_error:
            return None
        if math.isinf(self.own_error):
            return _first_guess(self.claim)
        # The figure is known only to within its error, and so is its distance from the limit.
        room = (max(abs(self.excess), self.own_error / 2) / z) ** 2 - self.baseline_error**2
        error = max(math.sqrt(max(room, 0)), _FUTILE * self.baseline_error)
        each = error / math.sqrt(len(self._played))
        total = sum(statistic.games_for(each) for statistic in self._played)
        return math.ceil(max(total - self.games, self.games / 2))


def _first_guess(claim: Claim) -> int:
    """With too few games for a forecast, guess as many as the baseline took, or a few rounds."""
    return claim.baseline.games if claim.baseline else 4000


def evaluate_claim(claim: Claim, samples: Samples, risks: Risks) -> ClaimResult:
    now = samples[claim.matchup].statistic(claim.figure, claim.level)
    before = samples[claim.easier].statistic(claim.figure) if claim.easier else claim.baseline
    if now is None or (claim.easier and before is None):
        return ClaimResult(claim, before=before)
    return judge_claim(claim, now, before, risks)


def judge_claim(
    claim: Claim, now: Statistic, before: Statistic | None, risks: Risks
) -> ClaimResult:
    low, high = claim.limits
    narrow = _interval(now, before, risks.passing)
    if low <= _end(narrow.low) and _end(narrow.high) <= high:
        return ClaimResult(claim, "pass", now, before, narrow, risks)
    wide = _interval(now, before, risks.failing)
    outside = _end(wide.high) < low or _end(wide.low) > high
    return ClaimResult(claim, "fail" if outside else "inconclusive", now, before, wide, risks)


def _interval(now: Statistic, before: Statistic | None, tail: float) -> Estimate:
    estimate = Estimate(now.value, *now.bounds(tail), now.error)
    if before is None:
        return estimate
    return independent_difference(
        Estimate(before.value, *before.bounds(tail), before.error), estimate
    )


def _end(bound: float | None) -> float:
    """Rounded, so that an exact share right on its limit is not put outside by binary fractions."""
    assert bound is not None
    return round(bound, 9)
