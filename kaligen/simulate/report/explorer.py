"""The page's table of levels, with their boards and replays, kept within a size."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.assets import asset
from kaligen.drawing.browser import board_data, replay_frames, viewer_css, viewer_js
from kaligen.formats.problems import printable
from kaligen.formats.replay import Replay
from kaligen.measure.losses import CAUSE_WORDS, CAUSES
from kaligen.report.colours import player_colours
from kaligen.report.document import Widget
from kaligen.report.feel import FEEL_COLUMNS, feel_cells
from kaligen.report.page import fill, script_json
from kaligen.simulate.results import KeptGame, Run, SourceRun
from kaligen.wording import counted, shortened

# The most bytes of the page that each part may take.
ROWS_ROOM = 3_500_000
BOARDS_ROOM = 1_000_000
REPLAYS_ROOM = 2_000_000
_LEAST_ACTION_SIZE = 20
_LONGEST_NAME = 120

LevelKey = tuple[int, int]
"""A source's number, and a level's index in it."""


@dataclass
class _Room:
    left: float

    def take(self, data: object) -> bool:
        size = len(script_json(data)) + 1
        if size > self.left:
            return False
        self.left -= size
        return True


def explorer(run: Run, share: float = 1) -> Widget:
    """`share` is the fraction of the usual size limits that the table may take."""
    rows = _rows(run, _Room(share * ROWS_ROOM))
    details = _boards(run, list(rows), _Room(share * BOARDS_ROOM))
    _add_replays(run, details, _Room(share * REPLAYS_ROOM))
    data = {
        "games": run.games,
        "players": [[printable(name), it] for name, it in player_colours(run.players).items()],
        "sources": [printable(source.name) for source in run.sources],
        "causes": [CAUSE_WORDS[cause].capitalize() for cause in CAUSES],
        "feel": FEEL_COLUMNS if run.counts_feel else [],
        "rows": [rows[place] for place in sorted(rows)],
        "details": {f"{source}:{index}": it for (source, index), it in details.items()},
    }
    html = fill(
        "levels.html",
        __package__,
        data=script_json(data),
        sources=[source.name for source in run.sources],
        players=[printable(name) for name in player_colours(run.players)],
        searched=any(source.verdicts for source in run.sources),
        left_out=" ".join(_left_out(run, len(rows), list(details.values()))),
    )
    style, script = (asset(name, __package__) for name in ("levels.css", "levels.js"))
    return Widget(html, [viewer_css(), style], [viewer_js(), script])


def _most_telling_first(run: Run) -> Iterator[LevelKey]:
    """The sources take turns, so that each gets its share of the room."""
    orders = (
        [(number, index) for index in _telling_levels(source)]
        for number, source in enumerate(run.sources)
    )
    return filter(None, chain.from_iterable(zip_longest(*orders)))


def _telling_levels(source: SourceRun) -> list[int]:
    order = source.hardest_first()
    from_both_ends = list(chain.from_iterable(zip(order, reversed(order), strict=True)))
    verdicts = enumerate(source.verdicts or ())
    impossible = [index for index, each in verdicts if each.verdict == "impossible"]
    spikes = [spike.index for spike in source.spikes]
    drawn = [index for index in from_both_ends if index in source.boards]
    return list(dict.fromkeys([*drawn, *impossible, *spikes, *from_both_ends]))


def _level_figures(source: SourceRun) -> NDArray[np.int64]:
    """A row for each level, and for each player the columns that `FIGURES` in levels.js names."""
    columns = []
    for tally in source.tallies.values():
        _, lows, highs = tally.level_win_rates()
        columns += [tally.levels[ending] for ending in ("won", "stuck", "timeout")]
        columns += [10_000 * lows, 10_000 * highs]
        columns += [tally.level_means("score"), 10 * tally.level_means("moves")]
    return np.column_stack(columns).round().astype(np.int64)


def _rows(run: Run, room: _Room) -> dict[LevelKey, list[Any]]:
    figures = [_level_figures(source) for source in run.sources]
    # `hardest_first` breaks a tie of win rates by the target squares left unfilled.
    left = [
        np.sum([tally.levels["squares_left"] for tally in source.tallies.values()], 0)
        for source in run.sources
    ]
    rows = {}
    for number, index in _most_telling_first(run):
        source = run.sources[number]
        name = printable(shortened(source.level_names[index], _LONGEST_NAME))
        found = source.verdicts[index] if source.verdicts else None
        # A solved level's reason tells little, so it comes only with a board.
        is_told = found and (found.verdict != "solved" or index in source.boards)
        verdict, reason = found.verdict if found else "", found.reason if found and is_told else ""
        numbers = [figures[number][index].tolist(), int(left[number][index])]
        row = [number, index, name, verdict, printable(reason), *numbers]
        if not room.take(row):
            break
        rows[number, index] = row
    return rows


def _boards(run: Run, places: list[LevelKey], room: _Room) -> dict[LevelKey, dict[str, Any]]:
    details = {}
    feel = [[it.level_feel(each.boards) for it in each.tallies.values()] for each in run.sources]
    for number, index in places:
        source = run.sources[number]
        if level := source.boards.get(index):
            causes = (source.loss_causes(index, player) for player in run.players)
            maps = (source.unfilled_map(index, player).ravel().tolist() for player in run.players)
            detail = {
                "board": board_data(level),
                "spawns": level.spawns,
                "unfilled": [{square: n for square, n in enumerate(each) if n} for each in maps],
                "causes": [[each.get(cause, 0) for cause in CAUSES] for each in causes],
                "feel": [feel_cells(own[index]) for own in feel[number]],
                **_ranks(source, index),
                "replays": [],
            }
            if room.take(detail):
                details[number, index] = detail
    return details


def _ranks(source: SourceRun, index: int) -> dict[str, Any]:
    """The thresholds, and for each player the games that earned each rank or a higher one."""
    ranks = source.ranks[index] if source.ranks and source.rank_counts else ()
    earned = [each.earned[index, : len(ranks)].tolist() for each in source.rank_counts.values()]
    return {"ranks": ranks, "earned": earned}


def _add_replays(run: Run, details: dict[LevelKey, dict[str, Any]], room: _Room) -> None:
    for (number, index), detail in details.items():
        source = run.sources[number]
        for kept in source.kept.get(index, ()):
            # The size is estimated first, so that a game too long to fit is not played in vain.
            if (len(kept.moves) + 20) * _LEAST_ACTION_SIZE < room.left:
                game = Replay(source.boards[index], kept.seed, kept.moves)
                frames = replay_frames(game, with_board=False)  # The level has it already.
                if room.take(replay := {**_caption(kept), "frames": frames}):
                    detail["replays"].append(replay)


def _caption(kept: KeptGame) -> dict[str, Any]:
    return {"player": printable(kept.player), "why": kept.why, "game": kept.game, "seed": kept.seed}


def _left_out(run: Run, rows: int, details: list[dict[str, Any]]) -> Iterator[str]:
    levels = sum(len(source.level_names) for source in run.sources)
    kept = sum(len(games) for source in run.sources for games in source.kept.values())
    replays = sum(len(detail["replays"]) for detail in details)
    watched = sum(bool(detail["replays"]) for detail in details)
    if rows < levels:
        yield (
            f"To keep this page small, {counted(levels - rows, 'level')} of middling difficulty "
            f"were left out of the table, which has {rows:,}. levels.csv has them all."
        )
    if len(details) < levels:
        yield f"Boards are left out for all but {len(details):,} of the {levels:,} levels."
    if watched < levels:
        yield f"{watched:,} of the levels have replays here: the hardest and easiest come first."
    if replays < kept:
        yield f"{counted(kept - replays, 'more replay')} can be found in replays.jsonl."
