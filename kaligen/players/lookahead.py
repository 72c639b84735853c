"""The planner with the expert's network: it tries the expert's best actions against sampled spawns.

The expert plays on from each action. The spawns come from the planner's own stream, and are the
same for every action. After each round of samples the worse half of the actions is dropped.
"""

from kaligen.engine import rules
from kaligen.engine.jit.compiler import kernel, routine
from kaligen.engine.jit.slots import on_stack
from kaligen.engine.state import PLAYING, WON, Action, LevelSetup, Position
from kaligen.engine.stream import Stream, draw, mix
from kaligen.players.expert import WIN, RatedAction, best_action, is_at_ease, list_actions
from kaligen.players.greedy import choose_with_faults
from kaligen.players.network import LOG_ODDS_UNIT
from kaligen.players.policies import LookaheadPolicy
from kaligen.players.sorting import add_ranked

_MOST_ACTIONS = 64
# An action that looks this much worse than the best is not sampled.
_MARGIN = LOG_ODDS_UNIT * 3 // 10
# The network's first opinion of an action counts as this many samples.
_FIRST_OPINION = 4


@kernel
def _squashed(log_odds: int) -> int:
    """Log odds pressed into a bounded range, so that one sure win cannot outweigh many losses."""
    return log_odds * LOG_ODDS_UNIT // (abs(log_odds) + 3 * LOG_ODDS_UNIT)


@kernel
def _rollout(
    setup: LevelSetup, position: Position, action: Action, policy: LookaheadPolicy, key: int
) -> int:
    """Play the action and let the expert play `horizon` more turns. Gives its last move's value."""
    own, turns = mix(key, -1), 0
    while True:
        position, _, outcome = rules.play(setup, position, action, mix(key, turns))
        status = rules.status(setup, position)
        if status != PLAYING:
            return WIN if status == WON else -WIN
        turns += bool(action.source) and outcome.link == 0
        network = policy.expert.table.ctypes.data
        best, own = best_action(setup, position, network, policy.rollout_breadth, own)
        if best.ends_turn and turns >= policy.horizon:
            return best.value
        action = best.action


@routine
def choose_by_lookahead(
    setup: LevelSetup, position: Position, policy: LookaheadPolicy, stream: Stream
) -> tuple[Action, Stream]:
    if is_at_ease(setup, position, policy.expert):
        return choose_with_faults(setup, position, policy.expert.greedy, stream)
    choices = on_stack(RatedAction(rules.special_action(setup), 0, False), _MOST_ACTIONS)
    room, network = min(policy.actions, _MOST_ACTIONS), policy.expert.table.ctypes.data
    stream = list_actions(setup, position, network, policy.expert.breadth, choices, room, stream)
    # Each entry is an action's total times _MOST_ACTIONS, plus the action's index.
    totals, alive = on_stack(0, _MOST_ACTIONS), 0
    while alive < room and choices[alive].value > choices[0].value - _MARGIN:
        totals[alive] = _FIRST_OPINION * _squashed(choices[alive].value) * _MOST_ACTIONS + alive
        alive += 1
    samples = policy.samples
    while alive > 1 and choices[0].value < WIN:
        stream, high, low = draw(stream)
        for index in range(alive):
            total = totals[index]
            action = choices[total % _MOST_ACTIONS].action
            for sample in range(samples):
                value = _rollout(setup, position, action, policy, mix(mix(high, low), sample))
                total += _squashed(value) * _MOST_ACTIONS
            add_ranked(totals, index, total)
        alive = (alive + 1) // 2
        samples += samples // 2
    return choices[totals[0] % _MOST_ACTIONS].action, stream
