"""Playing in rounds, each of which doubles the games behind every claim that is still open."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kaligen.balance.gate.claims import Cell, Claim, Look, Risks, Samples, Verdict, look_at
from kaligen.balance.gate.readings import Outcomes, Sample

FIRST_GAMES = 500
FIRST_GAMES_A_LEVEL = 32
# After a failure, the rest is measured to this share of its tolerance: enough to find and size
# all else that broke, without chasing figures that sit on a limit.
_ENOUGH_AFTER_FAILURE = 1 / 8


class Request(NamedTuple):
    """More games on some of a cell's levels, numbered from `first`."""

    cell: Cell
    levels: NDArray[np.intp]
    first: int
    games: int

    @property
    def size(self) -> int:
        return len(self.levels) * self.games


Dealer = Callable[[Sequence[Request]], Iterable[tuple[Request, Outcomes]]]
"""Plays what is asked for. It may answer a request in several parts."""


def first_games(sample: Sample) -> int:
    """On each level."""
    return 1 if sample.exact else max(FIRST_GAMES_A_LEVEL, math.ceil(FIRST_GAMES / sample.levels))


def play(requests: Sequence[Request], samples: Samples, dealer: Dealer) -> None:
    for part, outcomes in dealer(requests):
        samples[part.cell].add(part.levels, outcomes)


def games_in(samples: Samples) -> int:
    return sum(int(sample.games.sum()) for sample in samples.values())


def settle(claims: Sequence[Claim], samples: Samples, dealer: Dealer, budget: int) -> list[Look]:
    """The last look at each claim. One that has been closed is never looked at again."""
    looks = {claim: Look(claim, before=claim.baseline) for claim in claims}
    still_open, failed = list(claims), False
    for number in count():
        wanted = list(_doubling(still_open, samples))
        requests = _within(wanted, budget - games_in(samples))
        if not requests:
            break
        play(requests, samples, dealer)
        risks = Risks.of_round(number, len(claims))
        for claim in still_open:
            look = look_at(claim, samples, risks)
            if looks[claim].verdict != "fail" or look.verdict == "fail":
                looks[claim] = look
            failed |= look.verdict == "fail"
        if requests is not wanted:
            break
        still_open = [claim for claim in still_open if _wants_games(looks[claim], failed, risks)]
    return [_freshened(look, samples) for look in looks.values()]


def _freshened(look: Look, samples: Samples) -> Look:
    """With the games played since it was closed, so that a figure reads the same in every claim.

    The verdict never changes, so this spends none of the risk.
    """
    claim = look.claim
    if look.verdict == "inconclusive" or claim.level is not None:
        return look
    if any(np.ptp(samples[cell].games) for cell in claim.cells):
        return look  # some levels have had more games than others
    latest = look_at(claim, samples, look.risks)
    return latest if latest.verdict == look.verdict else look


def verdict_of(looks: Iterable[Look]) -> Verdict:
    verdicts = {look.verdict for look in looks}
    return "fail" if "fail" in verdicts else "pass" if verdicts <= {"pass"} else "inconclusive"


def _wants_games(look: Look, failed: bool, risks: Risks) -> bool:
    if look.verdict == "pass" or look.futile or look.risks != risks:
        return False
    if not failed:
        return True
    # A figure that is far outside needs no fine measuring.
    return look.own_error > max(_ENOUGH_AFTER_FAILURE * look.claim.scale, look.excess / 16)


def _doubling(claims: Iterable[Claim], samples: Samples) -> Iterator[Request]:
    wanted: dict[Cell, set[int | None]] = defaultdict(set)
    for claim in claims:
        for cell in claim.cells:
            wanted[cell].add(claim.level)
    for cell, some in wanted.items():
        sample = samples[cell]
        chosen = range(sample.levels) if None in some else sorted(level or 0 for level in some)
        levels = np.array(chosen, np.intp)
        played = int(sample.games[levels[0]])
        if not (sample.exact and played):
            yield Request(cell, levels, played, played or first_games(sample))


def _within(requests: list[Request], games: int) -> list[Request]:
    """The requests themselves, or if they are too many, the same share of each."""
    total = sum(request.size for request in requests)
    if total <= games:
        return requests
    smaller = (request._replace(games=request.games * games // total) for request in requests)
    return [request for request in smaller if request.games]
