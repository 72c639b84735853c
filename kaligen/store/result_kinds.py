"""The one declaration of each stored result: its name, its format and the files beside it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from kaligen.formats.model import split_format
from kaligen.store.sameness import is_same_result


@dataclass(frozen=True)
class ResultKind:
    """A folder of this kind holds NAME.json, the report, and any of `extras`."""

    name: str
    extras: tuple[str, ...] = ()
    version: int = 1
    known_by: Literal["manifest", "data", "report"] = "manifest"
    """What shows that a file is kaligen's where no manifest vouches for it: the result in
    NAME.json, or the signature in report.md. Only the first release's kinds need either."""
    remarks: tuple[str, ...] = ()
    """The keys, at any depth, that another release may fill otherwise for the same result."""

    @property
    def format(self) -> str:
        return f"kali-{self.name}/{self.version}"

    @property
    def data_file(self) -> str:
        return f"{self.name}.json"

    def stored_in(self, folder: Path) -> dict[str, Any] | None:
        """What the folder's NAME.json holds, if that is a result of this kind in any version."""
        try:
            result = json.loads((folder / self.data_file).read_bytes())
        except (OSError, ValueError, RecursionError):
            return None
        stated = split_format(result.get("format")) if isinstance(result, dict) else None
        return result if stated and stated[0] == self.name else None

    def is_same(self, earlier: Mapping[str, Any], now: Mapping[str, Any]) -> bool:
        return is_same_result(earlier, now, self.remarks)


SWEEP_TABLE, FUNNEL_TABLE, ANALYSIS_TABLE = "sweep.csv", "funnel.csv", "levels.csv"
AUDIENCE_FILE, FARMER_FILE = "audience.yaml", "fitted-farmer.yaml"
REPLAYS_FILE, REPLAYS_PAGE = "replays.jsonl", "replays.html"
PLAYTEST_LEVELS, PLAYTEST_GAMES = "playtest-levels.csv", "playtest-games.csv"
LOSSES_FILE, CLOSEST_FILE = "losses.jsonl", "closest.json"
"""A playtest's calibration, an analysis of losses and the tuning of a level may write these too.
They are not among `extras`, so a user's file of such a name is in the way of no other request."""

ANALYSIS = ResultKind(
    "analysis", (ANALYSIS_TABLE, FARMER_FILE, REPLAYS_FILE, REPLAYS_PAGE), known_by="data"
)
CALIBRATION = ResultKind("calibration", (AUDIENCE_FILE,), known_by="report")
CHECK = ResultKind("check", known_by="report", remarks=("kaligen", "changes", "source"))
COMPARISON = ResultKind("comparison", known_by="report")
FUNNEL = ResultKind("funnel", (FUNNEL_TABLE,))
SUMMARY = ResultKind("summary")
"""A run's summary.json. The rest of its folder is for `kaligen.simulate` to say."""
SWEEP = ResultKind("sweep", (SWEEP_TABLE,), known_by="data")
TUNE = ResultKind("tune", known_by="data")

RESULT_KINDS = {
    kind.name: kind
    for kind in (ANALYSIS, CALIBRATION, CHECK, COMPARISON, FUNNEL, SUMMARY, SWEEP, TUNE)
}
