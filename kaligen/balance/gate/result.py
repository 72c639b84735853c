"""What `kaligen.check` gives."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kaligen.balance.gate.claims import GateVerdict
from kaligen.balance.gate.destinations import Destinations, open_junit
from kaligen.balance.gate.method import Check
from kaligen.balance.gate.report import gate_report, gate_summary
from kaligen.balance.gate.report.data import gate_data
from kaligen.balance.gate.report.junit import junit_xml
from kaligen.balance.gate.update import updated_baseline
from kaligen.balance.result import FolderResult
from kaligen.options import AnyPath, Options
from kaligen.report.document import Block, Finding, Report
from kaligen.report.files import notebook_html
from kaligen.report.markdown import markdown
from kaligen.report.terminal import plain_text

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = (
    *("check", "source", "player", "level", "figure", "verdict", "value", "against", "low", "high"),
    *("allowed_low", "allowed_high", "games", "more_games", "limited_by_baseline", "message"),
)
_UNWRITTEN = Finding("The new baseline is not in its file until you call .write().", "warning")


class CheckResult(FolderResult):
    """`verdict` is public too."""

    def __init__(self, found: Check, destinations: Destinations, options: Options) -> None:
        super().__init__(destinations.folder, options)
        self._found, self._destinations = found, destinations
        self.has_unwritten_baseline = found.update is not None

    @property
    def verdict(self) -> GateVerdict:
        return self._found.verdict

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each figure that was checked. It has its columns even if there is none."""
        return super().table.reindex(columns=_COLUMNS)

    def write(  # type: ignore[override]  # only a check may have no report to give
        self, out: AnyPath | None = None, *, force: bool | None = None, no_plots: bool | None = None
    ) -> Path | None:
        """Write the baseline, the JUnit file and the folder that were asked for: all, or none.

        It gives the report to open, or None if no folder was named.
        """
        options, place = self._write_options(force, no_plots), self._folder_at("out", out)
        found, paths = self._found, self._destinations
        with options.output() as output:
            baseline = paths.baseline and output.file(self._as_asked(paths.baseline), force=True)
            junit = paths.junit and open_junit(output, self._as_asked(paths.junit))
            folder = place.path and place.open(output)
            if baseline and found.update:
                gate = replace(found.request.gate, path=self._as_asked(found.request.gate.path))
                request = replace(found.request, gate=gate)
                baseline.write(updated_baseline(request, found.update, options.force))
            report = self._fill(folder, options) if folder else None
            if junit:
                junit.write(junit_xml(found))
            try:
                output.commit()
            finally:
                self.has_unwritten_baseline &= not output.is_committed
        return report

    def summary(self) -> list[Block]:
        return list(gate_summary(self._found))

    def job_summary(self) -> str:
        """The report as Markdown, for the page of a CI job."""
        return markdown(self._report(False))

    def _to_data(self) -> dict[str, Any]:
        return gate_data(self._found)

    def _rows(self) -> list[dict[str, Any]]:
        return [
            each | dict(zip(("allowed_low", "allowed_high"), each["allowed"], strict=True))
            for each in self.data["checks"]
        ]

    def _report(self, plots: bool) -> Report:
        return gate_report(self._found)

    def _reminders(self) -> list[Finding]:
        """The report of an update says that the baseline was recorded, which is not yet so."""
        return [_UNWRITTEN] if self.has_unwritten_baseline else []

    def _repr_html_(self) -> str:
        report = self._report(False)
        return notebook_html(replace(report, findings=[*self._reminders(), *report.findings]))

    def __repr__(self) -> str:
        return plain_text(*self.summary(), *self._reminders())
