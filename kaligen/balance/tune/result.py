"""What `kaligen.tune` gives."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kaligen.balance.result import FolderResult
from kaligen.balance.tune.outcome import Tuning
from kaligen.balance.tune.report import tune_report, tune_rows, tune_summary
from kaligen.balance.tune.report.sentences import tuned_text
from kaligen.balance.tune.tuned_file import TunedFile, is_yaml
from kaligen.engine.level import Level
from kaligen.formats.level_data import level_text
from kaligen.formats.profile import Profile
from kaligen.formats.syntax.text import name_from
from kaligen.options import AnyPath, Options, bad_argument, checked_path
from kaligen.report.document import Block, Report
from kaligen.store.levels import LevelsPlace, put_levels
from kaligen.store.places import Content
from kaligen.store.result_kinds import CLOSEST_FILE
from kaligen.store.results import ResultFolder


class TuneResult(FolderResult):
    """`met`, `profile` and `level` are public too."""

    def __init__(
        self, tuning: Tuning, file: TunedFile, folder: ResultFolder, options: Options
    ) -> None:
        super().__init__(folder, options)
        self._tuning, self._file = tuning, file

    @property
    def met(self) -> bool:
        """Whether the aim is met. If not, `profile` or `level` is only the closest found."""
        return self._tuning.met

    @property
    def profile(self) -> Profile | None:
        """The tuned profile, or None if a level was tuned."""
        return tuned if isinstance(tuned := self._tuning.tuned, Profile) else None

    @property
    def level(self) -> Level | None:
        """The tuned level, or None if a profile was tuned."""
        return tuned if isinstance(tuned := self._tuning.tuned, Level) else None

    @property
    def closest_file(self) -> str | None:
        """The file beside the report that holds a level which misses the aim but is sound."""
        return CLOSEST_FILE if self.level and not (self.met or self._tuning.objection) else None

    def write(
        self,
        out: AnyPath | None = None,
        *,
        report: AnyPath | None = None,
        force: bool | None = None,
        no_plots: bool | None = None,
    ) -> Path:
        """Write what `--out` and `--report` would, and give the report to open.

        `out` is written only if the aim is met. An argument that is left out is as it was when the
        question was asked.
        """
        options = self._write_options(force, no_plots)
        path = checked_path("out", out) or (self._file.path and self._as_asked(self._file.path))
        folder = self._folder_at("report", report)
        if not path:
            raise bad_argument("out", out, "the file for the tuned profile or level")
        with options.output() as output:
            file = self._file.open(output, path)
            opened = folder.open(output)
            if self.met and self.level and not is_yaml(path):
                put_levels(LevelsPlace(output, file), [self.level])
            elif self.met:
                file.write(tuned_text(self._tuning, name_from(path)))
            return self._fill(opened, options)

    def summary(self) -> list[Block]:
        return tune_summary(self._tuning)

    def _to_data(self) -> dict[str, Any]:
        return self._tuning.to_data()

    def _rows(self) -> list[dict[str, Any]]:
        return tune_rows(self._tuning)

    def _report(self, plots: bool) -> Report:
        return tune_report(self._tuning)

    def _extras(self, plots: bool) -> Mapping[str, Content]:
        return (
            {self.closest_file: level_text(self.level)} if self.closest_file and self.level else {}
        )
