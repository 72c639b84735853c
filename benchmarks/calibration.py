"""How well `calibrate` recovers a known skill, and how often it refuses one.

Each trial takes new levels and new games for the "people", who here are bots.
"""

import argparse

import numpy as np

from kaligen.balance.calibrate.matching import PlayRecord, match_skill
from kaligen.balance.calibrate.method import play_ladder
from kaligen.engine.records import encode_levels
from kaligen.formats.profile import load_profile
from kaligen.generate import generate_levels
from kaligen.measure.counting import LOG_MOVES
from kaligen.measure.trials import Trial, measure
from kaligen.players import load_player
from kaligen.workers import open_workers

SKILLS = (0.35, 0.55, 0.75)
PERSONAS = ("farmer",)
LEVELS = 20
GAMES = 15
BOT_GAMES = 100  # what the command plays for that many


def table_row(name, truth, found):
    given = [skill for skill in found if skill]
    cells = [f"`{name}`", f"{len(found) - len(given)} of {len(found)}", "-", "-", "-"]
    if truth is not None and given:
        cells[2:] = [
            f"{sum(skill.low <= truth <= skill.high for skill in given)} of {len(given)}",
            f"{np.mean([abs(skill.value - truth) for skill in given]):.3f}",
            f"{np.mean([skill.high - skill.low for skill in given]):.2f}",
        ]
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=60)
    parser.add_argument("--profile", default="normal")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    truths = {f"skill={skill}": skill for skill in SKILLS} | dict.fromkeys(PERSONAS)
    found = {name: [] for name in truths}
    with open_workers(arguments.jobs) as workers:
        for seed in range(arguments.trials):
            levels = generate_levels(load_profile(arguments.profile), LEVELS, seed)
            ladder = play_ladder(encode_levels(levels), BOT_GAMES, seed, workers)
            for name in truths:
                trial = Trial(levels, load_player(name), seed, name, GAMES, tracked=[LOG_MOVES])
                found[name].append(
                    match_skill(PlayRecord.of(measure(trial, workers)), ladder).skill
                )
    print("| Games of | Refused | Interval holds the truth | Mean error | Mean width |")
    print("|---|---|---|---|---|")
    for name, truth in truths.items():
        print(table_row(name, truth, found[name]))


if __name__ == "__main__":
    main()
