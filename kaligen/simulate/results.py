"""A finished run, as data: all that its reports are made from."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.level import SPAWNS, Level
from kaligen.engine.seeds import Seed
from kaligen.figures import Scope
from kaligen.generate.sources import shared_spawns
from kaligen.measure.intervals import Estimate, Floats
from kaligen.measure.losses import LossCause
from kaligen.measure.ranks import RankCounts, RankReversal, find_reversals
from kaligen.measure.skill import SkillCurve
from kaligen.measure.spikes import PlannedCurve, Spike, find_spikes
from kaligen.measure.tally import Tally
from kaligen.measure.warnings import FigureWarning, Reading, find_warnings, ladder_order
from kaligen.solve.solution import VERDICTS

Why = Literal["solution", "best win", "closest loss", "played"]


@dataclass(frozen=True)
class LevelVerdict:
    """What the solver found on a level's own seed."""

    verdict: str
    reason: str
    cause: str = ""
    """The reason without its particulars, so that levels can be counted by it."""


@dataclass(frozen=True)
class KeptGame:
    """A game worth watching. The solver's win has the player SOLVER and no game number."""

    why: Why
    player: str
    game: int | None
    seed: int
    moves: tuple[str, ...]


@dataclass(eq=False)
class SourceRun:
    """The results on one source. Levels are known by their index in `level_names`."""

    name: str
    scope: Scope
    fixed_spawns: NDArray[np.bool_]
    ordered: bool
    """Whether the levels are a pack, whose order may be that of a campaign."""
    description: dict[str, Any]
    """The settings and hashes that identify the source."""
    level_names: list[str]
    tallies: dict[str, Tally]
    """By player, in the run's order."""
    verdicts: list[LevelVerdict] | None = None
    """None if the solver was skipped."""
    boards: dict[int, Level] = field(default_factory=dict)
    """Every level of a small run; of a large one, the hardest, easiest, first and impossible."""
    kept: dict[int, list[KeptGame]] = field(default_factory=dict)
    """The games worth watching, for some or all of the levels in `boards`."""
    skill_curve: SkillCurve | None = None
    ranks: list[tuple[int, ...]] = field(default_factory=list)
    """Each level's rank thresholds. The list is empty if no level has any."""
    plan: PlannedCurve | None = None

    @property
    def spawns(self) -> str:
        return shared_spawns(map(SPAWNS.decode, np.unique(self.fixed_spawns)))

    def win_rate(self, player: str) -> Estimate:
        return self.tallies[player].estimate("win_rate", self.scope)

    def pooled_win_rates(self) -> Floats:
        """Each level's win rate over all players."""
        return self.pooled("won") / self.pooled("games")

    def pooled(self, name: str) -> Floats:
        """Each level's sum of one of its counts, over all players."""
        sums: Floats = np.sum([tally.levels[name] for tally in self.tallies.values()], 0, float)
        return sums

    def hardest_first(self) -> list[int]:
        """The levels by win rate over all players. In a tie, more unfilled squares mean harder."""
        left = self.pooled("squares_left")
        order: list[int] = np.lexsort((-left, self.pooled_win_rates())).tolist()
        return order

    @cached_property
    def _all_spikes(self) -> list[Spike]:
        return find_spikes(self.tallies, self.plan) if self.ordered else []

    @property
    def spikes(self) -> list[Spike]:
        """The spikes of difficulty that no plan asked for."""
        return [spike for spike in self._all_spikes if not spike.planned]

    @property
    def planned_spikes(self) -> list[Spike]:
        return [spike for spike in self._all_spikes if spike.planned]

    @property
    def rank_counts(self) -> dict[str, RankCounts]:
        return {
            player: RankCounts(tally.ranks, tally.games_per_level)
            for player, tally in self.tallies.items()
            if tally.ranks is not None
        }

    @cached_property
    def rank_reversals(self) -> list[RankReversal]:
        counts = self.rank_counts
        return find_reversals({player: counts[player] for player in ladder_order(counts)})

    def loss_causes(self, index: int, player: str) -> dict[LossCause, int]:
        """The causes that came up, with their games. It is empty if they were not counted."""
        causes = self.tallies[player].loss_causes(index)
        return {cause: games for cause, games in causes.items() if games}

    def verdict_counts(self) -> dict[str, int]:
        found = Counter(each.verdict for each in self.verdicts or ())
        return {verdict: found[verdict] for verdict in VERDICTS}

    def unfilled_map(self, index: int, player: str) -> NDArray[np.int64]:
        """For each row and column, how many lost games left that target square unfilled."""
        level = self.boards[index]
        squares = sorted(square[:2] for target in level.targets for square in target.squares())
        grid = np.zeros((level.height, level.width), np.int64)
        grid[tuple(zip(*squares, strict=True))] = self.tallies[player].unfilled[
            index, : len(squares)
        ]
        return grid


@dataclass(eq=False)
class Run:
    seed: Seed
    games: int
    """The number of games for each level and player."""
    players: dict[str, dict[str, Any]]
    """Each player's description, by name."""
    sources: list[SourceRun]
    versions: dict[str, Any]
    options: dict[str, Any]
    """The rest of what was asked for: `table`, `replays`, `solve`, `skill_curve`, `precision`."""

    @property
    def counts_feel(self) -> bool:
        return all(it.counts_feel for source in self.sources for it in source.tallies.values())

    @cached_property
    def warnings(self) -> list[FigureWarning]:
        found = find_warnings(
            Reading(tally, player, source.name, source.scope, source.level_names)
            for source in self.sources
            for player, tally in source.tallies.items()
        )
        # `--precision` gives a profile few games on many levels by design.
        profiles = {source.name for source in self.sources if source.scope == "population"}
        sized = profiles if self.options.get("precision") else ()
        return [it for it in found if not (it.kind == "few games" and it.where in sized)]


@dataclass(frozen=True)
class ResultChange:
    player: str
    figure: str
    before: Estimate
    after: Estimate
    change: Estimate
    """Its interval holds 0 if chance could explain the change."""


@dataclass(frozen=True)
class RunChanges:
    """What differs from the last run of a source. It is printed, and is no part of the run."""

    source: str
    earlier_folder: str
    settings: dict[str, tuple[Any, Any]]
    """Before and after, by key. None stands for a setting that one of the runs lacks."""
    results: list[ResultChange]
