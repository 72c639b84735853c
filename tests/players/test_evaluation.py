"""The short cuts of the greedy player leave out nothing that could change its choice."""

import numpy as np

from kaligen import Game, load_levels
from kaligen.engine import rules
from kaligen.engine.game import visible_state
from kaligen.engine.jit.bits import NARROW, nothing
from kaligen.engine.jit.compiler import entry
from kaligen.engine.jit.slots import on_stack
from kaligen.engine.level import MAX_TARGETS
from kaligen.engine.records import encode_levels
from kaligen.engine.stepping import resume
from kaligen.players import load_player
from kaligen.players.evaluation import (
    begin_evaluation,
    find_structure,
    finish_evaluation,
    upper_bound,
)
from kaligen.players.games import record_game
from kaligen.players.policies import Weights
from tests.support import CASES


@entry
def bound_and_value(games, weights):
    setup, position = resume(games[0], on_stack(nothing(NARROW), MAX_TARGETS))
    board = position.board
    structure = find_structure(setup, board, rules.locked(setup, board), weights)
    draft, _ = begin_evaluation(setup, board, structure, weights)
    return upper_bound(setup, draft, weights), finish_evaluation(setup, draft, weights)


def test_no_value_is_above_its_bound_whatever_the_signs_of_the_weights():
    player, luck, margins = load_player("greedy"), np.random.default_rng(0), []
    for level in load_levels(CASES / "heavy.jsonl")[:10]:
        seed, moves = record_game(encode_levels([level]), player, 1, 0)
        game = Game(level, seed)
        for action in moves:
            state = visible_state(game)
            for rate in (700, 4000):
                state["level"]["rules"]["spawn_rate"] = rate
                weights = Weights(*luck.integers(-999, 1000, len(Weights._fields)).tolist())
                bound, value = bound_and_value(state, weights)
                margins.append(bound - value)
            game.play(action)
    assert min(margins) == 0 < max(margins)
