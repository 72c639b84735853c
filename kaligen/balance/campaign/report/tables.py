"""A campaign's tables, and slots.csv."""

from collections.abc import Iterable
from itertools import groupby, zip_longest
from typing import Any

from kaligen import wording
from kaligen.balance.campaign.slots import Campaign, Slot
from kaligen.measure.ratios import feel_data
from kaligen.report.document import Cell, Table
from kaligen.report.feel import FEEL_COLUMNS, FEEL_NOTE, feel_cells
from kaligen.report.ranks import shares_text, thresholds_text
from kaligen.wording import MISSING, percent

_TARGETS = "targets.count"


def slots_table(campaign: Campaign, *, brief: bool = False) -> Table:
    """A `brief` one has no settings, so that it fits a terminal."""
    keys = [] if brief else campaign.plan.varied_keys
    kind = ["Kind"] if not brief and any(_kind(campaign, it) for it in campaign.filled) else []
    return Table(
        ["Slot", "Level", "Wanted", "Measured", "Par", "Typical win", "Ranks", *keys, *kind],
        [_row(campaign, slot, keys, bool(kind)) for slot in campaign.slots],
        note="Intervals are 99%. Par is the fewest moves found on the level's own seed, which "
        "players get only with fixed spawns. A typical win is the mean moves of the player's wins. "
        "Ranks are the scores from which a win earns one star, two and so on.",
    )


def _settings(slot: Slot) -> dict[str, Any]:
    """A symmetry or a layout may give a level other than the number of targets asked for."""
    settings = slot.settings
    if slot.level and _TARGETS in settings:
        settings[_TARGETS] = len(slot.level.targets)
    return settings


def _kind(campaign: Campaign, slot: Slot) -> str:
    if slot.level and slot.level.needs:
        return f"needs {', '.join(slot.level.needs)}"
    return campaign.traits[slot.number].layout


def _row(campaign: Campaign, slot: Slot, keys: list[str], has_kind: bool) -> list[str | Cell]:
    wanted = percent(None if slot.state == "frozen" else campaign.plan.wanted(slot.number))
    if slot.number in campaign.plan.eased:
        wanted = f"{percent(campaign.plan.curve[slot.number - 1])} -> {wanted}"
    if not slot.level:
        blanks = [MISSING] * (4 + len(keys) + has_kind)
        return [str(slot.number), Cell("unfilled", "bad"), wanted, *blanks]
    is_off = any(each is slot for each in campaign.misfits)
    return [
        str(slot.number),
        slot.level.name + (f" ({slot.state})" if slot.state in ("pinned", "frozen") else ""),
        wanted,
        Cell(wording.rate(slot.win_rate), "warning" if is_off else "plain"),
        str(slot.figures["par"]),
        typical_win(campaign, slot),
        thresholds_text(slot.ranks),
        *(wording.setting(_settings(slot).get(key, MISSING)) for key in keys),
        *([_kind(campaign, slot) or MISSING] if has_kind else []),
    ]


def typical_win(campaign: Campaign, slot: Slot) -> str:
    moves = campaign.feel[slot.number]["mean_win_moves"]
    return wording.number(moves.value, 0) if moves else MISSING


def feel_table(campaign: Campaign) -> Table:
    rows = [[str(slot), *feel_cells(feel)] for slot, feel in campaign.feel.items()]
    note = f"From new games of {campaign.player.name}, with 95% intervals. {FEEL_NOTE}"
    return Table(["Slot", *FEEL_COLUMNS], rows, note=note)


def expected_table(campaign: Campaign) -> Table:
    rows: list[list[str | Cell]] = [
        [
            str(slot.number),
            goal.name,
            goal.spell_band(),
            Cell(
                goal.spell_estimate(slot.held(goal)), "warning" if goal in slot.missed else "plain"
            ),
        ]
        for slot in campaign.filled
        for goal in slot.goals
    ]
    return Table(["Slot", "Figure", "Expected", "Measured"], rows, note="Intervals are 99%.")


def chapters_table(campaign: Campaign) -> Table:
    rows = []
    for chapter, group in groupby(campaign.filled, lambda it: campaign.plan.chapter(it.number)):
        slots = list(group)
        traits = [campaign.traits[slot.number] for slot in slots]
        layouts = list(dict.fromkeys(each.layout for each in traits if each.layout))
        rates = [slot.win_rate.value for slot in slots]
        rows.append(
            [
                chapter or MISSING,
                _range(slot.number for slot in slots),
                " to ".join(dict.fromkeys(map(percent, (min(rates), max(rates))))),
                _range(each.targets for each in traits),
                _range(each.knots for each in traits),
                _range(each.spawn_rate for each in traits),
                ", ".join(layouts) or MISSING,
            ]
        )
    columns = ["Chapter", "Slots", "Win rate", "Targets", "Knots", "Spawn rate", "Layouts"]
    return Table(columns, rows)


def _range(numbers: Iterable[float]) -> str:
    ordered = sorted(numbers)
    return " to ".join(dict.fromkeys(map(wording.setting, (ordered[0], ordered[-1]))))


def level_ranks_table(campaign: Campaign) -> Table:
    counts = campaign.survey.ranks
    flagged = {(each.index, each.stronger) for each in campaign.survey.reversals}
    rows: list[list[str | Cell]] = [
        [
            level.name,
            thresholds_text(slot.ranks) + " (own)" * bool(level.ranks),
            wording.number(slot.par_rank),
            *(
                Cell(
                    shares_text(own, index, len(slot.ranks)),
                    "warning" if (index, player) in flagged else "plain",
                )
                for player, own in counts.items()
            ),
        ]
        for index, (slot, level) in enumerate(zip(campaign.filled, campaign.levels, strict=True))
    ]
    games = wording.listed([f"{own.games:,} by {player}" for player, own in counts.items()])
    note = f"The share of games that earn each rank or a higher one. Games on each level: {games}."
    return Table(["Level", "Ranks", "Rank at par", *counts], rows, "Level by level", note)


def slot_rows(campaign: Campaign) -> list[dict[str, Any]]:
    """The columns that the first release lacked come last, and some only if they are used."""
    slots = campaign.to_data()["slots"]
    plain = ["slot", "level", "spawns", "wanted", "win_rate", "win_rate_low", "win_rate_high"]
    plain += ["games", "par"]
    ranks = [f"rank_{n + 1}" for n in range(max(len(slot["ranks"] or ()) for slot in slots))]
    for data, own in zip(slots, campaign.slots, strict=True):
        data |= {"needs": " ".join(data["needs"] or ()) or None, "settings": _settings(own)}
    later = [key for key in ("chapter", "layout", "needs") if any(slot[key] for slot in slots)]
    later += ["eased_from", "quit"] if campaign.plan.funnel else []
    for slot in slots:
        slot["held"] = {
            f"{it['player']}:{it['figure']}": it["value"] for it in slot.get("expect", ())
        }
    held = list(dict.fromkeys(key for slot in slots for key in slot["held"]))
    return [
        {
            **{key: slot[key] for key in plain},
            **dict(zip_longest(ranks, slot["ranks"] or ())),
            **{key: slot["settings"].get(key) for key in campaign.plan.varied_keys},
            **{key: slot[key] for key in ("problem", *later)},
            **{key: slot["held"].get(key) for key in held},
            **{key: slot[key] for key in feel_data({})},
        }
        for slot in slots
    ]
