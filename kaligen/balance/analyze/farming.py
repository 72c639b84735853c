"""Whether a drawn-out game outscores a quick win, and the `score.move` that would end that."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from kaligen.balance.analyze.farmer import Effort, FarmerFitter, GameSet, GameSupply
from kaligen.engine.level import MAX_POINTS
from kaligen.engine.records import LevelRecords
from kaligen.engine.seeds import Seed, seed_key
from kaligen.figures import Scope
from kaligen.formats.replay import Replay, make_replay
from kaligen.generate.sources import Source
from kaligen.measure.counting import count_games, won
from kaligen.measure.performance import Performance, PerformanceChange
from kaligen.measure.trials import play_all
from kaligen.players import Player, load_player
from kaligen.players.games import GameRows, record_game
from kaligen.progress import Progress
from kaligen.workers import Workers

QUICK_PLAYER = "greedy"
SLOW = 1.5
"""A farmer counts as slow from this many times the quick player's moves."""

_MOST_REFITS = 4
# Above the cost at which the last farmer breaks even, since the next will adapt to it.
_HEADROOM = 1.15
# Games that judge a farmer stop at about this many moves for each that was asked for.
_JUDGED_MOVES = 100

FarmingVerdict = Literal["farmable", "unclear", "clean"]


@dataclass(frozen=True)
class Contest:
    """A fitted farmer against the quick player, on the same games, which neither has seen."""

    move_cost: float
    """The mean, if the levels differ."""
    player: Player
    farmer: Performance
    quick: Performance
    lead: PerformanceChange
    """Of the farmer."""
    break_even: float | None
    """The `score.move` at which this farmer's lead is gone; None if it takes no more moves."""

    @property
    def is_slow(self) -> bool:
        return self.farmer.moves.value >= SLOW * self.quick.moves.value > 0

    @property
    def verdict(self) -> FarmingVerdict:
        low, high = self.lead.score.low, self.lead.score.high
        if not self.is_slow or (high is not None and high <= 0):
            return "clean"
        return "farmable" if low is not None and low > 0 else "unclear"

    def to_data(self) -> dict[str, Any]:
        return {
            "score_move": self.move_cost,
            "verdict": self.verdict,
            "farmer": self.farmer.to_data(),
            "quick": self.quick.to_data(),
            **self.lead.score.to_data("lead"),
            "break_even": self.break_even,
        }


@dataclass(frozen=True)
class Farming:
    contests: list[Contest]
    """At the source's own `score.move`, then at each higher one that was tried."""
    evidence: list[Replay]
    """If the score can be farmed: the farmer's game and the quick one, on one level and seed."""

    @property
    def verdict(self) -> FarmingVerdict:
        return self.contests[0].verdict

    @property
    def suggestion(self) -> int | None:
        """A `score.move` at which a farmer was fitted again and lost."""
        last = self.contests[-1]
        return round(last.move_cost) if self.verdict != "clean" == last.verdict else None

    def to_data(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "farmable": self.verdict == "farmable",
            "quick_player": QUICK_PLAYER,
            "suggested_score_move": self.suggestion,
            "contests": [contest.to_data() for contest in self.contests],
        }


def study_farming(
    source: Source,
    records: LevelRecords,
    effort: Effort,
    seed: Seed,
    workers: Workers,
    progress: Progress,
) -> Farming:
    supply, quick = GameSupply(source, records, seed), load_player(QUICK_PLAYER)
    fitter = FarmerFitter(supply, quick, effort, seed, workers, progress)
    contests: list[Contest] = []
    evidence: list[Replay] = []
    move_cost = None
    for _ in range(1 + _MOST_REFITS):
        farmer = replace(fitter.fit(move_cost), name="fitted-farmer")
        games = round(effort.judged_games * min(_JUDGED_MOVES / fitter.game_length, 1))
        game_set = supply.draw(games, move_cost)
        trials = [game_set.trial(farmer), game_set.trial(quick)]
        progress.start("Judging the farmer", 2 * trials[0].size)
        farmed, hurried = play_all(trials, workers, progress)
        contest = _contest(farmer, game_set, farmed, hurried, source.scope)
        if not contests and contest.verdict == "farmable":
            evidence = _evidence(supply, game_set, {farmer: farmed, quick: hurried})
        contests.append(contest)
        if contest.verdict == "clean" or move_cost == MAX_POINTS:
            break
        move_cost = _next_cost(contest)
    return Farming(contests, evidence)


def _contest(
    farmer: Player, game_set: GameSet, farmed: GameRows, hurried: GameRows, scope: Scope
) -> Contest:
    lead = PerformanceChange.between(hurried, farmed, scope)
    points = lead.score.value + float((farmed["move_cost"] - hurried["move_cost"]).mean())
    return Contest(
        float(game_set.records["rules"]["move_cost"].mean()),
        farmer,
        Performance.of(count_games(farmed), scope),
        Performance.of(count_games(hurried), scope),
        lead,
        points / lead.moves.value if lead.moves.value > 0 else None,
    )


def _next_cost(contest: Contest) -> int:
    """A round figure: two significant digits, and a multiple of 5."""
    doubt = 2 * (contest.lead.score.error or 0) / contest.lead.moves.value
    cost = max(max((contest.break_even or 0) + doubt, contest.move_cost) * _HEADROOM, 1)
    step = max(10 ** (math.floor(math.log10(cost)) - 1), 5 if cost > 10 else 1)
    return min(int(math.ceil(cost / step) * step), MAX_POINTS)


def _evidence(
    supply: GameSupply, game_set: GameSet, played: dict[Player, GameRows]
) -> list[Replay]:
    """A middling case of the farmer's lead, not the luckiest."""
    farmed, hurried = played.values()
    leads = farmed["score"] - hurried["score"]
    ahead = leads > 0
    slower = ahead & (farmed["moves"] >= SLOW * hurried["moves"])
    against_a_win = slower & won(hurried)
    cases = next(
        np.argwhere(fitting)
        for fitting in (against_a_win & won(farmed), against_a_win, slower, ahead)
        if fitting.any()
    )
    place, game = cases[np.argsort(leads[tuple(cases.T)], kind="stable")[len(cases) // 2]].tolist()
    level, key = supply.level(game_set, place), seed_key(game_set.seed, game_set.purpose)
    return [
        make_replay(
            level, *record_game(game_set.records[place], player, key, game), player=player.name
        )
        for player in played
    ]
