"""The figures that a level stores under `measured`, and renewing them after an edit."""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from kaligen.engine.level import MAX_POINTS, MAX_RANKS, Level
from kaligen.errors import InputError
from kaligen.formats.level_data import content_hash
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

Figures = dict[str, Any]

_PLACES = 10_000
_USUAL_GAMES = 4000
_MOST_GAMES = 1_000_000
_SOLUTION_KEYS = ("par", "optimal", "solution")
_GAME_KEYS = ("win_rate", "win_rate_low", "win_rate_high", "games", "ranks", "rank_percentiles")
_METHOD_KEYS = ("player", "player_hash", "rank_step", "confirmed", "content")


def solution_figures(solution: Solution) -> Figures:
    if solution.verdict != "solved":
        return {}
    return {"par": solution.par, "optimal": solution.optimal, "solution": " ".join(solution.moves)}


def confirming_games(level: Level, player: Player, games: int) -> Tally:
    """The games that accept or reject a candidate. They follow from its seed, and so repeat."""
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
) -> Figures:
    """A level's win rate and, with `percentiles`, its ranks in multiples of `step`.

    Its `confirming` games flatter a level that they picked, which a `further_sample` does not.
    """
    games = confirming.games
    tally = Trial([level], player, 0, "further", games).count() if further_sample else confirming
    low, high = win_rate_bounds(tally)
    figures = {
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
    return figures | ({"confirmed": list(win_rate_bounds(confirming))} if further_sample else {})


def player_hash(player: Player, level: Level) -> str:
    """Changes with anything but the level itself that can change a win rate on it."""
    facts = player.describe() | {"version": player.version_at(level.rules.spawn_rate)}
    text = json.dumps([facts, ENGINE_VERSION], sort_keys=True)
    return hashlib.sha256(text.encode("ascii")).hexdigest()[:12]


def with_figures(level: Level, figures: Mapping[str, Any]) -> Level:
    """The level with these figures in place of ours. Keys that a user added are kept."""
    ours = (*_SOLUTION_KEYS, *_GAME_KEYS, *_METHOD_KEYS)
    others = {key: value for key, value in (level.measured or {}).items() if key not in ours}
    return replace(level, measured={**figures, **others, "content": content_hash(level)})


def with_own_ranks(level: Level) -> Level:
    """Ranks under `measured` with no hash were written by hand, as the first format had to."""
    figures = level.measured or {}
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
    games: int = _USUAL_GAMES
    percentiles: Sequence[float] | None = None
    step: int = 1
    confirm: bool = False
    """Whether to play the games that accept or reject it too, as for a level that was picked."""


def take(measurement: Measurement) -> tuple[Level, Solution | None]:
    level, player = measurement.level, measurement.player
    solution = solve_level(level) if measurement.solve else None
    figures = solution_figures(solution) if solution else {}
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
    """A game needs thresholds even for a puzzle that the bot never solves."""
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
    had = {key: value for key, value in (level.measured or {}).items() if value is not None}
    played = any(key in had for key in _GAME_KEYS)
    # A level that lost its par keeps only its hash, and gets the par back once it is mended.
    solve = any(key in had for key in _SOLUTION_KEYS) or not played
    if not played:
        return Measurement(level, solve)
    try:
        games = Whole(1, _MOST_GAMES).read(had.get("games", _USUAL_GAMES))
        step = Whole(1, MAX_POINTS).read(had.get("rank_step", 1))
        player = player or _named_player(had)
        return Measurement(level, solve, player, games, _percentiles(had), step, "confirmed" in had)
    except ValueError as error:
        raise refusal(f"level {shown(level.name)}: measured: {error}") from None


def _named_player(figures: Figures) -> Player:
    name = str(figures.get("player", "casual"))
    advice = "Say with --player who is to play it"
    if ":" in name:
        raise InputError(f"the player {shown(name)} is code, which a level may not run. {advice}")
    try:
        return load_player(name)
    except InputError:
        raise InputError(f"the player {shown(name)} was not found. {advice}") from None


def _percentiles(figures: Figures) -> Sequence[float] | None:
    if isinstance(given := figures.get("rank_percentiles"), list):
        return [Number(0, 100).read(percentile) for percentile in given]
    ranks = len(figures.get("ranks", ()))
    if ranks == len(DEFAULT_PERCENTILES):
        return DEFAULT_PERCENTILES
    return [round(100 * rank / (ranks + 1), 2) for rank in range(1, ranks + 1)]
