"""Fit the weights of greedy or planner, confirm them on fresh levels, and store them.

    python -m benchmarks.fit_players greedy --write

Afterwards raise PLAYERS_VERSION, and see that the built-in profiles still sit in their bands.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.workloads import PACKS, profile_like
from kaligen.engine.records import LevelRecords
from kaligen.engine.seeds import seed_key
from kaligen.engine.state import TIMEOUT, WON
from kaligen.formats.configs import configs_folder
from kaligen.formats.player import weights_text
from kaligen.formats.profile import Profile
from kaligen.generate import generate_records
from kaligen.players import Player, load_player
from kaligen.players.fitting import fit_weights
from kaligen.players.games import GameRows, play_games
from kaligen.players.policies import Weights
from kaligen.workers import Workers, open_workers

# `locked` sets the scale. The rest say what a player is after, not how it gets there.
UNFITTED = ("locked", "points", "linger", "win", "unlock", "group")

# The planner is fitted while it looks at less, which makes its games several times as cheap.
FITTING_EFFORT = (6, 3, 1)


class Training(NamedTuple):
    profiles: tuple[tuple[Profile, int], ...]  # each with its share of the games
    moves_per_win: int  # a win is worth this many moves saved, which keeps a player from dawdling
    unfitted: tuple[str, ...]

    def levels(self, seed: str, purpose: str, count: int) -> LevelRecords:
        shares = sum(share for _, share in self.profiles)
        return np.concatenate(
            [
                generate_records(profile, seed, 0, count * share // shares, f"{purpose} {index}")
                for index, (profile, share) in enumerate(self.profiles)
            ]
        )

    def merit(self, rows: GameRows) -> float:
        return float(np.mean(rows["status"] == WON) - rows["moves"].mean() / self.moves_per_win)


SMALL_BOARD = {"board__width": 6, "board__height": 6, "board__pieces": 8}
TRAINING = {
    # Most games are hard, where a choice matters. The odd ones keep the weights fit for any level.
    "greedy": Training(
        (
            (profile_like("heavy"), 8),
            (profile_like("medium"), 3),
            (profile_like("light"), 2),
            (profile_like("medium", spawn__rate=[0.1, 1]), 1),
            (profile_like("medium", spawn__rate=0, board__pieces=[24, 44]), 1),
            (profile_like("medium", knots__on_targets=True, knots__density=0.1), 2),
            (
                profile_like(
                    "medium", targets__shape="free", knots__density=0.16, spawn__rate=[1, 3]
                ),
                2,
            ),
            (profile_like("light", **SMALL_BOARD, targets__count=[2, 4]), 1),
        ),
        moves_per_win=150,
        unfitted=(*UNFITTED, "loss"),
    ),
    # Its games are dear, so all are spent where it wins about half and each tells the most.
    "planner": Training(
        ((profile_like("heavy", spawn__rate=[4, 5]), 1),),
        moves_per_win=1000,
        unfitted=(*UNFITTED, "shortage", "knot_work", "walled_in", "special_below"),
    ),
}


def play(levels: LevelRecords, key: int, player: Player) -> GameRows:
    return play_games(levels, player, key, 0, 1)


def fit(player: Player, options: argparse.Namespace, workers: Workers) -> Weights:
    training = TRAINING[player.name]

    def objective(candidates: Sequence[Weights], generation: int) -> list[float]:
        levels = training.levels(options.seed, f"fit {generation}", options.games)
        job = partial(play, levels, seed_key(options.seed, "fit"))
        players = (replace(player, weights=each, effort=FITTING_EFFORT) for each in candidates)
        merits = [training.merit(rows) for rows in workers.map(job, players)]
        print(f"generation {generation + 1}: mean merit {np.mean(merits):.4f}", flush=True)
        return merits

    names = [name for name in Weights._fields if name not in training.unfitted]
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
    training, count = TRAINING[before.name], options.confirm
    sets = {
        name: generate_records(profile_like(name), options.seed, 0, count, "confirm")
        for name in PACKS
    }
    sets["training mix"] = training.levels(options.seed, "confirm", count)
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
    return training.merit(new) > training.merit(old)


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
    before = replace(load_player(options.player), expert=None)
    with open_workers(options.jobs) as workers:
        after = before.with_weights(fit(before, options, workers))
        print(after.weights)
        if confirm(before, after, options, workers) and options.write:
            store(after)
            print("Stored.")


if __name__ == "__main__":
    main()
