"""The folder of a sweep, a tuning or an analysis: the result as JSON, a report, and extras."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kaligen.errors import InputError
from kaligen.formats.json_text import json_page
from kaligen.formats.model import split_format
from kaligen.formats.output import Content, check_writable, next_numbered_folder, write_folder
from kaligen.formats.problems import printable
from kaligen.report.document import Report
from kaligen.report.files import MARKDOWN, PAGE, PLOTS, is_report_file, report_files
from kaligen.simulate.history import REPORTS

_VERSION = 1


@dataclass(frozen=True)
class ResultFolder:
    kind: str
    """The result is in KIND.json, and has the format kali-KIND/1."""
    extras: Sequence[str]
    """The other files that this kind of result may come with."""
    path: Path | None
    """None for a new numbered folder under reports/."""
    force: bool

    @property
    def result_name(self) -> str:
        return f"{self.kind}.json"

    def check(self, request: Mapping[str, Any]) -> None:
        """Refuse now what could not be written after the work."""
        check_writable(self.path or REPORTS, folder=True)
        if self.path is None:
            return
        earlier = self._earlier(self.path)
        for name in (self.result_name, *self.extras, MARKDOWN, PAGE):
            file = self.path / name
            if file.exists() and (earlier is None or not self._is_ours(file)):
                raise InputError(
                    printable(
                        f"{file} is in the way: it is not part of an earlier {self.kind}. "
                        "Move it, or choose another folder"
                    )
                )
        if earlier and earlier.get("request") != request and not self.force:
            message = f"{self.path} holds an earlier {self.kind} that differs"
            raise InputError(printable(f"{message}. Use --force to replace it"))

    def write(
        self,
        name: str,
        result: Mapping[str, Any],
        report: Report,
        extras: Mapping[str, Content],
        plots: bool,
    ) -> Path:
        """All of the files or none. Returns the one to open."""
        files = {self.result_name: json_page(result), **extras, **report_files(report, plots)}
        folder = self.path or next_numbered_folder(REPORTS, f"{self.kind}-{name}")
        ours = self._is_ours if self._earlier(folder) else None
        write_folder(folder, files, self.force, ours, [PLOTS])
        return folder / (PAGE if plots else MARKDOWN)

    def _is_ours(self, file: Path) -> bool:
        named = file.parent == self.path and file.name in (self.result_name, *self.extras)
        return named or is_report_file(file)

    def _earlier(self, folder: Path) -> dict[str, Any] | None:
        try:
            result = json.loads((folder / self.result_name).read_bytes())
        except (OSError, ValueError, RecursionError):
            return None
        stated = result.get("format") if isinstance(result, dict) else None
        kind, version = split_format(stated) or (None, 0)
        if kind == self.kind and version > _VERSION:
            message = f"{folder} holds a result from a newer kaligen ({stated})"
            raise InputError(printable(f"{message}. Choose another folder"))
        return result if kind == self.kind else None
