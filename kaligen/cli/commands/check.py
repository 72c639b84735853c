import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kaligen.cli import console, options
from kaligen.engine.seeds import Seed

if TYPE_CHECKING:
    from kaligen.balance.gate.result import GateResult


@click.command("check")
@click.argument("gate", type=options.PATH)
@click.option("--update-baseline", "update", is_flag=True, help="Record the baseline.")
@click.option("--only", multiple=True, metavar="SOURCE", help="Record only this one. Repeatable.")
@click.option("--junit", type=options.PATH, metavar="FILE", help="Write JUnit XML.")
@click.option("--out", type=options.PATH, metavar="DIR", help="Write the report, and check.json.")
@options.seed_with(None, "Any number or text. [default: the gate's]")
@options.jobs
@options.scheduler
@options.no_plots
@options.force
@options.as_json
def command(
    gate: Path,
    update: bool,
    only: tuple[str, ...],
    junit: Path | None,
    out: Path | None,
    seed: Seed | None,
    jobs: int | None,
    scheduler: str | None,
    no_plots: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Check that the balance has not changed, and say what broke it.

    Exits 0 if every figure is shown to be within bounds, 1 if one is shown to be outside, and 3 if
    the games could not tell. Where GITHUB_STEP_SUMMARY is set, the report is added to that file.

    \b
    Example:
      kaligen check configs/balance.yaml --update-baseline
      kaligen check configs/balance.yaml --junit junit.xml --out reports/gate
    """
    if only and not update:
        raise click.UsageError("--only goes with --update-baseline")
    from kaligen.formats.gate import load_gate

    written = load_gate(gate)  # a faulty file is refused before the engine is loaded
    from kaligen.balance.gate.check import check_gate
    from kaligen.balance.gate.setup import set_up
    from kaligen.balance.gate.update import update_baseline
    from kaligen.formats.output import check_writable
    from kaligen.report.gate import output
    from kaligen.workers import open_workers

    if junit:
        output.check_junit_place(junit)
    if out:
        check_writable(out, folder=True)
    with console.progress() as progress:
        setup = set_up(written, seed, progress)
        with open_workers(jobs, scheduler) as workers:
            if update:
                result = update_baseline(setup, workers, progress, only=only, force=force)
            else:
                result = check_gate(setup, workers, progress)
    try:
        _add_to_job_summary(result)
        if out:
            output.write_gate_report(result, out, not no_plots, force)
        if junit:
            output.write_junit(result, junit, force)
    finally:
        _print(result, as_json)
    click.get_current_context().exit(result.exit_status)


def _add_to_job_summary(result: "GateResult") -> None:
    from kaligen.report.gate.output import append_summary

    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            append_summary(result, Path(path))
        except OSError as error:
            console.warn(f"cannot add to GITHUB_STEP_SUMMARY: {error}")


def _print(result: "GateResult", as_json: bool) -> None:
    from kaligen.report.gate.data import gate_data
    from kaligen.report.gate.summary import print_gate

    if as_json:
        console.print_json(gate_data(result))
    else:
        print_gate(result)
