"""The folder that a campaign is written to, and revised in."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kaligen.balance.campaign.slot_fit import slot_of
from kaligen.balance.campaign.slots import Campaign
from kaligen.engine.level import Level
from kaligen.formats.level_data import level_to_data
from kaligen.formats.level_reading import load_levels
from kaligen.formats.problems import refusal
from kaligen.formats.replay import replay_to_data
from kaligen.formats.syntax.json_text import json_line
from kaligen.generate.generator import level_name
from kaligen.store.campaigns import PACK, PARTIAL_PACK, PARTIAL_REPLAYS, PLAN_RECORD, REPLAYS, TABLE
from kaligen.store.places import Content, OutputFolder, in_the_way
from kaligen.store.recognition import MARKDOWN, PAGE


def earlier_levels(folder: OutputFolder, *, as_edited: bool = False) -> list[Level]:
    """Those of the last run, each named for its slot. A folder of other output is refused.

    `as_edited` gives only those of the pack that a designer edits, and not an unfinished run's.
    """
    packs = [path for path in (folder.path / PACK, folder.path / PARTIAL_PACK) if path.is_file()]
    is_campaign = (folder.path / TABLE).is_file()
    if as_edited and not (packs and is_campaign):
        raise refusal(f"--remeasure: {folder.path} holds no campaign. Give its folder as --out")
    by_slot: dict[int, Level] = {}
    for pack in packs[:1] if as_edited else packs:
        levels = load_levels(pack)
        if not is_campaign and not all(slot_of(level) and level.measured for level in levels):
            raise in_the_way(pack)
        by_slot |= _by_slot(levels)
    folder.refuse_in_the_way((REPLAYS, PARTIAL_REPLAYS, TABLE, MARKDOWN, PAGE))
    return list(by_slot.values())


def _by_slot(levels: Sequence[Level]) -> dict[int, Level]:
    """A level put in by hand takes the slot of its line if that is free, or else one at the end."""
    slots: dict[int, int] = {}  # by line
    # A level that stands where its name says has the first claim.
    for line in sorted(range(1, len(levels) + 1), key=lambda it: slot_of(levels[it - 1]) != it):
        level = levels[line - 1]
        slot = slot_of(level)
        if slot and slot not in slots.values() and (slot == line or _is_from_a_campaign(level)):
            slots[line] = slot
    by_slot = {}
    for line, level in enumerate(levels, 1):
        if line in slots:
            by_slot[slots[line]] = level
        else:
            slot = slots[line] = max(slots.values()) + 1 if line in slots.values() else line
            by_slot[slot] = replace(level, name=level_name(level.name, slot, 2))
    return by_slot


def _is_from_a_campaign(level: Level) -> bool:
    """The name of a level from `generate` ends in a number too, as normal-0003 does."""
    if (level.origin or {}).get("purpose") or "wanted" in (level.measured or ()):
        return True
    return not re.search(r"-[0-9]{4}$", level.name)


def recorded_plan(folder: Path) -> Path | None:
    """The plan that built the campaign, if it is still there. The first release recorded none."""
    with suppress(OSError, ValueError):
        way = (folder / PLAN_RECORD).read_text(encoding="utf-8").strip()
        if (plan := (folder.resolve() / way).resolve()).is_file():
            return plan if folder.is_absolute() else Path(os.path.relpath(plan))
    return None


def record_plan(folder: OutputFolder, plan: Path) -> None:
    """For a gate that does not name the plan. That it has moved is no reason to ask for --force."""
    record = folder.path / PLAN_RECORD
    if record.is_file() and not folder.force:
        folder.write({PLAN_RECORD: record.read_bytes()})
        return
    with suppress(ValueError):  # on Windows, no way leads to another drive
        way = Path(os.path.relpath(plan.resolve(), folder.path.resolve()))
        folder.write({PLAN_RECORD: f"{way.as_posix()}\n"})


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
