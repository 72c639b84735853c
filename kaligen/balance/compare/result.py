"""What `kaligen.compare` gives."""

from collections.abc import Sequence
from typing import Any

from kaligen.balance.compare.method import Comparison, difference_data
from kaligen.balance.compare.report import compare_report, compare_summary
from kaligen.balance.compare.request import refuse_run_folder
from kaligen.balance.result import FolderResult
from kaligen.options import AnyPath, Options
from kaligen.report.document import Block, Report
from kaligen.store.result_kinds import COMPARISON
from kaligen.store.results import ResultFolder


class CompareResult(FolderResult):
    def __init__(
        self, comparisons: Sequence[Comparison], folder: ResultFolder, options: Options
    ) -> None:
        super().__init__(folder, options)
        self._comparisons = comparisons

    def summary(self) -> list[Block]:
        return list(compare_summary(self._comparisons))

    def _to_data(self) -> dict[str, Any]:
        comparisons = [each.to_data() for each in self._comparisons]
        return {"format": COMPARISON.format, "comparisons": comparisons}

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"first": each.first.label, "second": each.second.label, **difference_data(difference)}
            for each in self._comparisons
            for difference in each.differences
        ]

    def _report(self, plots: bool) -> Report:
        return compare_report(self._comparisons)

    def _folder_at(self, keyword: str, path: AnyPath | None) -> ResultFolder:
        folder = super()._folder_at(keyword, path)
        refuse_run_folder(folder.path)
        return folder
