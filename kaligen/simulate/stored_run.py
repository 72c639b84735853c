"""A run's counts on disk: enough to write its reports again without its rows."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from kaligen.errors import InputError
from kaligen.formats.level_data import level_to_data
from kaligen.formats.level_reading import level_from_data
from kaligen.formats.swaps import refuse_half_replaced
from kaligen.measure.intervals import Estimate
from kaligen.measure.skill import SkillCurve, SkillPoint
from kaligen.measure.spikes import PlannedCurve
from kaligen.measure.tally import Tally
from kaligen.simulate.archive import read_archive, write_archive
from kaligen.simulate.results import KeptGame, LevelVerdict, Run, SourceRun
from kaligen.store.output import UNFINISHED
from kaligen.store.own_json import reading
from kaligen.store.result_kinds import SUMMARY

COUNTS = "counts.zip"
COUNTS_FORMAT = "kali-counts/1"
STARTED = "settings.json"


def is_run(folder: Path) -> bool:
    """Whether the folder holds a run, finished or not."""
    return (folder / COUNTS).is_file() or is_unfinished(folder)


def is_unfinished(folder: Path) -> bool:
    return (folder / UNFINISHED / STARTED).is_file()


def save_run(run: Run, folder: Path) -> None:
    own = {field.name: getattr(run, field.name) for field in fields(run)}
    header = {"format": COUNTS_FORMAT, **own, "sources": [*map(_source_data, run.sources)]}
    tallies = [tally for source in run.sources for tally in source.tallies.values()]
    write_archive(folder / COUNTS, header, tallies, compress=True)


def load_run(folder: Path) -> Run:
    if is_unfinished(folder):
        raise InputError(
            f"{folder} holds a run that has not finished. If it has stopped, give its command "
            "again with --resume"
        )
    refuse_half_replaced(folder / SUMMARY.data_file)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; give one that `kaligen simulate` wrote")
    for name in (COUNTS, SUMMARY.data_file):
        if not (folder / name).is_file():
            raise InputError(f"{folder} holds no finished run of `kaligen simulate`: no {name}")
    header, tallies, _ = read_archive(folder / COUNTS, COUNTS_FORMAT)
    with reading(folder / COUNTS):
        players = header["players"]
        sources = [
            _source_from(data, dict(zip(players, tallies[n * len(players) :], strict=False)))
            for n, data in enumerate(header["sources"])
        ]
        seed, games = header["seed"], header["games"]
        return Run(seed, games, players, sources, header["versions"], header["options"])


def _source_data(source: SourceRun) -> dict[str, Any]:
    return {
        "name": source.name,
        "scope": source.scope,
        "fixed_spawns": source.fixed_spawns.astype(int).tolist(),
        "ordered": source.ordered,
        "description": source.description,
        "level_names": source.level_names,
        "verdicts": source.verdicts and [[*vars(each).values()] for each in source.verdicts],
        "boards": {index: level_to_data(level) for index, level in source.boards.items()},
        "kept": {index: [*map(vars, games)] for index, games in source.kept.items()},
        "skill_curve": source.skill_curve and asdict(source.skill_curve),
        "ranks": source.ranks,
        "plan": source.plan and asdict(source.plan),
    }


def _source_from(data: dict[str, Any], tallies: dict[str, Tally]) -> SourceRun:
    return SourceRun(
        name=data["name"],
        scope=data["scope"],
        fixed_spawns=np.array(data["fixed_spawns"], np.bool_),
        ordered=data["ordered"],
        description=data["description"],
        level_names=data["level_names"],
        tallies=tallies,
        verdicts=data["verdicts"] and [LevelVerdict(*words) for words in data["verdicts"]],
        boards={int(index): level_from_data(level) for index, level in data["boards"].items()},
        kept={
            int(index): [KeptGame(**{**game, "moves": tuple(game["moves"])}) for game in games]
            for index, games in data["kept"].items()
        },
        skill_curve=data["skill_curve"] and _curve_from(data["skill_curve"]),
        ranks=[*map(tuple, data.get("ranks", ()))],
        plan=_plan_from(data["plan"]) if data.get("plan") else None,
    )


def _plan_from(data: dict[str, Any]) -> PlannedCurve:
    return PlannedCurve(data["player"], {int(index): it for index, it in data["wanted"].items()})


def _curve_from(data: dict[str, Any]) -> SkillCurve:
    points = (SkillPoint(**{**p, "win_rate": Estimate(**p["win_rate"])}) for p in data["points"])
    own = {name: _shares_from(it) for name, it in data.get("player_shares", {}).items()}
    shares = _shares_from(data["shares"])
    return SkillCurve(data["levels"], data["games"], tuple(points), shares, own)


def _shares_from(data: dict[str, Any]) -> dict[str, Estimate]:
    return {cause: Estimate(**share) for cause, share in data.items()}
