"""The bots' games behind a funnel."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.special import expit

from kaligen.balance.funnel.file import Audience
from kaligen.balance.funnel.intervals import REPLICATES, normal_draws, replicates
from kaligen.balance.funnel.members import Members, Visit
from kaligen.balance.funnel.offsets import offsets_for
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.generate.sources import Source
from kaligen.measure.intervals import Floats
from kaligen.measure.ladder import LOWER_RUNGS, RUNGS, Curves, LadderSample, nearness
from kaligen.measure.smoothing import smooth_odds
from kaligen.measure.warnings import FigureWarning, Reading, find_warnings
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers

MAX_FUNNEL_LEVELS = 5000

_FEWEST_GAMES = 4
_LEAST_LOWER_SHARE, _LEAST_UPPER_SHARE = 1e-4, 2e-3
_MAIN_SHARE = 0.1

Change = Callable[[int, Floats], Floats]
"""Given a level's index and its win rates, it gives the win rates to use in their place."""


class FunnelSample:
    """Games on a source's first `levels` levels, at the skills that an audience has.

    `also` lists other audiences to be asked about. Skills that only they have get few games.

    Intervals count the bots' luck and the errors of the offsets. With `exact_offsets` they count
    only the luck, which more games can shrink.
    """

    def __init__(
        self,
        source: Source,
        audience: Audience,
        seed: Seed = 0,
        levels: int | None = None,
        *,
        also: Sequence[Audience] = (),
        purpose: str = "funnel",
        exact_offsets: bool = False,
    ) -> None:
        self.levels = len(source) if levels is None else min(levels, len(source))
        if self.levels > MAX_FUNNEL_LEVELS:
            raise InputError(
                f"{self.levels:,} levels are more than a funnel's limit of {MAX_FUNNEL_LEVELS:,}"
            )
        self.audience, self.names = audience, source.names(0, self.levels)
        known = source.levels(0, self.levels) if audience.offsets else []
        self.offsets = offsets_for(audience, known)
        """One for each level, or none at all if the audience has none."""
        self._exact_offsets = exact_offsets
        own, *others = (_rung_shares(each, self.levels) for each in (audience, *also))
        most = np.max([own, *others], axis=0)
        played = _needed(most)
        self.rungs, self._shares = RUNGS[played], own[played]
        # The square root gives rare skills more than their share of games, since the weakest
        # players are few but do most of the quitting.
        weights = np.sqrt(own + most / 20)[played]
        self._portions = weights / weights.sum()
        records = source.records(0, self.levels)
        self._ladder = LadderSample(records, self.rungs, seed, purpose, names=self.names)
        self.samples = self._ladder.samples

    @property
    def games(self) -> int:
        """How many games have been played so far, on all levels together."""
        return sum(sample.tally.games for sample in self.samples)

    @property
    def pace(self) -> float:
        """Roughly how many of these games a core plays in a second."""
        return float(1 / (self._portions / [each.player.pace for each in self.samples]).sum())

    def shared_out(self, games: int) -> list[int]:
        """How many of about that many games each rung plays."""
        return [max(round(games * portion), _FEWEST_GAMES) for portion in self._portions]

    def extend(self, games: int, workers: Workers, progress: Progress = SILENT) -> None:
        """Play about that many more games on each level, shared among the skills."""
        self._ladder.extend(self.shared_out(games), workers, progress)
        vars(self).pop("odds", None)

    @cached_property
    def odds(self) -> Floats:
        """The audience's log-odds of a win, in the layout that `replicates` gives."""
        wins, games = self._ladder.wins_and_games()
        measured, moved = smooth_odds(wins / games, games[0], REPLICATES)
        odds = np.concatenate([[measured, measured], moved])
        for index, (offset, _, basis, entry) in enumerate(self.offsets):
            # A level that is as it was played is held to the bots' odds of that time. Otherwise
            # their luck, then and now, would come between the forecast and what people did.
            if basis == "measured" and entry and entry.bots is not None:
                skill = -1 if entry.skill is None else entry.skill
                if self.rungs[0] <= skill <= self.rungs[-1]:
                    odds[:, index] += entry.bots - Curves(self.rungs, odds[:, index]).at([skill])
            odds[:, index] += offset
        return odds

    def shares(
        self,
        audience: Audience | None = None,
        change: Change | None = None,
        levels: int | None = None,
        *,
        replicated: bool = True,
    ) -> Floats:
        """`Visit.shares` of the last level."""
        (last,) = deque(self.visits(audience, change, levels, replicated=replicated), maxlen=1)
        return last.shares()

    def visits(
        self,
        audience: Audience | None = None,
        change: Change | None = None,
        levels: int | None = None,
        *,
        replicated: bool = True,
    ) -> Iterator[Visit]:
        """A visit for each level. Its first replicate has the win rates as they were measured.

        With `replicated` there are more, from which `estimate` makes an interval.
        """
        members = Members.of(audience or self.audience)
        if self.offsets:
            table = self.odds if replicated else self.odds[:1]
        else:
            wins, games = self._ladder.wins_and_games()
            table = replicates(wins, games) if replicated else (wins / games)[None]

        def win_rates(index: int) -> Floats:
            values = Curves(self.rungs, table[:, index]).at(members.skills_at(index))
            if self.offsets and replicated and not self._exact_offsets:
                errors = self.offsets[index].error * normal_draws(index)
                values = np.concatenate([values, values[0] + errors[:, None]])
            rates = expit(values) if self.offsets else values.clip(0, 1)
            return change(index, rates) if change else rates

        return members.visits(map(win_rates, range(levels or self.levels)))

    def warnings(self) -> list[FigureWarning]:
        """The warnings about those bots whose skill is near that of much of the audience."""
        least = min(_MAIN_SHARE, self._shares.max())
        return find_warnings(
            Reading(sample, sample.player, level_names=self.names)
            for sample, share in zip(self.samples, self._shares, strict=True)
            if share >= least
        )


def _rung_shares(audience: Audience, levels: int) -> Floats:
    """The share of the audience at each rung, averaged over the pack's levels."""
    members = Members.of(audience)
    skills = np.array([members.skills_at(index) for index in range(levels)])
    weights = nearness(RUNGS, skills)
    return np.array([(each * members.skills.shares).sum() / levels for each in weights])


def _needed(shares: Floats) -> slice:
    """The rungs to play. A costly upper rung must have a larger share to be worth its games."""
    lower = len(LOWER_RUNGS)
    least = np.where(np.arange(len(RUNGS)) < lower, _LEAST_LOWER_SHARE, _LEAST_UPPER_SHARE)
    first, last = np.flatnonzero(shares >= least)[[0, -1]].tolist()
    # Two rungs alone would give a straight line, so their neighbours are played too.
    if last == first + 1 < lower:
        return slice(max(first - 1, 0), min(last + 2, lower))
    return slice(first, last + 1)


def usual_games(sample: FunnelSample) -> int:
    """The default games on each level: about ten seconds of a core, but alike on any machine."""
    return min(max(math.ceil(10 * sample.pace / sample.levels / 100) * 100, 300), 10_000)
