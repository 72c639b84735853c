"""How well `calibrate` and then `funnel` do where people and bots differ on some levels.

The levels' true win rates are those of many bot games. Each trial draws from them a new audience,
and as many new bot games as each of the two commands would play.
"""

import argparse

import numpy as np
from scipy.special import expit, logit

from benchmarks.audiences import drawn_ladder, evidence_of, exported, play_through
from kaligen.balance.calibrate.audience import fitted_audience
from kaligen.balance.calibrate.method import fit_ladder, play_ladder
from kaligen.balance.calibrate.request import usual_games
from kaligen.balance.funnel.file import Audience
from kaligen.balance.funnel.members import QUIT, Members
from kaligen.balance.funnel.request import FunnelRequest
from kaligen.generate.loading import profile_source
from kaligen.measure.ladder import LOWER_RUNGS, Curves
from kaligen.workers import open_workers

AUDIENCE = Audience().with_settings({"boredom": 0.005})
DAYS = 30
CASES = {
    "Three harder": {},
    "Three harder, three easier": {"odd": [-2, -2.5, -3, 2, 2, 2]},
    "Three harder, and all others off by 0.3": {"spread": 0.3},
    "Three harder, 300 players": {"players": 300},
    "Three harder, many still playing": {"playing": True},
    "Three harder, no player column": {"pooled": True},
}


def quits(visits):
    return np.array([visit.shares()[0, QUIT] for visit in visits])


def forecast_quits(random, source, truth, audience):
    request = FunnelRequest(source, audience)
    sample = request.sample()
    each = zip(sample.samples, sample.rungs, sample.shared_out(request.games), strict=True)
    for bot, rung, games in each:
        bot.tally.levels["games"] = games
        bot.tally.levels["won"] = random.binomial(games, expit(truth.at([rung])[:, 0]))
    return quits(sample.visits(replicated=False))


def trial(
    random,
    source,
    truth,
    players=3000,
    odd=(-2, -2.5, -3),
    spread=0,
    playing=False,
    pooled=False,
):
    count = len(source)
    offsets, places = random.normal(0, spread, count), random.permutation(count)[: len(odd)]
    offsets[places] = odd

    def win_rates(level, skills):
        return expit(truth.at(skills)[level] + offsets[level])

    rows = play_through(random, AUDIENCE, players, count, win_rates)
    rows = exported(random, rows, DAYS if playing else 100 * DAYS)
    games = usual_games(rows[:, 2].sum(), count)
    ladder = drawn_ladder(random, expit(truth.at(LOWER_RUNGS)).T, games)
    found = fit_ladder(evidence_of(rows, source.levels(), pooled), ladder)
    audience, members = fitted_audience(found), Members.of(AUDIENCE)
    real = quits(members.visits(win_rates(n, members.skills_at(n))[None] for n in range(count)))
    misses = np.abs(forecast_quits(random, source, truth, audience) - real)
    named = found.levels.gaps.surprising
    return {
        "skill": abs(audience.skill.mean - AUDIENCE.skill.mean),
        "within": (misses <= np.maximum(0.02, real / 5)).all(),
        "miss": misses.max(),
        "named": named[places].sum(),
        "odd": len(odd),
        "wrong": (named & (np.abs(offsets) < 0.25)).sum(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--profile", default="normal")
    parser.add_argument("--levels", type=int, default=30)
    parser.add_argument("--games", type=int, default=1000, help="behind each true win rate")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    source = profile_source(arguments.profile, arguments.levels)
    with open_workers(arguments.jobs) as workers:
        rates = play_ladder(source.records(), arguments.games, 0, workers).win_rates
    truth = Curves(LOWER_RUNGS, logit((rates.T * arguments.games + 0.5) / (arguments.games + 1)))
    print(
        "| Audience | Error of the skill | Quits right on every level | Worst miss "
        "| Odd levels named | Named wrongly |\n" + "|---" * 6 + "|"
    )
    for name, case in CASES.items():
        random = np.random.RandomState(0)
        trials = [trial(random, source, truth, **case) for _ in range(arguments.trials)]
        got = {key: np.array([each[key] for each in trials]) for key in trials[0]}
        print(
            f"| {name} | {got['skill'].mean():.3f}, {got['skill'].max():.3f} "
            f"| {got['within'].sum()} of {len(trials)} "
            f"| {100 * got['miss'].max():.1f} | {got['named'].sum()} of {got['odd'].sum()} "
            f"| {got['wrong'].sum()} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
