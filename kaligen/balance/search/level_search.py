"""Finding one level at a wanted win rate, for a campaign's slot or a day's puzzle.

Each varied setting starts at a point in its range that is far from where it starts for the
neighbouring slot or day. One number, the difficulty, then moves all the settings towards their easy
or their hard ends, until the profile's levels average the wanted win rate. So one slot has few
targets and many spawns and the next the reverse, and a hard slot is hard because of its settings,
not because an easy profile happened to give one hard level.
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
_PURPOSE = "campaign-dial"  # It seeds the games, so renaming it would change the levels found.


@dataclass(frozen=True, kw_only=True)
class LevelSearch:
    """A search for one level. The level that is found depends on these fields alone."""

    profile: Profile
    criteria: Criteria
    seed: Seed
    purpose: str
    wanted: float | None = None
    """The win rate to aim for. Without one, the varied settings take random values."""
    held: Mapping[str, Any] = field(default_factory=dict)
    vary: tuple[Vary, ...] = ()
    place: int = 0
    """A slot's or a day's number. Consecutive places start from very different settings."""
    layouts: tuple[Any, ...] = ()
    """Values of `board.layout`. A later one is tried only when those before it give nothing."""
    after: int = 0
    """Candidates up to this index were used by an earlier run."""
    taken: frozenset[str] = frozenset()
    """Canonical keys that the level must not have."""

    def check(self) -> None:
        """Refuse settings that give no level at any difficulty, with any one of the layouts."""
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
    """One try at reaching the win rate: a layout, and a starting point for each varied setting.

    The first approach takes its starting points from the search's `place`. In the last approach of
    each layout, all settings start in the middle and move together, so that it can reach any win
    rate that the ranges allow.
    """

    search: LevelSearch
    number: int

    def settings(self, difficulty: float, spread: float = 0, batch: int = 0) -> dict[str, Any]:
        """`difficulty` runs from -1, with every setting at its easy end, to 1.

        Each `batch` moves each setting by a random amount, within a range as wide as `spread`.
        """
        search, settings = self.search, dict(self.search.held)
        if layouts := search.layouts:
            settings[LAYOUT] = layouts[self.number // _APPROACHES_PER_LAYOUT % len(layouts)]
        is_plain = (self.number + 1) % _APPROACHES_PER_LAYOUT == 0
        shares = {}
        for vary, stride in zip(sorted(search.vary, key=_is_fine), cycle(_STRIDES)):
            luck = _luck(search.seed, search.purpose, batch, vary.key)
            shift = difficulty + spread * (luck - 0.5)
            if search.wanted is None:
                shares[vary] = luck
            elif is_plain:
                shares[vary] = 0.5 + 2 * shift
            else:
                # The first place starts with the fewest targets, as an opening level should.
                is_random = self.number or _is_fine(vary)
                offset = _luck(search.seed, self.number, vary.key) if is_random else 0
                start = (offset + (search.place - 1) * stride) % 1
                # A setting with few values, such as the number of targets, is what makes levels
                # look different, so it moves less than the others.
                shares[vary] = start + shift * (2 if _is_fine(vary) else abs(shift))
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

    def find_difficulty(self) -> float:
        """The difficulty at which the levels average the wanted win rate, by bisection."""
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

    def _mean_win_rate(self, difficulty: float) -> float:
        search = self.search
        assert search.criteria.win_rate
        profile = search.profile.with_settings(self.settings(difficulty))
        levels = FreshLevels(profile, _GAMES_PER_HALVING)
        trial = Trial(levels, search.criteria.win_rate.player, search.seed, _PURPOSE)
        try:
            return trial.count().value("win_rate")
        except ImpossibleProfileError:  # usually the board is too full, which counts as too hard
            return 0


def _luck(seed: Seed, *purpose: str | int) -> float:
    """A random number from 0 up to 1, which depends only on the arguments."""
    return seed_key(seed, *purpose) / 2**63


def _is_fine(vary: Vary) -> bool:
    """Whether the setting has many values, and so can move in small steps."""
    return not vary.whole or vary.high - vary.low >= _MOST_COARSE_VALUES


def _value_at(vary: Vary, hardness: float) -> float:
    share = 1 - hardness if vary.key in _EASIER_WHEN_HIGHER else hardness
    # Without half a step more at each end, rounding would pick the end values half as often.
    low, high = vary.low - vary.whole / 2, vary.high + vary.whole / 2
    places = math.ceil(math.log10(_STEPS_PER_RANGE / (vary.high - vary.low)))
    return vary.snap(round(low + share * (high - low), max(places, 0)))


def _candidates(search: LevelSearch) -> Iterator[Level | Rejection]:
    """Every third batch strays ever further from the difficulty that was found.

    That helps where a setting makes levels easier in the direction that is taken to be harder.
    """
    first = math.ceil(search.after / _CANDIDATES_PER_BATCH)
    for number in count():
        approach = _Approach(search, number)
        difficulty, earlier = approach.find_difficulty(), number * _BATCHES_PER_APPROACH
        for tried in range(earlier, earlier + _BATCHES_PER_APPROACH):
            straying = min(tried / _BATCHES_TO_FULL_SPREAD, 1) if tried % 3 == 2 else 0
            batch = first + tried
            settings = approach.settings(difficulty, _SPREAD + 2 * straying, batch)
            yield from _batch(search, settings, batch)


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
