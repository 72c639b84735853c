"""What can be wrong with a pack for certain, whatever its figures."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Literal, NamedTuple

from kaligen.balance.campaign.file import load_plan
from kaligen.balance.campaign.outdated import pin_faults
from kaligen.balance.gate.changes import SourceChanges
from kaligen.balance.gate.file import PackChanges
from kaligen.balance.gate.fix_commands import rebuild_commands, remeasure_commands
from kaligen.balance.gate.request import BuiltCampaign, CheckRequest
from kaligen.engine.level import Level
from kaligen.formats.level_data import is_stale
from kaligen.formats.measured import figures_of
from kaligen.solve.needs import unproved_needs
from kaligen.workers import Workers

Topic = Literal[
    "measured", "solutions", "slots", "added", "stored", "pins", "needs", "pack", "frozen"
]


class Fault(NamedTuple):
    level: str | None
    message: str
    commands: tuple[str, ...] = ()
    """The commands that fix the fault. There are none if it takes an edit or a new baseline."""
    is_of_baseline: bool = False
    """Whether recording a new baseline accepts the fault."""


@dataclass
class Inspection:
    """One kind of check on a pack. `checked` counts the levels, replays or pins that it covered."""

    source: str
    topic: Topic
    checked: int = 0
    faults: list[Fault] = field(default_factory=list)


def inspect_levels(request: CheckRequest, workers: Workers) -> Iterator[Inspection]:
    needy = {key: [each for each in request.sources[key] if each.needs] for key in request.packs}
    unproved = workers.map(unproved_needs, chain.from_iterable(needy.values()))
    for key, levels in needy.items():
        yield _measured(request, key)
        yield _needs(key, levels, islice(unproved, len(levels)))
        if key in request.plans:
            yield _slots(request, key)
        if key in request.campaigns:
            yield _pins(key, request.campaigns[key])


def to_remeasure(
    request: CheckRequest, key: str, wrong: Sequence[tuple[Level, str]]
) -> list[Fault]:
    """A fault for each of these levels, with what is wrong with its figures."""
    commands = remeasure_commands(request, key, [level for level, _ in wrong])
    return [Fault(level.name, message, (commands[level.name],)) for level, message in wrong]


def _measured(request: CheckRequest, key: str) -> Inspection:
    levels = [level for level in request.sources[key] if "content" in figures_of(level)]
    message = "its measured figures are stale: it has changed since they were taken."
    stale = [(level, message) for level in levels if is_stale(level)]
    return Inspection(key, "measured", len(levels), to_remeasure(request, key, stale))


def _needs(key: str, levels: Sequence[Level], unproved: Iterable[Iterable[str]]) -> Inspection:
    faults = [
        Fault(level.name, f"{problem}.")
        for level, problems in zip(levels, unproved, strict=True)
        for problem in problems
    ]
    return Inspection(key, "needs", len(levels), faults)


def _slots(request: CheckRequest, key: str) -> Inspection:
    levels, slots = len(request.sources[key]), len(request.plans[key].plan.slots)
    message = f"its plan has {slots:,} slots, but the number of its levels is {levels:,}."
    fault = Fault(None, message, rebuild_commands(request, key, "--force"))
    return Inspection(key, "slots", 1, [] if levels == slots else [fault])


def _pins(key: str, campaign: BuiltCampaign) -> Inspection:
    faults = [Fault(*found) for found in pin_faults(*campaign)]
    return Inspection(key, "pins", len(load_plan(campaign.plan).pins), faults)


def inspect_pack_changes(key: str, changes: SourceChanges, rule: PackChanges) -> Inspection:
    """A level that was added, removed or moved is a fault. With `strict`, so is any change."""
    kinds = {"added": changes.added, "removed": changes.removed, "moved": changes.moved}
    if rule == "strict":
        kinds |= {"renamed": list(changes.renamed), "edited": list(changes.edited)}
    counts = ", ".join(f"{len(names):,} {kind}" for kind, names in kinds.items() if names)
    message = f"its levels are not those of the baseline ({counts}), and pack_changes is {rule}."
    return Inspection(key, "pack", 1, [Fault(None, message, is_of_baseline=True)] if counts else [])
