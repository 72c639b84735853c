"""What `kaligen.funnel` gives."""

from collections.abc import Mapping
from typing import Any

from kaligen.balance.funnel.method import Funnel
from kaligen.balance.funnel.report import funnel_report, funnel_summary
from kaligen.balance.result import FolderResult
from kaligen.formats.syntax.csv_text import table_text
from kaligen.options import Options
from kaligen.report.document import Block, Report
from kaligen.store.places import Content
from kaligen.store.result_kinds import FUNNEL_TABLE
from kaligen.store.results import ResultFolder


class FunnelResult(FolderResult):
    def __init__(self, funnel: Funnel, folder: ResultFolder, options: Options) -> None:
        super().__init__(folder, options)
        self._funnel = funnel

    def summary(self) -> list[Block]:
        return funnel_summary(self._funnel)

    def _to_data(self) -> dict[str, Any]:
        return self._funnel.to_data()

    def _rows(self) -> list[dict[str, Any]]:
        return self._funnel.rows()

    def _report(self, plots: bool) -> Report:
        return funnel_report(self._funnel)

    def _extras(self, plots: bool) -> Mapping[str, Content]:
        return {FUNNEL_TABLE: table_text(self._rows())}
