"""Set people's results beside the bots' on the same levels, and find the skill that matches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from kaligen.balance.calibrate.leaving import Leaving, fit_boredom
from kaligen.balance.calibrate.matching import Match, level_misfit, match_skill
from kaligen.balance.calibrate.offsets import LevelFit, fit_one_skill, fit_population, odd_levels
from kaligen.balance.calibrate.patience import PatienceFit, fit_patience
from kaligen.balance.calibrate.people import Evidence
from kaligen.balance.calibrate.population import PopulationModel, SkillFit
from kaligen.balance.calibrate.predictions import (
    HeldOut,
    expected_rates,
    hold_out,
    predict_pooled,
    predict_population,
)
from kaligen.balance.calibrate.request import MIN_GAMES, CalibrationRequest
from kaligen.balance.funnel.file import Audience
from kaligen.engine.records import LevelRecords
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.measure.counting import LOG_MOVES
from kaligen.measure.intervals import Estimate
from kaligen.measure.ladder import LOWER_RUNGS, RUNGS, Ladder, LadderSample, bot_at, nearness
from kaligen.measure.smoothing import SmoothOdds
from kaligen.measure.trials import affordable
from kaligen.measure.warnings import FigureWarning, Reading, find_warnings
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers

MAX_GAMES_A_SKILL = 2_000_000

_SECONDS_A_COSTLY_SKILL = 4
_SHARE_FOR_ANOTHER_RUNG = 0.03
# A fitted spread with an interval this wide says less than the default spread does.
_VAGUE_SPREAD = 0.25


@dataclass(frozen=True)
class Calibration:
    evidence: Evidence
    seed: Seed
    ladder: Ladder
    everyone: Match
    """If a population is fitted, this holds its mean skill and the win rates expected of it."""
    players: Mapping[str, Match]
    levels: LevelFit
    population: SkillFit | None = None
    leaving: Leaving | None = None
    patience: PatienceFit | None = None
    boredom: Estimate | None = None
    held_out: HeldOut | None = None
    pooled_skill: float | None = None
    """If a population is fitted, this is the one skill that wins as often as all its players."""
    warnings: Sequence[FigureWarning] = ()

    @property
    def leans_low(self) -> bool:
        """Whether one skill stands for several people, of whom the weak make most attempts."""
        evidence = self.evidence
        is_pooled = not self.population and (evidence.columns or len(evidence.players) > 1)
        return bool(is_pooled and self.everyone.skill)

    def fitted(self) -> dict[str, float]:
        """The settings of an audience that the data tells. There are none if no skill fits."""
        if not self.everyone.skill:
            return {}
        population, patience = self.population, self.patience
        spread = population.spread if population else None
        found = {
            "skill.mean": self.everyone.skill,
            "skill.spread": spread if spread and spread.width < _VAGUE_SPREAD else None,
            "patience.median": patience and patience.median,
            "patience.spread": patience and patience.spread,
            "learning": self._sure_learning(),
            "boredom": _if_sure(self.boredom, Audience().boredom),
        }
        return {key: estimate.value for key, estimate in found.items() if estimate}

    def _sure_learning(self) -> Estimate | None:
        population, histories = self.population, self.evidence.histories
        # Players first seen further on are the stronger survivors, which would pass for learning.
        if not (population and histories and histories.begin_together):
            return None
        return _if_sure(population.learning, Audience().learning)


def _if_sure(found: Estimate | None, usual: float) -> Estimate | None:
    """A funnel adds learning and boredom up over all levels, so a vague fit does more harm."""
    if found and (found.low or 0) <= usual <= (found.high or 0) and found.width > 2 * usual:
        return None
    return found


def run_calibration(
    request: CalibrationRequest, workers: Workers, progress: Progress = SILENT
) -> Calibration:
    """Play the lower rungs, and then each costly upper rung that could change an answer."""
    evidence, seed, each = request.evidence, request.seed, request.bot_games
    climb = partial(
        play_ladder,
        evidence.records,
        seed=seed,
        workers=workers,
        progress=progress,
        own_spawns=evidence.histories is not None,
    )
    ladder = climb(each)
    while True:
        progress.start("Fitting")
        result = fit_ladder(evidence, ladder, seed)
        if len(ladder.skills) == len(RUNGS) or not _reaches_the_top(result):
            return replace(result, warnings=warnings_of(result))
        skill, levels = RUNGS[len(ladder.skills)], len(evidence.levels)
        fewer = affordable(each * levels, bot_at(skill), _SECONDS_A_COSTLY_SKILL) // levels
        higher = climb(request.games or max(fewer, MIN_GAMES), skills=[skill])
        ladder = Ladder.of([*ladder.skills, skill], [*ladder.tallies, *higher.tallies])


def play_ladder(
    levels: LevelRecords,
    games: int,
    seed: Seed,
    workers: Workers,
    progress: Progress = SILENT,
    *,
    skills: Sequence[float] = LOWER_RUNGS,
    own_spawns: bool = False,
) -> Ladder:
    """A population's intervals take the rungs to be independent, and so need `own_spawns`."""
    if games * len(levels) > MAX_GAMES_A_SKILL:
        raise InputError(
            f"{games:,} games on each of {len(levels):,} levels are more than the limit of "
            f"{MAX_GAMES_A_SKILL:,} for each skill"
        )
    sample = LadderSample(
        levels, skills, seed, "calibrate", own_spawns=own_spawns, tracked=[LOG_MOVES]
    )
    sample.extend([games] * len(skills), workers, progress)
    return Ladder.of(skills, sample.tallies)


def fit_ladder(evidence: Evidence, ladder: Ladder, seed: Seed = 0) -> Calibration:
    people, histories = evidence.everyone, evidence.histories
    pooled = match_skill(people, ladder)
    if histories:
        start = np.array([pooled.nearest.value, Audience().skill.spread ** 2, 0])
        model, best, levels = fit_population(people, PopulationModel(histories, ladder), start)
        odd = levels.gaps.odd
    else:
        odds = SmoothOdds.of(ladder)
        odd = odd_levels(people, ladder, odds, pooled.nearest.value)
    match = replace(match_skill(people.only(~odd), ladder), ladder_rates=pooled.ladder_rates)
    players = {name: match_skill(own.only(~odd), ladder) for name, own in evidence.players.items()}
    if not histories:
        levels = fit_one_skill(people, odds, match.nearest.value)
        held_out = hold_out(people, partial(predict_pooled, people, ladder, odd))
        return Calibration(evidence, seed, ladder, match, players, levels, held_out=held_out)
    population, rates, leaving = model.fit(best), expected_rates(model, best), Leaving.of(histories)
    patience = fit_patience(histories, leaving)
    # One skill cannot explain levels that only the strong reach, so levels are judged anew.
    misfits = [misfit for misfit in match.misfits if misfit.figure != "levels"]
    if not misfits and (misfit := level_misfit(people.only(~odd), rates, ladder.games_at(best[0]))):
        misfits = [misfit]
    skill = None if misfits else population.mean
    everyone = Match(skill, tuple(misfits), pooled.ladder_rates, rates, population.mean)
    result = Calibration(
        evidence,
        seed,
        ladder,
        everyone,
        players,
        levels,
        population=population,
        leaving=leaving,
        patience=patience,
        boredom=fit_boredom(histories, leaving),
        held_out=hold_out(people, partial(predict_population, model, best, patience)),
        pooled_skill=pooled.nearest.value,
    )
    if "learning" in result.fitted() or not histories.begin_together:
        return result
    # The audience keeps the default learning, so its offsets must be measured against that.
    unfitted = (Audience().learning - best[2]) * histories.places
    return replace(result, levels=levels.for_skills(unfitted))


def _reaches_the_top(result: Calibration) -> bool:
    """Whether a higher rung could change an answer."""
    if result.population and result.population.share_at_top > _SHARE_FOR_ANOTHER_RUNG:
        return True
    top = result.ladder.skills[-1]
    matches = (result.everyone, *result.players.values())
    return any((match.nearest.high or 0) >= top for match in matches)


def warnings_of(result: Calibration) -> list[FigureWarning]:
    """The warnings that concern a bot at one of the two rungs around the answer."""
    ladder, names = result.ladder, [level.name for level in result.evidence.levels]
    bots = [bot_at(skill).name for skill in ladder.skills]
    shares = nearness(ladder.skills, result.everyone.nearest.value)
    near = {bot for bot, share in zip(bots, shares, strict=True) if share > 0}
    readings = (
        Reading(tally, bot, level_names=names)
        for tally, bot in zip(ladder.tallies, bots, strict=True)
    )
    return [
        warning for warning in find_warnings(readings) if near & {warning.player, warning.stronger}
    ]
