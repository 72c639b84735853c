"""levels.csv: a row per level and player."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.figures import FEEL
from kaligen.formats.syntax.csv_text import csv_text
from kaligen.measure.losses import CAUSES
from kaligen.measure.tally import Tally
from kaligen.simulate.results import LevelVerdict, Run, SourceRun

_NOT_SEARCHED = LevelVerdict("unknown", "not searched")
_LEVELS_AT_ONCE = 4096


def level_rows(run: Run) -> Iterator[str]:
    """The file's text, in parts."""
    ranks = max((len(own) for source in run.sources for own in source.ranks), default=0)
    one_level = next(iter(run.sources[0].tallies.values())).part(slice(1))
    header = ["source", "level", "player", *_figures(one_level), "spawns", "verdict", "reason"]
    yield csv_text([*header, *_later_figures(one_level, [], ranks)], [])
    for source in run.sources:
        for start in range(0, len(source.level_names), _LEVELS_AT_ONCE):
            yield "".join(_rows(source, slice(start, start + _LEVELS_AT_ONCE), ranks))


def _rows(source: SourceRun, place: slice, ranks: int) -> Iterator[str]:
    figures = {}
    for player, whole in source.tallies.items():
        tally = whole.part(place)
        later = _later_figures(tally, source.ranks[place], ranks)
        figures[player] = _printed(_figures(tally)), _printed(later) or [""] * len(tally.levels)
    for offset, name in enumerate(source.level_names[place]):
        verdict = source.verdicts[place.start + offset] if source.verdicts else _NOT_SEARCHED
        spawns = "fixed" if source.fixed_spawns[place.start + offset] else "fresh"
        start, end = _cells(source.name, name), _cells(spawns, verdict.verdict, verdict.reason)
        for player, (first, last) in figures.items():
            yield f"{start},{_cells(player)}{first[offset]},{end}{last[offset]}\n"


@lru_cache(maxsize=1024)
def _cells(*texts: str) -> str:
    return csv_text(texts, [])[:-1]


def _printed(figures: dict[str, NDArray[Any]]) -> list[str]:
    """Each level's cells, with a comma before each."""
    columns = [column.tolist() for column in figures.values()]
    pattern = ",%.12g" * len(columns)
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


def _later_figures(
    tally: Tally, thresholds: Sequence[Sequence[int]], ranks: int
) -> dict[str, NDArray[Any]]:
    """The columns that a run may lack. They come last, so that users' scripts keep working."""
    games, figures = tally.levels["games"], {}
    if "stalled" not in tally.lacks:
        figures["stall_rate"] = tally.levels["stalled"] / games
    if "causes" not in tally.lacks:
        figures |= {f"lost_{it}": tally.levels["causes"][:, n] for n, it in enumerate(CAUSES)}
    for rank in range(ranks):
        scores, rates = np.full((2, len(games)), np.nan)
        if has := [index for index, own in enumerate(thresholds) if len(own) > rank]:
            assert tally.ranks is not None
            scores[has] = [thresholds[index][rank] for index in has]
            rates[has] = tally.ranks[has, rank] / games[has]
        figures |= {f"rank_{rank + 1}_score": scores, f"rank_{rank + 1}_rate": rates}
    for name in FEEL if tally.counts_feel else ():
        figures |= zip(
            (name, f"{name}_low", f"{name}_high"), tally.ratio(name).by_level(), strict=True
        )
    figures.pop("mean_win_moves", None)  # it stands among the first columns
    return figures
