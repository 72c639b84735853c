from pathlib import Path

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags
from kaligen.engine.level import MECHANICS
from kaligen.solve.solution import DEFAULT_BUDGET, MAX_BUDGET


@click.command("solve")
@click.argument("specs", nargs=-1, required=True, metavar="SOURCE...")
@options.report_folder()
@click.option(
    "--budget",
    type=click.IntRange(1, MAX_BUDGET),
    default=DEFAULT_BUDGET,
    metavar="NODES",
    help=f"The most actions to try on each level. [default: {DEFAULT_BUDGET}]",
)
@options.number(
    "--from-move", 0, None, "SOURCE is a replay: could it still be won after N of its actions?"
)
@click.option(
    "--without",
    "barred",
    multiple=True,
    type=click.Choice(MECHANICS, case_sensitive=False),
    metavar="MECHANIC",
    help=f"Bar the actions that use one of {', '.join(MECHANICS)}. Repeatable.",
)
@options.game_seed
@options.count()
@options.shared("level seed set jobs scheduler force json")
def command(
    flags: Flags,
    specs: tuple[str, ...],
    out: Path | None,
    budget: int,
    from_move: int | None,
    barred: tuple[str, ...],
    game_seed: int | None,
    count: int,
) -> None:
    """Find a short win for each level, or a proof that there is none.

    The search sees the spawns to come, on the level's own seed. The verdict is solved,
    impossible, or unknown if the budget runs out first.

    \b
    Example:
      kaligen solve levels/normal --out reports/solved
      kaligen solve complaint.json --from-move 12
      kaligen solve tutorial.yaml --without group
    """
    from kaligen.formats.recordings import are_replays
    from kaligen.solve.mechanics import checked_mechanics
    from kaligen.solve.output import SOLUTIONS_FILE
    from kaligen.solve.tasks import level_tasks, replay_tasks, solve_into
    from kaligen.store.overlap import refuse_replacing_source

    flags.recover(out)
    if out:
        refuse_replacing_source(out / SOLUTIONS_FILE, map(Path, specs))
    if are_replays(specs, from_move, bool(flags.overrides) or game_seed is not None):
        tasks = replay_tasks(specs, flags.picks, from_move or 0)
    else:
        tasks = level_tasks(flags.sources(specs, count), game_seed)
    without = checked_mechanics(barred)
    with flags.output() as output, flags.working() as (workers, progress):
        folder = output.folder(out or output.numbered("solve"), "solutions")
        summary, lines = solve_into(
            folder,
            tasks,
            workers,
            progress,
            budget=budget,
            without=without,
            keep_lines=flags.as_json,
        )
    file = folder.path / SOLUTIONS_FILE
    data = {"file": str(file), "results": summary.results(), "solutions": lines}
    flags.print(data, lambda: summary.blocks(file))
