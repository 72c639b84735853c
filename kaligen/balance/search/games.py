"""The games by which a search steers. Each of its aim's players plays the same ones."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from kaligen.balance.search.aim import Aim, Games, Reached
from kaligen.balance.subject import Subject
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.measure.tally import Tally
from kaligen.measure.trials import FreshLevels, Trial
from kaligen.players import Player

CountAll = Callable[[Iterable[Trial]], Iterator[Tally]]


@dataclass
class SearchGames:
    aim: Aim
    seed: Seed
    purpose: str
    count_all: CountAll = partial(map, Trial.count)  # noqa: RUF009 - it holds no state
    """The default plays on this thread, for a search that is itself a worker's task."""
    played: int = 0
    """How many games each player has played. None is played twice."""

    def apart(self, subjects: Sequence[Subject], count: int) -> list[Games]:
        """New games on each subject. No two share a game, so their errors are independent."""
        return self._play(subjects, count, count)

    def alike(self, levels: Sequence[Level], count: int) -> list[Reached]:
        """The same new games on each variant of a level, so that they differ less by luck."""
        return list(map(self.aim.reached, self._play(levels, count, 0)))

    def _play(self, subjects: Sequence[Subject], count: int, stride: int) -> list[Games]:
        players, start = self.aim.players, self.played
        self.played += count * len(subjects)
        tallies = self.count_all(
            self._trial(subject, player, start + index * stride, count)
            for index, subject in enumerate(subjects)
            for player in players
        )
        return [{player.name: next(tallies) for player in players} for _ in subjects]

    def _trial(self, subject: Subject, player: Player, first: int, count: int) -> Trial:
        whose, tracked = (player, self.seed, self.purpose), self.aim.tracked
        if isinstance(subject, Level):
            return Trial([subject], *whose, count, first, tracked=tracked)
        return Trial(FreshLevels(subject, count, first), *whose, tracked=tracked, pooled=True)
