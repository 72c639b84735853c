"""Finding a level for one slot.

The varied settings turn together on one dial, from all at their easy ends to all at their hard
ends. The dial is set where the profile's levels average the wanted win rate, and candidates are
drawn from around there, so that a hard slot also looks hard and is not an easy level's bad luck.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from kaligen.balance.criteria import Criteria, Rejection, Rejections, WinRateAim, is_hopeless, judge
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed, seed_key
from kaligen.formats.flags import Vary
from kaligen.formats.profile import Profile
from kaligen.generate import check_profile
from kaligen.generate.feasibility import ImpossibleProfileError
from kaligen.generate.sources import ProfileSource
from kaligen.generate.symmetry import canonical_key
from kaligen.measure.trials import FreshLevels, Trial

_EASIER_WHEN_HIGHER = (
    "board.width",
    "board.height",
    "spawn.embellishment_chance",
    "knots.plain_share",
    "special.clears",
    "max_moves",
)
_HALVINGS = 6
_GAMES_PER_HALVING = 300
_CANDIDATES_PER_SETTING = 8
_SPREAD = 0.15
_BATCHES_TO_FULL_SPREAD = 100
_STEPS_PER_RANGE = 40
_TRIAL_POSITIONS = 8


@dataclass(frozen=True, kw_only=True)
class SlotSearch:
    slot: int
    wanted: float
    aim: WinRateAim
    profile: Profile
    held: Mapping[str, Any]
    vary: tuple[Vary, ...]
    seed: Seed
    after: int = 0
    """Candidates up to this index were used by an earlier run."""
    taken: frozenset[str] = frozenset()
    """Canonical keys that the level must not have."""

    @property
    def purpose(self) -> str:
        return f"campaign-{self.slot}"

    def settings_at(self, dial: float, spread: float = 0, batch: int = 0) -> dict[str, Any]:
        settings = dict(self.held)
        for vary in self.vary:
            luck = seed_key(self.seed, self.purpose, batch, vary.key) / 2**62 - 1
            settings[vary.key] = _value_at(vary, dial + spread * luck)
        return settings

    def check(self) -> None:
        """Refuse settings that give no level anywhere on the dial."""
        refusals = []
        for step in range(_TRIAL_POSITIONS + 1):
            try:
                return check_profile(self.profile_at(step / _TRIAL_POSITIONS))
            except ImpossibleProfileError as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def profile_at(self, dial: float) -> Profile:
        return self.profile.with_settings(self.settings_at(dial))


@dataclass
class Found:
    level: Level | None = None
    rejections: Rejections = field(default_factory=Counter)


def find_level(search: SlotSearch) -> Found:
    found, criteria = Found(), Criteria(solvable=True, win_rate=search.aim)
    for candidate in _candidates(search, _dial(search) if search.vary else 0):
        if isinstance(candidate, Level) and canonical_key(candidate) in search.taken:
            candidate = Rejection.DUPLICATE
        outcome = judge(candidate, criteria) if isinstance(candidate, Level) else candidate
        if isinstance(outcome, Level):
            return replace(found, level=outcome)
        found.rejections[outcome] += 1
        if is_hopeless(found.rejections):
            break
    return found


def _value_at(vary: Vary, dial: float) -> float:
    share = 1 - dial if vary.key in _EASIER_WHEN_HIGHER else dial
    places = math.ceil(math.log10(_STEPS_PER_RANGE / (vary.high - vary.low)))
    return vary.snap(round(vary.low + share * (vary.high - vary.low), max(places, 0)))


def _dial(search: SlotSearch) -> float:
    easy, hard = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (easy + hard) / 2
        if _mean_win_rate(search, middle) > search.wanted:
            easy = middle
        else:
            hard = middle
    return (easy + hard) / 2


def _mean_win_rate(search: SlotSearch, dial: float) -> float:
    levels = FreshLevels(search.profile_at(dial), _GAMES_PER_HALVING)
    try:
        tally = Trial(levels, search.aim.player, search.seed, "campaign-dial").count()
    except ImpossibleProfileError:  # which is mostly a board too full
        return 0
    return tally.value("win_rate")


def _candidates(search: SlotSearch, dial: float) -> Iterator[Level | Rejection]:
    """Every third batch strays further and further, in case the dial points the wrong way."""
    first = math.ceil(search.after / _CANDIDATES_PER_SETTING)
    for batch in count(first):
        straying = min((batch - first) / _BATCHES_TO_FULL_SPREAD, 1) if batch % 3 == 2 else 0
        settings = search.settings_at(dial, _SPREAD + straying, batch)
        start, stop = (_CANDIDATES_PER_SETTING * each for each in (batch, batch + 1))
        source = ProfileSource(
            name=search.profile.name,
            resolved=search.profile,
            count=stop,
            seed=search.seed,
            purpose=search.purpose,
        )
        try:
            yield from source.with_settings(settings).levels(start, stop)
        except ImpossibleProfileError:
            yield from [Rejection.UNBUILDABLE] * _CANDIDATES_PER_SETTING
