"""What the function of each question gives: its data, its table, its report and its files."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kaligen.formats.syntax.json_text import json_line, json_page
from kaligen.options import AnyPath, Options, checked_path
from kaligen.report.document import Block, Report
from kaligen.report.files import notebook_html, report_files
from kaligen.report.terminal import plain_text
from kaligen.store.places import Content, OutputFolder
from kaligen.store.recognition import MARKDOWN, PAGE
from kaligen.store.results import ResultFolder

if TYPE_CHECKING:
    import pandas as pd


class Result(ABC):
    """`data`, `table` and `write` are public. The other members are for the command line."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._asked_in = Path.cwd()

    @property
    def data(self) -> dict[str, Any]:
        """What `--json` prints, less the paths written. Each use gives a copy of its own."""
        data: dict[str, Any] = json.loads(json_line(self._data))
        return data

    @property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        table = pd.DataFrame(self._rows())
        # An empty column is one of NaN, as it is when pandas reads the CSV file.
        return table.astype({name: float for name in table if table[name].isna().all()})

    @abstractmethod
    def write(
        self, out: AnyPath | None = None, *, force: bool | None = None, no_plots: bool | None = None
    ) -> Path:
        """Write what `--out` would, and give the report to open.

        An argument that is left out is as it was when the question was asked.
        """

    @abstractmethod
    def summary(self) -> list[Block]:
        """What the command prints, less the paths written."""

    @abstractmethod
    def _to_data(self) -> Mapping[str, Any]: ...

    @abstractmethod
    def _rows(self) -> Sequence[Mapping[str, Any]]:
        """Those of the table, all with the same keys."""

    @abstractmethod
    def _report(self, plots: bool) -> Report:
        """`plots` tells whether the files that only go with the page are written beside it."""

    @cached_property
    def _data(self) -> Mapping[str, Any]:
        return self._to_data()

    def _as_asked(self, path: Path) -> Path:
        """A path of the question. It names the same place if the working folder has changed."""
        return path if Path.cwd() == self._asked_in else self._asked_in / path

    def _write_options(self, force: bool | None, no_plots: bool | None) -> Options:
        options = self._options if force is None else replace(self._options, force=force)
        return options if no_plots is None else replace(options, quick=False, no_plots=no_plots)

    def _write_report(self, folder: OutputFolder, options: Options) -> Path:
        folder.write(report_files(self._report(options.plots), options.plots, options.plot_jobs))
        return folder.path / (PAGE if options.plots else MARKDOWN)

    def _repr_html_(self) -> str:
        return notebook_html(self._report(False))

    def __repr__(self) -> str:
        return plain_text(*self.summary())


class FolderResult(Result):
    """One that is stored as NAME.json with its report. A campaign is stored as its levels."""

    def __init__(self, folder: ResultFolder, options: Options) -> None:
        super().__init__(options)
        self._folder = folder

    def write(
        self, out: AnyPath | None = None, *, force: bool | None = None, no_plots: bool | None = None
    ) -> Path:
        options = self._write_options(force, no_plots)
        with options.output() as output:
            return self._fill(self._folder_at("out", out).open(output), options)

    def _extras(self, plots: bool) -> Mapping[str, Content]:
        """The files beside NAME.json and the report."""
        return {}

    def _folder_at(self, keyword: str, path: AnyPath | None) -> ResultFolder:
        asked = self._folder.path and self._as_asked(self._folder.path)
        return replace(self._folder, path=checked_path(keyword, path) or asked)

    def _fill(self, folder: OutputFolder, options: Options) -> Path:
        text = json_page(self._data)
        folder.write({self._folder.kind.data_file: text, **self._extras(options.plots)})
        return self._write_report(folder, options)
