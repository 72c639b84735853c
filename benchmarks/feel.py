"""How well the figures of feel follow the chance of winning that rollouts give along a game.

Each game is replayed, and the same player plays on from every position of it. A loss's *dead moves*
are those made after its chance last stood at LIVE. A win is a *comeback* if its chance ever stood
below DOUBT. Each figure is set against these, beside simple rivals.
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.ladder import print_row
from kaligen import Game, load_profile
from kaligen.engine.records import LevelRecords, decode_level
from kaligen.engine.seeds import seed_key
from kaligen.engine.state import WON
from kaligen.figures import NEAR_MISS_SQUARES
from kaligen.generate import generate_records
from kaligen.players import Player, load_player
from kaligen.players.games import play_games, record_game
from kaligen.players.playouts import play_on
from kaligen.workers import open_workers

KEY, ROLLOUT_KEY = seed_key(0, "feel"), seed_key(0, "feel", "rollouts")
LIVE, DOUBT = 0.1, 0.25
# A level needs this many wins, or losses, to be compared with others.
FEWEST_GAMES = 5
KINDS = {
    "crowding": [("normal", {}), ("hard", {})],
    "the limit": [("normal", {"spawn.rate": 1.5, "max_moves": limit}) for limit in (18, 24)],
}


class Course(NamedTuple):
    """One game. Each array has an item for the start, and one for each action."""

    row: np.void
    moves: np.ndarray
    chance: np.ndarray

    def dead_moves(self) -> int:
        live = np.flatnonzero(self.chance[:-1] >= LIVE)
        return int(self.moves[-1] - self.moves[live[-1] + 1 if len(live) else 0])


Measure = Callable[[Course], float]
# In each, the first is what the rollouts say, and the others are set against it.
LOSSES: dict[str, Measure] = {
    "truth": Course.dead_moves,
    "`mean_drag`": lambda game: game.row["drag"],
    "All the moves of a loss": lambda game: game.row["moves"],
    "Losses that are no near miss": lambda game: game.row["squares_left"] > NEAR_MISS_SQUARES,
    "`mean_loss_squares_left`": lambda game: game.row["squares_left"],
}
WINS: dict[str, Measure] = {
    "truth": lambda game: game.chance[:-1].min() < DOUBT,
    "`close_win_rate`": lambda game: game.row["close"],
    "`tense_win_rate`": lambda game: game.row["tense"],
    "`mean_win_moves`": lambda game: game.row["moves"],
}


def course_of(level: LevelRecords, player: Player, row: np.void, game: int, tries: int) -> Course:
    seed, actions = record_game(level, player, KEY, game)
    positions = [Game(decode_level(level[0]), seed)]
    for action in actions:
        positions.append(positions[-1].copy())
        positions[-1].play(action)
    chance = play_on(positions, player, ROLLOUT_KEY + game, tries) / tries
    return Course(row, np.array([each.moves for each in positions]), chance)


def study(player: Player, games: int, tries: int, level: LevelRecords) -> list[dict[str, float]]:
    found = []
    for game, row in enumerate(play_games(level, player, KEY, 0, games)[0]):
        course, won = course_of(level, player, row, game, tries), row["status"] == WON
        measures = {name: float(of(course)) for name, of in (WINS if won else LOSSES).items()}
        found.append({"level": int(level["seed"][0]), "won": won, **measures})
    return found


def following(games: pd.DataFrame, name: str) -> list[str]:
    """Spearman's correlation with the truth: over games, and over the levels' means."""
    by_level = games.groupby("level")[[name, "truth"]]
    means = by_level.mean()[by_level.size() >= FEWEST_GAMES]
    return [f"{each[name].corr(each['truth'], 'spearman'):.2f}" for each in (games, means)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--player", default="casual")
    parser.add_argument("--levels", type=int, default=20, help="of each of four profiles")
    parser.add_argument("--games", type=int, default=30, help="on each level")
    parser.add_argument("--rollouts", type=int, default=30, help="from each position")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    work = partial(study, load_player(options.player), options.games, options.rollouts)
    tables = {}
    with open_workers(options.jobs) as workers:
        for kind, profiles in KINDS.items():
            levels = [
                generate_records(load_profile(name).with_settings(own), f"{name} {own}", index, 1)
                for name, own in profiles
                for index in range(options.levels)
            ]
            tables[kind] = pd.DataFrame(it for each in workers.map(work, levels) for it in each)
    for won, (truth, measures) in enumerate({"dead moves": LOSSES, "comebacks": WINS}.items()):
        chosen = {kind: table[table["won"] == won] for kind, table in tables.items()}
        columns = [f"Lost by {kind}: {over}" for kind in chosen for over in ("games", "levels")]
        print_row(f"Against {truth}", *columns)
        print_row("---", *["--:"] * len(columns))
        for name in list(measures)[1:]:
            print_row(name, *(it for games in chosen.values() for it in following(games, name)))
        for kind, games in chosen.items():
            means = games[list(measures)[:2]].mean()
            print(f"\n{kind}: {len(games):,} games; means {means.iloc[0]:.2f}, {means.iloc[1]:.2f}")
        print()


if __name__ == "__main__":
    main()
