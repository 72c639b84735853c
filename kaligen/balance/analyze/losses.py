"""A source's losses by cause, with a typical one of each to watch."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.balance.analyze.turning_point import Turning, TurnSearch
from kaligen.engine.records import LevelRecords
from kaligen.engine.seeds import seed_key
from kaligen.formats.replay import Replay, make_replay
from kaligen.generate.sources import Source
from kaligen.measure.intervals import Estimate, estimate_rate
from kaligen.measure.losses import CAUSES, LossCause, count_causes, loss_causes
from kaligen.measure.trials import Trial
from kaligen.players import Player, load_player
from kaligen.players.games import GameRows, record_game
from kaligen.progress import Progress
from kaligen.workers import Workers

LONGEST_REPLAY = 2000
"""A game of more actions than this is cut there, and gets no turning point."""

# Playing on takes thousands of games, so this player stands in for one that is slower.
_STAND_IN, _LEAST_PACE = "greedy", 2000
# If a level's games are longer than this many moves, fewer are played on from each position.
_USUAL_MOVES = 40
_FEWEST_PLAYOUTS = 50


@dataclass(frozen=True)
class CauseOfLosses:
    cause: LossCause
    losses: int
    share: float
    """The share of all losses."""
    rate: Estimate
    """The share of all games."""
    typical: Replay
    """The loss of middling length."""
    turn: Turning | None = None
    was_searched: bool = False
    """Whether a turning point was looked for."""

    def to_data(self) -> dict[str, Any]:
        typical = self.typical
        return {
            "cause": self.cause,
            "losses": self.losses,
            "share": self.share,
            **self.rate.to_data("rate"),
            "level": typical.level.name,
            "game": typical.game,
            "seed": typical.seed,
            "turning_point": self.turn and self.turn.to_data(),
        }


@dataclass(frozen=True, eq=False)
class Losses:
    causes: list[CauseOfLosses]
    """The causes that occurred, the most frequent first."""
    by_level: NDArray[np.int64]
    """Lost games by [level, cause]."""
    played_on_by: str

    @property
    def total(self) -> int:
        return int(self.by_level.sum())

    def to_data(self) -> dict[str, Any]:
        return {
            "losses": self.total,
            "played_on_by": self.played_on_by,
            "causes": [each.to_data() for each in self.causes],
        }


def explain_losses(
    source: Source,
    trial: Trial,
    records: LevelRecords,
    rows: GameRows,
    playouts: int,
    workers: Workers,
    progress: Progress,
) -> Losses:
    """`rows` are the games of `trial`, which plays `records`, the levels of `source`."""
    causes, by_level, player = loss_causes(rows), count_causes(rows), _player_on(trial.player)
    totals, searches = by_level.sum(axis=0).tolist(), {}
    found: list[CauseOfLosses] = []
    for number in sorted(np.flatnonzero(totals).tolist(), key=lambda number: -totals[number]):
        games = np.argwhere(causes == number)
        lengths = rows["moves"][tuple(games.T)]
        index, game = games[np.argsort(lengths, kind="stable")[len(games) // 2]].tolist()
        key = seed_key(trial.seed, trial.purpose)
        seed, moves = record_game(records[index], trial.player, key, game)
        level = source.levels(index, index + 1)[0]
        replay = make_replay(
            level, seed, moves[:LONGEST_REPLAY], player=trial.player.name, game=game
        )
        rate = estimate_rate(by_level[:, number], trial.games, source.scope)
        share = totals[number] / sum(totals)
        if (length := max(float(rows["moves"][index].mean()), len(moves))) <= LONGEST_REPLAY:
            games_on = round(playouts * _USUAL_MOVES / max(length, _USUAL_MOVES))
            searches[len(found)] = TurnSearch(
                replay, player, max(games_on, _FEWEST_PLAYOUTS), trial.seed
            )
        found.append(CauseOfLosses(CAUSES[number], totals[number], share, rate, replay))
    progress.start("Looking for turning points", len(searches))
    for place, turn in zip(searches, workers.map(TurnSearch.run, searches.values()), strict=True):
        marked = replace(found[place].typical, turning_point=turn.mark() if turn else None)
        found[place] = replace(found[place], typical=marked, turn=turn, was_searched=True)
        progress.advance()
    return Losses(found, by_level, player.name)


def _player_on(player: Player) -> Player:
    return load_player(_STAND_IN) if player.function or player.pace < _LEAST_PACE else player
