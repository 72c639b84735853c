"""A player as a file of weights."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, ClassVar

from kaligen.formats.descriptions import descriptions
from kaligen.formats.documents import read_document
from kaligen.formats.kinds import model_from
from kaligen.formats.model import Model
from kaligen.formats.values import Choice, Name, Proportion, Whole

PLAYER_FORMAT = "kali-player/1"
MAX_PLAYER_WEIGHT = 1_000_000
MAX_SKILL = 2
"""The dial runs from 0 through `greedy` at 1 to `expert`."""
SKILL = Proportion(high=MAX_SKILL)

_Weight = Annotated[int, Whole(-MAX_PLAYER_WEIGHT, MAX_PLAYER_WEIGHT)] | None


class WeightsModel(Model):
    """What each thing is worth to the player. One left out is worth what it is to the base."""

    space: _Weight = None
    """Each empty square."""
    crowding: _Weight = None
    """The square of how many empty squares the board is short of 24."""
    slack: _Weight = None
    """Each empty square that going straight for the targets would leave."""
    open_edge: _Weight = None
    """Each two empty squares side by side."""
    embellishment: _Weight = None
    """Each loose embellishment."""
    target: _Weight = None
    """Each completed target, on top of its locked pieces."""
    locked: _Weight = None
    """Each locked piece."""
    focus: _Weight = None
    """The square of a target's number of locked pieces."""
    fillable: _Weight = None
    """Each empty target square that a fitting piece can reach."""
    walled_in: _Weight = None
    """Each unfilled target square that locked pieces and knots fence off."""
    wrong: _Weight = None
    """Each wrong piece or knot on a target square."""
    buried: _Weight = None
    """Each of those with no empty square beside it."""
    pair: _Weight = None
    """Each window with two or more of a kind, and room for the rest."""
    triple: _Weight = None
    """Each window with three of a kind, and room for the fourth."""
    blocked_triple: _Weight = None
    """Each window with three of a kind, and another loose piece in the way."""
    knot_work: _Weight = None
    """Each step towards a group that clears a knot in a target's way."""
    ready_group: _Weight = None
    """Each group, up to two, that the next move could complete."""
    ready_target: _Weight = None
    """Each target that the next move could complete, times the spawn rate."""
    free_move: _Weight = None
    """A move that clears something."""
    spawn: _Weight = None
    """Each piece that a move lets spawn."""
    group: _Weight = None
    """Each window that a move completes."""
    shortage: _Weight = None
    """Each piece that a group takes from what the targets need, if few will spawn."""
    unlock: _Weight = None
    """Moving a locked piece."""
    chain: _Weight = None
    """Each earlier link of the chain that a move carries on."""
    special: _Weight = None
    """Earning a special move."""
    points: _Weight = None
    """Each 10 points of score."""
    win: _Weight = None
    """Winning."""
    loss: _Weight = None
    """Losing. Only the planner looks that far."""
    linger: _Weight = None
    """Taken off a win for each percent of the board that is empty, until the move limit nears."""
    special_below: Annotated[int, Whole(0, 100)] | None = None
    """The special move is used when less than this percent of the board is empty."""


class PlayerModel(Model):
    """A bot that plays Kali by weighing positions."""

    FORMAT: ClassVar[str] = PLAYER_FORMAT

    name: Name | None = None
    """How reports call the player. The default is the file's name."""
    base: Annotated[str, Choice("greedy", "planner")] = "greedy"
    """Whose way of choosing it has, and whose weights fill the gaps."""
    skill: Annotated[float, SKILL] = 1
    """With base greedy: below 1 it has a person's faults, and above 1 some moves are expert's."""
    weights: WeightsModel = WeightsModel.model_construct()
    """What it values."""


def read_player(path: Path) -> PlayerModel:
    document = read_document(path)
    model = model_from(document, PlayerModel)
    if model.base == "planner" and model.skill != 1:
        raise document.error(("skill",), f"found {model.skill}; allowed with base planner: 1")
    return model


def weights_text(weights: Mapping[str, int]) -> str:
    """The `weights` section of a player's file, with a comment on each."""
    lines = ["weights:"]
    for name, weight in weights.items():
        lines.append(f"  {f'{name}: {weight}':<24}# {descriptions(WeightsModel)[name]}")
    return "\n".join(lines) + "\n"
