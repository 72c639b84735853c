from pathlib import Path

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags


@click.command("conformance")
@click.argument("specs", nargs=-1, metavar="[SOURCE]...")
@options.path("--out", "DIR", "Write the kit there.")
@options.path(
    "--check", "FILE", "The kit's replays with your engine's traces. Repeatable.", multiple=True
)
@options.count(10)
@options.shared("level seed set jobs force json")
def command(
    flags: Flags, specs: tuple[str, ...], out: Path | None, check: tuple[Path, ...], count: int
) -> None:
    """Test your game's own engine against the rules.

    --out writes a short replay for each rule, with the position after every action. A SOURCE adds
    won and lost games on its levels. --check takes the same replays with your engine's positions,
    and exits 1 if any differ.

    \b
    Example:
      kaligen conformance levels/campaign/levels.jsonl --out kit
      kaligen conformance --check ours.jsonl
    """
    if (out is None) == (not check):
        raise click.UsageError("give --out DIR to write the kit, or else --check FILE")
    if check and (specs or flags.overrides):
        raise click.UsageError("--check takes no SOURCE and no --set; repeat it for more files")
    if out and not specs and (flags.picks or flags.overrides):
        raise click.UsageError("--level and --set apply to a SOURCE; give that too")
    if out:
        _write_kit(flags, specs, out, count)
    else:
        _check(flags, check)


def _write_kit(flags: Flags, specs: tuple[str, ...], out: Path, count: int) -> None:
    from kaligen.ship.conformance.report import kit_summary
    from kaligen.ship.conformance.writing import write_kit

    flags.recover(out)
    written = write_kit(out, flags.sources(specs, count) if specs else [], flags)
    data = {"out": str(out), **written._asdict()}
    flags.print(data, lambda: [kit_summary(written, out, with_games=bool(specs))])


def _check(flags: Flags, paths: tuple[Path, ...]) -> None:
    from kaligen.formats.recordings import load_recordings
    from kaligen.ship.conformance.comparison import compare_traces
    from kaligen.ship.conformance.report import comparison_blocks, comparison_data

    comparison = compare_traces(load_recordings(paths, flags.picks), whole_kit=not flags.picks)
    flags.print(comparison_data(comparison), lambda: comparison_blocks(comparison))
    click.get_current_context().exit(0 if comparison.passed else 1)
