"""Fit the costs that order the solver's beam, and how many moves of each sort it tries.

    python -m benchmarks.solver_costs [--generations 30]

It prints the new values for `Costs` and `Breadth`, and compares them with the present ones on
fresh levels. They change which win is found, so raise SOLVER_VERSION with them.
"""

import argparse
import math
from statistics import fmean

import numpy as np
from cmaes import CMA

from benchmarks.workloads import profile_like
from kaligen.engine.game import Game, full_state
from kaligen.engine.jit.bits import NARROW
from kaligen.generate import generate_levels
from kaligen.solve.beam import Beam, beam_search
from kaligen.solve.candidates import Breadth
from kaligen.solve.estimate import Costs

PROFILES = [
    profile_like("light"),
    profile_like("medium"),
    profile_like("heavy"),
    profile_like("heavy", spawn__rate=7),
    profile_like("heavy", targets__count=7),
    profile_like("heavy", knots__density=0.25),
    profile_like("medium", knots__on_targets=True, knots__density=0.1),
    profile_like("light", spawn__rate=0.4),
    profile_like("light", board__width=5, board__height=5, board__pieces=6),
    profile_like("medium", spawn__rate=0, board__pieces=38),
]
BEAM = Beam(kept=6, most_moves=40, patience=12, nodes=10**6)
# Twice the nodes shorten a win by about 3%, so that is what they may cost.
NODE_PRICE = 0.045


def states(count, seed):
    levels = (level for profile in PROFILES for level in generate_levels(profile, count, seed))
    return [full_state(Game(level)) for level in levels]


def measure(games, costs, breadth):
    """The loss, the share won, and the mean nodes. No win counts as a very long one."""
    found = [beam_search(NARROW, game, BEAM, breadth, costs) for game in games]
    loss = fmean(
        math.log(len(win or ()) or 1.5 * BEAM.most_moves) + NODE_PRICE * math.log(nodes + 1)
        for win, nodes in found
    )
    return loss, fmean(bool(win) for win, _ in found), fmean(nodes for _, nodes in found)


def values_at(point):
    """Each value but the first is scaled by the exponential of a coordinate."""
    present = np.array([*Costs()[1:], *Breadth()])
    values = np.maximum(1, np.rint(present * np.exp(point))).astype(int).tolist()
    split = len(Costs()) - 1
    return Costs(Costs().unfilled, *values[:split]), Breadth(*values[split:])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=30)
    parser.add_argument("--levels", type=int, default=12, help="of each profile, in a generation")
    arguments = parser.parse_args()
    search = CMA(np.zeros(len(Costs()) - 1 + len(Breadth())), 0.5, seed=1, population_size=16)
    for generation in range(arguments.generations):
        games = states(arguments.levels, f"fit-{generation}")
        points = [search.ask() for _ in range(search.population_size)]
        search.tell([(point, measure(games, *values_at(point))[0]) for point in points])
    fitted = values_at(search.mean)
    print(*fitted, sep="\n")
    fresh = states(8 * arguments.levels, "confirm")
    print("\n| Values | Loss | Won | Nodes |\n|---|--:|--:|--:|")
    for name, values in (("present", (Costs(), Breadth())), ("fitted", fitted)):
        print("| {} | {:.3f} | {:.3f} | {:,.0f} |".format(name, *measure(fresh, *values)))


if __name__ == "__main__":
    main()
