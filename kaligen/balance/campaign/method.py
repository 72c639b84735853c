"""Building a campaign: keep the folder's levels that still fit, and fill the other slots."""

from dataclasses import dataclass, replace

from kaligen.balance.campaign.builder import CampaignBuilder
from kaligen.balance.campaign.easing import refuse_boredom
from kaligen.balance.campaign.folder import EarlierRun, earlier_run
from kaligen.balance.campaign.frozen import frozen_levels, refuse_thawing
from kaligen.balance.campaign.mending import Mender, Mending
from kaligen.balance.campaign.moves import Move, moves_between
from kaligen.balance.campaign.outdated import unsaved_pin_edit
from kaligen.balance.campaign.outlook import Forecaster, Outlook
from kaligen.balance.campaign.plan import Plan
from kaligen.balance.campaign.request import CampaignRequest
from kaligen.balance.campaign.rule_edits import RuleEdits, needs_approval
from kaligen.balance.campaign.slot_fit import shipped_ranks, slot_of
from kaligen.balance.campaign.slots import Campaign
from kaligen.balance.campaign.steering import Steering
from kaligen.caller import argument
from kaligen.engine.level import Level
from kaligen.formats.level_data import content_hash
from kaligen.formats.problems import refusal
from kaligen.progress import Progress
from kaligen.store.campaigns import PACK
from kaligen.store.places import OutputFolder
from kaligen.wording import counted, listed
from kaligen.workers import Workers


@dataclass(frozen=True)
class Revision:
    """A campaign, and how it differs from what its folder held."""

    campaign: Campaign
    earlier: EarlierRun
    rule_edits: RuleEdits
    replaced: list[str]
    """The names of the earlier levels that fit no slot. Those to redo are not among them."""
    moves: list[Move]
    mending: Mending | None
    unmended: Outlook | None
    """After mending, the forecast as it would be without."""

    @property
    def only_adds(self) -> bool:
        """Whether each earlier level keeps its slot, its name, its ranks and all that is played."""

        def shipped(level: Level | None) -> object:
            return level and (level.name, content_hash(level), shipped_ranks(level))

        now = {slot.number: slot.level for slot in self.campaign.slots}
        return all(shipped(it) == shipped(now.get(slot)) for slot, it in self.earlier.pack.items())


def run_campaign(request: CampaignRequest, folder: OutputFolder) -> Revision:
    """It only reads the folder. Every refusal comes before the search for new levels."""
    out, options, aim = request.out, request.options, request.plan.funnel
    if not request.remeasure:
        refuse_boredom(request.plan)
    refuse_thawing(request.plan, request.plan_file, out)
    earlier = earlier_run(folder, as_edited=request.remeasure)
    frozen, plan = frozen_levels(request.plan, earlier.pack, out), _as_eased(request, earlier)
    with options.limiting_moves():
        builder = CampaignBuilder(plan, request.seed, earlier.levels)
    edits = {} if request.remeasure else builder.rule_edits(request.redo)
    if (request.remeasure or not options.force) and (unsaved := unsaved_pin_edit(plan, out)):
        raise refusal(unsaved)
    if edits and not options.force:
        raise refusal(f"{out}: {needs_approval(plan, edits)}")
    with options.working() as (workers, progress):
        forecaster = Forecaster(aim, len(plan.slots), workers, progress) if aim else None
        builder.freeze(frozen, request.remeasure, workers, progress)
        mending = _mend(request, builder, forecaster) if forecaster and request.mend else None
        replaced = []
        if request.remeasure:
            builder.keep_all(workers, progress)
            builder.fill(workers, progress)
        else:
            finished = earlier.pack if (folder.path / PACK).is_file() else {}
            replaced = _revise(request, builder, finished, forecaster, workers, progress)
        campaign, unmended = builder.campaign(workers, progress), None
        if forecaster and not campaign.unfilled:
            campaign = replace(campaign, outlook=forecaster.outlook(builder.levels))
            unmended = forecaster.outlook(builder.levels | frozen) if mending else None
    moves = moves_between(earlier.pack, campaign.slots)
    return Revision(campaign, earlier, edits, replaced, moves, mending, unmended)


def _as_eased(request: CampaignRequest, earlier: EarlierRun) -> Plan:
    """An earlier easing stays, so that its levels do, unless they are all to be found anew."""
    if request.redo.issuperset(request.plan.curve_slots):
        return request.plan
    return request.plan.eased_as({slot_of(level) or 0: level for level in earlier.levels})


def _mend(request: CampaignRequest, builder: CampaignBuilder, forecaster: Forecaster) -> Mending:
    levels = builder.likely_levels(request.redo)
    mending = Mender(builder.plan, builder.seed, forecaster, levels).run()
    for slot, mend in mending.mends.items():
        builder.put_mended(slot, mend.noted())
    return mending


def _revise(
    request: CampaignRequest,
    builder: CampaignBuilder,
    finished: dict[int, Level],
    forecaster: Forecaster | None,
    workers: Workers,
    progress: Progress,
) -> list[str]:
    """Fill the open slots, and give the names of the earlier levels that fit none."""
    force, steering = request.options.force, forecaster and Steering(builder, forecaster)
    if steering:
        levels = builder.likely_levels(request.redo)
        steering.guess(levels, locked=levels.keys() if request.redo and not force else ())
    replaced = [level.name for level in builder.keep(request.redo, workers, progress)]
    if not force:
        _refuse_changes(request, replaced, builder, finished)
    builder.fill(workers, progress)
    return replaced + [level.name for level in (steering.correct(force) if steering else ())]


def _refuse_changes(
    request: CampaignRequest,
    replaced: list[str],
    builder: CampaignBuilder,
    finished: dict[int, Level],
) -> None:
    advice = f"Use {argument('force', True)} to revise it; the levels that still fit are kept"
    if replaced:
        raise refusal(
            f"{request.out} holds a campaign with {counted(len(replaced), 'level')} that the "
            f"plan has no place for: {listed(replaced)}. {advice}"
        )
    if moves := moves_between(finished, builder.slots):
        raise refusal(
            f"{request.out} holds a campaign in which the plan moves or renames "
            f"{counted(len(moves), 'level')}: {listed(list(map(str, moves)))}. {advice}. "
            "To keep levels that have shipped, name their slots under frozen"
        )
    if finished and builder.slots_to_fill and not (request.redo or request.plan.frozen):
        raise refusal(f"{request.out} holds a campaign that the plan adds levels to. {advice}")
