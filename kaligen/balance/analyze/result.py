"""What `kaligen.analyze` gives."""

from collections.abc import Mapping
from typing import Any

from kaligen.balance.analyze.method import Analysis
from kaligen.balance.analyze.report import (
    analysis_extras,
    analysis_report,
    analysis_rows,
    analysis_summary,
)
from kaligen.balance.result import FolderResult
from kaligen.options import Options
from kaligen.report.document import Block, Report
from kaligen.store.places import Content
from kaligen.store.results import ResultFolder


class AnalyzeResult(FolderResult):
    def __init__(self, analysis: Analysis, folder: ResultFolder, options: Options) -> None:
        super().__init__(folder, options)
        self._analysis = analysis

    def summary(self) -> list[Block]:
        return list(analysis_summary(self._analysis))

    def _to_data(self) -> dict[str, Any]:
        return self._analysis.to_data()

    def _rows(self) -> list[dict[str, Any]]:
        return analysis_rows(self._analysis)

    def _report(self, plots: bool) -> Report:
        return analysis_report(self._analysis, plots)

    def _extras(self, plots: bool) -> Mapping[str, Content]:
        return analysis_extras(self._analysis, plots)
