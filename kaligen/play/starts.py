"""Where a person's games begin: at a level's start, or partway through a recorded game."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kaligen.engine.level import Level
from kaligen.formats.recordings import load_recordings
from kaligen.formats.replay import Replay, play_replay
from kaligen.generate.sources import Source


@dataclass(frozen=True, slots=True)
class Start:
    """Where a game begins. Without a seed, each attempt gets a new stream of spawns."""

    level: Level
    seed: int | None
    taken_over: tuple[str, ...] | None = None
    """The actions that a recorded game has already played."""

    def begins(self, replay: Replay) -> bool:
        """Whether a game on this level could have come from this start."""
        if self.seed not in (None, replay.seed):
            return False
        if self.taken_over is None or replay.from_move is None:
            return self.taken_over is None and replay.from_move is None
        # An undo can take back recorded actions too, so only those that remain must match.
        kept = replay.from_move if replay.used_undo else None
        return replay.moves[: replay.from_move] == self.taken_over[:kept]


def level_start(level: Level, game_seed: int | None = None) -> Start:
    if game_seed is None and level.spawns == "fixed":
        return Start(level, level.seed)
    return Start(level, game_seed)


def level_starts(sources: Sequence[Source], game_seed: int | None) -> list[Start]:
    return [level_start(level, game_seed) for source in sources for level in source]


def replay_starts(path: Path, picks: Sequence[str], from_move: int) -> list[Start]:
    return [
        Start(replay.level, replay.seed, play_replay(replay, from_move).history)
        for replay in load_recordings([path], picks)
    ]
