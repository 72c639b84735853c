"""The commands that take a gate from its verdict to a pass, in the order in which to run them."""

from collections import defaultdict
from collections.abc import Iterator

from kaligen.balance.campaign.slot_fit import slot_of
from kaligen.balance.gate.claims import ClaimResult
from kaligen.balance.gate.fix_commands import rebuild_commands
from kaligen.balance.gate.method import Check

_ORDER = ("pack", "campaign", "solve")


def commands_to_pass(result: Check) -> list[str]:
    """The commands keep every edit that the plan allows. None accepts a broken band or order."""
    if result.thawed:
        return []  # Each command would build on a level that must first be restored.
    request = result.request
    faults = [(it, fault) for it in result.inspections for fault in it.faults]
    fixes = {command: each.source for each, fault in faults for command in fault.commands}
    # A level that can no longer be won must be replaced before the others can be measured.
    sources = dict(_replace_commands(result)) | fixes
    # Packs are fixed before campaigns, and the solver runs last, on the levels as they end up.
    commands = sorted(sources, key=lambda command: _ORDER.index(command.split()[1]))
    changed = {
        *(key for command, key in sources.items() if command.split()[1] == "campaign"),
        *(each.source for each, fault in faults if fault.is_of_baseline),
        *(
            checked.claim.matchup.source
            for checked in result.checks
            if checked.claim.kind == "drift" and _needs_accepting(result, checked)
        ),
    }
    keys = [key for key in request.sources if key in changed and request.needs_baseline(key)]
    if result.updating:
        return commands and [*commands, request.update_command()]
    return [*commands, request.update_command(*keys)] if keys else commands


def _needs_accepting(result: Check, checked: ClaimResult) -> bool:
    """Whether the baseline must be recorded again for this claim.

    A failing gate stops early, so an unsettled figure of a changed source may yet fail.
    """
    changes = result.changes[checked.claim.matchup.source]
    is_changed = changes.edited or changes.settings or changes.alters_pack
    is_open = result.verdict == "fail" and checked.verdict == "inconclusive"
    return checked.verdict == "fail" or bool(is_open and is_changed)


def _replace_commands(result: Check) -> Iterator[tuple[str, str]]:
    """Each command that replaces a campaign's levels that are off its curve, with the source."""
    off_curve = defaultdict(list)
    for checked in result.checks:
        claim = checked.claim
        if claim.kind == "curve" and checked.verdict == result.verdict != "pass":
            key, place = claim.matchup.source, claim.level or 0
            (level,) = result.request.sources[key].levels(place, place + 1)
            if slot_of(level) in (None, place + 1):
                off_curve[key].append(str(place + 1))
            else:  # The level was only moved, and --remeasure puts it back in its slot.
                yield from (
                    (each, key) for each in rebuild_commands(result.request, key, "--remeasure")
                )
    for key, slots in off_curve.items():
        for command in rebuild_commands(result.request, key, "--redo", ",".join(slots)):
            yield command, key
