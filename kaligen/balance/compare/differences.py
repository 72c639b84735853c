"""The second side less the first, with intervals."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kaligen.balance.compare.sides import Pair, Side
from kaligen.balance.gate.changes import Edits, edits_between
from kaligen.formats.gate import RATES
from kaligen.measure.intervals import (
    CONFIDENCE,
    Estimate,
    Floats,
    binomial_rate,
    difference,
    estimate_mean,
    normal_quantile,
)

FIGURES = {
    "win_rate": "won",
    "timeout_rate": "timeout",
    "mean_score": "score",
    "mean_moves": "moves",
}
_FEWEST_PAIRED = 30


class Difference(NamedTuple):
    player: str
    figure: str
    first: Estimate
    second: Estimate
    change: Estimate
    level: str | None = None


@dataclass(frozen=True)
class Comparison:
    first: Side
    second: Side
    players: Sequence[str]
    paired: bool
    """Whether each level is set against its twin from the same seed, which cancels much noise."""
    settings: Edits
    differences: Sequence[Difference]
    shared_levels: int
    """Those of one name in both packs."""
    levels: Sequence[Difference]
    """The shared levels whose win rates differ, allowing for their number. The largest is first."""


def compare(pair: Pair, players: Sequence[str]) -> Comparison:
    first, second = pair
    paired = (
        first.scope == second.scope == "population"
        and first.seed == second.seed
        and len(first.level_names) == len(second.level_names) >= _FEWEST_PAIRED
    )
    differences = [
        _difference(pair, name, figure, paired) for name in players for figure in FIGURES
    ]
    shared = _shared_levels(first, second)
    levels = sorted(
        _changed_levels(pair, players, shared), key=lambda each: -abs(each.change.value)
    )
    settings = _settings(first, second, players)
    return Comparison(first, second, players, paired, settings, differences, len(shared), levels)


def _estimate(side: Side, player: str, figure: str) -> Estimate:
    tally = side.tallies[player]
    if figure in RATES:
        return tally.rate("won" if figure == "win_rate" else "timeout", side.scope)
    return tally.mean("score" if figure == "mean_score" else "moves", side.scope)


def _difference(pair: Pair, player: str, figure: str, paired: bool) -> Difference:
    first, second = (_estimate(side, player, figure) for side in pair)
    if not paired:
        return Difference(player, figure, first, second, difference(first, second))
    before, after = (side.tallies[player].level_means(FIGURES[figure]) for side in pair)
    return Difference(player, figure, first, second, paired_change(after - before, figure in RATES))


def paired_change(changes: Floats, is_rate: bool) -> Estimate:
    """The mean of each level's change."""
    mean = estimate_mean(changes, np.zeros_like(changes), 1, "population")
    if not is_rate or mean.error is None:
        return mean
    # Levels that all agree do not prove that none differs: allow for one that swings each way.
    error = math.hypot(mean.error, math.sqrt(2) / len(changes))
    margin = normal_quantile(CONFIDENCE) * error
    return Estimate(mean.value, max(mean.value - margin, -1), min(mean.value + margin, 1), error)


def _shared_levels(first: Side, second: Side) -> list[tuple[int, int]]:
    if "population" in (first.scope, second.scope):
        return []
    places = {name: index for index, name in enumerate(second.level_names)}
    return [(index, places[name]) for index, name in enumerate(first.level_names) if name in places]


def _changed_levels(
    pair: Pair, players: Sequence[str], shared: Sequence[tuple[int, int]]
) -> Iterator[Difference]:
    confidence = 1 - (1 - CONFIDENCE) / max(len(shared) * len(players), 1)
    for player in players:
        counts = [side.tallies[player].levels for side in pair]
        for places in shared:
            first, second = (
                binomial_rate(int(each["won"][place]), int(each["games"][place]), confidence)
                for each, place in zip(counts, places, strict=True)
            )
            change = difference(first, second)
            if (change.low or 0) > 0 or (change.high or 0) < 0:
                name = pair[0].level_names[places[0]]
                yield Difference(player, "win_rate", first, second, change, name)


def _settings(first: Side, second: Side, players: Sequence[str]) -> Edits:
    def facts(side: Side) -> dict[str, object]:
        return {
            **side.description.get("settings", {}),
            "spawns": side.spawns,
            **{f"{part} version": version for part, version in side.versions.items()},
            **{
                f"{name}'s {key}": value
                for name in players
                for key, value in side.players[name].items()
                if key in ("weights", "skill") or side.players[name]["method"] == "python"
            },
        }

    return edits_between(facts(first), facts(second))
