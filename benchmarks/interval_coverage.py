"""How often the 95% interval of a win rate holds the truth, on levels whose rates are known.

python -m benchmarks.interval_coverage [--trials N] [--cases] [--precision P]
"""

import argparse
from functools import cache
from itertools import product

import numpy as np
from scipy import optimize, special

from kaligen.measure.intervals import estimate_rate
from kaligen.measure.precision import Pilot, RunCosts, Sizes, pick_sizes


def beta(share):
    """Levels that account for this share of the variance of a game's outcome."""

    def draw(rng, rate, shape):
        size = 1 / share - 1
        return rng.beta(rate * size, (1 - rate) * size, shape)

    return draw


def log_odds(deviation):
    """Levels whose log odds are normal: near 0 or 1 that is a long tail on one side."""

    @cache
    def centre(rate):
        points, weights = np.polynomial.hermite_e.hermegauss(80)

        def excess(middle):
            return np.average(special.expit(middle + deviation * points), weights=weights) - rate

        return optimize.brentq(excess, -60, 60)

    return lambda rng, rate, shape: special.expit(rng.normal(centre(rate), deviation, shape))


SPREADS = {
    "all alike": lambda rng, rate, shape: np.full(shape, float(rate)),
    "narrow": beta(0.03),
    "moderate": beta(0.15),
    "wide": beta(0.33),
    "U-shaped": beta(0.6),
    "nearly all or nothing": beta(0.9),
    "skewed": log_odds(1),
    "very skewed": log_odds(2),
}

MIDDLE = (0.1, 0.15, 0.3, 0.5, 0.9)
EXTREME = (0.002, 0.01, 0.03, 0.07, 0.97)
# A name, the scope, and the levels, games a level and rates that it crosses with every spread.
REGIONS = [
    ("30 levels, rates 0.1 to 0.9", "population", (30,), (5, 20, 200), MIDDLE),
    ("50 or 100 levels, rates 0.1 to 0.9", "population", (50, 100), (5, 100), (0.1, 0.5)),
    ("one game on 30 to 1,000 levels", "population", (30, 100, 1000), (1,), (0.1, 0.3, 0.5)),
    ("2 to 20 levels", "population", (2, 5, 20), (1, 10, 200), (0.02, 0.15, 0.5)),
    ("rates under 0.1 or over 0.9", "population", (30, 200), (1, 10, 200), EXTREME),
    ("a pack of 30, rates 0.1 to 0.9", "these_levels", (30,), (20, 200), (0.1, 0.5)),
    ("a pack of 1 to 5", "these_levels", (1, 5), (2, 10, 200), (0.02, 0.15, 0.5)),
]


def coverage(scope, spread, levels, games, rate, trials, rng):
    """The share of trials covered. A pack's truth is the mean rate of the levels that it has."""
    rates = SPREADS[spread](rng, rate, (trials, levels))
    truths = np.full(trials, rate) if scope == "population" else rates.mean(axis=1)
    estimates = (estimate_rate(wins, games, scope) for wins in rng.binomial(games, rates))
    return np.mean([e.low <= truth <= e.high for e, truth in zip(estimates, truths, strict=True)])


def sized_run(scope, spread, rate, precision, costs, rng):
    """One run sized by `--precision`: whether it covers, and its reach."""
    pack = SPREADS[spread](rng, rate, 30)
    pilot_wins = np.zeros(0 if scope == "population" else len(pack), int)

    def play(levels, games):
        nonlocal pilot_wins
        if scope == "population":
            rates = SPREADS[spread](rng, rate, levels - len(pilot_wins))
            pilot_wins = np.append(pilot_wins, rng.binomial(games, rates))
        else:
            pilot_wins = pilot_wins + rng.binomial(games - pilot.size // levels, pack)
        return [pilot_wins]

    pilot = Pilot(scope, None if scope == "population" else len(pack), play)
    (levels,), games = pick_sizes([pilot], precision, costs, Sizes((10**6,), 10**9))
    rates = SPREADS[spread](rng, rate, levels) if scope == "population" else pack
    found = estimate_rate(rng.binomial(games, rates), games, scope)
    truth = rate if scope == "population" else pack.mean()
    return found.low <= truth <= found.high, found.reach


def report_precision(precision, trials, rng):
    print("| Source | Runs | Covered | Within the precision | Mean reach |")
    print("|---|--:|--:|--:|--:|")
    for name, scope, costs in (
        ("A profile", "population", RunCosts(1, 10)),
        ("A profile, with no solving", "population", RunCosts(1, 0.6)),
        ("A pack of 30", "these_levels", RunCosts(1, 10)),
    ):
        runs = np.array(
            [
                [sized_run(scope, spread, rate, precision, costs, rng) for _ in range(trials)]
                for spread, rate in product(SPREADS, (0.5, 0.85, 0.99))
            ]
        )
        covered, reaches = runs[..., 0], runs[..., 1]
        print(
            f"| {name} | {covered.size:,} | {covered.mean():.1%} "
            f"| {(reaches <= precision).mean():.1%} | {100 * reaches.mean():.2f} points |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000, help="for each case")
    parser.add_argument("--cases", action="store_true", help="also list the cases off 93 to 97%%")
    parser.add_argument("--precision", type=float, help="check runs that are sized for it instead")
    arguments = parser.parse_args()
    rng, outside = np.random.default_rng(1), []
    if arguments.precision:
        report_precision(arguments.precision, arguments.trials, rng)
        return
    print("| Region | Cases | Lowest | Mean | Highest |\n|---|--:|--:|--:|--:|")
    for name, scope, *axes in REGIONS:
        found = {
            case: coverage(scope, *case, arguments.trials, rng) for case in product(SPREADS, *axes)
        }
        shares = list(found.values())
        figures = " | ".join(f"{f(shares):.1%}" for f in (min, np.mean, max))
        print(f"| {name} | {len(shares)} | {figures} |", flush=True)
        outside += [(name, *pair) for pair in found.items() if not 0.93 <= pair[1] <= 0.97]
    print(
        f"\n{arguments.trials:,} trials a case: each is good to about "
        f"{2 * (0.95 * 0.05 / arguments.trials) ** 0.5:.1%} either way."
    )
    if arguments.cases:
        for name, case, share in outside:
            print(f"{name}: spread, levels, games, rate = {case}: {share:.1%}")


if __name__ == "__main__":
    main()
