"""The games of a run that are kept as replays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kaligen.engine.level import Level
from kaligen.engine.records import Record
from kaligen.engine.seeds import Seed, seed_key
from kaligen.formats.replay import make_replay, replay_to_data
from kaligen.formats.syntax.json_text import json_line
from kaligen.measure.counts import NO_GAME
from kaligen.players import Player
from kaligen.players.games import record_game
from kaligen.simulate.request import PURPOSE
from kaligen.simulate.results import KeptGame, SourceRun, Why

LONGEST_REPLAY = 2000
"""The most actions in a kept game, unless every replay is asked for. Nobody would watch more."""

_TELLING: dict[Why, str] = {"best win": "best_win", "closest loss": "closest_loss"}


@dataclass(frozen=True)
class Rerun:
    """A game of the run, to be played once more for its moves."""

    source: str
    level: Level
    record: Record
    """The record comes from the source, since levels there that share a seed get separate luck."""
    player: Player
    seed: Seed
    game: int
    why: Why


def telling_games(source: SourceRun, index: int, player: str) -> Iterator[tuple[Why, int]]:
    counts = source.tallies[player].levels[index]
    too_long = not counts["stuck"] and source.boards[index].rules.max_moves > LONGEST_REPLAY
    for why, field in _TELLING.items():
        if counts[field] != NO_GAME and not (why == "closest loss" and too_long):
            yield why, int(counts[field])


def rerun_all(reruns: Sequence[Rerun]) -> list[tuple[KeptGame, bytes] | None]:
    """Each game, with its line of replays.jsonl, or None if it is too long to keep."""
    return list(map(_rerun, reruns))


def _rerun(rerun: Rerun) -> tuple[KeptGame, bytes] | None:
    seed, moves = record_game(rerun.record, rerun.player, seed_key(rerun.seed, PURPOSE), rerun.game)
    if len(moves) > LONGEST_REPLAY and rerun.why != "played":
        return None
    kept = KeptGame(rerun.why, rerun.player.name, rerun.game, int(seed), tuple(moves))
    return kept, replay_line(rerun.source, rerun.level, kept)


def replay_line(source: str, level: Level, kept: KeptGame) -> bytes:
    replay = make_replay(
        level, kept.seed, kept.moves, source=source, player=kept.player, game=kept.game
    )
    return json_line(replay_to_data(replay)).encode("utf-8", "backslashreplace")


def featured_levels(source: SourceRun, most: int) -> list[int]:
    """Up to `most` levels, the most telling first: the hardest, easiest and first in turn."""
    order = source.hardest_first()
    turns = zip(order[:most], reversed(order), range(most), strict=False)
    return list(dict.fromkeys(index for turn in turns for index in turn))[:most]
