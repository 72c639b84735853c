"""The numbers that set how a compiled player plays. The type of a policy picks the player."""

from typing import Any, NamedTuple

# Chances are whole numbers out of this, so that every platform plays alike.
CERTAIN = 1 << 16


class Weights(NamedTuple):
    """What a player values. `formats/player.py` describes each; `configs/players/` sets them."""

    space: int
    crowding: int
    slack: int
    open_edge: int
    embellishment: int
    target: int
    locked: int
    focus: int
    fillable: int
    walled_in: int
    wrong: int
    buried: int
    pair: int
    triple: int
    blocked_triple: int
    knot_work: int
    ready_group: int
    ready_target: int
    free_move: int
    spawn: int
    group: int
    shortage: int
    unlock: int
    chain: int
    special: int
    points: int
    win: int
    loss: int
    linger: int
    special_below: int


class Faults(NamedTuple):
    """The ways in which a player below full skill errs."""

    overlook_piece: int  # the chance of overlooking each piece that could move
    overlook_square: int  # the chance of overlooking each empty square
    misjudge: int  # the width of the range over which a value is misjudged
    miss_chain: int  # the chance of giving no thought to chains on a move


class Guide(NamedTuple):
    """When a player that makes no progress turns to search, and how it searches.

    The player first lets some moves go by without progress. It waits longer where pieces spawn,
    since it must also tidy them away, but only as far as the move limit leaves it time.
    """

    wait: int  # the wait without spawns, in thousandths of a move
    wait_per_spawn: int  # the extra wait, in moves for each piece of the spawn rate
    wait_per_leeway: int  # the most extra wait for each move of `leeway`, in thousandths of a move
    lingers: bool  # whether any clearing counts as progress
    nodes: int  # the most moves that one search may try
    haste: int  # the penalty for each move in a plan, in the units of `distance`
    foresight: int  # the chance that, without spawns, the player plans all the way to a win
    bars_groups: bool = False
    bars_unlocking: bool = False


class RandomPolicy(NamedTuple):
    """The random player has nothing to set."""


class GreedyPolicy(NamedTuple):
    weights: Weights
    weights_missing_chains: Weights  # for a move on which the player gives no thought to chains
    hurried_weights: Weights  # for a move on which it must hurry
    hurries: bool
    faults: Faults


class ExpertBreadth(NamedTuple):
    """How many moves the expert looks at."""

    twice: bool  # whether a promising square is tried with two pieces of a kind, not one
    parked_pieces: int  # how many pieces, the best to lift first, also try unpromising squares
    parking_squares: int  # how many such squares each of these pieces tries
    bars_groups: bool = False
    bars_unlocking: bool = False


class ExpertPolicy(NamedTuple):
    greedy: GreedyPolicy
    share: int  # the chance that a move is the network's, and not the greedy player's
    table: Any  # the network's weights, from `expert_table`
    breadth: ExpertBreadth
    roomy: int  # the number of squares above which `is_at_ease` may leave a move to greedy


class PlannerPolicy(NamedTuple):
    weights: Weights
    turns: int  # how many of the best-looking turns are tried against sampled spawns
    samples: int  # how many samples each turn gets in the first round; later rounds take more
    horizon: int  # how many further turns each sample plays


class LookaheadPolicy(NamedTuple):
    """As `PlannerPolicy`, with the network in place of weights."""

    expert: ExpertPolicy
    rollout_breadth: ExpertBreadth
    actions: int
    samples: int
    horizon: int


OwnPolicy = GreedyPolicy | ExpertPolicy | PlannerPolicy | LookaheadPolicy


class GuidedPolicy(NamedTuple):
    """A policy for games with few spawns. It has its own type, so other runs compile no search."""

    own: OwnPolicy
    guide: Guide


class ScriptedPolicy(NamedTuple):
    """Actions that were chosen elsewhere, as codes."""

    codes: Any


Policy = RandomPolicy | OwnPolicy | GuidedPolicy | ScriptedPolicy

NO_FAULTS = Faults(0, 0, 0, 0)
