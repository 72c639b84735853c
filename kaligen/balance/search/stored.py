"""Reading the figures that a level stores under `measured`, where a user may type anything."""

import hashlib
import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from kaligen.engine.level import Level
from kaligen.formats.expect import PLAYED
from kaligen.formats.measured import HeldFigure, figures_of
from kaligen.formats.values import tidy
from kaligen.measure.intervals import Estimate
from kaligen.players import Player
from kaligen.version import ENGINE_VERSION

CONFIDENCE = 0.99

# Figures that were typed by hand may not say who played, or how many games.
DEFAULT_PLAYER = "casual"
DEFAULT_GAMES = 4000
"""How many games to play when such figures are measured again."""
ASSUMED_GAMES = 1000
"""How many games such figures are taken to rest on when they are checked. It is fewer than
DEFAULT_GAMES, so that a win rate of unknown origin is allowed a wider margin."""

_PLACES = 10_000


class StatedRank(NamedTuple):
    number: int
    """It counts from 1."""
    threshold: float
    percentile: float | None
    above: float | None
    """The threshold before it, if that is another player's: this one may have been moved up."""


class StatedFigures(NamedTuple):
    """One player's figures that new games can check, with defaults for what the level omits."""

    player: str
    win_rate: float | None
    games: int
    ranks: Sequence[StatedRank]
    step: int
    held: Sequence[HeldFigure]


def stated_figures(level: Level) -> list[StatedFigures]:
    """Those of each player. Figures that do not say whose they are cannot be checked."""
    figures, held = figures_of(level), held_figures(level)
    # Without the hash, the figures were typed by a designer, whose ranks need not fit any player.
    is_measured = "content" in figures
    own = figures.get("player") or (DEFAULT_PLAYER if is_measured else "")
    ranks = _stated_ranks(level, own) if is_measured else []
    games, step = figures.get("games", 0), figures.get("rank_step", 0)
    stated = (
        StatedFigures(
            name,
            figures.get("win_rate") if name == own else None,
            int(games) if _is_within(games, 1, 2**53) else ASSUMED_GAMES,
            [rank for whose, rank in ranks if whose == name],
            int(step) if _is_within(step, 1, 2**53) else 1,
            [each for each in held if each["player"] == name],
        )
        for name in dict.fromkeys([own, *rank_players(level), *(it["player"] for it in held)])
    )
    return [it for it in stated if it.player and (it.win_rate is not None or it.ranks or it.held)]


def _stated_ranks(level: Level, own: str) -> list[tuple[str, StatedRank]]:
    figures = figures_of(level)
    ranks, given = figures.get("ranks") or (), figures.get("rank_percentiles")
    is_usable = isinstance(given, list) and all(_is_within(each, 0, 100) for each in given)
    percentiles = given if is_usable and len(given or ()) == len(ranks) else None
    names, stated = rank_players(level) or [own] * len(ranks), []
    for at, name in enumerate(names):
        above = ranks[at - 1] if set(names[:at]) - {name} else None
        percentile = percentiles[at] if percentiles else None
        stated.append((name, StatedRank(at + 1, ranks[at], percentile, above)))
    return stated


def _is_within(value: object, low: float, high: float) -> bool:
    return isinstance(value, int | float) and low <= value <= high


def rank_players(level: Level) -> list[str]:
    """Whose wins set each rank. It is empty if all were set by the level's own `player`."""
    figures = figures_of(level)
    names = figures.get("rank_players")
    is_usable = isinstance(names, list) and all(isinstance(name, str) for name in names)
    return names if names and is_usable and len(names) == len(figures.get("ranks") or ()) else []


def held_figures(level: Level) -> list[HeldFigure]:
    """The entries under `expect` that are whole."""
    entries = figures_of(level).get("expect")
    return list(filter(_is_whole, entries)) if isinstance(entries, list) else []


def _is_whole(held: Any) -> bool:
    if not (isinstance(held, dict) and held.keys() >= HeldFigure.__required_keys__):
        return False
    band = held["band"] if isinstance(held["band"], list) else []
    numbers = [held[key] for key in ("value", "low", "high") if held[key] is not None]
    return (
        isinstance(held["player"], str)
        and held["figure"] in PLAYED
        and len(band) == 2
        and all(_is_within(number, -(2**53), 2**53) for number in (*band, *numbers))
        and band[0] < band[1]
        and _is_within(held["games"], 1, 2**53)
    )


def rounded(estimate: Estimate) -> tuple[float, float | None, float | None]:
    """The figure and its interval as they are stored. The interval is rounded outwards."""
    value = tidy(round(estimate.value * _PLACES) / _PLACES)
    if estimate.low is None or estimate.high is None:
        return value, None, None
    low, high = math.floor(estimate.low * _PLACES), math.ceil(estimate.high * _PLACES)
    return value, tidy(low / _PLACES), tidy(high / _PLACES)


def player_hash(player: Player, level: Level) -> str:
    """A hash of the player and the engine's version. If it changes, so may the win rate."""
    facts = player.describe() | {"version": player.version_at(level)}
    text = json.dumps([facts, ENGINE_VERSION], sort_keys=True)
    return hashlib.sha256(text.encode("ascii")).hexdigest()[:12]
