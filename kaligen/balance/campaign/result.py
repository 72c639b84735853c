"""What `kaligen.campaign` gives."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from kaligen.balance.campaign.folder import (
    KIND,
    pack_name,
    record_plan,
    refuse_unread_levels,
    write_packs,
)
from kaligen.balance.campaign.method import Revision, run_campaign
from kaligen.balance.campaign.report import campaign_report, campaign_summary
from kaligen.balance.campaign.report.sentences import changes, shortfall
from kaligen.balance.campaign.report.tables import slot_rows
from kaligen.balance.campaign.request import CampaignRequest
from kaligen.balance.result import Result
from kaligen.engine.level import Level
from kaligen.formats.syntax.csv_text import table_text
from kaligen.options import AnyPath, Options, checked_path
from kaligen.report.document import Block, Report
from kaligen.store.campaigns import TABLE
from kaligen.store.places import OutputFolder


class CampaignResult(Result):
    """`levels` is public, like `data`, `table` and `write`. The rest is for the command line."""

    def __init__(self, request: CampaignRequest, revision: Revision) -> None:
        super().__init__(request.options)
        self._request, self._revision, self._campaign = request, revision, revision.campaign

    @property
    def levels(self) -> list[Level]:
        """The levels in order, without any unfilled slot. Each use gives copies of its own."""
        return deepcopy(self._campaign.levels)

    def write(
        self, out: AnyPath | None = None, *, force: bool | None = None, no_plots: bool | None = None
    ) -> Path:
        """Write what `--out` would, and give the report to open.

        Even with `force`, it replaces no levels but those that `campaign` read.
        """
        options = self._write_options(force, no_plots)
        with options.output() as output:
            path = checked_path("out", out) or self._as_asked(self._request.out)
            return self.fill(output.folder(path, KIND), options)

    def fill(self, folder: OutputFolder, options: Options) -> Path:
        """Write into a folder that is already locked, and give the report to open."""
        request = self._request
        # Asking to redo, remeasure or mend is consent to change that campaign, and no other.
        # So is freezing it, as long as it only grows.
        grows = request.plan.frozen and self._revision.only_adds
        is_asked = request.redo or request.remeasure or request.mend
        if (is_asked or grows) and self._revision.earlier.is_in(folder):
            folder.force = True
        folder.write({TABLE: table_text(self._rows())})
        page = self._write_report(folder, options)
        write_packs(folder, self._campaign)
        record_plan(folder, request.plan_file)
        # This comes last, since a designer may save an edit while the plots are drawn.
        refuse_unread_levels(folder, self._revision.earlier)
        return page

    @property
    def pack_name(self) -> str | None:
        return pack_name(self._campaign)

    @property
    def changes(self) -> str:
        return changes(self._revision)

    @property
    def shortfall(self) -> str | None:
        return shortfall(self._campaign)

    @property
    def missed_funnel(self) -> str | None:
        """A run that may not change the levels to blame has not failed, and only warns."""
        request, outlook = self._request, self._campaign.outlook
        was_free = request.mend or not (request.remeasure or request.plan.frozen)
        is_missed = outlook and was_free and not outlook.is_met
        return "the plan's funnel is not met" if is_missed else None

    def summary(self) -> list[Block]:
        return campaign_summary(self._revision)

    def _to_data(self) -> dict[str, Any]:
        revision = self._revision
        moved = [move._asdict() for move in revision.moves]
        data = self._campaign.to_data() | {"replaced": revision.replaced, "moved": moved}
        if mending := revision.mending:
            data["mended"] = [mend.to_data() for mend in mending.mends.values()]
            data["unmended"] = [failure._asdict() for failure in mending.failures]
        return data

    def _rows(self) -> list[dict[str, Any]]:
        return slot_rows(self._campaign)

    def _report(self, plots: bool) -> Report:
        return campaign_report(self._campaign)


def write_campaign(request: CampaignRequest) -> tuple[CampaignResult, Path]:
    """As `kaligen.campaign` and then `.write()`, but the folder is locked from first to last.

    So a second command waits, and then keeps this one's levels. The function cannot take that
    lock, since it writes nothing. The path is the report to open.
    """
    with request.options.output() as output:
        folder = output.folder(request.out, KIND)
        result = CampaignResult(request, run_campaign(request, folder))
        page = result.fill(folder, request.options)
    return result, page
