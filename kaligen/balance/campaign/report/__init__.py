"""A campaign for people: the curve wanted and measured, the slots, their ranks and boards."""

from collections.abc import Iterator
from itertools import groupby

from kaligen import wording
from kaligen.balance.campaign.method import Revision
from kaligen.balance.campaign.report import funnel, plots, sentences, tables
from kaligen.balance.campaign.slots import Campaign, Slot
from kaligen.report.document import Block, Gallery, GalleryBoard, Report, Section
from kaligen.report.feel import FEEL_TITLE
from kaligen.report.ranks import ranks_table


def campaign_summary(revision: Revision) -> list[Block]:
    campaign = revision.campaign
    return [
        tables.slots_table(campaign, brief=True),
        *sentences.findings(campaign),
        *sentences.rules_applied(campaign.plan, revision.rule_edits, revision.replaced),
        *sentences.own_levels(revision.earlier, campaign),
        *sentences.moved(revision.moves),
        *(funnel.mended(revision.mending, campaign, revision.unmended) if revision.mending else ()),
    ]


def campaign_report(campaign: Campaign) -> Report:
    """It does not say which levels were kept, so a rerun that keeps them all changes no file."""
    sections = [Section("Difficulty", [plots.curve(campaign), tables.slots_table(campaign)])]
    sections += funnel.sections(campaign)
    if campaign.levels:
        feel = plots.tension(campaign), plots.lengths(campaign), tables.feel_table(campaign)
        sections.append(Section(FEEL_TITLE, feel))
    if any(slot.goals for slot in campaign.filled):
        sections.append(Section("Expected figures", [tables.expected_table(campaign)]))
    if campaign.levels:
        sections += _boards(campaign)
        sections.append(Section("Variety", list(_variety(campaign))))
    if any(slot.ranks for slot in campaign.slots):
        sections.append(Section("Ranks", list(_ranks(campaign))))
    return Report(
        f"Campaign: {campaign.plan.name}",
        f"From the profile {campaign.plan.profile.name}. The win rates are a bot's, not people's.",
        sentences.findings(campaign),
        sections,
    )


def _boards(campaign: Campaign) -> Iterator[Section]:
    for chapter, slots in groupby(campaign.filled, lambda it: campaign.plan.chapter(it.number)):
        boards = [
            GalleryBoard(slot.level, slot.level.name, _caption(campaign, slot))
            for slot in slots
            if slot.level
        ]
        yield Section(chapter or "Boards", [Gallery(boards)])


def _caption(campaign: Campaign, slot: Slot) -> str:
    wanted, needs = campaign.plan.wanted(slot.number), slot.level.needs if slot.level else ()
    parts = [f"needs {wording.listed(needs, len(needs))}"] if needs else []
    if wanted is not None and slot.state != "frozen":
        parts += [f"{wording.percent(slot.win_rate.value)} won, {wording.percent(wanted)} wanted"]
    parts.append(f"par {slot.figures['par']}")
    if (typical := tables.typical_win(campaign, slot)) != wording.MISSING:
        parts.append(f"typical win {typical}")
    return ", ".join(parts)


def _variety(campaign: Campaign) -> Iterator[Block]:
    yield sentences.variety(campaign)
    yield plots.variety(campaign)
    if any(map(campaign.plan.chapter, campaign.plan.slots)):
        yield tables.chapters_table(campaign)


def _ranks(campaign: Campaign) -> Iterator[Block]:
    yield sentences.par_wins(campaign)
    yield ranks_table(campaign.survey.ranks, [slot.ranks for slot in campaign.filled])
    yield tables.level_ranks_table(campaign)
