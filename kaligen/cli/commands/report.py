from pathlib import Path

import click

from kaligen.cli import console, options


@click.command("report")
@click.argument("folder", metavar="DIR", type=options.PATH)
@options.no_plots
@options.force
@options.as_json
def command(folder: Path, no_plots: bool, force: bool, as_json: bool) -> None:
    """Write a stored run's reports again, without playing.

    A report that was edited by hand is replaced only with --force.

    \b
    Example:
      kaligen report reports/0001
    """
    from kaligen.report.run import print_run, write_run_report
    from kaligen.simulate.runner import rewrite_reports
    from kaligen.simulate.summary import summary_of

    run = rewrite_reports(folder, write_run_report, plots=not no_plots, force=force)
    if as_json:
        console.print_json(summary_of(run))
    else:
        print_run(run, folder, [])
