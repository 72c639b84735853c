"""Measuring the figures that a level stores under `measured`."""

import hashlib
import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from kaligen.caller import argument
from kaligen.engine.level import MAX_POINTS, MAX_RANKS, Level
from kaligen.errors import InputError
from kaligen.formats.level_data import content_hash
from kaligen.formats.measured import MeasuredFigures, figures_of
from kaligen.formats.problems import printable, refusal, shown
from kaligen.formats.replay import make_replay
from kaligen.formats.values import Number, Whole, tidy
from kaligen.measure.ranks import DEFAULT_PERCENTILES, least_winning_score, rank_thresholds
from kaligen.measure.tally import Tally
from kaligen.measure.trials import Trial
from kaligen.players import Player, load_player
from kaligen.progress import SILENT, Progress
from kaligen.solve.solution import Solution
from kaligen.solve.solver import solve_level
from kaligen.version import ENGINE_VERSION
from kaligen.workers import Workers

CONFIDENCE = 0.99

# Figures that were typed by hand may not say who played, or how many games.
DEFAULT_PLAYER = "casual"
DEFAULT_GAMES = 4000
"""How many games to play when such figures are measured again."""
ASSUMED_GAMES = 1000
"""How many games such figures are taken to rest on when they are checked. It is fewer than
DEFAULT_GAMES, so that a win rate of unknown origin is allowed a wider margin."""

_PLACES = 10_000
_MOST_GAMES = 1_000_000
_SOLUTION_KEYS = ("par", "optimal", "solution")
_GAME_KEYS = ("win_rate", "win_rate_low", "win_rate_high", "games", "ranks", "rank_percentiles")


class StatedFigures(NamedTuple):
    """A win rate and ranks that new games can check, with defaults for what the level omits."""

    player: str
    win_rate: float | None
    games: int
    ranks: Sequence[float]
    percentiles: Sequence[float] | None
    step: int


def stated_figures(level: Level) -> StatedFigures | None:
    """None if the level stores nothing to check, or does not say whose figures they are."""
    figures = figures_of(level)
    # Without the hash, the figures were typed by a designer, whose ranks need not fit any player.
    is_measured = "content" in figures
    player = figures.get("player") or (DEFAULT_PLAYER if is_measured else None)
    ranks = (figures.get("ranks") or ()) if is_measured else ()
    if not player or (figures.get("win_rate") is None and not ranks):
        return None
    given = figures.get("rank_percentiles")
    is_usable = isinstance(given, list) and all(_is_within(each, 0, 100) for each in given)
    games, step = figures.get("games", 0), figures.get("rank_step", 0)
    return StatedFigures(
        player,
        figures.get("win_rate"),
        int(games) if _is_within(games, 1, 2**53) else ASSUMED_GAMES,
        ranks,
        given if is_usable and len(given or ()) == len(ranks) else None,
        int(step) if _is_within(step, 1, 2**53) else 1,
    )


def _is_within(value: object, low: float, high: float) -> bool:
    return isinstance(value, int | float) and low <= value <= high


def solution_figures(solution: Solution) -> MeasuredFigures:
    if solution.verdict != "solved" or solution.par is None:
        return {}
    return {"par": solution.par, "optimal": solution.optimal, "solution": " ".join(solution.moves)}


def confirming_games(level: Level, player: Player, games: int) -> Tally:
    """The games that accept or reject a candidate. The same level always gets the same games."""
    return Trial([level], player, 0, "measured", games).count()


def win_rate_bounds(tally: Tally) -> tuple[float, float]:
    """The interval of one level's win rate, rounded outwards as it is stored."""
    rate = tally.estimate("win_rate", "these_levels", CONFIDENCE)
    assert rate.low is not None and rate.high is not None
    low, high = math.floor(rate.low * _PLACES), math.ceil(rate.high * _PLACES)
    return tidy(low / _PLACES), tidy(high / _PLACES)


def game_figures(
    level: Level,
    player: Player,
    confirming: Tally,
    percentiles: Sequence[float] | None,
    step: int,
    *,
    further_sample: bool,
) -> MeasuredFigures:
    """A level's win rate and, with `percentiles`, its ranks in multiples of `step`.

    A level is picked because its `confirming` games fit the aim, so their win rate is biased
    towards that aim. With `further_sample`, the figures come from as many new games instead.
    """
    games = confirming.games
    tally = Trial([level], player, 0, "further", games).count() if further_sample else confirming
    low, high = win_rate_bounds(tally)
    figures: MeasuredFigures = {
        "win_rate": tidy(round(tally.value("win_rate") * _PLACES) / _PLACES),
        "win_rate_low": low,
        "win_rate_high": high,
        "games": games,
        "player": player.name,
        "player_hash": player_hash(player, level),
    }
    if percentiles:
        scores, least = tally.win_scores.numbers(), least_winning_score(level)
        figures["ranks"] = rank_thresholds(scores, percentiles, step, least)
        figures["rank_percentiles"] = list(map(tidy, percentiles))
        if step != 1:
            figures["rank_step"] = step
    if further_sample:
        figures["confirmed"] = list(win_rate_bounds(confirming))
    return figures


def player_hash(player: Player, level: Level) -> str:
    """A hash of the player and the engine's version. If it changes, so may the win rate."""
    facts = player.describe() | {"version": player.version_at(level)}
    text = json.dumps([facts, ENGINE_VERSION], sort_keys=True)
    return hashlib.sha256(text.encode("ascii")).hexdigest()[:12]


def with_figures(level: Level, figures: MeasuredFigures) -> Level:
    """The level with these figures in place of its old ones. `wanted` and a user's keys stay."""
    ours = MeasuredFigures.__annotations__.keys() - {"wanted"}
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
    percentiles: Sequence[float] | None = None
    step: int = 1
    confirm: bool = False
    """Whether to store `confirmed`, and take the figures from a further sample, as campaigns do."""


def take(measurement: Measurement) -> tuple[Level, Solution | None]:
    """The level with its new figures, and its solution if it was solved for."""
    level, player = measurement.level, measurement.player
    solution = solve_level(level) if measurement.solve else None
    figures = solution_figures(solution) if solution else MeasuredFigures()
    if player:
        ranks = measurement.percentiles, measurement.step
        tally = confirming_games(level, player, measurement.games)
        figures |= game_figures(level, player, tally, *ranks, further_sample=measurement.confirm)
        if figures.get("ranks") == [] and solution and solution.verdict == "solved":
            figures["ranks"] = _ranks_from_par(level, solution, *ranks)
    return with_figures(level, figures), solution


def _ranks_from_par(
    level: Level, solution: Solution, percentiles: Sequence[float] | None, step: int
) -> list[int]:
    """Thresholds from the score of the win at par, for a level that the player never wins."""
    score = (make_replay(level, level.seed, solution.moves).result or {})["score"]
    return rank_thresholds([score], percentiles or (), step, least_winning_score(level))


def remeasure(
    levels: Iterable[Level],
    workers: Workers,
    progress: Progress = SILENT,
    player: str | Player | None = None,
) -> list[Level]:
    """Renew whichever figures each level has. `player` stands in for the one that a level names."""
    renewed = list(levels)
    chosen = None if player is None else load_player(player)
    due = {index: _due(level, chosen) for index, level in enumerate(renewed) if level.measured}
    progress.start("Measuring", len(due))
    for index, (level, solution) in zip(due, workers.map(take, due.values()), strict=True):
        renewed[index] = level
        if solution and solution.verdict != "solved":
            verdict = f"{solution.verdict}: {solution.reason}"
            progress.warn(printable(f"{level.name} no longer has a par. Its verdict is {verdict}"))
        progress.advance()
    return renewed


def _due(level: Level, player: Player | None) -> Measurement:
    """The measurement that gives the level the same kinds of figure as it has now."""
    had: dict[str, Any] = {key: it for key, it in figures_of(level).items() if it is not None}
    played = any(key in had for key in _GAME_KEYS)
    # A level that became unwinnable has only its hash left. It regains a par once it can be won.
    solve = any(key in had for key in _SOLUTION_KEYS) or not played
    if not played:
        return Measurement(level, solve)
    try:
        games = Whole(1, _MOST_GAMES).read(had.get("games", DEFAULT_GAMES))
        step = Whole(1, MAX_POINTS).read(had.get("rank_step", 1))
        player = player or _named_player(str(had.get("player", DEFAULT_PLAYER)))
        return Measurement(level, solve, player, games, _percentiles(had), step, "confirmed" in had)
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


def _percentiles(figures: dict[str, Any]) -> Sequence[float] | None:
    if isinstance(given := figures.get("rank_percentiles"), list):
        return [Number(0, 100).read(percentile) for percentile in given]
    ranks = len(figures.get("ranks", ()))
    if ranks == len(DEFAULT_PERCENTILES):
        return DEFAULT_PERCENTILES
    return [round(100 * rank / (ranks + 1), 2) for rank in range(1, ranks + 1)]
