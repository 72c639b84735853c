"""Win rate against skill, and what decides a game, on a small sample of a source's levels."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.records import LevelRecords
from kaligen.engine.seeds import Seed, seed_key
from kaligen.figures import Scope
from kaligen.generate.sources import Source
from kaligen.measure.counting import won
from kaligen.measure.intervals import CONFIDENCE, Estimate, Floats, student_quantile
from kaligen.measure.trials import Trial, measure, measure_all, play_all
from kaligen.players import Player, load_player, load_players
from kaligen.progress import Progress
from kaligen.workers import Workers

PURPOSE = "skill curve"
SKILLS = (0, 0.2, 0.4, 0.6, 0.8, 1)
# The bottom of the dial hardly ever wins, and would make every game look like a test of skill.
SPLIT_PLAYERS = "novice,casual,greedy"
MOST_LEVELS = 100
# Games on all levels together.
DIAL_GAMES = 2000
PLANNER_GAMES = 100
SPLIT_STREAMS = 1600
ATTEMPTS = 2

CAUSES = ("board", "spawn_luck", "player")


@dataclass(frozen=True)
class SkillPoint:
    player: str
    skill: float | None
    """None for `planner`, which is beyond the dial."""
    win_rate: Estimate
    games: int = 0
    """On all levels together."""


@dataclass(frozen=True)
class SkillCurve:
    """Win rate against skill, and what decides whether a game is won."""

    levels: int
    games: int
    """Per level and point of the dial. `planner` is slower, and plays fewer."""
    points: tuple[SkillPoint, ...]
    shares: dict[str, Estimate]
    """The shares of the outcome's variance due to "board", "spawn_luck" and "player". They sum to
    1. It is empty if all games ended alike, and lacks "board" if there is only one level."""


def skill_curve(source: Source, seed: Seed, workers: Workers, progress: Progress) -> SkillCurve:
    levels = min(len(source), MOST_LEVELS)
    picks = (n * len(source) // levels for n in range(levels))
    records = np.concatenate([source.records(index, index + 1) for index in picks])
    scope: Scope = source.scope if levels == len(source) else "population"
    dial = [load_player(f"skill={skill}", None) for skill in SKILLS]
    players = load_players(SPLIT_PLAYERS)
    games, streams = DIAL_GAMES // levels, SPLIT_STREAMS // levels

    progress.start("Skill curve", levels * (len(dial) * games + len(players) * streams * ATTEMPTS))
    trials = [Trial(records, player, seed, PURPOSE, games) for player in dial]
    tallies = list(measure_all(trials, workers, progress))
    shares = _split(records, players, streams, seed, workers, progress)

    planner = Trial(records, load_player("planner", None), seed, PURPOSE, PLANNER_GAMES // levels)
    progress.start("Skill curve: planner", planner.size)
    tallies.append(measure(planner, workers, progress))
    points = tuple(
        SkillPoint(trial.player.name, skill, tally.estimate("win_rate", scope), trial.size)
        for trial, skill, tally in zip([*trials, planner], [*SKILLS, None], tallies, strict=True)
    )
    return SkillCurve(levels, games, points, shares)


def _split(
    records: LevelRecords,
    players: list[Player],
    streams: int,
    seed: Seed,
    workers: Workers,
    progress: Progress,
) -> dict[str, Estimate]:
    """Every player tries each level twice on each of several streams of spawns."""
    fixed = records["fixed_spawns"]
    dealt = np.repeat(records[:, np.newaxis], streams, axis=1)
    dealt["fixed_spawns"] = True
    for level in np.flatnonzero(~fixed).tolist():
        keys = (seed_key(seed, PURPOSE, level, stream) for stream in range(streams))
        dealt["seed"][level] = [key % 2**32 for key in keys]
    # A level with fixed spawns has one stream. Other game numbers give it other attempts.
    trials = (
        Trial(dealt[:, stream], player, seed, f"{PURPOSE} split", ATTEMPTS, stream * ATTEMPTS)
        for stream in range(streams)
        for player in players
    )
    wins = np.array([won(rows) for rows in play_all(trials, workers, progress)])
    wins = wins.reshape(streams, len(players), len(records), ATTEMPTS)
    return split_outcome(wins.transpose(2, 0, 3, 1), fixed)


def split_outcome(won: NDArray[Any], fixed_spawns: NDArray[np.bool_]) -> dict[str, Estimate]:
    """The shares, from won[level, stream, attempt, player], with two streams and attempts or more.

    By the law of total variance: the board's part is the variance of a player's win rate from level
    to level, spawn luck's that from stream to stream on a level, and the player's is what remains.
    They are taken player by player, because a stream that suits one need not suit another.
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
