"""What `kaligen.compare` gives."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from kaligen.balance.compare.feel_report import feel_blocks
from kaligen.balance.compare.method import Comparison, difference_data
from kaligen.balance.compare.report import compare_report, compare_summary
from kaligen.balance.compare.request import refuse_run_folder
from kaligen.balance.result import FolderResult
from kaligen.options import AnyPath, Options
from kaligen.report.document import Block, Report, Section
from kaligen.report.feel import FEEL_TITLE
from kaligen.store.result_kinds import COMPARISON
from kaligen.store.results import ResultFolder


class CompareResult(FolderResult):
    def __init__(
        self, comparisons: Sequence[Comparison], folder: ResultFolder, options: Options
    ) -> None:
        super().__init__(folder, options)
        self._comparisons = comparisons

    def summary(self) -> list[Block]:
        return [
            *compare_summary(self._comparisons),
            *feel_blocks(self._comparisons, brief=True),
            "",
        ]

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
        report = compare_report(self._comparisons)
        feel = Section(FEEL_TITLE, list(feel_blocks(self._comparisons)))
        return replace(report, sections=[*report.sections, feel])

    def _folder_at(self, keyword: str, path: AnyPath | None) -> ResultFolder:
        folder = super()._folder_at(keyword, path)
        refuse_run_folder(folder.path)
        return folder
