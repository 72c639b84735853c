"""The folder that a campaign is written to, and revised in."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from kaligen.balance.campaign.slot_fit import slot_of
from kaligen.balance.campaign.slots import Campaign
from kaligen.caller import argument
from kaligen.engine.level import Level
from kaligen.formats.level_data import level_to_data
from kaligen.formats.level_reading import load_levels
from kaligen.formats.measured import figures_of
from kaligen.formats.problems import refusal
from kaligen.formats.replay import replay_lines
from kaligen.formats.syntax.json_text import json_line
from kaligen.generate.generator import level_name
from kaligen.store.campaigns import PACK, PARTIAL_PACK, PARTIAL_REPLAYS, PLAN_RECORD, REPLAYS, TABLE
from kaligen.store.manifest import Manifest, checksum, matches
from kaligen.store.places import OutputFolder, in_the_way
from kaligen.store.recognition import MARKDOWN, PAGE

KIND = "campaign"

_PACKS = (PACK, PARTIAL_PACK)


@dataclass(frozen=True)
class EarlierRun:
    """What a campaign's folder held when it was read."""

    folder: Path
    """An absolute path, since the working folder may change before the campaign is written."""
    levels: list[Level]
    """Each level has its slot's number at the end of its name."""
    pack: dict[int, Level]
    """By slot, the levels of the finished pack if there is one, under the names they have there."""
    checksums: Manifest
    """The checksum of each pack, which tells later whether somebody has changed it."""

    def is_in(self, folder: OutputFolder) -> bool:
        return folder.path.resolve() == self.folder


def unlocked_folder(path: Path, force: bool) -> OutputFolder:
    """The folder, for reading only. Without its lock, a stopped write cannot be undone."""
    folder = OutputFolder(path, KIND, force)
    if folder.draft.journal.exists():
        raise refusal(
            f"{path} is half replaced, by a write that is still running or was stopped. "
            "If it was stopped, the command `kaligen campaign` on that folder restores it"
        )
    return folder


def earlier_run(folder: OutputFolder, *, as_edited: bool = False) -> EarlierRun:
    """Read the folder's levels. A folder that holds other output is refused.

    With `as_edited`, an unfinished run's levels are left out if there is a finished pack, since
    that is the one that a designer edits.
    """
    packs = [path for path in (folder.path / name for name in _PACKS) if path.is_file()]
    # The checksums come before the reading, so that an edit in between is seen as a change.
    checksums = {pack.name: checksum(pack) for pack in packs}
    is_campaign = (folder.path / TABLE).is_file()
    if as_edited and not (packs and is_campaign):
        advice = f"Give its folder as {argument('out')}"
        raise refusal(f"{argument('remeasure')}: {folder.path} holds no campaign. {advice}")
    read: list[dict[int, Level]] = []
    for pack in packs[:1] if as_edited else packs:
        levels = load_levels(pack)
        if not is_campaign and not all(slot_of(level) and level.measured for level in levels):
            raise in_the_way(pack)
        read.append(_by_slot(levels))
    folder.refuse_in_the_way((REPLAYS, PARTIAL_REPLAYS, TABLE, MARKDOWN, PAGE))
    latest = {slot: _numbered(level, slot) for each in read for slot, level in each.items()}
    return EarlierRun(folder.path.resolve(), [*latest.values()], read[0] if read else {}, checksums)


def refuse_unread_levels(folder: OutputFolder, earlier: EarlierRun) -> None:
    """Refuse to replace a pack that is neither as it was read nor as it has just been drafted.

    Such a pack holds somebody's work, which the campaign had no chance to keep.
    """
    for name in _PACKS:
        pack, known = folder.path / name, (earlier.checksums.get(name), folder.files.get(name))
        if not pack.is_file() or any(matches(pack, each) for each in known):
            continue
        found = "holds levels that this campaign was not built from"
        if earlier.is_in(folder):
            found = "has changed since it was read, and writing would lose that change"
        raise refusal(
            f"{pack} {found}. Run campaign again with {argument('out', folder.path)} to keep "
            "the levels that fit, or write to a new folder"
        )


def _by_slot(levels: Sequence[Level]) -> dict[int, Level]:
    """A level put in by hand takes the slot of its line if that is free, or else one at the end."""
    slots: dict[int, int] = {}  # the slot of each line
    # If two names end in the same number, the level on the line of that number gets the slot.
    for line in sorted(range(1, len(levels) + 1), key=lambda it: slot_of(levels[it - 1]) != it):
        level = levels[line - 1]
        slot = slot_of(level)
        if slot and slot not in slots.values() and (slot == line or _is_from_a_campaign(level)):
            slots[line] = slot
    for line in range(1, len(levels) + 1):
        if line not in slots:
            slots[line] = max(slots.values()) + 1 if line in slots.values() else line
    return {slots[line]: level for line, level in enumerate(levels, 1)}


def _numbered(level: Level, slot: int) -> Level:
    if slot_of(level) == slot:
        return level
    return replace(level, name=level_name(level.name, slot, 2))


def _is_from_a_campaign(level: Level) -> bool:
    """Whether the number in its name is a slot. In normal-0003, from `generate`, it is not."""
    if (level.origin or {}).get("purpose") or "wanted" in figures_of(level):
        return True
    return not re.search(r"-[0-9]{4}$", level.name)


def recorded_plan(folder: Path) -> Path | None:
    """The plan that built the campaign, if it is still there. The first release recorded none."""
    with suppress(OSError, ValueError):
        way = (folder / PLAN_RECORD).read_text(encoding="utf-8").strip()
        if (plan := (folder.resolve() / way).resolve()).is_file():
            return plan if folder.is_absolute() else Path(os.path.relpath(plan))
    return None


def record_plan(folder: OutputFolder, plan: Path | None) -> None:
    """Note the plan's path, by which a gate finds it. A plan that has no file is not noted."""
    way = None
    with suppress(ValueError):  # on Windows, no relative path leads to another drive
        way = plan and Path(os.path.relpath(plan, folder.path.resolve()))
    folder.note(PLAN_RECORD, f"{way.as_posix()}\n" if way else None)


def pack_name(campaign: Campaign) -> str | None:
    """The file that the levels go to, or None if no slot was filled."""
    if not campaign.levels:
        return None
    return PARTIAL_PACK if campaign.unfilled else PACK


def write_packs(folder: OutputFolder, campaign: Campaign) -> None:
    """An unfinished campaign goes under other names, and leaves a finished one as it is."""
    if campaign.unfilled:
        folder.spares = lambda name: name in (PACK, REPLAYS)
    # What an unfinished campaign left is there to be completed, which needs no force.
    folder.force |= (folder.path / TABLE).is_file() and not (folder.path / PACK).is_file()
    if pack := pack_name(campaign):
        replays = PARTIAL_REPLAYS if campaign.unfilled else REPLAYS
        folder.write(
            {
                pack: (json_line(level_to_data(level)) for level in campaign.levels),
                replays: replay_lines(campaign.replays()),
            }
        )
