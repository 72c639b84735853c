"""What a gate found, in words."""

import math
from collections.abc import Iterator

from kaligen import wording
from kaligen.balance.gate.causes import Cause, SettingEffect
from kaligen.balance.gate.changes import SourceChanges
from kaligen.balance.gate.claims import SHARES, Claim, ClaimResult, Matchup, title_of
from kaligen.balance.gate.faults import Inspection
from kaligen.balance.gate.method import Check
from kaligen.wording import counted, listed

_MOST_NAMED = 8


def subject(result: Check, matchup: Matchup, level: int | None = None) -> str:
    """What a figure is about, such as "normal, casual" or "pack, level boss, casual"."""
    name = result.level_name(matchup.source, level)
    parts = (result.source_name(matchup.source), name and f"level {name}", matchup.player)
    return ", ".join(filter(None, parts))


def value_text(figure: str, value: float, digits: int | None = None) -> str:
    return (
        wording.percent(value, digits or 0) if figure in SHARES else wording.number(value, digits)
    )


def _digits(checked: ClaimResult) -> int:
    """How many decimals tell the interval's ends from each other, and from the limits."""
    unit = 100 if checked.claim.figure in SHARES else 1
    ends = [end * unit for end in _ends(checked) if math.isfinite(end)]
    limits = [limit * unit for limit in checked.claim.limits if math.isfinite(limit)]
    gaps = [abs(end - other) for end in ends for other in (*ends, *limits) if other != end]
    least = min([checked.claim.scale * unit, *gaps])
    return 0 if least >= 1 else 1 if least >= 0.1 else 2


def _ends(checked: ClaimResult) -> tuple[float, float]:
    estimate = checked.estimate
    if estimate is None or estimate.low is None or estimate.high is None:
        return -math.inf, math.inf
    return estimate.low, estimate.high


def _amount(figure: str, value: float) -> str:
    """A limit as text. The limit of a rate is given in points."""
    value *= 100 if figure in SHARES else 1
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:z.3g}"


def interval_text(checked: ClaimResult) -> str:
    """The interval of the change, of the gap to the easier source, or of the figure itself."""
    claim, digits, (low, high) = checked.claim, _digits(checked), _ends(checked)
    if math.isinf(low) or math.isinf(high):
        return "unknown"
    is_rate = claim.figure in SHARES
    if checked.before is None and is_rate:
        return wording.rate_range(low, high, digits)
    spell = wording.signed if checked.before else wording.number
    ends = dict.fromkeys(spell(end * (100 if is_rate else 1), digits) for end in (low, high))
    return " to ".join(ends) + " points" * is_rate


def allowed_text(claim: Claim) -> str:
    low, high = (_amount(claim.figure, end) for end in claim.allowed)
    if claim.kind == "ordered":
        return f"{high} or less"
    if claim.tolerance:
        share = f" ({100 * claim.tolerance.amount:g}%)" if claim.tolerance.relative else ""
        return high + share
    return f"{low}-{high}%" if claim.figure in SHARES else f"{low} to {high}"


def values_text(checked: ClaimResult) -> tuple[str, str]:
    """What the figure is compared with, and the figure."""
    digits = _digits(checked)
    before, now = (
        value_text(checked.claim.figure, statistic.value, digits) if statistic else wording.MISSING
        for statistic in (checked.before, checked.now)
    )
    return before, now


def sentence(result: Check, checked: ClaimResult) -> str:
    claim = checked.claim
    start = f"{subject(result, claim.matchup, claim.level)}: {title_of(claim.figure)}"
    text = f"{start} {_statement(result, checked)}."
    if checked.verdict == "fail":
        cause = result.causes.get(claim)
        return f"{text} {cause_text(checked, cause) if cause else _since(result, claim)}".rstrip()
    if checked.verdict == "inconclusive" and result.verdict == "inconclusive":
        return f"{text} {_remedy(result, checked)}"
    return text


def _statement(result: Check, checked: ClaimResult) -> str:
    claim, (before, now) = checked.claim, values_text(checked)
    interval, allowed = interval_text(checked), allowed_text(claim)
    if checked.now is None:
        return "was not measured"
    if claim.kind == "drift":
        return f"{before} -> {now} (change {interval}, allowed {allowed})"
    if claim.easier:
        margin = _amount(claim.figure, -claim.allowed.high)
        easier = result.source_name(claim.easier.source)
        return (
            f"{now} against {before} on {easier} (gap {interval}, must be {margin} or more lower)"
        )
    wanted = "expected"
    if claim.kind == "curve":
        band = result.request.plans[claim.matchup.source].plan.band((claim.level or 0) + 1)
        wanted = "its plan's curve asks for" if claim.allowed == band else "its plan asks for"
    return f"{now} ({interval}, {wanted} {allowed})"


def _remedy(result: Check, checked: ClaimResult) -> str:
    games = checked.games_to_settle
    if games is not None:
        return f"About {int(float(f'{games:.2g}')):,} more games would settle it."
    claim = checked.claim
    limit = "The baseline's own noise is the limit, and more games cannot settle it"
    command = result.request.update_command(claim.matchup.source)
    if claim.is_coarse:
        return f"{limit}: it was recorded for a wider tolerance. Record it again with: {command}"
    return f"{limit}: the change is about as large as the tolerance. To accept it, run: {command}"


def cause_text(checked: ClaimResult, cause: Cause) -> str:
    acting = [share for share in cause.shares if share.effect != 0]
    idle = [share.key for share in cause.shares if share.effect == 0]
    explained, together = cause.explained(checked), cause.acts_together(checked)
    if together:
        acting, idle = list(cause.shares), []
    sized = len(cause.shares) > 1 or cause.rest is not None
    parts = [_share_text(checked, share, cause.changes, sized) for share in acting]
    rest = _other_causes(cause.changes)
    if not parts:
        text = f"Cause: {rest}."
    elif cause.rest is None:
        unmeasured = all(share.effect is None for share in acting) and _pack_changes(cause.changes)
        text = f"Cause: {'; '.join([*parts, *([rest] if unmeasured else [])])}."
    elif abs(cause.rest) > explained:
        text = f"Cause: {rest} ({_effect(checked, cause.rest)}); {'; '.join(parts)}."
    else:
        text = f"Cause: {'; '.join(parts)}; {rest} ({_effect(checked, cause.rest)})."
    if together and any(share.effect is not None for share in acting):
        text += " They act together: undoing one alone restores little."
    return f"{text} No effect: {listed(idle, _MOST_NAMED)}." if idle else text


def _share_text(
    checked: ClaimResult, share: SettingEffect, changes: SourceChanges, sized: bool
) -> str:
    text = _edit_text(share.key, *share.values) if share.values else share.key
    names = [name for name, edit in changes.edited.items() if share.key in edit.settings]
    if names and checked.claim.level is None:
        text += f" in {listed(names, 3)}"
    return (
        f"{text} ({_effect(checked, share.effect)})" if sized and share.effect is not None else text
    )


def _effect(checked: ClaimResult, effect: float) -> str:
    if checked.claim.figure in SHARES:
        return f"{wording.signed(100 * effect, 1)} points"
    return wording.signed(effect)


def _edit_text(key: str, before: object, after: object) -> str:
    return f"{key} {wording.edit(before, after)}"


def _other_causes(changes: SourceChanges) -> str:
    """What is left when the settings do not explain a change."""
    levels, code = _pack_changes(changes), _code_changes(changes)
    if levels:
        return "; ".join([*levels, *code])
    differences = "; ".join(code) or "nothing that the baseline records of them differs"
    return f"no setting explains it, so the engine, generator or player changed: {differences}"


def _pack_changes(changes: SourceChanges) -> list[str]:
    redrawn = [name for name, edit in changes.edited.items() if edit.redrawn]
    groups = (
        ("the board, targets or seed of {} changed", redrawn),
        ("added {}", changes.added),
        ("removed {}", changes.removed),
    )
    return [text.format(listed(names, _MOST_NAMED)) for text, names in groups if names]


def _code_changes(changes: SourceChanges) -> list[str]:
    parts = [
        f"the code of the {part} differs" + (f" (version {then} -> {now})" if then != now else "")
        for part, (then, now) in changes.code.items()
    ]
    return parts + [f"the player {name} differs" for name in changes.players]


def _since(result: Check, claim: Claim) -> str:
    """List what has changed since the baseline. Only for a drift is each effect measured."""
    parts = []
    for matchup in claim.matchups:
        changes = result.changes.get(matchup.source, SourceChanges())
        # An audience plays the earlier levels too, so a change to any level may be the cause.
        name = None if claim.audience else result.level_name(matchup.source, claim.level)
        lines = [text for level, text in change_lines(changes) if name in (None, level)]
        prefix = f"{result.source_name(matchup.source)}: " if claim.easier else ""
        parts += [prefix + line for line in lines]
    return f"Since the baseline: {listed(parts)}." if parts else ""


def change_lines(changes: SourceChanges) -> Iterator[tuple[str | None, str]]:
    """Each difference of a source from its baseline, with the level that it concerns."""
    for key, values in changes.settings.items():
        yield None, _edit_text(key, *values)
    yield from ((name, f"added {name}") for name in changes.added)
    yield from ((name, f"removed {name}") for name in changes.removed)
    if changes.moved:
        yield None, f"reordered: {listed(changes.moved, _MOST_NAMED)} moved"
    yield from ((name, f"renamed {old} to {name}") for name, old in changes.renamed.items())
    yield from ((name, f"edited {name} ({edit})") for name, edit in changes.edited.items())


def advice(result: Check) -> Iterator[str]:
    """What the designer must decide, which no command can."""
    gate = result.request.gate
    for key, changes in result.changes.items():
        if changes.released_as and not result.accepted:
            builtin = changes.released_as.partition("@")[0]
            yield (
                f"{result.source_name(key)}: the built-in profile {builtin} has been rescored "
                f"since the baseline. For the rules as they were, write {changes.released_as} in "
                'its place, as a source or after "extends".'
            )
    failed = {each.claim.kind for each in result.checks if each.verdict == "fail"}
    if failed & {"expect", "ordered", "funnel"}:
        yield (
            "No baseline can accept a figure outside its band, or sources out of order. First "
            f'undo the change, or edit "expect" or "ordered" in {gate.path}.'
        )
    if "curve" in failed:
        yield (
            "A level off its curve is replaced by --redo, and one that was moved goes back to its "
            "slot. To keep it as it is, pin it or edit the plan instead."
        )
    if result.thawed:
        yield (
            "No baseline can accept a change to a frozen level, unless campaign --mend made it. "
            "Restore the level. If it has not shipped yet, take its slot out of the plan's "
            '"frozen", update the baseline, and freeze it again.'
        )
    is_unguarded = "pack_changes" not in gate.written.model_fields_set and not result.updating
    if is_unguarded and any(changes.alters_pack for changes in result.changes.values()):
        yield (
            "Levels that are added, removed or reordered are only listed. To fail on them, add "
            f'"pack_changes: fail" to {gate.path}.'
        )


def code_lines(result: Check) -> list[str]:
    lines = (line for changes in result.changes.values() for line in _code_changes(changes))
    return list(dict.fromkeys(lines))


def fault_sentences(result: Check, inspection: Inspection) -> list[str]:
    source = result.source_name(inspection.source)
    return [
        f"{source}{f', level {each.level}' if each.level else ''}: {each.message}"
        + (f" Run: {' && '.join(each.commands)}" if each.commands else "")
        for each in inspection.faults
    ]


def headline(result: Check) -> str:
    figures = counted(len(result.checks), "figure")
    games = counted(result.games, "game")
    count = sum(checked.verdict == result.verdict for checked in result.checks)
    unwritten = " The baseline was not written." * result.updating
    if result.verdict == "inconclusive":
        budget = f"{result.request.gate.written.budget:,}"
        return (
            f"INCONCLUSIVE: {count:,} of {figures} unsettled after {games}, "
            f"on a budget of {budget}.{unwritten}"
        )
    if result.verdict == "fail":
        faults = sum(len(inspection.faults) for inspection in result.inspections)
        parts = [f"{count:,} of {figures} out of bounds after {games}"] * bool(count)
        parts += [f"{counted(faults, 'fault')} in the levels"] * bool(faults)
        return f"FAIL: {', and '.join(parts)}.{unwritten}"
    if result.updating:
        held = f" Its bands and order hold: {figures}." * bool(result.checks)
        return f"Recorded the baseline in {result.request.gate.baseline}.{held}"
    return f"PASS: {figures} within bounds after {games}."
