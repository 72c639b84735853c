"""Telling the user that a plan gives other rules to the levels that a campaign already has."""

from collections.abc import Mapping
from typing import TypeAlias

from kaligen import wording
from kaligen.balance.campaign.plan import Plan
from kaligen.caller import argument
from kaligen.formats.released import released_name
from kaligen.formats.settings import Edits
from kaligen.wording import counted, listed

RuleEdits: TypeAlias = Mapping[int, Edits]
"""The rules that change, by slot."""


def needs_approval(plan: Plan, edits: RuleEdits) -> str:
    return (
        f"the plan gives {counted(len(edits), 'level')} other rules ({edits_text(edits)}). "
        f"{rescoring_note(plan, edits)}Use {argument('force', True)} to apply them to the boards "
        "in hand; only a level that then no longer fits is replaced"
    )


def edits_text(edits: RuleEdits) -> str:
    """Each rule once, as it changes in the first slot that it changes in."""
    first = {key: values for own in [*edits.values()][::-1] for key, values in own.items()}
    return listed(wording.edits(dict(sorted(first.items()))), 4)


def rescoring_note(plan: Plan, edits: RuleEdits) -> str:
    """Empty, unless the edits come from a release that changed a built-in profile."""
    names = (released_name(plan.builtin, own) for own in edits.values())
    if not (released := next(filter(None, names), None)):
        return ""
    return (
        f"The built-in profile {plan.builtin} has been rescored since the campaign was built: "
        f"write {released} in its place for the rules as they were. "
    )
