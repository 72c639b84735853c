"""Fit the weights of greedy or planner by CMA-ES, confirm them on fresh levels, and store them.

    python -m benchmarks.fit_players greedy --write

Afterwards raise PLAYERS_VERSION, and see that the built-in profiles still sit in their bands.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.workloads import PACKS, profile_like
from kaligen.builtin import configs_folder
from kaligen.engine.records import LevelRecords
from kaligen.engine.seeds import seed_key
from kaligen.engine.state import TIMEOUT, WON
from kaligen.formats.player import weights_text
from kaligen.generate import generate_records
from kaligen.players import Player, load_player
from kaligen.players.fitting import fit_weights
from kaligen.players.games import GameRows, play_games
from kaligen.players.styles import Weights
from kaligen.workers import Workers, open_workers

# A win is worth as much as this many moves saved. It keeps the players from dawdling.
MOVES_PER_WIN = 150

# `locked` sets the scale. The rest say what a player is after, not how it gets there.
UNFITTED = ("locked", "points", "linger", "win", "unlock", "group")
ONLY_FITTED_FOR = {"loss": "planner"}

# The planner is fitted while it looks at less, which makes its games four times as cheap.
FITTING_EFFORT = (6, 3, 1)

# Most games are hard, where a choice matters. The odd ones keep the weights fit for any level.
TRAINING = (
    (profile_like("heavy"), 8),
    (profile_like("medium"), 3),
    (profile_like("light"), 2),
    (profile_like("medium", spawn__rate=[0.1, 1]), 1),
    (profile_like("medium", spawn__rate=0, board__pieces=[24, 44]), 1),
    (profile_like("medium", knots__on_targets=True, knots__density=0.1), 2),
    (profile_like("medium", targets__shape="free", knots__density=0.16, spawn__rate=[1, 3]), 2),
    (
        profile_like(
            "light", board__width=6, board__height=6, board__pieces=8, targets__count=[2, 4]
        ),
        1,
    ),
)
SHARES = sum(share for _, share in TRAINING)


def training_levels(seed: str, purpose: str, count: int) -> LevelRecords:
    return np.concatenate(
        [
            generate_records(profile, seed, 0, count * share // SHARES, f"{purpose} {index}")
            for index, (profile, share) in enumerate(TRAINING)
        ]
    )


def play(levels: LevelRecords, key: int, player: Player) -> GameRows:
    return play_games(levels, player, key, 0, 1)


def merit(rows: GameRows) -> float:
    return float(np.mean(rows["status"] == WON) - rows["moves"].mean() / MOVES_PER_WIN)


def fit(player: Player, options: argparse.Namespace, workers: Workers) -> Weights:
    def objective(candidates: Sequence[Weights], generation: int) -> list[float]:
        levels = training_levels(options.seed, f"fit {generation}", options.games)
        job = partial(play, levels, seed_key(options.seed, "fit"))
        players = (replace(player, weights=each, effort=FITTING_EFFORT) for each in candidates)
        merits = [merit(rows) for rows in workers.map(job, players)]
        print(f"generation {generation + 1}: mean merit {np.mean(merits):.4f}", flush=True)
        return merits

    names = [
        name
        for name in Weights._fields
        if name not in UNFITTED and ONLY_FITTED_FOR.get(name, player.name) == player.name
    ]
    return fit_weights(
        player.weights,
        objective,
        names,
        seed=options.seed,
        generations=options.generations,
        population=options.population,
        boldness=options.boldness,
    )


def confirm(before: Player, after: Player, options: argparse.Namespace, workers: Workers) -> bool:
    """Whether the new weights do better on levels that played no part in the fit."""
    count = options.confirm
    sets = {
        name: generate_records(profile_like(name), options.seed, 0, count, "confirm")
        for name in PACKS
    }
    sets["training mix"] = training_levels(options.seed, "confirm", count)
    print("| Fresh levels | Won before | Won after | Moves before | Moves after | Timeouts |")
    print("|---|---|---|---|---|---|")
    for name, levels in sets.items():
        old, new = workers.map(
            partial(play, levels, seed_key(options.seed, "confirm")), (before, after)
        )
        wins = [f"{np.mean(rows['status'] == WON):.4f}" for rows in (old, new)]
        moves = [f"{rows['moves'].mean():.1f}" for rows in (old, new)]
        timeouts = f"{np.mean(new['status'] == TIMEOUT):.4f}"
        print(f"| {' | '.join([name, *wins, *moves, timeouts])} |")
    return merit(new) > merit(old)


def store(player: Player) -> None:
    path = configs_folder() / "players" / f"{player.name}.yaml"
    heading = path.read_text(encoding="utf-8").partition("\nweights:")[0]
    path.write_text(f"{heading}\n{weights_text(player.weights._asdict())}", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("player", choices=("greedy", "planner"))
    parser.add_argument("--generations", type=int, default=60)
    parser.add_argument("--population", type=int, default=24)
    parser.add_argument("--games", type=int, default=800, help="for each candidate")
    parser.add_argument("--confirm", type=int, default=10_000, help="games on each kind of level")
    parser.add_argument("--boldness", type=float, default=1, help="the size of the first steps")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--write", action="store_true", help="store the weights if they are better")
    options = parser.parse_args()
    before = load_player(options.player)
    with open_workers(options.jobs) as workers:
        after = before.with_weights(fit(before, options, workers))
        print(after.weights)
        if confirm(before, after, options, workers) and options.write:
            store(after)
            print("Stored.")


if __name__ == "__main__":
    main()
