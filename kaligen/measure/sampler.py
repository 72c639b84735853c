"""The one sampler: a sample of games that can be extended until its caller has seen enough."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.records import LevelRecords
from kaligen.engine.seeds import Seed
from kaligen.formats.profile import Profile
from kaligen.measure.tally import Tally
from kaligen.measure.trials import FreshLevels, Trial, measure_all
from kaligen.players import Player
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers


@dataclass(eq=False)
class Sample:
    """One player's games, of which none is played twice.

    On a profile each game has a fresh level, and the tally counts them all as one level.
    """

    levels: Profile | LevelRecords
    player: Player
    seed: Seed
    purpose: str
    names: Sequence[str] = ()
    tracked: Sequence[str] = ()
    """Further columns to count level by level."""
    tally: Tally = field(init=False)

    def __post_init__(self) -> None:
        self.tally = Tally.empty(1 if isinstance(self.levels, Profile) else len(self.levels))


class Extension(NamedTuple):
    """More games for a sample, on each of its levels or on the `chosen` ones."""

    sample: Sample
    games: int
    chosen: NDArray[np.intp] | None = None
    """Levels that have all had as many games so far."""
    first: int | None = None
    """The number of the first game, if it is not to follow the sample's last."""

    def trial(self) -> Trial:
        sample, games, chosen, first = self
        chosen = np.arange(len(sample.tally.levels)) if chosen is None else chosen
        first = int(sample.tally.levels["games"][chosen[0]]) if first is None else first
        whose = sample.player, sample.seed, sample.purpose
        if isinstance(sample.levels, Profile):
            fresh = FreshLevels(sample.levels, games, first)
            return Trial(fresh, *whose, tracked=sample.tracked, pooled=True)
        names = sample.names and [sample.names[index] for index in chosen]
        return Trial(sample.levels[chosen], *whose, games, first, names, sample.tracked)


def extend_samples(
    extensions: Iterable[Extension], workers: Workers, progress: Progress = SILENT
) -> None:
    """Play them side by side. A sample may be named only once."""
    extensions = list(extensions)
    tallies = measure_all(map(Extension.trial, extensions), workers, progress)
    for (sample, _, chosen, _), tally in zip(extensions, tallies, strict=True):
        sample.tally.add(tally, 0 if chosen is None else chosen)
