"""How well `calibrate` recovers a known audience who retry until they win, and quit.

The levels' true win rates are those of many bot games at every twentieth of the dial. Each trial
draws from them a new audience, and as many new games for the fit as the command would play.
"""

import argparse

import numpy as np
from scipy.special import expit, logit

from benchmarks.audiences import drawn_ladder, evidence_of, play_through
from kaligen.balance.calibrate.method import fit_ladder, play_ladder
from kaligen.balance.calibrate.request import usual_games
from kaligen.balance.funnel.file import Audience
from kaligen.generate.loading import profile_source
from kaligen.workers import open_workers

FINE_SKILLS = [step / 20 for step in range(21)]
CASES = {
    "The default": (1000, {}),
    "Weak and impatient": (1000, {"skill.mean": 0.45, "patience.median": 4}),
    "Widely spread": (1000, {"skill.spread": 0.15}),
    "All alike": (1000, {"skill.spread": 0, "learning": 0}),
    "Quick to learn": (1000, {"skill.mean": 0.5, "learning": 0.004}),
    "100 players": (100, {}),
    "3,000 players": (3000, {}),
}


def trial(random, truth, audience, players):
    """The fitted mean and spread, and the pooled skill."""
    levels = truth.shape[1]

    def win_rates(level, skills):
        return expit(np.interp(skills, FINE_SKILLS, logit(truth[:, level].clip(1e-4, 1 - 1e-4))))

    rows = play_through(random, audience, players, levels, win_rates)
    games = usual_games(rows[:, 2].sum(), levels)
    found = fit_ladder(evidence_of(rows, [None] * levels), drawn_ladder(random, truth[::2], games))
    return found.population.mean, found.population.spread, found.pooled_skill


def cells(found, truth, digits=3):
    found = [each for each in found if each and each.low is not None]
    if not found:
        return "- | -"
    errors = np.abs([each.value - truth for each in found])
    covered = np.mean([each.low <= truth <= each.high for each in found])
    return f"{errors.mean():.{digits}f}, {errors.max():.{digits}f} | {covered:.0%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--profile", default="normal")
    parser.add_argument("--levels", type=int, default=20)
    parser.add_argument("--games", type=int, default=1000, help="behind each true win rate")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    records = profile_source(arguments.profile, arguments.levels).records()
    with open_workers(arguments.jobs) as workers:
        truth = play_ladder(records, arguments.games, 0, workers, skills=FINE_SKILLS).win_rates
    print(
        "| Audience | Mean's error: usual, worst | Covered | Spread's error | Covered "
        "| Pooled skill's bias |\n" + "|---" * 6 + "|"
    )
    random = np.random.RandomState(0)
    for name, (players, settings) in CASES.items():
        audience = Audience().with_settings(settings)
        trials = (trial(random, truth, audience, players) for _ in range(arguments.trials))
        means, spreads, pooled = zip(*trials, strict=True)
        bias = np.mean(pooled) - audience.skill.mean
        print(
            f"| {name} | {cells(means, audience.skill.mean)} "
            f"| {cells(spreads, audience.skill.spread)} "
            f"| {bias:+.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
