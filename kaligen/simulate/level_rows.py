"""levels.csv: a row per level and player."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.formats.csv_text import csv_text
from kaligen.measure.tally import Tally
from kaligen.simulate.results import LevelVerdict, Run, SourceRun

_NOT_SEARCHED = LevelVerdict("unknown", "not searched")
_LEVELS_AT_ONCE = 4096


def level_rows(run: Run) -> Iterator[str]:
    """The file's text, in parts."""
    one_level = next(iter(run.sources[0].tallies.values())).part(slice(1))
    yield csv_text(
        ["source", "level", "player", *_figures(one_level), "spawns", "verdict", "reason"], []
    )
    for source in run.sources:
        for start in range(0, len(source.level_names), _LEVELS_AT_ONCE):
            yield "".join(_rows(source, slice(start, start + _LEVELS_AT_ONCE)))


def _rows(source: SourceRun, place: slice) -> Iterator[str]:
    figures = {player: _printed(tally.part(place)) for player, tally in source.tallies.items()}
    for offset, name in enumerate(source.level_names[place]):
        verdict = source.verdicts[place.start + offset] if source.verdicts else _NOT_SEARCHED
        spawns = "fixed" if source.fixed_spawns[place.start + offset] else "fresh"
        start, end = _cells(source.name, name), _cells(spawns, verdict.verdict, verdict.reason)
        for player, lines in figures.items():
            yield f"{start},{_cells(player)},{lines[offset]},{end}\n"


@lru_cache(maxsize=1024)
def _cells(*texts: str) -> str:
    return csv_text(texts, [])[:-1]


def _printed(tally: Tally) -> list[str]:
    columns = [column.tolist() for column in _figures(tally).values()]
    pattern = ",".join(["%.12g"] * len(columns))
    # What does not exist, such as the mean of no wins, is an empty cell.
    return [(pattern % row).replace("nan", "") for row in zip(*columns, strict=True)]


def _figures(tally: Tally) -> dict[str, NDArray[Any]]:
    counts = tally.levels
    games, wins = counts["games"], counts["won"]
    rates, lows, highs = tally.level_win_rates()
    per_win, per_loss = (games / np.where(n > 0, n, np.nan) for n in (wins, games - wins))
    return {
        "games": games,
        "wins": wins,
        "win_rate": rates,
        "win_rate_low": lows,
        "win_rate_high": highs,
        "attempts_per_win": per_win,
        "stuck_rate": tally.level_means("stuck"),
        "timeout_rate": tally.level_means("timeout"),
        "mean_score": tally.level_means("score"),
        "score_sd": np.where(games > 1, np.sqrt(tally.level_variances("score")), np.nan),
        "mean_moves": tally.level_means("moves"),
        "mean_win_score": tally.level_means("win_score") * per_win,
        "mean_win_moves": tally.level_means("win_moves") * per_win,
        "mean_loss_squares_left": tally.level_means("squares_left") * per_loss,
    }
