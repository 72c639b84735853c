from functools import partial
from pathlib import Path

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags


@click.command("report")
@click.argument("folder", metavar="DIR", type=options.PATH)
@options.shared("no-plots force json")
def command(flags: Flags, folder: Path) -> None:
    """Write a stored run's reports again, without playing.

    A report that was edited by hand is replaced only with --force.

    \b
    Example:
      kaligen report reports/0001
    """
    from kaligen.simulate.report.printing import run_summary
    from kaligen.simulate.report.sections import run_report_files
    from kaligen.simulate.runner import rewrite_reports
    from kaligen.simulate.summary import summary_of

    report = partial(run_report_files, jobs=flags.plot_jobs)
    run = rewrite_reports(folder, report, plots=flags.plots, force=flags.force)
    flags.print(summary_of(run), lambda: run_summary(run, folder))
