import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kaligen.balance.gate import check
from kaligen.cli import console, options
from kaligen.cli.flags import Flags, print_result

if TYPE_CHECKING:
    from kaligen.balance.gate.result import CheckResult

_EXIT_STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}


@click.command("check")
@click.argument("gate", type=options.PATH)
@click.option("--update-baseline", is_flag=True, help="Record the baseline.")
@click.option("--only", multiple=True, metavar="SOURCE", help="Record only this one. Repeatable.")
@options.path("--junit", "FILE", "Write JUnit XML.")
@options.path("--out", "DIR", "Write the report, and check.json.")
@options.own_seed("Any number or text. [default: the gate's]")
@options.question("jobs scheduler no-plots force json")
def command(as_json: bool, gate: Path, **given: Any) -> None:
    """Check that the balance has not changed, and say what broke it.

    Exits 0 if every figure is shown to be within bounds, 1 if one is shown to be outside, and 3 if
    the games could not tell. Where GITHUB_STEP_SUMMARY is set, the report is added to that file.

    \b
    Example:
      kaligen check configs/balance.yaml --update-baseline
      kaligen check configs/balance.yaml --junit junit.xml --out reports/gate
    """
    from kaligen.balance.gate.file import load_gate

    # The function changes nothing, so it cannot undo what a stopped command left half done.
    Flags.recover(given.get("out"))
    loaded = load_gate(gate)
    for file in (given.get("update_baseline") and loaded.baseline, given.get("junit")):
        Flags.recover(file and file.resolve().parent)
    result = check(loaded, **given)
    try:
        result.write()
    finally:
        # A verdict holds even if its files could not be written, but "Recorded" would be untrue.
        if not result.has_unwritten_baseline:
            _add_to_job_summary(result)
            print_result(as_json, result.data, result.summary)
    click.get_current_context().exit(_EXIT_STATUS[result.verdict])


def _add_to_job_summary(result: "CheckResult") -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("ab") as file:
                file.write(f"\n{result.job_summary()}".encode(errors="backslashreplace"))
        except OSError as error:
            console.warn(f"cannot add to GITHUB_STEP_SUMMARY: {error}")
