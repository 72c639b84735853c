"""The reports of a simulation run."""

from pathlib import Path

from kaligen.formats.output import write_folder
from kaligen.report.files import PAGE, report_files
from kaligen.report.run.printing import print_run
from kaligen.report.run.sections import run_report
from kaligen.simulate.results import Run

__all__ = ["print_run", "write_run_report"]

# In characters, nearly all of which take one byte.
LARGEST_PAGE = 9_500_000


def write_run_report(run: Run, folder: Path, plots: bool) -> None:
    # Only the plots of many sources and players are so large that the levels must give way.
    for room in (1, 0.4, 0.1):
        files = report_files(run_report(run, plots, room), plots)
        if len(files.get(PAGE, "")) < LARGEST_PAGE:
            break
    write_folder(folder, files)
