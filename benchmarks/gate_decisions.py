"""How often the gate's decision code errs, on games resampled from real runs.

A run's games stand for the truth, so a shift can be made exact. For a win rate, the outcomes of a
harder profile replace some of them; scores and lengths are moved alike in every game. Each trial
records a baseline anew.
"""

import argparse
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from kaligen.balance.gate.claims import Matchup, drift_claim
from kaligen.balance.gate.file import Tolerance, load_gate
from kaligen.balance.gate.recording import LEAST_LIMIT, TrackedFigure, record
from kaligen.balance.gate.request import check_request
from kaligen.balance.gate.rounds import games_in, settle, verdict_of
from kaligen.balance.gate.sampler import worst_cases
from kaligen.balance.gate.statistics import Observations, stored_statistic
from kaligen.engine.state import STUCK, WON
from kaligen.figures import PERCENTILES
from kaligen.formats.configs import configs_folder
from kaligen.generate import generate_levels
from kaligen.generate.sources import StoredSource
from kaligen.measure.counting import count_games, won
from kaligen.measure.tally import Tally
from kaligen.measure.trials import FreshLevels, Trial, play_rows
from kaligen.workers import open_workers

SHIFTS = {"nothing changed": 0, "twice the tolerance": 2, "exactly the tolerance": 1}
PACK_LEVELS = 100
PACK = "pack"


@dataclass
class Case:
    """A gate, and the figure of it that is shifted."""

    name: str
    aims: list[TrackedFigure]
    shifted: TrackedFigure
    trials: int
    claims: tuple = ()


class Runs:
    """Real games by cell, each played once."""

    def __init__(self, request, games, workers):
        self.request, self.games, self.workers, self.played = request, games, workers, {}

    def of(self, matchup, harder=False):
        if (matchup, harder) not in self.played:
            self.played[matchup, harder] = self._play(matchup, harder)
        return self.played[matchup, harder]

    def _play(self, matchup, harder):
        source, player = self.request.sources[matchup.source], self.request.players[matchup.player]
        if not (profile := source.profile):
            trial = Trial(source.records(), player, 0, "benchmark", 2 * self.games // len(source))
            return play_rows(trial, self.workers)
        if harder:
            profile = profile.with_settings({"spawn.rate": profile.spawn.rate.high + 1.5})
        trial = Trial(FreshLevels(profile, self.games), player, 0, "benchmark")
        return play_rows(trial, self.workers).reshape(1, -1)

    def shifted(self, aim, tolerances):
        """The cell's games, with the aim's figure moved by exactly that many tolerances."""
        games = self.of(aim.matchup).copy()
        if aim.figure in (*PERCENTILES, "mean_score"):
            games["score"] -= round(tolerances * aim.tolerance.amount)
            return games
        if aim.figure == "mean_moves":
            extra = tolerances * aim.tolerance.around(games["moves"].mean())
            games["moves"] += np.diff(np.floor(extra * np.arange(games.size + 1))).astype(np.int64)
            return games
        row = aim.level or 0
        wins = won(games)[row]
        other = 0 * wins if aim.level is not None else won(self.of(aim.matchup, True))[0]
        wanted = tolerances * aim.tolerance.around(wins.mean())
        moved = np.abs(np.cumsum(other.astype(np.int64) - wins)) / len(wins)
        replaced = int(np.argmin(np.abs(moved - wanted))) + 1
        assert abs(moved[replaced - 1] - wanted) < 0.005 * wanted, f"cannot shift {aim} that far"
        games["status"][row, :replaced] = np.where(other[:replaced], WON, STUCK)
        return games


def resampler(pools, samples, random):
    def play(requests):
        for matchup, levels, games in requests:
            pool = pools[matchup]
            picks = random.integers(0, pool.shape[1], (len(levels), games))
            picks += pool.shape[1] * levels[:, None]
            samples[matchup].tally.add(count_games(pool.ravel().take(picks)), levels)

    return play


def no_games(worst):
    return {
        matchup: Observations(Tally.empty(len(cases["score"])), cases)
        for matchup, cases in worst.items()
    }


def run_case(case, runs, budget, random):
    matchups = list(dict.fromkeys(aim.matchup for aim in case.aims))
    worst = {matchup: worst_cases(runs.request.sources[matchup.source]) for matchup in matchups}
    same = {matchup: runs.of(matchup) for matchup in matchups}
    worlds = {
        row: same | {case.shifted.matchup: runs.shifted(case.shifted, shift)} if shift else same
        for row, shift in SHIFTS.items()
    }
    verdicts, games = {row: Counter() for row in SHIFTS}, Counter()
    for _ in range(case.trials):
        baseline = no_games(worst)
        record(case.aims, baseline, resampler(same, baseline, random), LEAST_LIMIT)
        claims = [*(claim_for(aim, baseline) for aim in case.aims), *case.claims]
        for row, world in worlds.items():
            samples = no_games(worst)
            # A shift could also break a band, and be failed for that instead.
            judged = claims[: len(case.aims)] if SHIFTS[row] else claims
            checks = settle(judged, samples, resampler(world, samples, random), budget)
            verdicts[row][verdict_of(checks)] += 1
            games[row] += games_in(samples)
    for row, counts in verdicts.items():
        shares = (f"{counts[v] / case.trials:.2%}" for v in ("pass", "fail", "inconclusive"))
        cells = [case.name, row, f"{case.trials:,}", *shares, f"{games[row] // case.trials:,}"]
        print(f"| {' | '.join(cells)} |", flush=True)


def claim_for(aim, baseline):
    statistic = baseline[aim.matchup].statistic(aim.figure, aim.level)
    stored = stored_statistic(aim.figure, statistic.value, statistic.error, statistic.games)
    return drift_claim(aim.matchup, aim.figure, aim.tolerance, stored, aim.level)


def cases(request, runs, trials):
    tolerances = request.gate.tolerances
    matchups = [
        matchup for key in request.sources if key != PACK for matchup in request.drift_matchups(key)
    ]
    ours = [TrackedFigure(matchup, *each) for matchup in matchups for each in tolerances.items()]
    casual, greedy = Matchup("normal.yaml", "casual"), Matchup("normal.yaml", "greedy")
    win_rate = TrackedFigure(casual, "win_rate", tolerances["win_rate"])
    yield Case("our gate", ours, win_rate, trials, tuple(request.claims))
    alone = {
        "a win rate near 100%": win_rate._replace(matchup=greedy),
        "mean score": TrackedFigure(casual, "mean_score", tolerances["mean_score"]),
        "mean moves, relative": TrackedFigure(greedy, "mean_moves", tolerances["mean_moves"]),
        "median score": TrackedFigure(casual, "score_p50", Tolerance(300)),
    }
    fewer = max(trials // 5, 1)
    yield from (Case(name, [aim], aim, fewer) for name, aim in alone.items())
    pack = Matchup(PACK, "casual")
    levels = [
        TrackedFigure(pack, "win_rate", Tolerance(0.15), level) for level in range(PACK_LEVELS)
    ]
    broken = int(np.argmin(np.abs(won(runs.of(pack)).mean(axis=1) - 0.65)))
    aims = [win_rate._replace(matchup=pack), *levels]
    yield Case("one level of 100", aims, levels[broken], fewer)


def pack_of(profile):
    """Every other level has fixed spawns."""
    levels = generate_levels(profile, PACK_LEVELS)
    levels[::2] = [replace(level, spawns="fixed") for level in levels[::2]]
    return StoredSource(name=PACK, stored=tuple(levels))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300)
    parser.add_argument("--games", type=int, default=30_000, help="in each real run")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--only", default="", help="the gates with this in their name")
    arguments = parser.parse_args()
    request = check_request(load_gate(configs_folder() / "balance.yaml"))
    request.sources[PACK] = pack_of(request.sources["normal.yaml"].profile)
    print("| Gate | True shift | Trials | Pass | Fail | Inconclusive | Mean games |")
    print("|---|---|---:|---:|---:|---:|---:|")
    with open_workers(arguments.jobs) as workers:
        runs = Runs(request, arguments.games, workers)
        for case in cases(request, runs, arguments.trials):
            if arguments.only in case.name:
                run_case(case, runs, request.gate.written.budget, np.random.default_rng(0))


if __name__ == "__main__":
    main()
