"""Holding a gate's sources to their baseline, their bands and their order."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from kaligen.balance.funnel.offsets import assumptions
from kaligen.balance.gate.baseline import Baseline, SourceEntry
from kaligen.balance.gate.causes import Cause, find_causes
from kaligen.balance.gate.changes import SourceChanges, changes_between, describe
from kaligen.balance.gate.claims import Claim, ClaimResult, GateVerdict, Matchup, Samples
from kaligen.balance.gate.faults import Inspection, inspect_levels, inspect_pack_changes
from kaligen.balance.gate.frozen import inspect_frozen
from kaligen.balance.gate.funnels import settle_funnel
from kaligen.balance.gate.request import CheckRequest
from kaligen.balance.gate.rounds import games_in, settle, verdict_of
from kaligen.balance.gate.sampler import EngineSampler
from kaligen.balance.gate.solutions import inspect_solutions, replay_baseline, solve_added
from kaligen.balance.gate.stored import drift_claims, entries_for, read_baseline
from kaligen.balance.gate.stored_figures import inspect_figures
from kaligen.errors import InputError
from kaligen.formats.profile import builtin_base
from kaligen.formats.released import released_name
from kaligen.measure.warnings import FigureWarning, Reading, find_warnings
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers


@dataclass(frozen=True)
class Accepted:
    """A figure that an update put into the baseline."""

    matchup: Matchup
    figure: str
    before: float | None
    value: float
    error: float
    games: int
    level: int | None = None


@dataclass(frozen=True)
class BaselineUpdate:
    """What an update measured, to be put into the baseline."""

    entries: Mapping[str, SourceEntry]
    is_partial: bool
    """Whether the baseline's other sources stay as they are."""


@dataclass
class Check:
    request: CheckRequest
    checks: Sequence[ClaimResult]
    inspections: Sequence[Inspection]
    games: int
    """The games that counted against the budget."""
    changes: Mapping[str, SourceChanges] = field(default_factory=dict)
    """What has changed since the baseline, by source."""
    causes: Mapping[Claim, Cause] = field(default_factory=dict)
    updating: bool = False
    update: BaselineUpdate | None = None
    """None unless an update was asked for, and the gate's other checks allowed it."""
    accepted: Sequence[Accepted] = ()
    """The figures of `update` that the report lists."""
    dropped: Sequence[str] = ()
    """Sources that were in the baseline, and that the gate no longer has."""
    warnings: Sequence[FigureWarning] = ()
    assumptions: Sequence[str] = ()
    """What was assumed of the levels that an audience has not played as they stand."""

    @property
    def verdict(self) -> GateVerdict:
        return "fail" if any(each.faults for each in self.inspections) else verdict_of(self.checks)

    @property
    def thawed(self) -> bool:
        """Whether a frozen level has changed in a way that no update accepts."""
        frozen = (each for each in self.inspections if each.topic == "frozen")
        return any(not fault.is_of_baseline for each in frozen for fault in each.faults)

    def source_name(self, key: str) -> str:
        return self.request.sources[key].name

    def level_name(self, key: str, level: int | None) -> str | None:
        return None if level is None else self.request.sources[key].names(level, level + 1)[0]


def run_check(request: CheckRequest, workers: Workers, progress: Progress = SILENT) -> Check:
    needed = any(map(request.needs_baseline, request.sources))
    baseline = read_baseline(request) if needed else Baseline(recorded={})
    entries = entries_for(request, baseline)
    changes = changes_since(entries, request)
    claims = [*drift_claims(request, entries, changes), *request.claims]
    rule = request.gate.written.pack_changes
    guards_packs = rule != "list" and request.packs
    if not (claims or request.plans or guards_packs or request.frozen):
        raise InputError(
            "none of the levels is in the baseline, so the gate would check nothing. "
            f"Record them with: {request.how_to_record()}"
        )
    inspections = inspect_files(request, workers, progress) + inspect_frozen(request, entries)
    for key, entry in entries.items():
        if entry.levels:
            _add(inspections, replay_baseline(request, key, entry, changes[key], workers, progress))
            _add(inspections, solve_added(request, key, changes[key], workers, progress))
            if guards_packs:
                inspections.append(inspect_pack_changes(key, changes[key], rule))
    result = judge(request, claims, inspections, changes, workers, progress)
    result.dropped = [key for key in baseline.recorded if key not in request.sources]
    return result


def inspect_files(request: CheckRequest, workers: Workers, progress: Progress) -> list[Inspection]:
    """The checks that need no baseline."""
    found = [*inspect_levels(request, workers), *inspect_solutions(request)]
    found += [inspect_figures(request, key, workers, progress) for key in request.packs]
    return [each for each in found if each.checked]


def changes_since(
    entries: Mapping[str, SourceEntry], request: CheckRequest
) -> dict[str, SourceChanges]:
    changes = {}
    for key, entry in entries.items():
        source = request.sources[key]
        changes[key] = changes_between(entry, describe(source, request.seed), request.players)
        if source.profile and source.path:
            changes[key].released_as = released_name(
                builtin_base(source.path), changes[key].settings
            )
    return changes


def judge(
    request: CheckRequest,
    claims: Sequence[Claim],
    inspections: Sequence[Inspection],
    changes: Mapping[str, SourceChanges],
    workers: Workers,
    progress: Progress,
) -> Check:
    funnels = [claim for claim in claims if claim.kind == "funnel"]
    played = [claim for claim in claims if claim.kind != "funnel"]
    sampler = EngineSampler(request, "check", workers, progress, "Checking")
    samples = sampler.samples(matchup for claim in played for matchup in claim.matchups)
    budget = request.gate.written.budget
    checks = settle(played, samples, sampler, budget, len(funnels))
    games, warnings = games_in(samples), warnings_about(request, samples)
    notes: list[str] = []
    for _, together in groupby(funnels, lambda claim: id(claim.audience)):
        checked, sample = settle_funnel(
            list(together), request, len(claims), budget - games, workers, progress
        )
        checks += checked
        games += sample.games
        found = _without_size_warnings(sample.warnings())
        warnings += [each for each in found if each not in warnings]
        notes += [each for each in assumptions(sample.names, sample.offsets) if each not in notes]
    causes = find_causes(
        (checked for checked in checks if checked.verdict == "fail"), changes, sampler
    )
    return Check(
        request, checks, inspections, games, changes, causes, warnings=warnings, assumptions=notes
    )


def warnings_about(request: CheckRequest, samples: Samples) -> list[FigureWarning]:
    return _without_size_warnings(find_warnings(_readings(request, samples)))


def _without_size_warnings(found: Sequence[FigureWarning]) -> list[FigureWarning]:
    """Drop the warnings of a small sample, since the gate calls such a figure inconclusive."""
    return [each for each in found if each.kind not in ("few games", "wide interval")]


def _readings(request: CheckRequest, samples: Samples) -> Iterator[Reading]:
    for (key, player), sample in samples.items():
        source = request.sources[key]
        if player:
            names = () if source.profile else source.names()
            yield Reading(sample.tally, player, source.name, level_names=names)


def _add(inspections: list[Inspection], new: Inspection) -> None:
    for each in inspections:
        if (each.source, each.topic) == (new.source, new.topic):
            each.checked += new.checked
            each.faults += new.faults
            return
    if new.checked:
        inspections.append(new)
