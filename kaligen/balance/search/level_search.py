"""Finding one level at a wanted win rate, for a campaign's slot or a day's puzzle.

A search starts each varied setting at a point of its own, far from where its neighbour's search
starts it. A dial then moves them all towards their easy or their hard ends, until the profile's
levels average the wanted win rate. So one slot has few targets and many spawns and the next the
reverse, and a hard slot is hard by its settings, not by an easy level's bad luck.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count, cycle
from typing import Any

from kaligen.balance.search.criteria import Criteria, Rejection, Rejections, is_hopeless, judge
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed, seed_key
from kaligen.formats.flags import Vary
from kaligen.formats.profile import Profile
from kaligen.generate import check_profile
from kaligen.generate.feasibility import ImpossibleProfileError
from kaligen.generate.sources import ProfileSource
from kaligen.generate.symmetry import canonical_key
from kaligen.measure.trials import FreshLevels, Trial

LAYOUT = "board.layout"

_EASIER_WHEN_HIGHER = (
    "board.width",
    "board.height",
    "board.embellishments",
    "spawn.embellishment_chance",
    "knots.plain_share",
    "special.clears",
    "max_moves",
)
# How far a starting point moves from one place to the next, as a share of its range. Each is far
# from 0 and 1, so neighbours differ, and is no simple fraction, so the whole range is visited.
_STRIDES = (0.618034, 0.414214, 0.302776, 0.645751, 0.561553, 0.358899)
_MOST_COARSE_VALUES = 12
_HALVINGS = 7
_GAMES_PER_HALVING = 250
_CANDIDATES_PER_BATCH = 8
_BATCHES_PER_APPROACH = 12
_APPROACHES_PER_LAYOUT = 3
_SPREAD = 0.12
_BATCHES_TO_FULL_SPREAD = 100
_STEPS_PER_RANGE = 40
_TRIAL_POSITIONS = 8


@dataclass(frozen=True, kw_only=True)
class LevelSearch:
    """The level that it finds depends on these fields alone."""

    profile: Profile
    criteria: Criteria
    seed: Seed
    purpose: str
    wanted: float | None = None
    """The win rate of the criteria's player. Without one, `vary` is drawn from at random."""
    held: Mapping[str, Any] = field(default_factory=dict)
    vary: tuple[Vary, ...] = ()
    place: int = 0
    """A slot's or a day's number. Searches whose places follow each other differ in kind."""
    layouts: tuple[Any, ...] = ()
    """Values of `board.layout`. A later one is tried only when those before it give nothing."""
    after: int = 0
    """Candidates up to this index were used by an earlier run."""
    taken: frozenset[str] = frozenset()
    """Canonical keys that the level must not have."""

    def check(self) -> None:
        """Refuse settings that give no level anywhere on the dial, with any one of the layouts."""
        for index in range(len(self.layouts) or 1):
            _Approach(self, (index + 1) * _APPROACHES_PER_LAYOUT - 1).check()


@dataclass
class Found:
    level: Level | None = None
    rejections: Rejections = field(default_factory=Counter)


def find_level(search: LevelSearch) -> Found:
    found = Found()
    for candidate in _candidates(search):
        if isinstance(candidate, Level) and canonical_key(candidate) in search.taken:
            candidate = Rejection.DUPLICATE
        outcome = judge(candidate, search.criteria) if isinstance(candidate, Level) else candidate
        if isinstance(outcome, Level):
            return replace(found, level=outcome)
        found.rejections[outcome] += 1
        if is_hopeless(found.rejections):
            break
    return found


@dataclass(frozen=True)
class _Approach:
    """One way to the win rate: a layout, and a starting point for each varied setting.

    The first starts where the search's place says. The last for each layout is plain: all settings
    start in the middle and move alike, which reaches whatever the ranges can.
    """

    search: LevelSearch
    number: int

    def settings(self, dial: float, spread: float = 0, batch: int = 0) -> dict[str, Any]:
        """The dial runs from -1, with all at their easy ends, to 1."""
        search, settings = self.search, dict(self.search.held)
        if layouts := search.layouts:
            settings[LAYOUT] = layouts[self.number // _APPROACHES_PER_LAYOUT % len(layouts)]
        is_plain = (self.number + 1) % _APPROACHES_PER_LAYOUT == 0
        shares = {}
        for vary, stride in zip(sorted(search.vary, key=_is_fine), cycle(_STRIDES)):
            luck = _luck(search.seed, search.purpose, batch, vary.key)
            turn = dial + spread * (luck - 0.5)
            if search.wanted is None:
                shares[vary] = luck
            elif is_plain:
                shares[vary] = 0.5 + 2 * turn
            else:
                # The first place starts with the fewest targets, as an opening level should.
                is_random = self.number or _is_fine(vary)
                offset = _luck(search.seed, self.number, vary.key) if is_random else 0
                start = (offset + (search.place - 1) * stride) % 1
                # What a player counts at a glance, such as targets, gives way last.
                shares[vary] = start + turn * (2 if _is_fine(vary) else abs(turn))
        return settings | {vary.key: _value_at(vary, shares[vary]) for vary in search.vary}

    def check(self) -> None:
        refusals = []
        for step in range(_TRIAL_POSITIONS + 1):
            settings = self.settings((step / _TRIAL_POSITIONS - 0.5) / 2, batch=step)
            try:
                return check_profile(self.search.profile.with_settings(settings))
            except ImpossibleProfileError as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def dial(self) -> float:
        """Where the levels average the wanted win rate, by bisection."""
        search, easy, hard = self.search, -1.0, 1.0
        if search.wanted is None or not search.vary:
            return 0
        for _ in range(_HALVINGS):
            middle = (easy + hard) / 2
            if self._mean_win_rate(middle) > search.wanted:
                easy = middle
            else:
                hard = middle
        return (easy + hard) / 2

    def _mean_win_rate(self, dial: float) -> float:
        search = self.search
        assert search.criteria.win_rate
        levels = FreshLevels(search.profile.with_settings(self.settings(dial)), _GAMES_PER_HALVING)
        trial = Trial(levels, search.criteria.win_rate.player, search.seed, "campaign-dial")
        try:
            return trial.count().value("win_rate")
        except ImpossibleProfileError:  # which is mostly a board too full
            return 0


def _luck(seed: Seed, *purpose: str | int) -> float:
    """From 0 up to 1."""
    return seed_key(seed, *purpose) / 2**63


def _is_fine(vary: Vary) -> bool:
    return not vary.whole or vary.high - vary.low >= _MOST_COARSE_VALUES


def _value_at(vary: Vary, hardness: float) -> float:
    share = 1 - hardness if vary.key in _EASIER_WHEN_HIGHER else hardness
    # Half a step beyond each end gives a whole setting's ends as much of the dial as its middle.
    low, high = vary.low - vary.whole / 2, vary.high + vary.whole / 2
    places = math.ceil(math.log10(_STEPS_PER_RANGE / (vary.high - vary.low)))
    return vary.snap(round(low + share * (high - low), max(places, 0)))


def _candidates(search: LevelSearch) -> Iterator[Level | Rejection]:
    """Every third batch strays further and further, in case the dial points the wrong way."""
    first = math.ceil(search.after / _CANDIDATES_PER_BATCH)
    for number in count():
        approach = _Approach(search, number)
        dial, earlier = approach.dial(), number * _BATCHES_PER_APPROACH
        for tried in range(earlier, earlier + _BATCHES_PER_APPROACH):
            straying = min(tried / _BATCHES_TO_FULL_SPREAD, 1) if tried % 3 == 2 else 0
            batch = first + tried
            yield from _batch(search, approach.settings(dial, _SPREAD + 2 * straying, batch), batch)


def _batch(search: LevelSearch, settings: Mapping[str, Any], batch: int) -> list[Level | Rejection]:
    start, stop = (_CANDIDATES_PER_BATCH * each for each in (batch, batch + 1))
    source = ProfileSource(
        name=search.profile.name,
        resolved=search.profile,
        count=stop,
        seed=search.seed,
        purpose=search.purpose,
    )
    try:
        return [*source.with_settings(settings).levels(start, stop)]
    except ImpossibleProfileError:
        return [Rejection.UNBUILDABLE] * _CANDIDATES_PER_BATCH
