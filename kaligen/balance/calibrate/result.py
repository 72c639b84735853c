"""What `kaligen.calibrate` gives."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from kaligen import wording
from kaligen.balance.calibrate.audience import fitted_audience
from kaligen.balance.calibrate.matching import Match, PlayRecord
from kaligen.balance.calibrate.method import Calibration
from kaligen.balance.calibrate.playtest import game_row, playtest_levels, seconds_per_move
from kaligen.balance.calibrate.report import calibration_report, calibration_summary
from kaligen.balance.calibrate.report.sentences import sample_text
from kaligen.balance.funnel.file import audience_text
from kaligen.balance.result import FolderResult
from kaligen.formats.syntax.csv_text import table_text
from kaligen.measure.intervals import estimate_data
from kaligen.options import Options
from kaligen.players.hurry import is_tight
from kaligen.report.document import Block, Report
from kaligen.store.places import Content
from kaligen.store.result_kinds import AUDIENCE_FILE, CALIBRATION, PLAYTEST_GAMES, PLAYTEST_LEVELS
from kaligen.store.results import ResultFolder
from kaligen.version import versions


class CalibrationResult(FolderResult):
    def __init__(self, calibration: Calibration, folder: ResultFolder, options: Options) -> None:
        super().__init__(folder, options)
        self._calibration = calibration

    @property
    def audience(self) -> dict[str, Any] | None:
        """The keys of audience.yaml, as `funnel` takes them. None if no skill fits."""
        calibration = self._calibration
        return fitted_audience(calibration).to_data() if calibration.fitted() else None

    def summary(self) -> list[Block]:
        return calibration_summary(self._calibration)

    def _to_data(self) -> dict[str, Any]:
        return _calibration_data(self._calibration)

    def _rows(self) -> list[dict[str, Any]]:
        calibration = self._calibration
        people, held_out = calibration.evidence.everyone, calibration.held_out
        offsets = _offsets_data(calibration)
        return [
            {
                "level": level.name,
                "games": int(people.games[place]),
                "wins": int(people.wins[place]),
                "win_rate": people.wins[place] / people.games[place],
                "bot_win_rate": calibration.everyone.level_rates[place],
                "predicted": held_out.rates[place] if held_out else None,
                **offsets[place],
            }
            for place, level in enumerate(calibration.evidence.levels)
        ]

    def _report(self, plots: bool) -> Report:
        return calibration_report(self._calibration)

    def _extras(self, plots: bool) -> Mapping[str, Content]:
        calibration = self._calibration
        files = {AUDIENCE_FILE: _audience_text(calibration)} if calibration.fitted() else {}
        if levels := playtest_levels(calibration):
            files[PLAYTEST_LEVELS] = table_text([level.figures() for level in levels])
            files[PLAYTEST_GAMES] = table_text([game_row(it) for own in levels for it in own.games])
        return files


def _calibration_data(calibration: Calibration) -> dict[str, Any]:
    evidence, ladder = calibration.evidence, calibration.ladder
    return {
        "format": CALIBRATION.format,
        "versions": versions(tight=any(map(is_tight, evidence.levels))),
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
        "leans": "low" if calibration.leans_low else None,
        "columns": evidence.columns_data(),
        **({"left_out": left_out} if (left_out := evidence.left_out.to_data()) else {}),
        **({"guesses": list(evidence.guesses)} if evidence.guesses else {}),
        "held_out": _held_out_data(calibration),
        "warnings": [warning.to_data() for warning in calibration.warnings],
        "offsets": _offsets_data(calibration) if calibration.fitted() else [],
        **_replays_data(calibration),
    }


def _replays_data(calibration: Calibration) -> dict[str, Any]:
    """Only the keys that have something to say."""
    evidence = calibration.evidence
    data = {
        "failed": [
            {"file": it.file, "line": it.line, "key": it.key, "message": it.message}
            for it in evidence.failed
        ],
        **{
            reason.replace(" ", "_"): [
                game_row(it) for it in evidence.games if it.left_out == reason
            ]
            for reason in ("older version", "unknown level")
        },
        "seconds_per_move": seconds_per_move(evidence.games),
        "playtest": [level.to_data() for level in playtest_levels(calibration)],
    }
    return {key: value for key, value in data.items() if value}


def _population_data(calibration: Calibration) -> dict[str, Any]:
    fits, histories = calibration.everyone.skill, calibration.evidence.histories
    population, patience = (calibration.population, calibration.patience) if fits else (None, None)
    figures = {
        "skill_spread": population.spread if population else None,
        "learning": population.learning if population else None,
        "patience": patience.median if patience else None,
        "patience_spread": patience.spread if patience else None,
        "boredom": fits and calibration.boredom,
    }
    data: dict[str, Any] = {}
    leaving = calibration.leaving
    for name, estimate in figures.items():
        data |= estimate_data(name, estimate)
    return data | {
        "fitted_players": histories and histories.count,
        "pooled_skill": calibration.pooled_skill,
        "still_playing": leaving.playing if leaving and leaving.away is not None else None,
    }


def _offsets_data(calibration: Calibration) -> list[dict[str, Any]]:
    surprising = calibration.levels.gaps.surprising.tolist()
    found = calibration.evidence.levels, calibration.levels.offsets, surprising
    return [
        {"level": level.name, **offset.to_data("offset"), "surprising": is_surprising}
        for level, offset, is_surprising in zip(*found, strict=True)
    ]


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


def _audience_text(calibration: Calibration) -> str:
    fitted, audience = calibration.fitted(), fitted_audience(calibration)
    notes = {
        key: "fitted" if key in fitted else "the default, as this data does not tell it"
        for key in audience.settings()
    }
    notes["seconds_per_move"] = "measured"
    if calibration.leans_low:
        notes["skill.mean"] = (
            "fitted to all attempts together, so it leans low for those levels' players"
        )
    heading = f"For `kaligen funnel`, from {sample_text(calibration)}."
    if left_out := len(calibration.evidence.levels) - len(audience.offsets):
        heading += f" There is no room for the {wording.counted(left_out, 'level')} least played."
    return audience_text(audience, heading, notes)


def _match_data(results: PlayRecord, match: Match) -> dict[str, Any]:
    return {
        "fits": match.skill is not None,
        **estimate_data("skill", match.skill),
        "misfits": [asdict(misfit) for misfit in match.misfits],
        **results.totals(),
    }
