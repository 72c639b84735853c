"""A calibration as JSON, and as the file of an audience."""

from dataclasses import asdict
from typing import Any

from kaligen.balance.calibrate.matching import Match, PlayRecord
from kaligen.balance.calibrate.method import Calibration
from kaligen.balance.calibrate.report.sentences import leans_low, sample_text
from kaligen.balance.funnel.file import audience_text
from kaligen.measure.intervals import Estimate
from kaligen.store.result_kinds import CALIBRATION
from kaligen.version import versions

AUDIENCE_FILE = "audience.yaml"


def calibration_data(calibration: Calibration) -> dict[str, Any]:
    evidence, ladder = calibration.evidence, calibration.ladder
    return {
        "format": CALIBRATION.format,
        "versions": versions(),
        "seed": calibration.seed,
        "bot_games": ladder.games,
        **_match_data(evidence.everyone, calibration.everyone),
        "assisted": evidence.assisted,
        "unfinished": evidence.unfinished,
        "players": [
            {"player": name, **_match_data(evidence.players[name], match)}
            for name, match in calibration.players.items()
        ],
        "ladder": [
            {"skill": skill, "win_rate": rate}
            for skill, rate in zip(
                ladder.skills.tolist(), calibration.everyone.ladder_rates.tolist(), strict=True
            )
        ],
        **_population_data(calibration),
        "leans": "low" if leans_low(calibration) else None,
        "columns": [{"file": file, **names} for file, names in evidence.columns.items()],
        "held_out": _held_out_data(calibration),
        "warnings": [warning.to_data() for warning in calibration.warnings],
    }


def _population_data(calibration: Calibration) -> dict[str, Any]:
    fits, histories = calibration.everyone.skill, calibration.evidence.histories
    population, patience = fits and calibration.population, fits and calibration.patience
    figures = {
        "skill_spread": population and population.spread,
        "learning": population and population.learning,
        "patience": patience and patience.median,
        "patience_spread": patience and patience.spread,
    }
    data: dict[str, Any] = {}
    for name, estimate in figures.items():
        data |= estimate.to_data(name) if estimate else dict.fromkeys(Estimate(0).to_data(name))
    return data | {
        "fitted_players": histories and histories.count,
        "pooled_skill": calibration.pooled_skill,
    }


def _held_out_data(calibration: Calibration) -> dict[str, Any] | None:
    if not (held_out := calibration.held_out):
        return None
    evidence = calibration.evidence
    people = evidence.everyone
    columns = evidence.levels, people.games, people.wins, held_out.rates.tolist()
    levels = [
        {"level": level.name, "games": int(games), "win_rate": wins / games, "predicted": rate}
        for level, games, wins, rate in zip(*columns, strict=True)
    ]
    return {"error": held_out.error, "naive_error": held_out.naive_error, "levels": levels}


def audience_file(calibration: Calibration) -> dict[str, str]:
    """Its text by its name. There is none if no skill fits."""
    if not (fitted := calibration.fitted()):
        return {}
    audience = calibration.audience()
    notes = {
        key: "fitted" if key in fitted else "the default, as this data does not tell it"
        for key in audience.settings()
    }
    if leans_low(calibration):
        notes["skill.mean"] = (
            "fitted to all attempts together, so it leans low for those levels' players"
        )
    heading = f"For `kaligen funnel`, from {sample_text(calibration)}."
    return {AUDIENCE_FILE: audience_text(audience, heading, notes)}


def _match_data(results: PlayRecord, match: Match) -> dict[str, Any]:
    no_skill = dict.fromkeys(["skill", "skill_low", "skill_high"])
    return {
        "fits": match.skill is not None,
        **(match.skill.to_data("skill") if match.skill else no_skill),
        "misfits": [asdict(misfit) for misfit in match.misfits],
        "levels": int((results.games > 0).sum()),
        "games": int(results.games.sum()),
        "wins": int(results.wins.sum()),
    }
