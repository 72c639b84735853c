"""Playing the sides, and the change from the first to the second, with intervals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from kaligen.balance.compare.request import CompareRequest
from kaligen.balance.compare.settings import differing_settings
from kaligen.balance.compare.sides import Pair, Side
from kaligen.figures import FEEL, FIGURES, RATES
from kaligen.formats.settings import Edits, edits_between
from kaligen.formats.syntax.document import plain_data
from kaligen.measure.differences import independent_difference, paired_difference
from kaligen.measure.intervals import CONFIDENCE, Estimate, binomial_rate, estimate_data
from kaligen.measure.trials import Trial, measure_all
from kaligen.measure.warnings import FigureWarning, Reading, find_warnings
from kaligen.progress import Progress
from kaligen.simulate.request import PURPOSE
from kaligen.store.sameness import is_same_request
from kaligen.version import deciding_versions, without_tightness
from kaligen.workers import Workers

_COMPARED = ("win_rate", "timeout_rate", "mean_score", "mean_moves")
_FEWEST_PAIRED = 30


class Difference(NamedTuple):
    player: str
    figure: str
    first: Estimate
    second: Estimate
    change: Estimate
    level: str | None = None


class FeelDifference(NamedTuple):
    """A side has no figure if it had no such game."""

    player: str
    figure: str
    first: Estimate | None
    second: Estimate | None

    @property
    def change(self) -> Estimate | None:
        """Twins are not paired, since one may be won where the other is lost."""
        return self.first and self.second and independent_difference(self.first, self.second)


def difference_data(each: Difference | FeelDifference) -> dict[str, Any]:
    return {
        "player": each.player,
        "figure": each.figure,
        **estimate_data("a", each.first),
        **estimate_data("b", each.second),
        **estimate_data("change", each.change),
        "beyond_noise": bool(each.change and each.change.is_significant),
    }


@dataclass(frozen=True)
class Comparison:
    request: CompareRequest
    first: Side
    second: Side
    paired: bool
    """Whether each level is set against its twin from the same seed, which cancels much noise."""
    settings: Edits
    differences: Sequence[Difference]
    shared_levels: int
    """How many levels have the same name in both packs."""
    levels: Sequence[Difference]
    """The shared levels whose win rates differ, allowing for how many were tested. The largest
    change is first."""

    @property
    def players(self) -> Sequence[str]:
        return self.request.names

    @cached_property
    def feel(self) -> list[FeelDifference]:
        """It is empty if a side is a run that did not count it."""
        sides = self.first, self.second
        if not all(side.tallies[name].counts_feel for side in sides for name in self.players):
            return []
        return [
            FeelDifference(
                name, figure, *(it.tallies[name].figure(figure, it.scope) for it in sides)
            )
            for name in self.players
            for figure in FEEL
        ]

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

    def to_data(self) -> dict[str, Any]:
        return {
            "a": self.request.describe(self.first),
            "b": self.request.describe(self.second),
            "paired": self.paired,
            "settings": _settings_data(self.settings),
            "differences": [*map(difference_data, self.differences)],
            "feel": [*map(difference_data, self.feel)],
            "levels": [{"level": each.level, **difference_data(each)} for each in self.levels],
            "warnings": [each.to_data() for each in self.warnings],
        }


def run_comparisons(
    request: CompareRequest, workers: Workers, progress: Progress
) -> list[Comparison]:
    """A side that is not stored gets the games that `simulate` plays for the same seed."""

    def played(side: Side) -> Side:
        if side.source is None:
            return side
        records, games = side.source.records(), request.games[side.scope]
        trials = [
            Trial(records, player, side.seed, PURPOSE, games, names=side.level_names)
            for player in request.players
        ]
        tallies = dict(zip(request.names, measure_all(trials, workers, progress), strict=True))
        return replace(side, tallies=tallies)

    unplayed = [side for pair in request.pairs for side in pair if not side.is_stored]
    total = sum(len(side.level_names) * request.games[side.scope] for side in unplayed)
    progress.start("Playing", total * len(request.players))
    return [_compare(request, (played(first), played(second))) for first, second in request.pairs]


def may_be_same(request: CompareRequest, earlier: Mapping[str, Any]) -> bool:
    """Whether a stored comparison agrees with all that is known of this one before any game.

    Its data does not say what the levels were, so an edited level shows only in the results.
    """
    known = [
        [
            *map(request.describe, pair),
            _settings_data(_settings(request, pair)),
            [name for name in request.names for _ in _COMPARED],
        ]
        for pair in request.pairs
    ]
    try:
        stored = [
            [each["a"], each["b"], each["settings"], [it["player"] for it in each["differences"]]]
            for each in earlier["comparisons"]
        ]
    except (KeyError, TypeError):  # the file was edited
        return False
    return is_same_request(stored, plain_data(known))


def _compare(request: CompareRequest, pair: Pair) -> Comparison:
    (first, second), players = pair, request.names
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
    settings = _settings(request, pair)
    return Comparison(request, first, second, paired, settings, differences, len(shared), levels)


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


def _settings(request: CompareRequest, pair: Pair) -> Edits:
    def facts(side: Side) -> dict[str, object]:
        players, versions = request.players_of(side), deciding_versions(side.versions)
        return {
            "spawns": side.spawns,
            **{f"{part} version": version for part, version in versions.items()},
            **{
                f"{name}'s {key}": value
                for name in request.names
                for key, value in players[name].items()
                if key in ("weights", "skill") or players[name]["method"] == "python"
            },
        }

    others = without_tightness(edits_between(*map(facts, pair)), *(it.versions for it in pair))
    return differing_settings(pair) | others


def _settings_data(settings: Edits) -> dict[str, Any]:
    return {key: {"a": a, "b": b} for key, (a, b) in settings.items()}
