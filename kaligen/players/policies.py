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

    overlook_piece: int  # a chance
    overlook_square: int  # a chance
    misjudge: int  # the width of the range over which a value is misjudged
    miss_chain: int  # a chance


class Guide(NamedTuple):
    """When a player that makes no progress turns to search, and how it searches."""

    patience: int  # thousandths of a move without progress
    patience_per_spawn: int  # further moves, for each piece that a move spawns
    patience_per_leeway: int  # the most thousandths of those, for each move that it can spare
    lingers: bool  # whether any clearing counts as progress
    nodes: int
    haste: int  # what a move of a plan counts against it, where a move nearer to a win is 10
    foresight: int  # the chance that, without spawns, it plans at once and all the way to a win
    bars_groups: bool = False
    bars_unlocking: bool = False


class RandomPolicy(NamedTuple):
    """The random player has nothing to set."""


class GreedyPolicy(NamedTuple):
    weights: Weights
    weights_missing_chains: Weights  # for a move on which the player gives no thought to chains
    faults: Faults


class ExpertBreadth(NamedTuple):
    """How many moves the expert looks at."""

    twice: bool  # whether a promising square is tried with two pieces of a kind, not one
    parked_pieces: int  # how many of the pieces best to lift also try squares that promise little
    parking_squares: int  # for each of them
    bars_groups: bool = False
    bars_unlocking: bool = False


class ExpertPolicy(NamedTuple):
    greedy: GreedyPolicy
    share: int  # the chance that a move is the network's, and not the greedy player's
    table: Any  # the network
    breadth: ExpertBreadth
    roomy: int  # with more empty squares than this, and moves to spare, it leaves moves to greedy


class PlannerPolicy(NamedTuple):
    weights: Weights
    turns: int  # how many of the best-looking turns are tried against sampled spawns
    samples: int  # for each turn in the first round; later rounds take more
    horizon: int  # turns played on after each sample


class LookaheadPolicy(NamedTuple):
    """As `PlannerPolicy`, with the network in place of weights."""

    expert: ExpertPolicy
    rollout_breadth: ExpertBreadth
    actions: int
    samples: int
    horizon: int


OwnPolicy = GreedyPolicy | ExpertPolicy | PlannerPolicy | LookaheadPolicy


class GuidedPolicy(NamedTuple):
    """For games with few spawns. It is a type apart so that other runs compile no search."""

    own: OwnPolicy
    guide: Guide


class ScriptedPolicy(NamedTuple):
    """Actions that were chosen elsewhere, as codes."""

    codes: Any


Policy = RandomPolicy | OwnPolicy | GuidedPolicy | ScriptedPolicy

NO_FAULTS = Faults(0, 0, 0, 0)
