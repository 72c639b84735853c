"""Measuring the figures that a level stores under `measured`."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from kaligen.balance.search.aim import Goal
from kaligen.balance.search.held import figures_for, holding_games
from kaligen.balance.search.stored import (
    CONFIDENCE,
    DEFAULT_GAMES,
    DEFAULT_PLAYER,
    held_figures,
    player_hash,
    rank_players,
    rounded,
)
from kaligen.caller import argument
from kaligen.engine.level import MAX_POINTS, MAX_RANKS, Level
from kaligen.errors import InputError
from kaligen.formats.level_data import content_hash
from kaligen.formats.measured import MeasuredFigures, figures_of
from kaligen.formats.problems import printable, refusal, shown
from kaligen.formats.replay import make_replay
from kaligen.formats.values import Number, Span, Whole, tidy
from kaligen.measure.intervals import Estimate
from kaligen.measure.ranks import (
    DEFAULT_PERCENTILES,
    least_winning_score,
    rank_thresholds,
    thresholds_by_player,
)
from kaligen.measure.tally import Tally
from kaligen.measure.trials import Trial, affordable
from kaligen.players import Player, load_player
from kaligen.players.roster import is_builtin_player
from kaligen.progress import SILENT, Progress
from kaligen.solve.solution import Solution
from kaligen.solve.solver import solve_level
from kaligen.workers import Workers

_MOST_GAMES_FOR_A_RANK = 2000
_MOST_GAMES = 1_000_000
_SOLUTION_KEYS = ("par", "optimal", "solution")
_GAME_KEYS = ("win_rate", "win_rate_low", "win_rate_high", "games", "ranks", "rank_percentiles")


class Ranking(NamedTuple):
    """How rank thresholds are set: at percentiles of winning scores, in multiples of `step`."""

    percentiles: Sequence[float]
    step: int = 1
    players: Sequence[Player] = ()
    """Whose wins set each rank. It is empty if all are set by the player who is measured."""

    def facts(self, level: Level) -> MeasuredFigures:
        """What a level stores of it."""
        facts: MeasuredFigures = {"rank_percentiles": list(map(tidy, self.percentiles))}
        if self.players:
            facts["rank_players"] = [player.name for player in self.players]
            facts["rank_player_hashes"] = [player_hash(player, level) for player in self.players]
        if self.step != 1:
            facts["rank_step"] = self.step
        return facts

    def thresholds(self, level: Level, player: Player, tally: Tally) -> list[int]:
        """`tally` has the games of `player`, who also stands in for another that never wins."""
        scores = {player.name: tally.win_scores.numbers()}
        for other in self.players:
            if other.name not in scores:
                games = affordable(min(tally.games, _MOST_GAMES_FOR_A_RANK), other, seconds=2)
                own = Trial([level], other, 0, "further", games).count().win_scores.numbers()
                scores[other.name] = own if own.size else scores[player.name]
        names = [each.name for each in self.players] or [player.name] * len(self.percentiles)
        least = least_winning_score(level)
        return thresholds_by_player(scores, names, self.percentiles, self.step, least)


def solution_figures(solution: Solution) -> MeasuredFigures:
    if solution.verdict != "solved" or solution.par is None:
        return {}
    return {"par": solution.par, "optimal": solution.optimal, "solution": " ".join(solution.moves)}


def confirming_games(level: Level, player: Player, games: int) -> Tally:
    """The games that accept or reject a candidate. The same level always gets the same games."""
    return Trial([level], player, 0, "measured", games).count()


def win_rate_bounds(tally: Tally) -> tuple[float, float]:
    """The interval of one level's win rate, rounded outwards as it is stored."""
    _, low, high = rounded(tally.estimate("win_rate", "these_levels", CONFIDENCE))
    assert low is not None and high is not None
    return low, high


def game_figures(
    level: Level,
    player: Player,
    confirming: Tally,
    ranking: Ranking | None,
    *,
    further_sample: bool,
) -> MeasuredFigures:
    """A level's win rate and, with a `ranking`, its ranks.

    A level is picked because its `confirming` games fit the aim, so their win rate is biased
    towards that aim. With `further_sample`, the figures come from as many new games instead.
    """
    games = confirming.games
    tally = Trial([level], player, 0, "further", games).count() if further_sample else confirming
    low, high = win_rate_bounds(tally)
    figures: MeasuredFigures = {
        "win_rate": rounded(Estimate(tally.value("win_rate")))[0],
        "win_rate_low": low,
        "win_rate_high": high,
        "games": games,
        "player": player.name,
        "player_hash": player_hash(player, level),
    }
    if ranking:
        figures["ranks"] = ranking.thresholds(level, player, tally)
        figures |= ranking.facts(level)
    if further_sample:
        figures["confirmed"] = list(win_rate_bounds(confirming))
    return figures


def with_figures(level: Level, figures: MeasuredFigures) -> Level:
    """The level with these figures in place of its old ones. A plan's and a user's keys stay."""
    ours = MeasuredFigures.__annotations__.keys() - {"wanted", "eased"}
    others = {key: value for key, value in figures_of(level).items() if key not in ours}
    return replace(level, measured={**figures, **others, "content": content_hash(level)})


def with_own_ranks(level: Level) -> Level:
    """Copy ranks that a designer typed under `measured` to `ranks`, where measuring spares them.

    The first level format had no other place for them. They are told by having no `content` hash.
    """
    figures = figures_of(level)
    if level.ranks or "content" in figures or not figures.get("ranks"):
        return level
    ranks = sorted({math.ceil(score) for score in figures["ranks"]})
    if len(ranks) > MAX_RANKS:
        raise refusal(f"{level.name} has {len(ranks)} ranks; allowed: up to {MAX_RANKS}")
    return replace(level, ranks=tuple(ranks))


@dataclass(frozen=True)
class Measurement:
    """What to find out about a level."""

    level: Level
    solve: bool
    player: Player | None = None
    games: int = DEFAULT_GAMES
    ranking: Ranking | None = None
    confirm: bool = False
    """Whether to store `confirmed`, and take the figures from a further sample, as campaigns do."""
    expect: tuple[Goal, ...] = ()


def take(measurement: Measurement) -> tuple[Level, Solution | None]:
    """The level with its new figures, and its solution if it was solved for."""
    level, player = measurement.level, measurement.player
    solution = solve_level(level) if measurement.solve else None
    figures = solution_figures(solution) if solution else MeasuredFigures()
    if player:
        ranking = measurement.ranking
        tally = confirming_games(level, player, measurement.games)
        figures |= game_figures(level, player, tally, ranking, further_sample=measurement.confirm)
        if ranking and not figures["ranks"] and solution and solution.verdict == "solved":
            figures["ranks"] = _ranks_from_par(level, solution, ranking)
    if goals := measurement.expect:
        figures["expect"] = figures_for(level, goals, holding_games(level, goals))
    return with_figures(level, figures), solution


def _ranks_from_par(level: Level, solution: Solution, ranking: Ranking) -> list[int]:
    """Thresholds from the score of the win at par, for a level that the player never wins."""
    score = (make_replay(level, level.seed, solution.moves).result or {})["score"]
    return rank_thresholds([score], ranking.percentiles, ranking.step, least_winning_score(level))


def remeasure(
    levels: Iterable[Level],
    workers: Workers,
    progress: Progress = SILENT,
    player: str | Player | None = None,
) -> list[Level]:
    """Renew whichever figures each level has. `player` stands in for the one that a level names."""
    renewed = list(levels)
    chosen = None if player is None else load_player(player)
    due = {index: renewal_of(it, chosen) for index, it in enumerate(renewed) if it.measured}
    progress.start("Measuring", len(due))
    for index, (level, solution) in zip(due, workers.map(take, due.values()), strict=True):
        renewed[index] = level
        if solution and solution.verdict != "solved":
            verdict = f"{solution.verdict}: {solution.reason}"
            progress.warn(printable(f"{level.name} no longer has a par. Its verdict is {verdict}"))
        progress.advance()
    return renewed


def renewal_of(level: Level, player: Player | None) -> Measurement:
    """The measurement that gives the level the same kinds of figure as it has now."""
    had: dict[str, Any] = {key: it for key, it in figures_of(level).items() if it is not None}
    played, held = any(key in had for key in _GAME_KEYS), held_figures(level)
    # A level that became unwinnable has only its hash left. It regains a par once it can be won.
    solve = any(key in had for key in _SOLUTION_KEYS) or not (played or held)
    own = str(had.get("player", DEFAULT_PLAYER)) if played else None

    def named(name: str) -> Player:
        if player and (name == own or not is_builtin_player(name)):
            return player
        return _named_player(name)

    try:
        goals = tuple(Goal(named(it["player"]), it["figure"], Span(*it["band"])) for it in held)
        if own is None:
            return Measurement(level, solve, expect=goals)
        games = Whole(1, _MOST_GAMES).read(had.get("games", DEFAULT_GAMES))
        step = Whole(1, MAX_POINTS).read(had.get("rank_step", 1))
        percentiles, others = _percentiles(had), tuple(map(named, rank_players(level)))
        ranking = Ranking(percentiles, step, others if len(others) == len(percentiles) else ())
        confirm = "confirmed" in had
        return Measurement(
            level, solve, named(own), games, ranking if percentiles else None, confirm, goals
        )
    except ValueError as error:
        raise refusal(f"level {shown(level.name)}: measured: {error}") from None


def _named_player(name: str) -> Player:
    advice = f"Say with {argument('player')} who is to play it"
    if ":" in name:
        raise InputError(f"the player {shown(name)} is code, which a level may not run. {advice}")
    try:
        return load_player(name)
    except InputError:
        raise InputError(f"the player {shown(name)} was not found. {advice}") from None


def _percentiles(figures: dict[str, Any]) -> Sequence[float]:
    if isinstance(given := figures.get("rank_percentiles"), list):
        return [Number(0, 100).read(percentile) for percentile in given]
    ranks = len(figures.get("ranks", ()))
    if ranks == len(DEFAULT_PERCENTILES):
        return DEFAULT_PERCENTILES
    return [round(100 * rank / (ranks + 1), 2) for rank in range(1, ranks + 1)]
