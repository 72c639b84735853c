from pathlib import Path

import click

from kaligen.cli import console, options
from kaligen.cli.flags import Flags


@click.command("init")
@click.argument("folder", type=options.PATH, default=".", metavar="[DIR]")
@click.option("--git-url", metavar="URL", help="Where the workflow installs kaligen from.")
@click.option("--revision", metavar="REV", help="The commit or tag of kaligen that it installs.")
@options.shared("force json")
def command(flags: Flags, folder: Path, git_url: str | None, revision: str | None) -> None:
    """Start a workspace: profiles, a gate, a CI workflow and schemas.

    Without --git-url and --revision, the workflow reads the repository's variables KALIGEN_URL and
    KALIGEN_REVISION. If DIR lies inside a git repository, the workflow goes to that one's root.

    \b
    Example, in your clone of kaligen:
      kaligen init ../my-game --git-url https://example.com/team/kaligen.git \\
        --revision "$(git rev-parse HEAD)"
    """
    from kaligen.cli.workspace import (
        ATTRIBUTES,
        GATE,
        LINE_ENDS,
        WORKFLOW,
        enclosing_repository,
        root_workflow,
        workspace_files,
    )
    from kaligen.formats.quoting import shell_command
    from kaligen.report.document import Bullets, Code
    from kaligen.store.recognition import is_signed

    root = enclosing_repository(folder)
    within = folder.resolve().relative_to(root).as_posix() if root else ""
    files = workspace_files(git_url, revision, within)
    outside = {root_workflow(root, within): files.pop(WORKFLOW)} if root else {}
    if root and (folder / WORKFLOW).exists():
        console.warn(f"GitHub never runs {folder / WORKFLOW}, so you can delete it")
    if (folder / ATTRIBUTES).exists() and not is_signed(folder / ATTRIBUTES, at_start=True):
        del files[ATTRIBUTES]
        console.warn(
            f"{folder / ATTRIBUTES} is yours, and was left alone. To keep line ends the same on "
            f"every machine, add:\n{LINE_ENDS.rstrip()}"
        )
    with flags.output() as output:
        output.folder(folder, "workspace", spares=lambda _: True).write(files)
        for path, text in outside.items():
            output.file(path).write(text)
    paths = [*(folder / name for name in files), *outside]
    record = shell_command(["kaligen", "check", folder / GATE, "--update-baseline"])
    advice = "Next, record the baseline, and commit it with these files:"
    flags.print(
        {"files": [path.as_posix() for path in paths]},
        lambda: ["Wrote:", Bullets([*map(str, paths)]), advice, Code(record)],
    )
    given = {"KALIGEN_URL": git_url, "KALIGEN_REVISION": revision}
    if missing := " and ".join(name for name, value in given.items() if value is None):
        console.warn(
            f"the workflow cannot install kaligen until you set {missing}, in it or as repository "
            "variables. --git-url and --revision fill them in"
        )
