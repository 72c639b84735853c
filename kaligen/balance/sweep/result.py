"""What `kaligen.sweep` gives."""

from collections.abc import Mapping
from typing import Any

from kaligen.balance.result import FolderResult
from kaligen.balance.sweep.method import Sweep
from kaligen.balance.sweep.report import sweep_report, sweep_summary
from kaligen.formats.syntax.csv_text import table_text
from kaligen.options import Options
from kaligen.report.document import Block, Report
from kaligen.store.places import Content
from kaligen.store.result_kinds import SWEEP_TABLE
from kaligen.store.results import ResultFolder


class SweepResult(FolderResult):
    def __init__(self, sweep: Sweep, folder: ResultFolder, options: Options) -> None:
        super().__init__(folder, options)
        self._sweep = sweep

    def summary(self) -> list[Block]:
        return sweep_summary(self._sweep)

    def _to_data(self) -> dict[str, Any]:
        return self._sweep.to_data()

    def _rows(self) -> list[dict[str, Any]]:
        return list(self._sweep.rows())

    def _report(self, plots: bool) -> Report:
        return sweep_report(self._sweep)

    def _extras(self, plots: bool) -> Mapping[str, Content]:
        return {SWEEP_TABLE: table_text(self._rows())}
