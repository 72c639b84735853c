"""How well `calibrate` finds patience and boredom. It needs no bots, so win rates are made up."""

import argparse

import numpy as np
from scipy.special import expit

from benchmarks.audiences import exported, histories_of, play_through
from benchmarks.population import cells
from kaligen.balance.calibrate.leaving import Leaving, fit_boredom
from kaligen.balance.calibrate.patience import fit_patience
from kaligen.balance.funnel.file import Audience

LEVELS, BOREDOM = 20, 0.005
# The players, their median patience, the days over which they arrive, and whether there are dates.
CASES = {
    "100 players": (100, 8, 3000, True),
    "100 players with a patience of 4": (100, 4, 3000, True),
    "300 players": (300, 8, 3000, True),
    "1,000 players": (1000, 8, 3000, True),
    "3,000 players, many still playing": (3000, 8, 20, True),
    "The same with no dates": (3000, 8, 20, False),
}


def trial(random, players, median, days, dates):
    audience = Audience().with_settings({"patience.median": median, "boredom": BOREDOM})
    heights = random.normal(1, 0.9, LEVELS)

    def win_rates(level, skills):
        return expit(8.6 * (skills - audience.skill.mean) + heights[level])

    rows = exported(random, play_through(random, audience, players, LEVELS, win_rates), days)
    histories = histories_of(rows if dates else rows[:, :4], LEVELS)
    leaving = Leaving.of(histories)
    patience = fit_patience(histories, leaving)
    return patience and patience.median, fit_boredom(histories, leaving)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    trials, random = parser.parse_args().trials, np.random.RandomState(0)
    print("| Audience | Patience given | Error | Covered | Error of boredom | Covered |")
    print("|---" * 6 + "|")
    for name, case in CASES.items():
        patience, boredom = zip(*(trial(random, *case) for _ in range(trials)), strict=True)
        print(
            f"| {name} | {sum(map(bool, patience))} of {trials} | {cells(patience, case[1], 1)} "
            f"| {cells(boredom, BOREDOM, 4)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
