from pathlib import Path

import click

from kaligen.cli import options


@click.command("schema")
@click.argument("kind", required=False)
@click.option("--out", type=options.PATH, metavar="DIR", help="Write KIND.schema.json there.")
@options.force
def command(kind: str | None, out: Path | None, force: bool) -> None:
    """Print a file's JSON Schema, for an editor.

    KIND is profile, level, replay, gate or plan, among others. With --out and no KIND, every
    schema is written.

    \b
    Example:
      kaligen schema profile
      kaligen schema --out schemas
    """
    from kaligen.formats.kinds import kinds
    from kaligen.formats.output import write_folder
    from kaligen.formats.problems import printable
    from kaligen.formats.schema import schema_text
    from kaligen.formats.values import Choice

    try:
        names = [*kinds()] if out and kind is None else [Choice(*kinds()).read(kind)]
    except ValueError as error:
        raise click.BadParameter(printable(str(error)), param_hint="KIND") from None
    if out is None:
        click.echo(schema_text(names[0]), nl=False)
        return
    write_folder(out, {f"{name}.schema.json": schema_text(name) for name in names}, force)
    click.echo(printable(f"Wrote the schemas of {', '.join(names)} to {out}"))
