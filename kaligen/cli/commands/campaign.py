from pathlib import Path

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags
from kaligen.engine.seeds import Seed
from kaligen.formats.problems import refusal
from kaligen.store.campaigns import PACK, TABLE


@click.command()
@click.argument("plan_file", metavar="PLAN", type=options.PATH)
@options.path(
    "--out",
    "DIR",
    "The campaign's folder. Levels there that still fit are kept. [default: levels/PLAN]",
)
@click.option(
    "--redo",
    multiple=True,
    metavar="N",
    help="Find another level for that slot, for slots 3:5, or for all. Repeatable.",
)
@click.option(
    "--remeasure",
    is_flag=True,
    help="After an edit by hand: keep every level as it is, and bring the other files up to date.",
)
@options.own_seed("Any number or text, for the levels still to be found. [default: the plan's]")
@options.shared("set no-plots jobs scheduler force json")
def command(
    flags: Flags,
    plan_file: Path,
    out: Path | None,
    redo: tuple[str, ...],
    remeasure: bool,
    own_seed: Seed | None,
) -> None:
    """Write an ordered pack that follows a difficulty curve.

    Every level is proved solvable, and carries its par, win rate and rank thresholds. If a slot
    cannot be filled, the rest go to levels.partial.jsonl and the exit status is 1.

    \b
    Example:
      kaligen campaign configs/campaign.yaml --out levels/campaign
      kaligen campaign configs/campaign.yaml --out levels/campaign --redo 17
    """
    from kaligen import wording
    from kaligen.balance.campaign import folder as files
    from kaligen.balance.campaign import report as views
    from kaligen.balance.campaign.builder import CampaignBuilder
    from kaligen.balance.campaign.file import load_plan
    from kaligen.balance.campaign.outdated import unsaved_pin_edit
    from kaligen.errors import AimNotMetError
    from kaligen.formats.problems import printable
    from kaligen.formats.quoting import safe_file_name
    from kaligen.report.files import report_files

    if remeasure and (redo or flags.overrides):
        other = "--redo" if redo else "--set"
        raise refusal(f"--remeasure keeps every level as it is, so it cannot go with {other}")
    plan = load_plan(plan_file).with_settings(flags.overrides)
    again = plan.slots_to_redo(redo)
    out = out or Path("levels") / safe_file_name(plan.name)
    with flags.output() as output:
        folder = output.folder(out, "campaign")
        earlier = files.earlier_levels(folder, as_edited=remeasure)
        builder = CampaignBuilder(plan, own_seed, earlier)
        edits = {} if remeasure else builder.rule_edits(again)
        # Each refusal comes before the search, so that no long work ends in one.
        if (remeasure or not flags.force) and (unsaved := unsaved_pin_edit(plan, out)):
            raise refusal(unsaved)
        if edits and not flags.force:
            raise refusal(f"{out}: {views.rules_differ(plan, edits)}")
        with flags.working() as (workers, progress):
            if remeasure:
                builder.keep_all(workers, progress)
            lost = [] if remeasure else [it.name for it in builder.keep(again, workers, progress)]
            advice = "Use --force to revise it; the levels that still fit are kept"
            if lost and not flags.force:
                raise refusal(
                    f"{out} holds a campaign with {wording.counted(len(lost), 'level')} that the "
                    f"plan has no place for: {wording.listed(lost)}. {advice}"
                )
            adds_levels = builder.has_slots_to_fill and (folder.path / PACK).is_file()
            if adds_levels and not (flags.force or again):
                raise refusal(f"{out} holds a campaign that the plan adds levels to. {advice}")
            campaign = builder.fill(workers, progress)
        folder.force |= bool(again) or remeasure
        report = report_files(views.campaign_report(campaign), flags.plots, flags.plot_jobs)
        table = {TABLE: views.slots_csv(campaign)}
        name = files.write_campaign(folder, campaign, {**table, **report})
        files.record_plan(folder, plan_file)

    pack = name and str(out / name)
    written = f"Wrote {pack or out} ({views.changes(campaign)}), with report.md beside it."
    flags.print(
        {"out": str(out), "pack": pack} | campaign.to_data() | {"replaced": lost},
        lambda: [
            views.slots_table(campaign),
            *views.findings(campaign),
            *views.rules_applied(plan, edits, lost),
            *views.own_levels(earlier, campaign, remeasure),
            written,
        ],
    )
    if unfilled := [str(slot.number) for slot in campaign.unfilled]:
        slots = f"{'slots' if unfilled[1:] else 'slot'} {wording.listed(unfilled, 20)}"
        rest = f" The other levels are in {pack}, and a rerun keeps them" if pack else ""
        raise AimNotMetError(printable(f"{slots} could not be filled.{rest}"))
