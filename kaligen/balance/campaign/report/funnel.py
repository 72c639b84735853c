"""What a campaign reports of its plan's `funnel`: the forecast, the easing and the mends."""

from collections.abc import Iterator, Sequence
from functools import partial

from kaligen import wording
from kaligen.balance.campaign.mending import MOST_SQUARES, Mending
from kaligen.balance.campaign.mends import Mend, mends_of
from kaligen.balance.campaign.outlook import Outlook
from kaligen.balance.campaign.report.plots import slot_axis
from kaligen.balance.campaign.slots import Campaign
from kaligen.caller import argument
from kaligen.drawing.marks import SquareMark
from kaligen.engine.level import Level
from kaligen.formats.measured import figures_of
from kaligen.report import colours, plots
from kaligen.report.document import (
    Axes,
    Block,
    Finding,
    Gallery,
    GalleryBoard,
    Plot,
    Section,
    Table,
)
from kaligen.wording import counted, listed, percent


def findings(campaign: Campaign) -> Iterator[Finding]:
    plan, outlook = campaign.plan, campaign.outlook
    if plan.eased:
        most = max(rate - plan.curve[slot - 1] for slot, rate in plan.eased.items())
        yield Finding(
            f"For the funnel, the curve is eased in {counted(len(plan.eased), 'slot')}, "
            f"by up to {100 * most:.1f} points."
        )
    if not outlook:
        return
    aim, worst = outlook.aim, campaign.levels[outlook.worst - 1].name
    least = f" (at least {percent(aim.passed, 1)} wanted)" if aim.passed else ""
    cap = f" (at most {percent(aim.quit, 1)} wanted)" if aim.quit else ""
    yield Finding(
        f"The funnel's aim is {'met' if outlook.is_met else 'not met'}: about "
        f"{percent(outlook.passed, 1)} of the simulated audience finish{least}, and {worst} loses "
        f"the most, {percent(outlook.quit(outlook.worst), 1)} of all who started{cap}.",
        "good" if outlook.is_met else "warning",
    )
    yield from (Finding(text, "warning") for text in _remedies(campaign, outlook))
    yield from map(Finding, outlook.assumptions)


def _remedies(campaign: Campaign, outlook: Outlook) -> Iterator[str]:
    plan, over = campaign.plan, dict[str, list[str]]()
    mend = "Only --mend changes a frozen level"
    for slot in outlook.over_the_cap:
        if slot in plan.frozen:
            advice = mend
        elif slot in plan.pins:
            advice = "Ease a pinned level in its own file, as tune --audience does"
        elif plan.is_on_curve(slot):
            advice = "With --force, the curve is eased further if it can be"
        else:
            advice = "Off the curve, give its stage a win_rate under expect"
        name = campaign.levels[slot - 1].name
        over.setdefault(advice, []).append(f"{name} ({percent(outlook.quit(slot), 1)})")
    for advice, levels in over.items():
        yield f"Over the cap: {listed(levels, 10)}. {advice}."
    if plan.frozen and not (outlook.is_met or over):
        yield f"Too few finish, though no level is over a cap. {mend}."


def mended(mending: Mending, campaign: Campaign, unmended: Outlook | None) -> Iterator[Block]:
    """What this run's mending did. `unmended` is the forecast without it."""
    if mending.mends:
        yield _mends_table(list(mending.mends.values()))
        text = f"Mended {counted(len(mending.mends), 'level')}"
        if unmended and campaign.outlook:
            both = (percent(it.passed, 1) for it in (campaign.outlook, unmended))
            text += ", so that {} finish in place of {}".format(*both)
        yield Finding(f"{text}. Accept that with the gate's --update-baseline.")
    elif not mending.failures:
        yield Finding("No frozen level needs mending.")
    for name, cap, nearest in mending.failures:
        yield Finding(
            f"{name} stays as it is: no change of its rules within vary and of {MOST_SQUARES} "
            f"squares was found that loses at most {percent(cap, 1)}. The best would lose "
            f"{percent(nearest, 1)}. Allow more under vary, or try another {argument('seed')}.",
            "bad",
        )


def sections(campaign: Campaign) -> Iterator[Section]:
    if campaign.outlook:
        text = (
            "The share of all who started that run out of patience on each level, for a simulated "
            "audience. `kaligen funnel` gives the intervals."
        )
        draw = partial(_draw_quits, campaign, campaign.outlook)
        yield Section("Funnel", [Plot("quits", "Where players leave", draw, text, wide=True)])
    if mends := [mend for level in campaign.levels for mend in reversed([*mends_of(level)])]:
        boards = [board for mend in mends for board in _boards(mend)]
        yield Section("Mended levels", [_mends_table(mends), Gallery(boards, large=True)])


def _draw_quits(campaign: Campaign, outlook: Outlook, axes: Axes) -> None:
    over = outlook.over_the_cap
    tones = [colours.BAD if slot in over else colours.MUTED for slot in campaign.plan.slots]
    axes.bar(campaign.plan.slots, outlook.shares.quit, color=tones)
    if outlook.aim.quit:
        axes.axhline(outlook.aim.quit, color=colours.INK, lw=1, ls="--", label="cap")
        plots.legend(axes)
    axes.set_ylabel("Players lost")
    plots.percent_axis(axes, whole=False)
    slot_axis(campaign, axes)


def _mends_table(mends: Sequence[Mend]) -> Table:
    rows = [
        [
            mend.after.name,
            "; ".join(_changes(mend)),
            f"{_won(mend.before)} -> {_won(mend.after)}",
            " -> ".join(percent(share, 1) for share in mend.quit),
            percent(mend.quit[0] - mend.quit[1], 1),
        ]
        for mend in mends
    ]
    note = (
        "The win rate is the bot's. Players lost and kept are shares of all who started, as "
        "forecast when the level was mended."
    )
    return Table(["Mended", "Change", "Win rate", "Players lost", "Players kept"], rows, note=note)


def _changes(mend: Mend) -> list[str]:
    return wording.edits(mend.settings) + [edit.sentence(mend.before) for edit in mend.squares]


def _won(level: Level) -> str:
    return percent(figures_of(level).get("win_rate"))


def _boards(mend: Mend) -> Iterator[GalleryBoard]:
    marks = [SquareMark([edit.square]) for edit in mend.squares]
    for side, (when, level) in enumerate({"before": mend.before, "after": mend.after}.items()):
        rules = wording.settings({key: values[side] for key, values in mend.settings.items()})
        caption = ", ".join(filter(None, [f"loses {percent(mend.quit[side], 1)}", rules]))
        yield GalleryBoard(level, f"{level.name}, {when}", caption, marks)
