"""How much of the variance in winning is due to the board, to spawn luck and to the player."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.measure.intervals import CONFIDENCE, Estimate, Floats, student_quantile

CAUSES = ("board", "spawn_luck", "player")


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
