"""Claims that a least share of a simulated audience passes a level."""

from dataclasses import dataclass
from itertools import count

from kaligen.balance.funnel.sample import FunnelSample
from kaligen.balance.gate.claims import Claim, ClaimResult, Risks, judge_claim
from kaligen.balance.gate.request import CheckRequest
from kaligen.balance.gate.rounds import FIRST_GAMES
from kaligen.balance.gate.statistics import Statistic
from kaligen.measure.warnings import FigureWarning
from kaligen.progress import Progress
from kaligen.workers import Workers

# The gate takes bounds far out in the tail, and with fewer games on a level they are unreliable.
_FEWEST_GAMES = 100


@dataclass(frozen=True, kw_only=True)
class _Passed(Statistic):
    """The bounds are read from the live sample, so take them before the sample is extended."""

    sample: FunnelSample

    def bounds(self, tail: float) -> tuple[float, float]:
        estimate = self.sample.passed(confidence=1 - 2 * tail)
        assert estimate.low is not None and estimate.high is not None
        return estimate.low, estimate.high


def settle_funnel(
    claim: Claim,
    request: CheckRequest,
    claims: int,
    budget: int,
    workers: Workers,
    progress: Progress,
) -> tuple[ClaimResult, list[FigureWarning]]:
    """Double the games until the claim is settled. `claims` is the number of the gate's claims."""
    assert claim.audience is not None and claim.level is not None
    source = request.sources[claim.matchup.source]
    sample = FunnelSample(source, claim.audience, request.seed, claim.level + 1, purpose="check")
    checked = ClaimResult(claim)
    for number in count():
        wanted = sample.games // sample.levels or FIRST_GAMES
        games = min(wanted, (budget - sample.games) // sample.levels)
        if checked.verdict != "inconclusive" or games < _FEWEST_GAMES:
            break
        sample.extend(games, workers, progress)
        share = sample.passed()
        now = _Passed(share.value, share.error or 0, sample.games, sample=sample)
        checked = judge_claim(claim, now, None, Risks.of_round(number, claims))
    return checked, sample.warnings()
