"""The reports of a simulation run."""

from kaligen.report.files import report_files
from kaligen.report.run.printing import run_summary
from kaligen.report.run.sections import run_report
from kaligen.simulate.results import Run
from kaligen.store.recognition import PAGE

__all__ = ["run_report_files", "run_summary"]

# In characters, nearly all of which take one byte.
LARGEST_PAGE = 9_500_000


def run_report_files(run: Run, plots: bool) -> dict[str, str | bytes]:
    # Only the plots of many sources and players are so large that the levels must give way.
    for room in (1, 0.4, 0.1):
        files = report_files(run_report(run, plots, room), plots)
        if len(files.get(PAGE, "")) < LARGEST_PAGE:
            break
    return files
