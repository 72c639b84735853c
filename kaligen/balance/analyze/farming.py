"""Whether a drawn-out game outscores a quick win, and the cost of a move that would end that."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np

from kaligen.balance.analyze.farmer import Effort, FarmerFitter, GameSet, GameSupply
from kaligen.balance.analyze.proof import FarmingProof, prove_farming_loses
from kaligen.balance.analyze.rescoring import MOVE, SPARE_MOVE, ScoreSettings, rescored, values_of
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
# The next cost to try is this many times the one at which the last farmer breaks even, since the
# next farmer will adapt to it.
_HEADROOM = 1.15
# If a farmer's games are longer than this many moves, it is judged on fewer of them in proportion.
_JUDGED_MOVES = 100
_FEWEST_WON_PAIRS = 20

FarmingVerdict = Literal["farmable", "unclear", "clean"]


@dataclass(frozen=True)
class Contest:
    """A fitted farmer against the quick player, both on the same games, which the fit never saw."""

    costs: dict[str, float]
    """`score.move` and `score.spare_move`: their means, if the levels differ."""
    lever: str
    """Which of the two is raised to end farming."""
    player: Player
    farmer: Performance
    quick: Performance
    lead: PerformanceChange
    """The farmer's figures less the quick player's."""
    slopes: tuple[float, float]
    """What a point more on the lever adds to the farmer's mean score, and to the quick player's."""
    wins: "Contest | None" = None
    """The same contest among the games that both won, if winning pays a bonus. A person plays a
    lost level again, so the bonuses that the farmer forfeits must not hide that its wins score
    more."""

    @property
    def cost(self) -> float:
        return self.costs[self.lever]

    @property
    def break_even(self) -> float | None:
        """The lever's value at which this farmer's lead is gone; None if no value ends it."""
        closing = self.slopes[1] - self.slopes[0]
        return self.cost + self.lead.score.value / closing if closing > 0 else None

    @property
    def is_slow(self) -> bool:
        return self.farmer.moves.value >= SLOW * self.quick.moves.value > 0

    @property
    def own_verdict(self) -> FarmingVerdict:
        low, high = self.lead.score.low, self.lead.score.high
        if not self.is_slow or (high is not None and high <= 0):
            return "clean"
        return "farmable" if low is not None and low > 0 else "unclear"

    @property
    def deciding(self) -> "Contest":
        """This contest, or the one among games that both won if the farmer does better there."""
        both = filter(None, (self, self.wins))
        return min(both, key=lambda it: get_args(FarmingVerdict).index(it.own_verdict))

    @property
    def verdict(self) -> FarmingVerdict:
        return self.deciding.own_verdict

    def to_data(self) -> dict[str, Any]:
        return {
            "score_move": self.costs[MOVE],
            "verdict": self.verdict,
            "farmer": self.farmer.to_data(),
            "quick": self.quick.to_data(),
            **self.lead.score.to_data("lead"),
            "break_even": self.break_even,
            "score_spare_move": self.costs[SPARE_MOVE],
            "lever": self.lever,
            "both_won": self.wins and self.wins.to_data(),
        }


@dataclass(frozen=True)
class Farming:
    contests: list[Contest]
    """The first is at the source's own settings, and each later one at a higher cost of a move."""
    evidence: list[Replay]
    """If the score can be farmed: the farmer's game and the quick one, on one level and seed."""
    repriced: list[Contest]
    """Contests that raise `score.spare_move` instead, if `score.move` takes scores below zero."""
    proof: FarmingProof

    @property
    def verdict(self) -> FarmingVerdict:
        return self.contests[0].verdict

    @property
    def cure(self) -> Contest | None:
        """The contest in which a farmer that was fitted again lost, if the first did not."""
        last = self.contests[-1]
        return last if self.verdict != "clean" == last.verdict else None

    @property
    def repriced_cure(self) -> Contest | None:
        return next((each for each in self.repriced if each.verdict == "clean"), None)

    @property
    def suggestion(self) -> int | None:
        """A `score.move` that ends farming."""
        return round(self.cure.cost) if self.cure and self.cure.lever == MOVE else None

    @property
    def settings(self) -> ScoreSettings | None:
        """The best settings that are known to end farming, or None if no farming was found."""
        if cure := self.repriced_cure:
            free_moves = {MOVE: 0} if self.contests[0].costs[MOVE] else {}
            return {**free_moves, SPARE_MOVE: round(cure.cost)}
        if cure := self.cure:
            return {cure.lever: round(cure.cost)}
        return None if self.verdict == "clean" else self.proof.settings or None

    @property
    def least_cost(self) -> int:
        """The `score.move` plus `score.spare_move` that ends farming, or 0 if no cure was found."""
        cure = self.repriced_cure or self.cure
        return math.ceil(sum(cure.costs.values())) if cure else 0

    def to_data(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "farmable": self.verdict == "farmable",
            "quick_player": QUICK_PLAYER,
            "suggested_score_move": self.suggestion,
            "contests": [contest.to_data() for contest in self.contests],
            "suggested_settings": self.settings and dict(self.settings),
            "repriced_contests": [contest.to_data() for contest in self.repriced],
            "proof": self.proof.to_data(),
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
    evidence: list[Replay] = []

    def contests_from(settings: ScoreSettings, lever: str) -> Iterator[Contest]:
        for _ in range(1 + _MOST_REFITS):
            farmer = replace(fitter.fit(settings), name="fitted-farmer")
            games = round(effort.judged_games * min(_JUDGED_MOVES / fitter.game_length, 1))
            game_set = supply.draw(games, settings)
            trials = [game_set.trial(farmer), game_set.trial(quick)]
            progress.start("Judging the farmer", 2 * trials[0].size)
            farmed, hurried = play_all(trials, workers, progress)
            contest = _contest(farmer, game_set.records, lever, farmed, hurried, source.scope)
            if not settings and contest.verdict == "farmable":
                evidence.extend(_evidence(supply, game_set, {farmer: farmed, quick: hurried}))
            yield contest
            if (cost := _next_cost(contest)) is None:
                return
            settings = {**settings, lever: cost}

    lever = SPARE_MOVE if values_of(records, SPARE_MOVE).any() else MOVE
    farming = Farming([*contests_from({}, lever)], evidence, [], prove_farming_loses(records))
    if farming.suggestion is not None and farming.contests[-1].quick.score.value < 0:
        repriced = contests_from({MOVE: 0, SPARE_MOVE: farming.suggestion}, SPARE_MOVE)
        return replace(farming, repriced=[*repriced])
    return farming


def _contest(
    farmer: Player,
    records: LevelRecords,
    lever: str,
    farmed: GameRows,
    hurried: GameRows,
    scope: Scope,
) -> Contest:
    costs = {key: float(values_of(records, key).mean()) for key in (MOVE, SPARE_MOVE)}
    dearer = records.copy()
    values_of(dearer, lever)[:] += 1
    gains = [rescored(rows, dearer) - rows["score"] for rows in (farmed, hurried)]

    def among(games: Any, scope: Scope) -> Contest:
        ours, theirs = (rows[games].reshape(len(rows[games]), -1) for rows in (farmed, hurried))
        return Contest(
            costs,
            lever,
            farmer,
            Performance.of(count_games(ours), scope),
            Performance.of(count_games(theirs), scope),
            PerformanceChange.between(theirs, ours, scope),
            (float(gains[0][games].mean()), float(gains[1][games].mean())),
        )

    contest, both_won = among(slice(None), scope), won(farmed) & won(hurried)
    if farmed["win_bonus"].any() and both_won.sum() >= _FEWEST_WON_PAIRS:
        # Levels have unequal numbers of such games, so each game stands alone.
        return replace(contest, wins=among(both_won, "population"))
    return contest


def _next_cost(contest: Contest) -> int | None:
    """The lever's next value to try, if any. It has two significant digits, and is round."""
    costs = []
    for each in filter(None, (contest, contest.wins)):
        if each.own_verdict != "clean" and each.break_even is not None:
            noise = 2 * (each.lead.score.error or 0) / (each.slopes[1] - each.slopes[0])
            costs.append(each.break_even + noise)
    if not costs or contest.cost >= MAX_POINTS:
        return None
    cost = max(max(*costs, contest.cost) * _HEADROOM, 1)
    step = max(10 ** (len(str(int(cost))) - 2), 5 if cost > 10 else 1)
    return min(int(math.ceil(cost / step) * step), MAX_POINTS)


def _evidence(
    supply: GameSupply, game_set: GameSet, played: dict[Player, GameRows]
) -> list[Replay]:
    """Replay both players on a game in which the farmer's lead is typical, not the luckiest."""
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
            level, *record_game(game_set.shortened[place], player, key, game), player=player.name
        )
        for player in played
    ]
