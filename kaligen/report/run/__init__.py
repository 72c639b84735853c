"""The reports of a simulation run."""

from pathlib import Path

from kaligen.formats.output import write_folder
from kaligen.report.files import report_files
from kaligen.report.run.printing import print_run
from kaligen.report.run.sections import run_report
from kaligen.simulate.run import Run

__all__ = ["print_run", "write_run_report"]


def write_run_report(run: Run, folder: Path, plots: bool) -> None:
    write_folder(folder, report_files(run_report(run, plots), plots))
