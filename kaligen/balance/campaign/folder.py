"""The folder that a campaign is written to, and revised in."""

from collections import Counter
from collections.abc import Mapping

from kaligen.balance.campaign.keeping import slot_of
from kaligen.balance.campaign.result import Campaign
from kaligen.engine.level import Level
from kaligen.formats.json_text import json_line
from kaligen.formats.level_data import level_to_data
from kaligen.formats.level_reading import load_levels
from kaligen.formats.problems import refusal, shown
from kaligen.formats.replay import replay_to_data
from kaligen.store.places import Content, OutputFolder, in_the_way
from kaligen.store.recognition import MARKDOWN, PAGE

PACK, REPLAYS = "levels.jsonl", "replays.jsonl"
PARTIAL_PACK, PARTIAL_REPLAYS = "levels.partial.jsonl", "replays.partial.jsonl"
TABLE = "slots.csv"


def earlier_levels(folder: OutputFolder) -> list[Level]:
    """Those of the last run in each slot. A folder that is not a campaign's is refused."""
    by_slot: dict[int | None, Level] = {}
    for pack in (folder.path / PACK, folder.path / PARTIAL_PACK):
        for level in load_levels(pack) if pack.is_file() else ():
            if slot_of(level) is None or not level.measured:
                raise in_the_way(pack)
            by_slot[slot_of(level)] = level
    folder.refuse_in_the_way((REPLAYS, PARTIAL_REPLAYS, TABLE, MARKDOWN, PAGE))
    return list(by_slot.values())


def edited_levels(folder: OutputFolder) -> list[Level]:
    """Those of the pack that a designer edits, which may have lost their figures on the way."""
    packs = [path for path in (folder.path / PACK, folder.path / PARTIAL_PACK) if path.is_file()]
    if not packs or not (folder.path / TABLE).is_file():
        raise refusal(f"--remeasure: {folder.path} holds no campaign. Give its folder as --out")
    folder.refuse_in_the_way((REPLAYS, PARTIAL_REPLAYS, TABLE, MARKDOWN, PAGE))
    levels = load_levels(packs[0])
    slots = Counter(map(slot_of, levels))
    for level in levels:
        if slot_of(level) is None or slots[slot_of(level)] > 1:
            raise refusal(
                f"{packs[0]}: the name {shown(level.name)} does not end in a slot's number of its "
                "own, as in campaign-17"
            )
    return levels


def write_campaign(
    folder: OutputFolder, campaign: Campaign, report: Mapping[str, Content]
) -> str | None:
    """Gives the name of the pack, unless no slot was filled.

    An unfinished campaign goes under other names, and leaves a finished one as it is.
    """
    pack, replays = (PARTIAL_PACK, PARTIAL_REPLAYS) if campaign.unfilled else (PACK, REPLAYS)
    if campaign.unfilled:
        folder.spares = lambda name: name in (PACK, REPLAYS)
    # What an unfinished campaign left is there to be completed, which needs no --force.
    folder.force |= (folder.path / TABLE).is_file() and not (folder.path / PACK).is_file()
    folder.write(report)
    if not campaign.levels:
        return None
    folder.write(
        {
            pack: (json_line(level_to_data(level)) for level in campaign.levels),
            replays: (json_line(replay_to_data(each)) for each in campaign.replays()),
        }
    )
    return pack
