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
from kaligen.measure.batches import MOST_GAMES, MOST_ROWS, batch_size, blocks, spans
from kaligen.measure.counting import count_games
from kaligen.measure.tally import Tally
from kaligen.measure.trials import Trial
from kaligen.progress import Progress
from kaligen.simulate.archive import read_archive, write_archive
from kaligen.simulate.replays import Rerun, rerun_all
from kaligen.simulate.request import PURPOSE, RunRequest, TableFormat
from kaligen.simulate.tables import NamedRows, Tables, encode_rows, group_rows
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
    """All the games of the levels from `start` on that the batch touches."""
    span: range
    """Which of them to play, numbered level by level."""
    first_row: int
    table: TableFormat
    replay_levels: Sequence[tuple[Level, Record]] = ()


@dataclass(frozen=True)
class PlayedBatch:
    tally: int
    start: int
    counts: Tally
    rows: list[Any]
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
        del played  # so that the next batch's rows can take the same memory
        if (began := time.monotonic()) > due:
            save()
            ended = time.monotonic()
            due = ended + max(CHECKPOINT_SECONDS, (ended - began) / CHECKPOINT_SHARE)
    if request.solve or request.skill_curve or checkpoint.exists():
        save()


def most_games(table: TableFormat, workers: Workers) -> int:
    return MOST_GAMES if table == "none" else workers.task_rows


def _batches(request: RunRequest, done: list[int], workers: Workers) -> Iterator[Batch]:
    games, table, before = request.games, request.table, 0
    pairs = [
        (source, player, min(player.pace, REPLAY_PACE) if request.all_replays else player.pace)
        for source in request.sources
        for player in request.players
    ]
    seconds = sum(len(source) * games / pace for source, _, pace in pairs)
    for tally, (source, player, pace) in enumerate(pairs):
        size = batch_size(len(source) * games, pace, workers, seconds, most_games(table, workers))
        for span in spans(len(source), games, size, done[tally], group_rows(table), before):
            start, stop = span.start // games, span[-1] // games + 1
            records, names = source.records(start, stop), source.names(start, stop)
            ranks = request.ranks[source.name][start:stop]
            trial = Trial(records, player, request.seed, PURPOSE, games, 0, names, ranks=ranks)
            own = range(span.start - start * games, span.stop - start * games)
            levels = source.levels(start, stop) if request.all_replays else []
            replayed = [*zip(levels, records, strict=False)]
            yield Batch(tally, start, source.name, trial, own, before + span.start, table, replayed)
        before += len(source) * games


def play_batch(batch: Batch) -> PlayedBatch:
    """All the work that can be done away from the main thread. It holds few rows at a time."""
    trial, span, counts = batch.trial, batch.span, Tally.empty(len(batch.trial.levels))

    def played() -> Iterator[NamedRows]:
        for block in blocks(len(trial.levels), trial.games, MOST_ROWS, span.start, span.stop):
            part = trial.part(block)
            rows, records = part.play()
            counts.add(count_games(rows, records, part.first_game, ranks=part.ranks), block.start)
            yield NamedRows(rows, batch.source, part.names or (), part.player.name, part.first_game)

    encoded = encode_rows(batch.table, played(), batch.first_row)
    reruns = [
        Rerun(batch.source, *batch.replay_levels[level], trial.player, trial.seed, game, "played")
        for level, game in (divmod(n, trial.games) for n in (span if batch.replay_levels else ()))
    ]
    replays = b"".join(line for _, line in filter(None, rerun_all(reruns)))
    return PlayedBatch(batch.tally, batch.start, counts, encoded, replays)
