"""Playing a run's games, with checkpoints from which it can go on.

Games have one fixed order: by source, player, level and number. So a checkpoint is only the
tallies, which say how many games are done, and the sizes of the files at that point.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kaligen.engine.level import Level
from kaligen.engine.records import Record
from kaligen.errors import InputError
from kaligen.figures import COLUMN_NAMES
from kaligen.measure.batches import batch_size, blocks
from kaligen.measure.counting import count_games
from kaligen.measure.tally import Tally
from kaligen.measure.trials import Trial
from kaligen.progress import Progress
from kaligen.simulate.archive import read_archive, write_archive
from kaligen.simulate.replays import Rerun, rerun_all
from kaligen.simulate.request import PURPOSE, RunRequest, TableFormat
from kaligen.simulate.tables import Tables, encode_rows
from kaligen.store.own_json import reading
from kaligen.workers import Workers

CHECKPOINT_FORMAT = "kali-checkpoint/1"
CHECKPOINT_SECONDS = 1.0
# Checkpoints grow with the levels, so they are spaced to take at most this share of the time.
CHECKPOINT_SHARE = 0.02
# About this many games are played in a second when each is also written as a replay.
REPLAY_PACE = 500
# An early checkpoint does not name its columns, and has these.
_FIRST_COLUMNS = COLUMN_NAMES[: COLUMN_NAMES.index("unlocks") + 1]


@dataclass(frozen=True)
class Batch:
    tally: int
    """The index of the run's tally that the batch counts towards."""
    start: int
    source: str
    trial: Trial
    table: TableFormat
    replay_levels: Sequence[tuple[Level, Record]] = ()


@dataclass(frozen=True)
class PlayedBatch:
    tally: int
    start: int
    counts: Tally
    rows: Any
    replays: bytes


def read_checkpoint(request: RunRequest, path: Path) -> tuple[list[Tally], dict[str, int], bytes]:
    """A tally per source and player, and where the tables stood. With no file, all is empty."""
    if not path.exists():
        return (
            [Tally.empty(len(source)) for source in request.sources for _ in request.players],
            {},
            b"",
        )
    header, tallies, held = read_archive(path, CHECKPOINT_FORMAT)
    with reading(path):
        if tuple(header.get("columns", _FIRST_COLUMNS)) != COLUMN_NAMES:
            raise InputError(
                "cannot resume: the run was started by a kaligen that counts other columns. "
                "Finish it with that one, or start again with --force in place of --resume"
            )
        return tallies, header["sizes"], held


def play_remaining(
    request: RunRequest,
    tallies: list[Tally],
    tables: Tables,
    checkpoint: Path,
    workers: Workers,
    progress: Progress,
) -> None:
    """Play the games that the tallies still lack."""

    def save() -> None:
        sizes, held = tables.sync()
        header = {"format": CHECKPOINT_FORMAT, "sizes": sizes, "columns": COLUMN_NAMES}
        write_archive(checkpoint, header, tallies, held)

    done = [tally.games for tally in tallies]
    # A slow player's game counts as more steps of progress, so that the time left is right.
    fastest = max(player.pace for player in request.players)
    steps = [round(fastest / player.pace) for _ in request.sources for player in request.players]
    left = [len(t.levels) * request.games - games for t, games in zip(tallies, done, strict=True)]
    progress.start("Playing", sum(n * step for n, step in zip(left, steps, strict=True)))

    due = time.monotonic() + CHECKPOINT_SECONDS
    for played in workers.map(play_batch, _batches(request, done, workers)):
        tables.write_rows(played.rows)
        tables.replays.write(played.replays)
        tallies[played.tally].add(played.counts, played.start)
        progress.advance(played.counts.games * steps[played.tally])
        if (began := time.monotonic()) > due:
            save()
            ended = time.monotonic()
            due = ended + max(CHECKPOINT_SECONDS, (ended - began) / CHECKPOINT_SHARE)
    if request.solve or request.skill_curve or checkpoint.exists():
        save()


def _batches(request: RunRequest, done: list[int], workers: Workers) -> Iterator[Batch]:
    pairs = ((source, player) for source in request.sources for player in request.players)
    for tally, (source, player) in enumerate(pairs):
        pace = min(player.pace, REPLAY_PACE) if request.all_replays else player.pace
        size = batch_size(
            len(source) * request.games, pace, workers, keep_rows=request.table != "none"
        )
        for block in blocks(len(source), request.games, size, done[tally]):
            span = block.start, block.stop
            records, names = source.records(*span), source.names(*span)
            games = block.games, block.first_game
            ranks = request.ranks[source.name][block.start : block.stop]
            trial = Trial(records, player, request.seed, PURPOSE, *games, names, ranks=ranks)
            levels = (
                [*zip(source.levels(*span), records, strict=True)] if request.all_replays else []
            )
            yield Batch(tally, block.start, source.name, trial, request.table, levels)


def play_batch(batch: Batch) -> PlayedBatch:
    """All the work that can be done away from the main thread."""
    trial = batch.trial
    if batch.table == "none":
        counts, encoded = trial.count(), None
    else:
        rows, records = trial.play()
        counts = count_games(rows, records, trial.first_game, ranks=trial.ranks)
        labels = batch.source, trial.names or (), trial.player.name, trial.first_game
        encoded = encode_rows(batch.table, rows, *labels)
    reruns = [
        Rerun(batch.source, level, record, trial.player, trial.seed, game, "played")
        for level, record in batch.replay_levels
        for game in range(trial.first_game, trial.first_game + trial.games)
    ]
    replays = b"".join(line for _, line in filter(None, rerun_all(reruns)))
    return PlayedBatch(batch.tally, batch.start, counts, encoded, replays)
