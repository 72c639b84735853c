"""Set people's results beside the bots' on the same levels, and find the skill that matches."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kaligen.balance.calibrate.matching import Ladder, Match, match_skill
from kaligen.balance.calibrate.people import Evidence
from kaligen.engine.level import Level
from kaligen.engine.records import encode_levels
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.measure.counting import LOG_MOVES
from kaligen.measure.trials import Trial, measure_all
from kaligen.players import load_player
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers

SKILLS = tuple(tenths / 10 for tenths in range(11))
MIN_GAMES = 4
MAX_GAMES_A_SKILL = 2_000_000

# With this many bot games for each of the people's, the bots' luck adds little to the interval.
_GAMES_AN_ATTEMPT = 5
_USUAL_GAMES_A_SKILL = (2_000, 20_000)


@dataclass(frozen=True)
class Calibration:
    evidence: Evidence
    seed: Seed
    ladder: Ladder
    everyone: Match
    players: Mapping[str, Match]


def calibrate(
    evidence: Evidence,
    workers: Workers,
    *,
    seed: Seed = 0,
    games: int | None = None,
    progress: Progress = SILENT,
) -> Calibration:
    """`games` is how many each skill plays on each level."""
    ladder = play_ladder(evidence.levels, games or _usual_games(evidence), seed, workers, progress)
    players = {name: match_skill(own, ladder) for name, own in evidence.players.items()}
    return Calibration(evidence, seed, ladder, match_skill(evidence.everyone, ladder), players)


def _usual_games(evidence: Evidence) -> int:
    total = np.clip(_GAMES_AN_ATTEMPT * evidence.everyone.games.sum(), *_USUAL_GAMES_A_SKILL)
    return max(MIN_GAMES, math.ceil(total / len(evidence.levels)))


def play_ladder(
    levels: Sequence[Level], games: int, seed: Seed, workers: Workers, progress: Progress = SILENT
) -> Ladder:
    if games * len(levels) > MAX_GAMES_A_SKILL:
        raise InputError(
            f"{games:,} games on each of {len(levels):,} levels are more than the limit of "
            f"{MAX_GAMES_A_SKILL:,} for each skill"
        )
    records = encode_levels(levels)
    trials = (
        Trial(records, load_player(f"skill={skill}"), seed, "calibrate", games, tracked=[LOG_MOVES])
        for skill in SKILLS
    )
    progress.start("Playing the bots", len(SKILLS) * len(levels) * games)
    return Ladder.of(SKILLS, list(measure_all(trials, workers, progress)))
