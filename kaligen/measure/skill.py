"""A run's skill curve, and what decides its games, on a small sample of a source's levels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.records import LevelRecords
from kaligen.engine.seeds import Seed, seed_key
from kaligen.figures import Scope
from kaligen.formats.values import tidy
from kaligen.generate.sources import Source
from kaligen.measure.counting import won
from kaligen.measure.intervals import CONFIDENCE, Estimate, Floats, student_quantile
from kaligen.measure.ladder import LOWER_RUNGS, UPPER_RUNGS, bot_at
from kaligen.measure.trials import Trial, affordable, measure, play_all
from kaligen.players import Player, load_player, load_players
from kaligen.progress import Progress
from kaligen.workers import Workers

PURPOSE = "skill curve"
SKILLS = tuple(map(tidy, (*LOWER_RUNGS[::2], *UPPER_RUNGS)))
# The bottom of the dial hardly ever wins, and would make every game look like a test of skill.
SPLIT_PLAYERS = "novice,casual,greedy"
MOST_LEVELS = 100
# These numbers are for all levels together.
DIAL_GAMES = 2000
PLANNER_GAMES = 100
SPLIT_STREAMS = 1600
ATTEMPTS = 2
# A slow player gets the games that it can play in about this long.
DIAL_SECONDS = 1
SPLIT_SECONDS = 4

CAUSES = ("board", "spawn_luck", "player")

Shares = dict[str, Estimate]


@dataclass(frozen=True)
class SkillPoint:
    player: str
    skill: float | None
    """None for `planner`, which is beyond the dial."""
    win_rate: Estimate
    games: int = 0
    """How many games were played, on all levels together."""


@dataclass(frozen=True)
class SkillCurve:
    """Win rate against skill, and what decides whether a game is won."""

    levels: int
    games: int
    """How many games each skill played on each level. The slower players get fewer."""
    points: tuple[SkillPoint, ...]
    shares: Shares
    """The shares of the outcome's variance due to "board", "spawn_luck" and "player". They sum to
    1. It is empty if all games ended alike, and lacks "board" if there is only one level."""
    player_shares: dict[str, Shares] = field(default_factory=dict)
    """The same for each player alone, where "player" is only its own chance choices."""


def luck_share(shares: Shares) -> Estimate:
    """The share of one player's outcomes that the level does not decide."""
    if (board := shares.get("board")) is None:
        return Estimate(1)
    low, high = (None if bound is None else 1 - bound for bound in (board.high, board.low))
    return Estimate(1 - board.value, low, high, board.error)


def skill_curve(
    source: Source,
    seed: Seed,
    workers: Workers,
    progress: Progress,
    players: Sequence[Player] = (),
) -> SkillCurve:
    """The outcome is split for SPLIT_PLAYERS, and for any further `players`."""
    levels = min(len(source), MOST_LEVELS)
    picks = (n * len(source) // levels for n in range(levels))
    records = np.concatenate([source.records(index, index + 1) for index in picks])
    scope: Scope = source.scope if levels == len(source) else "population"
    # These are single trials, not a `LadderSample`, since the curve ends with `planner`.
    points = []
    for skill in (*SKILLS, None):
        player = load_player("planner") if skill is None else bot_at(skill)
        games = PLANNER_GAMES if skill is None else affordable(DIAL_GAMES, player, DIAL_SECONDS)
        trial = Trial(records, player, seed, PURPOSE, max(games // levels, 1))
        progress.start(f"Skill curve: {player.name}", trial.size)
        rate = measure(trial, workers, progress).estimate("win_rate", scope)
        points.append(SkillPoint(player.name, skill, rate, trial.size))

    split, fixed = load_players(SPLIT_PLAYERS), records["fixed_spawns"]
    wins = {
        name: _attempts(records, player, seed, workers, progress)
        for name, player in {each.name: each for each in (*split, *players)}.items()
    }
    streams = min(wins[player.name].shape[1] for player in split)
    together = np.stack([wins[player.name][:, :streams] for player in split], axis=-1)
    own = {name: split_outcome(each[..., np.newaxis], fixed) for name, each in wins.items()}
    shares = split_outcome(together, fixed)
    return SkillCurve(levels, DIAL_GAMES // levels, tuple(points), shares, own)


def _attempts(
    records: LevelRecords, player: Player, seed: Seed, workers: Workers, progress: Progress
) -> NDArray[np.bool_]:
    """Wins by [level, stream, attempt]: each level is tried twice on several streams of spawns."""
    games = affordable(SPLIT_STREAMS * ATTEMPTS, player, SPLIT_SECONDS)
    streams = max(games // ATTEMPTS // len(records), 2)
    dealt = np.repeat(records[:, np.newaxis], streams, axis=1)
    dealt["fixed_spawns"] = True
    for level in np.flatnonzero(~records["fixed_spawns"]).tolist():
        keys = (seed_key(seed, PURPOSE, level, stream) for stream in range(streams))
        dealt["seed"][level] = [key % 2**32 for key in keys]
    # A level with fixed spawns has one stream. Other game numbers give it other attempts.
    trials = (
        Trial(dealt[:, stream], player, seed, f"{PURPOSE} split", ATTEMPTS, stream * ATTEMPTS)
        for stream in range(streams)
    )
    progress.start(f"Luck: {player.name}", dealt.size * ATTEMPTS)
    return np.stack([won(rows) for rows in play_all(trials, workers, progress)], axis=1)


def split_outcome(won: NDArray[Any], fixed_spawns: NDArray[np.bool_]) -> dict[str, Estimate]:
    """The share of the outcome that each cause decides, from won[level, stream, attempt, player].

    It needs at least two streams and two attempts, and follows the law of total variance. The
    board's part is the variance of a player's win rate from level to level. Spawn luck's part is
    the variance from stream to stream on a level. The player's part is what remains. The parts are
    taken player by player, because a stream that suits one need not suit another.
    """
    attempts = won.transpose(0, 3, 1, 2).astype(np.float64)
    streams = attempts.mean(axis=3)
    rates = streams.mean(axis=2)
    # The square of a noisy rate is too large on average. A product of independent ones is not.
    level_squares = _mean_product(streams)
    stream_squares = _mean_product(attempts).mean(axis=2)
    stream_squares[fixed_spawns] = level_squares[fixed_spawns]
    terms = np.stack([rates, level_squares, stream_squares, rates**2], axis=1)

    levels = len(terms)
    parts = _parts(terms.sum(axis=0), levels)
    if parts.sum() < 1e-12:
        return {}
    shares = dict(zip(CAUSES, (parts / parts.sum()).tolist(), strict=True))
    if levels == 1:
        del shares["board"]
    if levels < 3:
        return {cause: Estimate(share) for cause, share in shares.items()}
    errors = _jackknife_errors(terms)
    t = student_quantile(CONFIDENCE, levels - 1)
    return {
        cause: Estimate(share, max(share - t * error, 0), min(share + t * error, 1), error)
        for (cause, share), error in zip(shares.items(), errors, strict=True)
    }


def _mean_product(rates: Floats) -> Floats:
    """The mean product of two different entries along the last axis."""
    count = rates.shape[-1]
    products: Floats = rates.sum(axis=-1) ** 2 - (rates**2).sum(axis=-1)
    products /= count * (count - 1)
    return products


def _parts(sums: Floats, levels: int) -> Floats:
    rate, level_square, stream_square, noisy_square = sums / levels
    square = (levels * rate**2 - noisy_square) / (levels - 1) if levels > 1 else level_square
    board, luck = (level_square - square).mean(), (stream_square - level_square).mean()
    return np.maximum([board, luck, (rate - stream_square).mean() + rate.var()], 0.0)


def _jackknife_errors(terms: Floats) -> list[float]:
    levels = len(terms)
    parts = np.array([_parts(others, levels - 1) for others in terms.sum(axis=0) - terms])
    shares = parts / np.maximum(parts.sum(axis=1, keepdims=True), 1e-12)
    return [math.sqrt((levels - 1) * variance) for variance in shares.var(axis=0)]
