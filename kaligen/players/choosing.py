"""One kernel that chooses for any compiled player, by the type of its policy."""

from typing import Any

from numba.extending import overload

from kaligen.engine import rules
from kaligen.engine.jit.compiler import INLINED, kernel
from kaligen.engine.jit.slots import Slots
from kaligen.engine.setup import coded_action
from kaligen.engine.state import Action, LevelSetup, Position
from kaligen.engine.stream import Stream
from kaligen.players.evaluation import BRISK_RATE
from kaligen.players.expert import choose_expertly
from kaligen.players.greedy import choose_with_faults
from kaligen.players.guidance import guided, has_plan, without_rash_special
from kaligen.players.lookahead import choose_by_lookahead
from kaligen.players.planner import choose_by_planning
from kaligen.players.policies import (
    ExpertPolicy,
    GreedyPolicy,
    GuidedPolicy,
    LookaheadPolicy,
    PlannerPolicy,
    Policy,
    RandomPolicy,
    ScriptedPolicy,
)
from kaligen.players.uniform import choose_uniformly

Memory = Slots[int]


def choose(
    setup: LevelSetup, position: Position, policy: Policy, turn: int, memory: Memory, stream: Stream
) -> tuple[Action, Stream]:
    raise NotImplementedError("it exists only in compiled code")


@overload(choose, jit_options=INLINED, strict=False)  # type: ignore[untyped-decorator]
def _player_for(setup: Any, position: Any, policy: Any, turn: Any, memory: Any, stream: Any) -> Any:
    """The player is picked while compiling, so a run compiles only the players that it uses."""
    return {
        RandomPolicy: lambda setup, position, policy, turn, memory, stream: choose_uniformly(
            setup, position, stream
        ),
        GreedyPolicy: lambda setup, position, policy, turn, memory, stream: choose_with_faults(
            setup, position, policy, stream
        ),
        ExpertPolicy: lambda setup, position, policy, turn, memory, stream: choose_expertly(
            setup, position, policy, stream
        ),
        PlannerPolicy: lambda setup, position, policy, turn, memory, stream: choose_by_planning(
            setup, position, policy, stream
        ),
        LookaheadPolicy: lambda setup, position, policy, turn, memory, stream: choose_by_lookahead(
            setup, position, policy, stream
        ),
        GuidedPolicy: lambda setup, position, policy, turn, memory, stream: _choose_guided(
            setup, position, policy, memory, stream
        ),
        ScriptedPolicy: lambda setup, position, policy, turn, memory, stream: (
            coded_action(setup.squares, policy.codes[turn]),
            stream,
        ),
    }[policy.instance_class]


@kernel
def _choose_guided(
    setup: LevelSetup, position: Position, policy: GuidedPolicy, memory: Memory, stream: Stream
) -> tuple[Action, Stream]:
    action = rules.special_action(setup)
    if not has_plan(setup, position.board, memory):
        shown = without_rash_special(setup, position)
        action, stream = choose(setup, shown, policy.own, 0, memory, stream)
    if setup.rules.spawn_rate >= BRISK_RATE:
        return action, stream
    return guided(setup, position, action, policy.guide, memory, stream)
