import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kaligen.cli import console, options
from kaligen.cli.flags import Flags
from kaligen.engine.seeds import Seed

if TYPE_CHECKING:
    from kaligen.balance.gate.method import GateResult
    from kaligen.store.output import Output
    from kaligen.store.places import OutputFile


@click.command("check")
@click.argument("gate", type=options.PATH)
@click.option("--update-baseline", "update", is_flag=True, help="Record the baseline.")
@click.option("--only", multiple=True, metavar="SOURCE", help="Record only this one. Repeatable.")
@options.path("--junit", "FILE", "Write JUnit XML.")
@options.path("--out", "DIR", "Write the report, and check.json.")
@options.own_seed("Any number or text. [default: the gate's]")
@options.shared("jobs scheduler no-plots force json")
def command(
    flags: Flags,
    gate: Path,
    update: bool,
    only: tuple[str, ...],
    junit: Path | None,
    out: Path | None,
    own_seed: Seed | None,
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
    from kaligen.balance.gate.file import load_gate

    flags.recover(out)
    written = load_gate(gate)  # a faulty file is refused before the engine is loaded
    from kaligen.balance.gate.method import check_gate
    from kaligen.balance.gate.report.data import gate_data
    from kaligen.balance.gate.report.junit import junit_xml
    from kaligen.balance.gate.report.summary import gate_report, gate_summary
    from kaligen.balance.gate.request import set_up
    from kaligen.balance.gate.update import update_baseline

    with flags.output() as output:
        baseline = output.file(written.baseline, force=True) if update else None
        xml = junit and _open_junit(output, junit)
        folder = out and output.folder(out, "check")
        with flags.working() as (workers, progress):
            setup = set_up(written, own_seed, progress)
            if baseline:
                result = update_baseline(setup, baseline, workers, progress, only, flags.force)
            else:
                result = check_gate(setup, workers, progress)
        data = gate_data(result)
        try:
            if folder:
                flags.write_report(folder, data, gate_report(result))
            if xml:
                xml.write(junit_xml(result))
            output.commit()
        finally:
            # A verdict holds without its files, but an update would claim what did not happen.
            if output.is_committed or not result.accepted:
                _add_to_job_summary(result)
                flags.print(data, lambda: gate_summary(result))
    click.get_current_context().exit(result.exit_status)


def _open_junit(output: "Output", path: Path) -> "OutputFile":
    from kaligen.store.places import in_the_way
    from kaligen.store.recognition import is_signed

    file = output.file(path)
    if path.is_file() and not path.stat().st_size:
        file.force = True  # an empty file, as mktemp leaves, holds nothing to lose
    elif path.is_file() and not is_signed(path, at_start=True):
        raise in_the_way(path)
    return file


def _add_to_job_summary(result: "GateResult") -> None:
    from kaligen.balance.gate.report.summary import gate_report
    from kaligen.report.markdown import markdown

    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("ab") as file:
                file.write(f"\n{markdown(gate_report(result))}".encode(errors="backslashreplace"))
        except OSError as error:
            console.warn(f"cannot add to GITHUB_STEP_SUMMARY: {error}")
