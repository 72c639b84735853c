from pathlib import Path

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags


@click.command("schema")
@click.argument("kind", required=False)
@options.path("--out", "PATH", "A .json file, or a folder for KIND.schema.json.")
@options.shared("force")
def command(flags: Flags, kind: str | None, out: Path | None) -> None:
    """Print a file's JSON Schema, for an editor.

    KIND is profile, level, replay, gate or plan, among others. With a folder and no KIND, every
    schema is written.

    \b
    Example:
      kaligen schema profile
      kaligen schema --out schemas
    """
    from kaligen.formats.kinds import KINDS
    from kaligen.formats.problems import printable
    from kaligen.formats.schema import schema_text
    from kaligen.formats.values import Choice

    to_folder = out is not None and out.suffix.lower() != ".json"
    try:
        names = [*KINDS] if to_folder and kind is None else [Choice(*KINDS).read(kind)]
    except ValueError as error:
        raise click.BadParameter(printable(str(error)), param_hint="KIND") from None
    if out is None:
        click.echo(schema_text(names[0]), nl=False)
        return
    with flags.output() as output:
        if to_folder:
            texts = {f"{name}.schema.json": schema_text(name) for name in names}
            output.folder(out, "schemas", spares=lambda _: True).write(texts)
        else:
            output.file(out).write(schema_text(names[0]))
    click.echo(printable(f"Wrote the schema of {', '.join(names)} to {out}"))
