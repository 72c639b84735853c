from typing import TYPE_CHECKING, Any

import click

from kaligen.cli import console, options
from kaligen.cli.flags import Flags
from kaligen.wording import counted

if TYPE_CHECKING:
    from kaligen.validation import Validation


@click.command("validate")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@options.shared("json")
def command(flags: Flags, files: tuple[str, ...]) -> None:
    """Check any of kaligen's files, and list every problem.

    A folder stands for the files in it. Exits 2 if a file cannot be used, and 1 if all can but a
    claim is wrong: measured figures are stale, a level's needs cannot be proved, or a replay's
    stored result differs.

    \b
    Example:
      kaligen validate workshop.yaml levels/workshop
    """
    from kaligen.validation import validate

    results = []
    for name in files:
        for result in validate(name):
            results.append(result)
            if not flags.as_json:
                _print(result)
    if flags.as_json:
        console.print_json({"files": list(map(_as_data, results))})
    if faulty := [result for result in results if result.problems]:
        count = sum(len(result.problems) for result in faulty)
        files_text = f"{len(faulty)} of {counted(len(results), 'file')}"
        click.echo(f"Found {counted(count, 'problem')} in {files_text}.", err=True)
    click.get_current_context().exit(max(result.exit_status for result in results))


def _print(result: "Validation") -> None:
    from kaligen.formats.limits import MAX_PROBLEMS
    from kaligen.formats.problems import printable

    for problem in result.problems:
        click.echo(problem)
    if len(result.problems) >= MAX_PROBLEMS:
        click.echo(printable(f"{result.file}: stopped after {MAX_PROBLEMS:,} problems"))
    if not result.problems:
        click.echo(printable(f"{result.file}: ok, {counted(result.count, str(result.kind))}"))


def _as_data(result: "Validation") -> dict[str, Any]:
    problems = [
        {"file": each.file, "line": each.line, "key": each.key or None, "message": each.message}
        for each in result.problems
    ]
    return {"file": result.file, "kind": result.kind, "ok": not problems, "problems": problems}
