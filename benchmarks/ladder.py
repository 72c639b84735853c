"""Each player's win rate and speed: on the packs, on levels like them, and on the profiles."""

import argparse
import time

import numpy as np

from benchmarks.workloads import CASES, PACKS, profile_like
from kaligen import load_levels, load_profile
from kaligen.engine.records import LevelRecords, encode_levels
from kaligen.engine.seeds import seed_key
from kaligen.engine.state import TIMEOUT, WON
from kaligen.formats.profile import PROFILE_NAMES
from kaligen.generate import generate_records
from kaligen.players import Player, load_player, load_players
from kaligen.players.games import GameRows, play_games
from kaligen.players.roster import BUILTIN_NAMES

KEY = seed_key(0, "ladder")


def timed(records: LevelRecords, player: Player, games: int) -> tuple[GameRows, float]:
    play_games(records[:1], player, KEY, 0, 1)  # compiles
    began = time.process_time()
    rows = play_games(records, player, KEY, 0, max(games // len(records), 1))
    return rows, rows.size / (time.process_time() - began)


def share(rows: GameRows, status: int) -> float:
    return float(np.mean(rows["status"] == status))


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_packs(games_of: dict[Player, int]) -> None:
    print_row("Player", *PACKS, "Most timeouts", "Moves on medium", "Games a second, at least")
    print_row("---", *["--:"] * (len(PACKS) + 3))
    packs = {name: encode_levels(load_levels(CASES / f"{name}.jsonl")) for name in PACKS}
    for player, games in games_of.items():
        fresh = {name: generate_records(profile_like(name), "ladder", 0, games) for name in PACKS}
        runs = {
            name: [timed(levels[name], player, games) for levels in (packs, fresh)]
            for name in PACKS
        }
        every = [run for pair in runs.values() for run in pair]
        print_row(
            f"`{player.name}`",
            *(
                f"{share(own, WON):.3f} ({share(like, WON):.3f})"
                for (own, _), (like, _) in runs.values()
            ),
            f"{max(share(rows, TIMEOUT) for rows, _ in every):.2%}",
            f"{runs['medium'][0][0]['moves'].mean():.0f}",
            f"{float(f'{min(pace for _, pace in every):.2g}'):,.0f}",
        )


def print_profiles(games: int) -> None:
    players = [load_player(name) for name in ("novice", "casual", "greedy", "expert")]
    print_row("Profile", *(f"`{player.name}`" for player in players))
    print_row("---", *["--:"] * len(players))
    for name in PROFILE_NAMES:
        levels = generate_records(load_profile(name), "ladder", 0, games)
        rates = (share(play_games(levels, player, KEY, 0, 1), WON) for player in players)
        print_row(f"`{name}`", *(f"{rate:.3f}" for rate in rates))


def print_still(games: int) -> None:
    levels = load_levels(CASES / "still.jsonl")
    records, pars = encode_levels(levels), np.array([level.meta["par"] for level in levels])
    limits = {"twice the par": 2 * pars, "the par": pars}
    print_row("Player", "Won", "Moves in a win", *(f"Won within {name}" for name in limits))
    print_row("---", *["--:"] * (2 + len(limits)))
    for player in load_players("novice,casual,greedy,expert,planner"):
        rows = play_games(records, player, KEY, 0, games)
        cells = [f"{share(rows, WON):.3f}", f"{rows['moves'][rows['status'] == WON].mean():.1f}"]
        for limit in limits.values():
            limited = records.copy()
            limited["rules"]["max_moves"] = limit
            cells.append(f"{share(play_games(limited, player, KEY, 0, games), WON):.3f}")
        print_row(f"`{player.name}`", *cells)


def print_dial(games: int) -> None:
    """Each is timed beside `greedy`, in turns, so that a busy machine slows both alike."""
    levels = generate_records(profile_like("heavy"), "ladder", 0, games)
    greedy = load_player("greedy")
    print_row("On levels like heavy", "Won", "Time for a game, against `greedy`'s")
    print_row("---", "--:", "--:")
    for player in load_players("greedy,skill=1.25,skill=1.5,skill=1.75,expert"):
        runs = [
            (timed(part, player, 1), timed(part, greedy, 1)) for part in np.array_split(levels, 5)
        ]
        rows = np.concatenate([own for (own, _), _ in runs])
        ratio = np.median([theirs / ours for (_, ours), (_, theirs) in runs])
        print_row(f"`{player.name}`", f"{share(rows, WON):.3f}", f"{ratio:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000, help="for each figure")
    parser.add_argument("--planner-games", type=int, default=1000)
    options = parser.parse_args()
    players = map(load_player, BUILTIN_NAMES)
    print_packs(
        {p: options.planner_games if p.method == "planner" else options.games for p in players}
    )
    print()
    print_profiles(options.games)
    print()
    print_dial(options.games)
    print()
    print_still(games=2)


if __name__ == "__main__":
    main()
