"""Finding one level that meets its criteria, for a campaign's slot or a day's puzzle.

Each varied setting starts at a point in its range that is far from where it starts for the
neighbouring slot or day. So one slot has few targets and many spawns and the next the reverse. The
settings then move until the profile's levels meet the aim on average, so that a hard slot is hard
because of its settings, not because an easy profile happened to give one hard level.

With `expect`, they move as in tuning, and each candidate gets a move limit of its own. For a win
rate alone, one number, the difficulty, moves them all towards their easy or their hard ends: the
levels that a seed gives depend on that.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, count, cycle, islice, product
from typing import Any

from kaligen.balance.search.aim import Aim
from kaligen.balance.search.conflict import Conflict, Sighting, Sightings
from kaligen.balance.search.criteria import (
    Criteria,
    Rejection,
    Rejections,
    conflict_in,
    is_hopeless,
    judge,
)
from kaligen.balance.search.games import SearchGames
from kaligen.balance.search.limit_guess import LIMIT, LimitGuess
from kaligen.balance.search.pulls import bisected, easier_when_higher
from kaligen.balance.search.settings_search import SettingsSearch
from kaligen.balance.search.space import Space
from kaligen.balance.search.stored import DEFAULT_PLAYER
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed, seed_key
from kaligen.errors import InputError
from kaligen.formats.flags import Vary
from kaligen.formats.profile import Profile
from kaligen.generate import check_profile
from kaligen.generate.feasibility import ImpossibleProfileError
from kaligen.generate.sources import ProfileSource
from kaligen.generate.symmetry import canonical_key
from kaligen.measure.trials import FreshLevels, Trial, affordable
from kaligen.players import Player, load_player

LAYOUT = "board.layout"
GENTLE = 0.5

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
_STEERING_GAMES = 2400
_BATCHES_PER_STEERING = 4
_UNLIMITED_GAMES = 150
_LIMITS_PER_CANDIDATE = 3
_DOWN_TO_THE_LIMIT = (Rejection.TOO_EASY, Rejection.TOO_HARD, Rejection.MISSED)
_GAMES_ON_A_LESSON = 200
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
    gentle_for: Player | None = None
    """A level that this player wins less often than GENTLE is taken only if no other is found."""

    def check(self) -> None:
        """Refuse settings that give no level at any difficulty, with any one of the layouts."""
        for index in range(len(self.layouts) or 1):
            _Approach(self, (index + 1) * _APPROACHES_PER_LAYOUT - 1).check()


@dataclass
class Found:
    level: Level | None = None
    rejections: Rejections = field(default_factory=Counter)
    conflict: Conflict | None = None
    """Why no level was found, if that is down to the goals."""


def find_level(search: LevelSearch) -> Found:
    rejections, sightings = Rejections(), Sightings(search.criteria.aim)
    gentlest: tuple[float, Level] | None = None
    for outcome in _outcomes(search, sightings):
        if isinstance(outcome, Level):
            if (rate := _ease(outcome, search.gentle_for)) >= GENTLE:
                return Found(outcome, rejections)
            if not gentlest or rate > gentlest[0]:
                gentlest = rate, outcome
            outcome = Rejection.RARELY_WON
        rejections[outcome] += 1
        if is_hopeless(rejections) or sightings.is_hopeless:
            break
    if gentlest:
        return Found(gentlest[1], rejections - Counter([Rejection.RARELY_WON]))
    return Found(None, rejections, conflict_in(sightings, rejections))


def _ease(level: Level, player: Player | None) -> float:
    if player is None:
        return 1
    games = affordable(_GAMES_ON_A_LESSON, player, seconds=1)
    return Trial([level], player, 0, "gentle", games).count_wins() / games


def _outcomes(search: LevelSearch, sightings: Sightings) -> Iterator[Level | Rejection]:
    """What comes of each candidate, without end."""
    first = math.ceil(search.after / _CANDIDATES_PER_BATCH)
    # Most candidates for a lesson cannot be won, so their average is no guide.
    is_steered = bool(search.criteria.expect and search.vary and not search.criteria.needs)
    chosen = _steered(search, first, sightings) if is_steered else _dialled(search, first)
    for batch, settings in enumerate(chosen, first):
        indexes = range(_CANDIDATES_PER_BATCH * batch, _CANDIDATES_PER_BATCH * (batch + 1))
        try:
            levels = _levels(search, settings, indexes)
        except ImpossibleProfileError:
            yield from [Rejection.UNBUILDABLE] * _CANDIDATES_PER_BATCH
            continue
        for index, level in zip(indexes, levels, strict=True):
            seen: list[Sighting] = []
            if canonical_key(level) in search.taken:
                outcome: Level | Rejection = Rejection.DUPLICATE
            elif is_steered and (guess := _limit_guess(search, level)):
                outcome = _judge_under_limits(search, settings, index, guess, seen)
            else:
                outcome = judge(level, search.criteria, seen)
            sightings.add(seen[-1:])
            yield outcome


def _levels(search: LevelSearch, settings: Mapping[str, Any], indexes: range) -> list[Level]:
    source = ProfileSource(
        name=search.profile.name,
        resolved=search.profile,
        count=indexes.stop,
        seed=search.seed,
        purpose=search.purpose,
    )
    return source.with_settings(settings).levels(indexes.start, indexes.stop)


def _limit_guess(search: LevelSearch, level: Level) -> LimitGuess | None:
    aim = search.criteria.aim
    # The first player's games are enough for a guess.
    games = SearchGames(Aim(aim.goals[:1]), 0, "unlimited")
    return LimitGuess.of(level, aim, search.vary, lambda it: games.apart([it], _UNLIMITED_GAMES)[0])


def _judge_under_limits(
    search: LevelSearch,
    settings: Mapping[str, Any],
    index: int,
    guess: LimitGuess,
    seen: list[Sighting],
) -> Level | Rejection:
    """Judge a candidate under the limit that seems best, and again if its games suggest another."""
    limit, tried = guess.best(settings[LIMIT]), set()
    while True:
        tried.add(limit)
        (level,) = _levels(search, {**settings, LIMIT: limit}, range(index, index + 1))
        outcome = judge(level, search.criteria, seen)
        if outcome not in _DOWN_TO_THE_LIMIT or len(tried) == _LIMITS_PER_CANDIDATE:
            return outcome
        guess.correct(limit, seen[-1].reached)
        if (limit := guess.best(limit)) in tried:
            return outcome


@dataclass(frozen=True)
class _Approach:
    """One try at reaching the aim: a layout, and a starting point for each varied setting.

    The first approach takes its starting points from the search's `place`. In the last approach of
    each layout, all settings start in the middle and move together, so that it can reach any win
    rate that the ranges allow.
    """

    search: LevelSearch
    number: int
    easier: Collection[str] = ()
    """The settings that make levels easier as they rise."""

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
            if vary.key in self.easier:
                shares[vary] = 1 - shares[vary]
        return settings | {vary.key: _value_at(vary, shares[vary]) for vary in search.vary}

    def check(self) -> None:
        """Try the settings from easy to hard, and then the corners of their ranges."""
        steps, varied = range(_TRIAL_POSITIONS + 1), self.search.vary
        tries = [self.settings((it / _TRIAL_POSITIONS - 0.5) / 2, batch=it) for it in steps]
        ends = islice(product(*([(it.key, it.low), (it.key, it.high)] for it in varied)), 64)
        refusals = []
        for settings in chain(tries, (tries[0] | dict(corner) for corner in ends)):
            try:
                return check_profile(self.search.profile.with_settings(settings))
            except ImpossibleProfileError as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def find_difficulty(self) -> float:
        """The difficulty at which the levels average the wanted win rate."""
        if (wanted := self.search.wanted) is None or not self.search.vary:
            return 0
        return bisected(lambda it: self._mean_win_rate(it) > wanted, -1, 1, _HALVINGS)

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


def _value_at(vary: Vary, share: float) -> float:
    # Without half a step more at each end, rounding would pick the end values half as often.
    low, high = vary.low - vary.whole / 2, vary.high + vary.whole / 2
    return _rounded(vary, low + share * (high - low))


def _rounded(vary: Vary, value: float) -> float:
    places = math.ceil(math.log10(_STEPS_PER_RANGE / (vary.high - vary.low)))
    return vary.snap(round(value, max(places, 0)))


def _dialled(search: LevelSearch, first: int) -> Iterator[dict[str, Any]]:
    """The settings of each batch. Every third strays ever further from the difficulty found.

    That helps where a setting pulls one way in a part of its range, and the other way elsewhere.
    """
    rate, profile = search.criteria.win_rate, search.profile.with_settings(search.held)
    player = rate.player if rate else load_player(DEFAULT_PLAYER)
    easier = easier_when_higher(profile, search.vary, player)
    for number in count():
        approach = _Approach(search, number, easier)
        difficulty, earlier = approach.find_difficulty(), number * _BATCHES_PER_APPROACH
        for tried in range(earlier, earlier + _BATCHES_PER_APPROACH):
            straying = min(tried / _BATCHES_TO_FULL_SPREAD, 1) if tried % 3 == 2 else 0
            yield approach.settings(difficulty, _SPREAD + 2 * straying, first + tried)


def _steered(search: LevelSearch, first: int, sightings: Sightings) -> Iterator[dict[str, Any]]:
    """The settings of each batch: those nearest to a starting point that seem to meet the aim."""
    aim, batches = search.criteria.aim, count(first)
    games = SearchGames(aim, search.seed, f"{search.purpose} settings")
    size = min(affordable(_STEERING_GAMES, player, seconds=1) for player in aim.players)
    for number in count():
        start = _Approach(search, number).settings(0, batch=number)
        space = Space(search.profile.with_settings(start), search.vary)
        try:
            steering = SettingsSearch(space, aim, size, games.apart)
            found = start | space.settings(steering.roughly())
            sightings.profiles += steering.reached.values()
        except InputError:  # no level fits this layout
            found = start
        for batch in islice(batches, _BATCHES_PER_STEERING):
            yield found | {it.key: _nudged(search, it, found[it.key], batch) for it in search.vary}


def _nudged(search: LevelSearch, vary: Vary, value: float, batch: int) -> float:
    luck = _luck(search.seed, search.purpose, batch, vary.key)
    shift = _SPREAD * (luck - 0.5) * min(vary.high - vary.low, 2 * value or math.inf)
    return _rounded(vary, value + shift)
