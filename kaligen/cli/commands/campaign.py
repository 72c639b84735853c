from pathlib import Path

import click

from kaligen.cli import console, options
from kaligen.engine.seeds import Seed


@click.command()
@click.argument("plan_file", metavar="PLAN", type=options.PATH)
@click.option(
    "--out",
    type=options.PATH,
    metavar="DIR",
    help="The campaign's folder. Levels there that still fit are kept. [default: levels/PLAN]",
)
@click.option(
    "--redo",
    multiple=True,
    metavar="N",
    help="Find another level for that slot, for slots 3:5, or for all. Repeatable.",
)
@options.seed_with(
    None, "Any number or text, for the levels still to be found. [default: the plan's]"
)
@options.settings
@options.no_plots
@options.jobs
@options.scheduler
@options.force
@options.as_json
def command(
    plan_file: Path,
    out: Path | None,
    redo: tuple[str, ...],
    seed: Seed | None,
    settings: tuple[str, ...],
    no_plots: bool,
    jobs: int | None,
    scheduler: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Write an ordered pack that follows a difficulty curve.

    Every level is proved solvable, and carries its par, win rate and rank thresholds. If a slot
    cannot be filled, the rest go to levels.partial.jsonl and the exit status is 1.

    \b
    Example:
      kaligen campaign configs/campaign.yaml --out levels/campaign
      kaligen campaign configs/campaign.yaml --out levels/campaign --redo 17
    """
    from kaligen.balance.campaign.builder import CampaignBuilder
    from kaligen.errors import AimNotMetError
    from kaligen.formats.file_names import safe_file_name
    from kaligen.formats.plan import load_plan
    from kaligen.formats.problems import printable
    from kaligen.report import campaign as views
    from kaligen.report import terminal, wording
    from kaligen.report.campaign_folder import CampaignFolder
    from kaligen.workers import open_workers

    plan = load_plan(plan_file).with_settings(settings)
    again = plan.slots_to_redo(redo)
    folder = CampaignFolder(out or Path("levels") / safe_file_name(plan.name))
    builder = CampaignBuilder(plan, seed)
    with open_workers(jobs, scheduler) as workers, console.progress() as progress:
        lost = builder.keep(folder.earlier, again, workers, progress)
        if not force:
            folder.refuse_revision(lost, builder.has_slots_to_fill and not again)
        campaign = builder.fill(workers, progress)
    revising = force or bool(again) or folder.is_unfinished
    pack = folder.write(campaign, plots=not no_plots, force=revising)

    if as_json:
        console.print_json(
            {"out": str(folder.path), "pack": pack and str(pack)} | campaign.to_data()
        )
    else:
        written = (
            f"Wrote {pack or folder.path} ({views.changes(campaign)}), with report.md beside it."
        )
        terminal.show(views.slots_table(campaign), *views.findings(campaign), written)
    if unfilled := [str(slot.number) for slot in campaign.unfilled]:
        slots = f"{'slots' if unfilled[1:] else 'slot'} {wording.listed(unfilled, 20)}"
        rest = f" The other levels are in {pack}, and a rerun keeps them" if pack else ""
        raise AimNotMetError(printable(f"{slots} could not be filled.{rest}"))
