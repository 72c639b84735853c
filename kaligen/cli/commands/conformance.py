from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags
from kaligen.formats.problems import printable

if TYPE_CHECKING:
    from kaligen.formats.replay import Replay
    from kaligen.progress import Progress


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
    from kaligen.ship.conformance.kit import rule_cases, whole_games
    from kaligen.ship.conformance.report import CASES_FILE, ILLEGAL_FILE, PAGE_FILE, kit_page
    from kaligen.wording import counted, listed

    flags.recover(out)
    sources, kit = flags.sources(specs, count) if specs else [], rule_cases()
    games = {"won": 0, "lost": 0}
    lacking: dict[str, list[str]] = {"won": [], "lost": []}

    def played(progress: "Progress") -> Iterator["Replay"]:
        found = workers.map(partial(whole_games, flags.seed), chain(*sources))
        for level, replays in zip(chain(*sources), found, strict=True):
            wins = sum(bool(each.result and each.result["status"] == "won") for each in replays)
            for ending, number in (("won", wins), ("lost", len(replays) - wins)):
                games[ending] += number
                lacking[ending] += [level.name] * (not number)
            progress.advance()
            yield from replays

    with flags.output() as output, flags.working() as (workers, progress):
        folder = output.folder(out, "conformance")
        folder.refuse_in_the_way([CASES_FILE, ILLEGAL_FILE, PAGE_FILE])
        progress.start("Playing", sum(map(len, sources)))
        folder.write({CASES_FILE: _lines(chain(kit.cases, played(progress)))})
        folder.write({ILLEGAL_FILE: _lines(kit.illegal), PAGE_FILE: kit_page(kit)})
        for ending, names in lacking.items():
            if names:
                progress.warn(printable(f"no {ending} game was found on {listed(names)}"))
    data = {"out": str(out), "cases": len(kit.cases), "illegal": len(kit.illegal), **games}
    whole = f", {games['won']:,} won and {counted(games['lost'], 'lost game')}," if specs else ""
    text = (
        f"Wrote {counted(len(kit.cases), 'case')}{whole} and "
        f"{counted(len(kit.illegal), 'illegal action')} to {out}. "
        f"{out / PAGE_FILE} says how to use them."
    )
    flags.print(data, lambda: [text])


def _lines(replays: Iterable["Replay"]) -> Iterator[str]:
    from kaligen.formats.replay import replay_to_data
    from kaligen.formats.syntax.json_text import json_line

    return (json_line(replay_to_data(replay)) for replay in replays)


def _check(flags: Flags, paths: tuple[Path, ...]) -> None:
    from kaligen.formats.recordings import load_recordings
    from kaligen.ship.conformance.comparison import compare_traces
    from kaligen.ship.conformance.report import comparison_blocks, comparison_data

    comparison = compare_traces(load_recordings(paths, flags.picks), whole_kit=not flags.picks)
    flags.print(comparison_data(comparison), lambda: comparison_blocks(comparison))
    click.get_current_context().exit(0 if comparison.passed else 1)
