from pathlib import Path

import click

from kaligen.cli import options


@click.command("schema")
@click.argument("kind", required=False)
@click.option(
    "--out",
    type=options.PATH,
    metavar="PATH",
    help="A .json file, or a folder for KIND.schema.json.",
)
@options.force
def command(kind: str | None, out: Path | None, force: bool) -> None:
    """Print a file's JSON Schema, for an editor.

    KIND is profile, level, replay, gate or plan, among others. With a folder and no KIND, every
    schema is written.

    \b
    Example:
      kaligen schema profile
      kaligen schema --out schemas
    """
    from kaligen.formats.kinds import kinds
    from kaligen.formats.output import write_file, write_folder
    from kaligen.formats.problems import printable
    from kaligen.formats.schema import schema_text
    from kaligen.formats.values import Choice

    to_folder = out is not None and out.suffix.lower() != ".json"
    try:
        names = [*kinds()] if to_folder and kind is None else [Choice(*kinds()).read(kind)]
    except ValueError as error:
        raise click.BadParameter(printable(str(error)), param_hint="KIND") from None
    if out is None:
        click.echo(schema_text(names[0]), nl=False)
        return
    if to_folder:
        write_folder(out, {f"{name}.schema.json": schema_text(name) for name in names}, force)
    else:
        write_file(out, schema_text(names[0]), force)
    click.echo(printable(f"Wrote the schema of {', '.join(names)} to {out}"))
