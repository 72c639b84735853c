"""Why a figure moved: each changed setting is undone in turn, on the same seeds."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kaligen.balance.gate.changes import LevelEdit, SourceChanges
from kaligen.balance.gate.claims import Claim, ClaimResult, Matchup
from kaligen.balance.gate.rounds import GameRequest, first_games
from kaligen.balance.gate.sampler import EngineSampler
from kaligen.balance.gate.statistics import Observations, Statistic
from kaligen.errors import InputError
from kaligen.formats.level_settings import apply_settings
from kaligen.formats.settings import Edits
from kaligen.generate import check_profile
from kaligen.generate.sources import ProfileSource, Source, StoredSource

_MOST_GAMES = 20_000
_MOST_LEVELS = 10
# A change that remains with every setting undone is reported if it exceeds this many standard
# errors.
_BEYOND_NOISE = 3.5


@dataclass(frozen=True)
class SettingEffect:
    """What one setting did to a figure."""

    key: str
    values: tuple[Any, Any] | None
    """Before and after; None if they differ from level to level."""
    effect: float | None = None
    """None if it was not measured, or cannot be undone alone."""


@dataclass(frozen=True)
class Cause:
    changes: SourceChanges
    """Only the changes that concern the figure's player, and its level if it has one."""
    shares: Sequence[SettingEffect] = ()
    """The setting that did most to move the figure the way it went comes first."""
    rest: float | None = None
    """The change that is left with all settings undone, if it is more than noise."""

    def explained(self, checked: ClaimResult) -> float:
        """The size of the change that the settings account for."""
        return abs(checked.estimate.value - (self.rest or 0)) if checked.estimate else 0

    def acts_together(self, checked: ClaimResult) -> bool:
        """Whether undoing the settings one by one restores far less than undoing them all."""
        alone = abs(sum(share.effect or 0 for share in self.shares))
        return len(self.shares) > 1 and alone < self.explained(checked) / 2 and self.rest is None


def find_causes(
    failures: Iterable[ClaimResult], changes: Mapping[str, SourceChanges], sampler: EngineSampler
) -> dict[Claim, Cause]:
    groups: dict[tuple[Matchup, int | None], list[ClaimResult]] = defaultdict(list)
    for checked in sorted(failures, key=lambda checked: -checked.severity):
        if checked.claim.kind == "drift":
            groups[checked.claim.matchup, checked.claim.level].append(checked)
    causes: dict[Claim, Cause] = {}
    levels_measured = 0
    for (matchup, level), checks in groups.items():
        source, found = _narrowed(
            sampler.request.sources[matchup.source], changes[matchup.source], matchup, level
        )
        shares = _shares(found)
        causes |= {checked.claim: Cause(found, shares) for checked in checks}
        if shares and (level is None or levels_measured < _MOST_LEVELS):
            levels_measured += level is not None
            causes |= _measured(checks, source, Cause(found, shares), sampler)
    return causes


def _narrowed(
    source: Source, changes: SourceChanges, matchup: Matchup, level: int | None
) -> tuple[Source, SourceChanges]:
    unrelated = "solver" if matchup.player else "players"
    changes = replace(
        changes,
        renamed={},
        moved=[],
        players=[name for name in changes.players if name == matchup.player],
        code={part: versions for part, versions in changes.code.items() if part != unrelated},
    )
    if level is None:
        return source, changes
    assert isinstance(source, StoredSource)
    (only,) = source.levels(level, level + 1)
    edited = {only.name: changes.edited[only.name]} if only.name in changes.edited else {}
    added = [name for name in changes.added if name == only.name]
    return (
        source.only([only]),
        replace(changes, added=added, removed=[], edited=edited),
    )


def _shares(changes: SourceChanges) -> list[SettingEffect]:
    edits: dict[str, list[tuple[Any, Any]]] = defaultdict(list)
    for settings in (changes.settings, *(edit.settings for edit in changes.edited.values())):
        for key, values in settings.items():
            if values not in edits[key]:
                edits[key].append(values)
    return [
        SettingEffect(key, values[0] if len(values) == 1 else None) for key, values in edits.items()
    ]


def _measured(
    checks: Sequence[ClaimResult], source: Source, cause: Cause, sampler: EngineSampler
) -> dict[Claim, Cause]:
    keys = tuple(share.key for share in cause.shares)
    undone = dict.fromkeys([(), *((key,) for key in keys), keys])
    variants = {some: _undo(source, cause.changes, some) for some in undone}
    games = min(max(checked.games for checked in checks), _MOST_GAMES)
    samples = _play_variants(variants, checks[0].claim.matchup.player, games, sampler)
    causes = {}
    for checked in checks:
        statistics = {
            some: sample.statistic(checked.claim.figure) for some, sample in samples.items()
        }
        causes[checked.claim] = _apportioned(checked, cause, statistics, keys)
    return causes


def _undo(source: Source, changes: SourceChanges, keys: Sequence[str]) -> Source | None:
    """The source with these settings as in the baseline, or None if that mixture is invalid."""

    def earlier(edits: Edits) -> dict[str, Any]:
        return {key: edits[key][0] for key in keys if key in edits}

    try:
        if isinstance(source, ProfileSource):
            undone = source.with_settings(earlier(changes.settings))
            check_profile(undone.profile)
            return undone
        edits = (changes.edited.get(name, LevelEdit(False, {})) for name in source.names())
        levels = map(apply_settings, source, (earlier(edit.settings) for edit in edits))
        assert isinstance(source, StoredSource)
        return replace(source, stored=tuple(levels))
    except InputError:
        return None


def _play_variants(
    variants: Mapping[tuple[str, ...], Source | None],
    player: str | None,
    games: int,
    sampler: EngineSampler,
) -> dict[tuple[str, ...], Observations]:
    sources = {" ".join(keys): source for keys, source in variants.items() if source}
    request = replace(sampler.request, sources=sources)
    sampler = EngineSampler(request, "cause", sampler.workers, sampler.progress, "Undoing")
    samples = sampler.samples(Matchup(name, player) for name in sources)
    requests = [
        GameRequest(matchup, np.arange(sample.levels), _games_a_level(sample, games))
        for matchup, sample in samples.items()
    ]
    sampler(requests)
    return {tuple(matchup.source.split()): sample for matchup, sample in samples.items()}


def _games_a_level(sample: Observations, games: int) -> int:
    return 1 if sample.exact else max(games // sample.levels, first_games(sample))


def _apportioned(
    checked: ClaimResult,
    cause: Cause,
    statistics: Mapping[tuple[str, ...], Statistic | None],
    keys: tuple[str, ...],
) -> Cause:
    now, reverted, baseline = statistics[()], statistics.get(keys), checked.claim.baseline
    assert now and baseline and checked.estimate
    direction = math.copysign(1, checked.estimate.value)
    shares = []
    for share in cause.shares:
        without = statistics.get((share.key,))
        shares.append(replace(share, effect=now.value - without.value if without else None))
    # A setting whose effect is unknown sorts just ahead of those measured to have none.
    shares.sort(key=lambda s: -direction * s.effect if s.effect is not None else -1e-12)
    rest = None
    if reverted:
        left = reverted.value - baseline.value
        noise = _BEYOND_NOISE * math.hypot(reverted.error, baseline.error)
        if abs(left) > noise or reverted.value == now.value:
            rest = left
    return Cause(cause.changes, shares, rest)
