"""What a campaign is asked to do."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from kaligen.balance.campaign.file import load_plan, plan_from_data
from kaligen.balance.campaign.plan import Plan
from kaligen.caller import argument
from kaligen.engine.seeds import Seed
from kaligen.formats.problems import refusal
from kaligen.formats.quoting import safe_file_name
from kaligen.options import (
    AnyPath,
    Options,
    Picks,
    bad_argument,
    checked_path,
    checked_seed,
    checked_switch,
    checked_texts,
)


@dataclass(frozen=True)
class CampaignRequest:
    plan: Plan
    plan_file: Path | None
    """An absolute path, or None if the plan was given as a mapping."""
    out: Path
    redo: frozenset[int]
    remeasure: bool
    mend: bool
    seed: Seed | None
    """None stands for the plan's seed."""
    options: Options


def campaign_request(
    plan: AnyPath | Mapping[str, Any],
    *,
    out: AnyPath | None = None,
    redo: Picks | None = None,
    remeasure: bool = False,
    mend: bool = False,
    seed: Seed | None = None,
    **shared: Any,
) -> CampaignRequest:
    """Check the arguments of `campaign`, and read the plan. `shared` are those of `Options`."""
    options, folder = Options(**shared), checked_path("out", out)
    slots, remeasure = checked_texts("redo", redo), checked_switch("remeasure", remeasure)
    seed = None if seed is None else checked_seed(seed)
    mend = checked_switch("mend", mend)
    others = {"redo": slots, "settings": options.overrides, "mend": mend}
    if remeasure and (other := next((name for name, given in others.items() if given), None)):
        raise refusal(
            f"{argument('remeasure')} keeps every level as it is, "
            f"so it cannot go with {argument(other)}"
        )
    written, file = _loaded(plan)
    if mend and not (written.frozen and written.funnel):
        lacking = "funnel: {passed: 0.7, quit: 0.03}" if written.frozen else "frozen: [1, 30]"
        raise refusal(
            f"{argument('mend')} changes the frozen levels that break the plan's funnel, "
            f"so the plan needs a line such as {lacking}"
        )
    changed = written.with_settings(options.overrides)
    folder = folder or Path("levels") / safe_file_name(changed.name)
    again = frozenset(changed.slots_to_redo(slots))
    return CampaignRequest(changed, file, folder, again, remeasure, mend, seed, options)


def _loaded(plan: object) -> tuple[Plan, Path | None]:
    if isinstance(plan, Mapping):
        return plan_from_data(plan), None
    if not isinstance(plan, str | PathLike):
        raise bad_argument("plan", plan, "the path of a plan, or a mapping with a plan's keys")
    file = checked_path("plan", plan)
    return load_plan(file), file.resolve()
