from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kaligen.cli import console, options

if TYPE_CHECKING:
    from kaligen.formats.validation import Validation


@click.command("validate")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@options.as_json
def command(files: tuple[str, ...], as_json: bool) -> None:
    """Check any of kaligen's files, and list every problem.

    A folder stands for the files in it. Exits 2 if a file cannot be used, and 1 if all can but a
    level's measured figures are stale or a replay's stored result is wrong.

    \b
    Example:
      kaligen validate workshop.yaml levels/workshop
    """
    from kaligen.formats.validation import validate

    checks = {"profile": _check_profile, "manifest": _check_run, "table": _check_table}
    results = []
    for name in files:
        for result in validate(name, checks):
            results.append(result)
            if not as_json:
                _print(result)
    if as_json:
        console.print_json({"files": list(map(_as_data, results))})
    if faulty := [result for result in results if result.problems]:
        count = sum(len(result.problems) for result in faulty)
        files_text = f"{len(faulty)} of {_counted(len(results), 'file')}"
        click.echo(f"Found {_counted(count, 'problem')} in {files_text}.", err=True)
    click.get_current_context().exit(max(result.exit_status for result in results))


def _check_profile(path: Path) -> None:
    from kaligen.formats.profile import load_profile

    profile = load_profile(path)
    # Only now, so that a typo is reported without loading the compiled engine.
    from kaligen.generate import check_profile

    check_profile(profile)


def _check_run(manifest: Path, only: str | None = None) -> None:
    """A run can be reported on again, and its files are as it wrote them."""
    from kaligen.formats.problems import FileError, FileProblem
    from kaligen.simulate.manifest import mark_of, read_manifest
    from kaligen.simulate.store import load_run

    folder = manifest.parent
    marks = read_manifest(folder, manifest.name)
    load_run(folder)
    message = "missing, or changed since the run wrote it"
    if problems := [
        FileProblem(str(folder / name), None, (), message, failed_check=True)
        for name, mark in marks.items()
        if only in (None, name)
        and not ((folder / name).is_file() and mark_of(folder / name) == mark)
    ]:
        raise FileError(problems)


def _check_table(path: Path) -> None:
    from kaligen.formats.attempts import read_attempts
    from kaligen.simulate.manifest import MANIFEST, read_manifest

    if path.name in read_manifest(path.parent):
        _check_run(path.with_name(MANIFEST), only=path.name)
    else:
        read_attempts(path)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _print(result: "Validation") -> None:
    from kaligen.formats.limits import MAX_PROBLEMS
    from kaligen.formats.problems import printable

    for problem in result.problems:
        click.echo(problem)
    if len(result.problems) >= MAX_PROBLEMS:
        click.echo(printable(f"{result.file}: stopped after {MAX_PROBLEMS:,} problems"))
    if not result.problems:
        click.echo(printable(f"{result.file}: ok, {_counted(result.count, str(result.kind))}"))


def _as_data(result: "Validation") -> dict[str, Any]:
    problems = [
        {"file": each.file, "line": each.line, "key": each.key or None, "message": each.message}
        for each in result.problems
    ]
    return {"file": result.file, "kind": result.kind, "ok": not problems, "problems": problems}
