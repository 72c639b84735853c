"""Building a campaign: keep the folder's levels that still fit, and fill the other slots."""

from dataclasses import dataclass

from kaligen.balance.campaign.builder import CampaignBuilder
from kaligen.balance.campaign.folder import EarlierRun, earlier_run
from kaligen.balance.campaign.frozen import frozen_levels, shipped_ranks
from kaligen.balance.campaign.moves import Move, moves_between
from kaligen.balance.campaign.outdated import unsaved_pin_edit
from kaligen.balance.campaign.request import CampaignRequest
from kaligen.balance.campaign.rule_edits import RuleEdits, needs_approval
from kaligen.balance.campaign.slots import Campaign
from kaligen.caller import argument
from kaligen.engine.level import Level
from kaligen.formats.level_data import content_hash
from kaligen.formats.problems import refusal
from kaligen.store.campaigns import PACK
from kaligen.store.places import OutputFolder
from kaligen.wording import counted, listed


@dataclass(frozen=True)
class Revision:
    """A campaign, and how it differs from what its folder held."""

    campaign: Campaign
    earlier: EarlierRun
    rule_edits: RuleEdits
    replaced: list[str]
    """The names of the earlier levels that fit no slot. Those to redo are not among them."""
    moves: list[Move]

    @property
    def only_adds(self) -> bool:
        """Whether each earlier level keeps its slot, its name, its ranks and all that is played."""

        def shipped(level: Level | None) -> object:
            return level and (level.name, content_hash(level), shipped_ranks(level))

        now = {slot.number: slot.level for slot in self.campaign.slots}
        return all(shipped(it) == shipped(now.get(slot)) for slot, it in self.earlier.pack.items())


def run_campaign(request: CampaignRequest, folder: OutputFolder) -> Revision:
    """It only reads the folder. Every refusal comes before the search, which is the long part."""
    plan, out, options = request.plan, request.out, request.options
    earlier = earlier_run(folder, as_edited=request.remeasure)
    frozen = frozen_levels(plan, earlier.pack, out)
    with options.limiting_moves():
        builder = CampaignBuilder(plan, request.seed, earlier.levels)
    edits = {} if request.remeasure else builder.rule_edits(request.redo)
    if (request.remeasure or not options.force) and (unsaved := unsaved_pin_edit(plan, out)):
        raise refusal(unsaved)
    if edits and not options.force:
        raise refusal(f"{out}: {needs_approval(plan, edits)}")
    with options.working() as (workers, progress):
        builder.freeze(frozen, request.remeasure, workers, progress)
        if request.remeasure:
            builder.keep_all(workers, progress)
            replaced = []
        else:
            replaced = [level.name for level in builder.keep(request.redo, workers, progress)]
        if not (options.force or request.remeasure):
            finished = earlier.pack if (folder.path / PACK).is_file() else {}
            _refuse_changes(request, replaced, builder, finished)
        campaign = builder.fill(workers, progress)
    return Revision(campaign, earlier, edits, replaced, moves_between(earlier.pack, campaign.slots))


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
