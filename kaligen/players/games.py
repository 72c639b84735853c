"""Play games with any player, and get a row for each."""

import random
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.game import Game, Snapshot, restored, visible_state
from kaligen.engine.jit.bits import NARROW, WIDE
from kaligen.engine.level import most_actions
from kaligen.engine.records import LEVEL_RECORD, LevelRecords, decode_level, is_wide
from kaligen.engine.seeds import Seed, seed_key
from kaligen.engine.setup import action_code_of, action_text, width_for
from kaligen.engine.state import START_COUNTERS, STATUSES
from kaligen.errors import IllegalActionError, InputError, PlayerError
from kaligen.players import custom, game_loop
from kaligen.players.game_loop import GAME_ROW
from kaligen.players.guidance import recall
from kaligen.players.memory import blank_memory
from kaligen.players.player import Player
from kaligen.players.policies import GuidedPolicy, Policy, ScriptedPolicy
from kaligen.players.watchdog import Watchdog, watched

__all__ = ["GAME_ROW", "STATUSES", "GameRows", "choose_action", "play_games", "record_game"]

GameRows: TypeAlias = NDArray[np.void]

_NO_LOG = np.zeros(0, np.int32)
_RECALLED_MOVES = 200


def column_numbers(rows: GameRows) -> NDArray[np.int64]:
    """A view of contiguous rows with one more axis, which starts with the registry's columns."""
    return rows.view(np.int64).reshape(*rows.shape, -1)


def play_games(
    records: LevelRecords,
    player: Player,
    key: int,
    first_game: int,
    games: int,
    names: Sequence[str] | None = None,
    start: Snapshot | None = None,
) -> GameRows:
    """Rows by [level, game], for the games from `first_game`, counting from 0.

    `key` is `seed_key(seed, purpose)`. `names` name the levels in the errors of a user's player.

    With `start`, `records` holds that game's level, and the games go on from where it stands. Their
    score and moves are then the whole game's, and all else is counted from there on.
    """
    records = np.ascontiguousarray(records)
    if player.function:
        rows = np.zeros((len(records), games), GAME_ROW)
        for index, game in np.ndindex(rows.shape):
            record, number = records[index : index + 1], first_game + game
            name = names[index] if names else f"with seed {record['seed'][0]}"
            _, actions = _play_in_python(record, player, key, number, name, start)
            script = ScriptedPolicy(_codes(actions))
            rows[index, game] = _run(record, script, key, number, 1, start)[0, 0]
        return rows
    wide = is_wide(records)
    if wide.all() or not wide.any():
        return _run(records, player.policy(records), key, first_game, games, start)
    rows = np.empty((len(records), games), GAME_ROW)
    for part in (wide, ~wide):
        rows[part] = _run(records[part], player.policy(records[part]), key, first_game, games)
    return rows


def record_game(
    record: np.void | LevelRecords, player: Player, key: int, game: int
) -> tuple[int, list[str]]:
    """Play one of the games of `play_games` again, for its seed and its actions."""
    records = np.array(record, LEVEL_RECORD).reshape(1)
    if player.function:
        return _play_in_python(records, player, key, game, f"with seed {records['seed'][0]}")
    log = np.empty(most_actions(int(records["rules"]["max_moves"][0])), np.int32)
    row = _run(records, player.policy(records), key, game, 1, log=log)[0, 0]
    actions = row["moves"] + row["specials_used"]
    if actions > len(log):
        raise AssertionError(f"a game took {actions} actions, but most_actions gives {len(log)}")
    return int(row["seed"]), [action_text(code) for code in log[:actions].tolist()]


def choose_action(player: Player, game: Game, seed: Seed = 0) -> str:
    """What the player would do now. `seed` starts the player's own stream."""
    if game.status != "playing":
        raise IllegalActionError(f"no action can be chosen: the game is over ({game.status})")
    key = seed_key(seed, "choice")
    if own := player.function:

        def answer(watch: Watchdog) -> str:
            function = own.load()
            watch.begin(f"player {player.name}, level {game.level.name}, move {game.moves + 1}")
            return game.copy().play(custom.ask(function, game, random.Random(key))).action

        return watched(answer, player.name, own.move_timeout)
    width = width_for(game.level.width, game.level.height)
    state, memory = visible_state(game), blank_memory()
    policy = player.policy(state["level"])
    if isinstance(policy, GuidedPolicy):
        recall(width, state, _codes(game.history[-_RECALLED_MOVES:]), memory)
    return action_text(game_loop.choose_once(width, state, policy, memory, key))


def _codes(actions: Sequence[str]) -> NDArray[np.int32]:
    return np.array([action_code_of(action) for action in actions], np.int32)


def _run(
    records: LevelRecords,
    policy: Policy,
    key: int,
    first_game: int,
    games: int,
    start: Snapshot | None = None,
    log: NDArray[np.int32] = _NO_LOG,
) -> GameRows:
    """The levels must all be narrow or all be wide."""
    counters = start.counters if start else START_COUNTERS
    rows = game_loop.blank_rows(len(records), games, counters)
    if rows.size:
        width = WIDE if is_wide(records[:1])[0] else NARROW
        levels = start.laid_over(records) if start else records
        game_loop.run_games(
            width, levels, tuple(counters), policy, int(key), int(first_game), rows, log
        )
    return rows


def _play_in_python(
    records: LevelRecords,
    player: Player,
    key: int,
    number: int,
    level_name: str,
    start: Snapshot | None = None,
) -> tuple[int, list[str]]:
    """The seed of a game of a user's player, and the actions that the player chose in it."""
    assert player.function
    seed, own_key = game_loop.game_seeds(records, int(key), int(number))
    level, rng = decode_level(records[0]), random.Random(own_key)
    game = restored(level, start, seed) if start else Game(level, seed)
    own, played_before = player.function, len(game.history)

    def play(watch: Watchdog) -> None:
        function = own.load()
        while game.status == "playing":
            place = (
                f"player {player.name}, level {level_name}, game {number} (seed {seed}), "
                f"move {game.moves + 1}"
            )
            watch.begin(place)
            try:
                game.play(custom.ask(function, game, rng))
            except (PlayerError, InputError) as error:
                raise PlayerError(f"{place}: {error}") from error

    watched(play, player.name, own.move_timeout)
    return seed, list(game.history[played_before:])
