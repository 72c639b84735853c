"""The expert's choice, by the players' own kernels, with a search short enough for a phone."""

from types import ModuleType
from typing import Any

import numpy as np
from numba import typeof
from numba.core import types
from numba.extending import intrinsic

from kaligen.engine.jit.bit_type import WORD
from kaligen.engine.jit.bits import WIDE
from kaligen.engine.jit.compiler import outlined
from kaligen.engine.records import LEVEL_RECORD
from kaligen.engine.seeds import seed_key
from kaligen.players import expert, game_loop, guidance, load_player, search
from kaligen.players.memory import blank_memory
from kaligen.players.policies import GuidedPolicy
from kaligen.ship.engine.portable import memory
from kaligen.ship.engine.portable.network import stored_network_value

SEARCH_NODES = 8000
"""The most moves that a hint's search tries. Each takes 20 bytes of the stack."""

# The key that `choose_action` uses by default, so the same position always gets the same hint.
_KEY = seed_key(0, "choice")
_MEMORY_BYTES = len(blank_memory())

_recall = outlined(guidance.recall.py_func)  # type: ignore[attr-defined]
_choose_once = outlined(game_loop.choose_once.py_func)  # type: ignore[attr-defined]


def do_without_the_heap() -> None:
    """Put the search's arrays on the stack, and leave the network unexpanded, for this process."""
    stand_in = ModuleType("numpy_on_the_stack")
    vars(stand_in).update(empty=memory.empty, zeros=memory.zeros, int32=np.int32, int64=np.int64)
    vars(search)["np"] = stand_in
    vars(expert)["network_value"] = stored_network_value


def _hint_policy() -> GuidedPolicy:
    # A blank record has no spawns, so this is the policy that serves at every spawn rate.
    policy = load_player("expert").policy(np.zeros(1, LEVEL_RECORD))
    assert isinstance(policy, GuidedPolicy)
    return policy._replace(guide=policy.guide._replace(nodes=SEARCH_NODES))


@intrinsic  # type: ignore[untyped-decorator]
def _policy_with(_typing: Any, _network: Any) -> Any:
    """_policy_with(network): the policy as constants, but with its weights at that address."""
    policy = _hint_policy()

    def codegen(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        def constant(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                start = builder.inttoptr(values[0], WORD.as_pointer())
                return memory.build_array(
                    context, builder, typeof(value), start, [WORD(len(value))]
                )
            if isinstance(value, tuple):
                return context.make_tuple(builder, typeof(value), [*map(constant, value)])
            return context.get_constant_generic(builder, typeof(value), value)

        return constant(policy)

    return typeof(policy)(types.int64), codegen


@outlined
def hinted_action(games: Any, history: Any, network: int) -> int:
    """The code of an action in `games[0]`. A player is given the position, and not the stream."""
    remembered = memory.zeros(_MEMORY_BYTES, np.uint8)
    _recall(WIDE, games, history, remembered)
    code: int = _choose_once(WIDE, games, _policy_with(network), remembered, _KEY)
    return code
