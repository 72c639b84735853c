"""The second side less the first, with intervals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kaligen.balance.compare.sides import Pair, Side
from kaligen.figures import FIGURES, RATES
from kaligen.formats.rules import with_omitted
from kaligen.formats.settings import Edits, edits_between
from kaligen.measure.differences import independent_difference, paired_difference
from kaligen.measure.intervals import CONFIDENCE, Estimate, binomial_rate
from kaligen.measure.warnings import FigureWarning, Reading, find_warnings

_COMPARED = ("win_rate", "timeout_rate", "mean_score", "mean_moves")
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

    @property
    def warnings(self) -> list[FigureWarning]:
        sides = {"A": self.first, "B": self.second}
        return find_warnings(
            Reading(
                side.tallies[player],
                player,
                f"{letter} ({side.label})",
                side.scope,
                () if side.scope == "population" else side.level_names,
            )
            for letter, side in sides.items()
            for player in self.players
        )


def compare(pair: Pair, players: Sequence[str]) -> Comparison:
    first, second = pair
    paired = (
        first.scope == second.scope == "population"
        and first.seed == second.seed
        and len(first.level_names) == len(second.level_names) >= _FEWEST_PAIRED
    )
    differences = [
        _difference(pair, name, figure, paired) for name in players for figure in _COMPARED
    ]
    shared = _shared_levels(first, second)
    levels = sorted(
        _changed_levels(pair, players, shared), key=lambda each: -abs(each.change.value)
    )
    settings = _settings(first, second, players)
    return Comparison(first, second, players, paired, settings, differences, len(shared), levels)


def _difference(pair: Pair, player: str, figure: str, paired: bool) -> Difference:
    first, second = (side.tallies[player].estimate(figure, side.scope) for side in pair)
    if paired:
        before, after = (side.tallies[player].level_means(FIGURES[figure].of) for side in pair)
        change = paired_difference(before, after, "population", is_rate=figure in RATES)
    else:
        change = independent_difference(first, second)
    return Difference(player, figure, first, second, change)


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
            change = independent_difference(first, second)
            if change.is_significant:
                name = pair[0].level_names[places[0]]
                yield Difference(player, "win_rate", first, second, change, name)


def _settings(first: Side, second: Side, players: Sequence[str]) -> Edits:
    def facts(side: Side) -> dict[str, object]:
        return {
            **(with_omitted(side.description["settings"]) if side.scope == "population" else {}),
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
