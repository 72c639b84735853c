"""What `kaligen generate` tells a person or a program.

Measuring and solving are imported late, since plain generation needs neither.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from kaligen.balance.generation.method import Generated, Picked
from kaligen.balance.generation.weekdays import WEEKDAYS
from kaligen.figures import RATES
from kaligen.formats.problems import printable
from kaligen.wording import counted, listed

_SHORTEST_SECRET = 16


def generation_data(generated: Generated) -> dict[str, Any]:
    source, written, rejections = generated.source, generated.written, generated.rejections
    data: dict[str, Any] = {"out": str(generated.out), "profile": source.name}
    data |= {"seed": source.seed, "levels": written}
    if rejections is not None:
        from kaligen.balance.search.criteria import reasons

        data |= {"candidates": written + rejections.total(), "rejected": reasons(rejections)}
    if generated.picked:
        data |= _filters_data(generated.picked)
    return data | {"repeats": generated.repeats.count}


def _filters_data(picked: Picked) -> dict[str, Any]:
    """`band` is for every level; where weekdays differ, `bands` takes its place."""
    found, week, warnings = picked
    data: dict[str, Any] = {}
    criteria = week[min(week)]
    if aim := criteria.win_rate:
        bands = {WEEKDAYS[day]: it.win_rate.band for day, it in week.items() if it.win_rate}
        data["player"] = aim.player.name
        data |= {"band": aim.band} if len({*bands.values()}) == 1 else {"bands": bands}
        data |= {"spawns": found.levels[0].spawns, "warnings": [it.to_data() for it in warnings]}
    if criteria.expect:
        data["expect"] = [
            {"player": it.player.name, "figure": it.figure, "band": it.band()}
            for it in criteria.expect
        ]
    if criteria.needs:
        data["needs"] = list(criteria.needs)
    if criteria.without:
        data["without"] = list(criteria.without)
    if criteria.par:
        data["par"] = criteria.par
    return data


def win_rate_warnings(generated: Generated) -> list[str]:
    if not generated.picked:
        return []
    from kaligen.measure.ranks import level_ranks
    from kaligen.report.ranks import rank_warnings
    from kaligen.report.warnings import warning_findings

    found, _, warnings = generated.picked
    ranked = {level.name: ranks for level in found.levels if (ranks := level_ranks(level))}
    findings = [
        *warning_findings(warnings, name_places=False),
        *rank_warnings([*ranked], [*ranked.values()], ()),
    ]
    return [printable(finding.text) for finding in findings]


def repeats_warning(generated: Generated) -> str:
    repeats, levels = generated.repeats, generated.written
    assert repeats.example
    later, earlier = repeats.example
    return printable(
        f"{repeats.count:,} of the {levels:,} levels {'is' if repeats.count == 1 else 'are'} "
        "identical to an earlier one, up to rotation, reflection and renaming of kinds: "
        f"{later} repeats {earlier}. --distinct skips repeats."
    )


def generation_lines(result: Mapping[str, Any], *, is_daily: bool) -> Iterator[str]:
    yield f"Wrote {counted(result['levels'], 'level')} of {result['profile']} to {result['out']}"
    if "needs" in result:
        from kaligen.solve.mechanics import without_text

        barred = listed([without_text([mechanic]) for mechanic in result["needs"]], 6)
        yield f"Each can be won on its own seed, and is proved unwinnable {barred}."
    if "without" in result:
        from kaligen.solve.mechanics import without_text

        yield f"Each can be won {without_text(result['without'])}."
    if "par" in result:
        yield f"Each has a par of {' to '.join(map(str, sorted({*result['par']})))}."
    if "player" in result:
        whose = f"for {result['player']}, with {result['spawns']} spawns, at 99% confidence"
        if "band" in result:
            yield f"Each has a win rate of {_band(result['band'])} {whose}."
        else:
            yield f"Each has its weekday's win rate {whose}:"
            yield from (f"  {day:<10} {_band(band)}" for day, band in result["bands"].items())
    for held in result.get("expect", ()):
        band = (
            _band(held["band"]) if held["figure"] in RATES else "{:g} to {:g}".format(*held["band"])
        )
        yield f"Each has a {held['figure']} of {band} for {held['player']}, at 99% confidence."
    if "rejected" in result:
        rejected = result["rejected"]
        yield (
            f"Rejected {sum(rejected.values()):,} of {counted(result['candidates'], 'candidate')}"
            + (":" if rejected else ".")
        )
        yield from (f"  {number:>6,}  {reason}" for reason, number in rejected.items())
    if is_daily and len(str(result["seed"])) < _SHORTEST_SECRET:
        yield (
            "The puzzles do not hold the seed, but one this short can be guessed, and with it "
            f"every other day. To publish, give a private --seed of {_SHORTEST_SECRET} random "
            "letters or more."
        )


def _band(band: Sequence[float]) -> str:
    return f"{100 * band[0]:g}-{100 * band[1]:g}%"
