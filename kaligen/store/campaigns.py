"""The files of a campaign's folder."""

from pathlib import Path

PACK, REPLAYS = "levels.jsonl", "replays.jsonl"
PARTIAL_PACK, PARTIAL_REPLAYS = "levels.partial.jsonl", "replays.partial.jsonl"
TABLE = "slots.csv"
PLAN_RECORD = ".kaligen-campaign.plan"


def campaign_folder(source: Path) -> Path | None:
    """The campaign's folder, if the source is one or is its pack."""
    folder = source.parent if source.name == PACK else source
    return folder if (folder / TABLE).is_file() and (folder / PACK).is_file() else None
