"""Playing on from positions in the middle of a game, to learn the chance of winning there."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.engine import rules
from kaligen.engine.game import Game, full_state
from kaligen.engine.jit.bits import Width, nothing
from kaligen.engine.jit.compiler import entry
from kaligen.engine.jit.slots import on_stack
from kaligen.engine.level import MAX_TARGETS
from kaligen.engine.setup import width_for
from kaligen.engine.state import PLAYING
from kaligen.engine.stepping import resume
from kaligen.engine.stream import mix
from kaligen.players.choosing import choose
from kaligen.players.memory import MEMORY_SIZE, forget
from kaligen.players.player import Player
from kaligen.players.policies import Policy


def play_on(positions: Sequence[Game], player: Player, key: int, games: int) -> NDArray[np.int64]:
    """Play `games` games with a compiled player from each position of a level, and count its wins.

    Each game meets new spawns, unless the level's are fixed: then the position's stream goes on.
    """
    states = np.concatenate([full_state(each) for each in positions])
    level, wins = positions[0].level, np.zeros(len(states), np.int64)
    policy = player.policy(states["level"])
    _play_on(width_for(level.width, level.height), states, policy, int(key), games, wins)
    return wins


@entry
def _play_on(width: Width, states: Any, policy: Policy, key: int, games: int, wins: Any) -> None:
    targets = on_stack(nothing(width), MAX_TARGETS)
    memory = on_stack(0, MEMORY_SIZE)
    for index in range(len(states)):
        state = states[index]
        setup, start = resume(state, targets)
        for game in range(games):
            game_key = mix(mix(key, index), game)
            spawns = state.stream if state.level.fixed_spawns else mix(game_key, 0)
            position, own = start, mix(game_key, 1)
            forget(memory)
            while rules.status(setup, position) == PLAYING:
                action, own = choose(setup, position, policy, 0, memory, own)
                position, spawns, _ = rules.play(setup, position, action, spawns)
            wins[index] += rules.is_won(position.board)
