"""An ordered pack of levels that follows a difficulty curve."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from kaligen.caller import caller
from kaligen.engine.seeds import Seed
from kaligen.options import AnyPath, Picks, Settings

if TYPE_CHECKING:
    from kaligen.balance.campaign.result import CampaignResult


def campaign(
    plan: AnyPath | Mapping[str, Any],
    *,
    out: AnyPath | None = None,
    redo: Picks | None = None,
    remeasure: bool = False,
    mend: bool = False,
    seed: Seed | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    move_timeout: float | None = None,
    no_plots: bool = False,
    force: bool = False,
) -> "CampaignResult":
    """Find an ordered pack of levels that follows a difficulty curve.

    `plan` is a plan's file, or a mapping with the same keys. The levels in `out`, by default
    levels/PLAN, are kept where they still fit. Only `.write()` changes that folder.
    """
    from kaligen.balance.campaign.request import campaign_request

    request = campaign_request(
        plan,
        out=out,
        redo=redo,
        remeasure=remeasure,
        mend=mend,
        seed=seed,
        settings=settings,
        jobs=jobs,
        scheduler=scheduler,
        move_timeout=move_timeout,
        no_plots=no_plots,
        force=force,
    )

    # Only now, so that bad input is refused without loading the engine.
    from kaligen.balance.campaign.folder import unlocked_folder
    from kaligen.balance.campaign.method import run_campaign
    from kaligen.balance.campaign.result import CampaignResult

    folder = unlocked_folder(request.out, request.options.force)
    result = CampaignResult(request, run_campaign(request, folder))
    if result.shortfall:
        caller().warn(f"{result.shortfall} The column `problem` of the result's table says why")
    if result.missed_funnel:
        caller().warn(f'{result.missed_funnel}. See the result\'s data["funnel"]')
    return result
