"""The move of a lost game after which the chance of winning fell most."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from kaligen.engine.game import Game
from kaligen.engine.seeds import Seed, seed_key
from kaligen.formats.replay import Replay, TurningPoint
from kaligen.measure.differences import independent_difference
from kaligen.measure.intervals import Estimate, binomial_rate
from kaligen.players import Player, load_player
from kaligen.players.games import choose_action
from kaligen.players.playouts import play_on

ADVISER = "planner"

# A longer game is searched coarsely first, and then within the stretch where the chance fell most.
_MOST_POSITIONS = 60
_CANDIDATES = 4
_SCREENING_SHARE = 5


@dataclass(frozen=True)
class Turning:
    """A turning point. Its chances of winning come from games that had no part in finding it."""

    action: int
    """The action's number in the game, counting from 1."""
    played: str
    before: Estimate
    after: Estimate
    expected: Estimate
    """The chance after the action, averaged over the spawns that could have followed it."""
    better: str
    """The adviser's action. It may be the one that was played."""
    with_better: Estimate

    @property
    def was_a_mistake(self) -> bool:
        """Whether the adviser's action is shown to leave a better chance."""
        gain = independent_difference(self.expected, self.with_better)
        return gain.value > 0 and gain.is_significant

    def mark(self) -> TurningPoint:
        chances = (self.before, self.after, self.with_better, self.expected)
        before, after, better, expected = (round(each.value, 4) for each in chances)
        return TurningPoint(
            self.action,
            before,
            after,
            self.better,
            better,
            ADVISER,
            expected,
            not self.was_a_mistake,
        )

    def to_data(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "played": self.played,
            **self.before.to_data("before"),
            **self.after.to_data("after"),
            **self.expected.to_data("expected"),
            "adviser": ADVISER,
            "better": self.better,
            **self.with_better.to_data("with_better"),
        }


@dataclass(frozen=True)
class TurnSearch:
    """To find the chance of winning at a position, `player` plays on up to `games` times."""

    replay: Replay
    player: Player
    games: int
    seed: Seed

    def run(self) -> Turning | None:
        """None if no action is shown to have lowered the chance."""
        positions = [Game(self.replay.level, self.replay.seed)]
        for move in self.replay.moves:
            positions.append(positions[-1].copy())
            positions[-1].play(move)
        if not (candidates := self._candidates(positions)):
            return None
        places = {place for action in candidates for place in (action - 1, action)}
        wins = self._wins(positions, places, "choosing", self.games)
        action = max(candidates, key=lambda it: wins[it - 1] - wins[it])
        return self._measured(positions[action - 1], positions[action], action)

    def _candidates(self, positions: Sequence[Game]) -> list[int]:
        first, last = 0, len(positions) - 1
        games = max(self.games // _SCREENING_SHARE, 1)
        while first < last:
            count = min(last - first, _MOST_POSITIONS)
            places = [first + n * (last - first) // count for n in range(count + 1)]
            wins = self._wins(positions, places, f"screening {first} to {last}", games)
            falls = sorted(pairwise(places), key=lambda pair: wins[pair[1]] - wins[pair[0]])
            if count == last - first:
                return [after for _, after in falls[:_CANDIDATES]]
            first, last = falls[0]
        return []

    def _measured(self, start: Game, end: Game, action: int) -> Turning | None:
        before, after = (
            binomial_rate(wins, self.games)
            for wins in self._wins([start, end], range(2), "measuring", self.games).values()
        )
        if (independent_difference(before, after).high or 0) >= 0:
            return None
        played, better = end.history[-1], choose_action(load_player(ADVISER), start, self.seed)
        chances = {move: self._chance_after(start, move) for move in {played, better}}
        return Turning(action, played, before, after, chances[played], better, chances[better])

    def _chance_after(self, start: Game, move: str) -> Estimate:
        is_fixed, key = start.level.spawns == "fixed", seed_key(self.seed, "turning point", "move")
        outcomes = [start.copy(None if is_fixed else (key + n) % 2**32) for n in range(self.games)]
        for outcome in outcomes:
            outcome.play(move)
        return binomial_rate(int(play_on(outcomes, self.player, key, 1).sum()), self.games)

    def _wins(
        self, positions: Sequence[Game], places: Iterable[int], purpose: str, games: int
    ) -> dict[int, int]:
        places, key = sorted(places), seed_key(self.seed, "turning point", purpose)
        wins = play_on([positions[place] for place in places], self.player, key, games)
        return dict(zip(places, wins.tolist(), strict=True))
