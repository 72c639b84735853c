"""Playing in rounds, each of which doubles the games behind every claim that is still open."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kaligen.balance.gate.claims import (
    Claim,
    ClaimResult,
    GateVerdict,
    Matchup,
    Risks,
    Samples,
    evaluate_claim,
)
from kaligen.balance.gate.statistics import Observations

FIRST_GAMES = 500
FIRST_GAMES_A_LEVEL = 32
# After a failure, the rest is measured to this share of its tolerance: enough to find and size
# all else that broke, without chasing figures that sit on a limit.
_ENOUGH_AFTER_FAILURE = 1 / 8


class GameRequest(NamedTuple):
    """More games on each of some of a matchup's levels."""

    matchup: Matchup
    levels: NDArray[np.intp]
    games: int

    @property
    def size(self) -> int:
        return len(self.levels) * self.games


Sampler = Callable[[Sequence[GameRequest]], None]
"""Plays what is asked for, and counts it into the matchups' observations."""


def first_games(sample: Observations) -> int:
    """How many games each level gets in the first round."""
    return 1 if sample.exact else max(FIRST_GAMES_A_LEVEL, math.ceil(FIRST_GAMES / sample.levels))


def games_in(samples: Samples) -> int:
    return sum(int(sample.games.sum()) for sample in samples.values())


def settle(
    claims: Sequence[Claim], samples: Samples, sampler: Sampler, budget: int, others: int = 0
) -> list[ClaimResult]:
    """The final result of each claim. One that has been settled gets no further games.

    `others` is how many further claims share the risk of a wrong fail.
    """
    checks = {claim: ClaimResult(claim, before=claim.baseline) for claim in claims}
    still_open, failed = list(claims), False
    for number in count():
        wanted = list(_doubling(still_open, samples))
        requests = _within(wanted, budget - games_in(samples))
        if not requests:
            break
        sampler(requests)
        risks = Risks.of_round(number, len(claims) + others)
        for claim in still_open:
            checked = evaluate_claim(claim, samples, risks)
            if checks[claim].verdict != "fail" or checked.verdict == "fail":
                checks[claim] = checked
            failed |= checked.verdict == "fail"
        if requests is not wanted:
            break
        still_open = [claim for claim in still_open if _wants_games(checks[claim], failed, risks)]
    return [_with_later_games(checked, samples) for checked in checks.values()]


def _with_later_games(checked: ClaimResult, samples: Samples) -> ClaimResult:
    """Add the games played since a claim was settled, so that its figure agrees with the others.

    The verdict never changes, so this spends none of the risk.
    """
    claim = checked.claim
    if checked.verdict == "inconclusive" or claim.level is not None:
        return checked
    if any(np.ptp(samples[matchup].games) for matchup in claim.matchups):
        return checked  # Some levels have had more games than others.
    latest = evaluate_claim(claim, samples, checked.risks)
    return latest if latest.verdict == checked.verdict else checked


def verdict_of(checks: Iterable[ClaimResult]) -> GateVerdict:
    verdicts = {checked.verdict for checked in checks}
    return "fail" if "fail" in verdicts else "pass" if verdicts <= {"pass"} else "inconclusive"


def _wants_games(checked: ClaimResult, failed: bool, risks: Risks) -> bool:
    if checked.verdict == "pass" or checked.futile or checked.risks != risks:
        return False
    if not failed:
        return True
    # A figure that is far outside needs no fine measuring.
    return checked.own_error > max(_ENOUGH_AFTER_FAILURE * checked.claim.scale, checked.excess / 16)


def _doubling(claims: Iterable[Claim], samples: Samples) -> Iterator[GameRequest]:
    wanted: dict[Matchup, set[int | None]] = defaultdict(set)
    for claim in claims:
        for matchup in claim.matchups:
            wanted[matchup].add(claim.level)
    for matchup, some in wanted.items():
        sample = samples[matchup]
        chosen = range(sample.levels) if None in some else sorted(level or 0 for level in some)
        levels = np.array(chosen, np.intp)
        played = int(sample.games[levels[0]])
        if not (sample.exact and played):
            yield GameRequest(matchup, levels, played or first_games(sample))


def _within(requests: list[GameRequest], games: int) -> list[GameRequest]:
    """The requests themselves, or if they are too many, the same share of each."""
    total = sum(request.size for request in requests)
    if total <= games:
        return requests
    smaller = (request._replace(games=request.games * games // total) for request in requests)
    return [request for request in smaller if request.games]
