"""The folder that a campaign is written to, and revised in."""

from collections.abc import Sequence
from pathlib import Path

from kaligen.balance.campaign.keeping import slot_of
from kaligen.balance.campaign.result import Campaign
from kaligen.engine.level import Level
from kaligen.formats.json_text import json_line
from kaligen.formats.level import level_to_data, load_levels
from kaligen.formats.output import check_writable, refusal, write_folder
from kaligen.formats.replay import replay_to_data
from kaligen.report import wording
from kaligen.report.campaign import campaign_report, slots_csv
from kaligen.report.files import MARKDOWN, PAGE, PLOTS, is_report_file, report_files

PACK, REPLAYS = "levels.jsonl", "replays.jsonl"
PARTIAL_PACK, PARTIAL_REPLAYS = "levels.partial.jsonl", "replays.partial.jsonl"
TABLE = "slots.csv"

_TABLE_START = b"slot,level,"


class CampaignFolder:
    """An unfinished campaign goes under other names, and leaves a finished one as it is."""

    def __init__(self, path: Path) -> None:
        check_writable(path, folder=True)
        self.path = path
        packs = [path / name for name in (PACK, PARTIAL_PACK) if (path / name).is_file()]
        by_slot: dict[int | None, Level] = {}
        for pack in packs:
            for level in load_levels(pack):
                if slot_of(level) is None or not level.measured:
                    raise refusal(f"{pack} is in the way, and is not a campaign's. Move it")
                by_slot[slot_of(level)] = level
        self.earlier = list(by_slot.values())
        self._names = {pack.name for pack in packs}
        for name in (REPLAYS, PARTIAL_REPLAYS, TABLE, MARKDOWN, PAGE):
            if (path / name).exists() and not self._is_ours(path / name):
                raise refusal(f"{path / name} is in the way, and is not a campaign's. Move it")

    @property
    def is_unfinished(self) -> bool:
        return PACK not in self._names and (self.path / TABLE).is_file()

    def refuse_revision(self, lost: Sequence[Level], adds_levels: bool) -> None:
        """Before the search, so that no long work ends in a refusal to overwrite."""
        advice = "Use --force to revise it; the levels that still fit are kept"
        if lost:
            raise refusal(
                f"{self.path} holds a campaign with {wording.counted(len(lost), 'level')} that the "
                f"plan has no place for: {wording.listed([level.name for level in lost])}. {advice}"
            )
        if adds_levels and PACK in self._names:
            raise refusal(f"{self.path} holds a campaign that the plan adds levels to. {advice}")

    def write(self, campaign: Campaign, *, plots: bool, force: bool) -> Path | None:
        """Gives the pack that was written, unless no slot was filled."""
        pack, replays = (PARTIAL_PACK, PARTIAL_REPLAYS) if campaign.unfilled else (PACK, REPLAYS)
        files = {TABLE: slots_csv(campaign), **report_files(campaign_report(campaign), plots)}
        if campaign.levels:
            files[pack] = "".join(json_line(level_to_data(level)) for level in campaign.levels)
            files[replays] = "".join(json_line(replay_to_data(each)) for each in campaign.replays())
        spared = (PACK, REPLAYS) if campaign.unfilled else ()
        write_folder(
            self.path, files, force, lambda p: p.name not in spared and self._is_ours(p), [PLOTS]
        )
        return self.path / pack if campaign.levels else None

    def _is_ours(self, path: Path) -> bool:
        table = self.path / TABLE
        # Tolerant of a byte-order mark, which a spreadsheet adds on saving.
        has_table = table.is_file() and _TABLE_START in table.read_bytes()[:20].replace(b";", b",")
        if path.name in (PACK, PARTIAL_PACK):
            return path.name in self._names
        if path.name in (REPLAYS, PARTIAL_REPLAYS):
            return has_table or bool(self._names)
        if path.name == TABLE:
            return has_table
        return (has_table or bool(self._names)) and is_report_file(path)
