"""How the shipped campaign feels, on games that played no part in building it.

    python -m benchmarks.campaign_feel [FOLDER] [--games 4000] [--seed 1] [--levels]

It prints the table of docs/validation.md. `--levels` adds a row for each level.
"""

import argparse
import csv
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

import kaligen
from kaligen.formats.level_reading import load_levels
from kaligen.measure.ranks import level_ranks, tells_ranks_apart
from kaligen.measure.tally import Tally
from kaligen.measure.trials import Trial
from kaligen.players import load_player

CAMPAIGN = Path(__file__).parent.parent / "levels" / "campaign"
LESSONS = 6
HARD = 0.6


@dataclass
class Feel:
    """The figures of each level past the lessons, unless a name says otherwise."""

    levels: list
    chapters: list[str]
    casual: Tally
    greedy: Tally
    all_ranks: list

    @classmethod
    def of(cls, folder, games, seed):
        levels = load_levels(folder / "levels.jsonl")
        with (folder / "slots.csv").open(encoding="utf-8") as slots:
            chapters = [row["chapter"] for row in csv.DictReader(slots)]
        ranks = list(map(level_ranks, levels))
        casual, greedy = (
            Trial(levels[LESSONS:], load_player(it), seed, "feel", games, ranks=ranks[LESSONS:])
            for it in ("casual", "greedy")
        )
        return cls(levels[LESSONS:], chapters[LESSONS:], casual.count(), greedy.count(), ranks)

    def by_level(self, figure):
        return self.casual.ratio(figure).by_level()[0]

    def pooled(self, figure, chosen=slice(None)):
        ratio = self.casual.ratio(figure)
        return ratio.sums[chosen].sum() / ratio.games[chosen].sum()

    @property
    def hard(self):
        return self.casual.level_win_rates()[0] < HARD

    @property
    def main_causes(self):
        causes = map(self.casual.loss_causes, range(len(self.levels)))
        return [max(each, key=each.get) for each in causes]

    @property
    def third_stars(self):
        return self.greedy.ranks[:, 2] / self.greedy.games_per_level

    @property
    def finales(self):
        """For each chapter, how many moves longer than its mean a win on its last level is."""
        pairs = zip(self.chapters, self.by_level("mean_win_moves"), strict=True)
        chapters = ([moves for _, moves in own] for _, own in groupby(pairs, lambda it: it[0]))
        return [own[-1] - np.mean(own) for own in chapters]


def table(feel, funnel):
    hard, lengths, causes = feel.hard, feel.by_level("mean_win_moves"), feel.main_causes
    near_misses, quits = feel.by_level("near_miss_rate"), funnel.table["quit"].to_numpy()
    return {
        f"Levels that `casual` wins under {HARD:.0%} of the time": hard.sum(),
        "On those, the lowest `near_miss_rate`": f"{near_misses[hard].min():.0%}",
        "On those, the highest win rate of `greedy`": (
            f"{feel.greedy.level_win_rates()[0][hard].max():.0%}"
        ),
        "Over those, `close_win_rate`": f"{feel.pooled('close_win_rate', hard):.0%}",
        "Over all losses, `mean_drag`": f"{feel.pooled('mean_drag'):.1f} moves",
        "Levels lost mainly to the limit; to crowding": (
            f"{causes.count('out_of_moves')}; {causes.count('flooded')}"
        ),
        "`mean_win_moves`, shortest to longest": f"{lengths.min():.1f} to {lengths.max():.1f}",
        "A chapter's last level is longer than its mean by at least": (
            f"{min(feel.finales):.1f} moves"
        ),
        "Levels with three different thresholds, lessons too": (
            sum(len(it) == 3 and tells_ranks_apart(it) for it in feel.all_ranks)
        ),
        "The most games in which `greedy` earns the third": f"{feel.third_stars.max():.0%}",
        "Of the default audience, those who finish": f"{funnel.table['passed'].iloc[-1]:.0%}",
        "The most that a lesson loses of them; any level": (
            f"{quits[:LESSONS].max():.1%}; {quits.max():.1%}"
        ),
    }


def print_levels(feel, funnel):
    figures = ("near_miss_rate", "close_win_rate", "mean_drag", "mean_win_moves")
    columns = {
        "casual": feel.casual.level_win_rates()[0],
        "greedy": feel.greedy.level_win_rates()[0],
        **{name: feel.by_level(name) for name in figures},
        "third star": feel.third_stars,
        "quit": funnel.table["quit"].to_numpy()[LESSONS:],
    }
    print("\n| Level | Limit | Spawn rate | Main cause |", " | ".join(columns), "|")
    print("|---" * (len(columns) + 4) + "|")
    for index, (level, cause) in enumerate(zip(feel.levels, feel.main_causes, strict=True)):
        start = level.name, level.rules.max_moves, level.rules.spawn_rate, cause
        shown = (f"{it[index]:.3g}" for it in columns.values())
        print("|", " | ".join([*map(str, start), *shown]), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=CAMPAIGN)
    parser.add_argument("--games", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--levels", action="store_true")
    given = parser.parse_args()
    feel = Feel.of(given.folder, given.games, given.seed)
    funnel = kaligen.funnel(given.folder, seed=given.seed)
    print("| What | Measured |\n|---|--:|")
    for what, measured in table(feel, funnel).items():
        print(f"| {what} | {measured} |")
    if given.levels:
        print_levels(feel, funnel)


if __name__ == "__main__":
    main()
