from pathlib import Path

import click

from kaligen.cli import console, options


@click.command("init")
@click.argument("folder", type=options.PATH, default=".", metavar="[DIR]")
@click.option("--git-url", metavar="URL", help="Where the workflow installs kaligen from.")
@click.option("--revision", metavar="REV", help="The commit or tag of kaligen that it installs.")
@options.force
@options.as_json
def command(
    folder: Path, git_url: str | None, revision: str | None, force: bool, as_json: bool
) -> None:
    """Start a workspace: profiles, a gate and a CI workflow.

    Without --git-url and --revision, the workflow reads the repository's variables KALIGEN_URL and
    KALIGEN_REVISION.

    \b
    Example:
      kaligen init my-game --git-url https://example.com/team/kaligen.git --revision v0.1.0
    """
    from kaligen.cli.workspace import GATE, write_workspace
    from kaligen.formats.shell import shell_command
    from kaligen.report.document import Bullets, Code
    from kaligen.report.terminal import show

    paths = [folder / name for name in write_workspace(folder, git_url, revision, force)]
    if as_json:
        console.print_json({"files": [path.as_posix() for path in paths]})
    else:
        record = shell_command(["kaligen", "check", folder / GATE, "--update-baseline"])
        show("Wrote:", Bullets([str(path) for path in paths]))
        show("Next, record the baseline, and commit it with these files:", Code(record))
    given = {"KALIGEN_URL": git_url, "KALIGEN_REVISION": revision}
    if missing := " and ".join(name for name, value in given.items() if value is None):
        console.warn(
            f"the workflow cannot install kaligen until you set {missing}, in it or as repository "
            "variables. --git-url and --revision fill them in"
        )
