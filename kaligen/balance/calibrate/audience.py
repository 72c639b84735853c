"""The audience that a calibration gives to `funnel`."""

from itertools import accumulate

import numpy as np
from scipy.special import logit

from kaligen.balance.calibrate.method import Calibration
from kaligen.balance.calibrate.playtest import seconds_per_move
from kaligen.balance.funnel.file import (
    MAX_OFFSET,
    Audience,
    MeasuredOffset,
    offset_line,
)
from kaligen.balance.funnel.forecast import Forecast
from kaligen.balance.funnel.members import Members
from kaligen.balance.funnel.offsets import level_content
from kaligen.balance.funnel.sample import MAX_FUNNEL_LEVELS
from kaligen.formats.limits import MAX_YAML_BYTES
from kaligen.measure.intervals import Floats
from kaligen.measure.smoothing import SmoothOdds

_BYTES_FOR_THE_REST = 4096
_ROUNDS = 4
# The addition is shrunk, as an offset is, where the people's luck is larger than this.
_USUAL_ADDITION = 0.3


def fitted_audience(calibration: Calibration) -> Audience:
    return Audience(
        seconds_per_move=seconds_per_move(calibration.evidence.games),
        offsets=_within_limits(_offsets(calibration)),
    ).with_settings(calibration.fitted())


def _offsets(calibration: Calibration) -> list[MeasuredOffset]:
    fit, evidence = calibration.levels, calibration.evidence
    offsets, errors = fit.gaps.offsets
    # The part of a shift that is no offset was the bots' luck, which `bots` is cleared of.
    odds = np.clip([offsets, errors, fit.bots + fit.gaps.shifts - offsets], -MAX_OFFSET, MAX_OFFSET)
    skills = fit.skills.clip(0, calibration.ladder.skills[-1])
    if not evidence.histories and not evidence.players:
        odds[0] = np.clip(odds[0] + _for_a_funnel(calibration), -MAX_OFFSET, MAX_OFFSET)
    columns = evidence.everyone.games, *odds.round(3), skills.round(4)
    keys = "games", "offset", "error", "bots", "skill"
    return [
        MeasuredOffset.model_validate(
            {"level": level.name, **dict(zip(keys, row, strict=True)), **level_content(level)}
        )
        for level, row in zip(evidence.levels, np.array(columns).T.tolist(), strict=True)
    ]


def _for_a_funnel(calibration: Calibration) -> Floats:
    """What to add to the offsets of a table that names no players, for a funnel's win rates to fit.

    They are measured against one skill. A funnel's players differ, and the weak retry most.
    """
    fit, audience = calibration.levels, Audience().with_settings(calibration.fitted())
    members, curves = Members.of(audience), SmoothOdds.of(calibration.ladder).curves
    skills = [members.skills_at(place) for place in range(len(fit.bots))]
    forecast = Forecast(members, curves.at(skills)).eased(fit.gaps.shifts)
    added = np.zeros(len(fit.bots))
    for _ in range(_ROUNDS):
        rates = forecast.eased(added).shares().win_rate
        # A level that nobody reaches has no win rate.
        added += np.where(rates > 0, fit.bots + fit.gaps.shifts - logit(rates.clip(0, 0.9999)), 0)
    return added * _USUAL_ADDITION**2 / (_USUAL_ADDITION**2 + fit.gaps.people_luck)


def _within_limits(offsets: list[MeasuredOffset]) -> tuple[MeasuredOffset, ...]:
    """The most played, in their order, as far as a file that can be read again has room."""
    order = sorted(range(len(offsets)), key=lambda place: -(offsets[place].games or 0))
    sizes = (len(offset_line(offsets[place]).encode()) + 1 for place in order[:MAX_FUNNEL_LEVELS])
    room = sum(size <= MAX_YAML_BYTES - _BYTES_FOR_THE_REST for size in accumulate(sizes))
    return tuple(offsets[place] for place in sorted(order[:room]))
