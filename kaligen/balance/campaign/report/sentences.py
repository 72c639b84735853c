"""What a campaign's command and report say in words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kaligen import wording
from kaligen.balance.campaign.folder import EarlierRun
from kaligen.balance.campaign.method import Revision
from kaligen.balance.campaign.moves import Move
from kaligen.balance.campaign.plan import Plan
from kaligen.balance.campaign.report import funnel
from kaligen.balance.campaign.rule_edits import RuleEdits, edits_text, rescoring_note
from kaligen.balance.campaign.slots import Campaign
from kaligen.balance.campaign.variety import variety_data
from kaligen.formats.level_data import is_stale
from kaligen.formats.measured import figures_of
from kaligen.report.document import Block, Bullets, Finding
from kaligen.report.ranks import rank_warnings
from kaligen.report.warnings import warning_findings
from kaligen.wording import counted, listed, percent

# A level off the curve is warned of if its whole interval lies under this win rate.
_SELDOM = 0.1


def findings(campaign: Campaign) -> list[Finding]:
    filled, survey = campaign.filled, campaign.survey
    names, thresholds = [level.name for level in campaign.levels], [it.ranks for it in filled]
    return [
        *([_summary(campaign)] if filled else []),
        *(
            Finding(f"Slot {it.number} is unfilled: {it.problem}.", "bad")
            for it in campaign.unfilled
        ),
        *funnel.findings(campaign),
        *_misfits(campaign),
        *_missed(campaign),
        *_never_won(campaign),
        *_seldom_won(campaign),
        *rank_warnings(names, thresholds, survey.reversals, survey.idle_ranks),
        *warning_findings(survey.warnings, name_places=False),
    ]


def _summary(campaign: Campaign) -> Finding:
    plan = campaign.plan
    slots = {slot for slot in plan.slots if plan.is_on_curve(slot) and slot not in plan.frozen}
    on_curve = [slot.level for slot in campaign.filled if slot.number in slots]
    parts = []
    if frozen := len(plan.frozen):
        parts.append(f"The plan freezes {counted(frozen, 'slot')}.")
    if slots:
        spawns = {level.spawns for level in filter(None, on_curve)}
        with_spawns = f" with {' and '.join(sorted(spawns))} spawns" if spawns else ""
        parts.append(
            f"{len(on_curve) - len(campaign.misfits)} of {counted(len(slots), 'slot')} on the "
            f"curve, within {_tolerance(plan)} for {campaign.player.name}{with_spawns}."
        )
    if left_off := len(plan.slots) - len(slots) - frozen:
        parts.append(f"The plan leaves {counted(left_off, 'slot')} off the curve.")
    if held := [slot for slot in campaign.filled if slot.goals]:
        met = sum(not slot.missed for slot in held)
        parts.append(f"The bands of expect hold on {met:,} of {counted(len(held), 'level')}.")
    parts.append("Every level is proved solvable, and none is a duplicate.")
    if lessons := sum(bool(level.needs) for level in campaign.levels):
        are = "is" if lessons == 1 else "are"
        parts.append(f"{counted(lessons, 'level')} {are} proved to need a mechanic.")
    return Finding(" ".join(parts), "plain" if campaign.unfilled else "good")


def _tolerance(plan: Plan) -> str:
    limits = {" points": plan.tolerance, "% of the attempts per win": plan.attempts_tolerance}
    return " and ".join(f"{100 * limit:g}{unit}" for unit, limit in limits.items() if limit)


def _misfits(campaign: Campaign) -> Iterator[Finding]:
    for slot in campaign.misfits:
        whose = "pinned level" if slot.state == "pinned" else "level"
        advice = "" if slot.state == "pinned" else " Pin it, or the next --force replaces it."
        yield Finding(
            f"The {whose} in slot {slot.number} is off the curve: it is won "
            f"{wording.rate(slot.win_rate)} of the time, and the plan wants "
            f"{percent(campaign.plan.wanted(slot.number))}.{advice}",
            "warning",
        )


def _missed(campaign: Campaign) -> Iterator[Finding]:
    for slot in campaign.filled:
        for goal in slot.missed:
            yield Finding(
                f"The level in slot {slot.number} is not shown to have {goal}: it is "
                f"{goal.spell_estimate(slot.held(goal))}. Pin it, or the next --force replaces it.",
                "warning",
            )


def _never_won(campaign: Campaign) -> Iterator[Finding]:
    lost = (slot.level for slot in campaign.filled if not slot.win_rate.value)
    if names := [level.name for level in lost if level and not level.ranks]:
        yield Finding(
            f"{campaign.player.name} never won {listed(names)}, so the ranks there rest on the "
            "win at par alone.",
            "warning",
        )


def _seldom_won(campaign: Campaign) -> Iterator[Finding]:
    """A slot off the curve allows any win rate, but it is mostly a lesson, so should be easy."""
    off_curve = (slot for slot in campaign.filled if not campaign.plan.is_on_curve(slot.number))
    seldom = (slot.level for slot in off_curve if slot.figures["win_rate_high"] < _SELDOM)
    if names := [level.name for level in seldom if level]:
        yield Finding(
            f"{campaign.player.name} wins under {percent(_SELDOM)} of its games on "
            f"{listed(names)}, off the curve. Beginners may give up there: for a gentler level, "
            "give its stage a smaller board, a lower par and a few moves to spare.",
            "warning",
        )


def par_wins(campaign: Campaign) -> str:
    ranked = [slot for slot in campaign.slots if slot.level and slot.ranks]
    below = [it.level.name for it in ranked if it.level and it.par_rank != len(it.ranks)]
    return (
        f"The win at par earns the top rank on {len(ranked) - len(below):,} of "
        f"{counted(len(ranked), 'level')}."
        + (f" On {listed(below)}, it takes more points than that win scores." if below else "")
    )


def variety(campaign: Campaign) -> str:
    data, pairs = variety_data(list(campaign.traits.values())), len(campaign.filled) - 1
    targets = [
        f"{counted(levels, 'level')} with {counted(int(count), 'target')}"
        for count, levels in data["targets"].items()
    ]
    text = f"The campaign has {listed(targets, len(targets))}"
    text += f", on {counted(len(data['layouts']), 'layout')}." if data["layouts"] else "."
    if pairs:
        layouts = f", and {data['same_layout_in_a_row']:,} in layout" if data["layouts"] else ""
        text += (
            f" Of {counted(pairs, 'pair')} of neighbours, {data['same_targets_in_a_row']:,} "
            f"are alike in their number of targets{layouts}."
        )
    return text


def changes(revision: Revision) -> str:
    moves, mended = revision.moves, revision.mending.mends if revision.mending else {}
    states = Counter(
        "mended" if it.number in mended else it.state for it in revision.campaign.slots
    )
    counts = ", ".join(f"{number} {state}" for state, number in sorted(states.items()))
    return f"{counts}; {len(moves)} moved or renamed" if moves else counts


def moved(moves: Sequence[Move]) -> Iterator[Block]:
    if moves:
        yield Finding("Moved or renamed, so analytics by name or place no longer match:", "warning")
        yield Bullets(list(map(str, moves)))


def own_levels(earlier: EarlierRun, campaign: Campaign) -> Iterator[str]:
    """What became of the changes that a designer made in the pack."""
    boards = {(level.board, level.targets) for level in campaign.levels}
    gone = [level for level in earlier.levels if (level.board, level.targets) not in boards]
    if names := [it.name for it in gone if is_stale(it) or "content" not in figures_of(it)]:
        yield f"Left out, though edited or added by hand: {listed(names, 10)}."
    if list(earlier.pack) != sorted(earlier.pack):
        yield "The levels are back in the order of their names. To move one, change its number."


def rules_applied(plan: Plan, edits: RuleEdits, lost: Sequence[str]) -> Iterator[str]:
    if edits:
        replaced = f"These no longer fit: {listed(lost, 10)}." if lost else "All still fit."
        yield (
            f"Measured {counted(len(edits), 'board')} under new rules ({edits_text(edits)}). "
            f"{rescoring_note(plan, edits)}{replaced}"
        )


def shortfall(campaign: Campaign) -> str | None:
    """A sentence that names the unfilled slots, if there are any."""
    if not (numbers := [str(slot.number) for slot in campaign.unfilled]):
        return None
    return f"{'slots' if numbers[1:] else 'slot'} {listed(numbers, 20)} could not be filled."
