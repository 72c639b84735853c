"""All that a source's figures depend on, and how it differs from what the baseline holds."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from kaligen import wording
from kaligen.balance.campaign.slot_fit import shipped_ranks
from kaligen.balance.gate.baseline import LevelEntry, SourceEntry
from kaligen.engine.level import Level, Rules
from kaligen.engine.seeds import Seed
from kaligen.formats.level_data import content_hash
from kaligen.formats.rules import is_stored, rules_to_data, with_omitted
from kaligen.formats.settings import Edits, edits_between
from kaligen.formats.syntax.document import leaves
from kaligen.generate.sources import Source
from kaligen.players import Player
from kaligen.players.hurry import is_tight
from kaligen.version import PACKAGE, package_hash, versions

_PACKAGES = {"engine": "engine", "generator": "generate", "players": "players", "solver": "solve"}


@dataclass(frozen=True)
class LevelEdit:
    redrawn: bool
    """Whether its board, targets or seed differ."""
    settings: Edits
    reranked: bool = False
    """Whether its rank thresholds differ from those that the baseline has, if it has any."""

    def __bool__(self) -> bool:
        return bool(self.redrawn or self.settings or self.reranked)

    def __str__(self) -> str:
        parts = ["its board, targets or seed"] * self.redrawn
        parts += wording.edits(self.settings)
        return ", ".join(parts + ["its ranks"] * self.reranked)


@dataclass
class SourceChanges:
    settings: Edits = field(default_factory=dict)
    """A profile's changed settings. Those of a pack's levels are in `edited`."""
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    edited: dict[str, LevelEdit] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    """The earlier name, by the present one."""
    code: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The parts of kaligen that differ, each with its version then and now."""
    players: list[str] = field(default_factory=list)
    """The players whose weights, skill or module differ."""
    moved: list[str] = field(default_factory=list)
    """The fewest levels that, taken out, leave the others in the order that they had."""
    released_as: str | None = None
    """For a built-in profile that has changed: the name that gives the one in the baseline."""

    @property
    def alters_pack(self) -> bool:
        return bool(self.added or self.removed or self.moved)


def describe(source: Source, seed: Seed) -> SourceEntry:
    """A baseline's entry for the source as it is now, with no results yet."""
    code = {part: package_hash(PACKAGE / package)[:8] for part, package in _PACKAGES.items()}
    if source.profile:
        settings, levels = source.profile.settings(), None
    else:
        settings, levels = _describe_levels(source.levels())
    stored = {key: value for key, value in settings.items() if is_stored(key, value)}
    played_by = versions(tight=is_tight(source))
    return SourceEntry(seed=seed, versions=played_by, code=code, settings=stored, levels=levels)


def _describe_levels(levels: Sequence[Level]) -> tuple[dict[str, Any], dict[str, LevelEntry]]:
    own = list(map(_settings_of, levels))
    usual = {key: Counter(each[key] for each in own).most_common(1)[0][0] for key in own[0]}
    entries = {
        level.name: LevelEntry(
            layout=content_hash(replace(level, rules=Rules(), spawns="fresh"))[:12],
            ranks=shipped_ranks(level) or None,
            settings={key: value for key, value in settings.items() if value != usual[key]} or None,
        )
        for level, settings in zip(levels, own, strict=True)
    }
    return usual, entries


def _settings_of(level: Level) -> dict[str, Any]:
    rules = {".".join(path): value for path, value in leaves(rules_to_data(level.rules))}
    return with_omitted({"spawns": level.spawns, **rules})


def changes_between(
    then: SourceEntry, now: SourceEntry, players: Mapping[str, Player]
) -> SourceChanges:
    changes = SourceChanges()
    if now.levels is None:
        changes.settings = edits_between(with_omitted(then.settings), with_omitted(now.settings))
    else:
        _compare_levels(then, now, changes)
    for part in _PACKAGES:
        both = str(then.versions.get(part)), str(now.versions[part])
        matters = (part != "generator" or now.levels is None) and (part != "solver" or then.solver)
        if matters and (then.code.get(part) != now.code[part] or both[0] != both[1]):
            changes.code[part] = both
    changes.players = [
        name
        for name, results in then.players.items()
        if name in players and _traits(results.player) != _traits(players[name].describe())
    ]
    return changes


def _traits(player: Mapping[str, Any] | None) -> dict[str, Any]:
    """A built-in player's version is left out, since it is reported as a change of code."""
    traits = dict(player or {})
    if traits.get("method") != "python":
        traits.pop("version", None)
    return traits


def _compare_levels(then: SourceEntry, now: SourceEntry, changes: SourceChanges) -> None:
    old, new = then.levels or {}, now.levels or {}
    gone = {entry.layout: name for name, entry in old.items() if name not in new}
    for name, entry in new.items():
        if name not in old and entry.layout in gone:
            changes.renamed[name] = gone.pop(entry.layout)
        earlier = old.get(changes.renamed.get(name, name))
        if earlier is None:
            changes.added.append(name)
        elif found := _edit_between(earlier, then.settings, entry, now.settings):
            changes.edited[name] = found
    kept = {*new, *changes.renamed.values()}
    changes.removed = [name for name in old if name not in kept]
    places = {name: place for place, name in enumerate(old)}
    earlier_places = {name: places.get(changes.renamed.get(name, name)) for name in new}
    changes.moved = _moved({name: at for name, at in earlier_places.items() if at is not None})


def level_edit(then: SourceEntry, name: str, level: Level) -> LevelEdit:
    """How the level differs from the baseline's of that name."""
    usual, entries = _describe_levels([level])
    return _edit_between((then.levels or {})[name], then.settings, entries[level.name], usual)


def _edit_between(
    old: LevelEntry, usual_then: dict[str, Any], new: LevelEntry, usual_now: dict[str, Any]
) -> LevelEdit:
    settings = edits_between(
        with_omitted(usual_then | (old.settings or {})),
        with_omitted(usual_now | (new.settings or {})),
    )
    return LevelEdit(old.layout != new.layout, settings, old.ranks not in (None, new.ranks))


def _moved(places: Mapping[str, int]) -> list[str]:
    """The names that are not in a longest increasing subsequence of the earlier places."""
    ends: list[str] = []  # For each length, the name that ends the best subsequence so far.
    before: dict[str, str | None] = {}
    for name, place in places.items():
        length = bisect_left(ends, place, key=places.__getitem__)
        before[name] = ends[length - 1] if length else None
        ends[length : length + 1] = [name]
    in_order, last = set(), ends[-1] if ends else None
    while last is not None:
        in_order.add(last)
        last = before[last]
    return [name for name in places if name not in in_order]
