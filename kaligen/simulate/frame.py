"""Simulating from Python, into a pandas DataFrame."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kaligen.engine.game import Game, Snapshot, restored, snapshot_of
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.figures import COLUMN_NAMES
from kaligen.formats.limits import DEFAULT_COUNT
from kaligen.generate.loading import Playable, load_sources
from kaligen.generate.sources import Source
from kaligen.measure.counts import MAX_GAMES
from kaligen.measure.trials import Trial, play_all
from kaligen.options import AnyPath, Options, checked_number
from kaligen.players import Player
from kaligen.players.games import STATUSES, GameRows
from kaligen.simulate.request import DEFAULT_GAMES, DEFAULT_PLAYERS, PURPOSE, RunRequest
from kaligen.workers import open_workers


def simulate_games(
    source: Playable | Game,
    players: AnyPath | Iterable[AnyPath] = DEFAULT_PLAYERS,
    *,
    games: int = DEFAULT_GAMES,
    count: int = DEFAULT_COUNT,
    seed: Seed = 0,
    settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Play `games` games per level and player, and return the rows that games.csv would hold.

    `source` is what the command line takes (a built-in name or a path), a profile, or levels. From
    a profile, `count` levels are generated. Nothing is written, and all rows are held in memory.

    A `Game` is played on from its position, always with fresh spawns, and is left as it is. `score`
    and `moves` are then the whole game's, and the other columns count from the position on.
    `settings` change the rules for the rest of the game.
    """
    chosen = Options().players(players)
    games = checked_number("games", games, (1, MAX_GAMES))
    count = checked_number("count", count, (1, None)) or DEFAULT_COUNT
    start = None
    if isinstance(source, Game):
        start = snapshot_of(source)
        source = replace(source.level, spawns="fresh")
    sources = load_sources([source], count=count, seed=seed, settings=settings or {})
    if start:
        _check_can_go_on(sources[0].levels()[0], start)
    request = RunRequest(sources, chosen, games, seed)
    pairs = [(each, player) for each in request.sources for player in request.players]
    trials = (
        Trial(each.records(), player, seed, PURPOSE, games, names=each.names(), start=start)
        for each, player in pairs
    )
    with open_workers(jobs, scheduler) as workers:
        played = zip(pairs, play_all(trials, workers), strict=True)
        return pd.concat([_frame(*pair, rows) for pair, rows in played], ignore_index=True)


def _check_can_go_on(level: Level, start: Snapshot) -> None:
    """`level` has the settings applied, so a higher move limit lets a timed-out game go on."""
    if level.spawns != "fresh":
        raise InputError("settings: a Game is always played on with fresh spawns; take out spawns")
    game = restored(level, start)
    if game.status != "playing":
        limit = f", and max_moves is {level.rules.max_moves}" * (game.status == "timeout")
        raise InputError(
            f"the game is over ({game.status} at move {game.moves}{limit}), so it cannot be played "
            "on. Give an earlier position, or game.level to play from the start"
        )


def _frame(source: Source, player: Player, rows: GameRows) -> pd.DataFrame:
    levels, games = rows.shape
    flat = rows.ravel()
    return pd.DataFrame(
        {
            "source": source.name,
            "level": np.array(source.names(), object).repeat(games),
            "player": player.name,
            "game": np.tile(np.arange(games, dtype=np.int64), levels),
            "seed": flat["seed"].astype(np.int64),
            "status": np.array(STATUSES, object)[flat["status"]],
            **{name: flat[name].astype(np.int64) for name in COLUMN_NAMES},
        }
    )
