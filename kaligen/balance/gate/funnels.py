"""Claims about a simulated audience: a least share passes a level, or at most a share quits."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from kaligen.balance.funnel import members
from kaligen.balance.funnel.intervals import estimate
from kaligen.balance.funnel.sample import FunnelSample
from kaligen.balance.gate.claims import PASSED, QUIT, Claim, ClaimResult, Risks, judge_claim
from kaligen.balance.gate.request import CheckRequest
from kaligen.balance.gate.rounds import FIRST_GAMES, verdict_of
from kaligen.balance.gate.statistics import Statistic
from kaligen.measure.intervals import Floats
from kaligen.progress import Progress
from kaligen.workers import Workers

# The gate takes bounds far out in the tail, and with fewer games on a level they are unreliable.
_FEWEST_GAMES = 100
_COLUMNS = {PASSED: members.PASSED, QUIT: members.QUIT}


@dataclass(frozen=True, kw_only=True, eq=False)
class _Share(Statistic):
    replicates: Floats

    def bounds(self, tail: float) -> tuple[float, float]:
        share = estimate(self.replicates, 1 - 2 * tail)
        assert share.low is not None and share.high is not None
        return share.low, share.high


def settle_funnel(
    claims: Sequence[Claim],
    request: CheckRequest,
    all_claims: int,
    budget: int,
    workers: Workers,
    progress: Progress,
) -> tuple[list[ClaimResult], FunnelSample]:
    """Double the games until one of the claims fails, or all pass. They share one audience."""
    audience, source = claims[0].audience, request.sources[claims[0].matchup.source]
    assert audience is not None
    levels = 1 + max(claim.level or 0 for claim in claims)
    # No number of games would narrow an offset's error, so offsets are taken as they stand.
    sample = FunnelSample(
        source, audience, request.seed, levels, purpose="check", exact_offsets=True
    )
    checks = {claim: ClaimResult(claim) for claim in claims}
    for number in count():
        wanted = sample.games // levels or FIRST_GAMES
        games = min(wanted, (budget - sample.games) // levels)
        if verdict_of(list(checks.values())) != "inconclusive" or games < _FEWEST_GAMES:
            break
        sample.extend(games, workers, progress)
        shares = [visit.shares() for visit in sample.visits()]
        for claim in (each for each in claims if checks[each].verdict == "inconclusive"):
            replicates = shares[claim.level or 0][:, _COLUMNS[claim.figure]]
            share = estimate(replicates)
            now = _Share(share.value, share.error or 0, sample.games, replicates=replicates)
            checks[claim] = judge_claim(claim, now, None, Risks.of_round(number, all_claims))
    return list(checks.values()), sample
