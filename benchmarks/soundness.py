"""Whether the ladder of players ever runs backwards, over spawn rates, boards and odd levels.

Every player meets the same levels and spawns. A *reversal* is a weaker player winning more often
than a stronger one by more than chance allows, over all the comparisons together. It exits 1 if
there is one.
"""

import argparse
import sys
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy.stats import binom

from benchmarks.ladder import print_row
from benchmarks.workloads import profile_like
from kaligen.engine.records import LevelRecords
from kaligen.engine.seeds import seed_key
from kaligen.engine.state import WON
from kaligen.generate import generate_records
from kaligen.players import Player, load_players
from kaligen.players.games import play_games
from kaligen.wording import counted
from kaligen.workers import open_workers

KEY = seed_key(0, "soundness")
FALSE_ALARMS = 0.05
RATES = "0,0.1,0.5,1,1.5,1.9,2,3,4,6"
# By side: the targets, and the pieces at the start with and without spawns to follow.
BOARDS = {4: (1, 4, 9), 6: (2, 8, 22), 8: (3, 12, 36), 12: (5, 24, 70), 16: (8, 40, 110)}
KINDS = {
    "plain": {},
    "knots on targets": {"knots__on_targets": True, "knots__density": 0.1},
    "free shapes": {"targets__shape": "free", "knots__density": 0.12},
}
# The moves for each target square, from where few games are won to where no limit is tight.
LIMITS = "1.1,1.4,2,2.8,4"


class Cell(NamedTuple):
    side: int
    kind: str
    rate: float
    targets: int
    limit: float | None = None
    """In moves for each target square."""

    @property
    def title(self) -> str:
        limit = f", {self.limit:g} moves a square" if self.limit else ""
        return f"{self.kind}, {counted(self.targets, 'target')}{limit}"

    def levels(self, count: int) -> LevelRecords:
        _, few, many = BOARDS[self.side]
        settings = {
            "board__width": self.side,
            "board__height": self.side,
            # Where few will spawn, the pieces that the targets need must be there from the start.
            "board__pieces": many if self.rate < 1 else few,
            "targets__count": self.targets,
            "spawn__rate": self.rate,
            "max_moves": 300,
            **KINDS[self.kind],
        }
        levels = generate_records(profile_like("medium", **settings), 0, 0, count, "soundness")
        if self.limit:
            squares = np.count_nonzero(levels["asks"], axis=(1, 2))
            levels["rules"]["max_moves"] = np.ceil(squares * self.limit)
        return levels


def cells_on(side: int, rates: list[float], limits: list[float]) -> list[Cell]:
    """Limits are tried with fewer targets too, since tidying then takes more of the moves."""
    most = BOARDS[side][0]
    counts = sorted({1, (most + 1) // 2, most})
    return [
        *(Cell(side, kind, rate, most) for kind, rate in product(KINDS, rates)),
        *(Cell(side, "plain", rate, *each) for each in product(counts, limits) for rate in rates),
    ]


def wins(games_of: dict[Player, int], cell: Cell) -> list[np.ndarray]:
    """A large board gets fewer games, because each takes far longer."""
    counts = [max(games * 8**2 // max(cell.side, 8) ** 2, 1) for games in games_of.values()]
    levels = cell.levels(max(counts))
    return [
        play_games(levels[:count], player, KEY, 0, 1)["status"].ravel() == WON
        for player, count in zip(games_of, counts, strict=True)
    ]


def chance_of_lead(weaker: np.ndarray, stronger: np.ndarray) -> float:
    """Of so great a lead for the weaker if the two were equal, by the sign test."""
    shared = min(len(weaker), len(stronger))
    weaker, stronger = weaker[:shared], stronger[:shared]
    return float(binom.sf(np.sum(weaker & ~stronger) - 1, np.sum(weaker != stronger), 0.5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--players", default="novice,casual,greedy,expert,planner")
    parser.add_argument("--games", type=int, default=400, help="in each cell up to 8x8")
    parser.add_argument("--planner-games", type=int, default=40)
    parser.add_argument("--rates", default=RATES)
    parser.add_argument("--sides", default=",".join(map(str, BOARDS)))
    parser.add_argument("--limits", default=LIMITS, help="in moves for each target square")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    players = load_players(options.players)
    games_of = {
        p: options.planner_games if p.method == "planner" else options.games for p in players
    }
    rates, limits = ([*map(float, text.split(","))] for text in (options.rates, options.limits))
    sides = map(int, options.sides.split(","))
    cells = [cell for side in sides for cell in cells_on(side, rates, limits)]
    pairs = list(combinations(range(len(players)), 2))
    threshold = FALSE_ALARMS / max(len(cells) * len(pairs), 1)

    print_row("Board", "Levels", "Spawn rate", *(f"`{p.name}`" for p in players), "Reversals")
    print_row("---", "---", *["--:"] * (len(players) + 1), "---")
    found = 0
    with open_workers(options.jobs) as workers:
        for cell, won in zip(cells, workers.map(partial(wins, games_of), cells), strict=True):
            reversals = [
                (players[low], players[high])
                for low, high in pairs
                if chance_of_lead(won[low], won[high]) < threshold
            ]
            found += len(reversals)
            print_row(
                f"{cell.side}x{cell.side}",
                cell.title,
                f"{cell.rate:g}",
                *(f"{each.mean():.3f}" for each in won),
                ", ".join(f"{low.name} > {high.name}" for low, high in reversals),
            )
    print(f"\n{found} reversals in {len(cells)} cells.")
    sys.exit(found > 0)


if __name__ == "__main__":
    main()
